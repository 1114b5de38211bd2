"""What a client chose when it connected: a scope and a time zone for calls that name none, and the lean tools."""

from dataclasses import dataclass
from typing import Any

from pgrecall.operations.contract.operation import Operation
from pgrecall.service import Caller


def takes_scope(operation: Operation[Any, Any]) -> bool:
    """From a connection. erase_scope does not, since it must name what it erases."""
    field = operation.arguments.model_fields.get("scope")
    return field is not None and not field.is_required()


@dataclass(frozen=True)
class Connection:
    scope: str | None
    lean: bool
    timezone: str | None

    def gives_scope_to(self, operation: Operation[Any, Any]) -> bool:
        return self.scope is not None and takes_scope(operation)

    def scopes_for(self, caller: Caller, operation: Operation[Any, Any]) -> list[str]:
        assert self.scope
        return caller.with_global(self.scope) if operation.right == "read" else [self.scope]
