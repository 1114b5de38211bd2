"""Proxies, certificates and redirects, which every caller of a service meets in the same way."""

import json
import os
import signal
import socket
import ssl
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pgrecall.errors import Forbidden
from pgrecall.remote.endpoint import Endpoint, Unreachable
from tests.support.deployment import PGRECALL, Deployment


@pytest.fixture(autouse=True)
def private_network(monkeypatch):
    """No proxy is inherited, and memory.test is this machine."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    look_up = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest: look_up("127.0.0.1", *rest))


@contextmanager
def listening(status=200, reply=None, tls=None):
    """A service, or a proxy that answers in its place. It yields its port, and the requests that it gets."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            seen.append((self.path, self.headers["Authorization"], self.headers["Proxy-Authorization"]))
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(json.dumps(reply or {"ok": True}).encode())

        def do_CONNECT(self):
            seen.append((self.path, self.headers["Authorization"], self.headers["Proxy-Authorization"]))
            self.send_response(200)
            self.end_headers()
            with tls.wrap_socket(self.connection, server_side=True) as tunnel:
                Handler(tunnel, self.client_address, self.server)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server.server_port, seen
        server.shutdown()


@pytest.mark.parametrize(
    ("host", "no_proxy", "is_proxied"),
    [
        ("memory.test", "", True),
        ("memory.test", "other.test, ory.test", True),
        ("memory.test", "other.test,.test", False),
        ("memory.test", "MEMORY.test", False),
        ("memory.test", "*", False),
        ("192.0.2.7", "192.0.2.0/24", False),
        ("192.0.2.7", "192.0.3.0/24", True),
        ("localhost", "", False),
        ("127.0.0.1", "", False),
    ],
)
def test_http_proxy_is_obeyed_except_for_no_proxy_and_loopback(monkeypatch, host, no_proxy, is_proxied):
    with listening() as (port, direct), listening() as (proxy_port, proxied):
        monkeypatch.setenv("HTTP_PROXY", f"ada:p%40ss@127.0.0.1:{proxy_port}")
        monkeypatch.setenv("NO_PROXY", no_proxy)
        Endpoint.at(f"http://{host}:{port}/team/", "key").call("memory_status", {})
    if is_proxied:
        url = f"http://{host}:{port}/team/v1/memory_status"
        assert (direct, proxied) == ([], [(url, "Bearer key", "Basic YWRhOnBAc3M=")])
    else:
        assert (direct, proxied) == ([("/team/v1/memory_status", "Bearer key", None)], [])


def test_https_is_tunnelled_and_its_certificate_is_checked(monkeypatch, tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    options = (
        "-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=t -addext subjectAltName=DNS:memory.test"
    )
    subprocess.run(["openssl", "req", *options.split(), "-out", certificate, "-keyout", key], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with listening(tls=tls) as (port, seen):
        monkeypatch.setenv("https_proxy", f"http://ada:p%40ss@127.0.0.1:{port}")
        with pytest.raises(Unreachable, match=r"certificate verify failed.*through the proxy"):
            Endpoint.at("https://memory.test", "key").call("memory_status", {})
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        with pytest.raises(Unreachable, match="mismatch"):
            Endpoint.at("https://other.test", "key").call("memory_status", {})
        Endpoint.at("https://memory.test", "key").call("memory_status", {})
    assert seen[2:] == [("memory.test:443", None, "Basic YWRhOnBAc3M="), ("/v1/memory_status", "Bearer key", None)]


def test_a_key_never_follows_a_redirect():
    with listening(307, reply=["moved"]) as (port, seen), pytest.raises(Unreachable, match="not followed"):
        Endpoint.at(f"http://localhost:{port}", "key").call("memory_status", {})
    assert len(seen) == 1


def test_a_refusal_is_raised_as_the_service_raised_it():
    refusal = Forbidden("No.", field="scope", hint="pgrecall agent grant").reply()
    with listening(403, refusal) as (port, _), pytest.raises(Forbidden) as raised:
        Endpoint.at(f"http://localhost:{port}", "key").call("remember", {})
    assert raised.value.reply() == refusal


def test_ctrl_c_ends_an_import_whose_service_never_answers(tmp_path):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job ignores it, as would its child.
    (note := tmp_path / "note.md").write_text("The kayak is in the shed.")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        command = [*PGRECALL, "import", note, "--url", f"http://127.0.0.1:{silent.getsockname()[1]}", "--key", "key"]
        with subprocess.Popen(command, env=Deployment().environment()) as process, silent.accept()[0]:
            process.send_signal(signal.SIGINT)
            assert process.wait(120) == 1
