from pgrecall.contract.arguments import Arguments, RequestId, Scope
from pgrecall.contract.operation import operation
from pgrecall.contract.replies import KindCounts, Reply
from pgrecall.database.calls import private_call
from pgrecall.operations.retire_memory import EXAMPLE_ID, Target
from pgrecall.service import Caller

_ERASE_MEMORY = private_call("SELECT memory_private.erase_memory(:agent, :id, :all_versions, :request_id)")
_ERASE_SCOPE = private_call("SELECT memory_private.erase_scope(:agent, :scope, :dry_run, :request_id)")


class Erased(Reply):
    erased: int
    """The sum of the counts."""
    counts: KindCounts


class ErasedMemory(Erased):
    id: str
    kind: str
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
    return ErasedMemory(**await caller.database.value(_ERASE_MEMORY, **arguments.model_dump(), agent=caller.name))


@operation("erase", scope="project:demo", dry_run=True)
async def erase_scope(caller: Caller, arguments: ScopeArguments) -> ErasedScope:
    """Delete everything in one scope for good, history included, whoever wrote it. It cannot be undone: call it with
    `dry_run` first, and confirm the counts with the person who asked."""
    outcome = await caller.database.value(_ERASE_SCOPE, **arguments.model_dump(), agent=caller.name)
    return ErasedScope(**outcome, scope=arguments.scope, dry_run=arguments.dry_run)
