"""A database that release 0.1.0 builds, with a user's own SQL on it, and that release's export of it."""

import random
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from functools import partial
from itertools import count
from pathlib import Path

from benchmarks.deployment import Client, embed_with_noise
from benchmarks.growth.data import sentence
from benchmarks.upgrade.releases import Release, new_database, old_release

TEMPLATE, LARGE, ANALYST = "as_released", "project:large", "dana"
OWN_VIEWS = ("facts", "notes", "turns", "supersessions", "conflicts", "owners", "found")

_PEOPLE = ("Priya", "Tomas", "Amara", "Jonas", "Mei", "Rafael", "Inês", "Kofi")
_DEEDS = ("deployed", "reverted", "profiled", "documented", "audited", "rewrote", "tested", "paused")
_THINGS = ("billing", "search", "checkout", "gateway", "mailer", "scheduler", "ledger", "importer")
_TIMES = ("yesterday", "last week", "on 3 March", "after a timeout", "for a customer", "in retry_policy.py")
_PREDICATES = ("owner", "reviewer", "on_call", "architect", "tester")

# They leave out what the drill's own writer adds.
_OWN_SQL = f"""
    CREATE SCHEMA own;
    CREATE VIEW own.facts AS SELECT * FROM memory.facts;
    CREATE VIEW own.notes AS SELECT * FROM memory.notes WHERE via IS DISTINCT FROM 'drill';
    CREATE VIEW own.turns AS SELECT * FROM memory.turns;
    CREATE VIEW own.supersessions AS SELECT * FROM memory.supersessions;
    CREATE VIEW own.conflicts AS SELECT * FROM memory.conflicts;
    CREATE MATERIALIZED VIEW own.owners AS SELECT subject, object FROM memory.current_facts WITH NO DATA;
    CREATE FUNCTION own.find(words text) RETURNS SETOF memory.hit_line
        BEGIN ATOMIC SELECT * FROM memory.search_text(words, '*'); END;
    CREATE VIEW own.found AS SELECT id FROM own.find('t7');
    REFRESH MATERIALIZED VIEW own.owners;
    GRANT USAGE ON SCHEMA own TO {ANALYST};
    GRANT SELECT ON ALL TABLES IN SCHEMA own TO {ANALYST}
"""
_LARGE_SHELVES = "SELECT scope_id, model_id, shelf FROM embeddings GROUP BY 1, 2, 3 HAVING count(*) > 5000"
_LINK_ALL = "UPDATE embeddings SET linked = true WHERE (scope_id, model_id, shelf) = (%s, %s, %s)"
_NEW_GRAPH = "INSERT INTO graphs VALUES (%s, %s, %s) RETURNING graph_definition(graphs)"


def build(server_url: str, size: int, folder: Path) -> str:
    """Returns an admin's key. What an earlier run finished is kept."""
    if (key_file := folder / "key").exists():
        return key_file.read_text()
    with old_release(new_database(server_url, TEMPLATE)) as old:
        old.run("migrate")
        old.run("status")  # Gives a new database its model.
        keys = [old.run("agent", "add", name, "--admin") for name in ("ada", "bob")]
        old.sql.execute(f"ALTER DATABASE {TEMPLATE} SET synchronous_commit = off")  # Its copies do not inherit this.
        with old.serve(embedding="none", log_level="warning") as service, ThreadPoolExecutor(4) as pool:
            list(pool.map(partial(_save_hundred, service, keys), range(size // 100)))
        _embed(old)
        old.sql.execute(f"DROP ROLE IF EXISTS {ANALYST}; CREATE ROLE {ANALYST}")
        old.run("analyst", "add", ANALYST, "--agent", "ada")
        old.sql.execute(_OWN_SQL)
        old.sql.execute("VACUUM ANALYZE")
        old.run("export", str(folder / "export.jsonl"))
    key_file.write_text(keys[0])
    return keys[0]


def _save_hundred(service: Client, keys: list[str], number: int) -> None:
    """60 turns, a note of ten sections in two versions, 10 values of facts and 10 entries. Some are taken back."""
    ada, bob = (Client(service.port, key, service.pid) for key in keys)
    chance, tickets = random.Random(number), count(100 * number)
    scope = {3: "global", 13: "project:small"}.get(number % 20, LARGE)
    day = date(2023, 1, 1) + timedelta(number % 1000)

    def said() -> str:
        person, deed, thing, time = map(chance.choice, (_PEOPLE, _DEEDS, _THINGS, _TIMES))
        return f"{person} {deed} the {thing} service {time}, in ticket T{(ticket := next(tickets))}. {sentence(ticket)}"

    turns = [{"speaker": _PEOPLE[n % 2], "text": said(), "at": day + timedelta(n // 30)} for n in range(60)]
    ada.call("save_conversation", scope=scope, path=f"chats/{number}", turns=turns)

    sections = [f"## Step {n}\n\n{said()} {sentence((number, n))}" for n in range(11)]
    for version in (sections[:10], sections[:9] + sections[10:]):
        note = ada.call("save_note", scope=scope, path=f"runbooks/{number}.md", markdown="\n\n".join(version))

    for predicate, writers in zip(chance.sample(_PREDICATES, 3), ([ada] * 6, [ada, bob, bob], [bob]), strict=True):
        fact = {"subject": f"{_THINGS[number % 8]} {number}", "predicate": predicate}
        for n, (writer, person) in enumerate(zip(writers, chance.sample(_PEOPLE, 6), strict=False)):
            writer.call("remember", scope=scope, **fact, object=person, at=day + timedelta(7 * n))

    entries = [ada.call("remember", scope=scope, statement=said(), at=day)["id"] for _ in range(9)]
    bob.call("remember", scope=scope, statement=said(), replaces=entries[0] if number % 2 else note["id"])
    if number % 10 == 0:
        ada.call("retire_memory", id=entries[1])
        ada.call("erase_memory", id=entries[2])


def _embed(old: Release) -> None:
    """With the HNSW graphs that the service would have filled row by row."""
    embed_with_noise(old, lambda text: " ".join(re.findall(r"[^\W\d]+", text.splitlines()[-1])[:4]))
    old.sql.execute("SET maintenance_work_mem = '1GB'")
    for graph in old.sql.execute(_LARGE_SHELVES).fetchall():
        old.sql.execute(_LINK_ALL, graph)
        old.sql.execute(old.value(_NEW_GRAPH, *graph))
