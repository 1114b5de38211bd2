"""Calendar arithmetic. A day that does not exist raises ValueError or OverflowError."""

from calendar import monthrange
from dataclasses import dataclass, replace
from datetime import date, timedelta
from enum import Enum, auto
from functools import lru_cache

DAYS_IN = {"day": 1, "week": 7, "fortnight": 14}
MONTHS_IN = {"month": 1, "quarter": 3, "year": 12, "decade": 120}


class Form(Enum):
    """How a period was worded. The guards ask for different surrounding words for each form."""

    RELATIVE = auto()  # "last week"
    WRITTEN = auto()  # "7 May 2023"
    YEARLESS = auto()  # "7 May"
    BARE_NAME = auto()  # "May", "summer"
    BARE_YEAR = auto()  # "2019"
    BARE_DAY = auto()  # "Friday", "the weekend"
    HOLIDAY = auto()  # "Christmas", "the day after Easter"
    ROLLING = auto()  # "the past two weeks"
    DELAY = auto()  # "in two weeks"


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    unit: str = "span"
    form: Form = Form.RELATIVE

    def with_form(self, form: Form) -> "Period":
        return Period(self.first, self.last, self.unit, form)


def one_day(day: date) -> Period:
    return Period(day, day, "day")


def shift(day: date, count: int, unit: str) -> date:
    if unit in DAYS_IN:
        return day + timedelta(count * DAYS_IN[unit])
    year, month = divmod(day.year * 12 + day.month - 1 + count * MONTHS_IN[unit], 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def add_working_days(day: date, count: int) -> date:
    weekday = min(day.weekday(), 4 if count > 0 else 5)
    weeks, landing = divmod(weekday + count, 5)
    return day + timedelta(weeks * 7 + landing - day.weekday())


@lru_cache(maxsize=1024)
def months(year: int, month: int, count: int = 1, unit: str = "month") -> Period:
    first = date(year, month, 1)
    final = shift(first, count - 1, "month")
    return Period(first, final.replace(day=monthrange(final.year, final.month)[1]), unit)


def calendar_period(day: date, unit: str, step: int = 0) -> Period:
    """The week, month or other unit that holds the day, or the one so many steps from it."""
    if unit == "day":
        return one_day(day + timedelta(step))
    if unit in ("week", "weekend"):
        monday = day + timedelta(7 * step - day.weekday())
        return Period(monday + timedelta(5 if unit == "weekend" else 0), monday + timedelta(6), unit)
    length = MONTHS_IN[unit]
    year, month = divmod(((day.year * 12 + day.month - 1) // length + step) * length, 12)
    return months(year, month + 1, length, unit)


def part_of(period: Period, part: int) -> Period | None:
    """Early (0), mid (1) or late (2). The parts overlap, because speakers draw no sharp lines."""
    if period.unit == "week":
        low, high = ((0, 2), (1, 4), (3, 6))[part]
    elif period.unit == "month":
        low, high = ((0, 14), (9, 19), (15, period.last.day - 1))[part]
    elif period.unit == "year":
        return months(period.first.year, 1 + 3 * part, 6, "span").with_form(period.form)
    elif period.unit in ("season", "quarter", "decade"):
        days = (period.last - period.first).days
        low, high = days * part // 4, days * (part + 2) // 4
    else:
        return None
    return Period(period.first + timedelta(low), period.first + timedelta(high), form=period.form)


def edge_of(period: Period, part: int) -> Period | None:
    """The beginning (0), middle (1) or end (2). June may be early in a year, but is not its beginning."""
    if period.unit != "year":
        return part_of(period, part)
    return months(period.first.year, 1 + 4 * part, 4, "span").with_form(period.form)


def nth_weekday(period: Period, rank: int, weekday: int) -> date:
    if rank < 0:
        return period.last - timedelta((period.last.weekday() - weekday) % 7)
    return period.first + timedelta((weekday - period.first.weekday()) % 7 + 7 * (rank - 1))


def nth_part(period: Period, rank: int, unit: str) -> Period | None:
    """As in "the second week of". A month's weeks count from its first day; a year's are ISO weeks."""
    if period.unit in ("day", unit):
        return None
    if unit == "week" and period.unit == "year":
        year = period.first.year
        inside = date(year, 12, 28) if rank < 0 else date.fromisocalendar(year, rank, 1)
        return calendar_period(inside, "week").with_form(period.form)
    if unit == "weekend":
        first = nth_weekday(period, rank, 5)
        last = first + timedelta(1)
    elif unit in DAYS_IN:
        extra = timedelta(DAYS_IN[unit] - 1)
        first = period.last - extra if rank < 0 else shift(period.first, rank - 1, unit)
        last = min(first + extra, period.last)
    else:
        inside = period.last if rank < 0 else shift(period.first, rank - 1, unit)
        whole = calendar_period(inside, unit)
        first, last = whole.first, whole.last
    fits = period.first <= first <= period.last
    return replace(period, first=first, last=last, unit=unit) if fits else None
