"""Searching, and browsing when there is no query."""

from dataclasses import dataclass

from markupsafe import Markup

from pgrecall.errors import InvalidArgument, PgrecallError
from pgrecall.http.console.explaining import reasons_for
from pgrecall.http.console.finding import UNBUDGETED, agents_text, explained, matching_rows, search_of, selection_of
from pgrecall.http.console.matching import marked, words_in
from pgrecall.http.console.visit import Answer, Visit, page
from pgrecall.operations.list_memories import list_memories
from pgrecall.operations.search.hits import Hit, stored_text, turns_of, unbroken_runs
from pgrecall.operations.search.match_words import matching_words
from pgrecall.operations.search.rows import HitRow, best_of
from pgrecall.operations.search_memory import SearchRefusal
from pgrecall.text.hidden import revealed

# Counting judges each memory's validity, so a page stops early.
_MOST_COUNTED = 1000
_MOST_WORDS_NAMED = 8


@dataclass(frozen=True)
class Result:
    hit: Hit
    ids: list[str]
    """What ticking it selects. Of a conversation, those are the turns that are shown."""
    title: Markup
    excerpts: list[tuple[str | None, Markup]]
    """Each with its speaker."""
    reasons: list[str]


@page("/memories")
async def memories(visit: Visit) -> Answer:
    try:
        if visit.query.get("mode", "") not in ("", "meaning", "words"):
            raise InvalidArgument("mode: must be meaning or words.", field="mode")
        # A search never finds what is retired, so there the words filter the list.
        if visit.query.given("q") and not visit.query.is_on("retired"):
            return await _search(visit, by_words=visit.query.get("mode") == "words")
        sent = selection_of(visit.query) | visit.query.given("cursor") | {"count_up_to": _MOST_COUNTED + 1}
        listing = await list_memories(visit.caller, sent | UNBUDGETED)
        return visit.render("browse.html", listing=listing, most=_MOST_COUNTED)
    except PgrecallError as error:
        return visit.render("memories.html", error=error)


async def _search(visit: Visit, *, by_words: bool, no_model: bool = False) -> Answer:
    operation, sent = search_of(visit.query, by_words=by_words)
    found = await explained(visit.caller, operation, sent)
    if isinstance(found, SearchRefusal):
        return await _search(visit, by_words=True, no_model=True)
    matches = [hit for hit in found.hits if hit.reason != "evidence"]
    written = words_in(text for hit in matches for text in _texts(hit))
    asked = operation.arguments.parse(sent)
    matching = await matching_words(visit.caller, asked.scope, asked.query, written)
    return visit.render(
        "search.html",
        found=found,
        results=[_result(hit, matching) for hit in sorted(matches, key=lambda hit: -(hit.score or 0))],
        operation=operation.name,
        agent_text=await agents_text(visit.caller, operation, sent, found),
        by_words=by_words,
        no_model=no_model,
    )


def _title(hit: Hit) -> str:
    if hit.kind == "fact":
        return f"{hit.subject} · {hit.predicate} · {hit.object}"
    return revealed(stored_text(hit.rows)) if hit.kind == "entry" else hit.title or hit.note_path or hit.id


def _shown_rows(hit: Hit) -> list[HitRow]:
    return list(matching_rows(hit)) or [best_of(hit.rows)]


def _passages(hit: Hit) -> list[tuple[str | None, str]]:
    if hit.kind == "conversation":
        runs = unbroken_runs(_shown_rows(hit))
        return [(revealed(speaker), revealed(words)) for run in runs for speaker, words in turns_of(run)]
    if hit.kind == "document":
        return [(None, revealed(stored_text([best_of(hit.rows)])))]
    return [(None, hit.statement)] if hit.statement else []


def _texts(hit: Hit) -> list[str]:
    return [_title(hit), *(text for passage in _passages(hit) for text in passage if text)]


def _result(hit: Hit, matching: set[str]) -> Result:
    own_words = {word.casefold(): word for word in words_in(_texts(hit)) if word in matching}
    return Result(
        hit,
        ids=list(dict.fromkeys(row.id for row in _shown_rows(hit))),
        title=marked(_title(hit), matching),
        excerpts=[(speaker, marked(words, matching)) for speaker, words in _passages(hit)],
        reasons=reasons_for(hit, list(own_words.values())[:_MOST_WORDS_NAMED]),
    )
