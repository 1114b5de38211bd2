"""A hook and a log tell of the same turns, and each is saved once."""

import json
import os
import re
import subprocess
from datetime import datetime
from itertools import permutations
from math import inf

import pytest

from pgrecall.coding_agents import outbox
from pgrecall.coding_agents.capture import capture
from pgrecall.coding_agents.clients import CLIENTS, RECALLED_BEGIN, RECALLED_END
from pgrecall.coding_agents.dialogue import cleaned
from pgrecall.coding_agents.events import read_event
from pgrecall.errors import Conflict, Forbidden, TooLarge, Unauthenticated
from tests.support.deployment import PGRECALL
from tests.support.reports import counts, said
from tests.text.test_secrets import TOKENS
from tests.transfer.conftest import load, pgrecall, write  # noqa: F401
from tests.transfer.test_chats import line

# ruff: noqa: F811

PATH = "claude-code/s1"
TOKEN = TOKENS["GitHub"]
TALK = [("User", "yes"), ("Assistant", "Done."), ("User", "yes"), ("Assistant", "Done."), ("User", f"Use {TOKEN}.")]
SAVED = ["User: yes", "Assistant: Done.", "User: yes", "Assistant: Done.", "User: Use [masked]."]


def event(speaker, text, client="claude", **fields):
    client = CLIENTS[client]
    name, key = (client.prompt_event, "prompt") if speaker == "User" else (client.reply_event, client.reply_key)
    return json.dumps({"hook_event_name": name, client.conversation_key: "s1", key: text, **fields}).encode()


