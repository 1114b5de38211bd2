"""The lines of a reply in text. Whatever follows a `>` is stored text, and stored text never begins a line."""

import json
import re
from contextvars import ContextVar
from datetime import datetime
from typing import NamedTuple

from pgrecall.text.hidden import revealed

SHORT_ID = 8

_PLAIN_NAME = re.compile(r"[\w./@:+-]+")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029]")


class Style(NamedTuple):
    """How much the lines of hits say besides their stored text. The default is `format: "text"`."""

    brief_in: str | None = None
    """The scope of a hook or of the lean tools, which goes without saying. Their ids are short too."""
    with_writers: bool = True
    with_metadata: bool = False


STYLE: ContextVar[Style | None] = ContextVar("style", default=None)
"""None while a reply is not in text."""


def style() -> Style:
    return STYLE.get() or Style()


def shown_id(memory_id: str) -> str:
    return memory_id[:SHORT_ID] if style().brief_in else memory_id


def one_line(words: str) -> str:
    """With line breaks and other control characters spelled out."""
    if words.isprintable():
        return words
    return _CONTROL.sub(lambda found: json.dumps(found[0])[1:-1].replace("\x7f", "\\u007f"), words)


def name(written: str) -> str:
    """A path, title, speaker, scope or agent, in quotes unless it is one plain word."""
    if written.isascii() and _PLAIN_NAME.fullmatch(written):
        return written
    written = revealed(written)
    return written if _PLAIN_NAME.fullmatch(written) else one_line(json.dumps(written, ensure_ascii=False))


def quoted(words: str) -> str:
    """Later lines are indented, so that they cannot pass for the start of another turn."""
    if words.isprintable():
        return f"> {words.strip()}"
    first, *rest = map(one_line, words.strip().splitlines() or [""])
    return "\n".join([f"> {first}", *(f">   {line}".rstrip() for line in rest)])


def spoken(speaker: str | None, words: str) -> str:
    """For text as it was saved, whose hidden parts are yet to be revealed."""
    return quoted(f"{name(speaker)}: {revealed(words)}" if speaker else revealed(words))


def minute(instant: datetime) -> str:
    return f"{instant:%Y-%m-%d %H:%M}Z"


def heading(*about: object, marks: list[str] | None = None) -> str:
    """`about` is the id, date, writer and the like. Empty ones are left out."""
    return " ".join(map(str, filter(None, (*about, marks and f"[{'; '.join(marks)}]"))))


def joined(*lines: str | None) -> str:
    return "\n".join(filter(None, lines))
