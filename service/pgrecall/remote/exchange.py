"""One HTTP request and its response, on a connected socket.

httptools parses the response. http.client would add 15 ms to every hook, by importing email and ssl.
"""

import re
import socket
from collections.abc import Mapping
from contextlib import suppress

import httptools

_MOST_BYTES = 1 << 26


class Answer:
    """The parser calls the methods."""

    def __init__(self) -> None:
        self.status, self.headers, self.body = 0, dict[str, str](), bytearray()
        self.is_whole = False
        self.parser = httptools.HttpResponseParser(self)

    def on_header(self, name: bytes, value: bytes) -> None:
        self.headers[name.decode("latin-1").lower()] = value.decode("latin-1").strip()

    def on_headers_complete(self) -> None:
        if (status := self.parser.get_status_code()) >= 200:  # Any other is followed by the real one.
            self.status = status

    def on_body(self, part: bytes) -> None:
        self.body += part

    def on_message_complete(self) -> None:
        self.is_whole = bool(self.status)


def exchange(
    connection: socket.socket, method: str, target: str, headers: Mapping[str, str], body: bytes | None = None
) -> Answer:
    """Raises OSError, with a message that quotes nothing that was sent."""
    length = {} if body is None else {"Content-Length": str(len(body))}
    lines = [f"{method} {target} HTTP/1.1", *(f"{name}: {value}" for name, value in {**headers, **length}.items())]
    if " " in target or any(re.search(r"[^ -~]", line) for line in lines):
        raise OSError("the path or a header has a character that HTTP does not allow")
    # A service may refuse a large body before it has read it all.
    with suppress(BrokenPipeError, ConnectionResetError):
        connection.sendall("\r\n".join([*lines, "", ""]).encode() + (body or b""))

    answer, received = Answer(), 0
    while not (answer.is_whole or (answer.status and method == "CONNECT")) and (part := connection.recv(1 << 16)):
        if (received := received + len(part)) > _MOST_BYTES:
            raise OSError("its answer is over 64 MiB")
        try:
            answer.parser.feed_data(part)
        except (httptools.HttpParserError, httptools.HttpParserUpgrade):
            if not answer.is_whole:
                raise OSError("its answer is not HTTP") from None
    if not answer.status:
        raise OSError("it closed the connection without an answer")
    return answer
