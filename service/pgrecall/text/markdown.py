"""Cut a Markdown note into passages along its own structure."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, date, tzinfo
from itertools import pairwise, takewhile

from markdown_it import MarkdownIt
from markdown_it.token import Token

from pgrecall.text.blobs import without_blobs
from pgrecall.text.front_matter import FrontMatter, day_in_name, split_front_matter
from pgrecall.text.hidden import openers
from pgrecall.text.passages import PASSAGE_SIZE, estimate_size, split_text
from pgrecall.text.rules_block import without_block
from pgrecall.text.status import superseded_status

_HEADING_ROOM = 40  # How far headings may overfill a passage, to keep the block under them whole.
_MAX_HEADING_LENGTH = 300  # Anything longer is prose that happens to start with `#`.
_CONTEXT_BYTES = 160
_WINDOW_LINES = 500
_STATUS_BLOCKS, _STATUS_REACH = 10, 2000
_STATUS = re.compile(r"(?i)[\W\d]*status\W*")

# Only where blocks start matters. Quotes, tables and link definitions read as paragraphs, which
# start in the same places, and their own rules take quadratic time on some input.
_PARSER = MarkdownIt("commonmark", {"maxNesting": 40}).disable(["inline", "blockquote", "reference"])
_TABLE_DIVIDER = re.compile(r"(?=.*\|)(?=.*-)[-|: \t]++\n?")


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    context: str  # "Title > Heading > Subheading", and then what opened the comment or code that it begins in


@dataclass(frozen=True)
class Document:
    title: str
    day: date | None
    passages: list[Passage]
    warnings: list[str]
    status: str | None  # Its own words, if they say that it is superseded.


@dataclass(slots=True)
class _Block:
    line: int
    level: int = 0  # 1 to 6 for a heading
    heading: str = ""
    continues_list: bool = False


@dataclass(slots=True)
class _Section:
    breadcrumb: tuple[str, ...] = ()
    headings: list[str] = field(default_factory=list)
    blocks: list[list[str]] = field(default_factory=list)  # A list's items, or any other block whole.


def parse_document(path: str, markdown: str, *, day: date | None = None, zone: tzinfo = UTC) -> Document:
    """Any text is a document. With `day` given, the note's own is not read."""
    front_matter, body = split_front_matter(without_blobs(without_block(markdown)))
    warnings = front_matter.warnings(dated=day is not None)
    stem = re.sub(r"(?i)(?<=.)\.(md|markdown|mdc|txt|x?html?|rst|pdf|docx)(~\d{1,6})?$", "", path.rpartition("/")[2])
    day = day or front_matter.day(zone=zone) or day_in_name(stem)

    lines = re.findall(r".*\n|.+", body)
    blocks = _find_blocks(lines)
    first_h1 = next((block.heading for block in blocks if block.level == 1 and block.heading), None)
    title = front_matter.title() or first_h1 or stem
    sections = _sections(lines, blocks)
    status = _status(front_matter, sections)
    passages = list(_passages(title, front_matter.searchable_text(), sections))
    opened = openers([passage.text for passage in passages])
    passages = [Passage(each.text, each.context + opener) for each, opener in zip(passages, opened, strict=True)]
    return Document(title, day, passages, warnings, status)


def _status(front_matter: FrontMatter, sections: list[_Section]) -> str | None:
    """A status further down, or one of several, is that of a part: a log of decisions has one for each."""
    opening = takewhile(lambda section: len(section.breadcrumb) <= 1, sections[: 1 if sections[0].headings else 2])
    named = [section for section in sections if section.breadcrumb and _STATUS.fullmatch(section.breadcrumb[-1])]
    own = named if len(named) == 1 and len(named[0].breadcrumb) <= 2 else []
    return superseded_status(front_matter, _first_blocks(opening), _first_blocks(own))


def _first_blocks(sections: Iterable[_Section]) -> list[str]:
    return ["".join(block)[:_STATUS_REACH] for section in sections for block in section.blocks[:_STATUS_BLOCKS]]


def _passages(title: str, properties: str, sections: list[_Section]) -> Iterator[Passage]:
    # Headings with no text under them join the passage before. Alone, one is a title and more are an outline.
    trailing = [] if sections[-1].blocks else sections.pop().headings
    if not sections and len(trailing) > 1:
        sections, trailing = [_Section(blocks=[trailing])], []

    if properties and sections and estimate_size(properties) <= _HEADING_ROOM:
        sections[0].headings.insert(0, properties + "\n")
    else:
        yield from (Passage(text, _context(title, ())) for text in split_text(properties))

    for section in sections:
        texts = _pack("".join(section.headings), section.blocks)
        if trailing and section is sections[-1]:
            texts[-1:] = _with_headings(texts[-1], after="".join(trailing))
        context = _context(title, section.breadcrumb)
        yield from (Passage(text, context) for text in texts)


