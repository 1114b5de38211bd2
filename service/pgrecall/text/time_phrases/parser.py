"""Compiles a table of patterns into tries and matches them against words.

In a pattern, `a|b` is either word, `<name>` is a word class or a group of earlier rules, and a final `?`
makes either optional. A rule's meaning is called with the context and the value of each `<name>` that
matched, and returns None to decline. No group can refer to itself, so a match has a bounded length and
cost, and a scan is linear in the text.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pgrecall.text.time_phrases.moment import PhraseContext

Meaning = Callable[..., object]
Rules = Mapping[str, Sequence[tuple[str, Meaning]]]
Match = tuple[int, Any]  # where it stops, and its value
_Memo = dict[tuple[str, int], list[Match]]


@dataclass
class _Node:
    children: dict[str, "_Node"] = field(default_factory=dict)
    edges_by_word: dict[str, list[tuple[str | None, "_Node"]]] = field(default_factory=dict)
    meanings: list[Meaning] = field(default_factory=list)


class Parser:
    def __init__(self, word_classes: Mapping[str, Mapping[str, object]], rules: Rules) -> None:
        self._word_classes = word_classes
        self._groups: dict[str, _Node] = {}
        for name, group in rules.items():
            root = _Node()
            for pattern, meaning in group:
                self._add(root, pattern.split(), meaning)
            self._groups[name] = root

    def first_words(self, name: str) -> frozenset[str]:
        return frozenset(self._word_classes.get(name) or self._groups[name].edges_by_word)

    def longest(self, name: str, context: PhraseContext) -> Match | None:
        return max(self._match(name, context.start, context, {}), key=lambda match: match[0], default=None)

    def _add(self, node: _Node, elements: list[str], meaning: Meaning) -> None:
        if not elements:
            node.meanings.append(meaning)
            return
        element = elements[0].removesuffix("?")
        if element != elements[0]:
            self._add(node, elements[1:], meaning)
        if element not in node.children:
            child = node.children[element] = _Node()
            name = element[1:-1] if element.startswith("<") else None
            edge = (name, child)
            for word in self.first_words(name) if name else element.split("|"):
                node.edges_by_word.setdefault(word, []).append(edge)
        self._add(node.children[element], elements[1:], meaning)

    def _match(self, name: str, start: int, context: PhraseContext, memo: _Memo) -> list[Match]:
        if (known := memo.get((name, start))) is not None:
            return known
        words = context.tokens.words
        matches: list[Match] = []
        paths: list[tuple[_Node, int, tuple[object, ...]]] = [(self._groups[name], start, ())]
        for node, position, values in paths:  # grows as it is walked
            for meaning in node.meanings:
                context.stop = position
                try:
                    value = meaning(context, *values)
                except (ValueError, OverflowError):  # 30 February, or a day beyond the calendar
                    continue
                if value is not None:
                    matches.append((position, value))
            if position == len(words):
                continue
            for inner, child in node.edges_by_word.get(words[position], ()):
                if inner is None:
                    paths.append((child, position + 1, values))
                elif inner in self._word_classes:
                    paths.append((child, position + 1, (*values, self._word_classes[inner][words[position]])))
                else:
                    for stop, value in self._match(inner, position, context, memo):
                        if child.meanings or (stop < len(words) and words[stop] in child.edges_by_word):
                            paths.append((child, stop, (*values, value)))
        memo[name, start] = matches
        return matches
