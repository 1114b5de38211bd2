"""Runs the application, in this process or in several."""

import multiprocessing
import os
import signal
import socket
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from functools import partial
from typing import Any

import uvicorn
from litestar import Litestar
from litestar.types import ASGIApp
from uvicorn.supervisors import Multiprocess

from pgrecall.database.engine import database_url
from pgrecall.errors import InvalidArgument
from pgrecall.http.app import create_app
from pgrecall.http.scrape import shared_counts
from pgrecall.logs import configure_logging
from pgrecall.process.allocator import return_freed_memory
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


def configure_logs(settings: Settings) -> None:
    wanted = settings.log_format
    configure_logging(settings.log_level, as_json=wanted == "json" or (wanted == "auto" and not sys.stderr.isatty()))


async def serve(service: Service, listener: socket.socket) -> None:
    server = uvicorn.Server(_config(create_app(service), service.settings))
    # uvicorn raises the signal again once it has drained, which would end the process before its pool is closed.
    signal.signal(signal.SIGTERM, server.handle_exit)
    async with service.serving():
        await server.serve([listener])


def supervise(settings: Settings, listener: socket.socket) -> None:
    """Each worker has its own model, pool and indexer. One that dies is replaced."""
    options = {"factory": True, "workers": settings.workers, "timeout_worker_healthcheck": 60}
    with shared_counts():
        _Supervisor(_config(partial(_worker_app, settings), settings, **options), [listener]).run()


class _Supervisor(Multiprocess):
    def keep_subprocess_alive(self) -> None:
        # While the worker's end of the pipe is open here too, a ping to one that dies waits out the whole health check.
        for worker in self.processes:
            worker.child_conn.close()
        super().keep_subprocess_alive()

    def terminate_all(self) -> None:
        # While any process holds the port, new callers would queue on it and never be answered.
        for listener in self.sockets:
            listener.close()
        super().terminate_all()


def _config(app: Any, settings: Settings, **options: Any) -> uvicorn.Config:
    return uvicorn.Config(
        app, log_config=None, access_log=False, timeout_graceful_shutdown=settings.shutdown_timeout, **options
    )


def _worker_app(settings: Settings) -> ASGIApp:
    configure_logs(settings)
    return_freed_memory()
    threading.Thread(target=_stop_with_supervisor, daemon=True).start()
    service = Service(settings, database_url(settings))

    @asynccontextmanager
    async def running(_: Litestar) -> AsyncIterator[None]:
        await service.warm_up()
        async with aclosing(service), service.serving():
            yield

    return create_app(service, running)


def _stop_with_supervisor() -> None:
    """Workers that outlived a killed supervisor would keep its successor from the port."""
    supervisor = multiprocessing.parent_process()
    assert supervisor
    supervisor.join()
    os.kill(os.getpid(), signal.SIGTERM)
