"""The YAML properties at the top of a note: its title, its day, and what else is worth finding."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import MAXYEAR, MINYEAR, date

import yaml

from pgrecall.errors import InvalidArgument

_DAY_KEYS = ("session_date", "date", "created")
_MAX_DEPTH = 32
_NULLS = ("~", "null", "Null", "NULL")

_BLOCK = re.compile(r"---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE)
# Tells properties from prose between two horizontal rules: a key on the first line, or a well-known key on any.
_DECLARED = re.compile(r"\A[\w-]+:\s|^(?:title|session_date|date|created|tags|aliases):", re.MULTILINE)

# Template placeholders are rarely valid YAML, so they pass through the parser as private-use characters.
_PLACEHOLDER = re.compile(r"\{\{[^{}\n]*+\}\}|<%(?:[^%\n]|%(?!>)){0,200}+%>")
_MASK = {code: 0x10FF00 + code for code in range(128)}
_UNMASK = {masked: code for code, masked in _MASK.items()}

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:end]: n for n, name in enumerate(_MONTHS.split(), 1) for end in (3, 4, None)}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_ORDINAL = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_TIME = rf"(?:,? {_WEEKDAY}|t| at )(?:\d\d?[:.]?\d\d|\d\d? ?[ap]m)[\w:.,+ /()\[\]-]*"
_SPELLINGS = [
    re.compile(rf"{_WEEKDAY}{spelling}(?:{_TIME}|z)?")
    for spelling in (
        r"(?P<year>\d{4})[-/.年] ?(?P<month>\d\d?|[a-z]+)[-/.月] ?(?P<day>\d\d?)日?",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)(?:\d{4}|\d{6})?",
        rf"(?P<month>[a-z]+)\.? {_ORDINAL},? (?P<year>\d{{4}})",
        rf"{_ORDINAL}(?: of |\. |[ -])(?P<month>[a-z]+)\.?,?[ -](?P<year>\d{{4}})",
        r"(?P<either_order>(?P<day>\d\d?)[-/.](?P<month>\d\d?))[-/.](?P<year>\d{4})",
    )
]


@dataclass(frozen=True)
class Property:
    """A top-level key, with the scalars under it flattened in their written order."""

    key: str
    line: int
    values: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return ", ".join(self.values)


@dataclass(frozen=True)
class FrontMatter:
    properties: list[Property] = field(default_factory=list)

    def title(self) -> str | None:
        found = self._find("title")
        return found.text if found else None

    def day(self) -> date | None:
        for key in _DAY_KEYS:
            if (found := self._find(key)) and not _PLACEHOLDER.search(found.text):
                try:
                    # Site generators write the first or last year there is to mean no date.
                    if MINYEAR < (day := _parse_day(found.text)).year < MAXYEAR:
                        return day
                except ValueError as error:
                    cause = f"{found.key} {found.text[:60]!r} is not a usable date ({error})"
                    raise _broken(found.line, cause, "Write it as YYYY-MM-DD") from error
        return None

    def searchable_text(self) -> str:
        """`key: value` lines for all but the title and the day."""
        return "".join(
            f"{each.key}: {each.text}\n"
            for each in self.properties
            if each.values and each.key.lower() not in ("title", *_DAY_KEYS)
        )

    def _find(self, key: str) -> Property | None:
        return next((each for each in self.properties if each.values and each.key.lower() == key), None)


def split_front_matter(markdown: str) -> tuple[FrontMatter, str]:
    """The front matter and the body. A note that merely opens with a horizontal rule is all body."""
    if block := _BLOCK.match(markdown):
        source, body = block[1], markdown[block.end() :]
        declared = _DECLARED.search(source)
        if not source.strip():
            return FrontMatter(), body
        try:
            if (declared or not source.startswith("\n")) and (properties := _read_properties(source)):
                return FrontMatter(properties), body
        except InvalidArgument:
            if declared:
                raise
    return FrontMatter(), markdown


def day_in_name(name: str) -> date | None:
    for match in re.finditer(r"(?<!\d)((?:19|20)\d\d)([-_. ]?)(\d\d)\2(\d\d)(?:\d{4}|\d{6})?(?!\d)", name):
        with suppress(ValueError):
            return date(int(match[1]), int(match[3]), int(match[4]))
    return None


def _read_properties(source: str) -> list[Property]:
    """Reads parser events and builds no objects, so aliases cannot multiply nor nesting recurse."""
    masked = _PLACEHOLDER.sub(lambda match: match[0].translate(_MASK), source)
    # libyaml is far faster, but refuses the surrogate pairs that JSON writers emit.
    loader = yaml.CBaseLoader if yaml.__with_libyaml__ and len(source) > 20_000 else yaml.BaseLoader
    properties: list[Property] = []
    short_anchors: dict[str | None, str] = {}
    depth, line, at_key = 0, 2, True
    try:
        for event in yaml.parse(masked, loader):
            line = event.start_mark.line + 2 if event.start_mark else line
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
        # An unclosed quote or bracket is noticed only at the end, so point to where it opened.
        unclosed = error.context_mark and "block" not in str(error.context)
        mark = error.context_mark if unclosed else error.problem_mark
        cause = ", ".join(filter(None, (error.context, error.problem)))
        raise _broken(mark.line + 2 if mark else line, f"invalid YAML ({cause})") from error
    except yaml.reader.ReaderError as error:
        raise _broken(source.count("\n", 0, error.position) + 2, error.reason) from error
    except (ValueError, OverflowError) as error:  # Also an escape beyond Unicode.
        raise _broken(line, f"invalid YAML ({error})") from error
    return properties


def _scalar_text(event: yaml.ScalarEvent) -> str:
    """One line that Postgres can store; empty for a null or a bare placeholder."""
    text = event.value.translate(_UNMASK).replace("\0", " ")
    if (text in _NULLS and not event.style) or _PLACEHOLDER.fullmatch(text):
        return ""
    return " ".join(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").split())


def _parse_day(text: str) -> date:
    """The day as written, whatever time and offset follow it."""
    text = text.strip("[]").lower()  # Obsidian users link the day's note.
    match = next(filter(None, (spelling.fullmatch(text) for spelling in _SPELLINGS)), None)
    if not match or not (match["month"].isdecimal() or match["month"] in _MONTH_NUMBERS):
        raise ValueError("expected a year, a month and a day")
    month, day = _MONTH_NUMBERS.get(match["month"]) or int(match["month"]), int(match["day"])
    if "either_order" in match.groupdict() and month != day:
        month, day = sorted((month, day))
        if day <= 12:
            raise ValueError("the order of day and month is ambiguous")
    return date(int(match["year"]), month, day)


def _broken(line: int, cause: str, remedy: str = "Correct it") -> InvalidArgument:
    return InvalidArgument(f"Front matter, line {line}: {cause}. {remedy} and save the note again.")
