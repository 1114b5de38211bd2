"""Nothing that a person typed in a chat log is lost, and what is left out is counted."""

import json

import pytest

from tests.support.reports import counts, said
from tests.transfer.test_chats import chatgpt, line, node

PORT = "Use port 6543."


def queue(operation, content=None, second=5):
    at = f"2026-03-14T12:00:{second:02}Z"
    return {"type": "queue-operation", "operation": operation, "sessionId": "s1", "timestamp": at, "content": content}


def delivery(prompt, **fields):
    attachment = {"type": "queued_command", "commandMode": "prompt", "prompt": prompt, **fields}
    return {"type": "attachment", "sessionId": "s1", "timestamp": "2026-03-14T12:00:09Z", "attachment": attachment}


def result(text, **fields):
    return line("user", "r", [{"type": "tool_result", "content": text, **fields}])


def times(client, path):
    return [turn["at"] for turn in client.call("read_memory", path=path)["turns"]]


LOGS = {
    "attachment": ([delivery(PORT)], [PORT]),
    "blocks": ([delivery([{"type": "image"}, {"type": "text", "text": PORT}])], [PORT]),
    "absorbed": ([queue("enqueue", PORT), queue("remove", PORT, 6)], [PORT]),
    "only removed": ([queue("remove", PORT)], [PORT]),
    "never delivered": ([queue("enqueue", PORT), queue("remove")], [PORT]),
    "logged thrice": ([queue("enqueue", PORT), queue("remove", PORT, 6), delivery(PORT)], [PORT]),
    "removed last": ([queue("enqueue", PORT), delivery(PORT), queue("remove", PORT, 6)], [PORT]),
    "dequeued": ([queue("enqueue", PORT), queue("dequeue"), line("user", "b", PORT)], [PORT]),
    "joined": ([queue("enqueue", "A"), queue("enqueue", "B"), line("user", "b", "A\nB")], ["A\nB"]),
    "said twice": ([queue("enqueue", "Go"), queue("remove", "Go"), queue("enqueue", "Go", 7)], ["Go", "Go"]),
    "queued twice": (
        [queue("enqueue", "Go"), queue("enqueue", "Go", 7), *(line("user", n, "Go") for n in "bc")],
        ["Go"] * 2,
    ),
    "a task": (
        [
            queue("enqueue", "<task-notification>Done</task-notification>"),
            delivery("Done", commandMode="task-notification"),
        ],
        [],
    ),
    "a peer": ([queue("enqueue", "Hello"), delivery("Hello", origin={"kind": "peer"})], []),
    "command": (
        [line("user", "b", "<command-name>/plan</command-name>\n<command-args>a move</command-args>")],
        ["/plan a move"],
    ),
    "bare command": (
        [
            queue("enqueue", "/clear"),
            line("user", "b", "<command-name>/clear</command-name><command-args></command-args>"),
        ],
        [],
    ),
    "shell": (
        [line("user", "b", "<bash-input>make</bash-input>"), line("user", "c", "<bash-stdout>ok</bash-stdout>")],
        ["! make"],
    ),
    "mention": ([line("user", "b", "Why is <system-reminder> shown?")], ["Why is <system-reminder> shown?"]),
    "refusal": ([result(f"The user doesn't want to proceed, and the user said:\n{PORT}", is_error=True)], [PORT]),
    "answers": (
        [result('User has answered your questions: "Port?"="6543". You can now continue.')],
        ['"Port?"="6543"'],
    ),
    "a file that was read": ([result(f"1: The user doesn't want to go, the user said: {PORT}")], []),
    "unknown type": ([{"type": "api-request-blob", "message": {"role": "user", "content": "Hello"}}], []),
}


@pytest.mark.parametrize("name", LOGS)
def test_claude_code_gives_each_typed_message_once(load, ada, write, name):
    records, typed = LOGS[name]
    log = write("s1.jsonl", [line("user", "a", "Start."), *records])
    assert counts(load(log)) == {"added": 1}
    assert said(ada, "claude-code/s1") == [f"User: {words}" for words in ("Start.", *typed)]
    assert counts(load(log)) == {"unchanged": 1}


def test_a_log_imported_by_the_first_release_gains_only_what_it_lacked(load, ada, write):
    stored = [{"speaker": "User", "text": "Start.", "ref": "a"}, {"speaker": "User", "text": "Soon.", "ref": "b"}]
    ada.call("save_conversation", path="claude-code/s1", turns=stored)
    command = "<command-name>/plan</command-name><command-args>a move</command-args>Soon."
    report = load(write("s1.jsonl", [line("user", "a", "Start."), line("user", "b", command), delivery(PORT)]))
    assert (counts(report), report["turns"]) == ({"updated": 1}, 2)
    assert said(ada, "claude-code/s1")[2:] == ["User: /plan a move", f"User: {PORT}"]


def test_chatgpt_keeps_a_thread_with_a_gap_and_counts_the_rest(load, ada, write):
    code = node("b", "user") | {"parent": "lost"}
    code["message"]["content"] = {"content_type": "code", "text": "print(1)"}
    chat = chatgpt(
        "trip",
        "c",
        edited=node("root", "user", "Which canoe?"),
        a=node("root", "user", {"content_type": "image_asset_pointer"}, "Which kayak?", kind="multimodal_text"),
        b=node("a", "assistant", kind="thoughts"),
        c=code,
    )
    report = load(write("conversations.json", json.dumps([chat])))
    assert said(ada, "chatgpt/trip") == ["User: Which kayak?", "User: print(1)"]
    assert report["leftOut"] == {"messages on other branches": 1, "attachments": 1, "reasoning steps": 1}


