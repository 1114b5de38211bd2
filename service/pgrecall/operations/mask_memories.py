from typing import Annotated

from pydantic import Field

from pgrecall.database.masking import masks
from pgrecall.operations.contract.arguments import Arguments, Scopes
from pgrecall.operations.contract.operation import operation
from pgrecall.operations.contract.replies import Part, Reply
from pgrecall.operations.contract.stored_secrets import save_masked, with_secrets
from pgrecall.process import threads
from pgrecall.service import Caller


class MaskArguments(Arguments):
    scope: Scopes = "*"
    dry_run: bool = False
    """Only list them."""
    cursor: Annotated[str, Field(pattern=r"^[0-9]{1,9}\.[0-9]{1,18}$")] | None = None
    """The last reply's `nextCursor`."""


class MemoryWithSecrets(Part):
    id: str
    scope: str
    kind: str
    secrets: list[str]
    """Their kinds, such as password."""


class MaskReply(Reply):
    read: int
    """How many memories this page covered."""
    memories: list[MemoryWithSecrets]
    left_alone: int
    """How many more hold a secret, in scopes that have `mask: false`."""
    next_cursor: str | None = None


@operation("admin", scope="project:demo", dry_run=True)
async def mask_memories(caller: Caller, arguments: MaskArguments) -> MaskReply:
    """Mask the secrets and card numbers in one page of what is stored, history and retired memories included. It
    cannot be undone, so list them with `dry_run` first. Call it again with `nextCursor` until there is none."""
    after_scope, after_id = map(int, (arguments.cursor or "0.0").split("."))
    page = await caller.call("page_of_texts", arguments.scope, after_scope, after_id)
    found = await threads.CUTTING.run(with_secrets, page["memories"])
    scopes = {scope for scope in {memory.scope for memory in found} if await masks(caller.database, scope)}
    wanted = [memory for memory in found if memory.scope in scopes]
    return MaskReply(
        read=len(page["memories"]),
        memories=[dict(memory) for memory in wanted if arguments.dry_run or await save_masked(caller, memory)],
        left_alone=len(found) - len(wanted),
        next_cursor=page.get("next"),
    )
