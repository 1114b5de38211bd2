"""What the grammar's longer rules mean. Each returns None where the words name no period."""

from datetime import date, timedelta
from typing import NamedTuple

from pgrecall.text.time_phrases.moment import Cycle, PhraseContext
from pgrecall.text.time_phrases.periods import (
    DAYS_IN,
    Form,
    Period,
    add_working_days,
    calendar_period,
    edge_of,
    months,
    nth_weekday,
    one_day,
    part_of,
    shift,
)
from pgrecall.text.time_phrases.tense import Tense
from pgrecall.text.time_phrases.vocabulary import ABSENCES, MONTHS, ORDINALS, PREPOSITIONS, UNITS, word_set


class Amount(NamedTuple):
    """A length of time. "A few days" has different bounds; "three days" has equal ones."""

    low: int
    high: int
    unit: str
    is_rough: bool = False


Length = tuple[Amount, ...]

# At one end of a range, these take their year from the other end.
_YEARLESS = (Form.YEARLESS, Form.BARE_NAME)
_HALF_MONTH = timedelta(15)
_UNITS_BY_SIZE = ("day", "week", "fortnight", "month", "year", "decade")
_NOUNS_AND_NAMES = word_set("april may june march jan fall spring")
_BEFORE_A_DAY = ABSENCES | word_set("on by until till since from before after back due")
_SAME_DAY_MINUTES = 180
_MINUTES_IN_A_DAY = 1440
# Lower numbers mostly count the weeks of a course or a project.
_FIRST_PLAIN_WEEK = 14
_WORDS_AFTER_A_MONTH = 40
_BEFORE_TIME_OF_DAY = word_set(
    "am is are was were m re be been up home work worked working stay stayed staying ran running arrived "
    "left leave leaving came slept too so very bit really"
)


def _moved(day: date, length: Length, sign: int, *, furthest: bool) -> date:
    for amount in length:
        day = shift(day, sign * (amount.high if furthest else amount.low), amount.unit)
    return day


def two_amounts(context: PhraseContext, larger: Amount, smaller: Amount) -> Length | None:
    """In "I stayed a week two years ago" and "for a month, two weeks ago", the first is a duration."""
    descends = _UNITS_BY_SIZE.index(larger.unit) > _UNITS_BY_SIZE.index(smaller.unit)
    return (larger, smaller) if descends and context.word_before != "for" else None


def offset(origin: Period, length: Length, sign: int) -> Period | None:
    """Counts of days and weeks land on a day, of months on the month around it, of years on the whole year."""
    if origin.unit != "day":
        return None
    first, last = sorted(_moved(origin.first, length, sign, furthest=end) for end in (False, True))
    units = {amount.unit for amount in length}
    if units.isdisjoint(DAYS_IN) and "month" in units:
        # Not the calendar month: on 31 March, "a month ago" is as likely to be 3 March as 25 February.
        first, last = first - _HALF_MONTH, last + _HALF_MONTH
    elif units.isdisjoint(DAYS_IN):
        first, last = calendar_period(first, "year").first, calendar_period(last, "year").last
    elif length[0].is_rough:
        slack = timedelta(1 if "day" in units else 3)
        first, last = first - slack, last + slack
    return Period(first, last, "day" if first == last else "span", origin.form)


def anniversary(context: PhraseContext, length: Length, step: int) -> Period | None:
    """Naming a day makes even a count of years exact: "two years ago today"."""
    return offset(calendar_period(context.today, "day", step), (*length, Amount(0, 0, "day")), -1)


def stretch(origin: Period, length: Length, sign: int, form: Form) -> Period:
    """From a day to as far as the length reaches, both included."""
    first, last = sorted((origin.first, _moved(origin.first, length, sign, furthest=True)))
    return Period(first, last, form=form)


def past(context: PhraseContext, length: Length) -> Period:
    return stretch(one_day(context.today), length, -1, Form.ROLLING)


def ahead(context: PhraseContext, length: Length) -> Period | None:
    if context.tense is Tense.PAST:  # "I spent the next two days in bed"
        return None
    last = _moved(context.today, length, 1, furthest=True)
    return Period(context.today + timedelta(1), last, form=Form.ROLLING)


