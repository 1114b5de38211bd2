# Written by `make client`. Do not edit.
"""What each operation takes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NotRequired, TypedDict

from pydantic import BaseModel

from pgrecall_client._types import Moment


class AddAgentArguments(TypedDict):
    name: str
    read: NotRequired[Sequence[str] | str | None]
    """Scopes that it may read, prefixes such as project:acme-*, or * for all."""

    write: NotRequired[Sequence[str] | str | None]
    """Those that it may read and write."""

    erase: NotRequired[bool]
    """It may erase where it may write. Default: false."""

    admin: NotRequired[bool]
    """It may do anything, anywhere. Default: false."""


class AgentArguments(TypedDict):
    name: str


class ChangeArguments(TypedDict):
    scope: NotRequired[str]
    """global, project:<slug>, user:<id>, a prefix (user:*), a comma list, or * for all you may read. Default: "global"."""

    include_history: NotRequired[bool]
    """Also return superseded memory, labelled as such. Default: false."""

    as_of: NotRequired[Moment | None]
    """Memory as it stood at this instant (ISO 8601). A bare date means the end of that day."""

    timezone: NotRequired[str]
    """IANA zone in which to read a time that has no offset. Default: "UTC"."""

    where: NotRequired[Mapping[str, Any] | None]
    """Only memory whose metadata matches, as in {"team": "web", "size": {"$gte": 3}}. Operators: $eq $ne $gt $gte $lt $lte $in $nin $contains $exists; $and $or $not."""

    path_prefix: NotRequired[str | None]
    """Only notes whose path begins so."""

    since: NotRequired[Moment | None]
    """Only hits dated this day or later."""

    until: NotRequired[Moment | None]
    """Only hits dated this day or earlier."""

    kind: NotRequired[
        Sequence[Literal["fact", "entry", "document", "conversation"]]
        | Literal["fact", "entry", "document", "conversation"]
        | None
    ]
    writer: NotRequired[Sequence[str] | str | None]
    """Only what these agents saved."""

    action: Literal["erase", "retire", "restore", "pin", "unpin"]
    ids: NotRequired[Sequence[str] | None]
    """In place of the filters."""

    words: NotRequired[str | None]
    """Only what has all these words, in any form, and these "quoted phrases"."""

    retired: NotRequired[bool]
    """Only what is retired. Default: false."""

    all_versions: NotRequired[bool]
    """Also every other value of each fact, version of each document, and rewording of each entry. Default: false."""

    undoing: NotRequired[bool]
    """For taking back your own change: a pin returns to its owner, and conflicts that a value closed reopen. Default: false."""

    token: NotRequired[str | None]
    """The list's. With it, the list is acted on."""

    limit: NotRequired[int]
    """The most items in a page of the list. Default: 5000."""

    cursor: NotRequired[str | None]
    """The last reply's nextCursor."""


class ChatMessage(TypedDict):
    """
    A message as OpenAI's or Anthropic's SDK, LangChain or Vercel's AI SDK gives it, with its other fields.
    Its text is saved, and the reply's `leftOut` counts the rest.
    """

    role: NotRequired[str | None]
    """The speaker. With none, give `type`."""

    type: NotRequired[str | None]
    """LangChain's `human` or `ai`, or the kind of an item that is no message, such as `function_call`."""

    content: NotRequired[str | Sequence[Any] | None]
    """Text, or parts."""

    parts: NotRequired[Sequence[Any] | None]
    name: NotRequired[str | None]
    """The speaker, if the role is `user`."""

    id: NotRequired[str | int | Sequence[str] | None]
    """A message with the same id and text is not added twice."""

    at: NotRequired[Moment | None]
    """When it was said (ISO 8601). Default: now."""

    ref: NotRequired[str | None]
    """Your own id for the turn, unique in its conversation."""


class ConfigureArguments(TypedDict):
    mask: NotRequired[bool | None]
    """Secrets and card numbers are masked in every write. True at first."""

    instructions: NotRequired[str | None]
    """The application's own words for the distiller."""

    keep_turns_days: NotRequired[int | None]
    """Older turns are erased for good, and what was distilled from them stays. It needs the right to erase."""

    max_passages: NotRequired[int | None]
    """A write past this many is refused."""

    scope: NotRequired[str]
    """global, project:<slug>, user:<id>, or a prefix: user:acme/*. Default: "global"."""

    language: NotRequired[str | None]
    """Such as german or de; simple for one that Postgres has no stemmer for."""

    distil: NotRequired[bool | None]
    """True: its conversations, earlier ones too, are sent to the operator's chat model."""

    judge: NotRequired[bool | None]
    """True: its open pairs are sent to the operator's chat model, which rules on them."""

    reset: NotRequired[
        Sequence[Literal["language", "distil", "judge", "mask", "instructions", "keep_turns_days", "max_passages"]]
        | Literal["language", "distil", "judge", "mask", "instructions", "keep_turns_days", "max_passages"]
        | None
    ]
    """Settings to take from its prefix or the default again."""

    request_id: NotRequired[str | None]
    """Makes a retry safe: sending it again changes nothing and gets the first outcome."""


