"""Streams the records of a file of JSON or JSON Lines, however large it is.

The standard parser does the parsing, a value at a time. It takes NaN and half an emoji, which exports hold."""

import json
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import IO, Any

from pgrecall.errors import InvalidArgument, TooLarge
from pgrecall.text.unicode import well_formed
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
_DEPTH = {"[": 1, "{": 1, "]": -1, "}": -1, ",": 0, ":": 0}
_NOT_SPACE = re.compile(r"[^ \t\r\n]")
_SURROGATE_ESCAPE = re.compile(r"\\ud[89a-f]", re.IGNORECASE)
# A number, a word or an escape that the end of a chunk cuts short stops the parser no further than this from the end.
_LONGEST_CUT = 16


class _Decoder(json.JSONDecoder):
    def raw_decode(self, s: str, idx: int = 0) -> tuple[Any, int]:
        value, end = super().raw_decode(s, idx)
        return _well_formed(value) if _SURROGATE_ESCAPE.search(s, idx, end) else value, end


def _well_formed(value: Any) -> Any:
    if isinstance(value, dict):
        return {well_formed(key): _well_formed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_well_formed(item) for item in value]
    return well_formed(value) if isinstance(value, str) else value


# Python and pandas write NaN for a missing number.
_DECODER = _Decoder(strict=False, parse_float=Decimal, parse_constant=lambda _: None)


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
            elif well_formed(line) != line:
                yield Skip(where, f"It {file.undecodable}")
            # Files that were joined keep their byte-order marks.
            elif line := line.removeprefix("\ufeff").strip():
                yield from _parsed(where, line, on_wrapper)


def _parsed(where: str, line: str, on_wrapper: OnWrapper) -> Iterator[Value | Skip]:
    try:
        value = _DECODER.decode(line)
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


def _streamed(file: File, on_wrapper: OnWrapper) -> Iterator[Value | Skip]:
    count = 0
    with file.open() as text:
        reader = _Reader(text)
        try:
            for value in _records(reader, on_wrapper):
                count += 1
                yield Skip(f"record {count}", value.reason) if isinstance(value, Skip) else (f"record {count}", value)
        except json.JSONDecodeError as error:
            place = (f" after record {count}," if count else "") + f" at {reader.place_of(error)}"
            cause = error.msg.removesuffix(" at").removesuffix(" starting")
            raise InvalidArgument(f"It is not valid JSON{place} ({cause}), and cannot be read further.") from error


def _records(reader: "_Reader", on_wrapper: OnWrapper) -> Iterator[Any]:
    """The items of a list, bare or wrapped, or else the one object."""
    while opening := reader.peek():
        if opening == "[":
            yield from (reader.value() for _ in reader.members("]"))
        elif opening == "{":
            yield from _records_in_object(reader, on_wrapper)
        else:
            yield reader.value()


def _records_in_object(reader: "_Reader", on_wrapper: OnWrapper) -> Iterator[Any]:
    members: dict[str, Any] = {}
    is_wrapper, start, skip = False, reader.offset, None
    for _ in reader.members("}"):
        if (key := reader.key()) in _WRAPPERS and reader.peek() == "[":
            is_wrapper = True
            yield from (reader.value() for _ in reader.members("]"))
            start = reader.offset
        elif isinstance(value := reader.value(), Skip):
            skip = value
        elif reader.offset - start > _LARGEST_RECORD:
            skip = Skip(None, _TOO_LARGE)
        else:
            members[key] = value
    if is_wrapper:
        on_wrapper(members)
    else:
        yield skip or members


class _Reader:
    """Hands the standard parser one value at a time, and holds only that much of the file."""

    def __init__(self, file: IO[str]) -> None:
        self._file, self._text, self._at = file, "", 0
        # Where `_text` begins in the file.
        self._start, self._line, self._column = 0, 0, 0

    @property
    def offset(self) -> int:
        return self._start + self._at

    def peek(self) -> str:
        """The next character that is not white space. Empty at the end of the file."""
        while not (found := _NOT_SPACE.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._read_more():
                return ""
        self._at = found.start()
        return found[0]

    def members(self, closing: str) -> Iterator[None]:
        """Enters a list or an object, and stops before each member for the caller to read it."""
        self._at += 1
        if self.peek() != closing:
            yield
            while self.peek() != closing:
                self._expect(",")
                yield
        self._at += 1

    def key(self) -> str:
        if self.peek() != '"':
            raise json.JSONDecodeError("Expecting a name in double quotes", self._text, self._at)
        key = self.value()
        self._expect(":")
        return str(key)

    def value(self) -> Any:
        """Or a Skip, for a list or an object that is too large or too deep."""
        is_container = self.peek() in ("[", "{")
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                if not (error.msg.startswith("Unterminated") or error.pos > len(self._text) - _LONGEST_CUT):
                    raise
                if len(self._text) - self._at >= _LARGEST_RECORD:
                    break
                if not self._read_more():
                    raise
            except RecursionError:
                return self._pass_over("It is nested too deep.")
            except (ValueError, ArithmeticError):
                raise json.JSONDecodeError("It holds a number that is too large", self._text, self._at) from None
            else:
                if end <= len(self._text) - _LONGEST_CUT or not self._read_more():
                    self._at = end
                    return value
        if not is_container:
            raise TooLarge("It holds a string of over 64 MiB, and cannot be read beyond that.")
        return self._pass_over(_TOO_LARGE)

    def place_of(self, error: json.JSONDecodeError) -> str:
        return f"line {self._line + error.lineno}, column {error.colno + (self._column if error.lineno == 1 else 0)}"

    def _pass_over(self, reason: str) -> Skip:
        depth = 0
        while True:
            if (mark := self.peek()) in _DEPTH:
                depth, self._at = depth + _DEPTH[mark], self._at + 1
            else:
                self.value()
            if not depth:
                return Skip(None, reason)

    def _expect(self, mark: str) -> None:
        if self.peek() != mark:
            raise json.JSONDecodeError(f"Expecting {mark!r}", self._text, self._at)
        self._at += 1

    def _read_more(self) -> bool:
        """It doubles what is unread, so that parsing a long value again and again takes linear time."""
        unread = len(self._text) - self._at
        if not (more := self._file.read(max(_CHUNK, min(unread, _LARGEST_RECORD - unread)))):
            return False
        done = self._text[: self._at]
        self._start, self._line = self.offset, self._line + done.count("\n")
        self._column = len(done.rpartition("\n")[2]) + (0 if "\n" in done else self._column)
        self._text, self._at = self._text[self._at :] + more, 0
        return True