def _pack(headings: str, blocks: list[list[str]]) -> list[str]:
    """Fills passages with whole blocks. One too large is cut between list items, else as plain text."""
    units: list[str] = []
    for items in blocks:
        whole = "".join(items)
        units += items if len(items) > 1 and estimate_size(whole) > PASSAGE_SIZE else [whole]

    texts = _with_headings(units[0], before=headings)
    room = PASSAGE_SIZE - estimate_size(texts[-1]) if len(units) > 1 else 0
    for unit in units[1:]:
        if (size := estimate_size(unit)) <= room:
            texts[-1] += unit
            room -= size
        else:
            texts += split_text(unit)
            room = PASSAGE_SIZE - estimate_size(texts[-1])
    return texts


def _with_headings(text: str, *, before: str = "", after: str = "") -> list[str]:
    joined = before + text + after
    fits = estimate_size(text) <= PASSAGE_SIZE and estimate_size(before + after) <= _HEADING_ROOM
    return [joined] if fits else split_text(joined)


def _context(title: str, breadcrumb: tuple[str, ...]) -> str:
    """The breadcrumb, its longest names shortened until it fits. Bytes approximate word pieces in any script."""
    title = title[:_MAX_HEADING_LENGTH]
    names = [name.encode() for name in (title, *(name for name in breadcrumb if name != title)) if name]
    longest = _CONTEXT_BYTES
    while sum(min(len(name), longest) + len(" > ") for name in names) > _CONTEXT_BYTES:
        longest -= 4
    return " > ".join(name[:longest].decode(errors="ignore").strip() for name in names)


def _sections(lines: list[str], blocks: list[_Block]) -> list[_Section]:
    """Every line lands in exactly one section, which is a run of headings and the text under them."""
    sections = [_Section()]
    breadcrumb: dict[int, str] = {}
    for block, following in pairwise([*blocks, _Block(len(lines))]):
        text = "".join(lines[0 if block is blocks[0] else block.line : following.line])
        if block.level and sections[-1].blocks:
            sections.append(_Section())
        section = sections[-1]
        if block.level:
            breadcrumb = {level: name for level, name in breadcrumb.items() if level < block.level}
            breadcrumb[block.level] = block.heading
            section.breadcrumb = tuple(breadcrumb.values())
            section.headings.append(text)
        elif block.continues_list and section.blocks:
            section.blocks[-1].append(text)
        else:
            section.blocks.append([text])
    return sections


def _find_blocks(lines: list[str]) -> list[_Block]:
    """Parses a window at a time: a large note's tokens would take hundreds of times its size."""
    blocks: list[_Block] = []
    start = 0
    opener: list[str] = []  # The first line of a block that began before the window, such as a fence.
    while start < len(lines):
        end = start + _WINDOW_LINES
        window = opener + lines[start:end]
        offset = start - len(opener)
        tokens = _PARSER.parse("".join(window))
        found = [block for block in _blocks_in(tokens, window, offset) if block.line >= start]
        if end >= len(lines):
            return blocks + found
        if later := [block for block in found if block.line > start]:
            # The last block may be unfinished, so read it again; of a very long list, just the last item.
            last_block = max(later, key=lambda block: (not block.continues_list, block.line))
            start, opener = last_block.line, []
        else:
            spans = [token.map for token in tokens if token.level == 0 and token.map]
            start = end - 1
            opener = [window[first][:200].rstrip() + "\n" for first, last in spans if first < start - offset < last]
        blocks += [block for block in found if block.line < start]
    return blocks


def _blocks_in(tokens: list[Token], window: list[str], offset: int) -> Iterator[_Block]:
    """Top-level blocks and list items. Horizontal rules and blank lines belong to the adjacent block."""
    for index, token in enumerate(tokens):
        if not token.map or token.type == "hr":
            continue
        first, last = token.map
        if token.level == 1 and token.type == "list_item_open" and tokens[index - 1].nesting < 0:
            yield _Block(offset + first, continues_list=True)
        if token.level > 0 or not any(map(str.strip, window[first:last])):
            continue
        if token.type == "heading_open" and _is_heading(name := tokens[index + 1].content, window[first]):
            yield _Block(offset + first, int(token.tag[1]), name)
            continue
        yield _Block(offset + first)
        if token.type == "paragraph_open":
            for line in range(first + 2, last):
                if _TABLE_DIVIDER.fullmatch(window[line]) and window[line - 1].strip() and window[line - 2].strip():
                    yield _Block(offset + line - 1)


def _is_heading(name: str, first_line: str) -> bool:
    """A horizontal rule right under a paragraph, table or quote is not meant as an underline."""
    return len(name) <= _MAX_HEADING_LENGTH and "\n" not in name and not first_line.lstrip().startswith(">")
