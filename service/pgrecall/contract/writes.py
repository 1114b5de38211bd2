"""What the three saving operations share."""

from typing import Any, Literal

from pgrecall.contract.arguments import Arguments, RequestId, Scope
from pgrecall.contract.replies import Reply
from pgrecall.service import Caller

Action = Literal["store", "supersede", "backfill", "nochange"]


class WriteArguments(Arguments):
    scope: Scope = "global"
    request_id: RequestId = None


class WriteReply(Reply):
    indexed: bool
    """False: stored and findable by its words, with the embedding to follow."""


async def index(caller: Caller, outcome: dict[str, Any]) -> bool:
    return await caller.service.indexer.index_write(outcome["scope_id"], outcome["memory_ids"], caller.live_model_id)
