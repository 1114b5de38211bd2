"""The words that the grammar knows, and their values."""

from collections.abc import Mapping

from pgrecall.text.time_phrases.holiday_dates import HOLIDAY_ANCHORS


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
CALENDAR_UNITS = {unit: unit for unit in ("week", "weekend", "month", "quarter", "year", "decade")} | {
    "wk": "week",
    "wknd": "weekend",
    "mth": "month",
    "qtr": "quarter",
    "yr": "year",
}
UNITS = {
    spelling + plural: name.partition("|")[0]
    for name in ("day", "week|wk", "fortnight", "month|mo|mth", "year|yr", "decade")
    for spelling in name.split("|")
    for plural in ("", "s")
}
NEAR_DAYS = _numbered("yesterday|yday today|tonight|tonite tomorrow|tmrw|tmr|tmw|tomorow|tommorow|tommorrow", start=-1)
PREPOSITIONS = word_set(
    "in during since throughout on over for from until till by before after around of within through"
)
# A time follows these with no preposition: "I am away June next year".
ABSENCES = word_set("out away off closed holiday vacation leave travelling traveling")
YEARS = _figures(1900, 2099)
DAY_PARTS = word_set("morning afternoon evening night")
_MINUTES_IN = dict.fromkeys(("minute", "minutes", "min", "mins"), 1) | dict.fromkeys(("hour", "hours", "hr", "hrs"), 60)
_NOT_NOUNS = DAY_PARTS | word_set(
    "and or but so because as if when while though then than at in on to with without about for from by until till "
    "through since after before around i we you he she they it my our his her their the a an there here this last next "
    "is was are were will did does do had has have what who where which how too again already anyway instead please"
)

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

_CLOCK_FIGURES = [f"{hour}:{minute:02}" for hour in _figures(0, 23) for minute in range(0, 60, 5)]
_CLOCKS = [time + half for time in (*_figures(1, 12), *_CLOCK_FIGURES) for half in ("am", "pm")]
_SPOKEN_DECADES = _numbered(
    "30s|thirties 40s|forties 50s|fifties 60s|sixties 70s|seventies 80s|eighties 90s|nineties 00s|noughties", 1930, 10
)


def can_follow_a_date(word: str) -> bool:
    """Any other word may be a noun that the date's words only describe: "Easter egg", "the 3rd floor"."""
    return word in _NOT_NOUNS or not (word[:1].isalnum() or word in ("'", "%"))


WORD_CLASSES: Mapping[str, Mapping[str, object]] = {
    "weekday": WEEKDAYS,
    "any_weekday": WEEKDAYS | SHORT_WEEKDAYS,
    "weekdays": {name + plural: n for name, n in WEEKDAYS.items() for plural in ("", "s")},
    "month": MONTHS,
    "short_month": {name: n for name, n in MONTHS.items() if len(name) == 3 and name != "may"} | {"sept": 9},
    "season": SEASON_FIRST_MONTHS,
    "quarter": _numbered("q1|1q q2|2q q3|3q q4|4q"),
    "half": _numbered("h1 h2"),
    "calendar_unit": CALENDAR_UNITS,
    "unit": UNITS,
    "units": {word: unit for word, unit in UNITS.items() if word.endswith("s")},
    "clock_unit": _MINUTES_IN,
    "clock_word": dict.fromkeys((*_CLOCK_FIGURES, *_CLOCKS, "noon", "midday", "midnight"), True),
    "seasons": {f"{name}s": month for name, month in SEASON_FIRST_MONTHS.items()},
    "near_day": NEAR_DAYS,
    "year": YEARS,
    "decade": {f"{year}s": year for year in range(1900, 2100, 10)} | _SPOKEN_DECADES,
    "short_year": {f"{year % 100:02}": year for year in range(1950, 2050)},
    "iso_week": {f"w{figure}": n for figure, n in _figures(1, 53).items()},
    "nth": _SUFFIXED,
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
    WORD_CLASSES["seasons"],
    WORD_CLASSES["half"],
    _SUFFIXED,
    _MINUTES_IN,
    DAY_PARTS,
    HOLIDAY_ANCHORS,
    word_set("nights nite weekends quarters workweek christmases nineteen twenty thousand ytd year-to-date /"),
)
