"""The context of a phrase, and which Friday, May or summer a name means in that context."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

from pgrecall.text.time_phrases.periods import Period, calendar_period, months, one_day, shift
from pgrecall.text.time_phrases.tense import Tense, Tenses
from pgrecall.text.time_phrases.tokens import Tokens
from pgrecall.text.time_phrases.vocabulary import can_follow_a_date

# A recurring period: gives its occurrence so many weeks, months or years from the present one.
Cycle = Callable[[int], Period]

# How many days away "this Friday" or "this May" may lie when the tense points to that occurrence.
_THIS_WEEK_REACH = 3
_THIS_YEAR_REACH = 240


@dataclass
class PhraseContext:
    """What a phrase is resolved against: the day it was said, the words around it, and their tense."""

    today: date
    is_query: bool
    tokens: Tokens
    tenses: Tenses
    start: int
    stop: int = 0  # the end of the words whose meaning is being asked for

    @cached_property
    def tense(self) -> Tense:
        return self.tenses.at(self.start)

    @property
    def word_before(self) -> str:
        return self.tokens.word(self.start - 1)

    @property
    def word_after(self) -> str:
        return self.tokens.word(self.stop)

    @property
    def ends_a_date(self) -> bool:
        return can_follow_a_date(self.word_after)

    def days_of_month(self, day: int) -> Cycle:
        return lambda step: one_day(shift(self.today, step, "month").replace(day=day))

    def weekdays(self, weekday: int) -> Cycle:
        return lambda step: one_day(self.today + timedelta(7 * step + weekday - self.today.weekday()))

    def weekends(self) -> Cycle:
        return lambda step: calendar_period(self.today, "weekend", step)

    def yearly(self, month: int, length: int, unit: str) -> Cycle:
        return lambda step: months(self.today.year + step, month, length, unit)

    def anniversaries(self, month: int, day: int) -> Cycle:
        return lambda step: one_day(date(self.today.year + step, month, day))

    def latest(self, cycle: Cycle) -> Period:
        """The last occurrence that is over."""
        return _first_fitting(cycle, range(0, -9, -1), lambda period: period.last < self.today)

    def coming(self, cycle: Cycle) -> Period:
        """The first occurrence that has not begun."""
        return _first_fitting(cycle, range(9), lambda period: period.first > self.today)

    def by_tense(self, cycle: Cycle) -> Period:
        """The occurrence under way, else the one the tense points to, else the latest."""
        if self.tense is Tense.FUTURE:
            return _first_fitting(cycle, range(-1, 9), lambda period: period.last >= self.today)
        return _first_fitting(cycle, range(0, -9, -1), lambda period: period.first <= self.today)

    def this_weekly(self, cycle: Cycle) -> Period:
        present = cycle(0)
        if present.last < self.today:
            return present if self.tense is Tense.PAST else cycle(1)
        if present.first > self.today and self.tense is Tense.PAST:
            latest = cycle(-1)
            return latest if (self.today - latest.last).days <= _THIS_WEEK_REACH else present
        return present

    def this_yearly(self, cycle: Cycle) -> Period:
        begun = _first_fitting(cycle, range(0, -3, -1), lambda period: period.first <= self.today)
        if begun.last >= self.today:
            return begun
        coming = self.coming(cycle)
        behind, ahead = (self.today - begun.last).days, (coming.first - self.today).days
        if self.tense is Tense.PAST and behind <= _THIS_YEAR_REACH:
            return begun
        if self.tense is Tense.FUTURE and ahead <= _THIS_YEAR_REACH:
            return coming
        return begun if behind < ahead else coming


def _first_fitting(cycle: Cycle, steps: range, fits: Callable[[Period], bool]) -> Period:
    for step in steps:
        try:
            period = cycle(step)
        except ValueError:  # 29 February can be eight years away
            continue
        if fits(period):
            return period
    raise ValueError("no such day")
