import hashlib
import json
import shutil

import pytest

from tests.support.reports import counts, said

AT = "2026-03-14T12:00:00Z"
TOKEN = "ghp_" + hashlib.sha256(b"made up").hexdigest()[:36]


def uuid7(moment):
    return f"01900000-{moment:04x}-7000-8000-000000000000"


def codex(kind, second=0, **payload):
    return {"timestamp": f"2026-03-14T12:00:{second:02}Z", "type": kind, "payload": payload}


def event(kind, second=0, **fields):
    return codex("event_msg", second, type=kind, **fields)


def item(kind, text, second=0):
    content = [{"type": "text" if kind == "UserMessage" else "Text", "text": text}]
    return event("item_completed", second, turn_id=uuid7(2), item={"type": kind, "content": content})


def for_model(role, text):
    return {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}


def gemini(name, kind, content, **fields):
    return {"id": name, "timestamp": AT, "type": kind, "content": content, **fields}


def parts(*texts):
    return [{"text": text} for text in texts]


def header(session="s1", **fields):
    return {"sessionId": session, "projectHash": "abc", **fields}


def test_a_codex_log_gives_its_dialogue_as_it_grows(load, write, ada):
    lines = [
        codex("session_meta", id="s1", source="cli"),
        codex("response_item", **for_model("user", "# AGENTS.md instructions\nUse tabs.")),
        codex("response_item", **for_model("developer", "Recalled: the kayak is red.")),
        codex("response_item", **for_model("user", f"Push with {TOKEN} now.")),
        item("UserMessage", f"Push with {TOKEN} now."),
        item("Reasoning", "Hmm."),
        item("AgentMessage", "Pushed.\n", second=5),
        event("task_complete", last_agent_message="Pushed.\n"),
        item("UserMessage", "# Context from my IDE setup:\n## Open tabs:\n.env\n## My request for Codex:\nTag it.", 9),
    ]
    whole = write("rollout.jsonl", lines).read_text()
    assert counts(load(write("rollout.jsonl", whole[:-40]))) == {"added": 1, "skipped": 1}
    assert load(write("rollout.jsonl", whole))["turns"] == 1
    assert said(ada, "codex/s1") == ["User: Push with [masked] now.", "Assistant: Pushed.", "User: Tag it."]
    assert ada.call("read_memory", path="codex/s1")["turns"][1]["at"] == "2026-03-14T12:00:05Z"


def test_older_codex_logs_lose_what_was_rolled_back_copied_or_not_said_to_a_person(load, write, ada, tmp_path):
    def parent(second):
        return [
            codex("session_meta", second, id=uuid7(1)),
            event("task_started", second, turn_id=uuid7(2)),
            event("user_message", second, message="<environment_context>bash</environment_context>"),
            event("user_message", second, message="Which port?"),
            event("agent_reasoning", second, text="Hmm."),
            event("agent_message", second, message="6543."),
            event("user_message", second, message="Wrong window."),
            event("agent_message", second, message="Pardon?"),
            event("thread_rolled_back", second, num_turns=1),
        ]

    own = [event("task_started", turn_id=uuid7(4)), event("user_message", message="And the host?")]
    write("a.jsonl", parent(0))
    write("b.jsonl", [codex("session_meta", id=uuid7(3), forked_from_id=uuid7(1)), *parent(30), *own])
    write("c.jsonl", [codex("session_meta", id="helper", source={"subagent": "review"}), *own])
    bare = [for_model("user", "<user_instructions>Tabs.</user_instructions>"), for_model("user", "Hello?")]
    write("d.jsonl", [{"id": "first", "timestamp": AT, "instructions": None}, {"record_type": "state"}, *bare])
    assert counts(load(tmp_path)) == {"added": 3, "skipped": 1}
    assert said(ada, f"codex/{uuid7(1)}") == ["User: Which port?", "Assistant: 6543."]
    assert said(ada, f"codex/{uuid7(3)}") == ["User: And the host?"]
    assert said(ada, "codex/first") == ["User: Hello?"]