def test_claude_keeps_pastes_and_voice_notes_and_counts_files(load, ada, write):
    attachments = [{"file_name": name, "extracted_content": words} for name, words in (("", PORT), ("a.rs", "fn"))]
    messages = [
        {
            "uuid": "a",
            "sender": "human",
            "text": "See this.",
            "attachments": attachments,
            "files": [{"file_name": "a.rs"}],
        },
        {
            "uuid": "b",
            "parent_message_uuid": "lost",
            "sender": "human",
            "content": [{"type": "voice_note", "text": "Hi."}],
        },
    ]
    report = load(write("conversations.json", json.dumps([{"uuid": "trip", "chat_messages": messages}])))
    assert said(ada, "claude/trip") == ["User: See this.", f"User: {PORT}", "User: Hi."]
    assert report["leftOut"] == {"attachments": 1}


def test_claudes_manifest_names_the_file_to_import_and_not_its_link(load, write):
    files = [
        {"filename": name, "export_url": "https://example.com/secret"}
        for name in ("conversations-000.zip", "projects-000.zip")
    ]
    [skip] = load(write("manifest.json", json.dumps({"data_files": files})), succeeds=False)["skips"]
    assert "Download conversations-000.zip by" in skip["reason"] and "secret" not in skip["reason"]


@pytest.mark.parametrize(
    ("header", "labels", "speaker", "expected"),
    [
        (
            "# Backups\n_Exported on 7/24/2026 at 16:50:20 GMT+8 from Cursor (3.8.11)_",
            ("**User**", "**Cursor**"),
            "Cursor",
            ["2026-07-24T08:50:20Z"] * 2,
        ),
        (
            "<!-- Generated by SpecStory, Markdown v2.1.0 -->\n# Backups",
            ("_**User (2026-01-16 16:48:38Z)**_", "_**Agent (model-x-20250929 2026-01-16 16:48:50Z)**_"),
            "Agent",
            ["2026-01-16T16:48:38Z", "2026-01-16T16:48:50Z"],
        ),
        (
            "<!-- Generated by SpecStory -->\n# Backups (2025-06-01 12:00Z)",
            ("_**User**_", "_**Agent (model x, mode Agent)**_"),
            "Agent",
            ["2025-06-01T12:00:00Z"] * 2,
        ),
    ],
)
def test_an_editors_export_keeps_its_dates_and_speakers(load, ada, write, header, labels, speaker, expected):
    load(write("chat.md", f"{header}\n\n---\n\n{labels[0]}\n\nWe moved.\n\n---\n\n{labels[1]}\n\nNoted.\n"))
    assert said(ada, "chat.md") == ["User: We moved.", f"{speaker}: Noted."]
    assert times(ada, "chat.md") == expected


def test_a_transcripts_unreadable_date_costs_no_words(load, ada, write):
    chat = write("chat.md", "_Exported on 7/4/2026 at 16:50:20 GMT+8 from Cursor (3)_\n\n**User**\nA\n**Cursor**\nB")
    assert "--date-order" in load(chat)["warnings"][0]["reason"]
    assert said(ada, "chat.md") == ["User: A", "Cursor: B"]


@pytest.mark.parametrize("length", [3, 3000])
def test_broken_json_is_reported_by_place_and_keeps_the_turns_before_it(load, write, length):
    turns = [json.dumps({"speaker": "Mira", "text": "Yes.", "ref": "a", "pad": "é"})]
    turns += [json.dumps({"speaker": "Mira", "content": [{"type": "text", "text": "No."}], "pad": "x" * 50 * length})]
    report = load(write("call.json", "[\n" + ",\n".join([*turns, '{"speaker" "Sam"}', turns[0]]) + "\n]"))
    assert report["turns"] == 2
    assert "after record 2, at line 4, column 1" in report["skips"][0]["reason"]


def test_a_ref_that_is_used_twice_costs_only_its_second_turn(load, ada, write):
    turns = [{"speaker": "Mira", "text": text, "ref": ref} for ref, text in ("aA", "aB", "cC")]
    assert [skip["where"] for skip in load(write("call.jsonl", turns))["skips"]] == ["line 2"]
    assert said(ada, "call") == ["Mira: A", "Mira: C"]


@pytest.mark.parametrize("in_one_run", [True, False])
def test_a_message_that_a_resumed_log_copied_is_stored_once(load, ada, write, tmp_path, in_one_run):
    def log(session, *more):
        return write(
            f"{session}.jsonl", [line("user", ref, text, sessionId=session) for ref, text in (("a", "Dublin."), *more)]
        )

    logs = [log("s1"), log("s2", ("b", "Add a cache.")), log("s3")]
    for path in [tmp_path] if in_one_run else logs:
        assert not load(path)["skips"]
    assert len(ada.word_hits("Dublin")) == 1
    assert said(ada, "claude-code/s2") == ["User: Add a cache."]
    assert counts(load(tmp_path)) == {"unchanged": 3}
