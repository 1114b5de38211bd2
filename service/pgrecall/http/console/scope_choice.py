"""The first step of a page that is about one scope."""

from pgrecall.http.console.visit import Visit
from pgrecall.operations.memory_status import memory_status


async def scope_choice(visit: Visit) -> tuple[str, list[str]]:
    """The scope that was asked for, or else the only one that there is, or else none. Then some to choose from."""
    if scope := visit.query.get("scope", "").strip() or visit.caller.only_scope:
        return scope, []
    known = (await memory_status(visit.caller, {})).scopes
    return (known[0], []) if len(known) == 1 else ("", known)
