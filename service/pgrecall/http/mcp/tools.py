"""Describes and runs each operation as a tool."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from mcp.types import CallToolResult, TextContent, Tool, ToolAnnotations
from pydantic_core import to_json

from pgrecall.errors import Forbidden, NotFound
from pgrecall.http.mcp import lean
from pgrecall.http.mcp.schemas import plain_schema
from pgrecall.http.mcp.stdio_proxy import listing
from pgrecall.operations.catalogue import OPERATIONS
from pgrecall.operations.contract.budget import replies_within
from pgrecall.operations.contract.operation import Operation, Right
from pgrecall.operations.contract.replies import ErrorReply, PlainReply, Reply, shortened
from pgrecall.operations.search_memory import SearchRefusal
from pgrecall.operations.search_text import search_text
from pgrecall.service import Caller

# Clients cap a result at 25,000 tokens, and it holds the reply twice: as structured content, and escaped as text.
_MOST_TOKENS = 10_000
# Clients show a model one of the two. Past about 48,000 characters they cut out its middle, or file it away.
_MOST_BYTES = 40_000
_MOST_MESSAGE_BYTES = 4000
_MOST_CHANGES = 100

_OPERATIONS = {operation.name: operation for operation in OPERATIONS}


@dataclass(frozen=True)
class Connection:
    """What a client chose when it connected: a scope and a time zone for calls that name none, and the lean tools."""

    scope: str | None
    lean: bool
    timezone: str | None


def rights_of(caller: Caller) -> set[Right]:
    held: dict[Right, bool] = {"read": True, "write": caller.may_write, "erase": caller.may_erase}
    return {right for right, holds in held.items() if holds}


def offered(rights: set[Right], connection: Connection) -> list[Tool]:
    return [Tool.model_validate(tool) for tool in listing.offered(entries(connection.lean), rights, connection.scope)]


@cache
def entries(are_lean: bool) -> list[dict[str, Any]]:
    """Every tool, and what decides how a connection is offered it."""
    describe, names = (_describe_briefly, lean.TOOLS) if are_lean else (_describe, _OPERATIONS)
    return [
        {
            "right": _OPERATIONS[name].right,
            "takesScope": _takes_scope(_OPERATIONS[name]),
            "tool": describe(name).model_dump(mode="json", by_alias=True, exclude_none=True),
        }
        for name in names
    ]


async def run(caller: Caller, name: str, sent: dict[str, Any], connection: Connection) -> dict[str, Any]:
    if name not in (lean.TOOLS if connection.lean else _OPERATIONS):
        names = ", ".join(tool.name for tool in offered(rights_of(caller), connection))
        raise NotFound(f"There is no tool {name[:80]}. The tools are: {names}.")
    operation = _OPERATIONS[name]
    if operation.right not in rights_of(caller):
        raise Forbidden(
            f"{caller.agent} may not {operation.right} here. `pgrecall agent grant` gives an agent that right, "
            "and a connector must then be connected again with it.",
            hint="pgrecall agent grant",
        )
    arguments = operation.arguments.parse(sent)
    for argument, default in _defaults(name, connection).items():
        if argument in operation.arguments.model_fields and argument not in arguments.model_fields_set:
            setattr(arguments, argument, default)
    for argument, most in _ceilings(name).items():
        setattr(arguments, argument, min(getattr(arguments, argument), most))
    with replies_within(_MOST_BYTES):
        return (await _answer(caller, operation, arguments, connection)).as_dict()


def _defaults(name: str, connection: Connection) -> dict[str, object]:
    zone: dict[str, object] = {"timezone": connection.timezone} if connection.timezone else {}
    return zone | lean.SEARCH_DEFAULTS if connection.lean and name == "search_memory" else zone


async def _answer(caller: Caller, operation: Operation[Any, Any], arguments: Any, connection: Connection) -> Reply:
    brief_in = (connection.scope or getattr(arguments, "scope", "global")) if connection.lean else None
    if connection.scope and _takes_scope(operation) and "scope" not in arguments.model_fields_set:
        scopes = caller.with_global(connection.scope) if operation.right == "read" else [connection.scope]
        # A path is looked for in one scope at a time.
        if operation.name == "read_memory" and arguments.path and scopes[1:]:
            arguments.scope = scopes.pop(0)
            with suppress(NotFound):
                return await operation.answer(caller, arguments, brief_in=brief_in)
        arguments.scope = ",".join(scopes)
    reply = await operation.answer(caller, arguments, brief_in=brief_in)
    if connection.lean and isinstance(reply, SearchRefusal):
        # The refusal points to search_text, which a lean client does not have.
        shared = {name: value for name, value in arguments if name in search_text.arguments.model_fields}
        return await search_text.answer(caller, search_text.arguments.model_construct(**shared), brief_in=brief_in)
    return reply


def result(reply: dict[str, Any], connection: Connection) -> CallToolResult:
    """Some clients show a model only the text, and others only the structured content if there is any."""
    if not reply["ok"]:
        reply = reply | {"message": shortened(reply["message"], _MOST_MESSAGE_BYTES)}
    elif reply.keys() == PlainReply.model_fields.keys():
        # A tool that declares an output schema must give structured content. A lean one declares none.
        structured = None if connection.lean else reply
        return CallToolResult(content=[TextContent(text=reply["text"])], structured_content=structured)
    text = to_json(reply).decode()
    return CallToolResult(content=[TextContent(text=text)], structured_content=reply, is_error=not reply["ok"])


def _takes_scope(operation: Operation[Any, Any]) -> bool:
    """From a connection. erase_scope does not, since it must name what it erases."""
    field = operation.arguments.model_fields.get("scope")
    return field is not None and not field.is_required()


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


def _describe_briefly(name: str) -> Tool:
    whole, (description, arguments, own_required) = _describe(name), lean.TOOLS[name]
    fields = {
        argument: {key: value for key, value in field.items() if key in ("type", "enum", "items")}
        for argument, field in whole.input_schema["properties"].items()
        if argument in arguments
    }
    inputs: dict[str, Any] = {"type": "object", "properties": fields}
    if required := list(own_required) or whole.input_schema.get("required"):
        inputs["required"] = required
    return whole.model_copy(update={"description": description, "input_schema": inputs, "output_schema": None})
