"""Dates and times as files spell them: in front matter, transcripts, CSV and JSON."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo

from dateutil import parser

from pgrecall.errors import InvalidArgument

_NUMBERS_ONLY = re.compile(r"(?<![\d:./-])(\d\d?) ?([-/., ]) ?(\d\d?) ?\2 ?(\d{4}|\d\d(?!:))(?!\d)")
_YEAR_FIRST = re.compile(r"(\d{4})[.年] ?(\d\d?)[.月] ?(\d\d?)日?")
_WEEKDAY = re.compile(r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?", re.IGNORECASE)
_TIME_OF_DAY = re.compile(r"(?:,?[ T]\d\d?(?:[:.]\d\d\b| ?[ap]m).*|(?<=^\d{8})\d{4,6}|Z)$", re.IGNORECASE)
# Twelve digits could as well be 202603141030.
_UNIX = re.compile(r"(\d{9,10}|\d{13})(\.\d+)?")
# Later than this in seconds is the year 5138, so it is milliseconds.
_MOST_SECONDS = 10**11
_DIFFERENT_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001
_UNUSABLE = (ValueError, ArithmeticError, OSError)


class AmbiguousDate(InvalidArgument):
    """It needs an order of day and month."""


@dataclass(frozen=True)
class Times:
    zone: tzinfo = UTC
    date_order: str | None = None

    def settled_by(self, column: Iterable[object]) -> "Times":
        """With the order of day and month that a file's dates show, as 14/03/2026 does, unless they disagree."""
        if self.date_order:
            return self
        orders = set()
        for written in column:
            # With a year of two digits, 14/03/26 could as well be in 2014.
            if (found := _NUMBERS_ONLY.search(str(written)[:100])) and len(found[4]) == 4:
                first, second = int(found[1]), int(found[3])
                if 0 < min(first, second) <= 12 < max(first, second) <= 31:
                    orders.add("dmy" if first > 12 else "mdy")
        return replace(self, date_order=orders.pop()) if len(orders) == 1 else self

    def iso(self, written: object) -> str | None:
        """A time with no offset is in the zone. One in UTC is moved there, which decides its day."""
        if written is None or not (text := str(written).strip()):
            return None
        try:
            moment = self._unix(text) if isinstance(written, float) or _UNIX.fullmatch(text) else self._parse(text)
            if moment.tzinfo is None:
                return moment.replace(tzinfo=self.zone).isoformat()
            return (moment if moment.utcoffset() else moment.astimezone(self.zone)).isoformat()
        except _UNUSABLE as error:
            raise InvalidArgument(f"{text[:60]!r} is not a usable date. Write it as YYYY-MM-DD.") from error

    def day(self, text: str) -> date | None:
        """The day as it is written, whatever time and offset follow it. The order only settles one that needs it."""
        if _UNIX.fullmatch(text):
            return self._unix(text).date()
        text = _TIME_OF_DAY.sub("", _WEEKDAY.sub("", text[:100]).strip())
        # dateutil would take 1.2.3 for a date.
        if re.search(r"\d{4}", text) or _NUMBERS_ONLY.search(text):
            with suppress(*_UNUSABLE):
                try:
                    return Times()._parse(text, ignore_zone=True).date()
                except AmbiguousDate:
                    return self._parse(text, ignore_zone=True).date()
        return None

    def _unix(self, text: str) -> datetime:
        return datetime.fromtimestamp(float(text) / (1000 if float(text) > _MOST_SECONDS else 1), self.zone)

    def _parse(self, text: str, *, ignore_zone: bool = False) -> datetime:
        with suppress(ValueError):
            return datetime.fromisoformat(text)
        # dateutil reads GMT+2 as POSIX does, two hours west.
        text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)", "", text[:100])
        text = _YEAR_FIRST.sub(r"\1-\2-\3", text)
        text = _NUMBERS_ONLY.sub(lambda found: self._in_order(found).isoformat(), text, count=1)
        if re.fullmatch(r"[\d.,]+", text) and text.count(".") != 2:
            raise ValueError
        # dateutil fills missing fields from the default, so an incomplete date parses differently under two.
        one, other = (
            parser.parse(text, default=default, ignoretz=ignore_zone, tzinfos=_offset)
            for default in _DIFFERENT_DEFAULTS
        )
        if one != other:
            raise ValueError
        return one

    def _in_order(self, found: re.Match[str]) -> date:
        first, second = int(found[1]), int(found[3])
        if not self.date_order and (len(found[4]) == 2 or (first != second and max(first, second) <= 12)):
            raise AmbiguousDate(f"The date {found[0]} is ambiguous. Give --date-order dmy or mdy, or write YYYY-MM-DD.")
        day_first = self.date_order == "dmy" if self.date_order else first > 12
        day, month = (first, second) if day_first else (second, first)
        year = int(found[4])
        if len(found[4]) == 2:
            year += 2000 if year < 69 else 1900  # As strptime has it.
        return date(year, month, day)


def _offset(name: str | None, seconds: int | None) -> tzinfo | None:
    if name and seconds is None:
        raise InvalidArgument(f"The time zone {name} is ambiguous. Write an offset, such as -05:00.")
    return None if seconds is None else timezone(timedelta(seconds=seconds))
