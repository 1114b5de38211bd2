"""The line in which a document says that it is itself superseded, as a decision record does."""

import re
from collections.abc import Iterable

from pgrecall.text.front_matter import FrontMatter

_LONGEST = 120
_SUCCESSOR_KEY = re.compile(r"(?i)(?:super[sc]eded|replaced|obsoleted)[-_ ]?by")
_NOTHING = re.compile(r"(?i)\W*(?:false|no|none|n/?a|tbd)?\W*")
_OUTDATED = re.compile(
    r"(?i)^[\W\d]*(?:super[sc]eded|deprecated|obsoleted?|replaced)\b|(?<!not )(?<!be )\bsuper[sc]eded by\b"
)
# A template lists the choices.
_CHOICES = re.compile(r"(?i)\b(?:proposed|draft)\b.*[|/,]")
_FIELD = re.compile(r"(?i)[-+>| ]*(status|super[sc]eded[-_ ]by) ?[:|] ?(.*?)[| ]*")
_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
_NOT_PROSE = ("```", "~~~", "<!--", "    ", "\t")


def superseded_status(front_matter: FrontMatter, opening: Iterable[str], status_section: Iterable[str]) -> str | None:
    """`opening` has the blocks before the first subheading, and `status_section` those under the heading Status."""
    properties = [(each.key, each.text) for each in front_matter.properties]
    fields = [(field[1], field[2]) for line in _lines(opening) if (field := _FIELD.fullmatch(line))]
    for said in (properties + fields, [("Status", line) for line in _lines(status_section)]):
        if outdating := [f"{name}: {value}" for name, value in said if _outdates(name, value[: 4 * _LONGEST])]:
            line = "; ".join(dict.fromkeys(outdating))
            return line if len(line) <= _LONGEST else line[:_LONGEST] + "…"
    return None


def _outdates(name: str, value: str) -> bool:
    if _SUCCESSOR_KEY.fullmatch(name):
        return not _NOTHING.fullmatch(value)
    return name.lower() == "status" and bool(_OUTDATED.search(value)) and not _CHOICES.search(value)


def _lines(blocks: Iterable[str]) -> list[str]:
    """Without emphasis, or the targets of links."""
    prose = (block for block in blocks if not block.lstrip("\n").startswith(_NOT_PROSE))
    lines = (line[: 4 * _LONGEST] for block in prose for line in block.splitlines())
    return [" ".join(re.sub(r"[*`]|\b_+|_+\b", "", _LINK.sub(r"\1", line)).split()) for line in lines]
