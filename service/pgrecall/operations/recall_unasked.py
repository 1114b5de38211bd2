import asyncio
from collections.abc import Iterator, Sequence
from types import SimpleNamespace
from typing import Annotated, Any, cast

from pydantic import Field

from pgrecall.operations.contract.arguments import Arguments, Label, MaxTokens, Query, Scope
from pgrecall.operations.contract.budget import all_that_fit, replies_in_text, replies_within
from pgrecall.operations.contract.lines import Style, joined
from pgrecall.operations.contract.operation import operation
from pgrecall.operations.contract.paths import NamedFile
from pgrecall.operations.contract.replies import Reply
from pgrecall.operations.contract.times import Moment, instant, local_day
from pgrecall.operations.get_context import ContextArguments, get_context, headings
from pgrecall.operations.search.hits import GAP, Hit, hits_of
from pgrecall.operations.search.lines import found_as_text
from pgrecall.operations.search.query import Search, search_call
from pgrecall.operations.search.rows import HitRow
from pgrecall.operations.search.seats import written_hit
from pgrecall.service import Caller
from pgrecall.text.excerpts import excerpt, sentences_of

_RECALL = search_call(
    "memory_private.recall_unasked("
    ":query, :vector, asked.filters, asked.options, asked.question, :own_path, CAST(:own_since AS timestamptz))"
)
# Clients cut what a hook adds at 10,000 characters or bytes.
MOST_BYTES = 9000
# In a long prompt, the request comes before or after what was pasted.
_CHARACTERS_AT_EACH_END = 300
# How many characters are given of a match, and of a turn that only comes with one.
_LONGEST = {"fact": 800, "entry": 800, "conversation": 400, "document": 200}
_LONGEST_CONTEXT = 200


class UnaskedArguments(Arguments):
    scope: Scope = "global"
    """global is read too, if the caller may."""
    query: Query | None = None
    """The user's prompt. With none, the reply is get_context's briefing."""
    shown: Annotated[list[Label], Field(max_length=5000)] = Field(default_factory=list)
    """The `passages` of this conversation's earlier replies."""
    own_path: Annotated[str | None, Field(max_length=512)] = None
    """Where this conversation is saved. Its turns are left out."""
    own_since: Moment | None = None
    """When it was last compacted. Its turns from before then are not left out."""
    asked_at: Moment | None = None
    """What time phrases in the prompt count from, such as the user's date. Default: today in UTC."""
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
        prompt, shown = arguments.query.strip(), set(arguments.shown)
        found = await asyncio.gather(*(_search(caller, scope, arguments, *each) for each in _queries(prompt).items()))
        new = [row for row in max(found, key=_worth) if not _was_shown(row, shown)]
        matched = {row.score for row in new if row.reason != "context"}
        hits = hits_of([_shortened(row, prompt) for row in new if row.score in matched])
        said = {passage.partition(":")[0] for passage in shown if GAP not in passage} | {row.id for row in new}
        for hit in hits:
            if hit.newer and hit.newer.id in said:
                hit.newer.text = None
        return all_that_fit(
            lambda kept: unasked_reply([hits[place] for place in sorted(kept)]),
            range(len(hits)),
            lambda place, _: written_hit(hits[place], arguments.scope),
            arguments.max_tokens,
        )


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


def _queries(prompt: str) -> dict[str, bool]:
    """What is searched for, each with whether chat may answer it."""
    queries = {prompt: True}
    if len(prompt) > 2 * _CHARACTERS_AT_EACH_END:
        queries[f"{prompt[:_CHARACTERS_AT_EACH_END]}\n{prompt[-_CHARACTERS_AT_EACH_END:]}"] = True
    # The sentences around a question hide what answers it. In chat, "Can you take a look?" was asked of other things.
    if questions := [sentence for sentence in sentences_of(prompt) if sentence.endswith(("?", "？", "؟"))]:
        queries.setdefault(max(questions, key=len), False)
    return queries


async def _search(caller: Caller, scope: str, sent: UnaskedArguments, query: str, with_chat: bool) -> Sequence[HitRow]:
    options: dict[str, object] = {} if with_chat else {"kinds": ["fact", "entry", "document"]}
    search = Search(caller, scope, query, local_day(sent.asked_at, "UTC"), options, needs_model=False)
    return await search.rows(_RECALL, own_path=sent.own_path, own_since=instant(sent.own_since, "UTC"))


def _worth(rows: Sequence[HitRow]) -> tuple[bool, float]:
    return max(((row.kind != "document", row.score or 0) for row in rows), default=(False, 0))


def _shortened(row: HitRow, prompt: str) -> HitRow:
    fields = cast(Any, row)._asdict()
    longest, about = (_LONGEST_CONTEXT, "") if row.reason == "context" else (_LONGEST[row.kind], prompt)
    for field in ("text", "object"):
        fields[field] = fields[field] and excerpt(fields[field], about, longest)
    if row.kind == "conversation":  # Each stands alone, and marks its own gaps.
        words = f"{'' if row.is_first else GAP}{fields['text'] or ''}{'' if row.is_last else GAP}"
        fields |= {"text": words.replace(GAP * 2, GAP), "is_first": True, "is_last": True}
    fields["dates"] = [found for found in row.dates or () if found["phrase"] in f"{fields['text']} {fields['object']}"]
    return cast(HitRow, SimpleNamespace(**fields))


def _was_shown(row: HitRow, shown: set[str]) -> bool:
    return any(f"{same}:{row.position}" in shown for same in (row.id, *(row.repeats or ())))


def _passage(row: HitRow) -> str:
    return f"{row.id}:{row.position}"


def _named_files(hits: Sequence[Hit]) -> list[NamedFile]:
    rows = [row for hit in hits for row in hit.rows]
    return [NamedFile(id=row.id, scope=row.scope, path=path) for row in rows for path in row.files or ()]


def unasked_reply(hits: Sequence[Hit]) -> UnaskedReply:
    quoted = [f"{hit.newer.id}:1" for hit in hits if hit.newer and hit.newer.text]
    passages = list(dict.fromkeys([*(_passage(row) for hit in hits for row in hit.rows), *quoted]))
    ids = list(dict.fromkeys(passage.partition(":")[0] for passage in passages))
    return UnaskedReply(text=found_as_text(hits) if hits else "", ids=ids, passages=passages, files=_named_files(hits))
