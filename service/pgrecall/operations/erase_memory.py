from pgrecall.contract.arguments import MOST_AT_ONCE, Arguments, RequestId, Scope
from pgrecall.contract.operation import operation
from pgrecall.contract.replies import KindCounts, Part, Reply
from pgrecall.database.calls import private_call
from pgrecall.operations.retire_memory import EXAMPLE_ID, Target, change_many
from pgrecall.service import Caller

_ERASE_MEMORY = private_call("SELECT memory_private.erase_memory(:agent, :id, :all_versions, :request_id)")
_ERASE_SCOPE = private_call("SELECT memory_private.erase_scope(:agent, :scope, :dry_run, :request_id)")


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
    """Ids of its other versions and its corrections, up to 100. They stay, and may say the same."""


class ScopeArguments(Arguments):
    scope: Scope
    dry_run: bool = False
    """Only count."""
    request_id: RequestId = None


class ErasedScope(Erased):
    scope: str
    dry_run: bool


@operation("erase", id=EXAMPLE_ID, all_versions=True)
async def erase_memory(caller: Caller, arguments: Target) -> ErasedMemory:
    """Delete something for good, with all that was derived from it. It cannot be undone, so use it only when asked
    to forget, or for a secret; retire_memory is the reversible way. Nothing older becomes current. A conversation's
    id covers its turns. `remaining` lists versions and corrections that were left: `all_versions` takes the versions
    too."""
    if arguments.ids:
        outcomes = await change_many(caller, "erase", arguments)
        return ErasedMemory(
            erased=sum(each["erased"] for each in outcomes),
            counts=KindCounts(
                **{kind: sum(each["counts"][kind] for each in outcomes) for kind in KindCounts.model_fields}
            ),
            results=outcomes,
            remaining=list(dict.fromkeys(other for each in outcomes for other in each["remaining"]))[:MOST_AT_ONCE],
        )
    return ErasedMemory(**await caller.database.value(_ERASE_MEMORY, **arguments.model_dump(), agent=caller.name))


@operation("erase", scope="project:demo", dry_run=True)
async def erase_scope(caller: Caller, arguments: ScopeArguments) -> ErasedScope:
    """Delete everything in one scope for good, history included, whoever wrote it. It cannot be undone: call it with
    `dry_run` first, and confirm the counts with the person who asked."""
    outcome = await caller.database.value(_ERASE_SCOPE, **arguments.model_dump(), agent=caller.name)
    return ErasedScope(**outcome, scope=arguments.scope, dry_run=arguments.dry_run)
