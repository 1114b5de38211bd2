import json
from pathlib import Path

import psycopg
import pytest

from tests.support.client import ids
from tests.support.deployment import eventually
from tests.support.reports import counts

# Written by releases 0.1.0, 0.2.0 and 0.3.0. Never change them: every later release must open them.
VERSION_1 = Path(__file__).with_name("export-version-1.jsonl")
VERSION_2 = Path(__file__).with_name("export-version-2.jsonl")
VERSION_3 = Path(__file__).with_name("export-version-3.jsonl")
QUERIES = ["Where does Mira keep her kayak?", "how do we deploy", "the ferry ticket price", "what does Sam drink"]
TIMES = [{}, {"include_history": True}, {"as_of": "2026-02-15"}, {"as_of": "2026-03-14"}]


def save_some_of_everything(ada, bob):
    ada.fact("Mira", "kayak_storage", "shed", at="2026-02-01", statement="Mira's kayak is in the shed.")
    ada.fact("Mira", "kayak_storage", "attic", at="2026-01-01")
    bob.fact("Mira", "kayak_storage", "garage", at="2026-03-01", via="chat")
    ada.fact("Sam", "drink", "tea", at="2026-01-01")
    bob.fact("Sam", "drink", "cocoa", at="2026-01-02")
    ada.call("erase_memory", id=ada.fact("Sam", "drink", "SECRET", at="2026-03-01")["id"])
    ada.fact("ferry", "price", "4 euros", at="2026-01-01")
    ada.call("remember", subject="ferry", predicate="price", ended=True, at="2026-03-02")
    entry = ada.entry("The ferry ticket cost 3 euros yesterday.", at="2026-02-10T00:30:00+09:00")
    bob.entry("The ferry ticket costs 5 euros.", replaces=entry["id"], at="2026-03-10")

    ada.call("erase_memory", id=ada.note("deploy.md", "SECRET", session_date="2026-01-05")["id"])
    first = ada.note("deploy.md", "# Deploying\n\nSECRET", session_date="2026-01-05")
    note = bob.note("deploy.md", "# Deploying\n\nDeploy on Fridays.\u2028Migrate first.")
    ada.call("erase_memory", id=first["id"])
    ada.call("retire_memory", id=ada.note("deploy.md", "# Deploying\n\nDeploy whenever you like.")["id"])
    ada.entry("Never on a Friday.", replaces=note["id"])

    lines = ["Sam: SECRET", "Mira: I bought a kayak last week.", "Sam: SECRET!", "Sam: Where is it?", "Mira: At home."]
    ada.chat("trip", *lines, "Sam: Oops.", title="The trip")
    bob.call("save_conversation", path="trip", turns=[{"speaker": "Sam", "text": "I drink it cold.", "ref": "r1"}])
    turns = ids(ada.call("read_memory", path="trip")["turns"])
    for turn in (turns[0], turns[2]):
        ada.call("erase_memory", id=turn)
    ada.call("retire_memory", id=turns[5])
    bob.entry("It was a canoe.", replaces=turns[1], at="2026-03-20")
    ada.call("retire_memory", id=ada.chat("old", "Mira: The kayak leaks.")["id"])


def without_guesses(hits):
    """Similar pairs are not exported. An import finds its own, and a hit that only a pair brought scores 0."""
    return [{key: value for key, value in hit.items() if key != "newer"} for hit in hits if hit["score"]]


def answers(client):
    eventually(lambda: not client.call("memory_status")["index"]["stale"])
    asked = {"asked_at": "2026-04-01", "explain": True}
    searches = [client.search(query, **when, **asked) for query in QUERIES for when in TIMES]
    return [
        *(reply | {"hits": without_guesses(reply["hits"])} for reply in searches),
        *(without_guesses(client.word_hits(query, **when)) for query in QUERIES for when in TIMES),
        *(client.call("list_memories", **which) for which in ({"include_history": True}, {"retired": True})),
        client.call("memory_status")["counts"],
        *(client.call("read_memory", path=path) for path in ("trip", "deploy.md")),
        *(client.call("retrieve_memory", subject=name, include_history=True) for name in ("Mira", "Sam", "ferry")),
    ]


