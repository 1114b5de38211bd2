"""Finds where a query matches in a document's HTML, so that its page opens there."""

import re
from collections import Counter

_MOST_WORDS = 30
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|es|e|s|y)$")


def with_match_marked(html: str, query: str) -> str:
    """Marks the query's words in the line that has the most of the rarest. The first mark takes the focus, which
    scrolls to it with no script. The text of `html` must be escaped."""
    stems = [*dict.fromkeys(_ENDING.sub("", word) for word in re.findall(r"\w+", query.lower()))][:_MOST_WORDS]
    if not stems:
        return html
    # Each stem is a group. Tags and entities match too, so that no mark falls inside one.
    words = "|".join(rf"(\b{stem}\w{{0,4}}\b)" if stem.isascii() else f"({stem})" for stem in stems)
    pattern = re.compile(rf"<[^>]*>|&#?\w+;|{words}", re.IGNORECASE)
    lines = html.split("\n")
    found = [{match.lastindex for match in pattern.finditer(line) if match.lastindex} for line in lines]
    lines_with = Counter(stem for stems_of_line in found for stem in stems_of_line)
    if not lines_with:
        return html
    best = max(range(len(lines)), key=lambda at: sum(lines_with[stem] ** -0.5 for stem in found[at]))
    marked = pattern.sub(lambda match: f"<mark>{match[0]}</mark>" if match.lastindex else match[0], lines[best])
    lines[best] = marked.replace("<mark>", '<mark id="match" tabindex="-1" autofocus>', 1)
    return "\n".join(lines)
