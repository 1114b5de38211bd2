"""What a client chose when it connected: a scope for calls that name none, and the lean tools."""

from dataclasses import dataclass
from typing import Any

from pgrecall.contract.operation import Operation
from pgrecall.database.calls import private_call
from pgrecall.service import Caller

_MAY_READ_GLOBAL = private_call("SELECT memory_private.may_read_global(:agent)")


def takes_scope(operation: Operation[Any, Any]) -> bool:
    """From a connection. erase_scope does not, since it must name what it erases."""
    field = operation.arguments.model_fields.get("scope")
    return field is not None and not field.is_required()


@dataclass(frozen=True)
class Connection:
    scope: str | None = None
    lean: bool = False

    def gives_scope_to(self, operation: Operation[Any, Any]) -> bool:
        return self.scope is not None and takes_scope(operation)

    async def scopes_for(self, caller: Caller, operation: Operation[Any, Any]) -> list[str]:
        assert self.scope
        if operation.right != "read" or self.scope == "global":
            return [self.scope]
        may_read_global = await caller.service.limited.value(_MAY_READ_GLOBAL, agent=caller.name)
        return [self.scope, "global"] if may_read_global else [self.scope]


PLAIN = Connection()
