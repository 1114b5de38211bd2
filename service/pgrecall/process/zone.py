"""The time zone of the machine on which a command runs, which is its user's."""

import os
import time
from contextlib import suppress
from zoneinfo import ZoneInfo


def local_zone() -> str:
    """Its IANA name. If the system gives none, a zone that has the same offset now, to the nearest hour."""
    named = os.environ.get("TZ", "/etc/localtime").removeprefix(":")
    name = (os.path.realpath(named) if named.startswith("/") else named).rpartition("/zoneinfo/")[2]
    with suppress(KeyError, ValueError, OSError):
        if not name.startswith(("posix/", "right/", "localtime")):
            return ZoneInfo(name).key
    hours = min(max(round(time.localtime().tm_gmtoff / 3600), -12), 14)
    return f"Etc/GMT{-hours:+d}" if hours else "UTC"