class ContextArguments(TypedDict):
    scope: NotRequired[str]
    """global, project:<slug>, user:<id>, a prefix (user:*), a comma list, or * for all you may read. Default: "global"."""

    include_history: NotRequired[bool]
    """Also return superseded memory, labelled as such. Default: false."""

    as_of: NotRequired[Moment | None]
    """Memory as it stood at this instant (ISO 8601). A bare date means the end of that day."""

    timezone: NotRequired[str]
    """IANA zone in which to read a time that has no offset. Default: "UTC"."""

    where: NotRequired[Mapping[str, Any] | None]
    """Only memory whose metadata matches, as in {"team": "web", "size": {"$gte": 3}}. Operators: $eq $ne $gt $gte $lt $lte $in $nin $contains $exists; $and $or $not."""

    path_prefix: NotRequired[str | None]
    """Only notes whose path begins so."""

    query: NotRequired[str | None]
    """What you are about to work on."""

    max_tokens: NotRequired[int]
    """Bounds the whole reply. Default: 2000."""

    rerank: NotRequired[bool]
    """False skips the reranker, if there is one. Default: true."""

    format: NotRequired[Literal["json", "text"]]
    """text: the same as plain lines, in far fewer tokens. What follows a > is stored text. Default: "json"."""

    include_metadata: NotRequired[bool]
    """Adds each hit's metadata to a reply in text. JSON always has it. Default: false."""


class CountReviewsArguments(TypedDict):
    scope: NotRequired[str]
    """global, project:<slug>, user:<id>, a prefix (user:*), a comma list, or * for all you may read. Default: "*"."""


class DismissArguments(TypedDict):
    scope: NotRequired[str]
    """global, project:<slug>, user:<id>, a prefix (user:*), a comma list, or * for all you may read. Default: "*"."""

    pairs: NotRequired[Sequence[str] | None]
    """Each is the newer's id, a colon, and the older's."""

    restore: NotRequired[bool]
    """In place of `pairs`: put back all that were dismissed in these scopes. Default: false."""


class EraseArguments(TypedDict):
    id: NotRequired[str | None]
    """A conversation hit's id is one turn's; its noteId is the whole conversation's."""

    ids: NotRequired[Sequence[str] | str | None]
    """In place of `id`: up to 100, or 5,000 in a dry run. If one is refused, none changes."""

    all_versions: NotRequired[bool]
    """Also every other value of the fact, version of the document, or rewording of the entry. Default: false."""

    request_id: NotRequired[str | None]
    """Makes a retry safe: sending it again changes nothing and gets the first outcome."""

    dry_run: NotRequired[bool]
    """Only count. Default: false."""

    if_newest: NotRequired[str | None]
    """A dry run's `newest`: refuse to erase anything saved after it."""


class ExportedOrigin(TypedDict):
    origin: str
    pruned: bool
    dated: bool
    is_last: bool
    owned: bool


class ExportedPin(TypedDict):
    pinned: bool
    source: str
    at: Moment
    saved_at: Moment


class ExportedRuling(TypedDict):
    id: str
    other: str
    relation: Literal["replaces", "corrects", "repeats", "coexists", "settles", "proposes", "forgets", "reopens"]
    source: str
    at: Moment
    saved_at: Moment


class ExportedSettings(TypedDict):
    mask: NotRequired[bool | None]
    """Secrets and card numbers are masked in every write. True at first."""

    instructions: NotRequired[str | None]
    """The application's own words for the distiller."""

    keep_turns_days: NotRequired[int | None]
    """Older turns are erased for good, and what was distilled from them stays. It needs the right to erase."""

    max_passages: NotRequired[int | None]
    """A write past this many is refused."""


