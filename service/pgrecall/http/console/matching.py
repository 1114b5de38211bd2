"""Marks the words that match a query. SQL's `matching_words` says which those are, so a page agrees with the search."""

import re
from collections import Counter
from collections.abc import Iterable, Set

from markupsafe import Markup

# Indic scripts' vowel signs, and combining accents, are not \w.
_WORD = re.compile(r"([\w\u0300-\u036f\u0900-\u0963\u0970-\u0dff]+)")
# Tags and entities match too, so that no mark falls inside one.
_WORD_IN_HTML = re.compile(rf"<[^>]*>|&#?\w+;|{_WORD.pattern}")
_EXCERPT = 280
_LEAD_IN = 60


def words_in(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(word for text in texts for word in _WORD.findall(text)))


def marked(text: str, matching: Set[str]) -> Markup:
    """An excerpt, from where the most different words match, with those marked."""
    text = " ".join(text.split())
    found = [(word.start(), word[0].casefold()) for word in _WORD.finditer(text) if word[0] in matching]

    def variety(index: int) -> int:
        end = found[index][0] + _EXCERPT - _LEAD_IN
        return len({word for place, word in found[index : index + 40] if place < end})

    place = found[max(range(len(found)), key=variety)][0] if found else 0
    start = max(0, min(place - _LEAD_IN, len(text) - _EXCERPT))
    start = start and (text.find(" ", start, place) + 1 or start)
    end = start + _EXCERPT
    if end < len(text) and (space := text.rfind(" ", end - 30, end)) > 0:
        end = space
    pieces = _WORD.split(f"{'…' if start else ''}{text[start:end]}{'…' if end < len(text) else ''}")
    return Markup().join(Markup("<mark>%s</mark>") % piece if piece in matching else piece for piece in pieces)


def words_in_html(html: str) -> list[str]:
    return [word for word in dict.fromkeys(_WORD_IN_HTML.findall(html)) if word]


def with_match_marked(html: str, matching: Set[str]) -> str:
    """Marks them in the line that has the most of the rarest. The first mark takes the focus, which scrolls to it with
    no script. The text of `html` must be escaped."""
    lines = html.split("\n")
    found = [{word.casefold() for word in words_in_html(line) if word in matching} for line in lines]
    lines_with = Counter(word for words in found for word in words)
    best = max(range(len(lines)), key=lambda at: sum(lines_with[word] ** -0.5 for word in found[at]))
    line = _WORD_IN_HTML.sub(lambda each: f"<mark>{each[0]}</mark>" if each[1] in matching else each[0], lines[best])
    lines[best] = line.replace("<mark>", '<mark id="match" tabindex="-1" autofocus>', 1)
    return "\n".join(lines)
