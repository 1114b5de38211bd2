"""Instants, days and time zones as arguments. The server's own zone never matters."""

from datetime import UTC, date, datetime, time, tzinfo
from functools import cache
from typing import Annotated
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, Field, PlainValidator, WithJsonSchema


def _parse(written: object) -> date | datetime:
    if isinstance(written, str):
        for form in (date, datetime):
            try:
                moment = form.fromisoformat(written.strip().upper())
            except ValueError:
                continue
            # Leaves room to shift it to any zone.
            if not 1 < moment.year < 9999:
                raise ValueError("must be in the years 2 to 9998")
            return moment
    raise ValueError("must be a real date or instant in ISO 8601, such as 2026-03-14 or 2026-03-14T09:30:00+09:00")


def _parse_day(written: object) -> date:
    moment = _parse(written)
    return moment.date() if isinstance(moment, datetime) else moment


@cache
def _zone_names() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones() - {"localtime"}}


def zone_name(written: str) -> str:
    if name := _zone_names().get(written.strip().lower()):
        return name
    raise ValueError("must be an IANA time zone, such as Europe/Lisbon")


Moment = Annotated[date | datetime, PlainValidator(_parse), WithJsonSchema({"type": "string"})]
Day = Annotated[date, PlainValidator(_parse_day), WithJsonSchema({"type": "string"})]
Zone = Annotated[
    str,
    AfterValidator(zone_name),
    Field(description="IANA zone in which to read a time that has no offset."),
]


def instant(moment: date | datetime | None, zone: str, *, end_of_day: bool = False) -> datetime | None:
    return None if moment is None else _aware(moment, ZoneInfo(zone), end_of_day).astimezone(UTC)


def local_day(moment: date | datetime | None, zone: str) -> date:
    """The calendar day where it was said. With no moment, today."""
    return (_aware(moment, ZoneInfo(zone), False) if moment else datetime.now(ZoneInfo(zone))).date()


def _aware(moment: date | datetime, zone: tzinfo, end_of_day: bool) -> datetime:
    if not isinstance(moment, datetime):
        return datetime.combine(moment, time.max if end_of_day else time.min, zone)
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)
