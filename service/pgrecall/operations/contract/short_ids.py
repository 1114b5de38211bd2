"""Lets every operation take the beginning of an id, which is all that some lines of text give."""

import re
from collections.abc import Iterator

from pgrecall.database.calls import private_call
from pgrecall.operations.contract.arguments import Arguments
from pgrecall.operations.contract.lines import SHORT_ID
from pgrecall.service import Caller

_WHOLE_ID = private_call("""
    SELECT short, memory_private.whole_id(:agent, short) AS whole FROM unnest(CAST(:ids AS text[])) AS short
""")
_NAMING_MEMORIES = ("id", "ids", "other", "others", "replaces", "if_current", "keep")
_SHORT = re.compile(f"[0-9a-f]{{{SHORT_ID},19}}")


async def complete_ids(caller: Caller, arguments: Arguments) -> None:
    """One that begins no id is left as it is, for the operation to refuse."""
    places = list(_places(arguments))
    sent = (each for _, _, value in places for each in ([value] if isinstance(value, str) else value))
    if not (short := set(filter(_SHORT.fullmatch, sent))):
        return
    await caller.confirm()
    whole = {
        row.short: row.whole for row in await caller.service.limited.rows(_WHOLE_ID, agent=caller.name, ids=[*short])
    }
    for holder, name, value in places:
        setattr(holder, name, whole.get(value, value) if isinstance(value, str) else [whole.get(v, v) for v in value])


def _places(arguments: Arguments) -> Iterator[tuple[Arguments, str, str | list[str]]]:
    for name, value in arguments:
        if name in _NAMING_MEMORIES and value:
            yield arguments, name, value
        elif name == "items":
            for item in value:
                yield from _places(item)
