"""Finds the sentences of a passage, and the rules of a rules file. Each is given as where it starts and ends."""

import re
from collections.abc import Iterator
from itertools import pairwise

Span = tuple[int, int]

_LONGEST = 400
_FEWEST_WORDS = 2
_FENCE = re.compile(r"\s*(?:```|~~~)")
_ITEM = re.compile(r"\s*(?:[-*+•]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?")
# A heading, a table's row, a quotation, a tag, an image or a rule across the page.
_NOT_PROSE = re.compile(r"\s*(?:#{1,6}\s|[|>]|</?[a-zA-Z!]|\[?!\[|[-=*_]{3,}\s*$)")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_FULL_STOP = r"(?<!\b[A-Z])(?<!\b(?:Dr|Mr|Ms|St|vs))(?<!\bMrs)(?<!e\.g)(?<!i\.e)\."
_STOP = re.compile(rf"""(?:{_FULL_STOP}|[!?…])["'”’)*_]*+\s++|[。！？]\s*+""")


def every_sentence(text: str) -> list[Span]:
    """Of any text, line by line. Nothing but white space is left out."""
    return [span for line in re.finditer(r"\S.*", text) for span in _at_stops(text, line.span())]


def sentences(text: str) -> list[Span]:
    """Those of its prose that could stand alone."""
    return [span for block in _blocks(text) for span in _split(text, block)]


def rules(text: str) -> list[Span]:
    """An item of a list or a short paragraph stays whole, since its later sentences qualify its first."""
    short = _LONGEST * 3 // 4
    return [
        span
        for start, end in _blocks(text)
        for span in ([(start, end)] if end - start <= short else _split(text, (start, end)))
        if not text[span[0] : span[1]].rstrip("*_").endswith(":")
    ]


def _blocks(text: str) -> Iterator[Span]:
    """Paragraphs and items, without code and comments. A line that begins in lower case continues the one before."""
    text = _COMMENT.sub(lambda comment: re.sub(r".", " ", comment[0]), text)
    blocks: list[Span] = []
    in_code = is_open = False
    for line in re.finditer(r".+\n?|\n", text):
        words, item = line[0].strip(), _ITEM.match(line[0])
        in_code ^= bool(fence := _FENCE.match(line[0]))
        if in_code or fence or not words or _NOT_PROSE.match(line[0]):
            is_open = False
            continue
        end = line.start() + len(line[0].rstrip())
        if is_open and not item and (words[0].islower() or line[0][0].isspace()):
            blocks[-1] = blocks[-1][0], end
        else:
            blocks.append((line.start() + item.end() if item else end - len(words), end))
        is_open = True
    return (block for block in blocks if len(text[block[0] : block[1]].split()) >= _FEWEST_WORDS)


def _split(text: str, block: Span) -> Iterator[Span]:
    for start, end in _at_stops(text, block):
        if len(text[start:end].split()) >= _FEWEST_WORDS and end - start <= 2 * _LONGEST:
            yield start, end


def _at_stops(text: str, block: Span) -> Iterator[Span]:
    cuts = [block[0], *(stop.end() for stop in _STOP.finditer(text, *block)), block[1]]
    return ((start, start + len(text[start:end].rstrip())) for start, end in pairwise(cuts) if start < end)
