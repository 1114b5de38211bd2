"""Secrets are masked in every write, and `pgrecall mask` masks those that are stored."""

import asyncio
import json
from contextlib import aclosing

import pytest

from pgrecall.operations.configure_scope import configure_scope
from pgrecall.operations.save_conversation import save_conversation
from pgrecall.service import Service
from pgrecall.settings import Settings
from tests.support.client import ids, texts
from tests.support.deployment import unique
from tests.support.fake_chat import completion, fake_chat
from tests.support.recount import miscounted
from tests.text.test_secrets import CARD, noise
from tests.trust.test_erasure import tables_holding

AT = "2026-03-14T10:00:00Z"


@pytest.fixture
def secret():
    return f"Zq7{noise(12)}x"


@pytest.fixture(scope="module")
def admin(service):
    return service.agent(admin=True)


def set_mask(admin, scope, mask):
    admin.call("configure_scope", scope=scope, mask=mask)


def writes_with(secret):
    """It is in every field of free text."""
    said = f"the password is {secret}"
    metadata = {"login": [{"password": secret}], "note": said, "size": 3}
    turns = [{"speaker": "Sam", "text": "Hello.", "at": AT}, {"speaker": said, "text": f"Yes, {said}", "at": AT}]
    turns += [{"role": "Sam", "content": f"{said}. " * 150, "ref": "r"}, {"speaker": "Sam", "text": "Bye.", "ref": "s"}]
    return [
        ("remember", {"statement": f"In src/{secret[:2]}.py {said}.", "via": said, "metadata": json.dumps(metadata)}),
        ("remember", {"subject": "db", "predicate": "password", "object": secret, "statement": f"Use {secret}."}),
        ("remember", {"subject": said, "predicate": "state", "object": said, "at": AT}),
        ("save_note", {"path": "db.md", "markdown": f"# {said}\n\nKept.\n\n## Login\n\n{said}", "metadata": metadata}),
        ("save_conversation", {"path": "chat", "title": said, "turns": turns, "metadata": metadata}),
    ]


def records_with(secret):
    return [
        {"operation": name, "arguments": sent, "origin": f"o{n}"} for n, (name, sent) in enumerate(writes_with(secret))
    ]


def test_no_way_in_stores_a_secret(service, ada, scope, secret):
    replies = [ada.call(name, **sent, request_id=str(n)) for n, (name, sent) in enumerate(writes_with(secret))]
    items = [{"statement": "Tea."}, {"statement": f"My card is {CARD}."}, writes_with(secret)[1][1]]
    many = ada.within(f"{scope}-many").call("remember_many", items=items)
    imported = ada.within(f"{scope}-import").call("import_records", records=records_with(secret))["results"]

    assert replies[0]["warnings"] == ["A password was masked in statement, via, metadata."]
    assert all(reply["warnings"][0].startswith("A password was masked in ") for reply in replies + imported)
    assert many["warnings"][0] == "A card number was masked in items[1].statement."
    assert ["warnings" in result for result in many["results"]] == [False, True, True]
    assert secret not in json.dumps([replies, many, imported])
    assert tables_holding(service.deployment, secret) == set()
    assert ada.call("read_memory", id=many["results"][1]["id"])["text"] == "My card is [masked]."
    kept = {"login": [{"password": "[masked]"}], "note": "the password is [masked]", "size": 3}
    assert ada.call("read_memory", path="db.md")["metadata"] == kept


def test_a_bad_record_is_still_skipped_by_itself(ada, secret):
    said = f"password: {secret}"
    bad = [
        {"statement": said + " \0"},
        {"subject": ["\ud83d"], "object": said},
        {"turns": [3, {"text": said}], "path": 4},
        7,
    ]
    records = [{"operation": "remember", "arguments": sent} for sent in [*bad, {"statement": said}]]
    results = ada.call("import_records", records=records)["results"]
    assert [result["outcome"] for result in results] == ["skipped"] * 4 + ["added"]


def test_an_import_counts_what_it_masked_and_an_export_loads_as_it_was(
    service, deployment, admin, ada, secret, tmp_path
):
    (tmp_path / "db.md").write_text(f"password: {secret}")
    done = service.deployment.run("import", str(tmp_path / "db.md"), "--scope", f"{ada.scope}-2", "--json")
    assert json.loads(done.stdout)["warnings"] == [{"file": "db.md", "reason": "A password was masked in markdown."}]

    set_mask(admin, ada.scope, False)
    assert "warnings" not in ada.entry(f"password: {secret}")
    set_mask(admin, ada.scope, True)
    service.deployment.run("export", str(tmp_path / "all.jsonl"), "--scope", ada.scope)
    deployment.run("import", str(tmp_path / "all.jsonl"), embedding="none")
    assert deployment.sql("SELECT statement FROM memory_private.entries") == [(f"password: {secret}",)]


