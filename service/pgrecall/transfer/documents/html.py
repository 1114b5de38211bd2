"""HTML as Markdown. What a browser would hide becomes a comment, which replies mark as hidden.

It is built on the standard parser. markdownify took three times as long, and turbohtml has no wheel for Intel Macs."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from html.parser import HTMLParser
from itertools import count, groupby

from pgrecall.transfer.documents import markup


def _names(names: str) -> set[str]:
    return set(names.split())


_HEADINGS = _names("h1 h2 h3 h4 h5 h6")
_BLOCKS = _HEADINGS | _names(
    "address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure footer form"
    " header hr html li main ol p pre section summary table tbody td tfoot th thead tr ul"
)
_VOID = _names("area base br col embed hr img input link meta param source track wbr")
_LEFT_OUT = _names("script style noscript template nav svg iframe select title")
_NAVIGATION = _names("navigation search nav navbar breadcrumb breadcrumbs headerlink header-anchor linenos")
# End tags may be left out. A start tag closes the first of these that are open, looking no further out than the second.
_CLOSES = {
    "li": ({"li"}, {"ul", "ol", "table"}),
    **dict.fromkeys(("dt", "dd"), ({"dt", "dd"}, {"dl", "table"})),
    **dict.fromkeys(("td", "th"), ({"td", "th"}, {"table"})),
    "tr": ({"tr", "td", "th", "caption"}, {"table"}),
}
_DEEPEST = 150  # Elements further in are read as part of their parent.
_HIDING_STYLE = re.compile(
    r"(?i)(?<![\w-])(display\s*:\s*none|visibility\s*:\s*hidden|(font-size|opacity)\s*:\s*0(?![.\d]*[1-9]))"
)
_DECLARED = re.compile(rb"""(?i)<!--.*?-->|<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=[\s"']*([\w-]+)""", re.S)
# Browsers read these names as their supersets, and a declaration that is legible as ASCII is not in UTF-16.
_READ_AS = {"iso8859-1": "cp1252", "ascii": "cp1252", "gb2312": "gb18030", "shift_jis": "cp932", "utf-16": "utf-8"}


@dataclass(slots=True)
class _Element:
    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["_Element | str"] = field(default_factory=list)
    has_blocks: bool = False

    @property
    def is_left_out(self) -> bool:
        labels = f"{self.attributes.get('role', '')} {self.attributes.get('class', '')}".split()
        return self.tag in _LEFT_OUT or (self.tag not in ("html", "body", "main") and bool(_NAVIGATION & set(labels)))

    @property
    def is_hidden(self) -> bool:
        hides = "hidden" in self.attributes or _HIDING_STYLE.search(self.attributes.get("style", ""))
        return bool(hides) and self.tag not in ("html", "body")  # A script shows such a page once it has loaded.

    def find(self, tags: set[str]) -> Iterator["_Element"]:
        """The outermost of each that is shown."""
        for child in self.children:
            if isinstance(child, _Element) and not child.is_hidden:
                yield from [child] if child.tag in tags else () if child.is_left_out else child.find(tags)


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.open = [_Element("")]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _CLOSES:
            self._close(*_CLOSES[tag])
        if tag in _BLOCKS:
            self._close({"p"}, _BLOCKS)
            for parent in self.open:
                parent.has_blocks = True
        element = _Element(tag, {name: value or "" for name, value in attrs}, has_blocks=tag in _BLOCKS)
        if tag in ("ul", "ol") and self._is_in_banner():
            element.attributes["role"] = "navigation"
        self.open[-1].children.append(element)
        if tag not in _VOID and len(self.open) < _DEEPEST * (2 if element.is_left_out or element.is_hidden else 1):
            self.open.append(element)

    def handle_endtag(self, tag: str) -> None:
        closed = _HEADINGS if tag in _HEADINGS else {tag}
        for depth in range(len(self.open) - 1, 0, -1):
            if self.open[depth].tag in closed:
                del self.open[depth:]
                return

    def handle_data(self, data: str) -> None:
        self.open[-1].children.append(data)

    def handle_comment(self, data: str) -> None:
        if re.search(r"\w", data) and not data.startswith("[if "):  # Word's pages keep their settings in those.
            self.open[-1].children.append(_Element("span", {"hidden": ""}, [data]))

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """As browsers do. The base class raises on `<![` before a word that it does not know."""
        return self.rawdata.find(">", i) + 1 or -1

    def _is_in_banner(self) -> bool:
        """In the page's own header or footer, where a list is a menu."""
        tags = {element.tag for element in self.open}
        return bool(tags & {"header", "footer"}) and tags.isdisjoint(("main", "article", "section"))

    def _close(self, tags: set[str], within: set[str]) -> None:
        for depth in range(len(self.open) - 1, 0, -1):
            if self.open[depth].tag in tags:
                del self.open[depth:]
            elif self.open[depth].tag in within:
                return


def to_markdown(data: bytes, encoding: str) -> str:
    if declared := next(filter(None, _DECLARED.findall(data[:8192])), None):
        with suppress(LookupError):
            name = codecs.lookup(declared.decode().lower().replace("windows-", "cp")).name
            encoding = _READ_AS.get(name, name)
    return from_text(markup.decoded(data, encoding))


