"""Measures the time from starting `pgrecall mcp` to its tool list. docs/benchmarks.md has the method."""

import argparse
import json
import socket
import subprocess
import sys
import time
from statistics import median

from benchmarks.deployment import Deployment
from benchmarks.tables import print_table

_HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
_MESSAGES = (
    {"id": 1, "method": "initialize", "params": _HELLO},
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/list"},
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    runs = parser.parse_args().runs
    with Deployment("mcp-start") as deployment:

        def timed(name: str, *flags: str, **settings: str) -> dict[str, object]:
            ours = {f"PGRECALL_{key.upper()}": value for key, value in ({"agent": "bench"} | settings).items()}
            pairs = [(_to_list(flags, deployment.environment | ours), _bare_python()) for _ in range(runs)]
            listed, bare = map(median, zip(*pairs, strict=True))
            return {"": name, "p50": listed, "slowest": max(pairs)[0], "a bare Python": bare, "ratio": listed / bare}

        rows = [timed("the local database"), timed("with --lean", "--lean")]
        with deployment.serve() as client:
            rows.append(timed("a service", "--lean", "--url", f"http://127.0.0.1:{client.port}", key=client.key))
        with socket.create_server(("127.0.0.1", 0)) as silent:
            url = f"postgresql://127.0.0.1:{silent.getsockname()[1]}/pgrecall"
            rows.append(timed("a database that never answers", database_url=url))
        deployment.run("db", "stop")
        rows.append(timed("the local database, stopped"))
    print_table("Milliseconds", rows)


def _to_list(flags: tuple[str, ...], environment: dict[str, str]) -> float:
    began, command = time.perf_counter(), [sys.executable, "-m", "pgrecall", "mcp", *flags]
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        for message in _MESSAGES:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            if "id" in message:
                reply = json.loads(server.stdout.readline())
        took = time.perf_counter() - began
        server.kill()
    assert reply["result"]["tools"]
    return took * 1000


def _bare_python() -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, "-c", "pass"], check=True)
    return (time.perf_counter() - began) * 1000


if __name__ == "__main__":
    main()
