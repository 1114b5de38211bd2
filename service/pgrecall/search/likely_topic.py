"""Guesses a query's topic from the names in earlier ones, so that the model can start before SQL has read it.

A wrong guess costs only time: the topic that SQL gives is the one that is used."""

import re
from collections import OrderedDict
from collections.abc import Iterable

_MOST_NAMES = 10_000
_WORD = re.compile(r"[\w-]+")
_MARKED_NAME = re.compile(r"\0(?: \0)*(?P<possessive>['\u2019]s\b)?")

# Hashes of a scope and a word of a speaker's name, so that no name outlives its erasure here. The latest used is last.
_seen: OrderedDict[int, None] = OrderedDict()


def note_names(scope: str, names: Iterable[str]) -> None:
    for word in _WORD.findall(" ".join(names)):
        _seen[key := hash((scope, word))] = None
        _seen.move_to_end(key)
    while len(_seen) > _MOST_NAMES:
        _seen.popitem(last=False)


def likely_topic(scope: str, query: str) -> str:
    """What SQL's `without_names` will probably make of it."""
    marked = _WORD.sub(lambda word: "\0" if hash((scope, word[0])) in _seen else word[0], query)
    return _MARKED_NAME.sub(lambda name: "your" if name["possessive"] else "you", marked)
