import asyncio
import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, Literal, Self

from pydantic import model_validator

from pgrecall.database.calls import private_call
from pgrecall.errors import PgrecallError
from pgrecall.operations.contract.arguments import Label, OneOrMore, Statement
from pgrecall.operations.contract.lines import heading, joined, quoted
from pgrecall.operations.contract.operation import operation
from pgrecall.operations.contract.pairs import EarlierValue, Similar
from pgrecall.operations.contract.paths import Globs
from pgrecall.operations.contract.replies import Value
from pgrecall.operations.contract.times import Moment, Zone, instant, local_day
from pgrecall.operations.contract.writes import Action, MayPropose, WriteArguments, WriteReply, expiry_warning, index
from pgrecall.service import Caller
from pgrecall.text.cutting import entry_passages, fact_passages

_GUESSES = private_call("SELECT memory_private.guesses_about(:scope_id, :memory_id)")
_MOST_REPLACED = 50
_OUTCOMES = {
    "store": "Saved",
    "supersede": "Saved",
    "backfill": "A later value is still current. Saved as history:",
    "nochange": "Already on file:",
}


class RememberArguments(WriteArguments):
    statement: Statement | None = None
    """Alone, an entry in plain words. With a fact, the sentence that it came from."""
    subject: Label | None = None
    predicate: Label | None = None
    object: Statement | None = None
    at: Moment | None = None
    """When it became true, or was said (ISO 8601). Default: now."""
    timezone: Zone = "UTC"
    expires_at: Moment | None = None
    """From then on it is history (ISO 8601)."""
    pinned: bool | None = None
    """True: it leads every get_context. Default: as the memory that it replaces."""
    lasting: bool | None = None
    """Worth knowing whatever the task: a standing rule, constraint or preference. Default: guessed."""
    replaces: OneOrMore[Label] = None
    """The ids of facts, entries, document versions or turns that this outdates or corrects."""
    add: bool = False
    """One more value of the fact, such as a second allergy. It ends none."""
    ended: bool = False
    """With subject and predicate and no object: its values, or those in `replaces`, stopped holding."""
    if_current: Label | None = None
    """Save only if this id is the current version, or, given `none`, if there is none."""
    paths: Globs = None
    """Globs of the files that it is about, such as db/migrate/**. Default: as the memory that it replaces."""
    via: Label | None = None
    """A free label for where this came from."""

    @model_validator(mode="after")
    def _is_fact_or_entry(self) -> Self:
        if not (self.subject or self.predicate or self.object or self.ended or self.add):
            if not self.statement:
                raise ValueError("Give a statement, or all of subject, predicate and object")
            return self
        needed = ("subject", "predicate") if self.ended else ("subject", "predicate", "object")
        if missing := [name for name in needed if not getattr(self, name)]:
            raise ValueError(f"This fact lacks its {' and '.join(missing)}")
        if self.ended and (self.object or self.add):
            raise ValueError(f"ended closes a value, so it takes no {'object' if self.object else 'add'}")
        return self

    @model_validator(mode="after")
    def _replaces_few_enough(self) -> Self:
        if len(self.replaces or ()) > _MOST_REPLACED:
            raise ValueError(f"replaces takes at most {_MOST_REPLACED} ids")
        return self

    @model_validator(mode="after")
    def _expires_after_it_begins(self) -> Self:
        begins, ends = instant(self.at, self.timezone), instant(self.expires_at, self.timezone)
        if begins and ends and ends <= begins:
            raise ValueError("expires_at must be later than at")
        return self


class CorrectionArguments(RememberArguments):
    """From a person who is looking at the memory in the console. It settles a fact's conflicts, and opens none."""

    is_correction: Literal[True] = True


