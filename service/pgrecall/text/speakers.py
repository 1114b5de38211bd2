"""The speakers of the scopes that this process has searched, so that it can embed a query before it asks Postgres.

What is embedded is the query's topic, which has "you" for their names. The query as it is finds 3 to 5 points less of
turn@10. The search checks the topic, and gives the speakers afresh if it is wrong, so what is kept here never changes
an answer."""

import re
from collections import OrderedDict
from collections.abc import Hashable, Iterable

_MOST_READS = 2000
_WORD = re.compile(r"[\w-]+")
_MARKED_NAME = re.compile(r"\0(?: \0)*(?P<possessive>['\u2019]s\b)?")


class Speakers:
    def __init__(self) -> None:
        # Hashes of the words of their names, so that no name outlives its erasure here. The latest used is last.
        self._words: OrderedDict[Hashable, frozenset[int]] = OrderedDict()

    def note(self, read: Hashable, names: Iterable[str]) -> None:
        self._words[read] = frozenset(map(hash, _WORD.findall(" ".join(names))))
        if len(self._words) > _MOST_READS:
            self._words.popitem(last=False)

    def topic_of(self, read: Hashable, query: str) -> str:
        """What SQL's `without_names` makes of it, unless a name is used as a common word."""
        if not (known := self._words.get(read)):
            return query
        self._words.move_to_end(read)
        marked = _WORD.sub(lambda word: "\0" if hash(word[0]) in known else word[0], query)
        return _MARKED_NAME.sub(lambda name: "your" if name["possessive"] else "you", marked)
