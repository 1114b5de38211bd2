"""Streams the records of a file of JSON or JSON Lines, however large it is."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import Decimal
from typing import IO, Any

import ijson

from pgrecall.errors import InvalidArgument, TooLarge
from pgrecall.transfer.files import File
from pgrecall.transfer.items import Skip

# Where it is in its file, and what it holds.
Value = tuple[str, Any]
# Is given an object that wraps records, for what else it holds.
OnWrapper = Callable[[dict[str, Any]], object]

_LARGEST_RECORD = 64 * 1024 * 1024
_TOO_LARGE = "It is over the limit of 64 MiB for one record."
_CHUNK = 64 * 1024
# An object with one of these lists stands for the records in it.
_WRAPPERS = ("conversations", "results")
# A line with one of these is itself a record, whatever lists it has.
_OWN_FIELDS = {"statement", "subject", "speaker", "role", "memory"}
_DEPTH = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
_UNDECODED = re.compile(r"[\udc80-\udcff]")
_SURROGATE_ESCAPE = re.compile(r"\\ud[89a-f]", re.IGNORECASE)
_LONE_SURROGATE = re.compile(r"\\(?:\\|ud[89ab]..\\ud[c-f]..|(ud[89a-f][0-9a-f]{2}))", re.IGNORECASE)
_STRING_OR_NOT_A_NUMBER = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|NaN|-?Infinity', re.DOTALL)
# An escape, a pair of them, NaN or -Infinity must not be split between chunks.
_UNFINISHED = re.compile(r"[\\NI-]")


def values_in(file: File, on_wrapper: OnWrapper = lambda members: None) -> Iterator[Value | Skip]:
    return lines_in(file, on_wrapper) if _is_json_lines(file) else _streamed(file, on_wrapper)


def lines_in(file: File, on_wrapper: OnWrapper = lambda members: None) -> Iterator[Value | Skip]:
    with file.open(errors="surrogateescape") as text:
        for number, line in enumerate(iter(lambda: text.readline(_LARGEST_RECORD), ""), 1):
            where = f"line {number}"
            if len(line) == _LARGEST_RECORD:
                while line and not line.endswith("\n"):
                    line = text.readline(_CHUNK)
                yield Skip(where, _TOO_LARGE)
            elif not line.isascii() and _UNDECODED.search(line):
                yield Skip(where, f"It {file.undecodable}")
            # Files that were joined keep their byte-order marks.
            elif line := line.removeprefix("\ufeff").strip():
                yield from _parsed(where, line, on_wrapper)


def _parsed(where: str, line: str, on_wrapper: OnWrapper) -> Iterator[Value | Skip]:
    try:
        value = json.loads(
            _without_lone_surrogates(line), strict=False, parse_float=Decimal, parse_constant=lambda _: None
        )
    except (ValueError, ArithmeticError, RecursionError) as error:
        yield Skip(where, f"It is not valid JSON: {getattr(error, 'msg', error)}.")
        return
    wrapped = [value[key] for key in _WRAPPERS if isinstance(value, dict) and isinstance(value.get(key), list)]
    is_wrapper = wrapped and _OWN_FIELDS.isdisjoint(map(str.lower, value))
    if is_wrapper:
        on_wrapper(value)
    yield from ((where, each) for each in (wrapped[0] if is_wrapper else [value]))


def _is_json_lines(file: File) -> bool:
    """The name alone does not say: the MCP memory server once kept JSON Lines in memory.json."""
    with file.without_progress().open(errors="replace") as text:
        first, _, rest = text.read(16 * _CHUNK).lstrip().partition("\n")
    if "\0" in first:
        raise InvalidArgument(f"{file.path} {file.undecodable}")
    if not first:
        raise InvalidArgument("The file is empty.")
    if not first.startswith(("[", "{")) and file.suffix not in (".json", ".jsonl", ".ndjson"):
        raise InvalidArgument("It is not JSON. Markdown must be named .md, and a table .csv or .tsv.")
    if first.startswith("[") or first.strip() == "{":
        return False
    return file.suffix in (".jsonl", ".ndjson") or (first.rstrip().endswith("}") and rest.lstrip().startswith("{"))


def _without_lone_surrogates(source: str) -> str:
    """Exports can cut an emoji in half, leaving a lone surrogate that the parser and Postgres both reject."""
    if not _SURROGATE_ESCAPE.search(source):
        return source
    return _LONE_SURROGATE.sub(lambda found: r"\ufffd" if found[1] else found[0], source)


class _ParserInput:
    """The file as the parser wants it, with a count of how much of it the current record has taken."""

    def __init__(self, text: IO[str]) -> None:
        self._text = text
        self._in_string = False
        self.in_record = self.in_token = self.chunks = 0

    def read(self, size: int) -> bytes:
        parts = [self._text.read(size)]
        while _UNFINISHED.search(parts[-1][-12:]) and len(parts) * 16 < _LARGEST_RECORD:
            parts.append(self._text.read(16))
        chunk = _without_lone_surrogates(self._with_nulls("".join(parts))).encode()
        self.chunks += bool(chunk)
        self.in_record += len(chunk)
        self.in_token += len(chunk)
        if self.in_token > _LARGEST_RECORD:
            raise TooLarge("It holds a string of over 64 MiB, and cannot be read beyond that.")
        return chunk

    def _with_nulls(self, chunk: str) -> str:
        """Python and pandas write NaN for a missing number, and the parser could not go on after it."""
        opening = '"' * self._in_string
        self._in_string ^= chunk.replace("\\\\", "").replace('\\"', "").count('"') % 2 == 1
        if "NaN" not in chunk and "Infinity" not in chunk:
            return chunk
        return _STRING_OR_NOT_A_NUMBER.sub(lambda found: found[1] or "null", opening + chunk).removeprefix(opening)


def _streamed(file: File, on_wrapper: OnWrapper) -> Iterator[Value | Skip]:
    count = 0
    with file.open() as text:
        feed = _ParserInput(text)
        try:
            for value in _records(ijson.basic_parse(feed, buf_size=_CHUNK, multiple_values=True), feed, on_wrapper):
                count += 1
                yield Skip(f"record {count}", _TOO_LARGE) if value is _TOO_LARGE else (f"record {count}", value)
        except (ijson.JSONError, ValueError, ArithmeticError) as error:
            if isinstance(error, UnicodeError):
                raise
            cause = str(error).partition("\n")[0].rstrip(".")
            place = (f" after record {count}," if count else "") + _place_of_error(file, feed.chunks)
            raise InvalidArgument(f"It is not valid JSON{place} ({cause}), and cannot be read further.") from error


def _place_of_error(file: File, in_chunk: int) -> str:
    """The parser gives no position, so it reads the file again, and the failing chunk a character at a time."""
    events = ijson.sendable_list()
    parser, line, column = ijson.basic_parse_coro(events, multiple_values=True), 1, 1
    with file.without_progress().open() as text, suppress(ijson.JSONError, ValueError, ArithmeticError):
        feed = _ParserInput(text)
        while chunk := feed.read(_CHUNK).decode():
            for piece in chunk if feed.chunks == in_chunk else [chunk]:
                parser.send(piece.encode())
                line += piece.count("\n")
                column = len(piece) - piece.rindex("\n") if "\n" in piece else column + len(piece)
            events.clear()
            feed.in_token = 0
        parser.close()
    return f" at line {line}, column {column}"


def _records(events: Iterator[tuple[str, Any]], feed: _ParserInput, on_wrapper: OnWrapper) -> Iterator[Any]:
    """The items of a list, bare or wrapped, or else the one object."""

    def items() -> Iterator[Any]:
        while (event := next(events))[0] != "end_array":
            yield _build(event, events, feed)

    for name, _ in events:
        if name == "start_array":
            yield from items()
        elif name == "start_map":
            members: dict[str, Any] = {}
            wrapped = False
            while (key := next(events))[0] != "end_map":
                if (event := next(events))[0] == "start_array" and key[1] in _WRAPPERS:
                    wrapped = True
                    yield from items()
                else:
                    members[key[1]] = _build(event, events, feed, starts_record=not members)
            if wrapped:
                on_wrapper(members)
            else:
                yield _TOO_LARGE if feed.in_record > _LARGEST_RECORD else members


def _build(
    event: tuple[str, Any], events: Iterator[tuple[str, Any]], feed: _ParserInput, starts_record: bool = True
) -> Any:
    """One value. Past the limit it is read to its end and dropped, so that the next can be read."""
    builder, depth = ijson.ObjectBuilder(), 0
    feed.in_record *= not starts_record
    while True:
        feed.in_token = 0
        if feed.in_record <= _LARGEST_RECORD:
            builder.event(*event)
        if not (depth := depth + _DEPTH.get(event[0], 0)):
            return builder.value if feed.in_record <= _LARGEST_RECORD else _TOO_LARGE
        event = next(events)
