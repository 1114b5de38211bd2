# Written by `make client`. Do not edit.
"""What each operation replies."""

from __future__ import annotations

from datetime import date as date_aliased
from typing import Any, Literal

from pydantic import AwareDatetime, Field

from pgrecall_client._types import Model


class AddedAgent(Model):
    ok: Literal[True] = True
    name: str
    key: str
    """It cannot be shown again."""

    warnings: list[str] | None = None
    """Where the rights are not what they may seem, as when it was granted to read a scope that it also writes."""


class Agent(Model):
    name: str
    read: list[str]
    write: list[str]
    erase: bool
    admin: bool
    revoked: bool


class AgentsReply(Model):
    ok: Literal[True] = True
    agents: list[Agent]


class Change(Model):
    id: str
    kind: str
    scope: str
    action: str
    """
    store, supersede, backfill, append, retitle, retire, restore, erase, relate, propose, settle, reopen, pin or
    unpin.
    """

    source: str
    """The agent that made the change."""

    at: AwareDatetime


class ClassifierState(Model):
    model: str | None = None
    """Absent if it is switched off, so that only near-identical wording is paired."""

    loaded: bool
    pending: int
    """The pairs that it has yet to read."""

    message: str | None = None
    """What keeps it from reading them."""


class ClosestFact(Model):
    subject: str
    predicate: str
    object: str
    scope: str
    statement: str | None = None
    """Only for an ended fact: why it ended."""

    ended: bool | None = None
    historical: bool | None = None
    writer_conflict: str | None = Field(default=None, alias="writerConflict")


class ConversationReply(Model):
    ok: Literal[True] = True
    indexed: bool
    """False: stored and findable by its words, with the embedding to follow."""

    warnings: list[str] | None = None
    """Such as the kinds of secret that were masked. It is saved all the same."""

    id: str
    action: Literal["store", "append", "retitle", "nochange"] | str
    added: int
    """How many turns were new."""

    erased: int | None = None
    """How many were left out, because they were saved before and have been erased."""

    left_out: dict[str, int] | None = Field(default=None, alias="leftOut")
    """What chat messages held besides text, counted by its type, such as image_url or tool_calls."""


class CountReviewsReply(Model):
    ok: Literal[True] = True
    disputes: int
    """Conflicts, answered ones too, proposals, and requests to forget."""

    pairs: int
    """Up to 1,000, which means that many or more."""

    dismissed: int
    """The pairs that were taken out of the queue, likewise."""


class Counts(Model):
    facts: int
    entries: int
    documents: int
    conversations: int
    turns: int
    passages: int
    """Those of history too."""


class DayOfActivity(Model):
    day: date_aliased
    source: str
    changes: int


class DismissReply(Model):
    ok: Literal[True] = True
    count: int
    """How many pairs changed."""


class DistillerState(Model):
    model: str | None = None
    """That of any running service."""

    daily_calls: int | None = Field(default=None, alias="dailyCalls")
    """The most for each scope."""

    calls_today: int = Field(..., alias="callsToday")
    """In these scopes, on this day in UTC."""

    input_tokens_today: int = Field(..., alias="inputTokensToday")
    output_tokens_today: int = Field(..., alias="outputTokensToday")
    pending: int
    """The pairs, or for the distiller the conversations, that it has yet to read."""

    message: str | None = None
    """What keeps it from working."""

    scopes: int
    """How many of these scopes have `distil` set."""

    given_up: int = Field(..., alias="givenUp")
    """How often some turns were passed over, after three unusable answers."""


class EarlierValue(Model):
    id: str
    object: str


class ErasedItem(Model):
    id: str
    kind: str
    erased: int
    """0 if an earlier id of the call covered it."""


class ExplainedTurn(Model):
    id: str
    ref: str | None = None
    score: float | None = None
    seat: int | None = None
    """The place of its best passage among the matches."""

    matched: bool
    """False for a turn that session expansion added."""


class Fact(Model):
    id: str
    subject: str
    predicate: str
    object: str
    statement: str | None = None
    current: bool
    """It holds now, or at as_of."""

    valid_from: AwareDatetime = Field(..., alias="validFrom")
    valid_to: AwareDatetime | None = Field(default=None, alias="validTo")
    source: str
    scope: str
    writer_conflict: str | None = Field(default=None, alias="writerConflict")
    earlier: list[EarlierValue] | None = None
    """Values that it superseded, and that probably still hold."""

    corrected_by: list[str] | None = Field(default=None, alias="correctedBy")
    """The ids of memories that correct part of it, newest first. read_memory gives them."""


class FeedReply(Model):
    ok: Literal[True] = True
    changes: list[Change]
    next_cursor: str = Field(..., alias="nextCursor")
    has_more: bool = Field(..., alias="hasMore")


class GrantReply(Model):
    ok: Literal[True] = True
    agents: list[Agent]
    warnings: list[str] | None = None
    """Where the rights are not what they may seem, as when it was granted to read a scope that it also writes."""


