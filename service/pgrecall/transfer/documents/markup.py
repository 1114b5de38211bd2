"""What the converters share: reading text, and writing pieces of Markdown."""

import codecs
import re

from pgrecall.transfer.documents import Refusal

_BYTE_ORDER_MARKS = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
_OPENS_BLOCK = re.compile(r"^(?=#{1,6}(?:\s|$)|~~~|[-=]+\s*$)", re.MULTILINE)


def decoded(data: bytes, encoding: str) -> str:
    encoding = next((name for mark, name in _BYTE_ORDER_MARKS.items() if data.startswith(mark)), encoding)
    try:
        text = data.decode(encoding)
    except UnicodeError:
        name = encoding.removesuffix("-sig").upper()
        raise Refusal(f"is not {name}. Save it as UTF-8, or name its encoding with --encoding") from None
    if "\0" in text:
        raise Refusal("is not text. Save it as UTF-8, or name its encoding with --encoding")
    return re.sub(r"\r\n?", "\n", text)


def escaped(text: str) -> str:
    """Plain words must not open code or a comment. All else stays, so that names and secrets are still recognised."""
    return re.sub(r"(?<!\\)(\\*+)`", r"\1\1\\`", text).replace("<!--", "&lt;!--")


def paragraph(text: str) -> str:
    return _OPENS_BLOCK.sub(r"\\", text)


def heading(level: int, text: str) -> str:
    return f"{'#' * min(level, 6)} {' '.join(text.split())}" if text.strip() else ""


def comment(text: str) -> str:
    words = " ".join(text.split()).replace("-->", "-- >")
    return words and f"<!-- {words} -->"


def code_span(code: str) -> str:
    ticks, space = _ticks(code, 1), " " * ("`" in code)
    return f"{ticks}{space}{code}{space}{ticks}" if code.strip() else code


def code_block(code: str, language: str = "") -> str:
    fence, code = _ticks(code, 3), code.strip("\n").rstrip()
    return code and f"{fence}{language}\n{code}\n{fence}"


def _ticks(code: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", code))])


def list_item(marker: str, text: str) -> str:
    return text and f"{marker} " + re.sub(r"\n(?=.)", "\n" + " " * (len(marker) + 1), text)


def table(rows: list[list[str]]) -> str:
    """The first row is the header."""
    if not (rows := [[" ".join(cell.split()).replace("|", "\\|") for cell in row] for row in rows if any(row)]):
        return ""
    width = max(map(len, rows))
    header = rows[0] + [""] * (width - len(rows[0]))
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * width, *rows[1:]))


def joined(blocks: list[str]) -> str:
    return "\n\n".join(filter(None, blocks))
