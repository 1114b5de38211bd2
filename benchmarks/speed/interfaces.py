"""Times the same calls through each way in, at 100,000 passages beside the same at 1,000."""

import json
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import httpx

import pgrecall_client
from benchmarks.deployment import Client, Deployment, embedder
from benchmarks.speed.corpus import SIZES
from benchmarks.speed.measures import Row
from pgrecall.models.embedder import as_halfvec
from pgrecall.remote.local_socket import stop_services

# Makes one call with these arguments. If it returns a float, that is its own timing, in milliseconds.
Way = Callable[[str, dict[str, str]], object]

_NODE_PROGRAM = Path(__file__).with_name("timed_client.mjs")
_HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
_SCOPES = (SIZES[1_000], SIZES[100_000])
_SEARCH, _BY_WORDS, _SAVE = _OPERATIONS = ("search_memory", "search_text", "remember")


def rows(client: Client, deployment: Deployment, queries: Sequence[str]) -> list[Row]:
    url = f"http://127.0.0.1:{client.port}"
    with ExitStack() as stack:
        stack.callback(_erase_facts, client)
        stack.callback(stop_services, Path(deployment.environment["PGRECALL_DATA_DIR"]))
        home, repository = (stack.enter_context(TemporaryDirectory()) for _ in range(2))
        local = deployment.environment | {"PGRECALL_AGENT": "bench", "XDG_STATE_HOME": home, "XDG_CONFIG_HOME": home}
        member = client.call("add_agent", name=f"member-{time.time_ns()}", write=["project:*"], read=["global"])
        remote = local | {"PGRECALL_URL": url, "PGRECALL_KEY": member["key"]}
        subprocess.run(["git", "init", "--quiet", repository], check=True)
        _run(remote, repository, "connect", "claude", "--scope", SIZES[1_000])
        python = stack.enter_context(pgrecall_client.Client(url, key=client.key))
        mcp = stack.enter_context(httpx.Client(base_url=url, headers={"Authorization": f"Bearer {client.key}"}))
        proxy = stack.enter_context(_lines([sys.executable, "-m", "pgrecall", "mcp"], remote))
        node = stack.enter_context(_lines(["node", str(_NODE_PROGRAM)], remote))
        proxy({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": _HELLO})
        over_http = partial(mcp.post, "/mcp", headers={"Accept": "application/json, text/event-stream"})
        ways: dict[str, tuple[Way, Sequence[str]]] = {
            "REST": (lambda operation, sent: client.post(operation, **sent), _OPERATIONS),
            "the Python client": (lambda operation, sent: getattr(python, operation)(**sent), _OPERATIONS),
            "the TypeScript client": (lambda operation, sent: float(node([operation, sent])), _OPERATIONS),
            "MCP over HTTP": (partial(_tool, lambda message: over_http(json=message).json()), _OPERATIONS),
            "MCP over stdio, to the local service": (partial(_tool, proxy), _OPERATIONS),
            "SQL, given the vector": (partial(_sql, deployment), (_SEARCH, _BY_WORDS)),
            "a prompt's hook": (partial(_hook, remote, home), (_SEARCH,)),
            "a command, to a team's service": (partial(_command, remote, repository), _OPERATIONS),
            "a command, to the local database": (partial(_command, local, home), _OPERATIONS),
        }
        return [
            {"": name, **{each: _both_sizes(way, each, queries[: 6 if "command" in name else None]) for each in known}}
            for name, (way, known) in ways.items()
        ]


def _erase_facts(client: Client) -> None:
    for scope in _SCOPES:
        saved = client.call("remember", scope=scope, **_new_fact())
        client.call("erase_memory", id=saved["id"], all_versions=True)


def _new_fact() -> dict[str, str]:
    return {"subject": "the timed boat", "predicate": "berth", "object": uuid.uuid4().hex[:6]}


def _both_sizes(way: Way, operation: str, queries: Sequence[str]) -> str:
    """The sizes take turns, and the first call of each warms up."""
    taken: dict[str, list[float]] = {scope: [] for scope in _SCOPES}
    for query in queries:
        for scope, times in taken.items():
            began = time.perf_counter()
            result = way(operation, {"scope": scope} | (_new_fact() if operation == _SAVE else {"query": query}))
            times.append(result if isinstance(result, float) else 1000 * (time.perf_counter() - began))
    return " / ".join(f"{median(times[1:]):,.0f}" for times in taken.values())


@contextmanager
def _lines(command: list[str], environment: dict[str, str]) -> Iterator[Callable[[object], Any]]:
    """A program that answers each line of JSON with another."""
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:

        def ask(message: object) -> Any:
            assert child.stdout
            print(json.dumps(message), file=child.stdin, flush=True)
            return next(json.loads(line) for line in child.stdout if '"notifications/' not in line[:60])

        yield ask


def _tool(send: Callable[[object], Any], operation: str, sent: dict[str, str]) -> None:
    reply = send({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": operation, "arguments": sent}})
    assert not reply["result"]["isError"], reply


def _sql(deployment: Deployment, operation: str, sent: dict[str, str]) -> float:
    vector = as_halfvec(embedder().embed([sent["query"]])[0])
    arguments = "%(query)s, %(vector)s, %(scope)s" if operation == _SEARCH else "%(query)s, %(scope)s"
    began = time.perf_counter()
    deployment.sql.execute(f"SELECT * FROM memory.{operation}({arguments})", sent | {"vector": vector}).fetchall()
    return 1000 * (time.perf_counter() - began)


def _hook(environment: dict[str, str], folder: str, _: str, sent: dict[str, str]) -> None:
    event = {"hook_event_name": "UserPromptSubmit", "session_id": uuid.uuid4().hex, "prompt": sent["query"]}
    _run(environment, folder, "hook", "claude", "--scope", sent["scope"], stdin=json.dumps(event))


def _command(environment: dict[str, str], folder: str, operation: str, sent: dict[str, str]) -> None:
    if operation == _SAVE:
        _run(environment, folder, "remember", *(f"--{name}={value}" for name, value in sent.items()))
    else:
        _run(
            environment,
            folder,
            "search",
            sent["query"],
            "--scope",
            sent["scope"],
            *["--text"] * (operation == _BY_WORDS),
        )


def _run(environment: dict[str, str], folder: str, *words: str, stdin: str = "") -> None:
    command = [sys.executable, "-m", "pgrecall", *words]
    subprocess.run(command, env=environment, cwd=folder, input=stdin, text=True, stdout=subprocess.DEVNULL, check=True)
