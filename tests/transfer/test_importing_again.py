"""After an import, memory says what the files say."""

import random
import unicodedata
import zipfile

import psycopg
import pytest

from tests.support.reports import counts, current, said

CHAT = "**User:** Which kayak?\n\n**Assistant:** Red.\n"


def holding(client, word):
    return client.word_hits(word)[0]["id"]


def cities(client):
    return [fact["object"] for fact in client.call("retrieve_memory", subject="Mira")["facts"]]


def table(*rows):
    return "subject,predicate,object,at\n" + "".join(f"Mira,city,{row}\n" for row in rows)


def mem0(words):
    return [{"id": "m1", "memory": words}]


@pytest.mark.parametrize("agent_saves_between", [False, True])
def test_a_note_reverted_after_an_erasure_is_current(load, ada, bob, write, agent_saves_between):
    load(write("a.md", "The pier."))
    load(write("a.md", "The pier. Password swordfish."))
    secret = holding(ada, "swordfish")
    if agent_saves_between:
        bob.note("a.md", "Redacted.")
    ada.call("erase_memory", id=secret)
    load(write("a.md", "The pier."))
    assert current(ada, "document") == ["The pier."]
    assert counts(load(write("a.md", "The pier."))) == {"unchanged": 1}


@pytest.mark.parametrize(
    ("name", "clean", "leaked"),
    [
        ("a.csv", table("Oslo,"), table("swordfish,")),
        ("a.csv", table("Oslo,"), table("Oslo,", "swordfish,")),
        ("a.csv", table("Oslo,2026-01-01"), table("swordfish,2026-01-01")),
        ("a.csv", table("Bergen,2025-01-01", "Oslo,2026-01-01"), table("Oslo,2026-01-01", "swordfish,2026-02-01")),
        ("a.jsonl", mem0("Lives in Oslo"), mem0("Uses swordfish")),
        ("a.md", CHAT.replace("Red", "Oslo"), CHAT.replace("Red", "swordfish")),
    ],
)
def test_other_kinds_reverted_after_an_erasure_are_current(load, ada, write, name, clean, leaked):
    load(write(name, clean))
    for _ in range(2):
        load(write(name, leaked), "--restore-erased")
        ada.call("erase_memory", id=holding(ada, "swordfish"))
        load(write(name, clean))
        assert [len(ada.word_hits(word)) for word in ("Oslo", "swordfish", "Bergen")] == [1, 0, 0]
        assert counts(load(write(name, clean))).keys() == {"unchanged"}


def test_an_entry_goes_back_to_its_earlier_words(load, ada, write):
    for words in ("Likes tea", "Likes coffee", "Likes tea"):
        load(write("a.jsonl", mem0(words)))
        assert current(ada, "entry") == [words]


def test_an_agents_replacement_stands_until_it_is_erased(load, ada, bob, write, tmp_path):
    write("a.md", "The pier.")
    write("a.csv", table("Oslo,"))
    write("a.jsonl", [{"statement": "Likes tea."}])
    load(tmp_path)
    slip = ada.note("a.md", "A slip.")
    saved = [bob.note("a.md", "Bob's."), bob.fact("Mira", "city", "Porto")]
    saved.append(bob.entry("Likes coffee.", replaces=holding(ada, "tea")))
    ada.call("erase_memory", id=slip["id"])
    assert counts(load(tmp_path)) == {"unchanged": 3}
    for each in saved:
        ada.call("erase_memory", id=each["id"])
    load(tmp_path)
    assert (current(ada, "document"), cities(ada), current(ada, "entry")) == (["The pier."], ["Oslo"], ["Likes tea."])


def test_a_file_that_caught_up_with_an_agent_does_not_undo_its_next_edit(load, ada, bob, write, tmp_path):
    bob.note("a.md", "One.")
    bob.fact("Mira", "city", "Oslo", at="2026-01-01")
    write("a.md", "One.")
    write("a.csv", table("Oslo,"))
    load(tmp_path)
    bob.note("a.md", "Two.")
    bob.fact("Mira", "city", "Porto")
    assert counts(load(tmp_path)) == {"unchanged": 2}


