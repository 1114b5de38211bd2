"""A database, the `pgrecall` command on it, and services started from that command."""

import asyncio
import os
import re
import subprocess
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from tempfile import NamedTemporaryFile

import httpx
import psycopg
from psycopg.conninfo import make_conninfo

from pgrecall.access import agents
from pgrecall.database.engine import Database
from pgrecall.models.model_files import loading
from pgrecall.settings import PAIR_MODEL, Settings

from .client import Client
from .forking import Fork, run_command

PGRECALL = [sys.executable, "-m", "pgrecall"]
# No time limit may decide a test that is not about it, however busy the machine is.
PATIENT = {"statement_timeout": 300, "embedding_timeout": 300, "evidence_timeout": 300, "rerank_timeout": 300}


def download_pair_model():
    """A write does not wait for the download, so a test must."""
    with loading(PAIR_MODEL, "pair model", "PGRECALL_PAIR_MODEL"):
        pass


def unique(prefix):
    return f"{prefix}{uuid.uuid4().hex[:10]}"


def eventually(condition, seconds=300):
    """Waits for background work. The limit only ends a test that would hang."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.1)
    return result


@contextmanager
def new_database(cluster_url, options=""):
    name = unique("pgrecall_test_")
    with psycopg.connect(cluster_url, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name} {options}")
        try:
            yield Deployment(make_conninfo(cluster_url, dbname=name, connect_timeout=300))
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


class Deployment:
    # A test of how a process starts or ends sets this to False, and gets a new interpreter.
    forks = True

    def __init__(self, url=None, **settings):
        self.url = url
        self.settings = {"database_url": url, **settings}

    def environment(self, **settings):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("PGRECALL_")}
        # With no classifier, only near-identical wording is paired, and no guess changes an order.
        settings = PATIENT | {"list_timeout": 300, "pair_model": "none"} | self.settings | settings
        ours = {f"PGRECALL_{name.upper()}": str(value) for name, value in settings.items() if value}
        # A far zone, which only a command may use, as its user's.
        return {**inherited, "TZ": "Pacific/Kiritimati", **ours}

    def run(self, *arguments, succeeds=True, **settings):
        with NamedTemporaryFile("a+") as stdout, NamedTemporaryFile("a+") as stderr:
            status = self._start(arguments, settings, stdout, stderr).wait()
            stdout.seek(0)
            stderr.seek(0)
            finished = subprocess.CompletedProcess(arguments, status, stdout.read(), stderr.read())
        assert "Traceback" not in finished.stderr, finished.stderr
        assert (finished.returncode == 0) == succeeds, finished.stdout + finished.stderr
        return finished

    def sql(self, statement, parameters=None):
        with psycopg.connect(self.url, autocommit=True) as connection:
            cursor = connection.execute(statement, parameters)
            return cursor.fetchall() if cursor.description else None

    def add_agent(self, name, **rights):
        """What `pgrecall agent add` does, without starting a command."""

        async def add():
            database = Database(self.url, Settings(database_url=self.url))
            try:
                return await agents.add_agent(database, name, **rights)
            finally:
                await database.close()

        with ThreadPoolExecutor(1) as thread:  # A browser's test has an event loop running in its own.
            return thread.submit(asyncio.run, add()).result()

    @contextmanager
    def in_background(self, *arguments, **settings):
        """Yields the process, and a function that returns all that it has printed."""
        with NamedTemporaryFile("a+") as output:
            process = self._start(arguments, settings, output, output)
            try:
                yield process, lambda: os.pread(output.fileno(), 1 << 24, 0).decode()
            finally:
                process.terminate()
                process.wait()

    @contextmanager
    def serve(self, *flags, **settings):
        with self.in_background("serve", "--port", "0", *flags, **settings) as started:
            running = Running(self, *started)
            with closing(running.http):
                yield running

    @contextmanager
    def serve_classifying(self, **settings):
        """With the classifier, as by default."""
        download_pair_model()
        with self.serve(pair_model=None, **settings) as running:
            yield running

    def _start(self, arguments, settings, stdout, stderr):
        words, env = list(map(str, arguments)), self.environment(**settings)
        if self.forks and "--workers" not in words:  # Workers that are spawned from a fork never answer.
            return Fork(run_command, words, env, stdout.name, stderr.name)
        return subprocess.Popen([*PGRECALL, *words], env=env, stdout=stdout, stderr=stderr)


class Running:
    def __init__(self, deployment, process, output):
        self.deployment, self.process, self.output = deployment, process, output
        self.address = eventually(self._announced_address)
        self.http = httpx.Client(base_url=self.address, timeout=300, trust_env=False)
        self.http.get("/healthz")

    def _announced_address(self):
        assert self.process.poll() is None, self.output()
        found = re.search(r"serving (http://[^\s,]+)", self.output())
        return found and found[1]

    def agent(self, scope="global", name=None, **rights):
        """A client for a new agent, whose calls default to the scope."""
        name = name or unique("agent")
        return Client(self.http, name, self.deployment.add_agent(name, **(rights or {"writes": [scope]})), scope)
