"""What the three saving operations share."""

from datetime import date
from typing import Any, Literal

from pgrecall.operations.arguments import Arguments, RequestId, Scope
from pgrecall.operations.replies import Reply
from pgrecall.service import Caller
from pgrecall.text.passages import split_text
from pgrecall.text.time_phrases import resolve_phrases

Action = Literal["store", "supersede", "backfill", "nochange"]
Piece = dict[str, Any]


class WriteArguments(Arguments):
    scope: Scope = "global"
    request_id: RequestId = None


class WriteReply(Reply):
    indexed: bool
    """False: stored and findable by its words, with the embedding to follow."""


def dated_pieces(words: str, said_on: date) -> list[Piece]:
    return [{"text": piece, "dates": dates_in(piece, said_on)} for piece in split_text(words)]


def dates_in(words: str, said_on: date) -> list[dict[str, str]] | None:
    phrases = resolve_phrases(words, said_on)
    return [{"phrase": p.phrase, "first": p.first.isoformat(), "last": p.last.isoformat()} for p in phrases] or None


async def index(caller: Caller, outcome: dict[str, Any]) -> bool:
    return caller.waits_for_embedding and await caller.service.indexer.index_write(
        outcome["scope_id"], outcome["memory_ids"], caller.live_model_id
    )
