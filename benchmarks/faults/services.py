"""Service processes that can be killed, and agents to call them."""

import asyncio
import os
import re
import subprocess
import sys
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, TypeVar

import httpx
import psutil

from benchmarks.faults.load import wait_until
from pgrecall.access import agents
from pgrecall.service import Service
from pgrecall.settings import Settings
from tests.support.forking import Fork, run_command

T = TypeVar("T")


class Process:
    """A fork of a process that has the libraries loaded. With `workers` it is a new interpreter, as they need."""

    def __init__(self, url: str, log: IO[str], **settings: str) -> None:
        self._folder = TemporaryDirectory()
        self._said = Path(self._folder.name, "stdout")
        inherited = {key: value for key, value in os.environ.items() if not key.startswith("PGRECALL_")}
        ours = {f"PGRECALL_{name.upper()}": value for name, value in settings.items()}
        env = {**inherited, **ours, "PGRECALL_DATABASE_URL": url, "TMPDIR": self._folder.name}
        words = ["serve", "--port", "0"]
        with self._said.open("a") as said:
            self._process = (
                subprocess.Popen([sys.executable, "-m", "pgrecall", *words], env=env, stdout=said, stderr=log)
                if "workers" in settings
                else Fork(run_command, words, env, said.name, log.name)
            )

    def await_ready(self) -> None:
        announced = re.compile(r"serving (http://127\.0\.0\.1:\d+)")
        self.address = wait_until(lambda: announced.search(self._said.read_text()), "the service started")[1]
        with httpx.Client(base_url=self.address, timeout=120, trust_env=False) as http:
            wait_until(lambda: http.get("/readyz").is_success, "the service was ready")

    def kill(self) -> None:
        workers = self._children()
        for process in (self._process, *workers):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self._process.wait()
        self._folder.cleanup()

    def kill_worker(self) -> None:
        """One that has a caller. The supervisor replaces it."""
        port = httpx.URL(self.address).port

        def has_caller(worker: psutil.Process) -> bool:
            with suppress(psutil.NoSuchProcess):
                return any(link.laddr.port == port and link.raddr for link in worker.net_connections("tcp"))
            return False

        wait_until(lambda: next(filter(has_caller, self._children()), None), "a worker had a caller").kill()

    def _children(self) -> list[psutil.Process]:
        return psutil.Process(self._process.pid).children() if self._process.poll() is None else []


def as_operator(url: str, work: Callable[[Service], Awaitable[T]], **settings: Any) -> T:
    async def run() -> T:
        async with aclosing(Service(Settings(database_url=url, **settings), url)) as service:
            return await work(service)

    return asyncio.run(run())


def add_agent(url: str, name: str, *, admin: bool = False) -> str:
    """Its key. It may write and erase the scopes that begin with its name."""
    rights: dict[str, Any] = {"writes": [f"project:{name}*", f"user:{name}*"], "erase": True, "admin": admin}
    return as_operator(url, lambda service: agents.add_agent(service.database, name, **rights))
