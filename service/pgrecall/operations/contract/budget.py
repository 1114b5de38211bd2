"""Fits a reply to a number of tokens and, where the client has such a limit, of bytes."""

import sys
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Self, TypeVar

from pydantic_core import to_json

from pgrecall.errors import InvalidArgument, TooLarge
from pgrecall.operations.contract.lines import STYLE, Style
from pgrecall.operations.contract.replies import Reply
from pgrecall.text.tokens import count_tokens

R = TypeVar("R", bound=Reply)
T = TypeVar("T", bound=Hashable)

DEFAULT_MAX_TOKENS = 16_000
# Ids and scores vary by a few tokens. That must not let a part overtake a better one of about its size.
_SAME_SIZE_TOKENS = 16
# How far the sizes of a reply's parts may add up to more than the reply, before that is worth choosing them again.
_TOLERANCE_TOKENS = 24
# English takes about four, and other scripts fewer.
_FEWEST_CHARACTERS_A_TOKEN = 2

_most_bytes: ContextVar[int] = ContextVar("most_bytes", default=sys.maxsize)


@contextmanager
def replies_within(most_bytes: int) -> Iterator[None]:
    """Every budget made inside also keeps to this many bytes of JSON."""
    previous = _most_bytes.set(most_bytes)
    try:
        yield
    finally:
        _most_bytes.reset(previous)


@contextmanager
def replies_in_text(style: Style | None = None) -> Iterator[None]:
    """Every budget inside measures a reply as it will be sent: in its text form."""
    previous = STYLE.set(style or Style())
    try:
        yield
    finally:
        STYLE.reset(previous)


def is_in_text() -> bool:
    return STYLE.get() is not None


def escaped(words: str) -> str:
    """As they stand inside a JSON string."""
    return to_json(words)[1:-1].decode()


def _written(reply: Reply) -> str:
    return (reply.in_text() if is_in_text() else reply).as_json()


@dataclass(slots=True)
class Budget:
    tokens: int
    bytes: int

    @classmethod
    def of(cls, max_tokens: int) -> Self:
        return cls(max_tokens, _most_bytes.get())

    @classmethod
    def taken_by(cls, written: str) -> Self:
        return cls(count_tokens(written), len(written.encode()))

    def __add__(self, other: "Budget") -> "Budget":
        return Budget(self.tokens + other.tokens, self.bytes + other.bytes)

    def __sub__(self, other: "Budget") -> "Budget":
        return Budget(self.tokens - other.tokens, self.bytes - other.bytes)

    def covers(self, size: "Budget") -> bool:
        return size.tokens <= self.tokens and size.bytes <= self.bytes

    def holds(self, reply: Reply) -> bool:
        return self.share_of(reply) >= 1

    def share_of(self, reply: Reply) -> float:
        """About how much of the reply there is room for. At least 1 exactly if it fits."""
        written = _written(reply)
        size = len(written.encode())
        # A token is at least a byte, so a short reply needs no counting.
        return min(self.bytes / size, self.tokens / count_tokens(written) if size > self.tokens else 1)

    def half(self) -> "Budget":
        return self.times(0.5)

    def times(self, share: float) -> "Budget":
        return Budget(int(self.tokens * share), int(self.bytes * share))

    def most_parts(self, reply_keeping: Callable[[int], Reply], parts: int, guess: int = 1) -> int:
        """The largest n, up to `parts`, for which `reply_keeping(n)` fits. 0 if there is none."""
        return _last_true(lambda count: self.holds(reply_keeping(count)), parts, guess)


def largest_that_fits(reply_keeping: Callable[[int], R], parts: int, max_tokens: int, *, at_least: int = 0) -> R:
    """For a page, which skips nothing and needs `at_least` one part. `reply_keeping(n)` has the first n."""
    budget = Budget.of(max_tokens)
    whole = reply_keeping(parts)
    if (share := budget.share_of(whole)) >= 1:
        return whole
    if not at_least:
        _require_room(budget, reply_keeping(0))
    return reply_keeping(max(budget.most_parts(reply_keeping, parts - 1, int(share * parts)), at_least))


