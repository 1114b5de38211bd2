"""What the server says of itself and its tools, read from `listing.json`. `make client` writes that file."""

import json
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

Json = dict[str, Any]

FILE = Path(__file__).with_name("listing.json")
DEFAULT_RIGHTS = ("read", "write")


@cache
def server() -> Json:
    written: Json = json.loads(FILE.read_bytes())
    return written


def default_tools(scope: str | None, lean: bool) -> list[Json]:
    return offered(server()["leanTools" if lean else "tools"], DEFAULT_RIGHTS, scope)


def offered(entries: list[Json], rights: Collection[str], scope: str | None) -> list[Json]:
    return [
        _with_scope(entry["tool"], entry["right"], scope) if scope and entry["takesScope"] else entry["tool"]
        for entry in entries
        if entry["right"] in rights
    ]


def _with_scope(tool: Json, right: str, scope: str) -> Json:
    """A model that is shown the usual default would send it."""
    fields = tool["inputSchema"]["properties"]
    if "scope" not in fields:
        return tool
    default = f"Default: {scope}{' and global' if right == 'read' else ''}."
    field = {"type": "string", "description": f"{fields['scope'].get('description', '')} {default}".strip()}
    return tool | {"inputSchema": tool["inputSchema"] | {"properties": fields | {"scope": field}}}