class RememberReply(WriteReply, MayPropose):
    id: str | None = None
    """Absent only when there was no value to end."""
    kind: Literal["fact", "entry"]
    action: Action
    closed: Value | None = None
    """The value that this one ended."""
    closed_id: str | None = None
    pinned: bool | None = None
    similar: list[Similar] | None = None
    """Earlier, current memories that this one may outdate or repeat, likeliest first."""
    earlier: list[EarlierValue] | None = None
    """Values of this fact that are now history, but probably still hold."""
    message: str | None = None
    """What to do about them."""
    warnings: list[str] | None = None

    def as_text(self) -> str:
        outcome = heading(_OUTCOMES[self.action], self.kind, self.id, marks=["pinned"] if self.pinned else None)
        if self.proposed:
            outcome = self.as_proposal(f"{self.kind} {self.id}")
        return joined(
            outcome if self.id else "There was no value to end.",
            self.closed and f"It supersedes {self.closed_id} {quoted(self.closed)}",
            *(self.warnings or ()),
            *(f"May {memory.relation.removesuffix('s')} {memory.as_text()}" for memory in self.similar or ()),
            *(value.as_text() for value in self.earlier or ()),
            self.message,
        )

    def shown(self) -> Iterator[str | None]:
        yield self.closed and self.closed_id
        yield from (memory.id for memory in (*(self.similar or ()), *(self.earlier or ())))


@operation("write", subject="Mira", predicate="kayak_storage", object="garage", scope="project:demo")
async def remember(caller: Caller, arguments: RememberArguments) -> RememberReply:
    """Save one thing for later. For something that has a value (an owner, an address, a setting) give subject,
    predicate and object: a new value supersedes the old, which is kept as history, unless you pass `add`. For anything
    else, give a statement that makes sense alone. If you know what it outdates or corrects, give those ids as
    `replaces`. If the reply has `similar`, confirm those that are outdated with one relate_memories call: until then,
    readers get both. `at` back-dates. The reply's `action` is store, supersede, backfill (a later value is still
    current) or nochange. A change to what another agent pinned is only `proposed`."""
    outcome = await caller.decide("remember", arguments.scope, statement_parameters(arguments))
    reply = reply_to(arguments, outcome, indexed=await index(caller, outcome))
    await asyncio.gather(
        add_guesses(caller, reply, outcome),
        caller.service.lasting.guess_own(outcome["scope_id"], outcome["memory_ids"]),
    )
    return reply


def reply_to(sent: RememberArguments, outcome: dict[str, Any], *, indexed: bool) -> RememberReply:
    reply = RememberReply(**outcome, indexed=indexed)
    if reply.proposed:
        return reply
    if sent.at is None and (warning := expiry_warning(sent.expires_at, sent.timezone)):
        reply.warnings = [warning]
    elif (begins := instant(sent.at, sent.timezone)) and begins > datetime.now(UTC):
        reply.warnings = ["at is in the future, so no search shows this until then. To show it now, leave at out."]
    return reply


async def add_guesses(caller: Caller, reply: RememberReply, outcome: dict[str, Any]) -> None:
    """The memory is committed, so nothing here may fail. What this leaves undone is done in the background."""
    for memory_id in () if reply.proposed else outcome["memory_ids"]:
        with suppress(PgrecallError):
            await caller.service.classifier.classify_own(outcome["scope_id"], memory_id)
            guesses = await caller.service.limited.value(_GUESSES, scope_id=outcome["scope_id"], memory_id=memory_id)
            reply.similar = guesses["similar"] and [Similar(**memory) for memory in guesses["similar"]]
            reply.earlier = guesses["earlier"] and [EarlierValue(**value) for value in guesses["earlier"]]
            reply.message = _how_to_rule(reply)


def _how_to_rule(reply: RememberReply) -> str | None:
    """The calls that would confirm the guesses. Nearly always there is one."""
    others = defaultdict[str, list[str]](list)
    for memory in reply.similar or ():
        others[memory.relation].append(memory.id)
    for value in reply.earlier or ():
        others["coexists"].append(value.id)
    calls = [
        f'relate_memories(id="{reply.id}", others={json.dumps(ids)}, relation="{to}")' for to, ids in others.items()
    ]
    return f"To confirm, call {' and '.join(calls)}. Leave out any that is wrong." if calls else None


def statement_parameters(sent: RememberArguments) -> dict[str, Any]:
    day = local_day(sent.at, sent.timezone)
    if sent.subject and sent.predicate:
        passages = fact_passages(sent.subject, sent.predicate, sent.object, sent.statement)
    else:
        passages = entry_passages(sent.statement or "", day)
    return sent.model_dump(exclude={"at", "expires_at"}) | {
        "at": instant(sent.at, sent.timezone),
        "expires_at": instant(sent.expires_at, sent.timezone),
        "session_date": day,
        "passages": passages,
    }