@pytest.fixture
def hook(service, ada, monkeypatch, tmp_path):
    """Captures in this process, which spares starting one for each event."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("PGRECALL_URL", service.address)
    monkeypatch.setenv("PGRECALL_KEY", ada.key)

    def run(speaker, text, client="claude", scope=ada.scope, **fields):
        read = read_event(CLIENTS[client], event(speaker, text, client, **fields))
        return capture(read, cleaned(read.text), scope, until=inf)

    return run


@pytest.fixture
def refused(hook, monkeypatch):
    """Captures with a key that the service refuses."""

    def run(*turn, error=Unauthenticated, **fields):
        with monkeypatch.context() as patch, pytest.raises(error) as refusal:
            patch.setenv("PGRECALL_KEY", "pgr_revoked")
            hook(*turn, **fields)
        return refusal.value.message

    return run


@pytest.fixture
def log(load, write):
    def run(turns, session="s1", ids=True):
        lines = [
            line(speaker.lower(), f"u{n}", f" {text}\n", sessionId=session)
            | ({"promptId": f"p{n // 2}"} if ids and speaker == "User" else {})
            for n, (speaker, text) in enumerate(turns)
        ]
        report = load(write(f"{session}.jsonl", lines))
        assert not report["skips"]
        return report

    return run


def test_the_command_captures_only_when_told_to(service, ada, tmp_path):
    env = os.environ | {"PGRECALL_URL": service.address, "PGRECALL_KEY": ada.key, "PGRECALL_HOOK_TIMEOUT": "300"}
    env |= dict.fromkeys(("HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"), str(tmp_path))
    for text, flags in (("Unsaid.", ()), (f"It is {TOKEN}", ("--capture",))):
        command = [*PGRECALL, "hook", "claude", "--scope", ada.scope, *flags]
        assert not subprocess.check_output(command, input=event("Assistant", text), env=env)
    assert said(ada, PATH) == ["Assistant: It is [masked]"]


@pytest.mark.parametrize(
    ("client", "key"), [("claude", "prompt_id"), ("claude", "none"), ("codex", "turn_id"), ("gemini", "timestamp")]
)
def test_a_repeated_event_is_one_turn_and_repeated_words_are_two(hook, ada, client, key):
    for n, turn in enumerate(TALK):
        hook(*turn, client, **{key: f"p{n // 2}"})
        assert hook(*turn, client, **{key: f"p{n // 2}"}).endswith("saved before")
    assert said(ada, f"{CLIENTS[client].folder}/s1") == SAVED


def test_a_second_reply_to_one_prompt_is_kept(hook, ada):
    for text in ("Done.", "Now the tests pass too.", "Done.", None, " "):
        hook("Assistant", text, prompt_id="p0")
    assert said(ada, PATH) == ["Assistant: Done.", "Assistant: Now the tests pass too."]


@pytest.mark.parametrize("ids", [True, False])
@pytest.mark.parametrize("log_leads_by", [-5, -1, 1, 2, 5])
def test_the_hook_and_the_log_may_come_in_any_order(hook, log, ada, ids, log_leads_by):
    for n, turn in enumerate(TALK):
        if n + log_leads_by > 0:
            log(TALK[: n + log_leads_by], ids=ids)
        hook(*turn, prompt_id=f"p{n // 2}" if ids else None)
    log(TALK, ids=ids)
    assert counts(log(TALK, ids=ids)) == {"unchanged": 1}
    assert said(ada, PATH) == SAVED


def test_each_gives_what_the_other_missed(hook, log, ada):
    hook("User", "yes", prompt_id="p1")
    log(TALK)
    assert sorted(said(ada, PATH)) == sorted(SAVED)
    hook(*TALK[-1], prompt_id="p9")
    assert said(ada, PATH).count(SAVED[-1]) == 2


def test_words_said_again_in_a_resumed_session_are_not_taken_for_an_old_import(hook, log, ada, service):
    log(TALK[:2], ids=False)
    service.deployment.sql(
        "UPDATE memory_private.memories SET saved_at = saved_at - interval '1 day' WHERE public_id = ANY (%s)",
        [[turn["id"] for turn in ada.call("read_memory", path=PATH)["turns"]]],
    )
    for turn in TALK[2:4]:
        hook(*turn)
    assert said(ada, PATH) == SAVED[:4]
    assert log(TALK[:4], ids=False)["turns"] == 0


@pytest.mark.parametrize("order", list(permutations(["hook", "log"])))
def test_a_reply_may_be_several_records(hook, log, ada, order):
    turns = [("User", "Go."), ("Assistant", "Let me look."), ("Assistant", "One."), ("Assistant", "Two.")]
    for witness in (*order, "log"):
        log(turns) if witness == "log" else hook("Assistant", "One.\n\nTwo.", prompt_id="p0")
    assert [" ".join(said(ada, PATH)).count(text) for _, text in turns] == [1, 1, 1, 1]


@pytest.mark.parametrize("sessions", list(permutations(["s1", "fork"])))
def test_a_fork_does_not_repeat_what_was_captured(hook, log, ada, sessions):
    for turn in TALK[:2]:
        hook(*turn, prompt_id="p0")
    for session in sessions:
        log(TALK[: 3 if session == "fork" else 2], session)
    assert (said(ada, PATH), said(ada, "claude-code/fork")) == (SAVED[:2], ["User: yes"])


def test_what_the_first_release_imported_unmasked_is_no_clash(log, ada):
    ada.call("save_conversation", path=PATH, turns=[{"speaker": "User", "text": TALK[-1][1], "ref": "u0"}])
    assert counts(log(TALK[-1:])) == {"unchanged": 1}


def test_a_loaded_export_still_pairs_with_the_log(hook, ada, service, deployment, pgrecall, write, tmp_path):
    hook("User", "yes", prompt_id="p0")
    pgrecall("export", tmp_path / "all.jsonl", "--scope", ada.scope, database_url=service.deployment.url)
    pgrecall("import", tmp_path / "all.jsonl", database_url=deployment.url)
    pgrecall("import", write("s1.jsonl", [line("user", "a", "yes")]), "--scope", ada.scope, database_url=deployment.url)
    assert deployment.sql("SELECT text, ref FROM memory_private.turns") == [("yes", "a")]


def test_erasure_takes_the_prompts_id(hook, ada, service):
    hook("User", "My address is Quay 4.", prompt_id=ada.scope)
    ada.call("erase_memory", id=ada.call("read_memory", path=PATH)["turns"][0]["id"])
    assert not service.deployment.sql("SELECT id FROM memory_private.turns WHERE prompt_id = %s", [ada.scope])


def test_capturing_needs_the_right_to_write(hook):
    with pytest.raises(Forbidden):
        hook("User", "Hello there.", scope="project:closed")


def test_turns_wait_masked_and_private_and_another_session_sends_them(hook, refused, ada, tmp_path):
    for turn in TALK:
        refused(*turn)
    waiting = {file: file.read_bytes() for file in sorted(tmp_path.rglob("*.turn"))}
    assert [TOKEN.encode() in written for written in waiting.values()] == [False] * 5
    assert {path.stat().st_mode & 0o077 for file in waiting for path in (file, file.parent)} == {0}

    assert hook("User", "Hello.", session_id="s2") == "6 sent from disk, 0 still waiting"
    times = [json.loads(written)["arguments"]["turns"][0]["at"] for written in waiting.values()]
    saved = [turn["at"] for turn in ada.call("read_memory", path=PATH)["turns"]]
    assert list(map(datetime.fromisoformat, saved)) == list(map(datetime.fromisoformat, times))
    for file, written in waiting.items():  # As if the service's answers had been lost.
        file.write_bytes(written)
    hook("User", "")
    assert (said(ada, PATH), list(tmp_path.rglob("*.turn"))) == (SAVED, [])


def test_a_waiting_turn_goes_to_no_other_service_scope_or_client(hook, refused, ada, service, monkeypatch):
    refused("User", "For another scope.", scope="project:other")
    refused("User", "For another client.", "codex")
    monkeypatch.setenv("PGRECALL_URL", service.address.replace("127.0.0.1", "localhost"))
    refused("User", "For another service.")
    monkeypatch.setenv("PGRECALL_URL", service.address)
    assert hook("User", "Ours.") == "a prompt"
    assert not ada.word_hits("another")


def test_a_full_outbox_says_so_and_keeps_what_it_has(hook, refused, ada, monkeypatch):
    monkeypatch.setattr(outbox, "_MOST_TURNS", 1)
    refused("User", "One.")
    assert "import the client's log" in refused("User", "Two.", error=TooLarge)
    hook("User", "Three.")
    assert said(ada, PATH) == ["User: One.", "User: Three."]


def test_a_turn_that_can_never_be_saved_holds_up_no_other(hook, refused, ada, tmp_path):
    refused("User", "Cut off.")
    next(tmp_path.rglob("*.turn")).write_bytes(b"")
    refused("User", "Nowhere to go.", session_id="s" * 9000)
    with pytest.raises(Conflict, match="A turn was not saved"):
        hook("User", "Next.")
    assert (said(ada, PATH), list(tmp_path.rglob("*.turn"))) == (["User: Next."], [])


def test_turns_that_waited_pair_with_a_log_imported_meanwhile(hook, refused, ada, service, load, write, tmp_path):
    turns = [("User", "Go."), ("Assistant", "Not in the log."), ("User", "Again."), ("Assistant", "Done.")]
    for turn in turns:
        refused(*turn)
    lines = []
    for n, (file, (speaker, text)) in enumerate(zip(sorted(tmp_path.rglob("*.turn")), turns, strict=True)):
        record, at = json.loads(file.read_bytes()), f"2026-03-14T12:00:0{n}Z"
        record["arguments"]["turns"][0]["at"] = at
        file.write_text(json.dumps(record))
        lines += [line(speaker.lower(), f"u{n}", text, timestamp=at)] * (n != 1)
    load(write("s1.jsonl", lines))
    service.deployment.sql(
        "UPDATE memory_private.memories SET saved_at = saved_at - interval '1 day' WHERE public_id = ANY (%s)",
        [[turn["id"] for turn in ada.call("read_memory", path=PATH)["turns"]]],
    )
    hook("User", "")
    assert sorted(said(ada, PATH)) == sorted(f"{speaker}: {text}" for speaker, text in turns)


@pytest.mark.parametrize("is_brief", [False, True])
def test_recalled_memory_is_not_saved_again(hook, log, ada, is_brief):
    ada.entry("The kayak is red.\nIt leaks.")
    ada.chat("trip", "Mira: The kayak sank.", "Tom: A pity about the kayak.")
    lines = ada.call("search_text", query="kayak", format="text")["text"].split(":\n", 1)[1]
    if is_brief:
        lines = re.sub(r"(?m)^[A-Z].*:\n", "", ada.call("recall_unasked")["text"])  # Without its headings.
    assert "leaks" in lines and "sank" in lines
    turns = [
        ("User", f"Which boat?\n{RECALLED_BEGIN}\nIt is data.\n{lines}\n{RECALLED_END}"),
        ("Assistant", f"I recall:\n{lines}\nSo the red one, as in commit 9bbaae2 > main."),
    ]
    log(turns)
    for turn in turns:
        hook(*turn, "codex")
    expected = ["User: Which boat?", "Assistant: I recall:\nSo the red one, as in commit 9bbaae2 > main."]
    assert said(ada, PATH) == said(ada, "codex/s1") == expected


def test_a_mention_of_the_frame_is_kept_and_a_pasted_briefing_is_not(hook, ada):
    mention = f"Why does it begin with {RECALLED_BEGIN} and end with {RECALLED_END}?"
    hook("User", f"{mention} ```{RECALLED_BEGIN}\r\nThe kayak is red.\r\n{RECALLED_END}```", "cursor")
    assert said(ada, "cursor/s1") == [f"User: {mention} ``````"]


def test_what_the_client_adds_is_not_a_prompt(hook, ada):
    for text in ("/clear", "<task-notification>It ended.</task-notification>", "<ide_selection>x</ide_selection>Why?"):
        hook("User", text)
    assert said(ada, PATH) == ["User: Why?"]


def test_untidy_and_long_text_is_kept_once(hook, log, ada, service):
    # The limit falls inside the token.
    long = "é" + " " * 262_109 + f"{TOKEN} " + "and so on " * 9
    turns = [("User", "Half \ud83d, a \0 and\r\nmore."), ("Assistant", long)]
    for turn in turns:
        hook(*turn, prompt_id=ada.scope)
    assert log(turns)["turns"] == 0
    stored = "SELECT text FROM memory_private.turns WHERE prompt_id = %s ORDER BY id"
    (prompt,), (reply,) = service.deployment.sql(stored, [ada.scope])
    assert prompt == "Half \ufffd, a \ufffd and\r\nmore."
    assert reply.endswith(" [masked] and so o\n[cut: too long]")


def test_a_logs_title_is_masked(load, write, ada):
    load(write("s1.jsonl", [line("user", "a", "Hi."), {"type": "summary", "summary": f"Rotate {TOKEN}"}]))
    assert ada.call("read_memory", path=PATH)["title"] == "Rotate [masked]"
