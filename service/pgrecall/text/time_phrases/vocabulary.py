"""The words that the grammar knows, and their values."""

from collections.abc import Mapping


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _numbered(names: str, start: int = 1, step: int = 1) -> dict[str, int]:
    """Numbers the names in order; "a|b" are two spellings of one name."""
    return {word: start + i * step for i, name in enumerate(names.split()) for word in name.split("|")}


def _figures(low: int, high: int) -> dict[str, int]:
    return {spelling: n for n in range(low, high + 1) for spelling in (str(n), f"{n:02}")}


WEEKDAYS = _numbered("monday tuesday wednesday thursday friday saturday sunday", start=0)
SHORT_WEEKDAYS = _numbered("mon tue|tues wed|weds thu|thur|thurs fri sat sun", start=0)
MONTHS = _numbered(
    "january|jan february|feb march|mar april|apr may june|jun july|jul august|aug "
    "september|sep|sept october|oct november|nov december|dec"
)
SEASON_FIRST_MONTHS = _numbered("spring summer autumn|fall winter", start=3, step=3)
CALENDAR_UNITS = {unit: unit for unit in ("week", "weekend", "month", "quarter", "year", "decade")}
UNITS = {
    spelling + plural: name.partition("|")[0]
    for name in ("day", "week|wk", "fortnight", "month", "year|yr", "decade")
    for spelling in name.split("|")
    for plural in ("", "s")
}
NEAR_DAYS = _numbered("yesterday today|tonight|tonite tomorrow|tmrw", start=-1)
PREPOSITIONS = word_set(
    "in during since throughout on over for from until till by before after around of within through"
)
# A time follows these with no preposition: "I am away June next year".
ABSENCES = word_set("out away off closed holiday vacation leave travelling traveling")
YEARS = _figures(1900, 2099)

_ONES = _numbered("one two three four five six seven eight nine")
_TEENS = _numbered("ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 10)
_TENS = _numbered("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10)
_ORDINALS = _numbered(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_SUFFIXED = {f"{n}{suffix}": n for n in range(1, 32) for suffix in ("st", "nd", "rd", "th")}
ORDINALS = _ORDINALS | {"thirtieth": 30} | _SUFFIXED
NUMBERS = _ONES | _TEENS | _TENS | _figures(1, 999)

WORD_CLASSES: Mapping[str, Mapping[str, object]] = {
    "weekday": WEEKDAYS,
    "any_weekday": WEEKDAYS | SHORT_WEEKDAYS,
    "weekdays": {name + plural: n for name, n in WEEKDAYS.items() for plural in ("", "s")},
    "month": MONTHS,
    "short_month": {name: n for name, n in MONTHS.items() if len(name) == 3 and name != "may"} | {"sept": 9},
    "season": SEASON_FIRST_MONTHS,
    "quarter": _numbered("q1 q2 q3 q4"),
    "half": _numbered("h1 h2"),
    "calendar_unit": CALENDAR_UNITS,
    "unit": UNITS,
    "near_day": NEAR_DAYS,
    "year": YEARS,
    "decade": {f"{year}s": year for year in range(1900, 2100, 10)},
    "day_figure": _figures(1, 31),
    "month_figure": _figures(1, 12),
    "ones": _ONES,
    "tens": _TENS,
    "number_word": NUMBERS,
    "ordinal_word": ORDINALS,
    "rank": _numbered("first|1st second|2nd third|3rd fourth|4th fifth|5th") | {"last": -1, "final": -1},
    "vague": {"couple": (2, 3), "few": (2, 5), "several": (3, 8)},
    "step": _numbered("last|previous this|current next|coming|upcoming", start=-1),
    "direction": {"after": 1, "from": 1, "before": -1},
    "part_adverb": _numbered("early mid late", start=0),
    "part": _numbered("beginning|start middle end", start=0),
}

# Every phrase holds one of these, so the rest of a text is never parsed.
ANCHORS = frozenset().union(
    WEEKDAYS,
    SHORT_WEEKDAYS,
    MONTHS,
    SEASON_FIRST_MONTHS,
    CALENDAR_UNITS,
    UNITS,
    NEAR_DAYS,
    YEARS,
    WORD_CLASSES["weekdays"],
    WORD_CLASSES["quarter"],
    WORD_CLASSES["decade"],
    word_set("night nights weekends morning afternoon evening"),
)
