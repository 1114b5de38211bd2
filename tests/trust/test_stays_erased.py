"""What was erased does not come back, and what is new is not taken for it."""

import hashlib
import json
import secrets
import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import psycopg
import pytest

from tests.support.client import Client, ids
from tests.support.deployment import eventually, new_database, unique
from tests.support.reports import said
from tests.support.roles import postgres_program
from tests.transfer import conftest as transfer
from tests.transfer.test_agent_logs import codex, gemini, header, item
from tests.transfer.test_chats import chatgpt, line, node
from tests.transfer.test_export import answers, save_some_of_everything
from tests.trust.test_erasure import tables_holding

pgrecall, load, write = transfer.pgrecall, transfer.load, transfer.write

AT = "2026-03-14T12:00:07Z"


def as_lines(records):
    return "\n".join(map(json.dumps, records))


def transcript(*words, top=""):
    return top + "".join(f"**{('User', 'Assistant')[n % 2]}:** {each}\n\n" for n, each in enumerate(words))


def chatgpt_chat(*words):
    parents = ["root", *words]
    return json.dumps(chatgpt("c", words[-1], **{w: node(parents[n], "user", w) for n, w in enumerate(words)}))


def claude_chat(*words):
    messages = [{"uuid": each, "sender": "human", "text": each, "created_at": AT} for each in words]
    return json.dumps([{"uuid": "c", "name": "Chat", "chat_messages": messages}])


# Each format, as a file that holds one memory or turn for each word.
FORMATS = {
    "transcript.md": transcript,
    "dated-transcript.md": lambda *words: transcript(*words, top="---\ndate: 2026-03-14\n---\n"),
    "facts.csv": lambda *words: "subject,predicate,object\n" + "".join(f"Mira,{w[:3]},{w}\n" for w in words),
    "dated-facts.jsonl": lambda *words: as_lines(
        {"subject": "Mira", "predicate": w[:3], "object": w, "at": AT} for w in words
    ),
    "entries.jsonl": lambda *words: as_lines({"statement": each} for each in words),
    "turns.jsonl": lambda *words: as_lines({"speaker": "Mira", "text": each} for each in words),
    "timed-turns.csv": lambda *words: "speaker,text,at\n" + "".join(f"Mira,{each},{AT}\n" for each in words),
    "mem0.jsonl": lambda *words: as_lines({"id": each, "memory": each, "created_at": AT} for each in words),
    "graph.jsonl": lambda *words: as_lines([{"type": "entity", "name": "Mira", "observations": words}]),
    "chatgpt.json": chatgpt_chat,
    "claude.json": claude_chat,
    "claude-code.jsonl": lambda *words: as_lines(line("user", each, each) for each in words),
    "codex.jsonl": lambda *words: as_lines(
        [codex("session_meta", id="s1", source="cli"), *(item("UserMessage", each) for each in words)]
    ),
    "gemini.jsonl": lambda *words: as_lines([header(), *(gemini(each, "user", each) for each in words)]),
}


def shows(client, word):
    return word in json.dumps(client.word_hits(word, include_history=True))


def erase(client, word):
    return client.call("erase_memory", id=client.word_hits(word)[0]["id"])


def send(client, operation, arguments, restore_erased=False, **record):
    records = [{"operation": operation, "arguments": arguments, **record}]
    return client.call("import_records", records=records, restore_erased=restore_erased)["results"][0]


def load_export(admin, file, **options):
    """The outcome for each of its memories."""
    lines = [json.loads(each) for each in file.read_text().split("\n")[1:-2]]
    writers, memories = ([each for each in lines if (each["kind"] == "agent") == kind] for kind in (True, False))
    latest = {}
    for memory in memories:
        if series := memory.get("series"):
            memory["follows"], latest[series] = latest.get(series, series), memory["id"]
    results = admin.call("import_snapshot", writers=writers, memories=memories, **options)["results"]
    return [result.get("reason", result["outcome"]) for result in results]


@pytest.fixture(scope="module")
def admin(service):
    return service.agent(admin=True)


@pytest.fixture
def export(pgrecall, service, tmp_path):
    def run(scope):
        file = tmp_path / unique("export")
        pgrecall("export", file, "--scope", scope, database_url=service.deployment.url)
        return file

    return run