class IndexState(Model):
    stale: bool
    """Something saved awaits its embedding, its comparison with the rest, or a text rebuild. Its words find it."""

    pending: int | None = None
    """How many passages await embedding."""


class IssuedKey(Model):
    ok: Literal[True] = True
    id: str
    agent: str
    scope: str | None = None
    """Present if it is narrowed."""

    label: str | None = None
    expires_at: AwareDatetime | None = Field(default=None, alias="expiresAt")
    key: str
    """It cannot be shown again."""


class Item(Model):
    text: str
    """In the model's words."""

    date: date_aliased | None = None
    """When it happened, as the model read it, or else its source's day."""

    quote: str
    """Word for word from the source."""

    source_id: str = Field(..., alias="sourceId")
    session_date: date_aliased | None = None
    historical: bool | None = None
    corrected_by: str | None = Field(default=None, alias="correctedBy")


class JudgeState(Model):
    model: str | None = None
    """That of any running service."""

    daily_calls: int | None = Field(default=None, alias="dailyCalls")
    """The most for each scope."""

    calls_today: int = Field(..., alias="callsToday")
    """In these scopes, on this day in UTC."""

    input_tokens_today: int = Field(..., alias="inputTokensToday")
    output_tokens_today: int = Field(..., alias="outputTokensToday")
    pending: int
    """The pairs, or for the distiller the conversations, that it has yet to read."""

    message: str | None = None
    """What keeps it from working."""


class KindCounts(Model):
    facts: int
    entries: int
    documents: int
    conversations: int
    turns: int


class ListItem(Model):
    id: str
    kind: str
    scope: str
    at: AwareDatetime
    session_date: date_aliased | None = None
    source: str
    """The agent that saved it."""

    speaker: str | None = None
    note_path: str | None = Field(default=None, alias="notePath")
    state: Literal["retired", "historical"] | str | None = None
    pinned: bool | None = None
    excerpt: str
    why: str


class ListedKey(Model):
    id: str
    agent: str
    scope: str | None = None
    """Present if it is narrowed."""

    label: str | None = None
    expires_at: AwareDatetime | None = Field(default=None, alias="expiresAt")
    created_at: AwareDatetime = Field(..., alias="createdAt")
    expired: bool
    last_used_at: AwareDatetime | None = Field(default=None, alias="lastUsedAt")
    """To within five minutes. Absent if no use was noted."""

    read: list[str]
    """Where it may now only read: its agent's rights, within its own limits."""

    write: list[str]
    """Where it may read and write."""

    erase: bool
    admin: bool
    client: str | None = None
    """Present for a connector, with the next: the name that its OAuth client gave itself."""

    approved_by: str | None = Field(default=None, alias="approvedBy")


class MarkLastingReply(Model):
    ok: Literal[True] = True
    id: str
    lasting: bool


class MatchReply(Model):
    ok: Literal[True] = True
    copy_of: list[str] = Field(..., alias="copyOf")
    """Pass it on in each of the folder's records."""


class MemoryWithSecrets(Model):
    id: str
    scope: str
    kind: str
    secrets: list[str]
    """Their kinds, such as password."""


class NamedFile(Model):
    """A file or folder that a memory takes to exist. Only a hook can tell whether it does."""

    id: str
    scope: str
    path: str


class Newer(Model):
    id: str
    """A fact's, an entry's or a turn's."""

    at: AwareDatetime
    source: str
    confidence: float
    """From 0 to 1."""

    text: str | None = None
    """Present unless it is among the hits."""


class NoteReply(Model):
    ok: Literal[True] = True
    proposed: bool | None = None
    """It would change a memory that another agent pinned. That one stays current until the proposal is accepted."""

    pinned_by: str | None = Field(default=None, alias="pinnedBy")
    """With `proposed`: who may accept it, besides an admin."""

    indexed: bool
    """False: stored and findable by its words, with the embedding to follow."""

    warnings: list[str] | None = None
    """Front matter that was not read as written, or an expiry that has passed. The note is saved all the same."""

    id: str
    action: Literal["store", "supersede", "backfill", "nochange"] | str
    pinned: bool | None = None


class PinReply(Model):
    ok: Literal[True] = True
    id: str
    kind: str
    action: Literal["pin", "unpin", "nochange"] | str
    pinned: bool


class PlainReply(Model):
    ok: Literal[True] = True
    text: str
    """With `format: "text"`: `id date writer [marks] > stored text`, and so on for each memory."""


class PruneReply(Model):
    ok: Literal[True] = True
    paths: list[str]
    pinned: list[str] | None = None
    """These stay, because another agent pinned them."""


class Read(Model):
    agent: str
    operation: str
    at: AwareDatetime
    ids: list[str]
    """What the reply showed, in the scopes asked for. A turn's conversation is listed too."""


class ReadsReply(Model):
    ok: Literal[True] = True
    items: list[Read]
    next_cursor: str | None = Field(default=None, alias="nextCursor")
    """Present while there is more."""


class Rebuild(Model):
    model: str
    done: int
    total: int