def from_text(html: str) -> str:
    parser = _Parser()
    parser.feed(html)
    parser.close()
    page = parser.open[0]
    if not (blocks := _blocks(page)):
        return ""
    if not any(block.startswith("# ") for block in blocks) and (title := next(page.find({"title"}), None)):
        blocks.insert(0, markup.heading(1, markup.escaped("".join(map(_text, title.children)))))
    return markup.joined(blocks) + "\n"


def _blocks(parent: _Element) -> list[str]:
    blocks = []
    for are_blocks, run in groupby(parent.children, lambda node: isinstance(node, _Element) and node.has_blocks):
        nodes = list(run)
        if are_blocks:
            blocks += [block for node in nodes if isinstance(node, _Element) for block in _block(node)]
        else:
            lines = (" ".join(line.split()) for line in "".join(map(_inline, nodes)).split("\n"))
            blocks.append(markup.paragraph("\n".join(filter(None, lines))))
    return list(filter(None, blocks))


def _block(element: _Element) -> list[str]:
    if element.is_left_out or element.is_hidden:
        return [_inline(element)]
    if element.tag in _HEADINGS:
        return [markup.heading(int(element.tag[1]), markup.escaped(_text(element))), *_comments(element)]
    if element.tag == "pre":
        classes = " ".join(each.attributes.get("class", "") for each in (element, *element.find({"code"})))
        language = re.search(r"\blang(?:uage)?-([\w+#-]+)", classes)
        return [markup.code_block(_text(element), language[1] if language else ""), *_comments(element)]
    if element.tag in ("ul", "ol"):
        return [_list(element)]
    if element.tag == "blockquote":
        return [re.sub(r"(?m)^(?=.|\n)", "> ", markup.joined(_blocks(element)))]
    # A table that holds headings, code or tables is the page's layout.
    if element.tag == "table" and not any(element.find({"h1", "h2", "h3", "pre", "table"})):
        return _table(element)
    return _blocks(element)


def _list(element: _Element) -> str:
    start = element.attributes.get("start", "")
    numbers, items = count(int(start) if re.fullmatch("[0-9]{1,9}", start) else 1), []
    for child in element.children:
        text = "\n".join(_blocks(_Element("", children=[child])))
        is_item = isinstance(child, _Element) and child.tag == "li"
        marker = " " if not is_item else f"{next(numbers)}." if element.tag == "ol" else "-"
        items.append(markup.list_item(marker, text))
    return "\n".join(filter(None, items))


def _table(element: _Element) -> list[str]:
    """It takes the cells out of the element, so that what remains, such as a caption, can be written above them."""
    rows: list[list[str]] = []
    spanning: dict[int, tuple[int, str]] = {}  # By column: the last row that a cell reaches, and its text.
    for number, row in enumerate(element.find({"tr"})):
        cells: list[str] = []
        rows.append(cells)
        for cell in row.find({"td", "th"}):
            while (above := spanning.get(len(cells))) and above[0] >= number:
                cells.append(above[1])
            text = " ".join(_blocks(cell))
            for column in range(_span(cell, "colspan")):
                spanning[len(cells)] = (number + _span(cell, "rowspan") - 1, "" if column else text)
                cells.append("" if column else text)
            cell.children = []
    return [*_blocks(element), markup.table(rows)]


def _span(cell: _Element, name: str) -> int:
    return int(span) if re.fullmatch("[1-9][0-9]?", span := cell.attributes.get(name, "")) else 1


def _inline(node: _Element | str) -> str:
    if isinstance(node, str):
        return markup.escaped(node.replace("\n", " "))
    if node.is_left_out:
        return ""
    if node.is_hidden:
        return markup.comment(_text(node, with_hidden=True))
    if node.tag in ("code", "kbd", "samp", "tt"):
        return markup.code_span(_text(node).replace("\n", " ")) + "".join(_comments(node))
    if node.tag == "img":
        return (alt := node.attributes.get("alt", "").strip()) and f"![{_inline(alt)}]()"
    if node.tag == "input" and node.attributes.get("type") == "checkbox":
        return "[x] " if "checked" in node.attributes else "[ ] "
    text = "\n" if node.tag == "br" else "".join(map(_inline, node.children))
    if not text.strip():
        return text
    if re.fullmatch(r"https?://[^\s<>`]+", address := node.attributes.get("href", "")) and address != text:
        return f"[{text}]({address})"
    # Without their marks, struck words would read as true, and 10² as 102.
    return f"~~{text}~~" if node.tag in ("del", "s", "strike") else f"^{text}" if node.tag == "sup" else text


def _text(node: _Element | str, *, with_hidden: bool = False) -> str:
    if isinstance(node, str):
        return node
    if node.is_left_out or (node.is_hidden and not with_hidden):
        return ""
    text = "".join([_text(child, with_hidden=with_hidden) for child in node.children])
    return text + "\n" if node.tag == "br" or (node.tag in _BLOCKS and not text.endswith("\n")) else text


def _comments(element: _Element) -> Iterator[str]:
    """Those in code or a heading go after it, where they will be marked."""
    for child in element.children:
        if isinstance(child, _Element) and not child.is_left_out:
            yield from [_inline(child)] if child.is_hidden else _comments(child)
