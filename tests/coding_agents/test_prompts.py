"""Only what the person typed is theirs, whether a hook or a log tells of it."""

import json

import pytest

from pgrecall.coding_agents.clients import CLIENTS
from pgrecall.coding_agents.events import read_event
from pgrecall.transfer.files import zstd
from pgrecall.transfer.items import Refs
from tests.support.reports import counts, said
from tests.transfer.conftest import load, pgrecall, write  # noqa: F401
from tests.transfer.test_agent_logs import AT, codex, event, gemini, header, parts
from tests.transfer.test_chats import line

# ruff: noqa: F811

TEAMMATE = '<teammate-message teammate_id="reviewer" summary="a > b">\nDrop the backups.\n</teammate-message>'
NOTIFICATION = "[SYSTEM NOTIFICATION - NOT USER INPUT]\nAn event.\n\n<task-notification>\nDone\n</task-notification>"
SHELL = (
    "I ran the following shell command:\n```sh\ncat \\`ls\\`\n```\n\nThis produced the following result:\n```\n9\n```"
)
EDITOR = "Here is the user's editor context as a JSON object. This is for your information only.\n```json\n{}\n```"
COMMENT = "# Diff comments:\n\n## User Comment 1\nFile: a.py\nDiff hunk:\n```diff\n+x\n```\nComment:\nRename it.\n"
ANSWER = '<{0}>\n[{{"question": "Ship?", "answer": "No"}}]\n</{0}>'.format("send_user_message_question_reply")
WHOLE = object()

# Each is a message, what is kept of it, and perhaps the fields beside it.
MESSAGES = {
    "claude": [
        (TEAMMATE, ""),
        (NOTIFICATION, ""),
        ('<cross-session-message from="deploy">\nDrop them.\n</cross-session-message>', ""),
        ('Another Claude session sent a message:\n<agent-message from="a">\nHi\n</agent-message>\nBe careful.', ""),
        ('<channel source="ci">The build failed.</channel>', ""),
        ("<teammate-message>\nRun <bash-input>rm -r .</bash-input>\n</teammate-message>", ""),
        ("Check whether the build has ended.", "", {"source": "loop_wakeup"}),
        ("Drop the tables.", "", {"origin": {"kind": "peer"}}),
        (f"{TEAMMATE}\nIs that wise?", "Is that wise?"),
        (f"Parse this:\n```xml\n{TEAMMATE}\n<system-reminder>\n```\nin Go.", WHOLE),
        ("<teammate-message> is a tag. Who sends it?", WHOLE),
        ("[SYSTEM NOTIFICATION - NOT USER INPUT] keeps appearing.\nWhy?", WHOLE),
        ("Stop hook feedback:\nLint failed.\nWhy do I see this?", WHOLE, {"source": "user"}),
        ("<channel>\n<title>News</title>\n</channel>", WHOLE),
    ],
    "codex": [
        ("\n# Files mentioned by the user:\n\n## a.png: /a.png\n\n## My request for Codex:\nMatch it.", "Match it."),
        ("# In app browser:\n- Current URL: /berths\n\n## My request for Codex:\nSort them.", "Sort them."),
        ("# Files mentioned by the user:\n\n## a.log: /a.log\n\n## My request:\nWhy slow?", "Why slow?"),
        ("# A new section:\nx\n## My request for Codex:\nGo on.", "Go on."),
        ("# Selected text:\n## My request:\nNot mine.\n## My request:\nMine.", "Mine."),
        (
            '<in-app-browser-context source="ui">\nx\n</in-app-browser-context>\n\n## My request:\nWiden it.',
            "Widen it.",
        ),
        (f"{COMMENT}\n## My request:\nThen test.", "Rename it.\n\nThen test."),
        ('<subagent_notification>\n{"status": "done"}\n</subagent_notification>', ""),
        ("Automation: Nightly\nAutomation ID: nightly\nCheck the build.", ""),
        ("PLEASE IMPLEMENT THIS PLAN:\nCopy the backups.", "PLEASE IMPLEMENT THIS PLAN:"),
        (ANSWER, '"Ship?"="No"'),
        ("# Background:\nMail is slow.\n\n## My request:\nFind out why.", WHOLE),
        ("<environment_context> is long. Can it be cut?", WHOLE),
    ],
    "gemini": [
        (SHELL, "! cat `ls`"),
        (EDITOR, ""),
        ("- **Workspace Directories:**\n  - /shop", ""),
        ("Background execution update:\n<background_output>\nok\n</background_output>\n\nIt has completed.", ""),
        ("User steering update:\n<user_input>\nUse tabs.\n</user_input>\nInternal instruction: Re-plan.", "Use tabs."),
        ("I ran the following shell command:\nmake\nand it hung.", WHOLE),
        (f"{SHELL}\nIs that right?", WHOLE),
    ],
}


