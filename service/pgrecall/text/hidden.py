"""Shows text that a model reads and a person would not see."""

import re
from collections.abc import Iterator
from typing import Annotated

from pydantic import AfterValidator

COMMENT_OPENER = "<!--"

_TAGS = "\U000e0020-\U000e007e"
_INVISIBLE = (
    "\u034f\u061c\u115f\u1160\u17b4\u17b5\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff"
    "\uffa0\ufff9-\ufffb\U0001d173-\U0001d17a\U000e0000-\U000e001f\U000e007f-\U000e0fff\u00ad"
)
_VISIBLE_NON_LATIN = rf"[^\x00-\u024f\s{_INVISIBLE}{_TAGS}]"
# Emoji, Persian and Indic scripts need single joiners and selectors, so those stay. A run of them can hide data.
_SPELLING = (
    rf"(?<={_VISIBLE_NON_LATIN})(?:\ufe0f?[\u200c\u200d](?={_VISIBLE_NON_LATIN})|[\ufe00-\ufe0f\U000e0100-\U000e01ef])"
    r"|(?<=[©®])\ufe0f|(?<=[0-9#*])\ufe0f(?=\u20e3)|(?<=🏴)\U000e0067\U000e0062[\U000e0061-\U000e007a]{3}\U000e007f"
)
_ANY_INVISIBLE = re.compile(f"[{_INVISIBLE}{_TAGS}]")
_CHARACTERS = re.compile(rf"(?=[{_INVISIBLE}{_TAGS}])(?:(?P<spelling>{_SPELLING})|(?P<tags>[{_TAGS}]+)|[{_INVISIBLE}])")
# A passage can end before its comment does.
_HTML_COMMENT = re.compile(r"<!--(.*?)(?:-->|\Z)", re.DOTALL)
_OBSIDIAN_COMMENT = re.compile(r"(?<!\S)%%(.+?)%%", re.DOTALL)
# A link definition that leads nowhere, as in `[//]: # (words)`.
_LINK_COMMENT = re.compile(r"^ {0,3}\[([^\[\]\n]{1,999})\]: ?(?:#|<>)(?!\S)(.*)", re.MULTILINE)


def revealed(text: str) -> str:
    if "<!--" in text:
        text = _HTML_COMMENT.sub(lambda found: _comment(found[1].replace("<!--", " ")), text)
    if "%%" in text:
        text = _OBSIDIAN_COMMENT.sub(lambda found: _comment(found[1]), text)
    if "]:" in text:
        text = _LINK_COMMENT.sub(lambda found: _comment(found[1].strip("/") + found[2]), text)
    return text if text.isascii() else with_characters_revealed(text)


def with_characters_revealed(text: str) -> str:
    """For source text, whose comments are in plain view."""
    return text if text.isascii() or not _ANY_INVISIBLE.search(text) else _CHARACTERS.sub(_spelled_out, text)


Revealed = Annotated[str, AfterValidator(revealed)]


def begin_in_comments(pieces: list[str]) -> Iterator[bool]:
    """For each piece of a text, whether it begins inside an HTML comment that is later closed."""
    whole, start, closing = "".join(pieces), 0, 0
    comments = (found.span() for found in _HTML_COMMENT.finditer(whole) if found[0].endswith("-->"))
    for piece in pieces:
        while closing <= start:
            opening, closing = next(comments, (len(whole), len(whole) + 1))
        yield opening < start
        start += len(piece)


def _comment(words: str) -> str:
    """In brackets of no meaning to Markdown: square ones could be made into a link definition."""
    return f"⟦hidden comment: {words.strip()}⟧"


def _spelled_out(found: re.Match[str]) -> str:
    if found["tags"]:
        return f"⟦hidden text: {revealed(''.join(chr(ord(tag) - 0xE0000) for tag in found['tags']))}⟧"
    return found["spelling"] or f"⟦U+{ord(found[0]):04X}⟧"
