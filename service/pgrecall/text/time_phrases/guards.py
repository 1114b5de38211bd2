"""Rejects a match that the words around it show to be no date, or not one counted from today."""

from pgrecall.text.time_phrases.holiday_dates import HOLIDAY_WORDS
from pgrecall.text.time_phrases.moment import PhraseContext
from pgrecall.text.time_phrases.periods import Form, Period
from pgrecall.text.time_phrases.tense import SENTENCE_ENDS, Tense
from pgrecall.text.time_phrases.tokens import Tokens
from pgrecall.text.time_phrases.vocabulary import (
    ABSENCES,
    DAY_PARTS,
    MONTHS,
    NEAR_DAYS,
    NUMBERS,
    ORDINALS,
    PREPOSITIONS,
    SEASON_FIRST_MONTHS,
    UNITS,
    WEEKDAYS,
    WORD_CLASSES,
    can_follow_a_date,
    word_set,
)

_DETERMINERS = word_set("the a an my your his her its our their whose every each any no very")
_SEQUENCE_WORDS = word_set("last next previous past coming upcoming current")
_TAKES_HER_AS_OBJECT = word_set(
    "saw see seeing met meet meeting told called call visited visit took got adopted asked texted emailed with to from"
)
_CONTRACTS_IS = word_set("it that he she there what who here")
_DURING = word_set("in during since throughout")
_OTHER_ORIGINS = word_set("of before after prior leading following")
_INEXACT = word_set("over least hundred thousand million half point")
_TAKES_OVER = word_set("came come went took moved flew drove stayed pulled fell")
_RECORDS = word_set("first best worst most biggest once twice times")
_ALSO_NAMES = word_set("april may june august jan mar jun")
_ALSO_WORDS = word_set("may march mar sat sun wed")
_FOLLOWS_A_DATE = word_set("and or at in on to with when about for but so i we last this did was what")
_MEASURES = frozenset(UNITS) | word_set(
    "ms milliseconds seconds minutes hours bytes kb mb gb bits tokens words characters lines rows files "
    "steps items pixels px dimensions users people cases ways times miles meters metres dollars euros % x"
)
_NUMBERED_THINGS = word_set("port ports line lines row rows version versions id ids page pages")
_NOT_A_DAY = word_set("world society age economy youth generation standards")
_HABITS = word_set("mornings afternoons evenings nights")
_SPEAKERS = word_set("i we my our")
_OTHER_YEARS = word_set("year years ago born every each usually always")
_RETURNING = word_set("be m am re are come coming go going fly flying move moving")
_BEFORE_A_HOLIDAY = (PREPOSITIONS | ABSENCES | word_set("at back home spent spend")) - word_set("of within")
_NAMES_A_WEEKDAY = word_set("black good cyber easter palm ash holy maundy shrove fat whit")
_ANY_YEAR = word_set("in during throughout for around")
_CHILDHOOD = word_set("kid kids child childhood young younger once")
_RECENT_DAYS = 60
_CLAUSE_WORDS = 14
_YEARS_AHEAD = 15


def is_plausible(context: PhraseContext, stop: int, period: Period) -> bool:
    tokens, start = context.tokens, context.start
    if period.first > period.last:
        return False
    if start in tokens.inside_compound or stop in tokens.inside_compound:
        return False
    if not context.is_query and period.form in (Form.WRITTEN, Form.YEARLESS, Form.BARE_YEAR):
        return False
    if not context.is_query and period.form is Form.BARE_NAME and not _is_nearest_month(context, stop, period):
        return False
    return not (
        _is_place_in_a_sequence(tokens, start, stop)
        or _is_cut_from_a_longer_count(tokens, start)
        or _is_figure_of_speech(tokens, start, stop)
        or _is_title(tokens, start, stop)
        or _ends_in_an_ordinary_word(tokens, start, stop)
    ) and _suits_its_form(context, stop, period)


def _is_nearest_month(context: PhraseContext, stop: int, period: Period) -> bool:
    """As in "back in May" and "I'm going in May". "We married in May" could be any year."""
    tokens, start = context.tokens, context.start
    if period.unit != "month" or context.word_before not in ("in", "since"):
        return False
    nearby = tokens.words[max(start - _CLAUSE_WORDS, 0) : stop + 3]
    if _SPEAKERS.isdisjoint(nearby) or not _OTHER_YEARS.isdisjoint(nearby):
        return False
    if context.tense is Tense.PAST:
        return (context.word_before == "since" or tokens.word(start - 2) == "back") and period.last < context.today
    is_ahead = context.tense is Tense.FUTURE and context.word_before == "in" and period.first > context.today
    # "I'll be back in May" looks ahead; "the trip I'm describing, back in May" does not.
    return is_ahead and (tokens.word(start - 2) != "back" or tokens.word(start - 3) in _RETURNING)