class FeedArguments(TypedDict):
    scope: NotRequired[str]
    """global, project:<slug>, user:<id>, a prefix (user:*), a comma list, or * for all you may read. Default: "global"."""

    cursor: NotRequired[str | None]
    """The last reply's nextCursor, or `now` to skip to the end. Default: the beginning."""

    limit: NotRequired[int]
    """Default: 100."""


class FilesArguments(TypedDict):
    scope: NotRequired[str]
    """global, project:<slug> or user:<id>. Default: "global"."""

    files: Sequence[str]
    """From the top of the project."""

    shown: NotRequired[Sequence[str]]
    """The `passages` of this conversation's earlier replies."""

    max_tokens: NotRequired[int]
    """Bounds the whole reply. Default: 600."""


class ForgetArguments(TypedDict):
    topic: str
    """A few words for one subject, such as "my diabetes"."""

    scope: NotRequired[str]
    """global, project:<slug> or user:<id>. Default: "global"."""

    token: NotRequired[str | None]
    """The list's. With it, the list is erased."""

    keep: NotRequired[Sequence[str] | str | None]
    """With `token`: ids in the list that are to stay."""

    limit: NotRequired[int]
    """The most items in a page of the list. Default: 5000."""

    cursor: NotRequired[str | None]
    """The last reply's nextCursor."""

    request_id: NotRequired[str | None]
    """Makes a retry safe: sending it again changes nothing and gets the first outcome."""


class GrantArguments(TypedDict):
    name: str
    read: NotRequired[Sequence[str] | str | None]
    """Scopes that it may read, prefixes such as project:acme-*, or * for all."""

    write: NotRequired[Sequence[str] | str | None]
    """Those that it may read and write."""

    drop: NotRequired[Sequence[str] | str | None]
    """Grants to take away first, spelled as they were given."""

    erase: NotRequired[bool | None]
    """Whether it may erase where it may write. Default: as it is."""

    admin: NotRequired[bool | None]
    """Whether it may do anything, anywhere. Default: as it is."""


class InspectArguments(TypedDict):
    id: str
    cursor: NotRequired[str | None]
    """The last reply's nextCursor."""

    limit: NotRequired[int]
    """The most turns on a page. Default: 100."""

    alone: NotRequired[bool]
    """Leave out its other versions, turns, corrections and decisions. Default: false."""

    as_of: NotRequired[Moment | None]
    """Also say which of its versions held then. A bare date means the end of that day."""

    timezone: NotRequired[str]
    """IANA zone in which to read a time that has no offset. Default: "UTC"."""


class IssueKeyArguments(TypedDict):
    agent: str
    scope: NotRequired[str | None]
    """Narrows the key to this one scope, where it has the agent's rights and no more. The agent must have some."""

    label: NotRequired[str | None]
    """Whose it is, or where it is used, for those who list keys."""

    expires_at: NotRequired[Moment | None]
    """When it stops working. A bare date means that day's start. Default: never."""

    timezone: NotRequired[str]
    """IANA zone in which to read a time that has no offset. Default: "UTC"."""


class ListAgentsArguments(TypedDict):
    name: NotRequired[str | None]
    """Only this one."""


class ListArguments(TypedDict):
    scope: NotRequired[str]
    """global, project:<slug>, user:<id>, a prefix (user:*), a comma list, or * for all you may read. Default: "global"."""

    include_history: NotRequired[bool]
    """Also return superseded memory, labelled as such. Default: false."""

    as_of: NotRequired[Moment | None]
    """Memory as it stood at this instant (ISO 8601). A bare date means the end of that day."""

    timezone: NotRequired[str]
    """IANA zone in which to read a time that has no offset. Default: "UTC"."""

    where: NotRequired[Mapping[str, Any] | None]
    """Only memory whose metadata matches, as in {"team": "web", "size": {"$gte": 3}}. Operators: $eq $ne $gt $gte $lt $lte $in $nin $contains $exists; $and $or $not."""

    path_prefix: NotRequired[str | None]
    """Only notes whose path begins so."""

    since: NotRequired[Moment | None]
    """Only hits dated this day or later."""

    until: NotRequired[Moment | None]
    """Only hits dated this day or earlier."""

    kind: NotRequired[
        Sequence[Literal["fact", "entry", "document", "conversation"]]
        | Literal["fact", "entry", "document", "conversation"]
        | None
    ]
    writer: NotRequired[Sequence[str] | str | None]
    """Only what these agents saved."""

    retired: NotRequired[bool]
    """List what was retired, instead of what is current. Default: false."""

    words: NotRequired[str | None]
    """Only what has all these words."""

    cursor: NotRequired[str | None]
    """The last reply's nextCursor."""

    limit: NotRequired[int]
    """Default: 50."""

    count_up_to: NotRequired[int]
    """Also count what matches, as `total`, stopping at this many. Default: 0."""

    max_tokens: NotRequired[int]
    """Bounds the whole reply. Default: 16000."""