@pytest.mark.parametrize("name", FORMATS)
def test_no_format_brings_it_back_after_an_edit_a_rename_or_other_line_ends(load, write, ada, name):
    file = FORMATS[name]
    load(write(name, file("kayak", "swordfish", "paddle")))
    assert erase(ada, "swordfish")["erased"] == 1
    # Codex's log only grows, and its turns are known by their place.
    first = () if name == "codex.jsonl" else ("dawn", "dusk")
    edited = (*first, "kayak", "swordfish", "paddle", "harbour")
    load(write(name, file(*edited).replace("\n", "\r\n")))
    load(write(f"moved/new-{name}", file(*edited, "ferry")))
    assert [shows(ada, word) for word in ("swordfish", "harbour", "ferry")] == [False, True, True]


def test_a_document_stays_erased_while_its_file_says_all_that_it_did(ada):
    def outcome(markdown, path="gate.md", **options):
        return send(ada, "save_note", {"path": path, "markdown": markdown}, origin="vault", **options)["outcome"]

    text = "# Gate\n\nIt opens at nine. The code is swordfish.\n"
    assert outcome(text) == "added"
    erase(ada, "swordfish")
    grown = [f"{text}\nMore.", f"Draft\n\n{text}", text.replace("nine.", "nine. It is green.")]
    assert {outcome(each) for each in (text, text.replace("\n", "\r\n"), *grown)} == {"erased"}
    assert outcome(text, "renamed.md") == "erased"
    assert outcome("# Gate\n\nIt opens at nine.\n") == "added"
    assert not shows(ada, "swordfish")
    assert (outcome(text, restore_erased=True), outcome(text), outcome(grown[0])) == ("updated", "unchanged", "updated")


def test_what_an_erased_version_added_stays_out_whatever_else_is_edited(load, write, ada):
    load(write("gate.md", "It opens at nine."))
    load(write("gate.md", "It opens at nine.\nThe code is swordfish."))
    erase(ada, "swordfish")
    load(write("gate.md", "It opens at ten.\nThe code is swordfish."))
    assert not shows(ada, "swordfish")
    load(write("gate.md", "It opens at ten."))
    assert ada.call("read_memory", path="gate.md")["text"] == "It opens at ten."


def test_erasing_an_old_version_does_not_stop_a_file_from_growing(load, write, ada):
    load(write("log.md", "Monday."))
    old = ada.call("read_memory", path="log.md")["id"]
    load(write("log.md", "Monday.\nTuesday."))
    ada.call("erase_memory", id=old)
    assert load(write("log.md", "Monday.\nTuesday.\nWednesday."))["updated"] == 1


def test_a_watched_folder_takes_only_the_new_turns(service, ada, write, tmp_path):
    write("chat.md", transcript("kayak", "swordfish"))
    remote = ("--url", service.address, "--key", ada.key, "--scope", ada.scope)
    with service.deployment.in_background("import", tmp_path, "--watch", *remote) as (_, output):
        eventually(lambda: "Watching" in output())
        erase(ada, "swordfish")
        write("chat.md", transcript("kayak", "swordfish", "paddle"))
        eventually(lambda: shows(ada, "paddle"))
    assert said(ada, "chat.md") == ["User: kayak", "User: paddle"]


@pytest.mark.parametrize("top", ["", "---\ndate: 2026-03-14\n---\n"])
def test_the_same_word_in_another_place_is_new(load, write, ada, top):
    load(write("a.md", transcript("Sail?", "yes", top=top)))
    erase(ada, "yes")
    load(write("a.md", transcript("Sail?", "yes", "Row?", "yes", top=top)))
    load(write("b.md", transcript("Swim?", "yes", top=top)))
    assert said(ada, "a.md") == ["User: Sail?", "User: Row?", "Assistant: yes"]
    assert said(ada, "b.md") == ["User: Swim?", "Assistant: yes"]


def test_turns_erased_one_by_one_stay_out_of_a_renamed_file(load, write, ada):
    words = ("kayak", "swordfish", "marlin", "tuna")
    load(write("a.md", transcript(*words)))
    for word in words[1:]:
        erase(ada, word)
    load(write("b.md", transcript(*words)))
    assert said(ada, "b.md") == ["User: kayak"]


