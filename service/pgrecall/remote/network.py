"""Opens a connection to a URL: directly, or through the proxy that HTTP_PROXY, HTTPS_PROXY and NO_PROXY choose.

Certificates are checked against the system's authorities, or those in SSL_CERT_FILE and SSL_CERT_DIR.
"""

import os
import socket
from base64 import b64encode
from contextlib import suppress
from ipaddress import ip_address, ip_network
from typing import Any, NamedTuple
from urllib.parse import SplitResult, unquote, urlsplit

from pgrecall.remote.exchange import exchange

_SECONDS_TO_CONNECT = 10


class Route(NamedTuple):
    connection: socket.socket
    prefix: str
    """What comes before an operation's path in a request."""
    headers: dict[str, str]


def connect(url: str) -> Route:
    service = urlsplit(url)
    proxy = _proxy_for(service)
    host = service.netloc if service.netloc.isascii() else service.netloc.encode("idna").decode()
    try:
        with _connected(proxy or service) as connection:
            if service.scheme == "https":
                if proxy:
                    _open_tunnel(connection, host if service.port else f"{host}:443", proxy)
                return Route(_secured(connection, str(service.hostname)), service.path, {"Host": host})
            if proxy:  # Most proxies open tunnels only to port 443. For plain HTTP they are sent the whole URL.
                return Route(connection.dup(), f"http://{host}{service.path}", {"Host": host} | _credentials(proxy))
            return Route(connection.dup(), service.path, {"Host": host})
    except OSError as error:
        if proxy:
            raise OSError(f"{error.strerror or error}, through the proxy {proxy.hostname}") from None
        raise


def _connected(server: SplitResult) -> socket.socket:
    port = server.port or (443 if server.scheme == "https" else 80)
    host: Any = str(server.hostname)
    # Given a string, even a plain one, the lookup loads the tables for international names, which takes 2 ms.
    connection = socket.create_connection((host.encode() if host.isascii() else host, port), _SECONDS_TO_CONNECT)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return connection


def _open_tunnel(connection: socket.socket, address: str, proxy: SplitResult) -> None:
    if (status := exchange(connection, "CONNECT", address, {"Host": address} | _credentials(proxy)).status) != 200:
        raise OSError(f"The tunnel was refused with HTTP {status}")


def _secured(connection: socket.socket, hostname: str) -> socket.socket:
    import ssl  # Slow to load, and a local service has no use for it.

    return ssl.create_default_context().wrap_socket(connection, server_hostname=hostname)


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
