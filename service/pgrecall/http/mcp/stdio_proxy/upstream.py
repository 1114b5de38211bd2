"""Where a session's requests go: to a service's `/mcp`, or nowhere if its repository is not connected."""

import base64
import re
from urllib.parse import urlencode

from pgrecall.errors import PgrecallError
from pgrecall.http.mcp.stdio_proxy import listing, messages
from pgrecall.http.mcp.stdio_proxy.listing import Json
from pgrecall.process.zone import local_zone
from pgrecall.remote.endpoint import Endpoint


class Upstream:
    """Each request is an HTTP call of its own, so a failure ends only that one."""

    def __init__(self, endpoint: Endpoint, scope: str | None, lean: bool) -> None:
        self._endpoint = endpoint
        chosen = {"lean": str(lean).lower(), "timezone": local_zone()} | ({"scope": scope} if scope else {})
        self._path = f"/mcp?{urlencode(chosen)}"
        self.instructions: str = listing.server()["instructions"]
        self.default_tools = listing.default_tools(scope, lean)

    def ask(self, request: Json, version: str) -> Json:
        routing = {
            "MCP-Protocol-Version": messages.envelope_version(request) or version,
            "Mcp-Method": request["method"],
            "Mcp-Name": messages.at(request, "params", "name"),
        }
        headers = {name: _header_value(str(value)) for name, value in routing.items() if value}
        headers["Accept"] = "application/json, text/event-stream"
        try:
            response = self._endpoint.request("POST", self._path, messages.encode(request), headers)
        except PgrecallError as error:
            return messages.failure(request, error)
        if "jsonrpc" in response.reply and response.reply.keys() & {"result", "error"}:
            return response.reply | {"id": request["id"]}
        return messages.failure(request, self._endpoint.failure(response))


class NoUpstream:
    """A server with no tools, so that the client starts without an error."""

    def __init__(self, reason: PgrecallError) -> None:
        self._reason, self.instructions = reason, reason.message
        self.default_tools: list[Json] = []

    def ask(self, request: Json, _version: str) -> Json:
        if request["method"] == "tools/list":
            return messages.tool_list(request, [])
        return messages.failure(request, self._reason)


def _header_value(text: str) -> str:
    """MCP's encoding for what a header cannot hold."""
    if re.fullmatch(r"[\w./-]+", text, re.ASCII):
        return text
    return f"=?base64?{base64.b64encode(text.encode(errors='replace')).decode()}?="
