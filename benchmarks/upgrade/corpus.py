"""A database that an earlier release builds, with a user's own SQL on it, and that release's export of it."""

import json
import random
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from benchmarks.deployment import Client, embed_with_noise
from benchmarks.growth.data import sentence
from benchmarks.upgrade.releases import Release, new_database, old_release

TEMPLATE, LARGE, SMALL, ANALYST = "as_released", "project:large", "project:small", "dana"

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
_OWN_SQL_SINCE_0_2 = f"""
    CREATE VIEW own.rulings AS SELECT * FROM memory.rulings;
    CREATE VIEW own.pins AS SELECT * FROM memory.pins;
    GRANT SELECT ON own.rulings, own.pins TO {ANALYST}
"""
_LARGE_PARTITIONS = "SELECT scope_id, model_id, {} FROM embeddings GROUP BY 1, 2, 3 HAVING count(*) > 5000"
_LINK_ALL = "UPDATE embeddings SET linked = true WHERE (scope_id, model_id, {}) = (%s, %s, %s)"
_NEW_GRAPH = "INSERT INTO graphs VALUES (%s, %s, %s) RETURNING graph_definition(graphs)"


def build(version: str, server_url: str, size: int, folder: Path) -> dict[str, str]:
    """Returns the keys that it made, by what each is. What an earlier run finished is kept."""
    if (keys_file := folder / "keys.json").exists():
        return dict(json.loads(keys_file.read_text()))
    is_first_release = version == "0.1.0"
    with old_release(version, new_database(server_url, TEMPLATE)) as old:
        old.run("migrate")
        old.run("status")  # Gives a new database its model.
        writers = [old.run("agent", "add", name, "--admin") for name in ("ada", "bob")]
        keys = {"admin": writers[0]}
        old.sql.execute(f"ALTER DATABASE {TEMPLATE} SET synchronous_commit = off")  # Its copies do not inherit this.
        with old.serve(embedding="none", log_level="warning") as service, ThreadPoolExecutor(4) as pool:
            list(pool.map(partial(_save_hundred, service, writers, is_first_release), range(size // 100)))
            if not is_first_release:
                keys |= _issue_keys(Client(service.port, keys["admin"], service.pid))
        _embed(old, "shelf" if is_first_release else "partition")
        old.drop_comparisons()  # Each write found its pairs by words, and would find them again by its vector.
        old.sql.execute(f"DROP ROLE IF EXISTS {ANALYST}; CREATE ROLE {ANALYST}")
        old.run("analyst", "add", ANALYST, "--agent", "ada")
        old.sql.execute(_OWN_SQL)
        if not is_first_release:
            old.sql.execute(_OWN_SQL_SINCE_0_2)
        old.sql.execute("VACUUM ANALYZE")
        old.run("export", str(folder / "export.jsonl"))
    keys_file.write_text(json.dumps(keys))
    return keys


def _save_hundred(service: Client, keys: list[str], is_first_release: bool, number: int) -> None:
    """60 turns, a note of ten sections in two versions, 10 values of facts and 10 entries. Some are taken back."""
    ada, bob = (Client(service.port, key, service.pid) for key in keys)
    chance, tickets = random.Random(number), count(100 * number)
    scope = {3: "global", 13: SMALL}.get(number % 20, LARGE)
    day = date(2023, 1, 1) + timedelta(number % 1000)

    def said() -> str:
        person, deed, thing, time = map(chance.choice, (_PEOPLE, _DEEDS, _THINGS, _TIMES))
        return f"{person} {deed} the {thing} service {time}, in ticket T{(ticket := next(tickets))}. {sentence(ticket)}"

    def save(writer: Client, operation: str, **arguments: Any) -> Any:
        """Since 0.2.0 all has metadata. One in ten of the notes, facts and entries expires, and half of those have."""
        if not is_first_release:
            arguments["metadata"] = {"team": _THINGS[number % 8], "sprint": number, "tags": [operation, "é"]}
            if operation != "save_conversation" and chance.random() < 0.1:
                arguments["expires_at"] = chance.choice([day + timedelta(90), date(2100, 1, 1)])
        return writer.call(operation, scope=scope, **arguments)["id"]

    turns = [{"speaker": _PEOPLE[n % 2], "text": said(), "at": day + timedelta(n // 30)} for n in range(60)]
    save(ada, "save_conversation", path=f"chats/{number}", turns=turns)

    sections = [f"## Step {n}\n\n{said()} {sentence((number, n))}" for n in range(11)]
    for version in (sections[:10], sections[:9] + sections[10:]):
        note = save(ada, "save_note", path=f"runbooks/{number}.md", markdown="\n\n".join(version))

    for predicate, writers in zip(chance.sample(_PREDICATES, 3), ([ada] * 6, [ada, bob, bob], [bob]), strict=True):
        fact = {"subject": f"{_THINGS[number % 8]} {number}", "predicate": predicate}
        for n, (writer, person) in enumerate(zip(writers, chance.sample(_PEOPLE, 6), strict=False)):
            value = save(writer, "remember", **fact, object=person, at=day + timedelta(7 * n))

    entries = [save(ada, "remember", statement=said(), at=day) for _ in range(9)]
    bob.call("remember", scope=scope, statement=said(), replaces=entries[0] if number % 2 else note)
    if number % 10 == 0:
        ada.call("retire_memory", id=entries[1])
        ada.call("erase_memory", id=entries[2])
    if not is_first_release:
        _rule_and_pin(ada, bob, entries[3:], [note, value, entries[8]] if number % 10 == 3 else [])


def _rule_and_pin(ada: Client, bob: Client, entries: list[str], to_pin: list[str]) -> None:
    """The last ruling undoes the one before, and the last pin is taken off again."""
    for newer, relation in ((1, "replaces"), (3, "repeats"), (5, "replaces"), (5, "coexists")):
        _unless_expired(bob, "relate_memories", id=entries[newer], other=entries[newer - 1], relation=relation)
    for id, pinned in [*((id, True) for id in to_pin), *((id, False) for id in to_pin[-1:])]:
        _unless_expired(ada, "pin_memory", id=id, pinned=pinned)


def _unless_expired(writer: Client, operation: str, **arguments: object) -> None:
    try:
        writer.call(operation, **arguments)
    except RuntimeError as refusal:
        if "answered 409" not in str(refusal):
            raise


def _issue_keys(admin: Client) -> dict[str, str]:
    terms: dict[str, dict[str, object]] = {
        "narrowed": {"scope": SMALL},
        "expiring": {"expires_at": date(2100, 1, 1)},
        "expired": {"expires_at": datetime.now(UTC) + timedelta(seconds=5)},
        "revoked": {},
    }
    issued = {name: admin.call("issue_key", agent="bob", **chosen) for name, chosen in terms.items()}
    admin.call("revoke_key", id=issued["revoked"]["id"])
    return {name: reply["key"] for name, reply in issued.items()}


def _embed(old: Release, partition_column: str) -> None:
    """With the HNSW graphs that the service would have filled row by row."""
    embed_with_noise(old, lambda text: " ".join(re.findall(r"[^\W\d]+", text.splitlines()[-1])[:4]))
    old.sql.execute("SET maintenance_work_mem = '1GB'")
    for graph in old.sql.execute(_LARGE_PARTITIONS.format(partition_column)).fetchall():
        old.sql.execute(_LINK_ALL.format(partition_column), graph)
        old.sql.execute(old.value(_NEW_GRAPH, *graph))