def unit_ahead(context: PhraseContext, amount: Amount) -> Period | None:
    """Plans "for the next month" start now, but "I'll leave the next week" follows some other event."""
    is_stretch = context.word_before in ("for", "over", "in", "within") and context.tense is Tense.FUTURE
    return ahead(context, (amount,)) if is_stretch and (amount.unit, amount.high) != ("day", 1) else None


def until_later(_: PhraseContext, origin: Period, length: Length) -> Period:
    return stretch(origin, length, 1, origin.form)


def outer_part(period: Period, amount: Amount, sign: int) -> Period | None:
    """The first (1) or last (-1) days, weeks or months of a period."""
    if sign > 0:
        first, last = period.first, shift(period.first, amount.high, amount.unit) - timedelta(1)
    else:
        first, last = shift(period.last + timedelta(1), -amount.high, amount.unit), period.last
    fits = period.first <= first and last <= period.last
    return Period(first, last, form=definite(period).form) if fits else None


def half_year(year: int, half: int) -> Period:
    return months(year, 6 * half - 5, 6, "span").with_form(Form.WRITTEN)


def two_months(context: PhraseContext, one: int, other: int, year: Period) -> Period | None:
    """In "June and July 2023" the year belongs to both."""
    end = name_beside_year(context, (other, 1, "month"), year)
    if end is None or other != one % 12 + 1:
        return None
    return Period(shift(end.first, -1, "month"), end.last, form=end.form)


def lasting(_: PhraseContext, length: Length, origin: Period) -> Period | None:
    if origin.unit != "day":
        return None
    return Period(origin.first, _moved(origin.first, length, 1, furthest=True) - timedelta(1), form=origin.form)


def delay(context: PhraseContext, length: Length) -> Period | None:
    period = offset(one_day(context.today), length, 1)
    return period and period.with_form(Form.DELAY)


def stepped_unit(context: PhraseContext, step: int, unit: str) -> Period:
    if unit == "weekend" and step == 0:
        return context.this_weekly(context.weekends())
    return calendar_period(context.today, unit, step)


def stepped_weekday(context: PhraseContext, step: int, weekday: int) -> Period:
    cycle = context.weekdays(weekday)
    if step == 0:
        return context.this_weekly(cycle)
    return context.latest(cycle) if step < 0 else cycle(1)


def stepped_yearly(context: PhraseContext, step: int, cycle: Cycle) -> Period:
    return (context.latest, context.this_yearly, context.coming)[step + 1](cycle)


def bare_weekly(context: PhraseContext, cycle: Cycle) -> Period | None:
    period = context.by_tense(cycle)
    # Said on a Friday, "on Friday" may be today or a week away.
    if not context.is_query and (context.tense is Tense.UNKNOWN or period == one_day(context.today)):
        return None
    return period.with_form(Form.BARE_DAY)


def until_today(context: PhraseContext, unit: str) -> Period | None:
    first = calendar_period(context.today, unit).first
    return Period(first, context.today) if first <= context.today else None


def from_today(context: PhraseContext, unit: str) -> Period:
    period = calendar_period(context.today, unit)
    return Period(max(period.first, context.today), period.last)


def rest_of(context: PhraseContext, unit: str) -> Period | None:
    """Without "this", a story in the past tense means some other week."""
    return None if context.tense is Tense.PAST else from_today(context, unit)


def written_day(year: int, month: int, day: int) -> Period:
    return one_day(date(year, month, day)).with_form(Form.WRITTEN)


def figures_day(_: PhraseContext, one: int, other: int, year: int) -> Period | None:
    """5/7/2023 is May or July depending on the writer, so it is not read."""
    if one != other and max(one, other) <= 12:
        return None
    return written_day(year, min(one, other), max(one, other))


def days_in(month: Period, first: int, last: int) -> Period | None:
    if month.unit != "month" or first > last:
        return None
    unit = "day" if first == last else "span"
    return Period(month.first.replace(day=first), month.first.replace(day=last), unit, definite(month).form)


def weekdays_in(week: Period, first: int, last: int) -> Period | None:
    if week.unit not in ("week", "weekend") or first > last:
        return None
    start, end = nth_weekday(week, 1, first), nth_weekday(week, 1, last)
    return Period(start, end, "day" if first == last else "span", week.form) if start <= end else None


