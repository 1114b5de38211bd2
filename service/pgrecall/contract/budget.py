"""Fits a reply to a number of tokens."""

from bisect import bisect_left
from collections.abc import Callable
from typing import TypeVar

from pgrecall.contract.replies import Reply
from pgrecall.errors import InvalidArgument
from pgrecall.text.tokens import count_tokens

R = TypeVar("R", bound=Reply)

# Under the cap that MCP clients put on a reply.
DEFAULT_MAX_TOKENS = 16_000


def largest_that_fits(reply_keeping: Callable[[int], R], parts: int, max_tokens: int, *, at_least: int = 0) -> R:
    """`reply_keeping(n)` is the reply made of the n parts that matter most. Paging needs `at_least` one, to advance."""

    def overflows(reply: R) -> bool:
        written = reply.as_json()
        # A token is at least a byte, so a short reply needs no counting.
        return len(written.encode()) > max_tokens and count_tokens(written) > max_tokens

    if not overflows(whole := reply_keeping(parts)):
        return whole
    kept = bisect_left(range(parts), True, key=lambda count: overflows(reply_keeping(count))) - 1
    if kept < 0 and not at_least:
        needed = count_tokens(reply_keeping(0).as_json())
        raise InvalidArgument(f"max_tokens: even an empty reply takes {needed}. Allow more.")
    return reply_keeping(max(kept, at_least))
