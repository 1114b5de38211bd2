"""A reverse proxy on loopback that ends TLS, set up as the docs say."""

import ssl
import subprocess
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_SELF_SIGNED = (
    "-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=t -addext subjectAltName=IP:127.0.0.1"
)


@contextmanager
def tls_proxy(address, folder):
    """Yields its origin, and a TLS context that trusts it."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            with closing(HTTPConnection(address.removeprefix("http://"))) as upstream:
                upstream.request(self.command, self.path, body, {**self.headers, "X-Forwarded-Proto": "https"})
                answer = upstream.getresponse()
                self.send_response_only(answer.status)
                for header in answer.getheaders():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(answer.read())

        def do_POST(self):
            self.do_GET()

    certificate, key = folder / "certificate.pem", folder / "key.pem"
    subprocess.run(["openssl", "req", *_SELF_SIGNED.split(), "-out", certificate, "-keyout", key], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"https://127.0.0.1:{server.server_port}", ssl.create_default_context(cafile=certificate)
        finally:
            server.shutdown()
