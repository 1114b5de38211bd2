"""Service processes that can be killed, and agents to call them."""

import os
import re
import subprocess
import sys
from contextlib import aclosing
from typing import IO

import httpx

from pgrecall import agents
from pgrecall.service import Service
from pgrecall.settings import Settings


class Process:
    def __init__(self, url: str, log: IO[str], **settings: str) -> None:
        inherited = {key: value for key, value in os.environ.items() if not key.startswith("PGRECALL_")}
        ours = {f"PGRECALL_{name.upper()}": value for name, value in settings.items()}
        self._process = subprocess.Popen(
            [sys.executable, "-m", "pgrecall", "serve", "--port", "0"],
            env={**inherited, **ours, "PGRECALL_DATABASE_URL": url},
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
        )

    def await_ready(self) -> None:
        assert self._process.stdout
        announced = re.search(r"http://127\.0\.0\.1:\d+", self._process.stdout.readline())
        assert announced, "the service did not start"
        self.address = announced[0]
        httpx.get(f"{self.address}/readyz", timeout=60, trust_env=False).raise_for_status()

    def kill(self) -> None:
        with self._process:
            self._process.kill()


async def add_agents(url: str, *names: str) -> dict[str, str]:
    """Their keys. Each may write the scope of its own name."""
    async with aclosing(Service(Settings(database_url=url), url)) as service:
        return {name: await agents.add_agent(service.database, name, writes=[f"project:{name}"]) for name in names}
