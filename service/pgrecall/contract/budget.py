"""Fits a reply to a number of tokens and, where the client has such a limit, of bytes."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Self, TypeVar

from pgrecall.contract.replies import PlainReply, Reply
from pgrecall.errors import InvalidArgument, TooLarge
from pgrecall.text.tokens import count_tokens

R = TypeVar("R", bound=Reply)
T = TypeVar("T")

DEFAULT_MAX_TOKENS = 16_000
# Ids and scores vary by a few tokens. That must not let a part overtake a better one of about its size.
_SAME_SIZE_TOKENS = 16

_most_bytes: ContextVar[int] = ContextVar("most_bytes", default=sys.maxsize)
_in_text: ContextVar[bool] = ContextVar("in_text", default=False)


@contextmanager
def replies_within(most_bytes: int) -> Iterator[None]:
    """Every budget made inside also keeps to this many bytes of JSON."""
    previous = _most_bytes.set(most_bytes)
    try:
        yield
    finally:
        _most_bytes.reset(previous)


@contextmanager
def replies_in_text() -> Iterator[None]:
    """Every budget inside measures a reply as it will be sent: in its text form."""
    previous = _in_text.set(True)
    try:
        yield
    finally:
        _in_text.reset(previous)


def _written(reply: Reply) -> str:
    return (PlainReply(text=reply.as_text()) if _in_text.get() else reply).as_json()


@dataclass(frozen=True)
class Budget:
    tokens: int
    bytes: int

    @classmethod
    def of(cls, max_tokens: int) -> Self:
        return cls(max_tokens, _most_bytes.get())

    def holds(self, reply: Reply) -> bool:
        return self.share_of(reply) >= 1

    def share_of(self, reply: Reply) -> float:
        """About how much of the reply there is room for. At least 1 exactly if it fits."""
        written = _written(reply)
        size = len(written.encode())
        # A token is at least a byte, so a short reply needs no counting.
        return min(self.bytes / size, self.tokens / count_tokens(written) if size > self.tokens else 1)

    def half(self) -> "Budget":
        return Budget(self.tokens // 2, self.bytes // 2)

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
    reply_keeping: Callable[[Sequence[T]], R], parts: Sequence[T], max_tokens: int, *, extras: Sequence[T] = ()
) -> R:
    """Takes `parts` in order, and passes over each that does not fit beside those already taken.

    `extras` follow, from the first, unless a part was left out for which an empty reply had room."""
    budget = Budget.of(max_tokens)
    whole = reply_keeping([*parts, *extras])
    if (share := budget.share_of(whole)) >= 1:
        return whole
    _require_room(budget, empty := reply_keeping([]))
    empty_size = _size(empty)
    kept: list[T] = []
    sizes_alone: dict[int, Budget] = {}

    def size_alone(index: int) -> Budget:
        if index not in sizes_alone:
            sizes_alone[index] = _size(reply_keeping([parts[index]]))
        return sizes_alone[index]

    def take_from_first(wanted: Sequence[T], guess: int = 1) -> int:
        count = budget.most_parts(lambda count: reply_keeping([*kept, *wanted[:count]]), len(wanted), guess)
        kept.extend(wanted[:count])
        return count

    waiting, guess = list(range(len(parts))), int(share * len(parts))
    while (taken := take_from_first([parts[index] for index in waiting], guess)) < len(waiting):
        missed, used = size_alone(waiting[taken]), _size(reply_keeping(kept))
        # What a reply of one part may measure, for that part to fit beside those kept.
        room = Budget(budget.tokens - used.tokens + empty_size.tokens, budget.bytes - used.bytes + empty_size.bytes)
        if kept and missed.bytes <= room.bytes:
            room = Budget(min(room.tokens, missed.tokens - _SAME_SIZE_TOKENS), room.bytes)
        passed, later, guess = waiting[taken], waiting[taken + 1 :], 1
        waiting = [index for index in later if _within(size_alone(index), room)]
        if extras and any(_within(size_alone(index), budget) for index in {passed, *later}.difference(waiting)):
            extras = ()
    take_from_first(extras)
    return reply_keeping(kept)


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
    written = _written(reply)
    return Budget(count_tokens(written), len(written.encode()))


def _within(size: Budget, room: Budget) -> bool:
    return size.tokens <= room.tokens and size.bytes <= room.bytes


def _require_room(budget: Budget, empty: Reply) -> None:
    needed = _size(empty)
    if needed.bytes > budget.bytes:
        raise TooLarge(
            f"scope: a reply repeats it, and may have at most {budget.bytes:,} bytes. Name fewer, or use *.",
            field="scope",
        )
    if needed.tokens > budget.tokens:
        raise InvalidArgument(f"max_tokens: even an empty reply takes {needed.tokens}. Allow more.", field="max_tokens")
