"""Spellings of one key are one fact: when saved, when upgraded from 0.1.0, and in its exports."""

import json
from pathlib import Path

import pytest

from pgrecall.database import schema
from tests.currency.reading import compared
from tests.releases.test_upgrades import restore
from tests.support.deployment import new_database

RELEASE = Path(__file__).parents[1] / "releases" / "0.1.0"
APOSTROPHE = "\N{RIGHT SINGLE QUOTATION MARK}"
# In the order of saving. Release 0.1.0 kept each spelling as a fact of its own.
OLD_FACTS = [
    ("Noor's firm", "works_at", "Acme", "2026-01-01"),
    ("Noor's firm", "worksAt", "Bolt", "2026-02-01"),
    (f"Noor{APOSTROPHE}s firm", "works at", "Dyna", "2026-04-01"),
    ("Noor's firm", "works_at", "Cogs", "2026-03-01"),
    ("Noor's firm", "worksAt", "Zero", "2025-12-01"),
    *(("Noor's firm", key, key, "2026-01-01") for key in ("C", "C++", "C#", "Straße_2", "v1.2", "v12", "a.b-ς")),
]
KEYS_AGREE = """
    SELECT subject_key = memory_private.subject_key_of(subject)
       AND predicate_key = memory_private.predicate_key_of(predicate) FROM memory_private.facts
    UNION SELECT repeat_key = memory_private.repeat_key_of(statement) FROM memory_private.entries
"""


def assert_merged(client):
    def values(**asked):
        facts = client.call("retrieve_memory", subject="Noor's firm", **asked)["facts"]
        return [fact["object"] for fact in facts]

    assert values(predicate="works-at", include_history=True) == ["Zero", "Acme", "Bolt", "Cogs", "Dyna"]
    assert values(predicate="works_at", as_of="2026-02-15") == ["Bolt"]
    assert (len(values()), len(values(include_history=True))) == (len(OLD_FACTS) - 4, len(OLD_FACTS))
    for when, value in [({}, "Dyna"), ({"as_of": "2026-03-15"}, "Cogs")]:
        assert [hit["text"][-4:] for hit in client.word_hits("Zero Acme Bolt Cogs Dyna", **when)] == [value]
    assert client.fact("NOOR'S FIRM", "WorksAt", "Echo")["closed"] == "Dyna"


def test_separators_and_apostrophes_do_not_make_another_fact(ada):
    spellings = ["works_at", "works at", "worksAt", "Works-At", "works.at"]
    subjects = ["O'Neil", f"o{APOSTROPHE}neil"] * 3
    saved = [
        ada.fact(subject, key, f"firm {n}") for n, (subject, key) in enumerate(zip(subjects, spellings, strict=False))
    ]
    assert [reply["action"] for reply in saved] == ["store"] + ["supersede"] * 4
    assert (
        len(ada.call("retrieve_memory", subject=subjects[1], predicate="WORKSAT", include_history=True)["facts"]) == 5
    )


@pytest.mark.parametrize("names", [("C", "C++", "C#"), ("v1.2", "v12", "v1-2"), ("uses NET", "uses .NET")])
def test_signs_that_mean_something_keep_keys_apart(ada, names):
    saved = [ada.fact(*key, name) for name in names for key in ((name, "level"), ("Mira", name))]
    assert {reply["action"] for reply in saved} == {"store"}


def test_a_change_of_case_is_no_conflict(ada, bob):
    ada.fact("Mira", "language", "c")
    assert "writerConflict" not in ada.call("read_memory", id=bob.fact("Mira", "language", "C")["id"])
    assert "writerConflict" in ada.call("read_memory", id=ada.fact("Mira", "language", "C++")["id"])


def test_the_upgrade_merges_spellings_and_finds_pairs_and_repeats(cluster_url, pgrecall, scope):
    entries = [("Noor lives in Oslo.", "2026-01-01"), ("Noor now lives in Porto.", "2026-02-01")]
    entries += [("The gate code is 1234.", "2026-01-01"), ("the gate  code is 1234!", "2026-01-02")]
    save = """SELECT memory_private.remember(
        NULL, %s, %s, %s, %s, %s, NULL, %s::timestamptz, %s::date, NULL, NULL, NULL, %s::jsonb)"""
    with new_database(cluster_url) as old:
        restore(RELEASE, old)
        for subject, predicate, value, day in OLD_FACTS:
            pieces = json.dumps([{"text": f"{subject} {predicate} {value}"}])
            old.sql(save, [scope, subject, predicate, value, None, f"{day}Z", day, pieces])
        for words, day in entries:
            old.sql(save, [scope, None, None, None, words, f"{day}Z", day, json.dumps([{"text": words}])])
        schema.migrate(old.url)
        assert old.sql(KEYS_AGREE) == [(True,)]
        assert pgrecall("status", database_url=old.url)["index"]["stale"]

        with old.serve_classifying() as service:
            client = service.agent(scope)
            compared(client)
            assert [(hit["text"], "newer" in hit) for hit in client.word_hits("Oslo")] == [(entries[0][0], True)]
            assert [(hit["text"], len(hit["repeats"])) for hit in client.word_hits("gate")] == [(entries[3][0], 1)]
            assert_merged(client)


def test_an_export_of_version_1_is_merged_likewise(service, ada, pgrecall, write):
    lines, series = [{"kind": "agent", "name": ada.name}], {}
    for number, (subject, predicate, value, day) in enumerate(OLD_FACTS):
        line = {"kind": "fact", "id": f"{ada.scope[-10:]}{number:010}", "scope": ada.scope, "source": ada.name}
        line |= {"at": f"{day}T00:00:00Z", "saved_at": f"2026-05-01T00:00:{number:02}Z", "session_date": day}
        if (first := series.setdefault((subject, predicate), line["id"])) != line["id"]:
            line["series"] = first
        lines.append(line | {"subject": subject, "predicate": predicate, "object": value})
    header = {"format": "pgrecall-export", "version": 1, "scopes": [ada.scope]}
    file = write("old.jsonl", [header, *lines, {"kind": "end", "lines": len(lines)}])
    remote = ("import", file, "--url", service.address, "--key", service.agent(admin=True).key)
    assert (pgrecall(*remote)["added"], pgrecall(*remote)["unchanged"]) == (len(OLD_FACTS),) * 2
    assert_merged(ada)
