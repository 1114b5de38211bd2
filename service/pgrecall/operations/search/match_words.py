from pgrecall.database.calls import private_call
from pgrecall.operations.contract.arguments import Arguments, Query, Scopes
from pgrecall.operations.contract.operation import operation
from pgrecall.operations.contract.replies import Reply
from pgrecall.service import Caller

_MATCHING = private_call("SELECT memory_private.matching_words(:agent, :scope, :query, :written)")


class WordsArguments(Arguments):
    query: Query
    scope: Scopes
    written: list[str]


class WordsReply(Reply):
    matching: list[str]


@operation("read", query="kayaks", scope="project:demo", written=["Kayak", "boathouse"])
async def match_words(caller: Caller, arguments: WordsArguments) -> WordsReply:
    """Which of these written words a search takes for one of the query's. The console marks them."""
    return WordsReply(matching=await caller.database.value(_MATCHING, **arguments.model_dump(), agent=caller.name))