class ListKeysArguments(TypedDict):
    cursor: NotRequired[str | None]
    """The last reply's nextCursor."""

    limit: NotRequired[int]
    """Default: 100."""

    agent: NotRequired[str | None]
    """Only this agent's."""

    scope: NotRequired[str | None]
    """Only those narrowed to this scope, and connectors that name it."""


class Mark(TypedDict):
    origin: str
    pruned: bool


class MarkLastingArguments(TypedDict):
    id: str
    """A fact, an entry or a turn."""

    lasting: bool
    """For a turn, false keeps its sentences out of briefings, and true leaves them to the guess."""


class MaskArguments(TypedDict):
    scope: NotRequired[str]
    """global, project:<slug>, user:<id>, a prefix (user:*), a comma list, or * for all you may read. Default: "*"."""

    dry_run: NotRequired[bool]
    """Only list them. Default: false."""

    cursor: NotRequired[str | None]
    """The last reply's `nextCursor`."""


class MatchArguments(TypedDict):
    scope: NotRequired[str]
    """global, project:<slug> or user:<id>. Default: "global"."""

    dry_run: NotRequired[bool]
    """Default: false."""

    restore_erased: NotRequired[bool]
    """Also save what was erased here. It needs the right to erase. Default: false."""

    records: Sequence[Mapping[str, Any]]
    """Each is checked by itself, so that a bad one does not stop the rest."""

    origin: str
    total: int
    """How many notes the folder has. `records` is a sample of them."""


class NoteArguments(TypedDict):
    scope: NotRequired[str]
    """global, project:<slug> or user:<id>. Default: "global"."""

    request_id: NotRequired[str | None]
    """Makes a retry safe: sending it again changes nothing and gets the first outcome."""

    metadata: NotRequired[Mapping[str, Any] | None]
    """Your own fields: a JSON object of up to 16 KiB, which reads return and `where` filters on."""

    path: str
    """The note's name in its scope, such as runbooks/deploy.md."""

    markdown: str
    session_date: NotRequired[Moment | None]
    """The note's date. Default: its front matter's, or one in its file name."""

    expires_at: NotRequired[Moment | None]
    """From then on this version is history (ISO 8601)."""

    pinned: NotRequired[bool | None]
    """True: it leads every get_context. Default: as the version before."""

    timezone: NotRequired[str]
    """IANA zone in which to read a time that has no offset. Default: "UTC"."""

    if_current: NotRequired[str | None]
    """Save only if this id is the current version, or, given `none`, if the path is free."""


class Overruled(TypedDict):
    replaced: str
    settled_at: NotRequired[Moment | None]


class OverviewArguments(TypedDict):
    scope: NotRequired[str]
    """global, project:<slug>, user:<id>, a prefix (user:*), a comma list, or * for all you may read. Default: "*"."""

    days: NotRequired[int]
    """Of activity, up to and with today. Default: 30."""

    offset: NotRequired[int]
    """The last reply's nextOffset, for more of `scopes`. Default: 0."""

    limit: NotRequired[int]
    """Default: 10."""


class PinArguments(TypedDict):
    id: str
    """A fact, an entry or a document."""

    pinned: NotRequired[bool]
    """False unpins. Default: true."""

    request_id: NotRequired[str | None]
    """Makes a retry safe: sending it again changes nothing and gets the first outcome."""


class PruneArguments(TypedDict):
    scope: NotRequired[str]
    """global, project:<slug> or user:<id>. Default: "global"."""

    dry_run: NotRequired[bool]
    """Default: false."""

    restore_erased: NotRequired[bool]
    """Also save what was erased here. It needs the right to erase. Default: false."""

    origin: str
    keep: Sequence[str]


class ReadArguments(TypedDict):
    id: NotRequired[str | None]
    path: NotRequired[str | None]
    """Instead of an id: a hit's notePath."""

    scope: NotRequired[str]
    """global, project:<slug> or user:<id>. Default: "global"."""

    cursor: NotRequired[str | None]
    """The last reply's nextCursor."""

    limit: NotRequired[int]
    """The most turns or entries on a page. Default: 200."""

    max_tokens: NotRequired[int]
    """Bounds the whole reply. Default: 16000."""