def ranked_weekday(_: PhraseContext, rank: int, weekday: int, period: Period) -> Period | None:
    day = nth_weekday(period, rank, weekday)
    return one_day(day).with_form(definite(period).form) if period.first <= day <= period.last else None


def in_year(year: Period, month: int, length: int, unit: str) -> Period | None:
    """A winter belongs to the year that holds its January."""
    if year.unit != "year":
        return None
    is_winter = month + length > 13
    return months(year.first.year - is_winter, month, length, unit).with_form(definite(year).form)


def name_beside_year(context: PhraseContext, yearly: tuple[int, int, str], year: Period) -> Period | None:
    """Only "last year" is a date in "I met April last year" and "a bad fall last year"."""
    is_cued = context.word_before in PREPOSITIONS or context.word_before in ABSENCES
    is_doubtful = context.tokens.word(context.start) in _NOUNS_AND_NAMES and not is_cued
    is_adjacent = year.form is Form.BARE_YEAR and context.tokens.word(context.start + 1) != "in"
    return None if is_doubtful and not is_adjacent else in_year(year, *yearly)


def named_month(context: PhraseContext, month: int) -> Period:
    return context.by_tense(context.yearly(month, 1, "month")).with_form(Form.BARE_NAME)


def figures_beside_month(context: PhraseContext, days: tuple[int, int], month: Period) -> Period | None:
    """One is "away from 5 to 10 this month", but a team also "grew from 5 to 10 this month"."""
    has_ordinal = any(word in ORDINALS for word in context.tokens.words[context.start : context.start + 4])
    are_days = month.form is not Form.RELATIVE or has_ordinal or context.word_before in ABSENCES
    return days_in(month, *days) if are_days else None


def days_up_to(first: int, end: Period) -> Period | None:
    return Period(end.last.replace(day=first), end.last, form=end.form) if first < end.last.day else None


def early_or_late(context: PhraseContext, part: int, period: Period) -> Period | None:
    """Someone who "worked late last week" may have done so on Monday."""
    if period.form is Form.RELATIVE and part != 1 and context.word_before in _BEFORE_TIME_OF_DAY:
        return None
    return part_of(definite(period), part)


def numbered_weekday(context: PhraseContext, weekday: int, number: int) -> Period | None:
    """The "Friday the 15th" that lies within five weeks of today, if there is one."""
    nearby = map(context.weekdays(weekday), sorted(range(-5, 6), key=abs))
    fitting = [day for day in nearby if day.first.day == number]
    in_tense = [day for day in fitting if (day.first - context.today).days * context.tense >= 0]
    return next(iter(in_tense or fitting), None)


def day_in_year(year: Period, month: int, day: int) -> Period | None:
    whole = in_year(year, month, 1, "month")
    return whole and days_in(whole, day, day)


def definite(period: Period) -> Period:
    """Inside a longer phrase, "May" cannot be a person or "2019" a port number, so those guards are skipped."""
    if period.form is Form.BARE_NAME:
        return period.with_form(Form.YEARLESS)
    return period.with_form(Form.WRITTEN) if period.form is Form.BARE_YEAR else period


def between(context: PhraseContext, start: Period, end: Period) -> Period | None:
    forms = {start.form, end.form}
    if forms == {Form.RELATIVE}:
        # "Moved from next week to next month" names two dates, not the time between them.
        is_range = context.is_query or context.today in (start.first, end.first)
        return Period(start.first, end.last) if is_range and start.first <= end.first else None
    first, last = start.first, end.last
    if start.form in _YEARLESS and end.form is not Form.BARE_DAY:
        first = shift(first, last.year - first.year, "year")
        first = first if first <= last else shift(first, -1, "year")
    elif end.form in _YEARLESS:
        last = shift(last, first.year - last.year, "year")
        last = last if first <= last else shift(last, 1, "year")
        last = last if end.unit == "day" else calendar_period(last, "month").last
    elif first > last and start.form is Form.BARE_DAY:
        first = shift(first, -1, "week")
    elif first > last and end.form is Form.BARE_DAY:
        last = shift(last, 1, "week")
    form = Form.BARE_YEAR if forms == {Form.BARE_YEAR} else Form.WRITTEN
    if any(side == one_day(context.today) for side in (start, end)):  # "between now and 15 November"
        form = Form.RELATIVE
    return Period(first, last, form=form) if first <= last else None


