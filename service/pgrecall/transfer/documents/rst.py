"""reStructuredText as Markdown. No directive is run, so none can read a file or an address.

docutils took eleven times as long, and knows none of Sphinx's roles and directives, which most such files use."""

import csv
import re
from itertools import pairwise
from textwrap import dedent

from pgrecall.transfer.documents import markup

_RULE = r"(?P<rule>(?P<mark>[!-/:-@\[-`{-~])(?P=mark)+)"
_INDENTED = r"(?:\n*+[ ].*\n)*+"
# Each block begins at the start of a line, and the first alternative that fits says what it is.
_BLOCK = re.compile(
    rf"(?P<simple_table>=+(?: +=+)+\n(?:.*\n)+?=+(?: +=+)+\n(?=\n|\Z))"
    rf"|(?P<grid_table>\+-[-+]*\+\n(?:[+|].*\n)+)"
    rf"|\.\. +(?:\|.+?\| +)?(?P<directive>[\w:.+-]+?) ?::(?!\S)(?P<argument>.*)\n(?P<content>{_INDENTED})"
    rf"|\.\. +(?P<note>\[\S+\] .*\n{_INDENTED})"
    rf"|\.\. +_(?P<target>.*\n{_INDENTED})"
    rf"|\.\.(?P<comment> .*\n{_INDENTED}|\n(?:[ ].*\n{_INDENTED})?)"
    rf"|(?P<overline>[!-/:-@\[-`{{-~]{{2,}}\n)?(?P<title>(?(overline) *)\S.*)\n(?!::\n|\.\.\n|```\n){_RULE}\n"
    rf"|(?P<marker>[-*+•]|\(?(?:\d+|#)[.)]) +(?P<item>.*\n{_INDENTED})"
    rf"|(?P<doctest>>>> (?:.+\n)+)"
    rf"|(?P<quote>[ ].*\n{_INDENTED})"
    rf"|(?P<paragraph>(?:\S.*\n)+?)(?:(?<=::\n)(?P<literal>\n*+[ ].*\n{_INDENTED})|(?=\s|\Z))"
)
_INLINE = re.compile(
    r"``(?P<code>.{1,1000}?)``(?!`)"
    r"|(?::(?P<role>[\w.+:-]{1,50}):)?`(?P<text>[^`]{1,1000}?)(?:\s*(?<![^\s`])<(?P<address>[^<>`]+)>)?`(?P<link>__?)?",
    re.DOTALL,
)
_OPTIONS = re.compile(r"(?::[\w -]+:(?: .*)?\n(?: .*\n)*)*")
# An option that says something, as `:released: May 2026` does, and is not a setting for the renderer.
_SAID_OPTION = re.compile(r"(?m)^:(?!class:|name:|[\w-]*members:)([\w -]+: .+\n(?: .*\n)*)")
_CODE = {"code", "code-block", "sourcecode", "doctest", "testcode", "testoutput", "math", "parsed-literal", "ipython"}
_LEFT_OUT = {"toctree", "contents", "index", "highlight", "currentmodule", "include", "literalinclude", "raw", "role"}
_LABELS = {"versionadded": "Added in", "versionchanged": "Changed in", "seealso": "See also", "admonition": "Note"}
_PROSE_ROLES = {"ref", "doc", "term", "abbr", "dfn", "emphasis", "strong", "guilabel", "menuselection", "download"}


def to_markdown(data: bytes, encoding: str) -> str:
    text = "".join(line.rstrip() + "\n" for line in markup.decoded(data, encoding).expandtabs().split("\n"))
    for name, words in re.findall(r"(?m)^\.\. \|(.+?)\| replace:: (.+)", text):
        text = re.sub(rf"(?m)^\.\. \|{re.escape(name)}\| replace:: .+", "", text).replace(f"|{name}|", words)
    return _blocks(text, []) + "\n"


def _blocks(text: str, styles: list[str]) -> str:
    """A heading's level is the order in which its style of underline first appeared."""
    return markup.joined([_block(found, styles) for found in _BLOCK.finditer(dedent(text).rstrip() + "\n")])


