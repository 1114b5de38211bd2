import asyncio
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Annotated

from pydantic import Field

from pgrecall.contract.arguments import Arguments, Label, MaxTokens, Query, Scope
from pgrecall.contract.budget import all_that_fit, replies_in_text, replies_within
from pgrecall.contract.lines import joined
from pgrecall.contract.operation import operation
from pgrecall.contract.replies import Reply
from pgrecall.contract.times import local_day
from pgrecall.errors import ModelUnavailable
from pgrecall.operations.get_context import ContextArguments, get_context
from pgrecall.search.hits import Hit, hits_of
from pgrecall.search.lines import found_as_text
from pgrecall.search.query import Search
from pgrecall.search.rows import HitRow
from pgrecall.service import Caller

# Clients cut what a hook adds at 10,000 characters or bytes.
_MOST_BYTES = 9000
_MOST_MATCHES = 4
# Nobody asked, so a match must pass search_memory's bar by this factor, and have this share of the closest's closeness.
_BAR_FACTOR = 1.2
_SHARE_OF_CLOSEST = 0.7
# A shorter prompt, such as "run the tests", has been said in many conversations, and means something else in each.
_SHORTEST_FOR_CHAT = 24
_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")


class UnaskedArguments(Arguments):
    scope: Scope = "global"
    """global is read too, if the caller may."""
    query: Query | None = None
    """The user's prompt. With none, the reply is get_context's briefing."""
    shown: Annotated[list[Label], Field(max_length=5000)] = Field(default_factory=list)
    """The `passages` of this conversation's earlier replies."""
    own_path: Annotated[str | None, Field(max_length=512)] = None
    """Where this conversation is saved. Its turns are left out."""
    max_tokens: MaxTokens = 600


class UnaskedReply(Reply):
    text: str
    """Lines as `format: "text"` writes them. Empty if there is nothing to add."""
    ids: list[str]
    """The memories in `text`."""
    passages: list[str]
    """Each part of them, as `id:position`. Another section of a document may still be recalled later."""

    def as_text(self) -> str:
        return self.text

    def shown(self) -> Iterator[str | None]:
        yield from self.ids


@operation("read", query="Book the ferry for Mira's kayak trip", scope="project:demo")
async def recall_unasked(caller: Caller, arguments: UnaskedArguments) -> UnaskedReply:
    """What a hook adds to a conversation: the few memories that closely match a prompt and were not shown before, or
    nothing. It is stricter than search_memory, and runs no reranker or evidence pass."""
    scope = ",".join(await caller.with_global(arguments.scope))
    with replies_in_text(), replies_within(_MOST_BYTES):
        if arguments.query is None:
            return await _briefing(caller, scope, arguments)
        searches = [_search(caller, scope, arguments.query, with_chat=len(arguments.query) >= _SHORTEST_FOR_CHAT)]
        if question := _question_within(arguments.query):
            # Without chat, where a question such as "Can you take a look at this?" has been asked of other things.
            searches.append(_search(caller, scope, question, with_chat=False))
        results = await asyncio.gather(*searches)
        rows = max(([row for row in found if not _is_own(row, arguments)] for found in results), key=_closest)
        parts = _worth_showing(rows, set(arguments.shown))

        def reply_keeping(kept: Sequence[int]) -> UnaskedReply:
            wanted = {_passage(row) for place in kept for row in parts[place]}
            return _reply(hits_of([row for row in rows if _passage(row) in wanted]))

        return all_that_fit(reply_keeping, range(len(parts)), arguments.max_tokens)


async def _briefing(caller: Caller, scope: str, sent: UnaskedArguments) -> UnaskedReply:
    whole = await get_context.run(caller, ContextArguments(scope=scope, max_tokens=sent.max_tokens))
    shown = set(sent.shown)
    hits = [hit for hit in (*whole.facts, *whole.memories) if not all(_was_shown(row, shown) for row in hit.rows)]
    reply = _reply(sorted(hits, key=lambda hit: not hit.pinned))
    if hits and whole.truncated:
        reply.text = joined(reply.text, "There is more: use search_memory.")
    return reply


def _question_within(prompt: str) -> str | None:
    """The longest, if there is more to the prompt. The sentences around a question hide what answers it."""
    sentences = [sentence.strip() for sentence in _BETWEEN_SENTENCES.split(prompt) if sentence.strip()]
    questions = [sentence for sentence in sentences if sentence.endswith(("?", "？", "؟"))]
    return max(questions, key=len) if questions and sentences[1:] else None


async def _search(caller: Caller, scope: str, query: str, *, with_chat: bool) -> list[HitRow]:
    # The best score may be that of the prompt itself, once captured, so none counts as weak beside it.
    options: dict[str, object] = {"ranked_by": "score", "explain": True, "include_weak": True}
    if not with_chat:
        options["kinds"] = ["fact", "entry", "document"]
    search = await Search.prepare(caller, scope, query, local_day(None, "UTC"), options)
    with suppress(ModelUnavailable):
        search = await search.embedded()
    return [row for row in await search.run() if row.hit]


def _worth_showing(rows: Sequence[HitRow], shown: set[str]) -> list[list[HitRow]]:
    """The closest matches, each turn with the one that answers it. A prompt that is repeated brings no weaker ones."""
    least = max(_BAR_FACTOR, _SHARE_OF_CLOSEST * _closest(rows))
    close = sorted((row for row in rows if _times_the_bar(row) >= least), key=_times_the_bar, reverse=True)
    turns = {(row.hit, row.position): row for row in rows if row.kind == "conversation"}
    parts = ((row, turns.get((row.hit, row.position + 1))) for row in close[:_MOST_MATCHES])
    return [[row for row in part if row and not _was_shown(row, shown)] for part in parts]


def _closest(rows: Sequence[HitRow]) -> float:
    return max(map(_times_the_bar, rows), default=0)


def _times_the_bar(row: HitRow) -> float:
    parts = row.score_parts
    return parts["closeness"] / max(parts["bar"], 0.01) if parts else 0


def _is_own(row: HitRow, sent: UnaskedArguments) -> bool:
    return (row.kind, row.note_path) == ("conversation", sent.own_path)


def _was_shown(row: HitRow, shown: set[str]) -> bool:
    return any(f"{same}:{row.position}" in shown for same in (row.id, *(row.repeats or ())))


def _passage(row: HitRow) -> str:
    return f"{row.id}:{row.position}"


def _reply(hits: Sequence[Hit]) -> UnaskedReply:
    for hit in hits:
        hit.score_parts = None
    quoted = [f"{hit.newer.id}:1" for hit in hits if hit.newer and hit.newer.text]
    passages = list(dict.fromkeys([*(_passage(row) for hit in hits for row in hit.rows), *quoted]))
    ids = list(dict.fromkeys(passage.partition(":")[0] for passage in passages))
    return UnaskedReply(text=found_as_text(hits) if hits else "", ids=ids, passages=passages)
