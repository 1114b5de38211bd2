"""Describes and runs each operation as a tool."""

from functools import cache
from typing import Any

from mcp.types import CallToolResult, TextContent, Tool, ToolAnnotations
from pydantic_core import to_json

from pgrecall.api.limits import LARGEST_REQUEST, RequestTooLarge
from pgrecall.api.mcp.schemas import plain_schema
from pgrecall.contract.budget import replies_within
from pgrecall.contract.operation import Right
from pgrecall.contract.replies import ErrorReply, PlainReply, Reply, shortened
from pgrecall.errors import Forbidden, NotFound
from pgrecall.operations.catalogue import OPERATIONS
from pgrecall.service import Caller

# Clients cap a result at 25,000 tokens, and it holds the reply twice: as structured content, and escaped as text.
_MOST_TOKENS = 10_000
# Clients show a model one of the two. Past about 48,000 characters they cut out its middle, or file it away.
_MOST_BYTES = 40_000
_MOST_MESSAGE_BYTES = 4000
_MOST_CHANGES = 100

_OPERATIONS = {operation.name: operation for operation in OPERATIONS}


def rights_of(caller: Caller) -> set[Right]:
    held: dict[Right, bool] = {"read": True, "write": caller.may_write, "erase": caller.may_erase}
    return {right for right, holds in held.items() if holds}


def offered(rights: set[Right]) -> list[Tool]:
    return [_describe(operation.name) for operation in OPERATIONS if operation.right in rights]


async def run(caller: Caller, name: str, sent: dict[str, Any]) -> dict[str, Any]:
    if not (operation := _OPERATIONS.get(name)):
        names = ", ".join(tool.name for tool in offered(rights_of(caller)))
        raise NotFound(f"There is no tool {name[:80]}. The tools are: {names}.")
    if operation.right not in rights_of(caller):
        raise Forbidden(f"{caller.name} may not {operation.right}. `pgrecall agent grant` gives that right.")
    if len(to_json(sent)) > LARGEST_REQUEST:
        raise RequestTooLarge
    arguments = operation.arguments.parse(sent)
    lowered = {argument: min(getattr(arguments, argument), most) for argument, most in _ceilings(name).items()}
    with replies_within(_MOST_BYTES):
        reply: dict[str, Any] = (await operation.answer(caller, arguments.model_copy(update=lowered))).as_dict()
    return reply


def result(reply: dict[str, Any]) -> CallToolResult:
    """Some clients show a model only the text, and others only the structured content."""
    if not reply["ok"]:
        reply = reply | {"message": shortened(reply["message"], _MOST_MESSAGE_BYTES)}
    text = reply["text"] if reply.keys() == PlainReply.model_fields.keys() else to_json(reply).decode()
    return CallToolResult(content=[TextContent(text=text)], structured_content=reply, is_error=not reply["ok"])


def _ceilings(name: str) -> dict[str, int]:
    """The arguments that bound a reply's size. Each reply that they cut short says so, or has a next page."""
    if "max_tokens" in _OPERATIONS[name].arguments.model_fields:
        return {"max_tokens": _MOST_TOKENS}
    return {"limit": _MOST_CHANGES} if name == "whats_new" else {}


@cache
def _describe(name: str) -> Tool:
    operation = _OPERATIONS[name]
    inputs = plain_schema(operation.arguments, "validation")
    for argument, most in _ceilings(name).items():
        field = inputs["properties"][argument]
        field |= {"default": min(field["default"], most), "maximum": most}
    # Some clients check a refusal against the output schema too.
    replies: list[type[Reply]] = [*operation.replies, ErrorReply]
    return Tool(
        name=name,
        description=operation.description,
        input_schema={"properties": {}} | inputs,
        output_schema={"type": "object", "anyOf": [plain_schema(reply, "serialization") for reply in replies]},
        annotations=ToolAnnotations(
            read_only_hint=operation.right == "read",
            destructive_hint=operation.right == "erase" or name == "retire_memory",
            open_world_hint=False,
        ),
    )
