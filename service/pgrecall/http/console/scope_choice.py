"""The scope that a page is about."""

from pgrecall.http.console.visit import Visit
from pgrecall.operations.contract.filters import HistoryArguments
from pgrecall.operations.memory_status import memory_status
from pgrecall.operations.search.warnings import empty_scopes_message


async def scope_choice(visit: Visit, *, to_write: bool = False) -> tuple[str, list[str]]:
    """The scope that was asked for, or else the only one that there is, or else none. Then some to choose from."""
    if scope := visit.query.get("scope", "").strip() or visit.caller.only_scope:
        return scope, []
    known = (await memory_status(visit.caller, {})).scopes
    if to_write and visit.sign_in:
        # A scope that the key was granted by name may hold nothing yet.
        named = [pattern for pattern in visit.sign_in.writes_in if not pattern.endswith("*")]
        known = sorted({*filter(visit.may_write_in, known), *named})
    return (known[0], []) if len(known) == 1 else ("", known)


async def why_empty(visit: Visit, scope: str) -> str | None:
    """A misspelt scope holds nothing, which a page must not present as "nothing to do"."""
    return await empty_scopes_message(visit.caller, HistoryArguments(scope=scope).scope, ())