class RelateReply(Model):
    ok: Literal[True] = True
    proposed: bool | None = None
    """It would change a memory that another agent pinned. That one stays current until the proposal is accepted."""

    pinned_by: str | None = Field(default=None, alias="pinnedBy")
    """With `proposed`: who may accept it, besides an admin."""

    id: str
    other: str | None = None
    others: list[str] | None = None
    relation: Literal["replaces", "corrects", "repeats", "coexists"] | str
    action: Literal["relate", "nochange"] | str
    """nochange if every ruling already stood."""


class Relevance(Model):
    relevant: bool
    """False: nothing returned closely matches, and any hits are only the nearest."""

    similarity: float | None = None
    """The cosine of the closest match."""

    message: str | None = None
    """Why it is false. Also says so if a scope that was read is empty, or a word was too common to search in full."""

    unseen: list[str] | None = None
    """The query's content words that nothing in the scopes read holds. At most ten."""

    fact: ClosestFact | None = None
    """The closest match, if it is a fact that top_k left no room for."""


class Replaced(Model):
    by: str
    at: AwareDatetime
    source: str
    others: list[str] | None = None
    """The corrections of its other turns, where they are not among the hits."""


class Rerank(Model):
    state: Literal["ok", "off", "failed"] | str
    reason: str | None = None
    """Why it failed. The reply is then what `rerank: false` gives."""


class RerankerState(Model):
    model: str
    loaded: bool
    message: str | None = None
    """Why it could not be loaded, or why the last search went without it."""


class Result(Model):
    outcome: Literal["added", "updated", "unchanged", "erased", "skipped"] | str
    """erased: it was erased here, and stays so."""

    reason: str | None = None
    path: str | None = None
    """Where the note is, if its own path holds one from elsewhere."""

    timed_out: bool | None = Field(default=None, alias="timedOut")
    """It was skipped through no fault of its own, and may be sent again."""

    turns: int | None = None
    """How many were new."""

    erased_turns: int | None = Field(default=None, alias="erasedTurns")
    """How many were erased here, and stay so."""

    left_out: dict[str, int] | None = Field(default=None, alias="leftOut")
    """What chat messages held besides text, counted by its type, such as image_url or tool_calls."""

    clashes: list[str] | None = None
    """The refs of turns that are stored with other text."""

    warnings: list[str] | None = None
    """The kinds of secret that were masked."""


class Retired(Model):
    id: str
    kind: str
    action: Literal["retire", "restore", "nochange"] | str
    count: int


class RetrieveReply(Model):
    ok: Literal[True] = True
    facts: list[Fact]
    known: bool
    """Whether any value of this subject is on file, current or not."""

    closest_subjects: list[str] | None = Field(default=None, alias="closestSubjects")
    truncated: bool | None = None


class RevokedAgent(Model):
    ok: Literal[True] = True
    name: str
    revoked: bool


class RevokedKey(Model):
    ok: Literal[True] = True
    id: str
    revoked: bool


class Rule(Model):
    id: str
    text: str
    note_path: str | None = Field(default=None, alias="notePath")
    """The document that it came from."""


class RulesReply(Model):
    ok: Literal[True] = True
    rules: list[Rule]


class Ruling(Model):
    id: str
    other: str
    relation: Literal["replaces", "corrects", "repeats", "coexists"] | str
    source: str
    at: AwareDatetime


class ScopeSize(Model):
    scope: str
    passages: int
    """Without those of history."""

    changes: int
    changed_at: AwareDatetime | None = Field(default=None, alias="changedAt")


class SettingsReply(Model):
    ok: Literal[True] = True
    scope: str
    language: str
    rebuilding: bool
    """Its text is being indexed again. Searches and writes go on meanwhile."""

    distil: bool
    judge: bool
    mask: bool
    instructions: str | None = None
    keep_turns_days: int | None = Field(default=None, alias="keepTurnsDays")
    max_passages: int | None = Field(default=None, alias="maxPassages")
    warnings: list[str] | None = None
    """A secret was masked in the instructions."""


class SettleReply(Model):
    ok: Literal[True] = True
    indexed: bool
    """False: stored and findable by its words, with the embedding to follow."""

    warnings: list[str] | None = None
    """Such as the kinds of secret that were masked. It is saved all the same."""

    id: str
    """The value that was kept. A replaced or proposed one is saved again, under a new id."""

    action: Literal["settle"]


class Similar(Model):
    id: str
    kind: Literal["fact", "entry", "turn", "document"] | str
    text: str
    """A long one is cut, and ends in …"""

    session_date: date_aliased | None = None
    source: str
    relation: Literal["replaces", "repeats"] | str
    """What the new memory probably does to this one."""

    confidence: float
    """From 0 to 1."""


