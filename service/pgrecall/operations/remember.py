from typing import Any, Literal, Self

from pydantic import model_validator

from pgrecall.contract.arguments import Label, Statement
from pgrecall.contract.operation import operation
from pgrecall.contract.replies import Value
from pgrecall.contract.times import Moment, Zone, instant, local_day
from pgrecall.contract.writes import Action, WriteArguments, WriteReply, index
from pgrecall.database.calls import as_jsonb, private_call
from pgrecall.indexing.passages import entry_passages, fact_passages
from pgrecall.service import Caller

_REMEMBER = private_call("SELECT memory_private.remember(:agent, :scope, :sent)")


class RememberArguments(WriteArguments):
    statement: Statement | None = None
    """Alone, an entry in plain words. With a fact, the sentence that it came from."""
    subject: Label | None = None
    predicate: Label | None = None
    object: Statement | None = None
    at: Moment | None = None
    """When it became true, or was said (ISO 8601). Default: now."""
    timezone: Zone = "UTC"
    replaces: Label | None = None
    """The id of an entry, document version or turn that this statement corrects."""
    ended: bool = False
    """With subject and predicate and no object: the value stopped holding."""
    if_current: Label | None = None
    """Save only if this id is the current version, or, given `none`, if there is none."""
    via: Label | None = None
    """A free label for where this came from."""

    @model_validator(mode="after")
    def _is_fact_or_entry(self) -> Self:
        if not (self.subject or self.predicate or self.object or self.ended):
            if not self.statement:
                raise ValueError("Give a statement, or all of subject, predicate and object")
            return self
        needed = ("subject", "predicate") if self.ended else ("subject", "predicate", "object")
        if missing := [name for name in needed if not getattr(self, name)]:
            raise ValueError(f"This fact lacks its {' and '.join(missing)}")
        if self.ended and self.object:
            raise ValueError("ended closes a value, so it takes no object")
        if self.replaces:
            raise ValueError("replaces is for entries. A fact replaces the last value of its subject and predicate")
        return self


class RememberReply(WriteReply):
    id: str | None = None
    """Absent only when there was no value to end."""
    kind: Literal["fact", "entry"]
    action: Action
    closed: Value | None = None
    """The value that this one ended."""
    closed_id: str | None = None


@operation("write", subject="Mira", predicate="kayak_storage", object="garage", scope="project:demo")
async def remember(caller: Caller, arguments: RememberArguments) -> RememberReply:
    """Save one thing for later. For something with one value at a time (an owner, an address, a setting) give
    subject, predicate and object: a new value supersedes the old, which is kept as history. For anything else,
    values that coexist included ("likes tea", "likes jazz"), give a statement that makes sense alone. To correct
    an entry, document or turn, give the right statement and that hit's id as `replaces`. `at` back-dates. The
    reply's `action` is store, supersede, backfill (a later value is still current) or nochange."""
    sent = as_jsonb(statement_parameters(arguments))
    outcome = await caller.database.value(_REMEMBER, agent=caller.name, scope=arguments.scope, sent=sent)
    return RememberReply(**outcome, indexed=await index(caller, outcome))


def statement_parameters(sent: RememberArguments) -> dict[str, Any]:
    day = local_day(sent.at, sent.timezone)
    if sent.subject and sent.predicate:
        passages = fact_passages(sent.subject, sent.predicate, sent.object, sent.statement)
    else:
        passages = entry_passages(sent.statement or "", day)
    return sent.model_dump(exclude={"at"}) | {
        "at": instant(sent.at, sent.timezone),
        "session_date": day,
        "passages": passages,
    }