def test_an_empty_deployment_gives_the_same_answers(service, ada, bob, scope, pgrecall, migrated_database, tmp_path):
    carol = service.agent(scope)
    carol.fact("Mira", "city", "Oslo")
    ada.fact("Mira", "city", "Porto")
    service.deployment.sql("SELECT memory_private.replace_key(%s, NULL)", [carol.name])
    save_some_of_everything(ada, bob)
    ada.within(f"{scope}-other").entry("Not asked for: SECRET")
    file, again = tmp_path / "export.jsonl", tmp_path / "again.jsonl"
    pgrecall("export", file, "--scope", scope, database_url=service.deployment.url)
    assert not any(secret in file.read_text() for secret in ("SECRET", ada.key, "key_hash"))

    with migrated_database() as new:
        with new.serve() as running:
            admin, writer = running.agent(scope, admin=True), running.agent(scope)
            remote = ("import", file, "--url", running.address, "--key")
            assert "Only an admin" in pgrecall(*remote, writer.key, succeeds=False)["message"]
            rehearsed = pgrecall(*remote, admin.key, "--dry-run")
            assert pgrecall(*remote, admin.key) == rehearsed | {"dryRun": False}
            assert answers(admin) == answers(ada)
            assert counts(pgrecall(*remote, admin.key)) == {"unchanged": rehearsed["added"]}
            assert admin.chat("trip", "Mira: At home.")["added"] == 0
        pgrecall("export", again, database_url=new.url)
    assert again.read_bytes().splitlines()[1:] == file.read_bytes().splitlines()[1:]


def test_a_loaded_export_knows_what_each_file_gave(service, bob, scope, pgrecall, deployment, write, tmp_path):
    def load(url, *flags):
        return pgrecall("import", tmp_path / "vault", "--scope", scope, *flags, database_url=url)

    bob.note("found.md", "Bob's.")
    notes = [write("vault/found.md", "Bob's."), write("vault/ours.md", "Ours.")]
    write("vault/facts.csv", "subject,predicate,object,at\nMira,city,Oslo,2026-01-01\nMira,boat,kayak,")
    load(service.deployment.url)
    bob.fact("Mira", "city", "Porto", at="2026-01-01")
    bob.fact("Mira", "boat", "canoe")
    pgrecall("export", tmp_path / "all.jsonl", "--scope", scope, database_url=service.deployment.url)
    pgrecall("import", tmp_path / "all.jsonl", database_url=deployment.url)
    assert counts(load(deployment.url)) == {"unchanged": 4}
    for note in notes:
        note.unlink()
    assert load(deployment.url, "--prune")["pruned"] == ["ours.md"]


def test_version_1_opens_and_resumes_and_joins_what_is_there(deployment, pgrecall, write):
    def run(*arguments):
        return pgrecall(*arguments, database_url=deployment.url)

    run("import", write("trip.jsonl", [{"path": "old", "speaker": "Ida", "text": "Hi."}]), "--scope", "project:trip")
    lines = VERSION_1.read_text().split("\n")
    run("import", write("half.jsonl", "\n".join([*lines[:9], '{"kind": "end", "lines": 8}'])))
    report = run("import", VERSION_1)
    assert report["unchanged"] == 5 and "holds another note" in report["skips"][0]["reason"]

    def found(query):
        return run("search", "--text", query, "--scope", "project:trip")["hits"]

    [garage] = found("storage")
    assert garage["text"] == "Mira — kayak_storage: garage" and '"shed", saved by ada' in garage["writerConflict"]
    assert found("tea cocoa") == found("whenever") == []
    correction, corrected = found("migrate")
    assert (corrected["source"], correction["source"], corrected["replaced"]["by"]) == ("bob", "ada", correction["id"])


def test_version_2_opens_whole(migrated_database):
    with migrated_database() as new:
        new.run("import", VERSION_2, embedding="none")
        header, *lines = map(json.loads, new.run("export").stdout.splitlines())
    recorded_header, *recorded = map(json.loads, VERSION_2.read_text("utf-8").splitlines())
    assert header["languages"] == recorded_header["languages"] == {"project:haus": "german"}
    assert ["origins" in line for line in lines] == [bool(then.pop("imported", None)) for then in recorded]
    assert [{key: line.get(key) for key in then} for line, then in zip(lines, recorded, strict=True)] == recorded


