"""The YAML properties at the top of a note: its title, its day, and what else is worth finding."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import MAXYEAR, MINYEAR, UTC, date, tzinfo
from itertools import pairwise

import yaml

from pgrecall.text.dates import AmbiguousDate, Times
from pgrecall.text.unicode import well_formed

_DAY_KEYS = ("session_date", "date", "created")
_MAX_DEPTH = 32
_MOST_WARNINGS = 10
# Starting the parser for each property is slow, so any beyond these are plain text.
_MOST_PARSED_SINGLY = 200
# So is what lies beyond this many characters. libyaml would be faster, but refuses the emoji that JSON writers escape.
_LONGEST_PARSED = 200_000
_NULLS = ("~", "null", "Null", "NULL")

_BLOCK = re.compile(r"---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE)
# Tells properties from prose between two horizontal rules: a key on the first line, or a well-known key on any.
_DECLARED = re.compile(r"\A[\w-]+:\s|^(?:title|session_date|date|created|tags|aliases):", re.MULTILINE)
_KEY = re.compile(r"^(?![\s#]|- )([^:\n]{1,100}):", re.MULTILINE)

# Template placeholders are rarely valid YAML, so they pass through the parser as private-use characters.
_PLACEHOLDER = re.compile(r"\{\{[^{}\n]*+\}\}|<%(?:[^%\n]|%(?!>)){0,200}+%>")
_MASK = {code: 0x10FF00 + code for code in range(128)}
_UNMASK = {masked: code for code, masked in _MASK.items()}


@dataclass(frozen=True)
class Property:
    """A top-level key, with the scalars under it flattened in their written order."""

    key: str
    line: int
    values: list[str] = field(default_factory=list)
    yaml_error: str | None = None  # Why its value was taken as plain text.

    @property
    def text(self) -> str:
        return ", ".join(self.values)


@dataclass(frozen=True)
class FrontMatter:
    properties: list[Property] = field(default_factory=list)

    def title(self) -> str | None:
        found = self._find("title")
        return found.text if found else None

    def day(self, date_order: str | None = None, zone: tzinfo = UTC) -> date | None:
        """The first usable date. `date_order` is dmy or mdy, and `zone` gives Unix time its day."""
        return self._read_day(date_order, zone)[0]

    def warnings(self, date_order: str | None = None, *, dated: bool = False) -> list[str]:
        """What was not read as written. The dates of a note that is `dated` otherwise do not matter."""
        problems = [
            (each, f"is not valid YAML ({each.yaml_error}), so it was read as plain text. Put it in quotes")
            for each in self.properties
            if each.yaml_error
        ]
        problems += [] if dated else self._read_day(date_order, UTC)[1]
        said = [
            f"Front matter, line {each.line}: {each.key[:60] or 'the text'} {problem}." for each, problem in problems
        ]
        unlisted = len(said) - _MOST_WARNINGS
        return said if unlisted <= 0 else [*said[:_MOST_WARNINGS], f"Front matter: {unlisted} more warnings."]

    def _read_day(self, date_order: str | None, zone: tzinfo) -> tuple[date | None, list[tuple[Property, str]]]:
        unusable = []
        for key in _DAY_KEYS:
            if (found := self._find(key)) and not _PLACEHOLDER.search(found.text):
                cause = "expected a year, a month and a day"
                try:
                    day = Times(zone, date_order).day(found.text.strip("[]"))  # Obsidian users link the day's note.
                except AmbiguousDate:
                    day, cause = None, "the order of day and month is ambiguous; an import takes --date-order"
                if not day:
                    problem = f"{found.text[:60]!r} was not used as the date ({cause}). Write it as YYYY-MM-DD"
                    unusable.append((found, problem))
                # Site generators write the first or last year there is to mean no date.
                elif MINYEAR < day.year < MAXYEAR:
                    return day, unusable
        return None, unusable

    def searchable_text(self) -> str:
        """`key: value` lines for all but the title and the day."""
        return "".join(
            f"{each.key}: {each.text}\n".removeprefix(": ")
            for each in self.properties
            if each.values and each.key.lower() not in ("title", *_DAY_KEYS)
        )

    def _find(self, key: str) -> Property | None:
        return next((each for each in self.properties if each.values and each.key.lower() == key), None)


def split_front_matter(markdown: str) -> tuple[FrontMatter, str]:
    """The front matter and the body. A note that merely opens with a horizontal rule is all body."""
    markdown = re.sub(r"\r\n?", "\n", markdown.removeprefix("\ufeff"))
    if block := _BLOCK.match(markdown):
        source, body = block[1], markdown[block.end() :]
        declared = _DECLARED.search(source)
        if not source.strip():
            return FrontMatter(), body
        try:
            if (declared or not source.startswith("\n")) and (properties := _read_properties(source)):
                return FrontMatter(properties), body
        except ValueError:
            if declared:
                return FrontMatter(_read_singly(source)), body
    return FrontMatter(), markdown


def day_in_name(name: str) -> date | None:
    for match in re.finditer(r"(?<!\d)((?:19|20)\d\d)([-_. ]?)(\d\d)\2(\d\d)(?:\d{4}|\d{6})?(?!\d)", name):
        with suppress(ValueError):
            return date(int(match[1]), int(match[3]), int(match[4]))
    return None


def _read_singly(source: str) -> list[Property]:
    """Each property by itself, so that one which is not YAML costs the others nothing."""
    properties: list[Property] = []
    line, is_rule = 2, re.search(r"(?m)^(globs|alwaysApply):", source)
    for start, end in pairwise(sorted({0, *(key.start() for key in _KEY.finditer(source)), len(source)})):
        written, cause = source[start:end], "expected a name, a colon and a space"
        try:
            affordable = len(properties) < _MOST_PARSED_SINGLY and end <= _LONGEST_PARSED
            parsed = _read_properties(written, line) if affordable else None
        except ValueError as error:
            parsed, cause = [], str(error)
        key = _KEY.match(written)
        if parsed:
            properties += parsed
        elif text := " ".join(written[key.end() if key else 0 :].split()):
            # Cursor writes `globs: *.ts`, and its descriptions, without the quotes that YAML wants.
            is_cursors = key and key[1] in ("globs", "description") and is_rule
            is_broken = parsed is not None and (key or not text.startswith("#")) and not is_cursors
            text = text[1:-1] if text[0] == text[-1] and text[0] in "\"'" else text
            properties.append(Property(key[1].strip() if key else "", line, [text], cause if is_broken else None))
        line += written.count("\n")
    return properties


def _read_properties(source: str, first_line: int = 2) -> list[Property]:
    """Raises ValueError. Reads parser events and builds no objects, so aliases cannot multiply nor nesting recurse."""
    if len(source) > _LONGEST_PARSED:
        raise ValueError("it is too long")
    masked = _PLACEHOLDER.sub(lambda match: match[0].translate(_MASK), source)
    properties: list[Property] = []
    short_anchors: dict[str | None, str] = {}
    depth, line, at_key = 0, first_line, True
    try:
        for event in yaml.parse(masked, yaml.BaseLoader):
            line = event.start_mark.line + first_line if event.start_mark else line
            if isinstance(event, yaml.CollectionEndEvent):
                depth -= 1
            if not isinstance(event, yaml.NodeEvent):
                continue
            if depth == 0 and not isinstance(event, yaml.MappingStartEvent):
                return []
            text = _scalar_text(event) if isinstance(event, yaml.ScalarEvent) else ""
            if isinstance(event, yaml.AliasEvent) and depth == 1:
                text = short_anchors.get(event.anchor, "")
            elif event.anchor and 0 < len(text) <= 64:
                short_anchors[event.anchor] = text
            if depth == 1 and at_key:
                properties.append(Property(text, line))
            elif text:
                properties[-1].values.append(text)
            at_key ^= depth == 1
            depth += isinstance(event, yaml.CollectionStartEvent)
            if depth > _MAX_DEPTH:
                raise ValueError(f"values are nested over {_MAX_DEPTH} deep")
    except yaml.MarkedYAMLError as error:
        raise ValueError(", ".join(filter(None, (error.context, error.problem)))[:120]) from error
    except yaml.reader.ReaderError as error:
        raise ValueError(error.reason) from error
    except OverflowError as error:
        raise ValueError("an escape is beyond Unicode") from error
    return properties


def _scalar_text(event: yaml.ScalarEvent) -> str:
    """One line that Postgres can store; empty for a null or a bare placeholder."""
    text = event.value.translate(_UNMASK).replace("\0", " ")
    if (text in _NULLS and not event.style) or _PLACEHOLDER.fullmatch(text):
        return ""
    return " ".join(well_formed(text).split())
