"""Holds a replay in which nobody ruled against its labels, one case at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from benchmarks.currency.histories import History
from benchmarks.currency.replay import Answer, Guess, Replay


class Case(NamedTuple):
    right: bool
    lines: list[str]
    """What a person needs to see why."""


def offer_is_real(replay: Replay) -> Iterator[Case]:
    history = replay.history
    for key, offers in replay.offered.items():
        for offer in offers:
            yield Case(offer.key in history.chain(key), _texts("written", [key], history) + _guessed("offered", offer))


def true_is_unmarked(replay: Replay) -> Iterator[Case]:
    """A write that a later one repeats is left out: a mark on it is neither needed nor wrong."""
    history = replay.history
    left_out = {key for group in history.updates + history.repeats for key in group[:-1]}
    left_out |= {key for chat in history.chats for key in chat.overturns}
    for key, mark in replay.marks.items():
        if key not in left_out:
            yield Case(mark is None, _texts("true", [key], history) + _guessed("marked with", mark))


def outdated_is_marked(replay: Replay) -> Iterator[Case]:
    history = replay.history
    for key, mark in replay.marks.items():
        if later := [group[group.index(key) + 1] for group in history.updates if key in group[:-1]]:
            yield Case(mark is not None, _texts("outdated", [key], history) + _texts("by", later, history))


def overturned_is_marked_by_its_chat(replay: Replay) -> Iterator[Case]:
    history = replay.history
    for key, mark in replay.marks.items():
        if chats := [chat.key for chat in history.chats if key in chat.overturns]:
            lines = _texts("overturned", [key], history) + _texts("by", chats, history) + _guessed("marked with", mark)
            yield Case(mark is not None and mark.key in chats, lines)


def current_is_above_stale(replay: Replay) -> Iterator[Case]:
    for answer in replay.answers:
        if answer.question.stale and not _is_in_a_chat(answer, replay.history):
            yield _first_is_current(answer, answer.question.stale, replay.history)


def chat_is_above_stale(replay: Replay) -> Iterator[Case]:
    for answer in replay.answers:
        if answer.question.stale and _is_in_a_chat(answer, replay.history):
            yield _first_is_current(answer, answer.question.stale, replay.history)


def unchanged_is_best(replay: Replay) -> Iterator[Case]:
    for answer in replay.answers:
        if not answer.question.stale:
            yield _first_is_current(answer, answer.ranked, replay.history)


CHECKS: dict[str, Callable[[Replay], Iterator[Case]]] = {
    "offers that are real": offer_is_real,
    "true memories with no `newer`": true_is_unmarked,
    "outdated ones marked": outdated_is_marked,
    "a question ranks the current above the stale": current_is_above_stale,
    "the same, where a chat has the answer": chat_is_above_stale,
    "an entry that a chat overturned is marked by it": overturned_is_marked_by_its_chat,
    "the older of a look-alike pair, or an old memory, is still the best hit": unchanged_is_best,
}


def _is_in_a_chat(answer: Answer, history: History) -> bool:
    return any(chat.key in answer.question.current for chat in history.chats)


def _first_is_current(answer: Answer, rivals: list[str], history: History) -> Case:
    query, current = answer.question.query, answer.question.current
    first = [key for key in answer.ranked if key in current + rivals][:1]
    lines = [f"asked: {query}", *_texts("ranked first", first, history)]
    for key in current:
        place = f"hit {answer.ranked.index(key) + 1}" if key in answer.ranked else "not found"
        lines += _texts(f"current, {place}", [key], history)
    return Case(any(key in current for key in first), lines)


def _texts(role: str, keys: Iterable[str], history: History) -> list[str]:
    return [f"{role} [{key}]: {history.text(key)}" for key in keys]


def _guessed(role: str, guess: Guess | None) -> list[str]:
    if guess is None:
        return []
    confidence = "" if guess.confidence is None else f", at {guess.confidence:.2f}"
    return [f"{role}{confidence} [{guess.key}]: {guess.text}"]
