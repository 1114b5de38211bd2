"""Which year's holiday a phrase means. Each function returns None where the words name no period."""

from datetime import timedelta

from pgrecall.text.time_phrases.holiday_dates import Holiday
from pgrecall.text.time_phrases.meanings import definite, stepped_yearly
from pgrecall.text.time_phrases.moment import Cycle, PhraseContext
from pgrecall.text.time_phrases.periods import Form, Period
from pgrecall.text.time_phrases.tense import Tense
from pgrecall.text.time_phrases.vocabulary import word_set

# With no tense to go by, a holiday this near is the coming one.
_SOON = timedelta(45)
_BEFORE_A_TITLE = word_set("watched watch watching rewatched saw see seen read played")
_ALSO_NAMES_AND_WORDS = word_set("eid holi good may")
_BEFORE_AN_OCCASION = word_set("on at over during for since until till before after celebrated celebrate")


def _is_doubtful(context: PhraseContext) -> bool:
    """As in "I met Eid last year" and "it was a good Friday"."""
    first, before = context.tokens.word(context.start), context.word_before
    return first in _ALSO_NAMES_AND_WORDS and before.isalpha() and before not in _BEFORE_AN_OCCASION


def _cycle_of(context: PhraseContext, holiday: Holiday) -> Cycle:
    today = context.today

    def occurrence(step: int) -> Period:
        this_year = holiday.occurrences(today.year)
        present = next((each for each in reversed(this_year) if each.first <= today), this_year[0])
        years = range(today.year + min(step, 0), today.year + max(step, 0) + 1)
        in_order = [each for year in years for each in holiday.occurrences(year)]
        return in_order[in_order.index(present) + step]

    return occurrence


def _by_tense(context: PhraseContext, cycle: Cycle) -> Period:
    period = context.by_tense(cycle)
    if context.tense is Tense.UNKNOWN and period.last < context.today:
        coming = context.coming(cycle)
        return coming if coming.first - context.today <= _SOON else period
    return period


def bare(context: PhraseContext, holiday: Holiday) -> Period | None:
    """Not in "Christmas tree" or "Black Friday deals"."""
    if not context.ends_a_date or _is_doubtful(context):
        return None
    return _by_tense(context, _cycle_of(context, holiday)).with_form(Form.HOLIDAY)


def stepped(context: PhraseContext, step: int, holiday: Holiday) -> Period | None:
    """Not in "this Easter egg", nor in "we sang Last Christmas"."""
    is_inside_a_sentence = context.word_before.isalpha() or context.word_after in ('"', "”")
    if is_inside_a_sentence and context.tokens.is_capitalised(context.start):
        return None
    return stepped_yearly(context, step, _cycle_of(context, holiday)) if step or context.ends_a_date else None


def in_year(context: PhraseContext, holiday: Holiday, year: Period) -> Period | None:
    """Only "last year" is a date in "we watched Independence Day last year"."""
    if year.unit != "year" or context.word_before in _BEFORE_A_TITLE or _is_doubtful(context):
        return None
    return holiday.occurrences(year.first.year)[0].with_form(definite(year).form)


def years_ago(context: PhraseContext, count: int, holiday: Holiday) -> Period:
    cycle = _cycle_of(context, holiday)
    return cycle(1 - count if cycle(0).last < context.today else -count)


def eve(_: PhraseContext, holiday: Holiday) -> Holiday:
    return Holiday(holiday.base, holiday.days_after - 1)