def _is_possessive_place_name(tokens: Tokens, start: int, stop: int) -> bool:
    """As in "we ate at Joe's last night"."""
    is_visited = not {"at", "from", "to"}.isdisjoint(tokens.words[max(start - 5, 0) : start - 3])
    return is_visited and tokens.word(stop) not in ("at", "in", "as", "on", "here", "there", "before", "'")


def _is_place_in_a_sequence(tokens: Tokens, start: int, stop: int) -> bool:
    """As in "her last night in Paris", "last week of term"."""
    if tokens.word(start) not in _SEQUENCE_WORDS:
        return False
    before, earlier, after = tokens.word(start - 1), tokens.word(start - 2), tokens.word(stop)
    if after == "of" and tokens.word(stop + 1) != "course":
        return True
    if before == "her" and earlier in _TAKES_HER_AS_OBJECT:
        return after == "in" and earlier in ("with", "to", "from")
    if before == "s" and earlier == "'":
        return tokens.word(start - 3) not in _CONTRACTS_IS and not _is_possessive_place_name(tokens, start, stop)
    if before == "the" and tokens.word(start) in ("coming", "upcoming"):
        return False
    return before in _DETERMINERS or before == "second" or (before, earlier) == ("to", "second")


def _is_cut_from_a_longer_count(tokens: Tokens, start: int) -> bool:
    """As in "over a year ago", "1,200 days ago", "a hundred and five days ago"."""
    first, before, earlier = tokens.word(start), tokens.word(start - 1), tokens.word(start - 2)
    if first in ORDINALS:
        return before in ("a", "one")  # "a third of last month"
    if first not in NUMBERS and first != "a":
        return False
    if before == "than":
        return earlier in ("more", "longer")
    if before == "over" and earlier in _TAKES_OVER:
        return False
    if before == ",":
        return earlier.isdigit() and tokens.spans[start - 1][1] == tokens.spans[start][0]
    return before in _INEXACT or (before == "and" and earlier in _INEXACT) or before in WORD_CLASSES["tens"]


def _is_figure_of_speech(tokens: Tokens, start: int, stop: int) -> bool:
    """As in "a better tomorrow", "in today's world", "a day back at work"."""
    first, before = tokens.word(start), tokens.word(start - 1)
    if tokens.word(stop - 1) == "back":
        return before in ("first", "my", "get", "got", "it", "us", "me", "them") or tokens.word(stop) in (
            "to",
            "home",
            "from",
            "at",
        )
    if first not in NEAR_DAYS or stop - start > 1:
        return False
    if before in ("a", "the", "no", "better", "brighter") or tokens.word(stop) == "=":
        return True
    if first == "yesterday" and "like" in tokens.words[max(start - 4, 0) : start]:
        return not {"feels", "seems", "felt", "remember"}.isdisjoint(tokens.words[max(start - 6, 0) : start])
    return tokens.word(stop) == "'" and tokens.word(stop + 2) in _NOT_A_DAY


def _is_title(tokens: Tokens, start: int, stop: int) -> bool:
    """A capital in mid-sentence, as in "we watched The Day After Tomorrow"."""
    last, before = tokens.word(stop - 1), tokens.word(start - 1)
    if stop - start > 1 and tokens.word(stop - 2) in HOLIDAY_WORDS:  # "Labor Day"
        return False
    is_common_noun = last in NEAR_DAYS or last in UNITS or last == "night"
    is_quoted_alone = before in ('"', "“") and tokens.word(stop) in ('"', "”")
    return is_common_noun and tokens.is_capitalised(stop - 1) and (before.isalpha() or is_quoted_alone)


def _ends_in_an_ordinary_word(tokens: Tokens, start: int, stop: int) -> bool:
    """As in "this may help", "step 2 may fail", "when we last sat down"."""
    last, after = tokens.word(stop - 1), tokens.word(stop)
    if last not in _ALSO_WORDS:
        return False
    if tokens.written(stop - 1, stop) == last.capitalize():
        return stop - start == 1 and after == "i" and tokens.word(start - 1) not in _DURING
    if last in ("sat", "sun", "wed") or tokens.word(stop - 2) == "this":
        return True
    return after.isalpha() and after not in _FOLLOWS_A_DATE