class StoredMemory(Model):
    id: str | None = None
    kind: Literal["fact", "entry", "document", "conversation", "turn"] | str
    scope: str
    source: str | None = None
    """The agent that saved it."""

    at: AwareDatetime | None = None
    saved_at: AwareDatetime | None = Field(default=None, alias="savedAt")
    first_saved_at: AwareDatetime | None = Field(default=None, alias="firstSavedAt")
    """For a later version of a document, when the first that is not retired was saved."""

    session_date: date_aliased | None = None
    current: bool | None = None
    valid_to: AwareDatetime | None = Field(default=None, alias="validTo")
    """When it was, or will be, superseded, ruled outdated or expired."""

    expires_at: AwareDatetime | None = Field(default=None, alias="expiresAt")
    pinned: bool | None = None
    retired: bool | None = None
    corrected: bool | None = None
    """In a list: a later memory corrects part of it."""

    note_path: str | None = Field(default=None, alias="notePath")
    note_id: str | None = Field(default=None, alias="noteId")
    """A turn's conversation."""

    title: str | None = None
    subject: str | None = None
    predicate: str | None = None
    object: str | None = None
    """Absent from a fact that records the end of a value."""

    writer_conflict: str | None = Field(default=None, alias="writerConflict")
    speaker: str | None = None
    ref: str | None = None
    via: str | None = None
    paths: list[str] | None = None
    """Globs of the files that it was tied to."""

    metadata: dict[str, Any] | None = None
    text: str | None = None
    preview: str | None = None
    """Stands in for a long text. read_memory gives it whole."""

    truncated: bool | None = None
    """A field ending in … was shortened, or a list was, or metadata was left out, to fit max_tokens."""


class Summary(Model):
    id: str
    kind: Literal["fact", "entry", "turn", "document"] | str
    text: str
    """A long one is cut, and ends in …"""

    session_date: date_aliased | None = None
    source: str


class Terms(Model):
    at: AwareDatetime | None = None
    expires_at: AwareDatetime | None = Field(default=None, alias="expiresAt")
    add: bool | None = None
    lasting: bool | None = None
    statement: str | None = None
    paths: str | None = None
    metadata: str | None = None
    also_replaces: int | None = Field(default=None, alias="alsoReplaces")
    """How many other memories it would replace."""


class TextRebuild(Model):
    scopes: int
    """How many are not yet done. They can be searched meanwhile."""


class TopicItem(Model):
    id: str
    kind: str
    scope: str
    at: AwareDatetime
    session_date: date_aliased | None = None
    source: str
    """The agent that saved it."""

    speaker: str | None = None
    note_path: str | None = Field(default=None, alias="notePath")
    state: Literal["retired", "historical"] | str | None = None
    pinned: bool | None = None
    excerpt: str
    why: Literal["words", "meaning", "repeat", "request", "source", "conversation", "distilled", "emptied"] | str
    """
    It matches by `words` or `meaning`, is a `repeat` or a `source` turn of a match, is tied to one by a person's
    `request` to forget, is in a `conversation` that matches, was `distilled` from a listed turn, or is a conversation
    that would be `emptied`.
    """


class TopicReply(Model):
    ok: Literal[True] = True
    erased: int
    """0 for a list."""

    counts: KindCounts
    scope: str
    total: int | None = None
    """For a list, the sum of the counts, which cover all its pages."""

    items: list[TopicItem]
    """Empty once they are erased."""

    next_cursor: str | None = Field(default=None, alias="nextCursor")
    """Present while there is more."""

    token: str | None = None
    """Stands for the whole list. Absent if that is empty."""

    message: str | None = None
    """Why the list may lack something."""


class UnaskedReply(Model):
    ok: Literal[True] = True
    text: str
    """Lines as `format: "text"` writes them, with short ids and no writers. Empty if there is nothing to add."""

    ids: list[str]
    """The memories in `text`."""

    passages: list[str]
    """Each part of them, as `id:position`. Another section of a document may still be recalled later."""

    files: list[NamedFile]
    """The files and folders that those memories take to exist."""


class UndoReply(Model):
    ok: Literal[True] = True
    id: str
    action: Literal["reopen"]


class ChangeReply(Model):
    ok: Literal[True] = True
    total: int
    """The sum of the counts, which cover every page."""

    counts: KindCounts
    items: list[ListItem]
    """A page of what would change."""

    others: list[ListItem]
    """All that would become current as a result or stop being so, and proposals that would be closed."""

    next_cursor: str | None = Field(default=None, alias="nextCursor")
    """Present while there is more."""

    token: str | None = None
    """Stands for the whole list. Absent if that is empty."""

    staying: int | None = None
    """How many are `barred`, or are left and may say the same."""

    barred: int | None = None
    """How many were selected but cannot be changed."""

    stays: list[ListItem]
    """The first `limit` of those staying."""

    changed: list[str] | None = None
    """After the change, the ids that it was made to."""


class Decision(Model):
    relation: Literal["replaces", "corrects", "repeats", "coexists", "settles"] | str
    proposed: bool
    """It settled a proposal, and not a conflict."""

    source: str
    at: AwareDatetime
    newer: Summary
    older: Summary


