"""What gateways and other servers may answer."""

import socket

import pytest

from pgrecall.remote.exchange import exchange


def answered(written, target="/", **headers):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        theirs.sendall(written)
        theirs.shutdown(socket.SHUT_WR)
        return exchange(ours, "POST", target, headers, b"{}")


@pytest.mark.parametrize(
    "written",
    [
        b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}and more",
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\n{\r\n1\r\n}\r\n0\r\n\r\n",
        b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}",
        b"HTTP/1.0 200 OK\r\n\r\n{}",
    ],
)
def test_a_body_is_read_however_its_end_is_marked(written):
    answer = answered(written)
    assert (answer.status, answer.body) == (200, b"{}")


@pytest.mark.parametrize(("written", "cause"), [(b"", "without an answer"), (b"SSH-2.0\r\n", "not HTTP")])
def test_what_is_no_answer_is_a_failure(written, cause):
    with pytest.raises(OSError, match=cause):
        answered(written)


@pytest.mark.parametrize("request_", [{"target": "/a b"}, {"Name": "a\r\nOther: b"}])
def test_a_path_or_header_cannot_add_a_line(request_):
    with pytest.raises(OSError, match="does not allow"):
        answered(b"", **request_)