def _block(found: re.Match[str], styles: list[str]) -> str:
    if found["title"]:
        if (style := found["mark"] * (2 if found["overline"] else 1)) not in styles:
            styles.append(style)
        return markup.heading(styles.index(style) + 1, _inline(found["title"]))
    if found["directive"]:
        return _directive(found["directive"].lower(), found["argument"].strip(), found["content"], styles)
    if found["marker"]:
        number = found["marker"].strip("(.)").replace("#", "1")
        indent = " " * (found.start("item") - found.start())
        return markup.list_item(f"{number}." if number.isdigit() else "-", _blocks(indent + found["item"], styles))
    if drawn := found["simple_table"] or found["grid_table"]:
        return _drawn_table(drawn)
    if found["paragraph"]:
        words = re.sub(r"(?<=\S)::$", ":", re.sub(r"(^|\s)::$", "", found["paragraph"].strip()))
        words = "" if re.fullmatch(_RULE, words) else markup.paragraph(_inline(words))
        return markup.joined([words, markup.code_block(dedent(found["literal"] or ""))])
    if found["target"]:
        return " ".join(found["target"].replace("`", "").split()) if "://" in found["target"] else ""
    if found["doctest"]:
        return markup.code_block(found["doctest"], "pycon")
    if found["comment"]:
        return markup.comment(found["comment"])
    return _blocks(found["quote"] or "   " + found["note"], styles)


def _directive(name: str, argument: str, content: str, styles: list[str]) -> str:
    content = dedent(content)
    options = found[0] if (found := _OPTIONS.match(content)) else ""
    body = dedent(content.removeprefix(options))
    if name in _LEFT_OUT:
        return ""
    if name in ("image", "figure"):
        return markup.joined([*re.findall(r":alt: (.+)", options), _blocks(body, styles)])
    if name in _CODE:
        is_language = re.fullmatch(r"[\w+#-]*", argument)
        code = markup.code_block(body, argument) if is_language else markup.code_block(f"{argument}\n{body}")
        return markup.joined([*map(_inline, re.findall(r":caption: (.+)", options)), code])
    if name == "csv-table":
        lines = re.findall(r":header: (.+)", options) + body.splitlines(keepends=True)
        rows = list(csv.reader(lines, skipinitialspace=True))
    elif name == "list-table":
        rows = [re.split(r"(?m)^ {1,4}-(?!\S)", row)[1:] for row in re.split(r"(?m)^[*-](?!\S)", body)]
    else:
        label = _LABELS.get(name) or name.rpartition(":")[2].capitalize()
        body = markup.joined(["".join(_SAID_OPTION.findall(options)), body])
        between = "\n" if not options and body[:1].strip() else "\n\n"
        return _blocks(f"{label}: {argument}{between}{body}" if argument else f"{label}:{between}{body}", styles)
    return markup.joined([_inline(argument), markup.table([list(map(_inline, row)) for row in rows])])


def _drawn_table(drawn: str) -> str:
    """Cells are cut where the top border's are. One with cells that span columns stays as it was drawn."""
    border, *lines = drawn.splitlines()
    is_grid = border.startswith("+")
    cuts = [found.start() for found in re.finditer(r"\+(?=-)|(?<!=)=", border)]
    rows: list[list[str]] = []
    after_border = True
    for line in filter(None, lines):
        if re.fullmatch(r"\+[-=+]+|[-= ]+", line):
            after_border = True
            continue
        if any(line[cut : cut + 1] != "|" if is_grid else line[cut - 1 : cut].strip() for cut in cuts[1:]):
            return markup.code_block(drawn)
        cells = [line[start:end].strip("| ") for start, end in pairwise([*cuts, len(line)])]
        if after_border or (cells[0] and not is_grid):
            rows.append(cells)
        else:
            rows[-1] = [f"{above} {cell}" for above, cell in zip(rows[-1], cells, strict=True)]
        after_border = False
    return markup.table([list(map(_inline, row)) for row in rows])


def _inline(text: str) -> str:
    def rewritten(found: re.Match[str]) -> str:
        words = " ".join((found["code"] or found["text"]).split())
        if found["link"] and "://" in (found["address"] or ""):
            return f"[{words}]({''.join(found['address'].split())})"
        if found["link"] or found["address"] or found["role"] in _PROSE_ROLES:
            return words
        if found["role"] in ("pep", "rfc"):
            return f"{found['role'].upper()} {words}"
        return markup.code_span(words.lstrip("~!") if found["role"] else words)

    return _INLINE.sub(rewritten, text)