def test_version_3_opens_whole(deployment):
    deployment.run("import", VERSION_3, embedding="none")
    header, *lines = map(json.loads, deployment.run("export").stdout.encode().splitlines())
    recorded_header, *recorded = map(json.loads, VERSION_3.read_bytes().splitlines())
    assert (header["languages"], header["settings"]) == (recorded_header["languages"], recorded_header["settings"])
    assert [{key: line.get(key) for key in then} for line, then in zip(lines, recorded, strict=True)] == recorded


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: text[: text.rindex('{"kind"')], "cut short"),
        (lambda text: text.replace('"version": 1', '"version": 99'), "Upgrade pgrecall"),
        (lambda text: "\n".join(line for line in text.split("\n") if "attic" not in line), "lines of content"),
        (lambda text: text.replace('"speaker": "Mira", ', ""), "lacks its speaker"),
    ],
)
def test_a_damaged_export_is_refused_whole(service, pgrecall, write, damage, cause):
    file = write("export.jsonl", damage(VERSION_1.read_text()))
    assert cause in pgrecall("import", file, succeeds=False, database_url=service.deployment.url)["message"]
    assert service.deployment.sql("SELECT id FROM memory_private.scopes WHERE name = 'project:trip'") == []


def test_an_export_sees_nothing_saved_after_it_began(service, ada, scope):
    ada.entry("Before.")
    with psycopg.connect(service.deployment.url) as connection, connection.cursor("export") as lines:
        lines.execute("SELECT * FROM memory_private.export_lines(%s, %s)", [ada.name, scope])
        ada.entry("After.")
        assert [line["text"] for (line,) in lines if "text" in line] == ["Before."]


def test_an_agent_exports_only_what_it_may_read_and_a_failure_keeps_the_old_file(service, ada, bob, pgrecall, write):
    bob.entry("Ours.")
    ada.within(f"{ada.scope}-other").entry("Not ours.")
    file, settings = write("export.jsonl", ""), {"database_url": service.deployment.url, "agent": bob.name}
    pgrecall("export", file, **settings)
    assert pgrecall("export", file, "--scope", "global", succeeds=False, **settings)["error"] == "forbidden"
    assert [line["text"] for line in map(json.loads, file.read_text().splitlines()) if "text" in line] == ["Ours."]


def test_markdown_holds_what_is_current_and_stays_in_its_folder(service, ada, bob, scope, pgrecall, tmp_path):
    save_some_of_everything(ada, bob)
    odd = ["../../../up", "/root.md", "a\\..\\b", "Deploy.md", "deploy.md/inner", "..", "é" * 500, "x/" * 250]
    for path in odd:
        ada.note(path, f"At {path}")
    out = tmp_path / "deep/out"
    out.parent.mkdir()
    pgrecall("export", out, "--format", "markdown", "--scope", scope, database_url=service.deployment.url)
    folder = out / scope.replace(":", "-")
    files = {file.relative_to(folder).as_posix(): file.read_text() for file in tmp_path.rglob("*") if file.is_file()}
    assert {f"At {path}" for path in odd} <= {text for name, text in files.items() if name.startswith("documents/")}
    assert "kayak_storage: garage" in files["facts.md"] and "attic" not in files["facts.md"]
    assert "(2026-03-14T10:00:00Z): I bought a kayak last week.\n\n> Corrected by" in files["conversations/trip.md"]
    assert not any(word in text for text in files.values() for word in ("SECRET", "whenever", "Oops", "leaks"))


def test_a_scopes_language_is_taken_unless_the_scope_is_in_use(service, ada, scope, pgrecall, deployment, tmp_path):
    def run(*arguments, **options):
        return pgrecall(*arguments, database_url=deployment.url, **options)

    scopes = [scope, f"{scope}-empty", f"{scope}-used"]
    for name in scopes:
        ada.call("configure_scope", scope=name, language="german")
    houses = ada.entry("Die Häuser sind alt.")
    file = tmp_path / "export.jsonl"
    pgrecall("export", file, "--scope", ",".join(scopes), database_url=service.deployment.url)
    run("remember", "The kayak is red.", "--scope", scopes[2])

    rehearsed = run("import", file, "--dry-run")
    assert "languages" not in run("status")
    (skip,) = run("import", file)["skips"]
    assert "has other settings here" in skip["reason"] and rehearsed["skips"] == [skip]
    assert run("status")["languages"] == dict.fromkeys(scopes[:2], "german")
    assert ids(run("search", "--text", "Haus", "--scope", scope)["hits"]) == [houses["id"]]

    file.write_text(file.read_text().replace('"german"', "7", 1))
    assert "damaged at line 1" in run("import", file, succeeds=False)["message"]
