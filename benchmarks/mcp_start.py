"""Measures how soon `pgrecall mcp` lists its tools, and its memory. README.md has the method."""

import argparse
import json
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from itertools import product
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.deployment import Deployment
from benchmarks.tables import print_table

_HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
_CALLS = {"remember": {"statement": "The kayak is in the shed."}, "search_memory": {"query": "Where is the boat?"}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--sessions", type=int, default=6)
    arguments = parser.parse_args()
    with Deployment("mcp-start") as deployment:
        environment = deployment.environment | {"PGRECALL_AGENT": "bench"}

        def timed(name: str, *flags: str, is_cold: bool = False) -> dict[str, object]:
            pairs = []
            for _ in range(arguments.runs):
                if is_cold:
                    deployment.run("db", "stop")
                    _wait_for_services_to_end(environment)
                bare, began = _bare_python(), time.perf_counter()
                with _session(flags, environment):
                    pairs.append(((time.perf_counter() - began) * 1000, bare))
            listed, bare = map(median, zip(*pairs, strict=True))
            return {"": name, "p50": listed, "slowest": max(pairs)[0], "a bare Python": bare, "ratio": listed / bare}

        print_table(f"Megabytes, with {arguments.sessions} sessions", _memory(arguments.sessions, environment))
        rows = [timed("the local service"), timed("with --lean", "--lean")]
        with deployment.serve() as client:
            rows.append(timed("a service", "--lean", "--url", f"http://127.0.0.1:{client.port}", "--key", client.key))
        with socket.create_server(("127.0.0.1", 0)) as silent:
            url = f"http://127.0.0.1:{silent.getsockname()[1]}"
            rows.append(timed("a service that never answers", "--url", url, "--key", "unused"))
        rows.append(timed("a cold start", is_cold=True))
    print_table("Milliseconds", rows)


@contextmanager
def _session(flags: tuple[str, ...], environment: dict[str, str]) -> Iterator[subprocess.Popen[str]]:
    command = [sys.executable, "-m", "pgrecall", "mcp", *flags]
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as proxy:
        try:
            _ask(proxy, "initialize", _HELLO)
            assert _ask(proxy, "tools/list", {})["tools"]
            yield proxy
        finally:
            proxy.kill()


def _ask(proxy: subprocess.Popen[str], method: str, params: Mapping[str, object]) -> Any:
    assert proxy.stdout
    print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), file=proxy.stdin, flush=True)
    return next(reply["result"] for reply in map(json.loads, proxy.stdout) if "id" in reply)


def _memory(sessions: int, environment: dict[str, str]) -> list[dict[str, object]]:
    """After each session has saved and searched. PSS divides a shared page among the processes that use it."""
    with ExitStack() as stack:
        proxies = [stack.enter_context(_session((), environment)) for _ in range(sessions)]
        for proxy, (name, arguments) in product(proxies, _CALLS.items()):
            assert not _ask(proxy, "tools/call", {"name": name, "arguments": arguments})["isError"]
        ids, services = [proxy.pid for proxy in proxies], _services(environment)
        groups = {"one session": ids[:1], "the local service": services, "all": ids + services}
        return [
            {"": name, **{kind.upper(): sum(_megabytes(pid, kind) for pid in pids) for kind in ("Rss", "Pss")}}
            for name, pids in groups.items()
        ]


def _megabytes(pid: int, kind: str) -> float:
    return int(Path(f"/proc/{pid}/smaps_rollup").read_text().split(f"\n{kind}:")[1].split()[0]) * 1024 / 10**6


def _services(environment: dict[str, str]) -> list[int]:
    setting, found = f"PGRECALL_DATA_DIR={Path(environment['PGRECALL_DATA_DIR']).resolve()}\0".encode(), []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if b"local_service" in (process / "cmdline").read_bytes() and setting in (process / "environ").read_bytes():
                found.append(int(process.name))
    return found


def _wait_for_services_to_end(environment: dict[str, str]) -> None:
    while _services(environment):
        time.sleep(0.1)


def _bare_python() -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, "-c", "pass"], check=True)
    return (time.perf_counter() - began) * 1000


if __name__ == "__main__":
    main()
