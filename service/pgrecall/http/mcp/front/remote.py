"""The backend that is a service's `/mcp`. Each request is a call of its own, so a failure ends only that one."""

import base64
import json
import re
from collections.abc import Callable
from queue import SimpleQueue
from threading import Thread
from urllib.parse import urlencode

from pgrecall.access.identity import Key
from pgrecall.errors import DatabaseUnavailable
from pgrecall.http.mcp.front import listing
from pgrecall.http.mcp.front.listing import Json
from pgrecall.http.mcp.front.messages import (
    CHECK_ID,
    HANDSHAKE_ID,
    INTERNAL_ERROR,
    INVALID_REQUEST,
    PARSE_ERROR,
    at,
    encode,
    envelope_version,
    is_request,
    refuses_agent,
    reply_to,
)
from pgrecall.remote.endpoint import Endpoint, Unreachable, checked_url


class Remote:
    def __init__(self, url: str, key: Key, scope: str | None, lean: bool) -> None:
        self._url = re.sub(r"(?<!/)/mcp$", "", checked_url(url))
        self._endpoint = Endpoint.at(self._url, key.secret)
        self._query = urlencode({"lean": str(lean).lower()} | ({"scope": scope} if scope else {}))
        self._version = listing.server()["handshakeVersions"][-1]
        self._replies: SimpleQueue[bytes] = SimpleQueue()

    def expected_tools(self) -> list[Json] | None:
        reply = self._exchange({"id": CHECK_ID, "method": "tools/list"})
        tools: list[Json] | None = at(reply, "result", "tools")
        if tools is None and not refuses_agent(reply):
            raise DatabaseUnavailable(f"{self._url} listed no tools.")
        return tools

    def send(self, line: bytes, message: Json) -> None:
        """The service keeps no session, so it has no use for the handshake or for notifications."""
        if not message:
            error = {"code": PARSE_ERROR, "message": "A message must be one JSON object on one line."}
            self._replies.put(encode({"id": None, "error": error}))
        elif message.get("id") == HANDSHAKE_ID:
            self._version = at(message, "params", "protocolVersion")
        elif is_request(message):
            Thread(target=lambda: self._replies.put(encode(self._exchange(message))), daemon=True).start()

    def run(self, deliver: Callable[[bytes], None]) -> None:
        for line in iter(self._replies.get, b""):
            deliver(line)

    def close(self) -> None:
        self._replies.put(b"")

    def _exchange(self, request: Json) -> Json:
        try:
            response = self._endpoint.request("POST", f"/mcp?{self._query}", encode(request), self._headers_of(request))
        except Unreachable as failure:
            return _failure(request, failure.reply())
        status, reply, _ = response
        if "jsonrpc" in reply and reply.keys() & {"result", "error"}:
            return reply | {"id": request["id"]}
        if reply.get("ok") is False and "message" in reply and status != 404:
            return _failure(request, reply, INVALID_REQUEST if status < 500 else INTERNAL_ERROR)
        return _failure(request, self._endpoint.failure(response).reply())

    def _headers_of(self, request: Json) -> dict[str, str]:
        routing = {
            "MCP-Protocol-Version": envelope_version(request) or self._version,
            "Mcp-Method": request["method"],
            "Mcp-Name": at(request, "params", "name"),
        }
        return {
            "Accept": "application/json, text/event-stream",
            **{name: _header_value(str(value)) for name, value in routing.items() if value},
        }


def _header_value(text: str) -> str:
    """MCP's encoding for what a header cannot hold."""
    if re.fullmatch(r"[\w./-]+", text, re.ASCII):
        return text
    return f"=?base64?{base64.b64encode(text.encode(errors='replace')).decode()}?="


def _failure(request: Json, reply: Json, code: int = INTERNAL_ERROR) -> Json:
    """A tool's error reaches the model, which can then tell its user."""
    if request["method"] == "tools/call":
        content = [{"type": "text", "text": json.dumps(reply)}]
        return reply_to(request, {"content": content, "structuredContent": reply, "isError": True})
    return {"id": request["id"], "error": {"code": code, "message": reply["message"], "data": reply}}
