import json
import zipfile

import pytest

from tests.support.reports import counts, said

NOON = 1773489600  # 2026-03-14T12:00:00Z


def node(parent, role, *parts, seconds=0, kind="text", **fields):
    content = {"content_type": kind, "parts": list(parts)}
    message = {"author": {"role": role}, "content": content, "create_time": NOON + seconds, **fields}
    return {"parent": parent, "message": message}


def chatgpt(name, leaf=None, **nodes):
    return {"id": name, "current_node": leaf, "mapping": {"root": {"parent": None, "message": None}, **nodes}}


def line(kind, uuid, content, **fields):
    when = {"sessionId": "s1", "timestamp": "2026-03-14T12:00:00Z"}
    return {"type": kind, "uuid": uuid, **when, "message": {"role": kind, "content": content}, **fields}


def test_a_split_chatgpt_zip_gives_the_thread_that_the_person_saw(load, ada, tmp_path):
    trip = chatgpt(
        "trip",
        "e",
        a=node("root", "user", "Be brief.", metadata={"is_visually_hidden_from_conversation": True}),
        b=node("a", "user", {"content_type": "image_asset_pointer"}, "Which kayak?", kind="multimodal_text"),
        retried=node("b", "assistant", "The blue one.", seconds=99_999),
        c=node("b", "assistant", "search(kayak)", recipient="browser"),
        d=node("c", "tool", "Ten results."),
        e=node("d", "assistant", "The red one【3†source】. \ue200cite\ue202turn0search1\ue201", seconds=43_300),
    )
    with zipfile.ZipFile(tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("conversations-000.json", json.dumps([trip, {"id": "bare", "mapping": None}, 7]))
        archive.writestr("conversations-001.json", json.dumps([chatgpt("tea", a=node("root", "user", "Tea?"))]))
    report = load(tmp_path / "export.zip")
    assert counts(report) == {"added": 2, "skipped": 2}
    assert report["skips"][0] == {
        "file": "conversations-000.json",
        "where": "record 2",
        "reason": "mapping: Field required.",
    }
    assert said(ada, "chatgpt/trip") == ["User: Which kayak?", "Assistant: The red one."]
    times = [turn["at"] for turn in ada.call("read_memory", path="chatgpt/trip")["turns"]]
    assert times == ["2026-03-14T12:00:00Z", "2026-03-15T00:01:40Z"]
    assert counts(load(tmp_path / "export.zip")) == {"unchanged": 2, "skipped": 2}


def test_the_timezone_decides_a_turns_day(load, ada, write):
    file = write("conversations.json", json.dumps(chatgpt("tea", a=node("root", "user", "Tea?"))))
    load(file, "--timezone", "Pacific/Auckland")
    assert ada.word_hits("tea")[0]["session_date"] == "2026-03-15"


def test_a_cut_file_keeps_its_whole_records_and_the_next_import_adds_the_rest(load, ada, write):
    def export(length, **changed):
        nodes = {str(n): node(str(n - 1), "user", f"Turn {n}", seconds=n) for n in range(length)}
        return json.dumps([chatgpt("long", **nodes | changed), chatgpt("tea", a=node("root", "user", "Tea?"))])

    cut = load(write("conversations.json", export(60)[:-30]))
    assert (counts(cut), cut["turns"]) == ({"added": 1, "skipped": 1}, 60)
    assert "not valid JSON after record 1" in cut["skips"][0]["reason"]
    grown = load(write("conversations.json", export(110, **{"3": node("2", "user", "Other words")})))
    assert (counts(grown), grown["turns"]) == ({"added": 1, "updated": 1, "skipped": 1}, 51)
    assert said(ada, "chatgpt/long") == [f"User: Turn {n}" for n in range(110)]


def test_half_an_emoji_or_a_huge_turn_costs_no_other_words(load, ada, write):
    odd = chatgpt(
        "odd",
        a=node("root", "user", "x" * 300_000),
        b=node("a", "user", "Cut \ud83d here, \ude00 there, \\ud83d, \0"),
        c=node("b", "assistant", "😀" * 15_000),
    )
    report = load(write("conversations.json", json.dumps([odd])))
    assert "256 KiB" in report["skips"][0]["reason"]
    turns = ada.call("read_memory", path="chatgpt/odd", max_tokens=100_000)["turns"]
    assert [turn["text"] for turn in turns] == ["Cut � here, � there, \\ud83d, �", "😀" * 15_000]


def test_claude_gives_the_latest_branch_without_thinking(load, ada, write):
    def message(uuid, parent, sender, minute, **fields):
        at = f"2026-03-14T12:0{minute}:00.000000Z"
        return {"uuid": uuid, "parent_message_uuid": parent, "sender": sender, "created_at": at, **fields}

    blocks = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Red."}, {"type": "tool_use"}]
    messages = [
        message("a", "00000000-0000-4000-8000-000000000000", "human", 0, text="Which kayak?", content=[]),
        message("c", "a", "assistant", 2, text="", content=blocks),
        message("b", "a", "assistant", 1, text="Blue."),
    ]
    load(write("conversations.json", json.dumps([{"uuid": "trip", "name": "Boats", "chat_messages": messages}])))
    assert said(ada, "claude/trip") == ["User: Which kayak?", "Assistant: Red."]


def test_a_claude_code_log_loses_its_tool_noise(load, ada, write):
    records = [
        {"type": "file-history-snapshot"},
        line("user", "a", "Fix the build.<system-reminder>\nBe careful.\n</system-reminder>"),
        line("assistant", "b", [{"type": "text", "text": "Looking."}, {"type": "tool_use", "name": "Bash"}]),
        line("user", "c", [{"type": "tool_result", "content": "exit 1"}]),
        line("user", "d", "<command-name>/status</command-name>"),
        line("user", "e", "Caveat", isMeta=True),
        line("assistant", "f", "A subagent's words.", isSidechain=True),
        line("user", "g", "[Request interrupted by user for tool use]"),
        line("user", "a", "A second record with the same id."),
        {"type": "ai-title", "aiTitle": "The build", "sessionId": "s1"},
    ]
    assert counts(load(write("s1.jsonl", records))) == {"added": 1}
    assert said(ada, "claude-code/s1") == ["User: Fix the build.", "Assistant: Looking."]
    assert ada.word_hits("build")[0]["title"] == "The build"


@pytest.mark.parametrize(
    "transcript",
    [
        "# Boats\n\n## User\n\nWhich kayak?\n\n---\n\n## Assistant\n\nRed.\n```\n## User\n```\n## Why\nIt is light.\n",
        "### Turn 1 - User\r\nWhich kayak?\r\n### Turn 2 - Assistant\r\nRed.\n```\n## User\n```\n## Why\nIt is light.",
        "**User:** Which kayak?\n\n**Assistant** (10:05): Red.\n```\n## User\n```\n## Why\nIt is light.\n",
    ],
)
def test_a_markdown_transcript_becomes_a_conversation(load, ada, write, transcript):
    load(write("2026-03-14 boats.md", transcript))
    answer = "Assistant: Red.\n```\n## User\n```\n## Why\nIt is light."
    assert said(ada, "2026-03-14 boats.md") == ["User: Which kayak?", answer]
    assert ada.word_hits("kayak")[0]["session_date"] == "2026-03-14"


def test_notes_with_labels_stay_documents_and_named_people_talk(load, ada, write, tmp_path):
    write("options.md", "## A\n**Pros:** fast\n\n**Cons:** dear\n## B\n**Pros:** cheap\n\n**Cons:** slow\n")
    write("card.md", "**User:** mira\n**Host:** ferry\n")
    write("guide.md", "Write prompts with care. " * 20 + "\n\n**User:** Hello\n\n**Assistant:** Hi\n")
    write("essay.md", "A dialogue on words.\n\n**P:** Why?\n**W:** So.\n**P:** And?\n**W:** Thus.\n")
    write("call.md", "**Mira:** Ready?\n**Sam:** No.\n**Mira:** Ready?\n**Sam:** Yes.\n")
    load(tmp_path)
    assert len(ada.call("list_memories", kind="document")["items"]) == 4
    assert said(ada, "call.md") == ["Mira: Ready?", "Sam: No.", "Mira: Ready?", "Sam: Yes."]


def test_an_edited_transcript_gains_and_loses_turns(load, ada, write):
    load(write("chat.md", "**User:** Which kayak?\n\n**Assistant:** The"))
    report = load(write("chat.md", "**User:** Which kayak?\n\n**Assistant:** The red.\n\n**User:** Thanks."))
    assert (counts(report), report["turns"]) == ({"updated": 1}, 2)
    assert said(ada, "chat.md") == ["User: Which kayak?", "Assistant: The red.", "User: Thanks."]
    respaced = write("chat.md", "**User:** Which\u00a0kayak?  \n**Assistant:** The  red.\n**User:** Thanks.\n\n")
    assert counts(load(respaced)) == {"unchanged": 1}


def test_a_nul_in_a_title_costs_no_turn(load, ada, write):
    load(write("conversations.json", json.dumps(chatgpt("tea", a=node("root", "user", "Tea?")) | {"title": "A\0"})))
    assert ada.word_hits("tea")[0]["title"] == "A\ufffd"
