"""One client's messages, one to a line. Each request that goes upstream has a thread, so that none holds up another."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Condition, Event, Thread
from typing import Any

from pgrecall.http.mcp.stdio_proxy import listing, messages
from pgrecall.http.mcp.stdio_proxy.listing import Json
from pgrecall.http.mcp.stdio_proxy.messages import as_id, at, envelope_version, is_temporary_failure
from pgrecall.http.mcp.stdio_proxy.upstream import NoUpstream, Upstream

# How long requests may still take once the input has closed.
_SECONDS_TO_FINISH = 10
# It says that a server must take batches. The versions before and after it have none.
_VERSION_WITH_BATCHES = "2025-03-26"


class Session:
    def __init__(self, upstream: Upstream | NoUpstream, list_timeout: float) -> None:
        self._upstream, self._list_timeout = upstream, list_timeout
        self._version: str = listing.server()["handshakeVersions"][-1]
        self._output: SimpleQueue[Json | list[Json] | None] = SimpleQueue()
        self._lock = Condition()
        self._unanswered: set[int | str | None] = set()
        self._subscriptions: set[int | str | None] = set()  # None is a client that shook hands, and so need not ask.
        self._service_is_up = Event()
        self._service_has_listed = self._list_is_stale = False

    def run(self) -> None:
        """Returns when the input has closed."""
        _in_thread(self._read)
        with open(1, "wb", closefd=False) as output:
            while message := self._output.get():
                output.write(messages.encode(message))
                output.flush()

    def _read(self) -> None:
        try:
            # Not sys.stdin, whose lock Python would wait for as it exits.
            with os.fdopen(os.dup(0), "rb") as lines:
                for line in filter(bytes.strip, lines):
                    self._receive(line)
            with self._lock:
                self._lock.wait_for(lambda: not self._unanswered, _SECONDS_TO_FINISH)
        finally:
            self._output.put(None)

    def _receive(self, line: bytes) -> None:
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            self._reply(messages.error(None, messages.PARSE_ERROR, "A message must be JSON, on one line."))
            return
        if message and isinstance(message, list) and self._version == _VERSION_WITH_BATCHES:
            batch = list(filter(self._admit, message))
            _in_thread(lambda: self._reply([self._own_answer(one) or self._ask(one) for one in batch]))
        elif not self._admit(message):
            return
        elif reply := self._own_answer(message):
            self._reply(reply)
        elif message["method"] == "subscriptions/listen" and messages.has_good_envelope(message):
            self._subscribe(message)
        elif message["method"] == "tools/list" and (
            messages.has_good_envelope(message) or not envelope_version(message)
        ):
            _in_thread(lambda: self._list_tools(message))
        else:
            _in_thread(lambda: self._reply(self._ask(message)))

    def _admit(self, message: Any) -> bool:
        """Says whether it needs a reply. The service keeps no session, so it has no use for notifications."""
        with self._lock:
            if messages.needs_reply(message):
                self._unanswered.add(as_id(at(message, "id")))
                return True
            cancelled = as_id(at(message, "params", "requestId"))
            if message.get("method") == "notifications/cancelled" and cancelled is not None:
                self._unanswered.discard(cancelled)
                self._subscriptions.discard(cancelled)
            return False

    def _own_answer(self, request: Any) -> Json | None:
        """To the requests that open a session. A service that is loading or down could not answer them in time."""
        if not messages.is_request(request):
            return messages.error(request, messages.INVALID_REQUEST, "A message must be one JSON-RPC request.")
        match request["method"]:
            case "initialize":
                reply = messages.initialize(request, self._upstream.instructions)
                self._version = at(reply, "result", "protocolVersion") or self._version
                self._subscriptions.add(None)
                return reply
            case "server/discover":
                return messages.discover(request, self._upstream.instructions)
            case "ping" if not envelope_version(request):
                return messages.result(request, {})
        return None

    def _ask(self, request: Json) -> Json:
        reply = self._upstream.ask(request, self._version)
        if not is_temporary_failure(reply):
            self._service_is_up.set()
        return reply

    def _reply(self, reply: Json | list[Json]) -> None:
        """A cancelled request gets none."""
        with self._lock:
            replies = reply if isinstance(reply, list) else [reply]
            if wanted := [one for one in replies if one["id"] is None or one["id"] in self._unanswered]:
                self._output.put(wanted if isinstance(reply, list) else reply)
            self._unanswered -= {one["id"] for one in replies}
            self._lock.notify()

    def _list_tools(self, request: Json) -> None:
        """Until the service has once answered, the default list stands in for one that is late, and is corrected."""
        self._list_is_stale = False
        answers: SimpleQueue[Json] = SimpleQueue()
        if self._service_has_listed:
            self._reply(self._ask(request))
            return
        _in_thread(lambda: self._ask_until_listed(request, answers))
        with suppress(Empty):
            if not is_temporary_failure(reply := answers.get(timeout=self._list_timeout)):
                self._reply(reply)
                return
        self._reply(messages.tool_list(request, self._upstream.default_tools))
        while is_temporary_failure(reply := answers.get()):
            pass
        if at(reply, "result", "tools") != self._upstream.default_tools:
            with self._lock:
                self._list_is_stale = True
                for subscription in list(self._subscriptions):
                    self._output.put(messages.notification("tools/list_changed", subscription))

    def _ask_until_listed(self, request: Json, answers: SimpleQueue[Json]) -> None:
        """After a failure, it waits for some other request to get through."""
        self._service_is_up.clear()
        while is_temporary_failure(reply := self._ask(request)):
            answers.put(reply)
            self._service_is_up.wait()
            self._service_is_up.clear()
        self._service_has_listed = True
        answers.put(reply)

    def _subscribe(self, request: Json) -> None:
        wanted = {"toolsListChanged": True} if at(request, "params", "notifications", "toolsListChanged") else {}
        with self._lock:
            self._unanswered.discard(request["id"])  # It stays open until it is cancelled.
            self._output.put(messages.notification("subscriptions/acknowledged", request["id"], notifications=wanted))
            if wanted:
                self._subscriptions.add(request["id"])
                if self._list_is_stale:
                    self._output.put(messages.notification("tools/list_changed", request["id"]))


def _in_thread(work: Callable[[], None]) -> None:
    Thread(target=work, daemon=True).start()
