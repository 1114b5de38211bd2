"""A caller that leaves is no fault of the service's."""

import json
import socket
from urllib.parse import urlsplit

import pytest

from tests.support.deployment import eventually, unique

CALL = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "memory_status", "arguments": {}}}


@pytest.mark.parametrize(("path", "body"), [("/v1/memory_status", "{}"), ("/mcp", json.dumps(CALL))])
@pytest.mark.parametrize("sent", ["nothing", "part", "chunk", "all"])
def test_a_hang_up_is_logged_as_such(service, ada, path, body, sent):
    request_id, address = unique("gone"), urlsplit(service.address)
    length = f"Content-Length: {len(body)}\r\n\r\n"
    rest = {
        "nothing": length,
        "part": length + body[:1],
        "chunk": "Transfer-Encoding: chunked\r\n\r\n1\r\n{\r\n",
        "all": length + body,
    }
    with socket.create_connection((address.hostname, address.port)) as connection:
        connection.sendall(
            f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {ada.key}\r\n"
            f"X-Request-ID: {request_id}\r\nContent-Type: application/json\r\n"
            f"Accept: application/json, text/event-stream\r\n{rest[sent]}".encode()
        )

    def lines():
        return [json.loads(line) for line in service.output().splitlines() if request_id in line]

    eventually(lambda: any("outcome" in line for line in lines()))
    (line,) = lines()
    # A whole request may be read before its caller is missed.
    assert line["level"] == "info"
    assert line["outcome"] == "disconnected" or (sent, line["outcome"]) == ("all", "ok")
