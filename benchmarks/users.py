"""One user's calls, alone in a database and among many other users. The two services are called in turn."""

import argparse
import random
import statistics
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any
from uuid import uuid4

from psycopg import sql

from benchmarks.deployment import Client, Deployment

_ME = "user:auth0|me"
_VERBS = ["bought", "repaired", "borrowed", "painted", "sold", "lost", "photographed", "insured"]
_THINGS = ["kayak", "bicycle", "piano", "laptop", "tent", "camera", "sofa", "telescope", "guitar", "van"]
_PLACES = ["Graz", "Porto", "Oslo", "Kyoto", "Lima", "Accra", "Perth", "Quebec", "Tunis", "Riga"]
_COPIED = ("memories", "entries", "changes", "passages", "posting_blocks", "vocabulary", "embeddings")
_COLUMNS = "SELECT attname FROM pg_attribute WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped"
_WARM_UP = 15


def _sentence(n: int) -> str:
    chance = random.Random(n)
    return f"I {chance.choice(_VERBS)} a {chance.choice(_THINGS)} in {chance.choice(_PLACES)} for {n} euros."


def _question(n: int) -> str:
    return f"What did I do with the {_THINGS[n % 10]} in {_PLACES[n // 10 % 10]}?"


_CALLS: dict[str, Callable[[int], tuple[str, dict[str, Any]]]] = {
    "`search_memory`": lambda n: ("search_memory", {"query": _question(n), "top_k": 10}),
    "`search_text`": lambda n: ("search_text", {"query": _question(n)}),
    "`get_context`": lambda n: ("get_context", {"query": _question(n)}),
    "`remember`": lambda n: ("remember", {"statement": _sentence(1000 + n), "request_id": str(n)}),
    "`save_conversation`": lambda n: (
        "save_conversation",
        {"path": "chat", "turns": [{"role": "user", "content": _sentence(2000 + n)}]},
    ),
    "a new user's search": lambda n: ("search_memory", {"query": _question(n), "scope": f"user:new-{n}"}),
    "a new user's first save": lambda n: ("remember", {"statement": _sentence(n), "scope": f"user:new-{n}"}),
    "erasing that user": lambda n: ("erase_scope", {"scope": f"user:new-{n}"}),
    "a search of a prefix": lambda n: ("search_memory", {"query": _question(n), "scope": "user:auth0|*"}),
    "`export`": lambda n: ("export", {}),
    "saving a turn that has expired": lambda n: (
        "save_conversation",
        {
            "scope": f"user:t{n}/a",
            "path": "old",
            "turns": [{"role": "user", "content": uuid4().hex, "at": "2020-01-01"}],
        },
    ),
    "configuring a prefix": lambda n: ("configure_scope", {"scope": f"user:t{n}/*", "max_passages": 500}),
    "erasing a prefix": lambda n: ("erase_scope", {"scope": f"user:t{n}/*"}),
}


def _fill(client: Client, scope: str, memories: int) -> None:
    client.call("erase_scope", scope=scope)
    client.call("remember_many", scope=scope, items=[{"statement": _sentence(n)} for n in range(memories)])


def _copy_user(deployment: Deployment, scope: str, copies: int) -> None:
    """Saving each user's memories would take an hour, so one user's rows are copied."""
    original = deployment.scope_id(scope)
    with deployment.sql.transaction():
        deployment.sql.execute("SET LOCAL session_replication_role = replica")  # Skips the foreign keys' checks.
        deployment.sql.execute(
            "INSERT INTO scopes (name, last_change, passage_count, term_count)"
            " SELECT 'user:other-' || n, last_change, passage_count, term_count"
            " FROM scopes, generate_series(1, %s) AS n WHERE id = %s",
            [copies, original],
        )
        for table in _COPIED:
            columns = [name for (name,) in deployment.sql.execute(_COLUMNS, [table])]
            own = {"scope_id": "s.id", "public_id": "left(md5(s.id || public_id), 20)"}
            values = ", ".join(own.get(name, f"t.{name}") for name in columns)
            deployment.sql.execute(
                sql.SQL(
                    f"INSERT INTO {table} SELECT {values} FROM scopes AS s, {table} AS t"
                    " WHERE s.name ^@ 'user:other-' AND t.scope_id = %s ORDER BY s.id"
                ),
                [original],
            )


def _start(stack: ExitStack, others: int, memories: int) -> Client:
    deployment = stack.enter_context(Deployment(f"users-{others}-{memories}"))
    known = deployment.value("SELECT true FROM agents WHERE name = 'app'")
    key = deployment.run("agent", *(("rotate", "app") if known else ("add", "app", "--admin")))
    admin = stack.enter_context(deployment.serve())
    client = Client(admin.port, key, admin.pid)
    if others and not deployment.scope_id("user:other-1"):
        _fill(client, "user:original", memories)
        _copy_user(deployment, "user:original", others)
    _fill(client, _ME, 100)
    client.call("configure_scope", scope="user:*", keep_turns_days=30, max_passages=10_000)
    deployment.sql.execute("VACUUM ANALYZE")
    return client


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=10_000)
    parser.add_argument("--memories", type=int, default=10, help="of each other user, up to 100")
    parser.add_argument("--calls", type=int, default=60)
    options = parser.parse_args()
    with ExitStack() as stack:
        clients = [_start(stack, others, options.memories) for others in (0, options.users)]
        print(f"| Median, ms | Alone | Among {options.users:,} | Ratio |\n|---|---|---|---|")
        for label, call in _CALLS.items():
            times: list[list[float]] = [[], []]
            for n in range(_WARM_UP + options.calls):
                operation, arguments = call(n)
                for side in (n % 2, 1 - n % 2):
                    began = time.perf_counter()
                    clients[side].post(operation, **{"scope": _ME} | arguments)
                    times[side].append(1000 * (time.perf_counter() - began))
            alone, among = (statistics.median(each[_WARM_UP:]) for each in times)
            print(f"| {label} | {alone:.1f} | {among:.1f} | {among / alone:.2f} |", flush=True)


if __name__ == "__main__":
    main()
