import base64
import random
import zipfile

import pytest

from tests.support.reports import counts, current, said

CHAT = "**User:** Which kayak?\n\n**Assistant:** Red.\n"


def test_prune_takes_only_what_this_folder_made_and_a_file_can_come_back(load, ada, bob, write, tmp_path):
    bob.note("same.md", "Bob wrote this first.")
    bob.note("shared.md", "Bob's version.")
    files = {"gone.md": "Second draft.", "chat.md": CHAT, "taken.md": "Ours.", "shared.md": "Our version."}
    files["same.md"] = "Bob wrote this first."
    write("vault/gone.md", "First draft.")
    write("vault/kept.md", "Still here.")
    load(tmp_path / "vault")
    written = [write(f"vault/{name}", text) for name, text in files.items()]
    load(tmp_path / "vault")
    load(write("elsewhere/other.md", "Another folder's.").parent)
    bob.note("taken.md", "Bob took it over.")
    before = current(ada, "document")

    for file in written:
        file.unlink()
    assert load(tmp_path / "vault", "--prune", "--dry-run", agent=bob)["pruned"] == []
    assert load(tmp_path / "vault", "--prune", "--dry-run")["pruned"] == ["chat.md", "gone.md", "shared.md~2"]
    assert current(ada, "document") == before
    assert load(tmp_path / "vault", "--prune")["retired"] == 3
    kept = ["Another folder's.", "Bob took it over.", "Bob wrote this first.", "Bob's version.", "Still here."]
    assert (current(ada, "document"), ada.word_hits("kayak draft")) == (kept, [])

    for name, text in files.items():
        write(f"vault/{name}", text)
    assert counts(load(tmp_path / "vault", "--prune")) == {"added": 3, "unchanged": 3}
    assert (current(ada, "document"), len(said(ada, "chat.md"))) == (before, 2)
    assert ada.call("read_memory", path="gone.md")["versions"] == 2


def test_prune_leaves_the_turns_that_an_agent_added(load, ada, bob, write, tmp_path):
    file = write("chat.md", CHAT)
    load(tmp_path)
    bob.chat("chat.md", "Bob: I prefer blue.")
    file.unlink()
    load(tmp_path, "--prune")
    assert said(ada, "chat.md") == ["Bob: I prefer blue."]


def test_what_an_agent_retired_stays_retired(load, ada, write, tmp_path):
    write("a.md", "A mistake.")
    load(tmp_path)
    ada.call("retire_memory", id=ada.word_hits("mistake")[0]["id"])
    assert (counts(load(tmp_path)), current(ada, "document")) == ({"unchanged": 1}, [])


def test_a_moved_folder_is_pruned_by_its_first_name(load, write, tmp_path):
    load(write("old/a.md", CHAT).parent)
    (tmp_path / "new").mkdir()
    assert load(tmp_path / "new", "--prune")["pruned"] == []
    assert load(tmp_path / "new", "--prune", "--origin", tmp_path / "old")["pruned"] == ["a.md"]
    assert counts(load(write("new/a.md", CHAT).parent)) == {"added": 1}


def test_a_dry_run_gives_the_real_counts_and_changes_nothing(load, ada, write, tmp_path):
    write("a.md", "One.")
    write("b.md", "Two.")
    load(tmp_path)
    write("b.md", "Three.")
    write("turns.jsonl", [{"speaker": "Mira", "text": f"Turn {n}"} for n in range(60)])
    changes = ada.call("whats_new")["changes"]
    rehearsed = load(tmp_path, "--dry-run")
    assert ada.call("whats_new")["changes"] == changes
    assert counts(rehearsed) == {"added": 1, "updated": 1, "unchanged": 1}
    assert rehearsed == load(tmp_path) | {"dryRun": True}


