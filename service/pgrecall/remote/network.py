"""Opens a connection to a URL: directly, or through the proxy that HTTP_PROXY, HTTPS_PROXY and NO_PROXY choose.

Certificates are checked against the system's authorities, or those in SSL_CERT_FILE and SSL_CERT_DIR.
"""

import os
from base64 import b64encode
from contextlib import suppress
from http.client import HTTPConnection, HTTPSConnection
from ipaddress import ip_address, ip_network
from urllib.parse import SplitResult, unquote, urlsplit

_SECONDS_TO_CONNECT = 10


def connect(url: str) -> HTTPConnection:
    service = urlsplit(url)
    proxy = _proxy_for(service)
    connection: HTTPConnection
    if not proxy:
        connection = (HTTPSConnection if service.scheme == "https" else HTTPConnection)(service.netloc)
    elif service.scheme == "https":
        connection = HTTPSConnection(str(proxy.hostname), proxy.port or 80)
        connection.set_tunnel(service.netloc, headers=_credentials(proxy))
    else:
        connection = _Forwarded(service, proxy)
    connection.timeout = _SECONDS_TO_CONNECT
    try:
        connection.connect()
    except OSError as error:
        connection.close()
        if proxy:
            raise OSError(f"{error.strerror or error}, through the proxy {proxy.hostname}") from None
        raise
    return connection


class _Forwarded(HTTPConnection):
    """Plain HTTP is not tunnelled, since most proxies open tunnels only to port 443. They are sent the whole URL."""

    def __init__(self, service: SplitResult, proxy: SplitResult) -> None:
        super().__init__(str(proxy.hostname), proxy.port or 80)
        self._origin, self._credentials = f"http://{service.netloc}", _credentials(proxy)

    def putrequest(self, method: str, url: str, skip_host: bool = False, skip_accept_encoding: bool = False) -> None:
        super().putrequest(method, self._origin + url, skip_host, skip_accept_encoding)
        for name, value in self._credentials.items():
            self.putheader(name, value)


def _proxy_for(service: SplitResult) -> SplitResult | None:
    variable = f"{service.scheme}_proxy"
    written = _variable(variable)
    if not written or _is_direct(service):
        return None
    proxy = urlsplit(written if "://" in written else f"http://{written}")
    if proxy.scheme != "http" or not proxy.hostname:
        raise OSError(f"{variable.upper()} should look like http://proxy.example.com:3128")
    return proxy


def _is_direct(service: SplitResult) -> bool:
    """Loopback always is, since a proxy would reach its own. NO_PROXY lists domains, addresses and networks."""
    host = str(service.hostname)
    for entry in ["localhost", "127.0.0.0/8", "::1", *_variable("no_proxy").lower().replace(",", " ").split()]:
        domain = "." + entry.lstrip("*.")
        if entry == "*" or f".{host}".endswith(domain) or f".{service.netloc}".endswith(domain):
            return True
        with suppress(ValueError):
            if ip_address(host) in ip_network(entry, strict=False):
                return True
    return False


def _variable(name: str) -> str:
    return os.environ.get(name, os.environ.get(name.upper(), "")).strip()


def _credentials(proxy: SplitResult) -> dict[str, str]:
    if proxy.username is None:
        return {}
    pair = f"{unquote(proxy.username)}:{unquote(proxy.password or '')}"
    return {"Proxy-Authorization": f"Basic {b64encode(pair.encode()).decode()}"}
