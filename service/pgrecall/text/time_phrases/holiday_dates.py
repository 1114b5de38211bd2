"""The holidays that the grammar knows, and the days on which they fall."""

import re
from collections.abc import Mapping
from datetime import date, timedelta
from functools import lru_cache
from typing import Literal, NamedTuple

from pgrecall.text.time_phrases.periods import Period, calendar_period


class Fixed(NamedTuple):
    month: int
    day: int

    def days_in(self, year: int) -> list[date]:
        return [date(year, self.month, self.day)]


class Movable(NamedTuple):
    """A holiday by its name in one country's calendar in the `holidays` library."""

    country: str
    name: str

    def days_in(self, year: int) -> list[date]:
        """Its first days: an Eid can fall twice in a year, and Hanukkah can run on from the year before."""
        listed = _calendar(self.country, year).get(self.name, set())
        begun = listed | _calendar(self.country, year - 1).get(self.name, set())
        return sorted(day for day in listed if day - timedelta(1) not in begun)


class Holiday(NamedTuple):
    base: Fixed | Movable
    days_after: int = 0
    length: int = 1
    widened_to: Literal["week", "weekend"] | None = None

    def occurrences(self, year: int) -> list[Period]:
        """Raises ValueError for a year in which its date is not known."""
        firsts = [day + timedelta(self.days_after) for day in self.base.days_in(year)]
        if not firsts:
            raise ValueError("no date for that year")
        return [self._period(first) for first in firsts]

    def _period(self, day: date) -> Period:
        if self.widened_to is None:
            return Period(day, day + timedelta(self.length - 1), "day" if self.length == 1 else "span")
        if self.widened_to == "week":
            return calendar_period(day, "week")
        if (self.base, self.days_after) == (_EASTER_SUNDAY, 0):  # from Good Friday to Easter Monday
            return Period(day - timedelta(2), day + timedelta(1))
        nearest = calendar_period(day, "weekend", -1 if day.weekday() < 2 else 0)
        return Period(min(day, nearest.first), max(day, nearest.last))


_EASTER_SUNDAY = Movable("US", "Easter Sunday")
# The library has Hindu dates for these years only, and warns when asked for others.
_INDIAN_YEARS = range(2001, 2036)


@lru_cache(maxsize=2048)  # holds every country here for 1900 to 2099
def _calendar(country: str, year: int) -> Mapping[str, set[date]]:
    # Imported here because it takes 60 ms and 7 MB, and most texts name no movable holiday.
    from holidays import country_holidays

    if country == "IN" and year not in _INDIAN_YEARS:
        return {}
    categories = country_holidays(country).supported_categories
    listed = country_holidays(country, years=year, observed=False, language="en_US", categories=categories)
    days: dict[str, set[date]] = {}
    for day in listed:
        for name in listed.get_list(day):
            days.setdefault(name.removesuffix(" (estimated)"), set()).add(day)
    return days


def _fixed(month: int, day: int) -> Holiday:
    return Holiday(Fixed(month, day))


def _movable(country: str, name: str, days_after: int = 0, length: int = 1) -> Holiday:
    return Holiday(Movable(country, name), days_after, length)


def _easter(days_after: int) -> Holiday:
    return Holiday(_EASTER_SUNDAY, days_after)


def _possessive(name: str) -> str:
    """Matches "mother's", "mothers'" and "mothers"."""
    return f"{name}|{name}s '? s?"


CHRISTMAS = _fixed(12, 25)
_SAINT = "st|saint .?"