def all_that_fit(
    reply_keeping: Callable[[Collection[T]], R],
    parts: Sequence[T],
    written: Callable[[T, Collection[T]], str],
    max_tokens: int,
    *,
    extras: Sequence[T] = (),
    characters: int = 0,
) -> R:
    """Takes `parts` in order, and passes over each that does not fit beside those already taken. `extras` follow, from
    the first, unless a part was left out for which an empty reply had room.

    Parts are chosen by their sizes, and the reply is built once. `written(part, kept)` is what a part adds to a reply
    that has the parts `kept`. It need not be exact: the reply is counted, and chosen again if the sizes misled.
    `characters` is roughly the length of them all. If that is well within the budget, none is sized."""
    budget, everything = Budget.of(max_tokens), [*parts, *extras]

    def built(kept: Collection[T]) -> R:
        reply = reply_keeping(kept)
        if is_in_text():
            reply.keep_text()
        return reply

    is_short = characters <= min(_FEWEST_CHARACTERS_A_TOKEN * budget.tokens, budget.bytes)
    if is_short and budget.holds(whole := built(everything)):
        return whole
    # A reply with no part says other things than one with some, so what surrounds the parts is measured around one.
    frame = _size(reply_keeping(parts[:1])) - Budget.taken_by(written(parts[0], ()) if parts else "")
    room, may_grow = budget - frame, True
    while True:
        kept, used, left_out = _chosen(parts, extras, written, room)
        reply = built(kept)
        spare = budget - _size(reply)
        if spare.tokens < 0 or spare.bytes < 0:
            if not kept:
                _require_room(budget, reply)
            room, may_grow = (
                Budget(_less(room.tokens, used.tokens, spare.tokens), _less(room.bytes, used.bytes, spare.bytes)),
                False,
            )
        elif may_grow and any(spare.covers(size + Budget(_TOLERANCE_TOKENS, 0)) for size in left_out):
            room, may_grow = used + spare, False
        else:
            # A whole reply need not say that it was truncated, which may be just the room that the rest needs.
            is_nearly_whole = 0 < sum(size.tokens for size in left_out) <= spare.tokens + _TOLERANCE_TOKENS
            if is_nearly_whole and len(kept) + len(left_out) == len(everything):
                return whole if budget.holds(whole := built(everything)) else reply
            return reply


def _less(room: int, used: int, spare: int) -> int:
    """The room in which to choose again, if the last choice used this much of it and left the budget this much."""
    return room if spare >= 0 else used + spare


def _chosen(
    parts: Sequence[T], extras: Sequence[T], written: Callable[[T, Collection[T]], str], room: Budget
) -> tuple[Collection[T], Budget, list[Budget]]:
    """Those kept, the room that they take, and the sizes of those that were tried and left out."""
    kept: dict[T, None] = {}
    left, largest, left_out = room, room.tokens, []
    for part in parts:
        size = Budget.taken_by(written(part, kept))
        if left.covers(size) and size.tokens <= largest:
            kept[part], left = None, left - size
            continue
        left_out.append(size)
        if size.tokens > left.tokens:
            largest = min(largest, size.tokens - _SAME_SIZE_TOKENS)
    for extra in () if any(map(room.covers, left_out)) else extras:
        if not left.covers(size := Budget.taken_by(written(extra, kept))):
            left_out.append(size)
            break
        kept[extra], left = None, left - size
    return kept, room - left, left_out


def _last_true(holds: Callable[[int], bool], most: int, guess: int) -> int:
    """Searches 1 to `most` outwards from a guess, in doubling steps, so a good guess takes two or three trials."""
    low, high, step = 0, most + 1, 1
    trial = min(max(guess, 1), most)
    while high - low > 1:
        if holds(trial):
            low, trial = trial, trial + step
        else:
            high, trial = trial, trial - step
        step *= 2
        if not low < trial < high:
            trial = (low + high) // 2
    return low


def _size(reply: Reply) -> Budget:
    return Budget.taken_by(_written(reply))


def _require_room(budget: Budget, empty: Reply) -> None:
    needed = _size(empty)
    if needed.bytes > budget.bytes:
        raise TooLarge(
            f"scope: a reply repeats it, and may have at most {budget.bytes:,} bytes. Name fewer, or use *.",
            field="scope",
        )
    if needed.tokens > budget.tokens:
        raise InvalidArgument(f"max_tokens: even an empty reply takes {needed.tokens}. Allow more.", field="max_tokens")