def test_a_gemini_log_gives_what_was_said_whatever_became_of_the_models_history(load, write, ada):
    recalled = "<hook_context>&lt;pgrecall-memory&gt;The kayak is red.&lt;/pgrecall-memory&gt;</hook_context>"
    attached = ("\n--- Content from referenced files ---", "\nContent from @.env:\n", "PORT=1")
    working = [
        header(kind="main"),
        gemini("env", "user", parts("<session_context>Linux</session_context>")),
        gemini("a", "user", parts(f"{recalled}\n\nUse {TOKEN} and @.env", *attached, recalled)),
        gemini("b", "gemini", "Let me look.", thoughts=[{"subject": "Hmm"}]),
        gemini("b", "gemini", "Let me look.", toolCalls=[{"id": "call"}]),
    ]
    assert load(write("session.jsonl", working))["turns"] == 1
    later = [
        gemini("c", "user", [{"functionResponse": {"id": "call"}}, {"text": "The tool's output."}]),
        gemini("notice", "info", "Update available."),
        gemini("d", "gemini", "It is port 1."),
        {"$patch": {"updates": [{"id": "d", "content": parts("It is port 1.")}], "removeIds": ["a"]}},
        gemini("e", "user", parts("Wrong window.")),
        gemini("f", "gemini", "Pardon?"),
        {"$rewindTo": "e"},
        gemini("g", "user", parts("And the host?")),
        gemini("h", "gemini", "Tallinn."),
        gemini("summary", "user", parts("They spoke of ports.")),
        gemini("g2", "user", parts("And the host?")),
        gemini("h2", "gemini", parts("Tallinn.")),
        {"$patch": {"removeIds": ["b", "c", "notice", "d", "g", "h"]}},
        gemini("i", "user", parts("Thanks.")),
        {"$set": {"summary": "Ports"}},
    ]
    assert counts(load(write("session.jsonl", working + later))) == {"updated": 1}
    assert said(ada, "gemini/s1") == [
        "User: Use [masked] and @.env",
        "Assistant: Let me look.\nIt is port 1.",
        "User: And the host?",
        "Assistant: Tallinn.",
        "User: Thanks.",
    ]


@pytest.mark.parametrize("zipped", [False, True])
def test_a_coding_agents_folder_gives_only_its_sessions(load, write, ada, tmp_path, tmp_path_factory, zipped):
    messages = [gemini("a", "user", "Tea?"), gemini("b", "gemini", "Yes."), {"type": "user"}]
    write(f"{'0' * 64}/chats/session-1.json", json.dumps(header(messages=messages), indent=2))
    write(f"{'0' * 64}/logs.json", json.dumps([{"sessionId": "s1", "type": "user", "message": "Tea?"}]))
    # Resuming writes an older session again, in the newer format.
    write("shop/chats/session-1.jsonl", [header(), *messages[:2], gemini("c", "user", parts("Milk?"))])
    write("shop/chats/s1/helper.jsonl", [header("helper", kind="subagent"), gemini("a", "user", parts("Look."))])
    write("shop/.project_root", "/home/mira/shop")
    write("shop/tool-outputs/session-s1/shell.txt", TOKEN)
    greeting = {"type": "user", "sessionId": "s2", "message": {"role": "user", "content": "Hi."}}
    write("claude/projects/shop/s2.jsonl", [greeting])
    write("claude/projects/shop/s2/tool-results/shell.txt", TOKEN)
    write("claude/history.jsonl", [{"display": "Hi."}])
    write("claude/paste-cache/a1.txt", TOKEN)
    archive = zipped and shutil.make_archive(tmp_path_factory.mktemp("zip") / "logs", "zip", tmp_path)
    report = load(archive or tmp_path)
    assert said(ada, "claude-code/s2") == ["User: Hi."]
    assert [skip["reason"] for skip in report["skips"]] == ["id: Field required.", "It has no dialogue with a person."]
    assert report["leftOut"]["of a coding agent's working files"] == 5
    assert said(ada, "gemini/s1") == ["User: Tea?", "Assistant: Yes.", "User: Milk?"]
    assert not ada.word_hits(TOKEN)