def test_what_was_stored_unmasked_is_neither_refused_nor_stored_twice(service, admin, ada, scope, secret):
    direct = ada.within(f"{scope}-direct")

    def send():
        results = ada.call("import_records", records=records_with(secret))["results"]
        replies = [direct.call(name, **sent) for name, sent in writes_with(secret)]
        return {result["outcome"] for result in results} | {reply["action"] for reply in replies}

    for mask, outcomes in ((False, {"added", "store"}), (True, {"unchanged", "nochange"})):
        for client in (ada, direct):
            set_mask(admin, client.scope, mask)
        if mask:
            tried = ada.call("import_records", records=records_with(secret), dry_run=True)["results"]
            assert {result["outcome"] for result in tried} == {"unchanged"} and ada.word_hits(secret)
        assert send() == outcomes
    assert tables_holding(service.deployment, secret) == set()


def test_the_command_masks_what_is_stored_and_keeps_the_rest(service, admin, ada, bob, scope, secret):
    deployment, spared = service.deployment, ada.within(f"{scope}-spared")
    for client in (ada, spared):
        set_mask(admin, client.scope, False)
    other = spared.entry(f"password: {unique('Zq7')}x")
    saved = [ada.call(name, **sent, request_id=str(n)) for n, (name, sent) in enumerate(writes_with(secret))]
    ada.note("db.md", writes_with(secret)[3][1]["markdown"] + "\n\n## More\n\nOtters.", pinned=True)
    bob.entry("We use single sign-on.", replaces=saved[0]["id"])
    bob.fact("db", "password", f"{secret}2")
    ada.call("retire_memory", id=saved[2]["id"])
    ada.call("save_conversation", path="long", turns=[{"speaker": "tool", "text": "ok"}] * 500)
    last = ada.entry(f"The password for /srv/{secret[:2]}/a.py is {secret}.")
    set_mask(admin, scope, True)

    def kept():
        rows = "SELECT t::text FROM memory_private.{} t JOIN memory_private.scopes s ON s.id = scope_id WHERE name = %s"
        return [sorted(deployment.sql(rows.format(table), [scope])) for table in ("memories", "links", "pins")]

    before, scopes = kept(), f"{scope},{spared.scope}"
    ada.refused(403, "mask_memories")
    listed = json.loads(deployment.run("mask", "--scope", scopes, "--dry-run", "--json").stdout)
    assert {*ids(saved), last["id"]} <= set(ids(listed["memories"])) and other["id"] not in ids(listed["memories"])
    assert (len(listed["memories"]), listed["leftAlone"]) == (10, 1) and ada.word_hits(secret)

    printed = deployment.run("mask", "--scope", scopes).stdout
    assert f"{last['id']}  entry in {scope}: password" in printed and secret not in printed + json.dumps(listed)
    assert tables_holding(deployment, secret) == set()
    assert kept() == before and not miscounted(deployment)
    digests = (
        "SELECT content FROM memory_private.requests JOIN memory_private.scopes s ON s.id = scope_id WHERE name = %s"
    )
    assert deployment.sql(digests, [scope]) == [(None,)] * 5
    assert "Otters." in texts(ada.word_hits("otters"))[0] and ada.word_hits("bye")
    assert ada.call("save_conversation", **writes_with(secret)[4][1])["action"] == "nochange"
    assert admin.call("mask_memories", scope=scope)["memories"] == []


def test_what_the_distiller_saves_is_masked(deployment, secret):
    fact = {"subject": "router", "predicate": "password", "object": secret}
    answer = json.dumps({"items": [{"turns": [1], "statement": f"The router takes {secret}.", "fact": fact}]})

    async def distil(chat):
        settings = Settings(
            database_url=deployment.url,
            embedding="none",
            chat_model="scribe",
            distil_quiet_seconds=0,
            chat_base_url=chat.url,
        )
        async with aclosing(Service(settings, deployment.url)) as service:
            caller = await service.caller_named("operator")
            await configure_scope(caller, {"scope": "global", "distil": True})
            await save_conversation(
                caller, {"path": "chat", "turns": [{"speaker": "Sam", "text": "It is on the box."}]}
            )
            await service.distiller.step()

    with fake_chat() as chat:
        chat.answer = lambda _: completion(answer)
        asyncio.run(distil(chat))
    saved = deployment.sql("SELECT object, statement FROM memory_private.facts")
    assert saved == [("[masked]", "The router takes [masked].")]


def test_what_was_stored_unmasked_and_erased_does_not_come_back_masked(ada):
    words = "I have diabetes, and my password is Tern7-Quay42x"
    writes = {
        "remember": {"statement": words},
        "save_note": {"path": "health.md", "markdown": words},
        "save_conversation": {"path": "chat", "turns": [{"role": "user", "content": words, "at": "2026-03-14T10:01"}]},
    }
    records = [{"operation": name, "arguments": arguments} for name, arguments in writes.items()]
    ada.call("configure_scope", mask=False)
    ada.call("import_records", records=records)
    ada.call("erase_scope")
    assert [result["outcome"] for result in ada.call("import_records", records=records)["results"]] == ["erased"] * 3
    ada.refused(409, "save_conversation", **writes["save_conversation"])
    assert "Tern7" not in ada.call("configure_scope", instructions=words)["instructions"]