def between_unmarked(context: PhraseContext, start: Period, end: Period) -> Period | None:
    """With no "from" or "between", a dash is often just punctuation: "last week - today I rest"."""
    is_dash = not {"till", "until", "through", "thru"} & set(context.tokens.words[context.start : context.start + 8])
    if is_dash and (start.unit != end.unit or Form.RELATIVE in (start.form, end.form)):
        return None
    return between(context, start, end)


def occurrences_ago(context: PhraseContext, count: tuple[int, int], cycle: Cycle) -> Period:
    latest = context.latest(cycle)
    return Period(shift(latest.first, 1 - count[1], "week"), shift(latest.last, 1 - count[0], "week"))


def occurrence_ahead(context: PhraseContext, count: int, cycle: Cycle) -> Period:
    return one_day(shift(context.coming(cycle).first, count - 1, "week"))


def unit_beside(_: PhraseContext, unit: str, sign: int, origin: Period) -> Period:
    """The week before a day is the seven days before it; its weekend is the nearest one on that side."""
    day = origin.first
    if unit == "weekend":
        step = -1 if sign < 0 else int(day.weekday() >= 5)
        return calendar_period(day, unit, step).with_form(origin.form)
    first, last = sorted((shift(day, sign, "day"), shift(day, sign, unit)))
    return Period(first, last, form=origin.form)


def weekday_beside(_: PhraseContext, weekday: int, sign: int, origin: Period) -> Period:
    distance = (sign * (weekday - origin.first.weekday())) % 7 or 7
    return one_day(shift(origin.first, sign * distance, "day")).with_form(origin.form)


def end_of_current(context: PhraseContext, unit: str) -> Period | None:
    late = edge_of(calendar_period(context.today, unit), 2)
    if late is None or context.tense is not Tense.FUTURE:
        return None
    return Period(max(late.first, context.today), late.last)


def day_of_month(context: PhraseContext, day: int) -> Period | None:
    """As in "on the 27th", unless a month was named: "we left on 5 May and came back on the 9th"."""
    earlier = context.tokens.words[max(context.start - _WORDS_AFTER_A_MONTH, 0) : context.start]
    if not context.ends_a_date or "month" in earlier or not MONTHS.keys().isdisjoint(earlier):
        return None
    if not context.is_query and context.tense is Tense.UNKNOWN:
        return None
    return context.by_tense(context.days_of_month(day)).with_form(Form.BARE_DAY)


def cued(context: PhraseContext, period: Period | None) -> Period | None:
    """For words that are a date only after "on" or the like: "on 4/22", but not "scored 4/22"."""
    is_cued = context.word_before in _BEFORE_A_DAY or context.tokens.word(context.start) in ("from", "between")
    return period if is_cued and context.ends_a_date else None


def day_beside_month(context: PhraseContext, day: int, month: Period) -> Period | None:
    """A date in "on the 2nd last month", but not in "I came 2nd last month"."""
    has_article = context.tokens.word(context.start) == "the" and context.word_before != "for"
    is_cued = has_article or context.word_before in _BEFORE_A_DAY
    return days_in(month, day, day) if is_cued and context.word_after not in ("'", "of") else None


def day_after_month(context: PhraseContext, month: Period, day: int) -> Period | None:
    """Not in "last month the 3rd floor flooded"."""
    return days_in(month, day, day) if context.ends_a_date and month.form is Form.RELATIVE else None


def in_this_unit(context: PhraseContext, unit: str) -> Period:
    """In stored text, "the 1st of the month" is as likely to be every month's, so it counts as yearless."""
    return calendar_period(context.today, unit).with_form(Form.YEARLESS)


def day_said_twice(_: PhraseContext, day: Period, month_and_day: tuple[int, int]) -> Period | None:
    """As in "tomorrow, 15 March"."""
    return day if (day.first.month, day.first.day) == month_and_day and day.unit == "day" else None


