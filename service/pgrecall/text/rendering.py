"""Markdown as HTML that runs nothing, fetches nothing and hides nothing."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml
from markdown_it.renderer import RendererHTML
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from pgrecall.text.front_matter import split_front_matter
from pgrecall.text.hidden import revealed

_SAFE_LINK = re.compile(r"https?://|mailto:", re.IGNORECASE)
_LONGEST = 100_000
_NESTING = 20
_MOST_MARKS = 8_000
_DIRECTIONS = {"L": "ltr", "R": "rtl", "AL": "rtl"}
_MARK = re.compile(r"[\n\[<>|*_`&]")


class _Renderer(RendererHTML):
    def image(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        image = tokens[idx]
        words = " ".join(str(part) for part in (image.content, image.attrs["src"], image.attrs.get("title")) if part)
        return f'<span class="aside">Image: {escapeHtml(words)}</span>'

    def fence(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        block = tokens[idx]
        label = f'<span class="aside">{escapeHtml(block.info)}</span>\n' if block.info.strip() else ""
        return f'<pre tabindex="0">{label}<code>{escapeHtml(block.content)}</code></pre>\n'

    def link_open(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        link = tokens[idx].attrs
        title = f'<span class="aside">{escapeHtml(str(link["title"]))}</span> ' if "title" in link else ""
        return f'{title}<a href="{escapeHtml(str(link["href"]))}" rel="noopener noreferrer nofollow">'


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Any other link or image stays as it was typed."""
        return bool(_SAFE_LINK.match(url))


def _fit_into_page(state: StateCore) -> None:
    for block in state.tokens:
        block.attrs.pop("style", None)  # A table's alignment.
        if block.type in ("heading_open", "heading_close"):  # The page has its own h1.
            block.tag = f"h{min(int(block.tag[1]) + 1, 6)}"
        for token in block.children or ():
            if token.type == "text":  # An entity can spell a hidden character.
                token.content = revealed(token.content)


def _set_directions(state: StateCore) -> None:
    """Each block runs as its first letter outside code does. dir="auto" would not do: a list would skip its items."""
    if state.src.isascii() or "rtl" not in _directions(state.src):
        return
    undecided: list[Token] = []
    for block in state.tokens:
        if block.nesting > 0:
            undecided.append(block)
        elif block.nesting < 0 and undecided:
            undecided.pop()
        words = "".join(token.content for token in block.children or () if token.type == "text")
        if direction := next(_directions(words), None):
            while undecided:
                undecided.pop().attrSet("dir", direction)


def _directions(text: str) -> Iterator[str]:
    return filter(None, map(_DIRECTIONS.get, map(unicodedata.bidirectional, text)))


_PARSER = _Parser("commonmark", {"html": False, "maxNesting": _NESTING}, renderer_cls=_Renderer)
# A link definition would vanish from the page, with any words in it.
_PARSER.enable(["table", "strikethrough"]).disable("reference")
_PARSER.core.ruler.push("fit_into_page", _fit_into_page)
_PARSER.core.ruler.push("set_directions", _set_directions)


def rendered(markdown: str) -> str | None:
    """None if it would take too long, or if words would be lost. The caller then shows the source."""
    if len(markdown) > _LONGEST or len(_MARK.findall(markdown)) > _MOST_MARKS:
        return None
    whole = re.sub(r"\r\n?", "\n", markdown.removeprefix("\ufeff"))
    _, body = split_front_matter(whole)
    front_matter, body = revealed(whole.removesuffix(body).strip()), revealed(body)
    tokens = _PARSER.parse(body)
    if _drops_words(tokens, body.split("\n")):
        return None
    html: str = _PARSER.renderer.render(tokens, _PARSER.options, {})
    return f'<pre class="front-matter">{escapeHtml(front_matter)}</pre>\n{html}' if front_matter else html


def _drops_words(tokens: list[Token], lines: list[str]) -> bool:
    """The parser skips what is nested too deep, and the cells of a row that is longer than its table's header."""
    cells = 0
    row = ""
    for token in tokens:
        if token.level >= _NESTING - 1:
            return True
        if token.type == "tr_open" and token.map:
            cells, row = 0, lines[token.map[0]].lstrip("> \t").rstrip().strip("|")
        cells += token.type in ("td_open", "th_open")
        if token.type == "tr_close" and row.count("|") - row.count("\\|") >= cells:
            return True
    return False