@pytest.mark.parametrize(("name", "text"), [("a.md", str), ("a.csv", lambda word: table(f"{word},"))])
def test_an_edit_back_to_a_retired_version_is_current(load, ada, write, name, text):
    load(write(name, text("Oslo")))
    load(write(name, text("Porto")))
    ada.call("retire_memory", id=holding(ada, "Porto"))
    load(write(name, text("Oslo")))
    load(write(name, text("Porto")))
    assert [len(ada.word_hits(word)) for word in ("Oslo", "Porto")] == [0, 1]


@pytest.mark.parametrize("was", ["A kayak.", CHAT])
@pytest.mark.parametrize("now", [b"", b" \n", b"\xff", b"a\0b", pytest.param(b"word " * 500_000, id="large")])
def test_prune_retires_a_note_that_is_now_empty_or_refused(load, ada, write, tmp_path, was, now):
    load(write("a.md", was))
    write("a.md", now)
    assert (counts(load(tmp_path, "--prune")), ada.word_hits("kayak")) == ({"skipped": 1, "retired": 1}, [])
    assert counts(load(write("a.md", was))) == {"added": 1}


def test_a_file_changes_kind_unless_an_agent_has_added_to_it(load, ada, bob, write):
    load(write("a.md", "A canoe."))
    load(write("a.md", CHAT))
    assert (said(ada, "a.md"), ada.word_hits("canoe")) == (["User: Which kayak?", "Assistant: Red."], [])
    load(write("a.md", "A raft."))
    assert (current(ada, "document"), ada.word_hits("kayak")) == (["A raft."], [])
    bob.note("a.md", "Bob's raft.")
    assert "one kind" in load(write("a.md", CHAT), succeeds=False)["skips"][0]["reason"]


@pytest.mark.parametrize("text", ["The gate code is swordfish.\n", CHAT.replace("Red", "swordfish")])
def test_erasure_names_the_copy_that_a_rename_left(load, ada, write, tmp_path, text):
    files = [write("old.md", text), write("other.md", "Nothing alike.")]
    load(tmp_path)
    old = ada.call("read_memory", path="old.md")["id"]
    for file in files:
        file.unlink()
    write("new.md", text + "\nMore.")
    load(tmp_path, "--prune")
    new = ada.call("read_memory", path="new.md")["id"]
    assert ada.call("erase_memory", id=new, all_versions=True)["remaining"] == [old]


def test_a_name_in_either_form_of_accents_is_one_note(load, ada, write, tmp_path):
    composed, decomposed = (unicodedata.normalize(form, "Café.md") for form in ("NFC", "NFD"))
    file = write(composed, "Coffee.")
    load(tmp_path)
    file.rename(tmp_path / decomposed)
    assert (counts(load(tmp_path, "--prune")), current(ada, "document")) == ({"unchanged": 1}, ["Coffee."])


def test_loose_front_matter_costs_a_warning(load, ada, write, tmp_path):
    write("a.md", "---\ntitle: Rules: harbour\ncreated: 03/04/2025\n---\nThe gate.")
    write("b.md", f"---\nsee: [[A]], [[B]]\ncreated: 1700000000000\n---\n{CHAT}")
    report = load(tmp_path, "--timezone", "Asia/Tokyo")
    named = [(each["file"], each["reason"].split()[4]) for each in report["warnings"]]
    assert (counts(report), named) == ({"added": 2}, [("a.md", "title"), ("a.md", "created"), ("b.md", "see")])
    assert ada.word_hits("kayak")[0]["session_date"] == "2023-11-15"
    assert counts(load(tmp_path, "--date-order", "dmy")) == {"updated": 1, "unchanged": 1}
    assert counts(load(tmp_path)) == {"unchanged": 2}
    assert ada.word_hits("gate")[0]["session_date"] == "2025-04-03"


def test_what_a_format_leaves_out_reaches_the_report(load, write):
    log = [{"type": "user", "message": {"role": "user", "content": "Yes."}}, {"type": "api-request-blob"}]
    assert load(write("log.jsonl", log))["leftOut"] == {"other log records": 1}


def test_save_note_warns_of_loose_front_matter(ada):
    assert "line 2: title " in ada.note("a.md", "---\ntitle: a: b\n---\nThe gate.")["warnings"][0]
    assert "warnings" not in ada.note("a.md", "---\ntitle: a\n---\nThe gate.")


