"""Runs the application, in this process or in several."""

import socket
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from functools import partial
from typing import Any

import uvicorn
from litestar import Litestar
from uvicorn.supervisors import Multiprocess

from pgrecall.api.app import create_app
from pgrecall.database.engine import database_url
from pgrecall.errors import InvalidArgument
from pgrecall.logs import configure_logging
from pgrecall.service import Service
from pgrecall.settings import Settings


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
    async with service.indexing():
        await uvicorn.Server(_config(create_app(service))).serve([listener])


def supervise(settings: Settings, listener: socket.socket) -> None:
    """Each worker has its own model, pool and indexer. One that dies is replaced."""
    config = _config(
        partial(_worker_app, settings), factory=True, workers=settings.workers, timeout_worker_healthcheck=60
    )
    Multiprocess(config, [listener]).run()


def _config(app: Any, **options: Any) -> uvicorn.Config:
    return uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=10, **options)


def _worker_app(settings: Settings) -> Litestar:
    configure_logging()
    service = Service(settings, database_url(settings))

    @asynccontextmanager
    async def running(_: Litestar) -> AsyncIterator[None]:
        await service.warm_up()
        async with aclosing(service), service.indexing():
            yield

    return create_app(service, running)