@pytest.mark.parametrize("known_by", ["ref", "at"])
def test_a_growing_transcript_sent_whole(ada, known_by):
    def save(*words, path="chat", client=ada):
        own = [{"ref": f"r{n}", "at": f"2026-03-14T12:00:0{n}Z"}[known_by] for n in range(len(words))]
        turns = [{"speaker": "Mira", "text": each, known_by: its} for each, its in zip(words, own, strict=True)]
        return client.send("save_conversation", path=path, turns=turns).json()

    chat = save("kayak", "yes")["id"]
    erase(ada, "yes")
    reply = save("kayak", "yes", "paddle", "yes")
    assert (reply["added"], reply["erased"]) == (2, 1)
    assert said(ada, "chat") == ["Mira: kayak", "Mira: paddle", "Mira: yes"]
    ada.call("erase_memory", id=chat)
    assert save("kayak", "yes")["error"] == "conflict"
    assert save("kayak", "yes", "paddle", "yes", "ferry")["added"] == 1
    assert save("kayak", "yes", path="other")["added"] == 2
    assert save("kayak", "yes", client=ada.within(f"{ada.scope}-2"))["added"] == 2


def witness(client, who, *turns):
    return send(client, "save_conversation", {"path": "claude-code/s1", "turns": turns}, witness=who)


def hook(client, speaker, text, prompt_id, at=AT):
    return witness(client, "hook", {"speaker": speaker, "text": text, "prompt_id": prompt_id, "at": at})


def log(client, *lines):
    """As most logs, it has its own refs and times, and no ids of prompts."""
    parts = (each.split(": ") for each in lines)
    turns = [
        {"speaker": who, "text": text, "ref": f"u{n}", "at": AT[:-3] + "09Z"} for n, (who, text) in enumerate(parts)
    ]
    return witness(client, "log", *turns)


@pytest.mark.parametrize("senders", ["hook", "log", "hook log", "log hook"])
def test_neither_hook_nor_log_brings_back_what_the_other_gave(ada, senders):
    def by_hook():
        hook(ada, "User", "swordfish", "p1")
        hook(ada, "Assistant", "Noted.\n\nIt is marlin.", "p1")

    def by_log():
        log(ada, "User: swordfish", "Assistant: Noted.", "Assistant: It is marlin.", "User: kayak")

    for sender in senders.split():
        {"hook": by_hook, "log": by_log}[sender]()
    erase(ada, "swordfish")
    erase(ada, "marlin")
    by_log()
    by_hook()
    assert [shows(ada, word) for word in ("swordfish", "marlin", "kayak")] == [False, False, True]
    assert hook(ada, "User", "swordfish", "p2", at=datetime.now(UTC).isoformat())["turns"] == 1


def test_remembering_again_is_deliberate_and_restoring_needs_the_right_to_erase(ada, bob):
    records = [
        ("remember", {"statement": "The code is swordfish."}),
        ("remember", {"subject": "gate", "predicate": "code", "object": "swordfish"}),
        ("save_note", {"path": "gate.md", "markdown": "swordfish"}),
        ("save_conversation", {"path": "chat", "turns": [{"speaker": "Mira", "text": "swordfish", "ref": "1"}]}),
    ]

    def outcomes(client, records=records, **options):
        return {send(client, *each, origin=str(n), **options)["outcome"] for n, each in enumerate(records)}

    assert outcomes(ada) == {"added"}
    ada.call("erase_scope")
    assert (outcomes(bob), outcomes(ada.within(f"{ada.scope}-2"))) == ({"erased"}, {"added"})
    bob.refused(403, "import_records", records=[], restore_erased=True)
    assert (outcomes(ada, restore_erased=True), outcomes(ada)) == ({"added"}, {"unchanged"})
    ada.call("erase_scope")
    assert [bob.call(operation, **arguments)["action"] for operation, arguments in records[:3]] == ["store"] * 3
    assert outcomes(ada, records[:3]) == {"unchanged"}


