"""Turns the files in data/ into labelled pairs. README.md describes their formats."""

import random
import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from pgrecall.models.local import LocalEmbedder
from training.pairs.likeness import likeness_to_earlier

DATA = Path(__file__).with_name("data")
_TURN = "user: "
_FACT = " — "
# The service shows the model only a memory's nearest earlier ones, so a link to a distant line teaches nothing.
_NEAREST = 10
_NEAREST_UNLINKED = 3
_NEAREST_UNLINKED_OF_AN_UPDATE = 5
_LEAST_LIKENESS = 0.15
# Two statements conflict, or both hold, in either order. Swapping some keeps the model from relying on "now".
_SWAPPED_SHARE = 0.2
# Most lines have about 10 words, and real notes about 17. So a short side often gets a sentence that changes nothing.
_SHORT_WORDS = 14
_LENGTHENED_SHARE = 0.4
# The families and the streams with a one-letter name are tidier than real memory, so a round takes this share of them.
_TIDY_SHARE = 0.4
_TIDY_STREAMS = re.compile(r"[a-z]\d+")


class Label(IntEnum):
    """In the order of the base model's own: contradiction, entailment and neutral."""

    REPLACES = 0
    REPEATS = 1
    BOTH_HOLD = 2


class Example(NamedTuple):
    older: str
    newer: str
    label: Label


_LINKS = {">": Label.REPLACES, "~": Label.REPLACES, "=": Label.REPEATS}
_WORDS = {"replaces": Label.REPLACES, "repeats": Label.REPEATS, "both": Label.BOTH_HOLD}


def draw(embedder: LocalEmbedder, chance: random.Random) -> list[Example]:
    """The pairs of one round of training, shuffled."""
    examples = list(from_values(DATA / "values.txt"))
    tidy: list[Example] = []
    for file in sorted(DATA.glob("topics/*.txt")):
        examples += from_topics(file, chance)
    for file in sorted(DATA.glob("streams/*.txt")):
        (tidy if _TIDY_STREAMS.fullmatch(file.stem) else examples).extend(from_stream(file, embedder, chance))
    for name in ("reworded.txt", "literal-and-long.txt"):
        tidy += from_families(DATA / name, chance)
    examples += chance.sample(tidy, round(_TIDY_SHARE * len(tidy)))
    chance.shuffle(examples)
    return examples


def from_stream(file: Path, embedder: LocalEmbedder, chance: random.Random) -> Iterator[Example]:
    """Each line with the lines that it links, and with the nearest of those that it does not."""
    rows = _rows(file)
    place_of = {number: place for place, (number, _, _) in enumerate(rows)}
    texts = [text for _, text, _ in rows]
    outdated: set[int] = set()
    for (_, newer, written_links), likeness in zip(rows, likeness_to_earlier(texts, embedder), strict=True):
        links = {place_of[link[1:]]: link[0] for link in written_links.split()}
        nearest = [int(place) for place in (-likeness).argsort() if not texts[place].startswith(_TURN)][:_NEAREST]
        # A line that is already outdated often conflicts with later ones that do not link it.
        holding = [place for place in nearest if place not in links and place not in outdated]
        contrasted = nearest[: _NEAREST_UNLINKED_OF_AN_UPDATE if links else _NEAREST_UNLINKED]
        for place in nearest:
            if place in links or (place in holding and place in contrasted and likeness[place] >= _LEAST_LIKENESS):
                example = Example(texts[place], newer, _LINKS.get(links.get(place, ""), Label.BOTH_HOLD))
                if links.get(place) != "~":
                    example = _sometimes_swapped(example, chance)
                yield _sometimes_lengthened(example, [texts[other] for other in holding if other != place], chance)
        outdated.update(place for place, mark in links.items() if mark != "=")


def from_topics(file: Path, chance: random.Random) -> Iterator[Example]:
    """Of each topic: every two versions, each overturning turn, each repeat, and each aside with a version."""
    for first, *rest in _rows(file):
        versions = [first, *(text[1:] for text in rest if text.startswith(">") and not text.startswith(f">{_TURN}"))]
        asides = [text for text in rest if not text.startswith((">", "=", _TURN))]
        examples = [Example(older, newer, Label.REPLACES) for older, newer in combinations(versions, 2)]
        for text in rest:
            if text.startswith(f">{_TURN}"):
                examples.append(Example(versions[-1], text[1:], Label.REPLACES))
            elif text.startswith("="):
                examples.append(Example(first, text[1:], Label.REPEATS))
            elif not text.startswith(">"):
                examples.append(Example(chance.choice(versions), text, Label.BOTH_HOLD))
        # Otherwise an update could be told by its own wording, without reading the older memory.
        examples += (Example(aside, versions[-1], Label.BOTH_HOLD) for aside in asides[:1] if len(versions) > 1)
        for example in examples:
            others = [aside for aside in asides if aside not in example]
            yield _sometimes_lengthened(_sometimes_swapped(example, chance), others, chance)


def from_families(file: Path, chance: random.Random) -> Iterator[Example]:
    """Of each family: an update, two pairs that both hold, and sometimes a repeat."""
    for base, update, repeat, sibling, aspect, extra in _rows(file):
        yield Example(chance.choice([base, base, repeat]), update, Label.REPLACES)
        for other in (sibling, chance.choice([aspect, aspect, extra])):
            older, newer = chance.sample([chance.choice([base, update, repeat]), other], 2)
            yield Example(older, newer, Label.BOTH_HOLD)
        if chance.random() < 0.4:
            older, newer = chance.sample([base, repeat], 2)
            yield Example(older, newer, Label.REPEATS)


def from_values(file: Path) -> Iterator[Example]:
    for subject, predicate, older, newer, label in _rows(file):
        yield Example(f"{subject} — {predicate}: {older}", f"{subject} — {predicate}: {newer}", _WORDS[label])


def _sometimes_swapped(example: Example, chance: random.Random) -> Example:
    if example.newer.startswith(_TURN) or chance.random() >= _SWAPPED_SHARE:
        return example
    return Example(example.newer, example.older, example.label)


def _sometimes_lengthened(example: Example, holding: list[str], chance: random.Random) -> Example:
    """`holding` has lines that are true beside both of the pair."""
    spare = [text for text in holding if _FACT not in text]
    chance.shuffle(spare)

    def lengthened(text: str) -> str:
        is_short_prose = len(text.split()) <= _SHORT_WORDS and _FACT not in text and not text.startswith(_TURN)
        if not spare or not is_short_prose or chance.random() >= _LENGTHENED_SHARE:
            return text
        return " ".join(chance.sample([text, spare.pop()], 2))

    if example.label == Label.REPEATS:
        return example
    return Example(lengthened(example.older), lengthened(example.newer), example.label)


def _rows(file: Path) -> list[list[str]]:
    lines = file.read_text(encoding="utf-8").splitlines()
    return [[field.strip() for field in line.split("|")] for line in lines if line.strip()]
