from pgrecall.database.calls import private_call
from pgrecall.service import Caller

_MATCHING = private_call("SELECT memory_private.matching_words(:agent, :scope, :query, :written)")


async def matching_words(caller: Caller, scope: str, query: str, written: list[str]) -> set[str]:
    """Which of these written words a search takes for one of the query's. The console marks them."""
    asked = {"agent": caller.name, "scope": scope, "query": query, "written": written}
    return set(await caller.service.limited.value(_MATCHING, **asked))
