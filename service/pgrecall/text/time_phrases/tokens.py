"""Splits text into words, keeping code, URLs and identifiers whole so that no rule can match inside them."""

import re
from dataclasses import dataclass

from pgrecall.text.time_phrases.vocabulary import MONTHS

_TOKEN = re.compile(
    r"""
      ```.*?(?:```|\Z) | ~~~.*?(?:~~~|\Z) | ``[^\n]{1,200}?`` | `[^`\n]*`
    | (?:\w+://|www\.)\S+
    | (?:(?<![\w.-])(?:--?|[$£€\#@/\\.]))? \w+ (?:[-./:@\\=]\w+)* (?:[(=](?=[)"'])|/)?
    | \S | \n
    """,
    re.VERBOSE | re.DOTALL,
)
_MONTH = f"(?:{'|'.join(MONTHS)})"
# The only joined words that are taken apart: "mid-May", "twenty-one", "19-20", "2023-05-07", "3wks".
_COMPOUND = re.compile(
    r"(?:mid|early|late|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)-\w+"
    r"|\d{1,4}(?:st|nd|rd|th)?[-/]\d{1,4}(?:st|nd|rd|th)?"
    r"|\d{1,4}([-/.])(?:\d{1,2}|[a-z]{3,9})\1\d{1,4}"
    r"|\d{1,3}(?:day|week|wk|month|mo|year|yr|hr|min)s?"
    r"|\d{4}-?[qh]\d|[qh]\d[-/]\d{4}|\d{4}-w\d\d"
    rf"|{_MONTH}[-/.](?:\d{{1,2}}(?:st|nd|rd|th)?|\d{{4}})|\d{{1,2}}-{_MONTH}"
)
_TIMESTAMP = re.compile(r"(\d{4}-\d\d-\d\d)t\d\d:\d\d[\d:.-]*z?")
_PIECE = re.compile(r"\d+(?=[dwmyhq])|\w+|.", re.IGNORECASE)


@dataclass(frozen=True)
class Tokens:
    text: str
    words: list[str]  # in lower case
    spans: list[tuple[int, int]]
    inside_compound: set[int]  # no phrase may start or stop at these positions

    def word(self, position: int) -> str:
        return self.words[position] if 0 <= position < len(self.words) else ""

    def written(self, start: int, stop: int) -> str:
        return self.text[self.spans[start][0] : self.spans[stop - 1][1]]

    def is_capitalised(self, position: int) -> bool:
        return 0 <= position < len(self.words) and self.written(position, position + 1).istitle()


def tokenize(text: str) -> Tokens:
    words: list[str] = []
    spans: list[tuple[int, int]] = []
    inside_compound: set[int] = set()
    for token in _TOKEN.finditer(text):
        word = token[0].lower()
        stamp = _TIMESTAMP.fullmatch(word) if word[0].isdigit() else None
        if word.isalpha() or len(word) == 1 or not (stamp or _COMPOUND.fullmatch(word)):
            words.append("'" if word == "’" else word)
            spans.append(token.span())
            continue
        pieces = list(_PIECE.finditer(text, token.start(), token.start() + stamp.end(1) if stamp else token.end()))
        inside_compound.update(range(len(words) + 1, len(words) + len(pieces)))
        words.extend(piece[0].lower() for piece in pieces)
        spans.extend(piece.span() for piece in pieces)
    return Tokens(text, words, spans, inside_compound)