class ErasedMemory(Model):
    ok: Literal[True] = True
    erased: int
    """The sum of the counts."""

    counts: KindCounts
    id: str | None = None
    kind: str | None = None
    results: list[ErasedItem] | None = None
    """With `ids`, in place of `id` and `kind`: one for each, in order."""

    remaining: list[str]
    """Ids of its other versions, its corrections and the turns that it came from. They stay, and may say the same."""

    truncated: bool | None = None
    """`remaining` is cut at 100."""

    dry_run: bool | None = Field(default=None, alias="dryRun")
    """Nothing was erased. The reply has only totals."""

    newest: str | None = None
    """In a dry run, the id of the last saved of what was counted."""


class ErasedScope(Model):
    ok: Literal[True] = True
    erased: int
    """The sum of the counts."""

    counts: KindCounts
    scope: str
    dry_run: bool = Field(..., alias="dryRun")
    scopes: int | None = None
    """For a prefix, how many are under it."""


class Evidence(Model):
    state: Literal["off", "not-applied", "failed", "ok"] | str
    reason: str | None = None
    """Why it failed."""

    items: list[Item] | None = None
    """All of them, even those that top_k left no room for among the hits."""

    dropped: int | None = None
    """How many of the model's items failed a check or passed a limit."""

    unread: int | None = None
    """How many matches were too much to send. A count may then fall short."""


class Hit(Model):
    id: str
    """For a conversation, its best turn's."""

    kind: Literal["fact", "entry", "document", "conversation"] | str
    reason: str
    score: float | None = None
    """Higher is closer. Comparable only within one reply."""

    session_date: date_aliased | None = None
    scope: str
    note_path: str | None = Field(default=None, alias="notePath")
    note_id: str | None = Field(default=None, alias="noteId")
    """The conversation's id."""

    title: str | None = None
    source: str
    """The agent that saved it."""

    text: str
    subject: str | None = None
    """With `predicate` and `object`, on every fact."""

    predicate: str | None = None
    object: str | None = None
    statement: str | None = None
    """The sentence that a fact came from."""

    ended: bool | None = None
    """The fact stopped holding, and `statement` says why."""

    pinned: bool | None = None
    """It leads every get_context."""

    lasting: bool | None = None
    """It is worth knowing whatever the task, or has a sentence that is."""

    truncated: bool | None = None
    """Only part of this pinned memory fits max_tokens. read_memory gives it whole."""

    historical: bool | None = None
    replaced: Replaced | None = None
    """Its newest correction."""

    corrected: bool | None = None
    """It has a correction that the filters leave out. read_memory gives it, by `noteId` for a conversation."""

    newer: Newer | None = None
    """A later memory that has likely outdated this one. Nobody has ruled on it."""

    earlier: list[EarlierValue] | None = None
    """Values that this fact superseded, and that probably still hold. Nobody has ruled on them."""

    repeats: list[str] | None = None
    """The ids of memories that say the same."""

    expires_at: AwareDatetime | None = Field(default=None, alias="expiresAt")
    metadata: dict[str, Any] | None = None
    writer_conflict: str | None = Field(default=None, alias="writerConflict")
    """This value replaced another agent's, and that agent has not answered."""

    turns: list[ExplainedTurn] | None = None
    score_parts: dict[str, float] | None = Field(default=None, alias="scoreParts")


class ImportReply(Model):
    ok: Literal[True] = True
    results: list[Result]


class InspectedTurn(Model):
    id: str
    ref: str | None = None
    speaker: str | None = None
    text: str
    at: AwareDatetime
    source: str
    expires_at: AwareDatetime | None = Field(default=None, alias="expiresAt")
    metadata: dict[str, Any] | None = None
    offset: int | None = None
    """How many characters of its text were on earlier pages."""

    continues: bool | None = None
    """The rest of its text is on the next page."""

    corrections: list[StoredMemory] | None = None
    more_corrections: int | None = Field(default=None, alias="moreCorrections")
    retired: bool


class KeysReply(Model):
    ok: Literal[True] = True
    items: list[ListedKey]
    next_cursor: str | None = Field(default=None, alias="nextCursor")
    """Present while there is more."""


class ListReply(Model):
    ok: Literal[True] = True
    items: list[StoredMemory]
    next_cursor: str | None = Field(default=None, alias="nextCursor")
    """Present while there is more."""

    total: int | None = None
    """How many match on all pages, or `count_up_to` if that is fewer."""


class MaskReply(Model):
    ok: Literal[True] = True
    read: int
    """How many memories this page covered."""

    memories: list[MemoryWithSecrets]
    left_alone: int = Field(..., alias="leftAlone")
    """How many more hold a secret, in scopes that have `mask: false`."""

    next_cursor: str | None = Field(default=None, alias="nextCursor")


class OverviewReply(Model):
    ok: Literal[True] = True
    scopes: list[ScopeSize]
    """Those that hold memory, largest first."""

    next_offset: int | None = Field(default=None, alias="nextOffset")
    """Present while there are more scopes."""

    first_day: date_aliased = Field(..., alias="firstDay")
    activity: list[DayOfActivity]
    """For each UTC day and agent that changed something, in any of the scopes."""