class ReadsArguments(TypedDict):
    id: NotRequired[str | None]
    """Only the reads that showed this memory."""

    agent: NotRequired[str | None]
    """Only this agent's."""

    scope: NotRequired[str]
    """global, project:<slug>, user:<id>, a prefix (user:*), a comma list, or * for all you may read. Default: "*"."""

    cursor: NotRequired[str | None]
    """The last reply's nextCursor."""

    limit: NotRequired[int]
    """Default: 50."""

    each_agent_once: NotRequired[bool]
    """With `id`: only each agent's last read of it. Default: false."""


class RecordsArguments(TypedDict):
    scope: NotRequired[str]
    """global, project:<slug> or user:<id>. Default: "global"."""

    dry_run: NotRequired[bool]
    """Default: false."""

    restore_erased: NotRequired[bool]
    """Also save what was erased here. It needs the right to erase. Default: false."""

    records: Sequence[Mapping[str, Any]]
    """Each is checked by itself, so that a bad one does not stop the rest."""


class RelateArguments(TypedDict):
    id: str
    """A fact, entry, document or turn: the one that holds now."""

    other: NotRequired[str | None]
    """Another of the same scope: the outdated one."""

    others: NotRequired[str | Sequence[str] | None]
    """Several, in place of `other`. If one is refused, none changes."""

    relation: Literal["replaces", "corrects", "repeats", "coexists"]
    request_id: NotRequired[str | None]
    """Makes a retry safe: sending it again changes nothing and gets the first outcome."""


class RememberArguments(TypedDict):
    scope: NotRequired[str]
    """global, project:<slug> or user:<id>. Default: "global"."""

    request_id: NotRequired[str | None]
    """Makes a retry safe: sending it again changes nothing and gets the first outcome."""

    metadata: NotRequired[Mapping[str, Any] | None]
    """Your own fields: a JSON object of up to 16 KiB, which reads return and `where` filters on."""

    statement: NotRequired[str | None]
    """Alone, an entry in plain words. With a fact, the sentence that it came from."""

    subject: NotRequired[str | None]
    predicate: NotRequired[str | None]
    object: NotRequired[str | None]
    at: NotRequired[Moment | None]
    """When it became true, or was said (ISO 8601). Default: now."""

    timezone: NotRequired[str]
    """IANA zone in which to read a time that has no offset. Default: "UTC"."""

    expires_at: NotRequired[Moment | None]
    """From then on it is history (ISO 8601)."""

    pinned: NotRequired[bool | None]
    """True: it leads every get_context. Default: as the memory that it replaces."""

    lasting: NotRequired[bool | None]
    """Worth knowing whatever the task: a standing rule, constraint or preference. Default: guessed."""

    replaces: NotRequired[Sequence[str] | str | None]
    """The ids of facts, entries, document versions or turns that this outdates or corrects."""

    add: NotRequired[bool]
    """One more value of the fact, such as a second allergy. It ends none. Default: false."""

    ended: NotRequired[bool]
    """With subject and predicate and no object: its values, or those in `replaces`, stopped holding. Default: false."""

    if_current: NotRequired[str | None]
    """Save only if this id is the current version, or, given `none`, if there is none."""

    paths: NotRequired[str | Sequence[str] | None]
    """Globs of the files that it is about, such as db/migrate/**. Default: as the memory that it replaces."""

    via: NotRequired[str | None]
    """A free label for where this came from."""


class RememberItem(TypedDict):
    request_id: NotRequired[str | None]
    """Makes a retry safe: sending it again changes nothing and gets the first outcome."""

    metadata: NotRequired[Mapping[str, Any] | None]
    """Your own fields: a JSON object of up to 16 KiB, which reads return and `where` filters on."""

    statement: NotRequired[str | None]
    """Alone, an entry in plain words. With a fact, the sentence that it came from."""

    subject: NotRequired[str | None]
    predicate: NotRequired[str | None]
    object: NotRequired[str | None]
    at: NotRequired[Moment | None]
    """When it became true, or was said (ISO 8601). Default: now."""

    timezone: NotRequired[str]
    """IANA zone in which to read a time that has no offset. Default: "UTC"."""

    expires_at: NotRequired[Moment | None]
    """From then on it is history (ISO 8601)."""

    pinned: NotRequired[bool | None]
    """True: it leads every get_context. Default: as the memory that it replaces."""

    lasting: NotRequired[bool | None]
    """Worth knowing whatever the task: a standing rule, constraint or preference. Default: guessed."""

    replaces: NotRequired[Sequence[str] | str | None]
    """The ids of facts, entries, document versions or turns that this outdates or corrects."""

    add: NotRequired[bool]
    """One more value of the fact, such as a second allergy. It ends none. Default: false."""

    ended: NotRequired[bool]
    """With subject and predicate and no object: its values, or those in `replaces`, stopped holding. Default: false."""

    if_current: NotRequired[str | None]
    """Save only if this id is the current version, or, given `none`, if there is none."""

    paths: NotRequired[str | Sequence[str] | None]
    """Globs of the files that it is about, such as db/migrate/**. Default: as the memory that it replaces."""

    via: NotRequired[str | None]
    """A free label for where this came from."""