def _suits_its_form(context: PhraseContext, stop: int, period: Period) -> bool:
    tokens, start = context.tokens, context.start
    first, before, after = tokens.word(start), tokens.word(start - 1), tokens.word(stop)
    match period.form:
        case Form.BARE_NAME:
            return _is_month_or_season(tokens, start, stop) and not _has_unparsed_year(tokens, stop)
        case Form.BARE_YEAR:
            is_cued = before in _DURING or before in ("year", "before", "after") or stop - start > 3
            is_quantity = after in _MEASURES or before in _NUMBERED_THINGS
            return is_cued and not is_quantity and period.first.year <= context.today.year + _YEARS_AHEAD
        case Form.BARE_DAY:
            if after in _OTHER_ORIGINS or before in _DETERMINERS or before in ("that", "one"):
                return False
            if after in _HABITS:
                return False
            if before in ORDINALS or after in MONTHS or (after == "the" and tokens.word(stop + 1) in ORDINALS):
                return False
            if first in WEEKDAYS and context.is_query:
                return before not in _NAMES_A_WEEKDAY
            if after in DAY_PARTS and before not in _NAMES_A_WEEKDAY and can_follow_a_date(tokens.word(stop + 1)):
                return before not in ("of", "like")
            return before in ("on", "over", "since", "until", "till", "by") or context.is_query
        case Form.HOLIDAY:
            return _is_one_years_holiday(context, stop, period)
        case Form.ROLLING:
            return after not in _OTHER_ORIGINS and _is_counted_from_today(context, stop)
        case Form.DELAY:
            # Otherwise it is a duration: "built in three weeks", "my first run in two years".
            is_record = not _RECORDS.isdisjoint(tokens.words[max(start - 5, 0) : start])
            return context.tense is Tense.FUTURE and after not in _OTHER_ORIGINS and not is_record
        case Form.YEARLESS:
            is_modal = first == "may" and not tokens.is_capitalised(start) and before not in PREPOSITIONS
            return after not in _MEASURES and not is_modal and not _has_unparsed_year(tokens, stop)
        case _:
            return True


def _is_one_years_holiday(context: PhraseContext, stop: int, period: Period) -> bool:
    """Not so in "I love Christmas" or "we always ski at Easter". "We married on Halloween" could be any year."""
    tokens, start = context.tokens, context.start
    is_counted_from = not {"before", "after", "from", "of"}.isdisjoint(tokens.words[start:stop])
    if not is_counted_from and context.word_before not in _BEFORE_A_HOLIDAY:
        return False
    nearby = tokens.words[max(start - _CLAUSE_WORDS, 0) : start] + tokens.words[stop : stop + 4]
    if not _OTHER_YEARS.isdisjoint(nearby) or _has_unparsed_year(tokens, stop):
        return False
    if context.is_query and context.tense is Tense.UNKNOWN:
        # "What does he watch during Thanksgiving?" asks about every year's.
        is_general = context.word_before in _ANY_YEAR or "do" in nearby or "does" in nearby
        return "did" in nearby or not is_general
    if context.is_query or context.tense is Tense.FUTURE:
        return True
    is_recent = (context.today - period.last).days <= _RECENT_DAYS
    return context.tense is Tense.PAST and is_recent and _CHILDHOOD.isdisjoint(nearby)


def _has_unparsed_year(tokens: Tokens, stop: int) -> bool:
    """As in "4 July 1776" and "June of nineteen ninety", which are not this year's."""
    position = stop + (tokens.word(stop) in (",", "of"))
    word = tokens.word(position)
    is_spelled = word in ("nineteen", "twenty") or tokens.word(position + 1) == "thousand"
    return is_spelled or (len(word) == 4 and word.isdigit())


def _is_month_or_season(tokens: Tokens, start: int, stop: int) -> bool:
    name, before, after = tokens.word(stop - 1), tokens.word(start - 1), tokens.word(stop)
    if name in SEASON_FIRST_MONTHS:
        return (before in _DURING or before == "over") and after not in ("of", "boot", "framework")
    if name in _ALSO_NAMES:
        is_person = after == "'" or (before == "since" and after.isalpha() and after not in _FOLLOWS_A_DATE)
        return before in _DURING and not is_person
    is_plain_month = name in MONTHS and len(name) > 5
    return before in PREPOSITIONS or (is_plain_month and before not in ("every", "each", "that"))


def _is_counted_from_today(context: PhraseContext, stop: int) -> bool:
    """Not so in "the last week we were there" or "batteries last two weeks"."""
    tokens, start = context.tokens, context.start
    first, before, after = tokens.word(start), tokens.word(start - 1), tokens.word(stop)
    if first == "last":
        return before in PREPOSITIONS or before in ABSENCES or before in SENTENCE_ENDS
    if first != "the":
        return True
    if tokens.word(start + 1) == "previous":
        return False
    if tokens.word(start + 1) != "last":
        return True
    if tokens.word(stop - 1) == "day" or after in ("we", "i", "there"):
        return before in ("in", "over") and tokens.word(stop - 1) != "day"
    return before in _DURING or before in ("over", "for", "from", "within") or after in ("has", "have")