class RememberReply(Model):
    ok: Literal[True] = True
    proposed: bool | None = None
    """It would change a memory that another agent pinned. That one stays current until the proposal is accepted."""

    pinned_by: str | None = Field(default=None, alias="pinnedBy")
    """With `proposed`: who may accept it, besides an admin."""

    indexed: bool
    """False: stored and findable by its words, with the embedding to follow."""

    warnings: list[str] | None = None
    id: str | None = None
    """Absent only when there was no value to end."""

    kind: Literal["fact", "entry"] | str
    action: Literal["store", "supersede", "backfill", "nochange"] | str
    closed: str | None = None
    """The value that this one ended."""

    closed_id: str | None = Field(default=None, alias="closedId")
    pinned: bool | None = None
    similar: list[Similar] | None = None
    """Earlier, current memories that this one may outdate or repeat, likeliest first."""

    earlier: list[EarlierValue] | None = None
    """Values of this fact that are now history, but probably still hold."""

    message: str | None = None
    """What to do about them."""


class RetireReply(Model):
    ok: Literal[True] = True
    id: str | None = None
    kind: str | None = None
    action: Literal["retire", "restore", "nochange"] | str
    count: int
    """How many versions changed."""

    results: list[Retired] | None = None
    """With `ids`, in place of `id` and `kind`: one for each, in order."""


class Review(Model):
    type: Literal["similar", "conflict", "forget"] | str
    scope: str
    older: Summary
    newer: Summary
    relation: Literal["replaces", "repeats"] | str | None = None
    """For a similar pair, what the newer probably does to the older."""

    confidence: float | None = None
    may_decide: Literal[False] | None = Field(default=None, alias="mayDecide")
    """Present if you may not."""

    proposed: bool | None = None
    """For a conflict: the older is pinned and still current, and the newer is only proposed."""

    pinned_by: str | None = Field(default=None, alias="pinnedBy")
    terms: Terms | None = None
    """What a proposal would set besides its words."""

    answered: bool | None = None
    """For a conflict: the older had itself overwritten a value of the newer's writer."""

    current: Summary | None = None
    """For a conflict: today's value, if that is no longer the newer."""

    ended: bool | None = None
    """For a conflict: the newer no longer holds, and nothing has taken its place."""


class ReviewsReply(Model):
    ok: Literal[True] = True
    items: list[Review]
    next_cursor: str | None = Field(default=None, alias="nextCursor")
    """Present while there is more."""


class Said(Model):
    """A turn, or an entry of a day."""

    id: str
    ref: str | None = None
    speaker: str | None = None
    text: str
    at: AwareDatetime
    source: str
    expires_at: AwareDatetime | None = Field(default=None, alias="expiresAt")
    metadata: dict[str, Any] | None = None
    offset: int | None = None
    """How many characters of its text were on earlier pages."""

    continues: bool | None = None
    """The rest of its text is on the next page."""

    corrections: list[StoredMemory] | None = None
    more_corrections: int | None = Field(default=None, alias="moreCorrections")


class SearchReply(Model):
    ok: Literal[True] = True
    scope: str
    ranked_by: Literal["session_date", "score"] | str = Field(..., alias="rankedBy")
    hits: list[Hit]
    relevance: Relevance
    index: IndexState
    truncated: bool | None = None
    """Something was dropped to fit max_tokens."""

    evidence: Evidence | None = None
    """A chat model's pass over the matches. Its items lead the hits, with the reason `evidence`."""

    rerank: Rerank | None = None
    """Present if a reranker is configured."""


class StatusReply(Model):
    ok: Literal[True] = True
    agent: str
    semantic: bool
    """Whether search_memory can answer."""

    message: str | None = None
    """Why it cannot."""

    hint: str | None = None
    """A command that mends that."""

    embedding_off: bool | None = Field(default=None, alias="embeddingOff")
    """PGRECALL_EMBEDDING is none, so no model is wanted."""

    model: str | None = None
    """The model that made the vectors in use."""

    dimensions: int | None = None
    index: IndexState
    rebuild: Rebuild | None = None
    text_rebuild: TextRebuild | None = Field(default=None, alias="textRebuild")
    classifier: ClassifierState | None = None
    """What guesses whether one memory outdates another."""

    judge: JudgeState | None = None
    """Present if a chat model rules on similar pairs."""

    distiller: DistillerState | None = None
    """Present if one of these scopes has `distil` set."""

    reranker: RerankerState | None = None
    """Present if one is configured."""

    scopes: list[str]
    """Up to 50 of those that hold memory, by name."""

    scope_count: int = Field(..., alias="scopeCount")
    next_cursor: str | None = Field(default=None, alias="nextCursor")
    """Present while there are more scopes to list."""

    languages: dict[str, str] | None = None
    """By scope, for those listed and up to 50 empty ones. English is left out."""

    counts: Counts
    """Of current memory that you may read."""

    unreadable: list[str] | None = None
    """Of the ten largest scopes, those in a language that the model cannot read."""

    warnings: list[str] | None = None
    warning_codes: list[str] | None = Field(default=None, alias="warningCodes")
    """One for each warning: model-mismatch, passages-refused, unreadable or old-pgvector."""