class RememberManyArguments(TypedDict):
    scope: NotRequired[str]
    """global, project:<slug> or user:<id>. Default: "global"."""

    request_id: NotRequired[str | None]
    """Makes a retry safe: sending it again changes nothing and gets the first outcome."""

    items: Sequence[RememberItem]
    """Each has the arguments of remember."""


class RetrieveArguments(TypedDict):
    scope: NotRequired[str]
    """global, project:<slug>, user:<id>, a prefix (user:*), a comma list, or * for all you may read. Default: "global"."""

    include_history: NotRequired[bool]
    """Also return superseded memory, labelled as such. Default: false."""

    as_of: NotRequired[Moment | None]
    """Memory as it stood at this instant (ISO 8601). A bare date means the end of that day."""

    timezone: NotRequired[str]
    """IANA zone in which to read a time that has no offset. Default: "UTC"."""

    subject: str
    predicate: NotRequired[str | None]
    max_tokens: NotRequired[int]
    """Bounds the whole reply. Default: 16000."""


class ReviewsArguments(TypedDict):
    scope: NotRequired[str]
    """global, project:<slug>, user:<id>, a prefix (user:*), a comma list, or * for all you may read. Default: "global"."""

    cursor: NotRequired[str | None]
    """The last reply's nextCursor."""

    limit: NotRequired[int]
    """Default: 50."""

    max_tokens: NotRequired[int]
    """Bounds the whole reply. Default: 16000."""

    include_answered: NotRequired[bool]
    """Also conflicts that an agent closed by overwriting in return. Default: false."""

    only_pairs: NotRequired[bool]
    """Default: false."""


class RevokeKeyArguments(TypedDict):
    id: str
    """From issue_key or list_keys."""


class RulesArguments(TypedDict):
    scope: NotRequired[str]
    """global, project:<slug>, user:<id>, a prefix (user:*), a comma list, or * for all you may read. Default: "global"."""


class ScopeArguments(TypedDict):
    scope: str
    """global, project:<slug>, user:<id>, or a prefix: user:acme/*."""

    dry_run: NotRequired[bool]
    """Only count. Default: false."""

    request_id: NotRequired[str | None]
    """Makes a retry safe: sending it again changes nothing and gets the first outcome."""


class SearchArguments(TypedDict):
    scope: NotRequired[str]
    """global, project:<slug>, user:<id>, a prefix (user:*), a comma list, or * for all you may read. Default: "global"."""

    include_history: NotRequired[bool]
    """Also return superseded memory, labelled as such. Default: false."""

    as_of: NotRequired[Moment | None]
    """Memory as it stood at this instant (ISO 8601). A bare date means the end of that day."""

    timezone: NotRequired[str]
    """IANA zone in which to read a time that has no offset. Default: "UTC"."""

    where: NotRequired[Mapping[str, Any] | None]
    """Only memory whose metadata matches, as in {"team": "web", "size": {"$gte": 3}}. Operators: $eq $ne $gt $gte $lt $lte $in $nin $contains $exists; $and $or $not."""

    path_prefix: NotRequired[str | None]
    """Only notes whose path begins so."""

    since: NotRequired[Moment | None]
    """Only hits dated this day or later."""

    until: NotRequired[Moment | None]
    """Only hits dated this day or earlier."""

    kind: NotRequired[
        Sequence[Literal["fact", "entry", "document", "conversation"]]
        | Literal["fact", "entry", "document", "conversation"]
        | None
    ]
    writer: NotRequired[Sequence[str] | str | None]
    """Only what these agents saved."""

    query: str
    """A question or topic, in natural language."""

    top_k: NotRequired[int]
    """The most passages and facts to return. Default: 50."""

    include_weak: NotRequired[bool]
    """Fills top_k with matches far below the best too. Default: false."""

    ranked_by: NotRequired[Literal["session_date", "score"]]
    """How to list the matches: newest first, or best first. They are always chosen by score. Default: "session_date"."""

    asked_at: NotRequired[Moment | None]
    """What time phrases in the query count from. Default: now."""

    max_tokens: NotRequired[int]
    """Bounds the whole reply. Default: 16000."""

    evidence: NotRequired[bool | None]
    """True forces the evidence pass, and false switches it off."""

    rerank: NotRequired[bool]
    """False skips the reranker, if there is one. Default: true."""

    explain: NotRequired[bool]
    """Adds each hit's score parts, and a conversation's turns. Default: false."""

    format: NotRequired[Literal["json", "text"]]
    """text: the same as plain lines, in far fewer tokens. What follows a > is stored text. Default: "json"."""

    include_metadata: NotRequired[bool]
    """Adds each hit's metadata to a reply in text. JSON always has it. Default: false."""


