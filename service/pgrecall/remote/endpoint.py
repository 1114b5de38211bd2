"""The one way to call a running service. It imports little, since a hook cannot wait for httpx to load."""

import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import urlencode, urlsplit

from pgrecall import errors
from pgrecall.access.identity import Key
from pgrecall.remote import local_socket, network
from pgrecall.remote.exchange import exchange

SECONDS_TO_ANSWER = 300
_SECONDS_TO_RETRY = 60
_REFUSALS = {kind.code: kind for kind in errors.PgrecallError.__subclasses__()}


class Unreachable(errors.DatabaseUnavailable):
    """No answer came, or one that is not pgrecall's."""


class Response(NamedTuple):
    status: int
    reply: dict[str, Any]
    """Empty unless the body is a JSON object."""
    retry_after: int


class Endpoint:
    """A service, and who calls it. Each request has a connection of its own, so threads may share one."""

    def __init__(self, url: str | None, bearer: str | None, connect: Callable[[], network.Route]) -> None:
        self.url, self.name, self._connect = url, url or "The local service", connect
        self._headers = {"Content-Type": "application/json", "Accept-Encoding": "identity", "User-Agent": "pgrecall"}
        if bearer:
            self._headers["Authorization"] = f"Bearer {bearer}"

    @classmethod
    def at(cls, url: str, key: str | None) -> "Endpoint":
        url, key = checked_url(url), (key or "").strip()
        if not (key.isascii() and key.isprintable()):
            message = "--key or PGRECALL_KEY is not a key. `pgrecall agent add NAME` makes one."
            raise errors.InvalidArgument(message, hint="pgrecall agent add NAME")
        return cls(url, key, partial(network.connect, url))

    @classmethod
    def local(cls, agent: str | Key, scope: str | None = None) -> "Endpoint":
        """The service for our settings, started when a call needs it. A new name is given rights to `scope`."""
        who = {"key": agent.secret} if isinstance(agent, Key) else {"agent": agent, "scope": scope or ""}
        return cls(None, urlencode(who, errors="replace"), _connect_locally)

    @classmethod
    def from_settings(cls, scope: str) -> "Endpoint":
        """PGRECALL_URL with PGRECALL_KEY or, with no URL, the local service as PGRECALL_AGENT."""
        if url := os.environ.get("PGRECALL_URL", "").strip():
            return cls.at(url, os.environ.get("PGRECALL_KEY"))
        return cls.local(os.environ.get("PGRECALL_AGENT", ""), scope)

    def call(
        self, operation: str, arguments: Mapping[str, object], seconds: float = SECONDS_TO_ANSWER
    ) -> dict[str, Any]:
        return self.post(f"/v1/{operation}", arguments, seconds)

    def post(self, path: str, arguments: Mapping[str, object], seconds: float = SECONDS_TO_ANSWER) -> dict[str, Any]:
        """A refusal is raised as the error that the service raised."""
        body = json.dumps(arguments, default=float).encode()  # An imported fraction is a Decimal.
        response = self.request("POST", path, body, seconds=seconds)
        if response.reply.get("ok") is True:
            return response.reply
        raise self.failure(response)

    def request(
        self,
        method: str,
        path: str,
        body: bytes | None = None,
        headers: Mapping[str, str] | None = None,
        seconds: float = SECONDS_TO_ANSWER,
    ) -> Response:
        """A redirect, which would take the key along, is not followed."""
        try:
            route = self._connect()
            with route.connection as connection:
                connection.settimeout(seconds)
                sent = route.headers | self._headers | dict(headers or {})
                answer = exchange(connection, method, route.prefix + path, sent, body)
        except (OSError, ValueError) as error:
            raise self._unreachable(error) from None
        wait = answer.headers.get("retry-after", "")
        return Response(answer.status, _json_object(answer.body), int(wait) if wait.isdecimal() else _SECONDS_TO_RETRY)

    def failure(self, response: Response) -> errors.PgrecallError:
        """The error that a response other than a success stands for."""
        status, reply, retry_after = response
        message = str(reply.get("message", f"{self.name} answered HTTP {status}."))
        if status == 429:  # A gateway's, too.
            return errors.RateLimited(message, retry_after)
        if reply.get("ok") is not False or "message" not in reply:
            problem = "a redirect, which is not followed" if 300 <= status < 400 else "and not as pgrecall would"
            return Unreachable(f"{self.name} answered HTTP {status}, {problem}. Check the URL.")
        kind = _REFUSALS.get(str(reply.get("error")), errors.PgrecallError)
        details = {name: reply.get(name) for name in ("field", "item", "hint")}
        return kind(message, current_id=reply.get("currentId"), **details)

    def _unreachable(self, error: Exception) -> Unreachable:
        # Only the system's own messages are shown. Others may quote the key.
        cause = (error.strerror or str(error)) if isinstance(error, OSError) else type(error).__name__
        if self.url:
            return Unreachable(f"{self.url} cannot be reached: {cause.rstrip('.')}.")
        message = f"The local service cannot be reached: {cause}. Its log is {local_socket.log_path()}."
        return Unreachable(message, hint="pgrecall status")


def checked_url(written: str) -> str:
    """With no slash at its end."""
    with suppress(ValueError):
        parts = urlsplit(written.strip())
        has_host = parts.hostname and parts.port != 0 and "@" not in parts.netloc
        if parts.scheme in ("http", "https") and has_host and not parts.query:
            return f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}"
    raise errors.InvalidArgument(
        "The service's URL should look like https://memory.example.com, with no password or query in it."
    )


def _connect_locally() -> network.Route:
    return network.Route(local_socket.connect(), "", {"Host": "localhost"})


def _json_object(written: bytearray) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(reply := json.loads(written), dict):
            return reply
    return {}