class TextReply(Model):
    ok: Literal[True] = True
    scope: str
    hits: list[Hit]
    relevance: Relevance | None = None
    """Only if a scope that was read is empty, or a word was too common to search in full."""

    truncated: bool | None = None


class ContextReply(Model):
    ok: Literal[True] = True
    facts: list[Hit]
    memories: list[Hit]
    retrieval: Literal["hybrid", "keyword", "facts"] | str
    """hybrid: by meaning and words. keyword: no model could serve. facts: there was no query."""

    relevance: Relevance | None = None
    """With no query, only if a scope that was read is empty."""

    truncated: bool
    more_pinned: bool | None = Field(default=None, alias="morePinned")
    """Some pinned memory did not fit max_tokens."""

    rerank: Rerank | None = None
    """Present with a query, if a reranker is configured."""


class Inspected(Model):
    ok: Literal[True] = True
    id: str
    kind: Literal["fact", "entry", "document", "conversation", "turn"] | str
    scope: str
    source: str | None = None
    """The agent that saved it."""

    at: AwareDatetime | None = None
    saved_at: AwareDatetime | None = Field(default=None, alias="savedAt")
    first_saved_at: AwareDatetime | None = Field(default=None, alias="firstSavedAt")
    """For a later version of a document, when the first that is not retired was saved."""

    session_date: date_aliased | None = None
    current: bool | None = None
    valid_to: AwareDatetime | None = Field(default=None, alias="validTo")
    """When it was, or will be, superseded, ruled outdated or expired."""

    expires_at: AwareDatetime | None = Field(default=None, alias="expiresAt")
    pinned: bool | None = None
    retired: bool | None = None
    corrected: bool | None = None
    """In a list: a later memory corrects part of it."""

    note_path: str | None = Field(default=None, alias="notePath")
    note_id: str | None = Field(default=None, alias="noteId")
    """A turn's conversation."""

    title: str | None = None
    subject: str | None = None
    predicate: str | None = None
    object: str | None = None
    """Absent from a fact that records the end of a value."""

    writer_conflict: str | None = Field(default=None, alias="writerConflict")
    speaker: str | None = None
    ref: str | None = None
    via: str | None = None
    paths: list[str] | None = None
    """Globs of the files that it was tied to."""

    metadata: dict[str, Any] | None = None
    text: str | None = None
    preview: str | None = None
    """Stands in for a long text. read_memory gives it whole."""

    truncated: bool | None = None
    """A field ending in … was shortened, or a list was, or metadata was left out, to fit max_tokens."""

    turns: list[InspectedTurn] | None = None
    entries: list[Said] | None = None
    """For the path daily/<date>."""

    rulings: list[Ruling] | None = None
    """The ten newest that stand on it."""

    distilled_from: list[str] | None = Field(default=None, alias="distilledFrom")
    """The ids of the turns that a chat model drew it from."""

    corrects: str | None = None
    """The document version or turn that this entry corrects."""

    corrections: list[StoredMemory] | None = None
    """The current memories that replace or correct it, newest first."""

    more_corrections: int | None = Field(default=None, alias="moreCorrections")
    """How many older ones did not fit."""

    history: list[StoredMemory] | None = None
    """Its 25 newest versions, this one included, or as many as fit."""

    versions: int | None = None
    next_cursor: str | None = Field(default=None, alias="nextCursor")
    """Present while there is more text, or there are more turns."""


class ReadReply(Model):
    ok: Literal[True] = True
    id: str | None = None
    kind: Literal["fact", "entry", "document", "conversation", "turn"] | str
    scope: str
    source: str | None = None
    """The agent that saved it."""

    at: AwareDatetime | None = None
    saved_at: AwareDatetime | None = Field(default=None, alias="savedAt")
    first_saved_at: AwareDatetime | None = Field(default=None, alias="firstSavedAt")
    """For a later version of a document, when the first that is not retired was saved."""

    session_date: date_aliased | None = None
    current: bool | None = None
    valid_to: AwareDatetime | None = Field(default=None, alias="validTo")
    """When it was, or will be, superseded, ruled outdated or expired."""

    expires_at: AwareDatetime | None = Field(default=None, alias="expiresAt")
    pinned: bool | None = None
    retired: bool | None = None
    corrected: bool | None = None
    """In a list: a later memory corrects part of it."""

    note_path: str | None = Field(default=None, alias="notePath")
    note_id: str | None = Field(default=None, alias="noteId")
    """A turn's conversation."""

    title: str | None = None
    subject: str | None = None
    predicate: str | None = None
    object: str | None = None
    """Absent from a fact that records the end of a value."""

    writer_conflict: str | None = Field(default=None, alias="writerConflict")
    speaker: str | None = None
    ref: str | None = None
    via: str | None = None
    paths: list[str] | None = None
    """Globs of the files that it was tied to."""

    metadata: dict[str, Any] | None = None
    text: str | None = None
    preview: str | None = None
    """Stands in for a long text. read_memory gives it whole."""

    truncated: bool | None = None
    """A field ending in … was shortened, or a list was, or metadata was left out, to fit max_tokens."""

    turns: list[Said] | None = None
    entries: list[Said] | None = None
    """For the path daily/<date>."""

    rulings: list[Ruling] | None = None
    """The ten newest that stand on it."""

    distilled_from: list[str] | None = Field(default=None, alias="distilledFrom")
    """The ids of the turns that a chat model drew it from."""

    corrects: str | None = None
    """The document version or turn that this entry corrects."""

    corrections: list[StoredMemory] | None = None
    """The current memories that replace or correct it, newest first."""

    more_corrections: int | None = Field(default=None, alias="moreCorrections")
    """How many older ones did not fit."""

    history: list[StoredMemory] | None = None
    """Its 25 newest versions, this one included, or as many as fit."""

    versions: int | None = None
    next_cursor: str | None = Field(default=None, alias="nextCursor")
    """Present while there is more text, or there are more turns."""


