"""A PDF as Markdown. It has only lines of type, so their sizes, fonts and gaps tell what each is."""

import ctypes
import math
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

import pypdfium2
from pypdfium2 import raw

from pgrecall.transfer.documents import Loss, Refusal, markup

_MONOSPACED = re.compile(rb"(?i)mono(?!type)|courier|consol|menlo|cmtt|sftt")
_BULLET = re.compile(r"^[•◦▪●○■‣\uf0b7\uf0a7]\s*")
_ITEM = re.compile(r"(-|\d{1,3}[.)]) ")
# A sentence, or a line of the contents.
_PROSE = re.compile(r"(\S+\s){4}\S+\.$|(\. ?){5}")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
# PDFium puts this in place of a hyphen and the line break after it.
_HYPHEN = "\x02"
_LONGEST_HEADING = 150
# As multiples of the type's size: a heading's least size, the gap between cells, and the step to a new paragraph.
_LARGER, _CELL_GAP, _PARAGRAPH_STEP = 1.12, 0.9, 1.6


@dataclass
class _Line:
    page: int
    cells: list[str]
    size: float
    is_code: bool
    left: float
    bottom: float

    @property
    def text(self) -> str:
        return " ".join(self.cells)


def to_markdown(data: bytes, encoding: str) -> str:
    try:
        pdf = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise Refusal(
            "is encrypted. Save a copy without the password" if is_locked else "is damaged, or is not a PDF"
        ) from None
    if b"%%EOF" not in data.rstrip(b"\0")[-4096:]:  # PDFium would read what there is.
        raise Refusal("is damaged: it is cut short")
    lines: list[_Line] = []
    scanned = []
    for number, page in enumerate(pdf):
        lines += (found := list(_lines(number, page.get_textpage())))
        if not found and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])):
            scanned.append(number + 1)
        page.close()
    if not any(re.search(r"[^\W\d]", line.text) for line in lines):
        raise Refusal("has no text, and may be scanned. Run OCR on it first")
    if scanned:
        loss = f"Pages with only pictures, which may be scanned: {len(scanned)}. The first is page {scanned[0]}."
        warnings.warn(Loss(loss), stacklevel=1)
    bookmarks = {
        (target.get_index(), _letters(bookmark.get_title())): bookmark.level + 1
        for bookmark in pdf.get_toc()
        if (target := bookmark.get_dest())
    }
    return markup.joined(list(_blocks(lines, bookmarks))) + "\n"


def _lines(number: int, page: pypdfium2.PdfTextPage) -> Iterator[_Line]:
    text = "".join([chr(raw.FPDFText_GetUnicode(page.raw, index)) for index in range(page.count_chars())])
    for line in re.finditer(r"\S(?:[^\r\n]*\S)?", text):
        start, end = line.span()
        (size, is_code), (last_size, ends_as_code) = _type(page, start), _type(page, end - 1)
        cuts = [
            space.end()
            for space in re.compile(r"(?<=\S) +").finditer(text, start, end)
            if page.get_charbox(space.end(), loose=True)[0] - page.get_charbox(space.start() - 1, loose=True)[2]
            > _CELL_GAP * size
        ]
        cells = [_cleaned(text[first:last]) for first, last in pairwise([start, *cuts, end])]
        left, bottom, *_ = page.get_charbox(start, loose=True)
        is_code = is_code and ends_as_code and _type(page, (start + end) // 2)[1] is not False
        yield _Line(number, cells, min(size, last_size), bool(is_code), left, bottom)


def _type(page: pypdfium2.PdfTextPage, index: int) -> tuple[float, bool | None]:
    """A character's size on the page, and whether its font is monospaced. A space may have no font."""
    matrix, font = raw.FS_MATRIX(), ctypes.create_string_buffer(256)
    raw.FPDFText_GetMatrix(page.raw, index, matrix)
    raw.FPDFText_GetFontInfo(page.raw, index, font, len(font), None)
    size = abs(raw.FPDFText_GetFontSize(page.raw, index)) * math.hypot(matrix.c, matrix.d)
    return round(size * 2) / 2 or 1, bool(_MONOSPACED.search(font.value)) if font.value else None


def _cleaned(text: str) -> str:
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").translate(_LIGATURES)
    # A hyphen between lower-case words only broke the line. In a name or a key, it belongs.
    text = re.sub(rf"(?<![\w-])([^\W\d_]+){_HYPHEN}(?=[a-zß-ÿа-я]+\b)", r"\1", text).replace(_HYPHEN, "-")
    return re.sub(r"[\x00-\x08\x0b-\x1f]", "", text).strip()


def _letters(title: str) -> str:
    return re.sub(r"[\W\d]", "", title).casefold()


def _blocks(lines: list[_Line], bookmarks: dict[tuple[int, str], int]) -> Iterator[str]:
    characters = Counter[float]()
    for line in [line for line in lines if not (line.is_code or line.cells[1:])] or lines:
        characters[line.size] += len(line.text)
    usual = characters.most_common(1)[0][0]
    larger = sorted((size for size in characters if size >= usual * _LARGER), reverse=True)

    def kind(line: _Line) -> tuple[str, int]:
        if len(line.text) <= _LONGEST_HEADING and (letters := _letters(line.text)):
            if line.size in larger:
                return "heading", larger.index(line.size) + 1
            if line.size >= usual and (level := bookmarks.pop((line.page, letters), 0)):
                return "heading", len(larger) + level
        if line.is_code and line.size <= usual:
            return "code", 0
        is_row = line.cells[1:] and not _ITEM.match(_BULLET.sub("- ", line.text))
        return ("table", len(line.cells)) if is_row else ("text", 0)

    # A running title repeats its section's name, so a bookmark whose heading is in large type is spent.
    for line in lines:
        if line.size in larger:
            bookmarks.pop((line.page, _letters(line.text)), None)
    for (name, level), group in groupby(lines, kind):
        run = list(group)
        if name == "code":
            margin = min(line.left for line in run)
            indents = [min(round((line.left - margin) / (0.6 * line.size)), 40) for line in run]
            yield markup.code_block("\n".join(" " * n + line.text for n, line in zip(indents, run, strict=True)))
        elif name == "table" and run[1:]:
            yield markup.table([list(map(markup.escaped, line.cells)) for line in run])
        else:
            for text in _paragraphs(run):
                is_heading = name == "heading" and len(text) <= _LONGEST_HEADING and not _PROSE.search(text)
                yield markup.heading(level, text) if is_heading else markup.paragraph(text)


def _paragraphs(lines: list[_Line]) -> list[str]:
    text = ""
    for above, line in pairwise([lines[0], *lines]):
        words = _BULLET.sub("- ", markup.escaped(line.text))
        is_next = 0 <= above.bottom - line.bottom < _PARAGRAPH_STEP * line.size and above.page == line.page
        text += ("\n" if is_next else "\n\n") + words
    return text.strip().split("\n\n")