class SettleArguments(TypedDict):
    id: str
    """The fact that carries the writerConflict, or the proposal."""

    keep: Literal["current", "replaced", "proposed"]
    include_answered: NotRequired[bool]
    """As in list_reviews. Default: false."""

    timezone: NotRequired[str]
    """IANA zone in which to read a time that has no offset. Default: "UTC"."""

    request_id: NotRequired[str | None]
    """Makes a retry safe: sending it again changes nothing and gets the first outcome."""


class StatusArguments(TypedDict):
    scope: NotRequired[str]
    """global, project:<slug>, user:<id>, a prefix (user:*), a comma list, or * for all you may read. Default: "*"."""

    cursor: NotRequired[str | None]
    """The last reply's nextCursor, for more of `scopes`."""


class Target(TypedDict):
    id: NotRequired[str | None]
    """A conversation hit's id is one turn's; its noteId is the whole conversation's."""

    ids: NotRequired[str | Sequence[str] | None]
    """In place of `id`: up to 100. If one is refused, none changes."""

    all_versions: NotRequired[bool]
    """Also every other value of the fact, version of the document, or rewording of the entry. Default: false."""

    request_id: NotRequired[str | None]
    """Makes a retry safe: sending it again changes nothing and gets the first outcome."""


class TextArguments(TypedDict):
    scope: NotRequired[str]
    """global, project:<slug>, user:<id>, a prefix (user:*), a comma list, or * for all you may read. Default: "global"."""

    include_history: NotRequired[bool]
    """Also return superseded memory, labelled as such. Default: false."""

    as_of: NotRequired[Moment | None]
    """Memory as it stood at this instant (ISO 8601). A bare date means the end of that day."""

    timezone: NotRequired[str]
    """IANA zone in which to read a time that has no offset. Default: "UTC"."""

    where: NotRequired[Mapping[str, Any] | None]
    """Only memory whose metadata matches, as in {"team": "web", "size": {"$gte": 3}}. Operators: $eq $ne $gt $gte $lt $lte $in $nin $contains $exists; $and $or $not."""

    path_prefix: NotRequired[str | None]
    """Only notes whose path begins so."""

    since: NotRequired[Moment | None]
    """Only hits dated this day or later."""

    until: NotRequired[Moment | None]
    """Only hits dated this day or earlier."""

    kind: NotRequired[
        Sequence[Literal["fact", "entry", "document", "conversation"]]
        | Literal["fact", "entry", "document", "conversation"]
        | None
    ]
    writer: NotRequired[Sequence[str] | str | None]
    """Only what these agents saved."""

    query: str
    """Words, identifiers or "quoted phrases"."""

    top_k: NotRequired[int]
    """Default: 20."""

    max_tokens: NotRequired[int]
    """Bounds the whole reply. Default: 16000."""

    format: NotRequired[Literal["json", "text"]]
    """text: the same as plain lines, in far fewer tokens. What follows a > is stored text. Default: "json"."""

    include_metadata: NotRequired[bool]
    """Adds each hit's metadata to a reply in text. JSON always has it. Default: false."""


class Turn(TypedDict):
    speaker: str
    """Also taken as `role`."""

    text: NotRequired[str]
    """Also taken as `content`. A blank turn is skipped. Default: ""."""

    at: NotRequired[Moment | None]
    """When it was said (ISO 8601). Default: now."""

    ref: NotRequired[str | None]
    """Your own id for the turn, unique in its conversation."""


