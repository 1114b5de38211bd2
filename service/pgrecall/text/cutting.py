"""Cuts each kind of memory into the passages that SQL indexes. A change here needs a text rebuild."""

from datetime import date
from typing import NotRequired, TypedDict

from pydantic import BaseModel

from pgrecall.text.blobs import without_blobs
from pgrecall.text.markdown import Document, parse_document
from pgrecall.text.passages import split_text
from pgrecall.text.time_phrases import resolve_phrases


class ResolvedPhrase(TypedDict):
    phrase: str
    first: str
    last: str


class Passage(TypedDict):
    text: str
    context: NotRequired[str | None]
    dates: NotRequired[list[ResolvedPhrase] | None]
    status: NotRequired[str | None]


class StoredText(BaseModel, extra="allow", defer_build=True):
    """What a memory's passages are cut from. Any other field is kept as it came."""

    kind: str
    session_date: date | None
    path: str | None
    subject: str | None
    predicate: str | None
    object: str | None
    text: str | None


def passages_of(memory: StoredText) -> list[Passage]:
    # Only a document can be undated, and its passages do not depend on its date.
    words, day = memory.text or "", memory.session_date or date.min
    match memory.kind:
        case "fact":
            return fact_passages(memory.subject or "", memory.predicate or "", memory.object, memory.text)
        case "entry":
            return entry_passages(words, day)
        case "document":
            return document_passages(parse_document(memory.path or "", words, day=day))
    return turn_passages(words, day)


def fact_passages(subject: str, predicate: str, value: str | None, statement: str | None) -> list[Passage]:
    """A fact that ends a value has none, unless a statement says why."""
    if not (value or statement):
        return []
    words = f"{subject} {predicate.replace('_', ' ')}: {value or 'ended'}\n{statement or ''}"
    return [{"text": part} for part in split_text(without_blobs(words))]


def entry_passages(statement: str, said_on: date) -> list[Passage]:
    """An entry is shown whole through its first passage, which therefore holds all its dates."""
    first, *rest = split_text(without_blobs(statement))
    return [{"text": first, "dates": dates_in(statement, said_on)}, *(Passage(text=part) for part in rest)]


def document_passages(document: Document) -> list[Passage]:
    return [
        {"text": passage.text, "context": passage.context or None, "status": document.status}
        for passage in document.passages
    ]


def turn_passages(words: str, said_on: date) -> list[Passage]:
    return [{"text": part, "dates": dates_in(part, said_on)} for part in split_text(without_blobs(words))]


def dates_in(words: str, said_on: date) -> list[ResolvedPhrase] | None:
    phrases = resolve_phrases(words, said_on)
    return [
        ResolvedPhrase(phrase=p.phrase, first=p.first.isoformat(), last=p.last.isoformat()) for p in phrases
    ] or None
