"""What the three saving operations share."""

from datetime import date
from typing import Any, Literal

from pgrecall.operations.arguments import Arguments, RequestId, Scope
from pgrecall.operations.replies import Reply
from pgrecall.service import Caller
from pgrecall.text.markdown import Document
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


def fact_pieces(subject: str, predicate: str, value: str | None, statement: str | None) -> list[Piece]:
    """A fact that ends a value has none."""
    words = f"{subject} {predicate.replace('_', ' ')}: {value}\n{statement or ''}" if value else ""
    return [{"text": piece} for piece in split_text(words)]


def entry_pieces(statement: str, said_on: date) -> list[Piece]:
    """An entry is shown whole through its first passage, which therefore holds all its dates."""
    first, *rest = split_text(statement)
    return [{"text": first, "dates": dates_in(statement, said_on)}, *({"text": piece} for piece in rest)]


def document_pieces(document: Document) -> list[Piece]:
    return [{"text": passage.text, "context": passage.context or None} for passage in document.passages]


def dated_pieces(words: str, said_on: date) -> list[Piece]:
    return [{"text": piece, "dates": dates_in(piece, said_on)} for piece in split_text(words)]


def dates_in(words: str, said_on: date) -> list[dict[str, str]] | None:
    phrases = resolve_phrases(words, said_on)
    return [{"phrase": p.phrase, "first": p.first.isoformat(), "last": p.last.isoformat()} for p in phrases] or None


async def index(caller: Caller, outcome: dict[str, Any]) -> bool:
    return await caller.service.indexer.index_write(outcome["scope_id"], outcome["memory_ids"], caller.live_model_id)
