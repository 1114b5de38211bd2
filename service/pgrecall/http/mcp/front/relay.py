"""Carries messages between the client and a backend, and answers those that cannot wait for it."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from threading import Condition, Thread
from typing import Protocol

from pgrecall.errors import DatabaseUnavailable
from pgrecall.http.mcp.front import listing
from pgrecall.http.mcp.front.listing import Json
from pgrecall.http.mcp.front.messages import (
    CHECK_ID,
    HANDSHAKE_ID,
    METHOD_NOT_FOUND,
    RESERVED,
    UNSUPPORTED_VERSION,
    at,
    decode,
    encode,
    envelope_version,
    is_request,
    refuses_agent,
    reply_to,
)

# How long requests may still take once the input has closed.
_SECONDS_TO_FINISH = 10
_CAPABILITIES = {"tools": {"listChanged": True}}
_NOT_CACHED = {"cacheScope": "private", "ttlMs": 0}


class Backend(Protocol):
    def expected_tools(self) -> list[Json] | None:
        """What it will list, or None if it will refuse to. Raises DatabaseUnavailable if that cannot be told."""

    def send(self, line: bytes, message: Json) -> None:
        """Never waits."""

    def run(self, deliver: Callable[[bytes], None]) -> None:
        """Delivers each reply, from any thread, until it is closed."""

    def close(self) -> None: ...


class Relay:
    def __init__(self, backend: Backend, ordinary_tools: list[Json], list_timeout: float) -> None:
        self._backend, self._deadline = backend, time.monotonic() + list_timeout
        self._probe = Thread(target=self._ask_for_tools, daemon=True)
        # Copies, so that a backend may put something else in the place of standard input and output.
        self._input, self._output = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        self._lock = Condition()
        self._unanswered: set[int | str] = set()
        self._write_error: OSError | None = None
        self._has_envelopes: bool | None = None  # The first request decides.
        self._subscriptions: set[int | str] = set()
        self._expected: list[Json] | None = ordinary_tools
        self._listed: list[Json] | None = None
        self._backend_lists = False
        self._check: Json = {}  # Our own request for the list.
        self._check_failed = False

    def run(self) -> None:
        """Returns when the input has closed."""
        self._probe.start()
        Thread(target=self._read, daemon=True).start()
        self._backend.run(self._deliver)
        if self._write_error:
            raise self._write_error

    def _ask_for_tools(self) -> None:
        with suppress(DatabaseUnavailable):
            self._expected = self._backend.expected_tools()

    def _read(self) -> None:
        try:
            for line in filter(bytes.strip, self._input):
                message = decode(line)
                if is_request(message) and self._answer(message):
                    continue
                with self._lock:
                    if is_request(message):
                        self._unanswered.add(message["id"])
                    elif message.get("method") == "notifications/cancelled":
                        self._forget(at(message, "params", "requestId"))
                self._backend.send(line, message)
            with self._lock:
                self._lock.wait_for(lambda: not self._unanswered, _SECONDS_TO_FINISH)
        finally:
            self._backend.close()

    def _answer(self, request: Json) -> bool:
        """Says whether it did. What is irregular is left for the backend to refuse."""
        method, version, server = request["method"], envelope_version(request), listing.server()
        if method == "server/discover":  # A client may still go on to the handshake.
            self._write(encode(_discovered(request)))
            return True
        if is_first := self._has_envelopes is None:
            self._has_envelopes = version is not None and method != "initialize"
        if method == "initialize":
            return is_first and self._initialize(request)
        if self._has_envelopes:
            capabilities = at(request, "params", "_meta", f"{RESERVED}clientCapabilities")
            if version not in server["envelopeVersions"] or not isinstance(capabilities, dict):
                return False
        elif is_first or version is not None:
            return False
        match method:
            case "tools/list":
                return self._list(request)
            case "ping" if not self._has_envelopes:
                self._write(encode(reply_to(request, {})))
            case "subscriptions/listen" if self._has_envelopes:
                self._subscribe(request)
            case _:
                return False
        return True

    def _initialize(self, request: Json) -> bool:
        server, asked = listing.server(), at(request, "params", "protocolVersion")
        texts = asked, at(request, "params", "clientInfo", "name"), at(request, "params", "clientInfo", "version")
        if not all(isinstance(text, str) for text in texts) or at(request, "params", "capabilities") is None:
            return False
        version = asked if asked in server["handshakeVersions"] else server["handshakeVersions"][-1]
        result = {"protocolVersion": version, "capabilities": _CAPABILITIES, "serverInfo": server["info"]}
        self._write(encode(reply_to(request, result | {"instructions": server["instructions"]})))
        self._ask(request | {"id": HANDSHAKE_ID, "params": request["params"] | {"protocolVersion": version}})
        return True

    def _list(self, request: Json) -> bool:
        """Lists what is expected, and has the backend check it. From its first answer on, the backend lists."""
        self._probe.join(self._deadline - time.monotonic())
        with self._lock:
            if self._backend_lists or (tools := self._expected) is None:
                return False
            self._write(encode(reply_to(request, {"tools": tools} | (_NOT_CACHED if self._has_envelopes else {}))))
            self._listed = tools
            if not self._check:
                self._check = request | {"id": CHECK_ID}
                self._ask(self._check)
        return True

    def _subscribe(self, request: Json) -> None:
        wanted = {"toolsListChanged": True} if at(request, "params", "notifications", "toolsListChanged") else {}
        with self._lock:
            self._notify("notifications/subscriptions/acknowledged", request["id"], notifications=wanted)
            if wanted:
                self._subscriptions.add(request["id"])

    def _ask(self, request: Json) -> None:
        self._backend.send(encode(request), request)

    def _deliver(self, line: bytes) -> None:
        reply = decode(line)
        with self._lock:
            if reply.get("id") == CHECK_ID:
                self._compare(reply)
            elif reply and reply.get("id") != HANDSHAKE_ID:
                self._write(line)
                self._forget(reply.get("id"))
                if self._check_failed and "result" in reply and not at(reply, "result", "isError"):
                    self._check_failed = False
                    self._ask(self._check)

    def _compare(self, reply: Json) -> None:
        """While the database is down the list stands, so that a call can say what is wrong, and try again."""
        self._backend_lists = "result" in reply or refuses_agent(reply)
        self._check_failed = not self._backend_lists
        if self._backend_lists and at(reply, "result", "tools") != self._listed:
            for subscription in self._subscriptions if self._has_envelopes else [None]:
                self._notify("notifications/tools/list_changed", subscription)

    def _forget(self, request_id: object) -> None:
        if isinstance(request_id, int | str):
            self._unanswered.discard(request_id)
            self._subscriptions.discard(request_id)
            self._lock.notify()

    def _notify(self, method: str, subscription: int | str | None, **params: Json) -> None:
        meta = {} if subscription is None else {"_meta": {f"{RESERVED}subscriptionId": subscription}}
        self._write(encode({"method": method, "params": params | meta}))

    def _write(self, line: bytes) -> None:
        with self._lock:
            try:
                self._output.write(line)
                self._output.flush()
            except OSError as error:
                self._write_error = error
                self._backend.close()


def _discovered(request: Json) -> Json:
    server, version = listing.server(), envelope_version(request)
    if version in server["envelopeVersions"]:
        found = {"supportedVersions": server["envelopeVersions"], "instructions": server["instructions"]}
        return reply_to(request, found | {"capabilities": _CAPABILITIES} | _NOT_CACHED)
    error: Json = {"code": METHOD_NOT_FOUND, "message": "Method not found"}
    if isinstance(version, str):
        versions = {"supported": server["envelopeVersions"], "requested": version}
        error = {"code": UNSUPPORTED_VERSION, "message": "Unsupported protocol version", "data": versions}
    return {"id": request["id"], "error": error}
