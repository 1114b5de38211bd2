"""Runs the application."""

import socket

import uvicorn

from pgrecall.api.app import create_app
from pgrecall.errors import InvalidArgument
from pgrecall.service import Service


def listen(host: str, port: int) -> socket.socket:
    """Claims the port first, so that a taken one is reported before any slow setup."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InvalidArgument(f"Cannot listen on {host}:{port}: {error.strerror}. Try --host or --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


async def serve(service: Service, listener: socket.socket) -> None:
    config = uvicorn.Config(create_app(service), log_config=None, access_log=False, timeout_graceful_shutdown=10)
    async with service.indexing():
        await uvicorn.Server(config).serve([listener])