def figures_month_and_day(_: PhraseContext, one: int, other: int) -> tuple[int, int] | None:
    """5/7 is May or July depending on the writer, and 24/7 is no date."""
    return None if max(one, other) <= 12 or (one, other) == (24, 7) else (min(one, other), max(one, other))


def joined_month_and_day(context: PhraseContext, month: int, day: int) -> tuple[int, int] | None:
    """Oct-2 is a date, but DEC-12 is more often a ticket."""
    return None if context.tokens.written(context.stop - 3, context.stop - 2).isupper() else (month, day)


def yearless_day(context: PhraseContext, month_and_day: tuple[int, int]) -> Period:
    return context.by_tense(context.anniversaries(*month_and_day)).with_form(Form.YEARLESS)


def iso_week(year: Period, number: int) -> Period | None:
    if year.unit != "year":
        return None
    return calendar_period(date.fromisocalendar(year.first.year, number, 1), "week").with_form(definite(year).form)


def plain_week(context: PhraseContext, number: int) -> Period | None:
    is_calendar_week = number >= _FIRST_PLAIN_WEEK or context.tokens.word(context.start) == "calendar"
    return iso_week(in_this_unit(context, "year"), number) if is_calendar_week and context.ends_a_date else None


def working_week(context: PhraseContext, step: int) -> Period | None:
    return weekdays_in(calendar_period(context.today, "week", step), 0, 4)


def working_days(context: PhraseContext, count: int) -> Period:
    """So many working days after today, or before it if the count is negative."""
    first, last = sorted(add_working_days(context.today, n) for n in (1 if count > 0 else -1, count))
    return Period(first, last, form=Form.ROLLING)


def minutes_away(context: PhraseContext, minutes: int, sign: int, form: Form) -> Period:
    """The time of day is not known, so more than a few hours may end on either of two days."""
    whole, rest = divmod(minutes, _MINUTES_IN_A_DAY)
    first, last = sorted(context.today + timedelta(sign * n) for n in (whole, whole + (rest > _SAME_DAY_MINUTES)))
    return Period(first, last, form=form)


def minutes_from_now(context: PhraseContext, minutes: int, sign: int) -> Period:
    end = minutes_away(context, minutes, sign, Form.ROLLING)
    return Period(min(end.first, context.today), max(end.last, context.today), form=end.form)


def seasons_ago(context: PhraseContext, count: int, month: int) -> Period:
    return months(context.latest(context.yearly(month, 3, "season")).first.year + 1 - count, month, 3, "season")


def stepped_day(context: PhraseContext, step: int, month_and_day: tuple[int, int]) -> Period | None:
    """As in "last May 5", but not "the last 5 May"."""
    is_month_first = context.tokens.word(context.start + 1) in MONTHS
    return stepped_yearly(context, step, context.anniversaries(*month_and_day)) if is_month_first else None


def whole_unit(context: PhraseContext, step: int, unit: str) -> Period | None:
    """In a story, "the next month" follows some other event, as does "the last month of the war"."""
    is_in_a_story = step > 0 and context.tense is Tense.PAST
    return (
        None if is_in_a_story or context.word_after in ("of", "we", "i") else calendar_period(context.today, unit, step)
    )


def unit_to_date(context: PhraseContext, unit: str) -> Period | None:
    """Not in "our best week to date"."""
    is_described = context.word_before == "a" or context.word_before.endswith("st")
    return None if is_described else until_today(context, unit)


def half_of_stepped(context: PhraseContext, part: int, unit: str) -> Period | None:
    """As in "later next week", but not "I left earlier last week"."""
    if context.word_before in _BEFORE_TIME_OF_DAY or context.word_before in UNITS:
        return None
    step = -1 if context.tokens.word(context.stop - 2) == "last" else 1
    return part_of(calendar_period(context.today, unit, step), part)


def stepped_weekdays(context: PhraseContext, step: int, first: int, last: int) -> Period | None:
    """A range in "away next Monday to Friday", but not in "moved from next Monday to Friday"."""
    if first >= last or context.word_before not in ABSENCES:
        return None
    start = stepped_weekday(context, step, first).first
    return Period(start, start + timedelta(last - first))
