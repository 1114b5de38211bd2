"""Shows text that a model reads and a person would not see."""

import re
from collections.abc import Iterator
from typing import Annotated

from pydantic import AfterValidator

from pgrecall.text.blobs import without_blobs

COMMENT_OPENER = "<!--"
# What ends the context of a passage that begins inside a comment or a block of code.
_OPENER = re.compile(r"(?:<!--|(?:`{3,}|~{3,})\n)\Z")

_TAGS = "\U000e0020-\U000e007e"
_INVISIBLE = (
    "\u034f\u061c\u115f\u1160\u17b4\u17b5\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff"
    "\uffa0\ufff9-\ufffb\U0001d173-\U0001d17a\U000e0000-\U000e001f\U000e007f-\U000e0fff\u00ad"
)
_VISIBLE_NON_LATIN = rf"[^\x00-\u024f\s{_INVISIBLE}{_TAGS}]"
_DIRECTION_MARK = "[\u200e\u200f\u061c]"
# Emoji, Persian and Indic scripts need single joiners and selectors, and mixed scripts need direction marks, so those
# stay. A run of them can hide data.
_SPELLING = (
    rf"(?<={_VISIBLE_NON_LATIN})(?:\ufe0f?[\u200c\u200d](?={_VISIBLE_NON_LATIN})|[\ufe00-\ufe0f\U000e0100-\U000e01ef])"
    r"|(?<=[©®])\ufe0f|(?<=[0-9#*])\ufe0f(?=\u20e3)|(?<=🏴)\U000e0067\U000e0062[\U000e0061-\U000e007a]{3}\U000e007f"
    rf"|(?<!{_DIRECTION_MARK}){_DIRECTION_MARK}{{1,2}}+(?!{_DIRECTION_MARK})"
)
_ANY_INVISIBLE = re.compile(f"[{_INVISIBLE}{_TAGS}]")
_CHARACTERS = re.compile(rf"(?=[{_INVISIBLE}{_TAGS}])(?:(?P<spelling>{_SPELLING})|(?P<tags>[{_TAGS}]+)|[{_INVISIBLE}])")
# A passage can end before its comment does.
_HTML_COMMENT = re.compile(r"<!--(.*?)(?:-->|\Z)", re.DOTALL)
_OBSIDIAN_COMMENT = re.compile(r"(?<!\S)%%(.+?)%%", re.DOTALL)
# A link definition that leads nowhere, as in `[//]: # (words)`.
_LINK_COMMENT = re.compile(r"^ {0,3}\[([^\[\]\n]{1,999})\]: ?(?:#|<>)(?!\S)(.*)", re.MULTILINE)
# Whichever opens first holds the other: code in a comment is hidden, and a comment in code is not.
_COMMENT_OR_CODE = re.compile(
    r"<!--.*?(?:-->|\Z)|(?<!\S)%%.+?%%|\\[\\`]"
    r"|^[ \t]*+(?P<fence>`{3,40}+(?![^\n`]*+`)|~{3,40}+)[^\n]*+\n"
    r"(?P<fenced>.*?)(?:^[ \t]*+(?P=fence)[`~]*+[ \t\r]*+$|\Z)"
    r"|(?P<ticks>`++)(?P<inline>[^\n]{1,1000}?)(?<!`)(?P=ticks)(?!`)|`++",
    re.DOTALL | re.MULTILINE,
)
# Under a list's item, indented lines are not code.
_INDENTED_CODE = re.compile(
    r"^(?![-*+\s]|\d+[.)])[^\n]*+\n(?:\r?\n)++((?:(?: {4}|\t)[^\n]*+\n?(?:\r?\n)*+)++)", re.MULTILINE
)
# While comments are marked, code has these characters in place of those that open one. Stored text has no surrogates.
_DISGUISED = str.maketrans("<%[", "\ud800\ud801\ud802")
_UNDISGUISED = str.maketrans("\ud800\ud801\ud802", "<%[")


def revealed(text: str) -> str:
    """As it is quoted: with what is hidden marked, and without base64."""
    text = without_blobs(text)
    if "<!--" in text or "%%" in text or "]:" in text:
        text = _with_comments_marked(_with_code_disguised(text)).translate(_UNDISGUISED)
    return with_characters_revealed(text)


def _with_code_disguised(text: str) -> str:
    def disguised(found: re.Match[str]) -> str:
        if found.re is _INDENTED_CODE:
            start, end = found.span(1)
        elif found["fenced"] or found["inline"]:
            start, end = found.span("fenced" if found["fenced"] else "inline")
        else:
            return found[0]
        return (
            found.string[found.start() : start]
            + found.string[start:end].translate(_DISGUISED)
            + found.string[end : found.end()]
        )

    return _COMMENT_OR_CODE.sub(disguised, _INDENTED_CODE.sub(disguised, text))


def _with_comments_marked(text: str) -> str:
    if "<!--" in text:
        text = _HTML_COMMENT.sub(lambda found: _comment(found[1].replace("<!--", " ")), text)
    if "%%" in text:
        text = _OBSIDIAN_COMMENT.sub(lambda found: _comment(found[1]), text)
    if "]:" in text:
        text = _LINK_COMMENT.sub(lambda found: _comment(found[1].strip("/") + found[2]), text)
    return text


def with_characters_revealed(text: str) -> str:
    """For source text, whose comments are in plain view."""
    return text if text.isascii() or not _ANY_INVISIBLE.search(text) else _CHARACTERS.sub(_spelled_out, text)


Revealed = Annotated[str, AfterValidator(revealed)]


def openers(pieces: list[str]) -> Iterator[str]:
    """For each piece of a text, what opened the HTML comment or the fenced code that it begins in, if any.
    A piece is revealed by itself, so it needs that. Code matters only in a text that might have a comment."""
    whole, start, span, opener = "".join(pieces), 0, (0, 0), ""
    found = _COMMENT_OR_CODE.finditer(whole) if "<!--" in whole or "%%" in whole else iter(())
    for piece in pieces:
        while span[1] <= start and (part := next(found, None)):
            is_comment = part[0].startswith(COMMENT_OPENER) and part[0].endswith("-->")
            span, opener = part.span(), COMMENT_OPENER if is_comment else part["fence"] and f"{part['fence']}\n"
        yield opener if opener and span[0] < start < span[1] else ""
        start += len(piece)


def split_context(context: str) -> tuple[str, str]:
    """A passage's headings, and its opener."""
    opener = found[0] if (found := _OPENER.search(context)) else ""
    return context.removesuffix(opener), opener


def _comment(words: str) -> str:
    """In brackets of no meaning to Markdown: square ones could be made into a link definition."""
    return f"⟦hidden comment: {words.strip()}⟧"


def _spelled_out(found: re.Match[str]) -> str:
    if found["tags"]:
        return f"⟦hidden text: {revealed(''.join(chr(ord(tag) - 0xE0000) for tag in found['tags']))}⟧"
    return found["spelling"] or f"⟦U+{ord(found[0]):04X}⟧"