def test_an_erased_user_comes_back_only_by_saying_something_new(service, admin, export, load, write):
    name = unique("zq")
    user = admin.within(f"user:{name}")
    user.call("configure_scope", language="german")
    user.entry("swordfish", request_id="1")
    user.chat("chat", "Mira: marlin")
    load(chat := write("chat.md", transcript("kayak", "tuna")), agent=user)
    load(facts := write("facts.csv", FORMATS["facts.csv"]("paddle")), agent=user)
    older = export(user.scope)
    user.call("erase_scope", request_id="erase")

    for file in (older, chat, facts):
        load(file, agent=user)
    assert set(load_export(user, older)) == {"erased"}
    user.refused(409, "remember", statement="swordfish", request_id="1")
    user.refused(
        409,
        "save_conversation",
        path="chat",
        turns=[{"speaker": "Mira", "text": "marlin", "at": "2026-03-14T10:00:00Z"}],
    )
    assert user.call("erase_scope", request_id="erase")["erased"] == 0
    assert tables_holding(service.deployment, name) == set()

    user.entry("swordfish", request_id="2")
    user.call("erase_scope", request_id="erase")
    load(older, agent=user)
    assert [each["text"] for each in user.call("list_memories")["items"]] == ["swordfish"]
    assert set(load_export(user, export(user.scope))) == {"unchanged"}
    assert set(load_export(user, older, restore_erased=True)) == {"added"}
    assert shows(user, "marlin")


@pytest.mark.parametrize(("by_device", "status"), [(True, 401), (False, 404)])
def test_a_write_that_waited_for_its_users_erasure_is_refused(service, admin, by_device, status):
    app = service.agent(scope := unique("user:"))
    entry = app.entry("kayak")["id"]
    device = admin.narrowed(app, scope)
    waiting = "SELECT 1 FROM pg_stat_activity WHERE %s = ANY (pg_blocking_pids(pid))"
    with ThreadPoolExecutor(1) as thread, psycopg.connect(service.deployment.url) as eraser:
        eraser.execute("SELECT memory_private.erase_scope(%s, %s, false, NULL)", [admin.name, scope])
        late = thread.submit(
            lambda: device.send("remember", statement="swordfish") if by_device else app.send("pin_memory", id=entry)
        )
        eventually(lambda: service.deployment.sql(waiting, [eraser.info.backend_pid]))
    assert late.result().status_code == status
    assert service.deployment.sql("SELECT 1 FROM memory_private.scopes WHERE name = %s", [scope]) == []


def test_an_older_export_restores_only_when_told_to_and_then_as_it_was(ada, bob, admin, export):
    admin = admin.within(ada.scope)
    save_some_of_everything(ada, bob)
    older, before = export(ada.scope), answers(ada)
    turns = ids(ada.call("read_memory", path="trip")["turns"])
    some = [turns[0], turns[2], *ids(ada.word_hits("garage")), *ids(ada.word_hits("migrate"))]
    for operation, arguments in (("erase_memory", {"ids": some}), ("erase_scope", {})):
        erased = ada.call(operation, **arguments)["erased"]
        outcomes = load_export(admin, older)
        assert (outcomes.count("erased"), set(outcomes)) == (erased, {"erased", "unchanged"})
        assert not shows(ada, "garage")
        assert load_export(admin, older, restore_erased=True).count("added") == erased
        assert answers(ada) == before


def test_a_restored_turn_gets_its_place_back_from_later_ones(ada, admin, export):
    ada.chat("chat", "Mira: boat one", "Sam: boat swordfish")
    older = export(ada.scope)
    erase(ada, "swordfish")
    ada.chat("chat", "Mira: boat three", "Sam: boat four")
    load_export(admin.within(ada.scope), older, restore_erased=True)
    lines = ["Mira: boat one", "Sam: boat swordfish", "Mira: boat three", "Sam: boat four"]
    assert said(ada, "chat") == ada.word_hits("boat")[0]["text"].splitlines()[1:] == lines


