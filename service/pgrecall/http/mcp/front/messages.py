"""JSON-RPC messages, one to a line, in both eras of MCP: with a handshake, and with an envelope on each request."""

import json
from typing import Any

from pgrecall.http.mcp.front import listing
from pgrecall.http.mcp.front.listing import Json

RESERVED = "io.modelcontextprotocol/"
PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, INTERNAL_ERROR = -32700, -32600, -32601, -32603
UNSUPPORTED_VERSION = -32022
# The ids of the front's own requests to its backend.
HANDSHAKE_ID, CHECK_ID = "pgrecall:handshake", "pgrecall:check"


def decode(line: bytes) -> Json:
    """Empty unless the line is a JSON object."""
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return message if isinstance(message, dict) else {}


def encode(message: Json) -> bytes:
    return json.dumps({"jsonrpc": "2.0"} | message, separators=(",", ":")).encode() + b"\n"


def at(message: Any, *path: str) -> Any:
    """None where a message lacks the path, whatever its shape."""
    for key in path:
        message = message.get(key) if isinstance(message, dict) else None
    return message


def is_request(message: Json) -> bool:
    return isinstance(message.get("method"), str) and type(message.get("id")) in (int, str)


def envelope_version(request: Json) -> Any:
    return at(request, "params", "_meta", f"{RESERVED}protocolVersion")


def reply_to(request: Json, result: Json) -> Json:
    if envelope_version(request) and request["method"] != "initialize":
        result = result | {"resultType": "complete", "_meta": {f"{RESERVED}serverInfo": listing.server()["info"]}}
    return {"id": request["id"], "result": result}


def refuses_agent(reply: Json) -> bool:
    return at(reply, "error", "data", "error") in ("unauthenticated", "forbidden")
