"""What is kept of a coding agent's turn. A hook and an import of the log must agree, so both come here."""

import re

from pgrecall.coding_agents.clients import RECALLED_BEGIN, RECALLED_END
from pgrecall.text.secrets import masked
from pgrecall.text.unicode import storable

_CUT = "\n[cut: too long]"
_MOST_BYTES = 256 * 1024
# Masking shortens a text, so more is read than can be kept.
_MOST_READ = 4 * _MOST_BYTES

# A sentence that goes on after the tag only mentions it. In a pasted block, the line's end may be escaped or lost.
_OPENING = rf"{RECALLED_BEGIN}(?= *(?:[\r\n]|\\n|Recalled))"
_RECALLED_BLOCK = rf"(?s){_OPENING}(?:(?!{_OPENING}).)*?{RECALLED_END}"
# A memory in the text format, also in a list or a quotation: `id date writer > text`, and the lines that continue it.
# A commit's line also begins with eight hex digits and a date, so after a short id less may vary.
_RECALLED_LINES = (
    r"(?m)^[^\n]{0,80}?\b(?:[0-9a-f]{20}[`*]* (?:\d{4}-\d\d-\d\d )?\S+ "
    r"(?:(?:[^\n]{0,1000}? )?> |(?:in \S+ )?conversation [0-9a-f]{20}\b)"
    r"|[0-9a-f]{8}[`*]* \d{4}-\d\d-\d\d (?:\S+ )?(?:in \S+ )?"
    r"(?:(?:document [^\n]{0,1000}? |\[[^\n]{0,1000}?\] )?> |conversation(?: [0-9a-f]{8}\b|$))).*\n?"
    r"(?:[ \t]*(?:>|Dates: |…$).*\n?)*"
)


def kept(said: str) -> str:
    return cut(cleaned(said.strip()[:_MOST_READ]))


def cleaned(said: str) -> str:
    """Without recalled memory and secrets. Empty if nothing is left."""
    words = storable(said.strip())
    if ">" in words or " conversation " in words:  # Spares most prompts the compiling.
        words = re.sub(_RECALLED_LINES, "", re.sub(_RECALLED_BLOCK, "", words))
    return masked(words).strip()


def cut(words: str) -> str:
    """Short enough for a turn."""
    if len(written := words.encode()) <= _MOST_BYTES:
        return words
    return written[: _MOST_BYTES - len(_CUT)].decode(errors="ignore") + _CUT
