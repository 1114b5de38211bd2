"""The YAML properties at the top of a note: its title, its day, and what else is worth finding."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import MAXYEAR, MINYEAR, UTC, date, datetime, tzinfo
from itertools import pairwise

import yaml

_DAY_KEYS = ("session_date", "date", "created")
_MAX_DEPTH = 32
_MOST_WARNINGS = 10
# Starting the parser for each property is slow, so any beyond these are plain text.
_MOST_PARSED_SINGLY = 200
_NULLS = ("~", "null", "Null", "NULL")

_BLOCK = re.compile(r"---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE)
# Tells properties from prose between two horizontal rules: a key on the first line, or a well-known key on any.
_DECLARED = re.compile(r"\A[\w-]+:\s|^(?:title|session_date|date|created|tags|aliases):", re.MULTILINE)
_KEY = re.compile(r"^(?![\s#]|- )([^:\n]{1,100}):", re.MULTILINE)

# Template placeholders are rarely valid YAML, so they pass through the parser as private-use characters.
_PLACEHOLDER = re.compile(r"\{\{[^{}\n]*+\}\}|<%(?:[^%\n]|%(?!>)){0,200}+%>")
_MASK = {code: 0x10FF00 + code for code in range(128)}
_UNMASK = {masked: code for code, masked in _MASK.items()}

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:end]: n for n, name in enumerate(_MONTHS.split(), 1) for end in (3, 4, None)}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_ORDINAL = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_TIME = rf"(?:,? {_WEEKDAY}|t| at )(?:\d\d?[:.]?\d\d|\d\d? ?[ap]m)[\w:.,+ /()\[\]-]*"
_UNIX_TIME = re.compile(r"(\d{9,10})(?:\d{3})?(?:\.\d+)?")
_SPELLINGS = [
    re.compile(rf"{_WEEKDAY}{spelling}(?:{_TIME}|z)?")
    for spelling in (
        r"(?P<year>\d{4})[-/.年] ?(?P<month>\d\d?|[a-z]+)[-/.月] ?(?P<day>\d\d?)日?",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)(?:\d{4}|\d{6})?",
        rf"(?P<month>[a-z]+)\.? {_ORDINAL},? (?P<year>\d{{4}})",
        rf"{_ORDINAL}(?: of |\. |[ -])(?P<month>[a-z]+)\.?,?[ -](?P<year>\d{{4}})",
        r"(?P<either_order>(?P<day>\d\d?)[-/.](?P<month>\d\d?))[-/.](?P<year>\d{4}|\d\d)",
    )
]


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
                try:
                    day = _parse_day(found.text, date_order, zone)
                except ValueError as error:
                    problem = f"{found.text[:60]!r} was not used as the date ({error}). Write it as YYYY-MM-DD"
                    unusable.append((found, problem))
                    continue
                # Site generators write the first or last year there is to mean no date.
                if MINYEAR < day.year < MAXYEAR:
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
    line = 2
    for start, end in pairwise(sorted({0, *(key.start() for key in _KEY.finditer(source)), len(source)})):
        written, cause = source[start:end], "expected a name, a colon and a space"
        try:
            parsed = _read_properties(written, line) if len(properties) < _MOST_PARSED_SINGLY else None
        except ValueError as error:
            parsed, cause = [], str(error)
        key = _KEY.match(written)
        if parsed:
            properties += parsed
        elif text := " ".join(written[key.end() if key else 0 :].split()):
            is_broken = parsed is not None and (key or not text.startswith("#"))
            text = text[1:-1] if text[0] == text[-1] and text[0] in "\"'" else text
            properties.append(Property(key[1].strip() if key else "", line, [text], cause if is_broken else None))
        line += written.count("\n")
    return properties


def _read_properties(source: str, first_line: int = 2) -> list[Property]:
    """Raises ValueError. Reads parser events and builds no objects, so aliases cannot multiply nor nesting recurse."""
    masked = _PLACEHOLDER.sub(lambda match: match[0].translate(_MASK), source)
    # libyaml is far faster, but refuses the surrogate pairs that JSON writers emit.
    loader = yaml.CBaseLoader if yaml.__with_libyaml__ and len(source) > 20_000 else yaml.BaseLoader
    properties: list[Property] = []
    short_anchors: dict[str | None, str] = {}
    depth, line, at_key = 0, first_line, True
    try:
        for event in yaml.parse(masked, loader):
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
    return " ".join(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").split())


def _parse_day(text: str, date_order: str | None, zone: tzinfo) -> date:
    """The day as written, whatever time and offset follow it."""
    text = text.strip("[]").lower()  # Obsidian users link the day's note.
    if unix := _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(int(unix[1]), zone).date()
    match = next(filter(None, (spelling.fullmatch(text) for spelling in _SPELLINGS)), None)
    if not match or not (match["month"].isdecimal() or match["month"] in _MONTH_NUMBERS):
        raise ValueError("expected a year, a month and a day")
    month, day = _MONTH_NUMBERS.get(match["month"]) or int(match["month"]), int(match["day"])
    year = int(match["year"])
    if "either_order" in match.groupdict():
        is_short = len(match["year"]) == 2
        if not date_order and (is_short or (month != day and max(month, day) <= 12)):
            raise ValueError("the order of day and month is ambiguous; an import takes --date-order")
        if month > 12 or (date_order == "mdy" and day <= 12):
            month, day = day, month
        if is_short:
            year += 2000 if year < 69 else 1900  # As strptime has it.
    return date(year, month, day)
