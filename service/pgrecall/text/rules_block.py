"""The part of AGENTS.md or CLAUDE.md that `pgrecall rules --write` keeps. It is never read back into memory."""

import re

BEGIN = "<!-- pgrecall rules: begin. Written by `pgrecall rules --write`, which replaces any edit. -->"
END = "<!-- pgrecall rules: end -->"

_MARKER = re.compile(r"^\ufeff?(<!-- pgrecall rules: (begin|end)\b[^\r\n]*)", re.MULTILINE)


def without_block(markdown: str) -> str:
    markers = list(_MARKER.finditer(markdown))
    if [marker[2] for marker in markers] != ["begin", "end"]:
        return markdown
    before, after = markdown[: markers[0].start(1)], markdown[markers[1].end() :]
    # A block at the end takes along the blank line that was added with it.
    return before + after if after.strip() else re.sub(r"(?<=\n)\r?\n\Z", "", before)


def with_block(markdown: str, rules: str) -> str:
    """Raises ValueError if the markers are damaged, since it cannot then tell which lines are the user's."""
    newline = "\r\n" if "\r\n" in markdown else "\n"
    block = newline.join([BEGIN, *rules.split("\n"), END] if rules else [BEGIN, END])
    markers = list(_MARKER.finditer(markdown))
    if not markers:
        gap = "" if not markdown else newline if markdown.endswith("\n") else 2 * newline
        return markdown + gap + block + newline
    if [marker[2] for marker in markers] != ["begin", "end"]:
        raise ValueError("it should have one `pgrecall rules: begin` line and then one `pgrecall rules: end` line.")
    return markdown[: markers[0].start(1)] + block + markdown[markers[1].end() :]
