"""JSON-RPC messages in both eras of MCP: with a handshake, and with an envelope on each request."""

import json
from typing import Any

from pgrecall.errors import PgrecallError
from pgrecall.http.mcp.stdio_proxy import listing
from pgrecall.http.mcp.stdio_proxy.listing import Json

RESERVED = "io.modelcontextprotocol/"
PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, INTERNAL_ERROR = -32700, -32600, -32601, -32603
INVALID_PARAMS, UNSUPPORTED_VERSION = -32602, -32022
_NOT_CACHED = {"cacheScope": "private", "ttlMs": 0}
_CAPABILITIES = {"tools": {"listChanged": True}}


def encode(message: Json | list[Json]) -> bytes:
    return json.dumps(message, separators=(",", ":")).encode() + b"\n"


def at(message: Any, *path: str) -> Any:
    """None where a message lacks the path, whatever its shape."""
    for key in path:
        message = message.get(key) if isinstance(message, dict) else None
    return message


def as_id(value: Any) -> int | str | None:
    return value if type(value) in (int, str) else None


def is_request(message: Any) -> bool:
    names_method = at(message, "jsonrpc") == "2.0" and isinstance(message.get("method"), str)
    return names_method and as_id(message.get("id")) is not None and isinstance(message.get("params"), dict | None)


def needs_reply(message: Any) -> bool:
    """All do but notifications and responses. What is malformed is owed an error."""
    if isinstance(at(message, "method"), str):
        return "id" in message
    return not (isinstance(message, dict) and message.keys() & {"result", "error"})


def envelope_version(request: Json) -> Any:
    return at(request, "params", "_meta", f"{RESERVED}protocolVersion")


def has_good_envelope(request: Json) -> bool:
    capabilities = at(request, "params", "_meta", f"{RESERVED}clientCapabilities")
    return envelope_version(request) in listing.server()["envelopeVersions"] and isinstance(capabilities, dict)


def result(request: Json, content: Json) -> Json:
    if envelope_version(request) and request["method"] != "initialize":
        content = content | {"resultType": "complete", "_meta": {f"{RESERVED}serverInfo": listing.server()["info"]}}
    return {"jsonrpc": "2.0", "id": request["id"], "result": content}


def initialize(request: Json, instructions: str) -> Json:
    server, asked = listing.server(), at(request, "params", "protocolVersion")
    if not isinstance(asked, str):
        return error(request, INVALID_PARAMS, "initialize needs a protocolVersion.")
    version = asked if asked in server["handshakeVersions"] else server["handshakeVersions"][-1]
    about = {"capabilities": _CAPABILITIES, "serverInfo": server["info"], "instructions": instructions}
    return result(request, {"protocolVersion": version} | about)


def discover(request: Json, instructions: str) -> Json:
    supported, asked = listing.server()["envelopeVersions"], envelope_version(request)
    if asked in supported:
        about = {"supportedVersions": supported, "capabilities": _CAPABILITIES, "instructions": instructions}
        return result(request, about | _NOT_CACHED)
    if isinstance(asked, str):
        versions = {"supported": supported, "requested": asked}
        return error(request, UNSUPPORTED_VERSION, "Unsupported protocol version", versions)
    return error(request, METHOD_NOT_FOUND, "Method not found")


def tool_list(request: Json, tools: list[Json]) -> Json:
    return result(request, {"tools": tools} | (_NOT_CACHED if envelope_version(request) else {}))


def error(request: Any, code: int, message: str, data: object = None) -> Json:
    details = {"code": code, "message": message} | ({"data": data} if data else {})
    return {"jsonrpc": "2.0", "id": as_id(at(request, "id")), "error": details}


def failure(request: Json, cause: PgrecallError) -> Json:
    """A tool's failure is a result, so that it reaches the model, which can then tell its user."""
    reply = cause.reply()
    if request["method"] != "tools/call":
        return error(request, INVALID_REQUEST if cause.status < 500 else INTERNAL_ERROR, cause.message, reply)
    content = [{"type": "text", "text": json.dumps(reply)}]
    return result(request, {"content": content, "structuredContent": reply, "isError": True})


def is_temporary_failure(reply: Json) -> bool:
    """One that may pass with nobody's help."""
    cause = at(reply, "error", "data") or at(reply, "result", "structuredContent")
    return at(cause, "error") in ("database-unavailable", "rate-limited") and at(cause, "hint") != "pgrecall migrate"


def notification(method: str, subscription: int | str | None, **params: Json) -> Json:
    meta = {} if subscription is None else {"_meta": {f"{RESERVED}subscriptionId": subscription}}
    return {"jsonrpc": "2.0", "method": f"notifications/{method}", "params": params | meta}
