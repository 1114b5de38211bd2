import asyncio
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Annotated, Protocol

from pydantic import Field

from pgrecall.operations.contract.arguments import Arguments, Label, MaxTokens, Query, Scope
from pgrecall.operations.contract.budget import all_that_fit, replies_in_text, replies_within
from pgrecall.operations.contract.lines import Style, joined
from pgrecall.operations.contract.operation import operation
from pgrecall.operations.contract.paths import NamedFile
from pgrecall.operations.contract.replies import Reply
from pgrecall.operations.contract.times import local_day
from pgrecall.operations.get_context import ContextArguments, get_context, headings
from pgrecall.operations.search.hits import GAP, Hit, hits_of
from pgrecall.operations.search.lines import found_as_text
from pgrecall.operations.search.query import Search, search_call
from pgrecall.operations.search.rows import HitRow
from pgrecall.operations.search.seats import written_hit
from pgrecall.service import Caller

_RECALL = search_call(
    "memory_private.recall_unasked(:query, :vector, asked.filters, asked.options, asked.question, :own_path)",
    columns="ordinality, part, times_bar, (line).*",
)
# Clients cut what a hook adds at 10,000 characters or bytes.
MOST_BYTES = 9000
# A shorter prompt, such as "run the tests", has been said in many conversations, and means something else in each.
_SHORTEST_FOR_CHAT = 24
_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")


class _Row(HitRow, Protocol):
    part: int
    times_bar: float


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
    """Lines as `format: "text"` writes them, with short ids and no writers. Empty if there is nothing to add."""
    ids: list[str]
    """The memories in `text`."""
    passages: list[str]
    """Each part of them, as `id:position`. Another section of a document may still be recalled later."""
    files: list[NamedFile]
    """The files and folders that those memories take to exist."""

    def as_text(self) -> str:
        return self.text

    def shown(self) -> Iterator[str | None]:
        yield from self.ids


@operation("read", query="Book the ferry for Mira's kayak trip", scope="project:demo")
async def recall_unasked(caller: Caller, arguments: UnaskedArguments) -> UnaskedReply:
    """What a hook adds to a conversation: the few memories that closely match a prompt and were not shown before, or
    nothing. It is stricter than search_memory, and runs no reranker or evidence pass."""
    scope = ",".join(caller.with_global(arguments.scope))
    with replies_in_text(Style(brief_in=arguments.scope, with_writers=False)), replies_within(MOST_BYTES):
        if arguments.query is None:
            return await _briefing(caller, scope, arguments)
        prompt, own_path = arguments.query, arguments.own_path
        searches = [_search(caller, scope, prompt, own_path, with_chat=len(prompt) >= _SHORTEST_FOR_CHAT)]
        if question := _question_within(prompt):
            # Without chat, where a question such as "Can you take a look at this?" has been asked of other things.
            searches.append(_search(caller, scope, question, own_path, with_chat=False))
        closer = max(await asyncio.gather(*searches), key=lambda rows: max((row.times_bar for row in rows), default=0))
        shown = set(arguments.shown)
        rows = [row for row in closer if not _was_shown(row, shown)]

        def reply_keeping(parts: Collection[int]) -> UnaskedReply:
            return unasked_reply(hits_of(list({_passage(row): row for row in rows if row.part in parts}.values())))

        def written(part: int, kept: Collection[int]) -> str:
            there = {_passage(row) for row in rows if row.part in kept}
            added = [row for row in rows if row.part == part and _passage(row) not in there]
            return "".join(written_hit(hit, hit.scope) for hit in _without_scores(hits_of(added)))

        return all_that_fit(reply_keeping, sorted({row.part for row in rows}), written, arguments.max_tokens)


async def _briefing(caller: Caller, scope: str, sent: UnaskedArguments) -> UnaskedReply:
    whole = await get_context.run(caller, ContextArguments(scope=scope, max_tokens=sent.max_tokens))
    shown = set(sent.shown)
    leading, others = (
        [hit for hit in hits if not all(_was_shown(row, shown) or _passage(row) + GAP in shown for row in hit.rows)]
        for hits in whole.sections
    )
    reply = unasked_reply(leading + others)
    if reply.ids:
        lines = found_as_text(others, pins=leading, headings=headings(leading, others))
        reply.text = joined(lines, "There is more: use search_memory." if whole.truncated else None)
    # A prompt may yet need the whole of what was only begun here.
    notes = [row for hit in others for row in hit.rows if row.reason == "recent" and hit.kind not in ("fact", "entry")]
    begun = {_passage(row) for row in notes if GAP in (row.text or "")}
    reply.passages = [passage + GAP if passage in begun else passage for passage in reply.passages]
    return reply


def _question_within(prompt: str) -> str | None:
    """The longest, if there is more to the prompt. The sentences around a question hide what answers it."""
    sentences = [sentence.strip() for sentence in _BETWEEN_SENTENCES.split(prompt) if sentence.strip()]
    questions = [sentence for sentence in sentences if sentence.endswith(("?", "？", "؟"))]
    return max(questions, key=len) if questions and sentences[1:] else None


async def _search(caller: Caller, scope: str, query: str, own_path: str | None, *, with_chat: bool) -> Sequence[_Row]:
    options: dict[str, object] = {} if with_chat else {"kinds": ["fact", "entry", "document"]}
    search = Search(caller, scope, query, local_day(None, "UTC"), options, needs_model=False)
    return await search.rows(_RECALL, own_path=own_path)


def _was_shown(row: HitRow, shown: set[str]) -> bool:
    return any(f"{same}:{row.position}" in shown for same in (row.id, *(row.repeats or ())))


def _passage(row: HitRow) -> str:
    return f"{row.id}:{row.position}"


def _without_scores(hits: Sequence[Hit]) -> Sequence[Hit]:
    for hit in hits:
        hit.score_parts = None
    return hits


def _named_files(hits: Sequence[Hit]) -> list[NamedFile]:
    rows = [row for hit in hits for row in hit.rows]
    return [NamedFile(id=row.id, scope=row.scope, path=path) for row in rows for path in row.files or ()]


def unasked_reply(hits: Sequence[Hit]) -> UnaskedReply:
    quoted = [f"{hit.newer.id}:1" for hit in hits if hit.newer and hit.newer.text]
    passages = list(dict.fromkeys([*(_passage(row) for hit in hits for row in hit.rows), *quoted]))
    ids = list(dict.fromkeys(passage.partition(":")[0] for passage in passages))
    return UnaskedReply(
        text=found_as_text(_without_scores(hits)) if hits else "", ids=ids, passages=passages, files=_named_files(hits)
    )
