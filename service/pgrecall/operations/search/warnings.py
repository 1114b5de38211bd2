"""What a search warns of: an empty scope, which is often a mistyped one, and words too common to search in full."""

from collections.abc import Sequence

from pgrecall.database.calls import private_call
from pgrecall.operations.search.rows import HitRow
from pgrecall.service import Caller

_EMPTY_SCOPES = private_call("SELECT * FROM memory_private.empty_scopes(:agent, :scope)")
_MOST_NAMED = 3


async def empty_scopes_message(caller: Caller, scope: str, found: Sequence[HitRow]) -> str | None:
    """For a read that is not a Search, which is told with its hits. It asks only if a named scope gave nothing."""
    if found and not set(scope.split(",")) - {"global", "*"} - {row.scope for row in found}:
        return None
    ((empty, others),) = await caller.database.rows(_EMPTY_SCOPES, agent=caller.name, scope=scope)
    return message_about(empty, others)


def message_about(empty: list[str], others: list[str]) -> str | None:
    if not empty:
        return None
    if empty == ["*"]:
        return "Every scope that you may read is empty."
    message = f"The scopes {_named(empty)} are empty." if empty[1:] else f"The scope {_named(empty)} is empty."
    return f"{message} There is memory in {', '.join(others)}." if others else message


def common_words_message(words: Sequence[str]) -> str | None:
    return f"Too common to search in full, so older matches may be missed: {_named(words)}." if words else None


def _named(names: Sequence[str]) -> str:
    return ", ".join(names[:_MOST_NAMED]) + (f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else "")