# The keys are patterns of the grammar. Where countries differ, a name has its date in the United States.
HOLIDAYS: Mapping[str, Holiday] = {
    f"new {_possessive('year')} day?": _fixed(1, 1),
    "nye|hogmanay": _fixed(12, 31),
    "epiphany day": _fixed(1, 6),
    "australia day": _fixed(1, 26),
    "groundhog day": _fixed(2, 2),
    f"{_SAINT} {_possessive('valentine')} day": _fixed(2, 14),
    f"{_possessive('valentine')} day": _fixed(2, 14),
    "valentine ' s": _fixed(2, 14),
    "valentines": _fixed(2, 14),
    "international? women|womens '? s? day": _fixed(3, 8),
    "pi day": _fixed(3, 14),
    f"{_SAINT} patrick|patricks|paddy|paddys|patty|pattys '? s? day": _fixed(3, 17),
    f"april {_possessive('fool')} day?": _fixed(4, 1),
    "earth day": _fixed(4, 22),
    f"{_SAINT} {_possessive('george')} day": _fixed(4, 23),
    "anzac day": _fixed(4, 25),
    "may day": _fixed(5, 1),
    f"international {_possessive('worker')} day": _fixed(5, 1),
    "cinco de mayo": _fixed(5, 5),
    "juneteenth": _fixed(6, 19),
    "canada day": _fixed(7, 1),
    "independence day": _fixed(7, 4),
    "bastille day": _fixed(7, 14),
    "halloween": _fixed(10, 31),
    f"all {_possessive('saint')} day": _fixed(11, 1),
    f"all {_possessive('hallow')} day?": _fixed(11, 1),
    f"all {_possessive('soul')} day": _fixed(11, 2),
    "guy fawkes day|night": _fixed(11, 5),
    "bonfire night": _fixed(11, 5),
    f"{_possessive('veteran')} day": _fixed(11, 11),
    "remembrance|armistice day": _fixed(11, 11),
    "singles '? day": _fixed(11, 11),
    "christmas|xmas|x-mas day?": CHRISTMAS,
    "boxing day": _fixed(12, 26),
    "kwanzaa": Holiday(Fixed(12, 26), length=7),
    "mardi gras": _easter(-47),
    "shrove|fat|pancake tuesday": _easter(-47),
    "pancake day": _easter(-47),
    "ash wednesday": _easter(-46),
    "palm sunday": _easter(-7),
    "maundy|holy thursday": _easter(-3),
    "good friday": _easter(-2),
    "holy|easter saturday": _easter(-1),
    "easter day|sunday?": _easter(0),
    "easter monday": _easter(1),
    "ascension day": _easter(39),
    "pentecost|whitsun sunday?": _easter(49),
    "whit sunday": _easter(49),
    "whit monday": _easter(50),
    "mlk jr? .? day": _movable("US", "Martin Luther King Jr. Day"),
    "martin luther king ,? jr? .? day": _movable("US", "Martin Luther King Jr. Day"),
    f"{_possessive('president')} day": _movable("US", "Washington's Birthday"),
    f"{_possessive('washington')} birthday": _movable("US", "Washington's Birthday"),
    f"{_possessive('mother')} day": _movable("US", "Mother's Day"),
    "memorial day": _movable("US", "Memorial Day"),
    f"{_possessive('father')} day": _movable("US", "Father's Day"),
    "labor day": _movable("US", "Labor Day"),
    "columbus day": _movable("US", "Columbus Day"),
    f"indigenous {_possessive('people')} day": _movable("US", "Columbus Day"),
    "canadian thanksgiving": _movable("CA", "Thanksgiving Day"),
    "american? thanksgiving day?": _movable("US", "Thanksgiving Day"),
    "black friday": _movable("US", "Thanksgiving Day", 1),
    "cyber monday": _movable("US", "Thanksgiving Day", 4),
    f"chinese|lunar new {_possessive('year')} day?": _movable("CN", "Chinese New Year (Spring Festival)"),
    "dragon boat festival": _movable("CN", "Dragon Boat Festival"),
    "mid -? autumn festival": _movable("CN", "Mid-Autumn Festival"),
    "diwali|deepavali": _movable("IN", "Diwali"),
    "holi": _movable("IN", "Holi"),
    "ramadan": _movable("AE", "Eid al-Fitr", -30, length=30),
    "eid al-fitr|ul-fitr|el-fitr": _movable("AE", "Eid al-Fitr"),
    "eid al|ul|el fitr": _movable("AE", "Eid al-Fitr"),
    "eid-al-fitr|eid-ul-fitr": _movable("AE", "Eid al-Fitr"),
    "eid al-adha|ul-adha|el-adha": _movable("AE", "Eid al-Adha"),
    "eid al|ul|el adha": _movable("AE", "Eid al-Adha"),
    "eid-al-adha|eid-ul-adha": _movable("AE", "Eid al-Adha"),
    "eid": _movable("AE", "Eid al-Fitr"),
    "purim": _movable("IL", "Purim"),
    "passover|pesach": _movable("IL", "Pesach", length=8),
    "rosh hashanah|hashana": _movable("IL", "Rosh Hashanah", length=2),
    "yom kippur": _movable("IL", "Yom Kippur"),
    "hanukkah|hanukah|chanukah": _movable("IL", "Hanukkah", length=8),
}

HOLIDAY_WORDS = frozenset(word for pattern in HOLIDAYS for word in re.split(r"[ |?]+", pattern) if word)
# The longest word that each name must hold. "Day" is an anchor already.
HOLIDAY_ANCHORS = frozenset(
    word
    for pattern in HOLIDAYS
    if not pattern.endswith(" day")
    for word in max((element for element in pattern.split() if not element.endswith("?")), key=len).split("|")
)
