"""The requests that open a session. A service that is loading or down could not answer them in time."""

from pgrecall.http.mcp.stdio_proxy import listing, messages
from pgrecall.http.mcp.stdio_proxy.listing import Json
from pgrecall.http.mcp.stdio_proxy.messages import at

_CAPABILITIES = {"tools": {"listChanged": True}}


def initialize(request: Json, instructions: str) -> Json:
    server, asked = listing.server(), at(request, "params", "protocolVersion")
    if not isinstance(asked, str):
        return messages.error(request, messages.INVALID_PARAMS, "initialize needs a protocolVersion.")
    version = asked if asked in server["handshakeVersions"] else server["handshakeVersions"][-1]
    about = {"capabilities": _CAPABILITIES, "serverInfo": server["info"], "instructions": instructions}
    return messages.result(request, {"protocolVersion": version} | about)


def discover(request: Json, instructions: str) -> Json:
    supported, asked = listing.server()["envelopeVersions"], messages.envelope_version(request)
    if asked in supported:
        about = {"supportedVersions": supported, "capabilities": _CAPABILITIES, "instructions": instructions}
        return messages.result(request, about | messages.NOT_CACHED)
    if isinstance(asked, str):
        versions = {"supported": supported, "requested": asked}
        return messages.error(request, messages.UNSUPPORTED_VERSION, "Unsupported protocol version", versions)
    return messages.error(request, messages.METHOD_NOT_FOUND, "Method not found")
