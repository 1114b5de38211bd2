"""Fits a reply to a number of tokens and, where the client has such a limit, of bytes."""

import sys
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Self, TypeVar

from pgrecall.contract.replies import Reply
from pgrecall.errors import InvalidArgument, TooLarge
from pgrecall.text.tokens import count_tokens

R = TypeVar("R", bound=Reply)
T = TypeVar("T")

DEFAULT_MAX_TOKENS = 16_000
# Ids and scores vary by a few tokens. That must not let a part overtake a better one of about its size.
_SAME_SIZE_TOKENS = 16

_most_bytes: ContextVar[int] = ContextVar("most_bytes", default=sys.maxsize)


@contextmanager
def replies_within(most_bytes: int) -> Iterator[None]:
    """Every budget made inside also keeps to this many bytes of JSON."""
    previous = _most_bytes.set(most_bytes)
    try:
        yield
    finally:
        _most_bytes.reset(previous)


@dataclass(frozen=True)
class Budget:
    tokens: int
    bytes: int

    @classmethod
    def of(cls, max_tokens: int) -> Self:
        return cls(max_tokens, _most_bytes.get())

    def holds(self, reply: Reply) -> bool:
        written = reply.as_json()
        size = len(written.encode())
        # A token is at least a byte, so a short reply needs no counting.
        return size <= self.bytes and (size <= self.tokens or count_tokens(written) <= self.tokens)

    def half(self) -> "Budget":
        return Budget(self.tokens // 2, self.bytes // 2)

    def most_parts(self, reply_keeping: Callable[[int], Reply], parts: int) -> int:
        """The largest n, up to `parts`, for which `reply_keeping(n)` fits. 0 if there is none."""
        return bisect_left(range(1, parts + 1), True, key=lambda count: not self.holds(reply_keeping(count)))


def largest_that_fits(reply_keeping: Callable[[int], R], parts: int, max_tokens: int, *, at_least: int = 0) -> R:
    """For a page, which skips nothing and needs `at_least` one part. `reply_keeping(n)` has the first n."""
    budget = Budget.of(max_tokens)
    if budget.holds(whole := reply_keeping(parts)):
        return whole
    if not at_least:
        _require_room(budget, reply_keeping(0))
    return reply_keeping(max(budget.most_parts(reply_keeping, parts - 1), at_least))


def all_that_fit(
    reply_keeping: Callable[[Sequence[T]], R], parts: Sequence[T], max_tokens: int, *, extras: Sequence[T] = ()
) -> R:
    """Takes `parts` in order, and passes over each that does not fit beside those already taken.

    `extras` follow, from the first, unless a part was left out for which an empty reply had room."""
    budget = Budget.of(max_tokens)
    if budget.holds(whole := reply_keeping([*parts, *extras])):
        return whole
    _require_room(budget, empty := reply_keeping([]))
    empty_size = _size(empty)
    kept: list[T] = []
    sizes_alone: dict[int, Budget] = {}

    def size_alone(index: int) -> Budget:
        if index not in sizes_alone:
            sizes_alone[index] = _size(reply_keeping([parts[index]]))
        return sizes_alone[index]

    def take_from_first(wanted: Sequence[T]) -> int:
        # Doubling keeps each trial near the budget's size, however much was found.
        upper = 1
        while upper < len(wanted) and budget.holds(reply_keeping([*kept, *wanted[:upper]])):
            upper *= 2
        base = [*kept, *wanted[: upper // 2]]
        doubtful = wanted[upper // 2 : upper]
        count = upper // 2 + budget.most_parts(lambda more: reply_keeping([*base, *doubtful[:more]]), len(doubtful))
        kept.extend(wanted[:count])
        return count

    waiting = list(range(len(parts)))
    while (taken := take_from_first([parts[index] for index in waiting])) < len(waiting):
        missed, used = size_alone(waiting[taken]), _size(reply_keeping(kept))
        # What a reply of one part may measure, for that part to fit beside those kept.
        room = Budget(budget.tokens - used.tokens + empty_size.tokens, budget.bytes - used.bytes + empty_size.bytes)
        if kept and missed.bytes <= room.bytes:
            room = Budget(min(room.tokens, missed.tokens - _SAME_SIZE_TOKENS), room.bytes)
        passed, later = waiting[taken], waiting[taken + 1 :]
        waiting = [index for index in later if _within(size_alone(index), room)]
        if any(_within(size_alone(index), budget) for index in {passed, *later}.difference(waiting)):
            extras = ()
    take_from_first(extras)
    return reply_keeping(kept)


def _size(reply: Reply) -> Budget:
    written = reply.as_json()
    return Budget(count_tokens(written), len(written.encode()))


def _within(size: Budget, room: Budget) -> bool:
    return size.tokens <= room.tokens and size.bytes <= room.bytes


def _require_room(budget: Budget, empty: Reply) -> None:
    needed = _size(empty)
    if needed.bytes > budget.bytes:
        raise TooLarge(f"scope: a reply repeats it, and may have at most {budget.bytes:,} bytes. Name fewer, or use *.")
    if needed.tokens > budget.tokens:
        raise InvalidArgument(f"max_tokens: even an empty reply takes {needed.tokens}. Allow more.")
