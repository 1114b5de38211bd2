from typing import Self

from pydantic import model_validator
from pydantic_core import PydanticCustomError

from pgrecall.operations.contract.arguments import (
    MOST_AT_ONCE,
    MOST_COUNTED,
    Arguments,
    Label,
    OneOrMore,
    RequestId,
    ScopeOrPrefix,
)
from pgrecall.operations.contract.operation import EXAMPLE_ID, operation
from pgrecall.operations.contract.replies import KindCounts, Part, Reply
from pgrecall.operations.retire_memory import Target
from pgrecall.service import Caller

_KINDS = {
    "facts": ("fact", "facts"),
    "entries": ("entry", "entries"),
    "documents": ("document version", "document versions"),
    "conversations": ("conversation", "conversations"),
    "turns": ("turn", "turns"),
}


class EraseArguments(Target):
    ids: OneOrMore[Label] = None
    """In place of `id`: up to 100, or 5,000 in a dry run. If one is refused, none changes."""
    dry_run: bool = False
    """Only count."""
    if_newest: Label | None = None
    """A dry run's `newest`: refuse to erase anything saved after it."""

    @model_validator(mode="after")
    def _names_few_enough(self) -> Self:
        if len(self.ids or ()) > (most := MOST_COUNTED if self.dry_run else MOST_AT_ONCE):
            raise PydanticCustomError("too_long", f"ids: give at most {most} at a time")
        return self


class Erased(Reply):
    erased: int
    """The sum of the counts."""
    counts: KindCounts


class ErasedItem(Part):
    id: str
    kind: str
    erased: int
    """0 if an earlier id of the call covered it."""


class ErasedMemory(Erased):
    id: str | None = None
    kind: str | None = None
    results: list[ErasedItem] | None = None
    """With `ids`, in place of `id` and `kind`: one for each, in order."""
    remaining: list[str]
    """Ids of its other versions, its corrections and the turns that it came from. They stay, and may say the same."""
    truncated: bool | None = None
    """`remaining` is cut at 100."""
    dry_run: bool | None = None
    """Nothing was erased. The reply has only totals."""
    newest: str | None = None
    """In a dry run, the id of the last saved of what was counted."""

    @model_validator(mode="after")
    def _lists_few_enough(self) -> Self:
        if self.remaining[MOST_AT_ONCE:]:
            self.remaining, self.truncated = self.remaining[:MOST_AT_ONCE], True
        return self


class ScopeArguments(Arguments):
    scope: ScopeOrPrefix
    dry_run: bool = False
    """Only count."""
    request_id: RequestId = None


class ErasedScope(Erased):
    scope: str
    dry_run: bool
    scopes: int | None = None
    """For a prefix, how many are under it."""


def counts_in_words(counts: KindCounts) -> str:
    """Such as "1 fact and 2 turns"."""
    totals = ((getattr(counts, kind), words) for kind, words in _KINDS.items())
    *others, last = [f"{total:,} {words[total > 1]}" for total, words in totals if total] or ["nothing"]
    return f"{', '.join(others)} and {last}" if others else last


@operation("erase", id=EXAMPLE_ID, all_versions=True)
async def erase_memory(caller: Caller, arguments: EraseArguments) -> ErasedMemory:
    """Delete something for good, with all that was derived from it. It cannot be undone, so use it only when asked
    to forget, or for a secret; retire_memory is the reversible way. Nothing older becomes current. A conversation's
    id covers its turns. `remaining` lists versions, corrections and source turns that were left:
    `all_versions` takes the versions too."""
    if arguments.dry_run:
        counted = await caller.call("count_erasure", arguments.ids or [arguments.id], arguments.all_versions)
        return ErasedMemory(**counted, dry_run=True)
    terms = (arguments.all_versions, arguments.request_id, arguments.if_newest)
    if arguments.ids:
        outcomes = await caller.call("change_many", "erase", arguments.ids, *terms)
        return ErasedMemory(
            erased=sum(each["erased"] for each in outcomes),
            counts=KindCounts(
                **{kind: sum(each["counts"][kind] for each in outcomes) for kind in KindCounts.model_fields}
            ),
            results=outcomes,
            remaining=list(dict.fromkeys(other for each in outcomes for other in each["remaining"])),
        )
    return ErasedMemory(**await caller.call("erase_memory", arguments.id, *terms))


@operation("erase", scope="project:demo", dry_run=True)
async def erase_scope(caller: Caller, arguments: ScopeArguments) -> ErasedScope:
    """Delete everything in one scope, or under a prefix, for good, history included, whoever wrote it. It cannot be
    undone: call it with `dry_run` first, and confirm the counts with the person who asked."""
    outcome = await caller.call("erase_scope", arguments.scope, arguments.dry_run, arguments.request_id)
    return ErasedScope(**outcome, scope=arguments.scope, dry_run=arguments.dry_run)