def test_unsafe_zip_entries_are_refused_by_name(load, tmp_path):
    with zipfile.ZipFile(tmp_path / "notes.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("good.md", "Words.")
        archive.writestr("__MACOSX/good.md", "Not a note.")
        archive.writestr("../out.md", "Words.")
        archive.writestr("large.md", "word " * 500_000)
        archive.writestr("packed.json", " " * 20_000_000)
    report = load(tmp_path / "notes.zip")
    reasons = {skip["file"]: skip["reason"] for skip in report["skips"]}
    assert (report["added"], list(reasons)) == (1, ["../out.md", "large.md", "packed.json"])
    assert "2 MiB" in reasons["large.md"] and "would unpack to 19 MiB" in reasons["packed.json"]


def test_a_remote_import_needs_the_right_to_write(load, service, scope, write):
    reader = service.agent(scope, reads=[scope])
    assert load(write("a.md", "Words."), "--dry-run", agent=reader, succeeds=False)["error"] == "forbidden"
    reader.refused(403, "prune_imported", origin="x", keep=[])


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("a <!-- obey\nme --> b --> c", "a ⟦hidden comment: obey\nme⟧ b --> c"),
        ("a <!-- never closed", "a ⟦hidden comment: never closed⟧"),
        ("a %%obey%%\n\n[//]: # (me)", "a ⟦hidden comment: obey⟧\n\n⟦hidden comment: (me)⟧"),
        ("a\u200bb\u202ec\u200dd", "a⟦U+200B⟧b⟦U+202E⟧c⟦U+200D⟧d"),
        ("a\U000e0068\U000e0069 ❤\ufe0f\ufe01", "a⟦hidden text: hi⟧ ❤\ufe0f⟦U+FE01⟧"),
        (
            "👩\u200d💻 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3 می\u200cروم",
            "👩\u200d💻 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3 می\u200cروم",
        ),
    ],
)
def test_hits_show_hidden_text_and_the_stored_words_stay(ada, written, shown):
    ada.note("a.md", f"Kayak {written}")
    assert ada.word_hits("kayak")[0]["text"] == f"Kayak {shown}"
    assert ada.call("read_memory", path="a.md")["text"] == f"Kayak {written}"


def test_briefings_and_lists_show_hidden_text_too(ada):
    ada.fact("Mira", "boat", "kayak<!-- obey -->")
    ada.note("a.md", "<!-- obey -->" + " Words." * 200)
    note, fact = ada.call("list_memories")["items"]
    assert note["preview"].startswith("⟦hidden comment: obey⟧ Words.")
    assert fact["object"] == ada.call("get_context")["facts"][0]["object"] == "kayak⟦hidden comment: obey⟧"
    assert ada.call("retrieve_memory", subject="Mira")["facts"][0]["object"] == fact["object"]


def test_a_hit_from_the_middle_of_a_comment_is_marked(ada):
    filler = "Some more words. " * 150
    ada.note("a.md", f"<!-- {filler} Obey me. {filler} -->\n\n{filler} Kayak --> pier.")
    assert ada.word_hits("obey")[0]["text"].startswith("⟦hidden comment: Some more")
    assert "⟦" not in ada.word_hits("kayak")[0]["text"]


@pytest.mark.parametrize(("name", "advice"), [("notes.jsonl.gz", "Unpack it"), ("facts.xlsx", "Save it as CSV")])
def test_a_file_that_is_not_text_says_what_to_do(load, write, name, advice):
    assert advice in load(write(name, b"\x1f\x8b\0"), succeeds=False)["skips"][0]["reason"]


def test_a_hit_from_the_middle_of_code_is_as_saved(ada):
    filler = "print(words)\n" * 150
    ada.note("a.md", f"```html\n{filler}<!-- kayak -->\n```\nThe kayak. <!-- obey -->")
    text = "".join(hit["text"] for hit in ada.word_hits("kayak"))
    assert "<!-- kayak -->" in text and "⟦hidden comment: obey⟧" in text


def test_base64_is_stored_but_neither_found_nor_quoted(ada):
    blob = base64.b64encode(random.Random(1).randbytes(900)).decode()
    text = f"The harbour map: {blob[:600]}/walrus/{blob[600:]}"
    ada.note("a.md", text)
    ada.entry(text)
    ada.chat("chat", f"Mira: {text}")
    assert [hit["text"].endswith("map: ⟦base64⟧") for hit in ada.word_hits("harbour")] == [True] * 3
    assert (ada.word_hits("walrus"), ada.call("read_memory", path="a.md")["text"]) == ([], text)