def test_a_restored_backup_is_erased_again(deployment, cluster_url, pgrecall, tmp_path):
    name, dump, record, newer = unique("zq"), tmp_path / "dump", tmp_path / "erasures", tmp_path / "export"
    with deployment.serve(embedding="none") as running:
        admin = running.agent("project:gate", admin=True)
        user = admin.within(f"user:{name}")
        admin.fact("gate", "code", "tuna")
        leaked = [admin.fact("gate", "code", "swordfish"), admin.note("gate.md", "swordfish")]
        admin.chat("chat", "Mira: kayak", "Sam: marlin")
        user.entry("swordfish", request_id="1")
        admin.narrowed(admin, f"user:{name}-2")
        subprocess.run([postgres_program(deployment, "pg_dump"), "-Fc", "-f", dump, deployment.url], check=True)
        admin.fact("gate", "colour", "green")
        leaked.append(admin.fact("gate", "colour", "swordfish"))
        pgrecall("export", newer, "--scope", admin.scope, database_url=deployment.url)
        admin.call("erase_memory", ids=ids([*leaked, *admin.word_hits("marlin")]))
        for scope in (user.scope, f"user:{name}-2"):
            admin.call("erase_scope", scope=scope)
    pgrecall("db", "save-erasures", record, database_url=deployment.url)
    for word in (name, user.scope, "swordfish", "marlin", "gate"):
        digests = (hashlib.new(kind, word.encode()).hexdigest()[:16] for kind in ("md5", "sha256"))
        assert not [each for each in (word, word.encode().hex(), *digests) if each in record.read_text()]

    with new_database(cluster_url) as restored:
        subprocess.run([postgres_program(restored, "pg_restore"), "-1", "-d", restored.url, dump], check=True)
        applied = [pgrecall("db", "apply-erasures", record, database_url=restored.url)["erased"] for _ in range(2)]
        assert applied == [4, 0]
        pgrecall("import", newer, database_url=restored.url)
        with restored.serve(embedding="none") as running:
            again = Client(running.http, admin.name, admin.key, admin.scope)
            again.within(user.scope).refused(409, "remember", statement="swordfish", request_id="1")
            assert again.call("retrieve_memory", subject="gate")["facts"] == []
            assert said(again, "chat") == ["Mira: kayak"]
            assert not any(tables_holding(restored, word) for word in (name, "swordfish", "marlin"))
            assert load_export(again, newer, restore_erased=True).count("added") == 4
            assert again.call("memory_status")["counts"]["facts"] == 2
        assert "Line 1" in pgrecall("db", "apply-erasures", newer, database_url=restored.url, succeeds=False)["message"]


def test_the_same_erasure_leaves_no_mark_in_common_in_two_databases(service, admin, deployment):
    with deployment.serve(embedding="none") as other:
        scope = unique("user:")
        for user in (admin.within(scope), other.agent(scope, name=admin.name, admin=True)):
            user.entry("swordfish", request_id="1")
            user.fact("gate", "code", "swordfish")
            user.note("gate.md", "swordfish")
            hook(user, "User", "swordfish", "p1")
            log(user, "User: swordfish", "Assistant: marlin")
            user.call("erase_scope")
    ours, theirs = (
        set(each.sql("SELECT mark FROM memory_private.erasures")) for each in (service.deployment, deployment)
    )
    assert theirs and not ours & theirs


def test_remaining_says_when_it_is_cut(ada):
    items = [{"subject": "gate", "predicate": "code", "object": str(number)} for number in range(102)]
    saved = [
        each for half in (items[:51], items[51:]) for each in ids(ada.call("remember_many", items=half)["results"])
    ]
    replies = [
        ada.call("erase_memory", id=saved[0], dry_run=True),
        *(ada.call("erase_memory", id=each) for each in saved[:2]),
    ]
    assert [(len(each["remaining"]), each.get("truncated")) for each in replies] == [
        (100, True),
        (100, True),
        (100, None),
    ]


def test_erasing_a_distilled_entry_names_its_turn_and_an_older_export_leaves_it_out(ada, admin, export):
    admin, distilled = admin.within(ada.scope), secrets.token_hex(10)
    ada.chat("chat", "Mira: swordfish")
    turns = ids(ada.word_hits("swordfish"))
    entry = {"kind": "entry", "id": distilled, "scope": ada.scope, "source": ada.name, "text": "marlin"}
    entry |= {"at": AT, "saved_at": AT, "session_date": AT[:10], "distilled_from": turns}
    admin.call("import_snapshot", writers=[{"name": ada.name}], memories=[entry])
    older = export(ada.scope)
    assert ada.call("erase_memory", id=distilled)["remaining"] == turns
    assert load_export(admin, older) == ["unchanged", "unchanged", "erased"]
    load_export(admin, older, restore_erased=True)
    assert erase(ada, "swordfish")["erased"] == 2