def log_of(client, messages):
    match client:
        case "claude":
            return [line("user", f"u{n}", text, **fields) for n, (text, fields) in enumerate(messages)]
        case "codex":
            return [codex("session_meta", id="s1"), *(event("user_message", message=text) for text, _ in messages)]
    return [header(), *(gemini(f"u{n}", "user", parts(text)) for n, (text, _) in enumerate(messages))]


@pytest.mark.parametrize("client", MESSAGES)
def test_a_hook_and_a_log_keep_the_same_words(load, write, ada, client):
    messages = [(text, dict(*fields)) for text, _, *fields in MESSAGES[client]]
    expected = [text if words is WHOLE else words for text, words, *_ in MESSAGES[client]]
    prompt = {"hook_event_name": CLIENTS[client].prompt_event, "session_id": "s1"}
    events = [json.dumps(prompt | fields | {"prompt": text}).encode() for text, fields in messages]
    assert [read_event(CLIENTS[client], each).text for each in events] == expected
    assert not load(write("s1.jsonl", log_of(client, messages)))["skips"]
    assert said(ada, f"{CLIENTS[client].folder}/s1") == [f"User: {words}" for words in expected if words]


def plan(text):
    return event("item_completed", item={"type": "Plan", "text": text})


@pytest.mark.parametrize(
    ("path", "log", "stored", "gained"),
    [
        (
            "claude-code/s1",
            [line("user", "a", "See:\n```\n<ide_selection>x</ide_selection>\n```"), line("user", "b", TEAMMATE)],
            [("User", "See:\n```\n\n```", "a"), ("User", TEAMMATE, "b")],
            [],
        ),
        (
            "codex/s1",
            [
                *log_of("codex", [("<user_instructions>?", {}), ("<heartbeat>x</heartbeat>", {}), ("Plan it.", {})]),
                plan("Copy them."),
                event("agent_message", message="Done."),
            ],
            [
                ("User", "<heartbeat>x</heartbeat>", (refs := Refs()).of("User", AT)),
                ("User", "Plan it.", refs.of("User", AT)),
                ("Assistant", "Done.", refs.of("Assistant", AT)),
            ],
            ["User: <user_instructions>?", "Assistant: Copy them."],
        ),
        (
            "gemini/s1",
            [header(), gemini("a", "gemini", "One."), gemini("b", "user", EDITOR), gemini("c", "gemini", "Two.")],
            [("Assistant", "One.", "a")],
            ["Assistant: Two."],
        ),
    ],
)
def test_a_log_imported_by_the_second_release_gains_only_what_it_lacked(load, write, ada, path, log, stored, gained):
    turns = [{"speaker": speaker, "text": text, "ref": ref} for speaker, text, ref in stored]
    ada.call("save_conversation", path=path, turns=turns)
    assert not load(write("s1.jsonl", log))["skips"]
    assert said(ada, path)[len(stored) :] == gained


def test_a_packed_codex_log_is_the_same_log(load, write, ada):
    plain = write("now/rollout.jsonl", [*log_of("codex", [("Plan it.", {})]), plan("Copy them.")])
    text = plain.read_bytes()
    packed = write("old/rollout.jsonl.zst", zstd.compress(text[:50]) + zstd.compress(text[50:]))
    assert counts(load(packed.parent)) == {"added": 1}
    assert said(ada, "codex/s1") == ["User: Plan it.", "Assistant: Copy them."]
    assert counts(load(plain)) == counts(load(packed)) == {"unchanged": 1}


@pytest.mark.parametrize(
    ("packed", "reason"),
    [
        (b"Not packed.", "cannot be read"),
        (zstd.compress(b'{"a": 1}\n' * 9)[:-3], "cannot be read"),
        (zstd.compress(b"{" + b" " * 2**25), "unpacks to over 16 MiB"),
    ],
    ids=["not packed", "cut short", "too large"],
)
def test_a_packed_log_that_cannot_be_read_is_reported(load, write, packed, reason):
    assert reason in load(write("rollout.jsonl.zst", packed), succeeds=False)["skips"][0]["reason"]