class UnaskedArguments(TypedDict):
    scope: NotRequired[str]
    """global, project:<slug> or user:<id>. Default: "global"."""

    query: NotRequired[str | None]
    """The user's prompt. With none, the reply is get_context's briefing."""

    shown: NotRequired[Sequence[str]]
    """The `passages` of this conversation's earlier replies."""

    own_path: NotRequired[str | None]
    """Where this conversation is saved. Its turns are left out."""

    own_since: NotRequired[str | None]
    """When it was last compacted. Its turns from before then are not left out."""

    asked_at: NotRequired[Moment | None]
    """What time phrases in the prompt count from, such as the user's date. Default: today in UTC."""

    max_tokens: NotRequired[int]
    """Bounds the whole reply. Default: 600."""


class UndoArguments(TypedDict):
    id: str
    """One side of the pair or conflict."""

    other: NotRequired[str | None]
    """The other side. Without it, the fact's last settlement is undone."""

    relation: NotRequired[Literal["replaces", "corrects", "repeats", "coexists"] | None]
    """Undo only if this is still the ruling, with `id` and `other` as relate_memories was given them."""

    request_id: NotRequired[str | None]
    """Makes a retry safe: sending it again changes nothing and gets the first outcome."""


class Writer(TypedDict):
    kind: NotRequired[Literal["agent"]]
    """Default: "agent"."""

    name: str
    revoked_at: NotRequired[Moment | None]


class ConversationArguments(TypedDict):
    scope: NotRequired[str]
    """global, project:<slug> or user:<id>. Default: "global"."""

    request_id: NotRequired[str | None]
    """Makes a retry safe: sending it again changes nothing and gets the first outcome."""

    metadata: NotRequired[Mapping[str, Any] | None]
    """Your own fields: a JSON object of up to 16 KiB, which reads return and `where` filters on."""

    path: str
    """The conversation's name in its scope, such as chats/2026-03-trip."""

    turns: Sequence[Turn | ChatMessage | Sequence[str] | Mapping[str, Any] | BaseModel]
    title: NotRequired[str | None]
    timezone: NotRequired[str]
    """IANA zone in which to read a time that has no offset. Default: "UTC"."""


class Exported(TypedDict):
    kind: Literal["fact", "entry", "document", "conversation", "turn"]
    id: str
    scope: str
    """global, project:<slug> or user:<id>."""

    series: NotRequired[str | None]
    follows: NotRequired[str | None]
    """The memory before it in its series. A file says this by the order of its lines."""

    source: str
    at: Moment
    saved_at: Moment
    session_date: NotRequired[Moment | None]
    undated: NotRequired[bool | None]
    is_added: NotRequired[Literal[True] | None]
    lasting: NotRequired[bool | None]
    expires_at: NotRequired[Moment | None]
    retired_at: NotRequired[Moment | None]
    erased_at: NotRequired[Moment | None]
    path: NotRequired[str | None]
    title: NotRequired[str | None]
    subject: NotRequired[str | None]
    predicate: NotRequired[str | None]
    object: NotRequired[str | None]
    speaker: NotRequired[str | None]
    ref: NotRequired[str | None]
    via: NotRequired[str | None]
    paths: NotRequired[str | Sequence[str] | None]
    text: NotRequired[str | None]
    metadata: NotRequired[Mapping[str, Any] | None]
    """Your own fields: a JSON object of up to 16 KiB, which reads return and `where` filters on."""

    gap: NotRequired[int | None]
    distilled: NotRequired[bool | None]
    distilled_from: NotRequired[Sequence[str] | None]
    corrects: NotRequired[str | None]
    conflict: NotRequired[Overruled | None]
    rulings: NotRequired[Sequence[ExportedRuling] | None]
    pins: NotRequired[Sequence[ExportedPin] | None]
    origins: NotRequired[Sequence[ExportedOrigin] | None]
    imported: NotRequired[Sequence[Mark] | None]
    """What versions 1 and 2 have in place of `origins`."""


class SnapshotArguments(TypedDict):
    scope: NotRequired[str]
    """global, project:<slug> or user:<id>. Default: "global"."""

    dry_run: NotRequired[bool]
    """Default: false."""

    restore_erased: NotRequired[bool]
    """Also save what was erased here. It needs the right to erase. Default: false."""

    language: NotRequired[str | None]
    settings: NotRequired[ExportedSettings | None]
    """The scope takes these and the language if it is still empty. The first result is then for them."""

    writers: Sequence[Writer]
    memories: Sequence[Exported]
