"""A pgrecall of the benchmark's own, on a local database that is kept between runs."""

import hashlib
import json
import os
import re
import sqlite3
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from http.client import HTTPConnection
from pathlib import Path
from typing import IO, Any

import numpy as np
import psycopg

from pgrecall.models.embedder import Vector, as_halfvec_array
from pgrecall.models.local import LocalEmbedder
from pgrecall.models.spec import DEFAULT_MODELS

CACHE = Path(os.environ.get("BENCH_CACHE", ".cache")).resolve()


@cache
def embedder(model: str | None = None) -> LocalEmbedder:
    return LocalEmbedder(model or DEFAULT_MODELS["local"])


def _for_model(name: str, model: str | None) -> str:
    return f"{name}-{Path(model).name}" if model else name


class KeptVectors:
    """A local model's vectors by text. They outlive the database, so a change of schema costs no embedding."""

    def __init__(self, model: str | None = None) -> None:
        CACHE.mkdir(parents=True, exist_ok=True)
        self._model = model
        self._store = sqlite3.connect(CACHE / f"{_for_model('vectors', model)}.sqlite", timeout=60)
        self._store.execute("CREATE TABLE IF NOT EXISTS vectors (digest BLOB PRIMARY KEY, vector BLOB)")

    def of(self, texts: Sequence[str]) -> list[Vector]:
        with self._store:
            return [self._one(text) for text in texts]

    def _one(self, text: str) -> Vector:
        digest = hashlib.sha256(text.encode()).digest()
        if kept := self._store.execute("SELECT vector FROM vectors WHERE digest = ?", [digest]).fetchone():
            return np.frombuffer(kept[0], np.float32)
        vector: Vector = embedder(self._model).embed([text])[0]
        self._store.execute("INSERT OR IGNORE INTO vectors VALUES (?, ?)", [digest, vector.tobytes()])
        return vector


class Client:
    """One kept-alive connection, on the standard library's client, which adds least to a timing."""

    def __init__(self, port: int, key: str, pid: int) -> None:
        self.port, self.key, self.pid = port, key, pid
        self._connection = HTTPConnection("127.0.0.1", port)

    def another(self) -> "Client":
        return Client(self.port, self.key, self.pid)

    def post(self, operation: str, **arguments: object) -> bytes:
        body = json.dumps(arguments, default=str).encode()
        try:
            return self._exchange(operation, body)
        except ConnectionError:  # The service closes a connection that sat idle.
            self._connection.close()
            return self._exchange(operation, body)

    def call(self, operation: str, **arguments: object) -> Any:
        return json.loads(self.post(operation, **arguments))

    def peak_megabytes(self) -> int:
        """The service's resident memory."""
        found = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{self.pid}/status").read_text())
        assert found
        return int(found[1]) * 1024 // 10**6

    def _exchange(self, operation: str, body: bytes) -> bytes:
        self._connection.request("POST", f"/v1/{operation}", body, {"Authorization": f"Bearer {self.key}"})
        response = self._connection.getresponse()
        reply = response.read()
        if not reply.startswith((b'{"ok":true', b'{"format": "pgrecall-export"')):
            raise RuntimeError(f"{operation} answered {response.status}: {reply[:300]!r}")
        return reply