@pytest.mark.parametrize("zipped", [False, True])
def test_text_is_read_and_other_files_are_counted(load, ada, write, tmp_path, zipped):
    files = {"a.txt": "[1] Words.", "b.TXT": '{"statement": "An entry."}', "c.png": "", "d/e.PNG": "", "f.org": ""}
    files |= {"LICENSE": "", ".DS_Store": ""}
    with zipfile.ZipFile(tmp_path / "vault.zip", "w") as archive:
        for name, text in files.items():
            archive.write(write(f"vault/{name}", text), name)
    report = load(tmp_path / ("vault.zip" if zipped else "vault"))
    assert report["leftOut"] == {".png": 2, ".org": 1, "no extension": 1, "hidden": 1}
    assert (current(ada, "document"), current(ada, "entry")) == (["[1] Words."], ["An entry."])
    assert "1 .png" in load(tmp_path / "vault/d", succeeds=False)["message"]


@pytest.mark.parametrize("limit", ["lock_timeout", "statement_timeout"])
def test_a_record_that_runs_out_of_time_costs_only_itself(pgrecall, deployment, write, tmp_path, limit):
    write("a.md", CHAT)
    pgrecall("import", tmp_path, database_url=deployment.url)
    write("a.md", CHAT + "\n**User:** Why?")
    write("b.md", "Three.")
    with psycopg.connect(deployment.url) as other:
        other.execute("LOCK memory_private.turns IN EXCLUSIVE MODE")
        report = pgrecall("import", tmp_path, "--prune", database_url=f"{deployment.url} options='-c {limit}=3s'")
    assert (counts(report), report["skips"][0]["file"]) == ({"added": 1, "skipped": 1}, "a.md")


@pytest.mark.parametrize("seed", range(3))
def test_memory_says_what_the_files_say_after_any_history(load, ada, write, tmp_path, seed):
    """Each text has one word of its own, by which a search tells whether it is current."""
    chance, files, earlier = random.Random(seed), {}, []
    words, names = ["otter", "heron", "walrus", "badger"], ["a.md", "b.md", "c/d.txt"]
    forms = ["{}.", "{}.", "---\ntitle: x: y\n---\n{}.", CHAT.replace("Red", "{}"), ""]
    for _ in range(12):
        name, act = chance.choice(names), chance.choice(["edit", "edit", "rename", "delete", "revert", "erase"])
        if act == "erase":
            for hit in ada.word_hits(chance.choice(words), top_k=10):
                ada.call("erase_memory", id=hit["id"], all_versions=chance.random() < 0.3)
        if act in ("revert", "erase") and earlier:
            files = dict(chance.choice(earlier[-3:]))
        elif act == "rename" and name in files:
            files[chance.choice(names)] = files.pop(name)
        elif act == "delete":
            files.pop(name, None)
        else:
            files[name] = chance.choice(forms).format(chance.choice(words))
            files["facts.csv"] = table(*(f"{city}," for city in chance.choices(["Oslo", "Porto", "Riga"], k=2)))
        if chance.random() < 0.2:
            for fact in ada.call("retrieve_memory", subject="Mira")["facts"]:
                ada.call("erase_memory", id=fact["id"])
        earlier.append(dict(files))
        for file in tmp_path.rglob("*.*"):
            file.unlink()
        for path, text in {**files, "kept.md": "Always here."}.items():
            write(path, text)

        load(tmp_path, "--prune", "--restore-erased")
        for word in words:
            found = {hit["notePath"] for hit in ada.word_hits(word, top_k=10)}
            assert found == {path for path, text in files.items() if word in text}, earlier
        if "facts.csv" in files:
            assert cities(ada) == [files["facts.csv"].split(",")[-2]], earlier
        assert counts(load(tmp_path, "--prune")).keys() <= {"unchanged", "skipped"}, earlier


def test_what_was_erased_is_counted_and_comes_back_only_when_asked(load, ada, write, tmp_path):
    write("a.md", "The swordfish.")
    write("b.md", CHAT)
    load(tmp_path)
    ada.call("erase_memory", id=holding(ada, "swordfish"))
    ada.call("erase_memory", id=holding(ada, "Red"))
    report = load(tmp_path)
    assert (report["erased"], report["erasedTurns"], counts(report)) == (1, 1, {"unchanged": 1})
    assert ada.word_hits("swordfish Red") == []
    assert counts(load(tmp_path, "--restore-erased")) == {"added": 1, "updated": 1}
