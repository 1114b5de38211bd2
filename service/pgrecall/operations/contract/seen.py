"""How a write refuses a decision that was made on a stale page. See sql/write/unchanged.sql."""

from typing import Annotated

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

# A mark of the state that a reply shows. Only the console uses it, so it is not sent.
Seen = Annotated[SkipJsonSchema[str], Field(exclude=True)]


def agent_if_unchanged(operation: str, request_id: str = ":request_id") -> str:
    """SQL to pass in place of `:agent`. The call must also give `seen`."""
    return f"memory_private.if_unchanged(:agent, :seen, '{operation}', {request_id})"
