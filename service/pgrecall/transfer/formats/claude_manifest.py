"""The manifest that Claude sends in place of an export. It holds no conversations, only links to zips."""

import json
import re
from typing import Any

from pgrecall.errors import InvalidArgument
from pgrecall.transfer.formats.source import Source
from pgrecall.transfer.items import Found

_CONVERSATIONS = re.compile(r"conversations[\w-]{0,40}\.zip", re.ASCII)


def recognises(record: dict[str, Any]) -> bool:
    """Its shape is not published, so any list of links to zips counts."""
    listed = (each for value in record.values() if isinstance(value, list) for each in value)
    links = (json.dumps(each, default=str) for each in listed)
    return "data_files" in record or any("https://" in link and ".zip" in link for link in links)


def read(source: Source) -> Found:
    return source.each_record(_refuse)


def _refuse(_: str, record: dict[str, Any]) -> Found:
    """The links open the person's data, so they are not repeated."""
    names = sorted(set(_CONVERSATIONS.findall(json.dumps(record, default=str))))
    raise InvalidArgument(
        "It looks like the manifest of a Claude export, which only links to the data. Download "
        f"{', '.join(names[:20]) or 'the zip of conversations'} by the links in it, and import each zip, "
        "or the conversations.json inside."
    )