class RememberManyReply(Model):
    ok: Literal[True] = True
    results: list[RememberReply]
    """One for each item, in order."""

    truncated: bool | None = None
    """The last results lack `similar` and `closed`, for want of room. list_reviews has the similar pairs."""

    warnings: list[str] | None = None
    """The kinds of secret that were masked."""


class InspectReply(Model):
    ok: Literal[True] = True
    id: str
    kind: Literal["fact", "entry", "document", "conversation", "turn"] | str
    scope: str
    source: str | None = None
    """The agent that saved it."""

    at: AwareDatetime | None = None
    saved_at: AwareDatetime | None = Field(default=None, alias="savedAt")
    first_saved_at: AwareDatetime | None = Field(default=None, alias="firstSavedAt")
    """For a later version of a document, when the first that is not retired was saved."""

    session_date: date_aliased | None = None
    current: bool | None = None
    valid_to: AwareDatetime | None = Field(default=None, alias="validTo")
    """When it was, or will be, superseded, ruled outdated or expired."""

    expires_at: AwareDatetime | None = Field(default=None, alias="expiresAt")
    pinned: bool | None = None
    retired: bool | None = None
    corrected: bool | None = None
    """In a list: a later memory corrects part of it."""

    note_path: str | None = Field(default=None, alias="notePath")
    note_id: str | None = Field(default=None, alias="noteId")
    """A turn's conversation."""

    title: str | None = None
    subject: str | None = None
    predicate: str | None = None
    object: str | None = None
    """Absent from a fact that records the end of a value."""

    writer_conflict: str | None = Field(default=None, alias="writerConflict")
    speaker: str | None = None
    ref: str | None = None
    via: str | None = None
    paths: list[str] | None = None
    """Globs of the files that it was tied to."""

    metadata: dict[str, Any] | None = None
    text: str | None = None
    preview: str | None = None
    """Stands in for a long text. read_memory gives it whole."""

    truncated: bool | None = None
    """A field ending in … was shortened, or a list was, or metadata was left out, to fit max_tokens."""

    turns: list[InspectedTurn] | None = None
    entries: list[Said] | None = None
    """For the path daily/<date>."""

    rulings: list[Ruling] | None = None
    """The ten newest that stand on it."""

    distilled_from: list[str] | None = Field(default=None, alias="distilledFrom")
    """The ids of the turns that a chat model drew it from."""

    corrects: str | None = None
    """The document version or turn that this entry corrects."""

    corrections: list[StoredMemory] | None = None
    """The current memories that replace or correct it, newest first."""

    more_corrections: int | None = Field(default=None, alias="moreCorrections")
    """How many older ones did not fit."""

    history: list[StoredMemory] | None = None
    """Its 25 newest versions, this one included, or as many as fit."""

    versions: int | None = None
    next_cursor: str | None = Field(default=None, alias="nextCursor")
    """Present while there is more text, or there are more turns."""

    previous: StoredMemory | None = None
    """The version before this one, whole."""

    conversation: Inspected | None = None
    """For a turn: a page of its conversation, which begins a few turns before it."""

    decisions: list[Decision]
    """The rulings and settlements that stand on it, and the latest on its other versions."""

    proposals: list[str] | None = None
    """The versions that were only proposed to a pin's owner. They are stored as retired."""

    current_then: list[str] | None = Field(default=None, alias="currentThen")
    """The versions that held at `as_of`."""

    lasting: bool | None = None
    """For a fact or entry."""

    lasting_sentences: list[str] | None = Field(default=None, alias="lastingSentences")
    """For a turn or a rules file: those that are guessed to be lasting."""

    marked_lasting: bool | None = Field(default=None, alias="markedLasting")
    """What someone said. Absent while it is a guess."""