class Deployment:
    def __init__(self, name: str, model: str | None = None) -> None:
        self.model = model
        self.program = ["-m", "pgrecall"]
        inherited = {key: value for key, value in os.environ.items() if not key.startswith("PGRECALL_")}
        self.environment = {**inherited, "PGRECALL_DATA_DIR": str(CACHE / _for_model(name, model))}
        self.environment["PGRECALL_EMBEDDING_MODEL"] = model or ""
        self.run("migrate")
        self.run("status")  # Gives a new database its model.
        self.url = self.run("db", "url")
        self.sql = psycopg.connect(self.url, autocommit=True, options="-c search_path=memory_private,public")
        known = self.sql.execute("SELECT FROM agents WHERE name = 'bench'").rowcount
        self._key = self.run("agent", "rotate", "bench") if known else self.run("agent", "add", "bench", "--admin")

    def __enter__(self) -> "Deployment":
        return self

    def __exit__(self, *_: object) -> None:
        self.sql.close()
        self.run("db", "stop")

    def run(self, *arguments: str, **settings: str) -> str:
        with self.start(*arguments, **settings) as process:
            output = process.communicate()[0]
        if process.returncode:
            sys.exit(f"pgrecall {arguments[0]} failed.")
        return output.strip()

    def start(self, *arguments: str, log: IO[str] | None = None, **settings: str) -> subprocess.Popen[str]:
        environment = self.environment | {f"PGRECALL_{name.upper()}": value for name, value in settings.items()}
        command = [sys.executable, *self.program, *arguments]
        return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=log, text=True)

    @contextmanager
    def serve(self, *flags: str, **settings: str) -> Iterator[Client]:
        with (
            (CACHE / "service.log").open("w") as log,
            self.start("serve", "--port", "0", *flags, log=log, **settings) as process,
        ):
            try:
                assert process.stdout
                announced = re.search(r"http://127\.0\.0\.1:(\d+)", process.stdout.readline())
                assert announced, "the service did not start"
                yield Client(int(announced[1]), self._key, process.pid)
            finally:
                process.terminate()

    def value(self, statement: Any, *parameters: object) -> Any:
        row = self.sql.execute(statement, parameters or None).fetchone()
        return row and row[0]

    def scope_id(self, scope: str) -> int | None:
        found: int | None = self.value("SELECT id FROM scopes WHERE name = %s", scope)
        return found

    def embed_pending(self) -> None:
        """Does the indexer's job from the kept vectors."""
        self.embed_with(KeptVectors(self.model).of, self.value("SELECT id FROM models WHERE state = 'live'"))

    def embed_with(self, vectors_of: Callable[[list[str]], Iterable[Vector]], model: int) -> None:
        # Earlier releases, which serve as baselines, call them claim_jobs and finish_jobs.
        queued = "embeddings" if self.value("SELECT to_regproc('claim_embeddings')") else "jobs"
        while jobs := self.sql.execute(f"SELECT * FROM claim_{queued}(%s, 500, '0')", [model]).fetchall():
            vectors = as_halfvec_array(vectors_of([text for _, text in jobs]))
            self.sql.execute(f"SELECT finish_{queued}(%s, %s)", [[job for job, _ in jobs], vectors])

    def drop_comparisons(self, except_in: str | None = None) -> None:
        """Otherwise a service would still be reading what was loaded while it is timed, perhaps for hours."""
        if self.value("SELECT to_regclass('jobs')"):
            self.sql.execute(
                "DELETE FROM jobs WHERE kind IN ('compare', 'classify', 'lasting') AND scope_id IS DISTINCT FROM %s",
                [except_in and self.scope_id(except_in)],
            )
        elif self.value("SELECT to_regclass('pending_comparisons')"):  # Release 0.2.0.
            self.sql.execute("DELETE FROM pending_comparisons")


class Mem0:
    """mem0, in an environment of its own, on the same Postgres server."""

    def __init__(self, python: str, deployment: Deployment) -> None:
        worker = Path(__file__).with_name("mem0_worker.py")
        self._process = subprocess.Popen(
            [python, worker, deployment.url, "mem0"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def __enter__(self) -> "Mem0":
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate()

    def ask(self, op: str, **request: object) -> Any:
        assert self._process.stdin and self._process.stdout
        print(json.dumps({"op": op, **request}), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())


def embed_with_noise(deployment: Deployment, shared_part: Callable[[str], str]) -> None:
    """Gives each queued passage the real vector of a part that many have in common, plus noise, to save embedding."""
    kept, noise = KeptVectors(), np.random.default_rng(0)

    def noisy(texts: list[str]) -> list[Vector]:
        vectors = np.array(kept.of([shared_part(text) for text in texts]))
        vectors += noise.normal(scale=0.015, size=vectors.shape)
        return list(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))

    deployment.embed_with(noisy, deployment.value("SELECT id FROM leading_model"))
