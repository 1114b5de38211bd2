"""Facts, entries and turns, one a line, in the fields that `remember` and `save_conversation` take."""

import json
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from typing import Any

from pgrecall.access.scopes import scope_name
from pgrecall.errors import InvalidArgument
from pgrecall.transfer.formats.source import Source, text_blocks, user_id_in
from pgrecall.transfer.items import Conversation, Found, Refs, statement

_STATEMENT = ("subject", "predicate", "object", "statement", "ended", "add", "via")
_FIELDS = (*_STATEMENT, "at", "speaker", "text", "ref", "path", "title", "scope", "paths", "user_id")
_OTHER_NAMES = {
    "value": "object",
    "userid": "user_id",
    "role": "speaker",
    "content": "text",
    "conversation": "path",
    **dict.fromkeys(("date", "time", "timestamp", "session_date", "valid_from", "created_at"), "at"),
}
_OPEN_CONVERSATIONS = 100
_RECENT_REFS = 10_000


@lru_cache(1024)
def column_name(written: str) -> str | None:
    name = re.sub(r"[\s-]+", "_", written.strip().lower())
    return name if name in _FIELDS else _OTHER_NAMES.get(name)


def recognises(record: dict[str, Any]) -> bool:
    names = set(map(column_name, record))
    return "statement" in names or names >= {"subject", "predicate"} or names >= {"speaker", "text"}


def read(source: Source) -> Found:
    source.require_apart(user_id_in)
    times = (value for _, record in source.look_ahead() for name, value in record.items() if column_name(name) == "at")
    source = replace(source, times=source.times.settled_by(times))
    last_lines, refs = _last_lines(source), defaultdict[str | None, Refs](Refs)
    origin = f"{source.origin}/{source.file.path}"
    conversations: dict[tuple[str | None, str], Conversation] = {}

    @lru_cache(_OPEN_CONVERSATIONS)
    def refs_at(scope: str | None, path: str, instant: float) -> Refs:
        """Dated turns are counted among those of their instant, so a long file need not remember them all."""
        return Refs()

    @lru_cache(_RECENT_REFS)
    def first_text(scope: str | None, path: str, ref: str) -> dict[str, int]:
        """Two texts under one ref would cost all the turns that are sent with them."""
        return {}

    def new_ref(scope: str | None, path: str, turn: dict[str, Any]) -> str:
        instant = turn["at"] and datetime.fromisoformat(turn["at"]).timestamp()
        counted_among = refs_at(scope, path, instant) if instant else refs[scope]
        return counted_among.of(path, turn["speaker"], turn["text"], instant)

    def read_line(where: str, record: dict[str, Any]) -> Found:
        line = _fields(source, record)
        scope = line["scope"]
        if _is_statement(line):
            arguments = {name: line[name] for name in (*_STATEMENT, "at", "paths") if name in line}
            if isinstance(metadata := record.get("metadata"), dict):
                arguments["metadata"] = metadata
            if "subject" not in line:
                yield statement(where, arguments, scope)
            elif _adds(line):
                # Under the file's own origin it would pass for the file's last value of the fact.
                yield statement(where, arguments, scope, origin=f"{origin}#added")
            else:
                overtaken = last_lines.get(_key(line), where) != where
                yield statement(where, arguments, scope, origin=origin, overtaken=overtaken)
            return
        if "text" not in line:
            raise InvalidArgument("This turn has no text.")
        path = line.get("path") or source.file.path.removesuffix(source.file.suffix)
        if (scope, path) not in conversations and len(conversations) == _OPEN_CONVERSATIONS:
            yield from conversations.pop(next(iter(conversations))).flush()
        conversation = conversations.setdefault((scope, path), Conversation(path, where=where, scope=scope))
        conversation.title = line.get("title", conversation.title)
        turn = {name: line.get(name) for name in ("speaker", "text", "at")}
        digest = hash(turn["text"])
        if "ref" in line and first_text(scope, path, line["ref"].strip()).setdefault("digest", digest) != digest:
            raise InvalidArgument(f"An earlier turn has the ref {line['ref'][:60]} and other text. Give it its own.")
        yield from conversation.add({**turn, "ref": line.get("ref") or new_ref(scope, path, turn)}, where)

    yield from source.each_record(read_line)
    for conversation in conversations.values():
        yield from conversation.flush()


def _fields(source: Source, record: dict[str, Any]) -> dict[str, Any]:
    """Unknown fields are ignored."""
    line: dict[str, Any] = {}
    for written, given in record.items():
        name = column_name(written)
        # Models' APIs give a message as a list of blocks.
        value = (text_blocks(given) or given) if name == "text" else given
        if name == "paths" and isinstance(given, list):
            value = json.dumps(given, default=str)
        if name and value is not None and (not isinstance(value, str) or value.strip()):
            if not isinstance(value, str | int | float | Decimal):
                raise InvalidArgument(f"{name} must be text or a number.")
            if name in line:
                raise InvalidArgument(f"Two fields are both the {name}. Rename one.")
            line[name] = str(value).lower() if isinstance(value, bool) else str(value)
    # Quietly putting it elsewhere could show it to agents that should not read it.
    scope = source.scope_of(user_id_in(record))
    if "scope" in line and scope_name(line["scope"]) != (scope or source.scope):
        raise InvalidArgument(f"It is for {scope_name(line['scope'])}. Import it with that --scope.")
    line["scope"] = scope
    if "at" in line:
        line["at"] = source.times.iso(line["at"])
    return line


def _is_statement(line: dict[str, Any]) -> bool:
    """A table of facts can have a `role` or a `text` of its own."""
    said = line.keys() & {"speaker", "text"}
    return not said or line.keys() >= {"subject", "predicate"} or ("statement" in line and len(said) == 1)


def _adds(line: dict[str, Any]) -> bool:
    return line.get("add", "").strip().lower() in {"true", "t", "yes", "y", "on", "1"}


def _key(line: dict[str, Any]) -> int:
    subject, predicate = (line.get(name, "").strip().casefold() for name in ("subject", "predicate"))
    return hash((line["scope"], subject, predicate, line.get("at")))


def _last_lines(source: Source) -> dict[int, str]:
    """The last line for each fact and time. Without it, an earlier line would flip the value at every import."""
    last: dict[int, str] = {}
    for where, record in source.look_ahead():
        with suppress(InvalidArgument):  # Reported when the line is imported.
            if "subject" in (line := _fields(source, record)) and not _adds(line):
                last[_key(line)] = where
    return last
