"""An import never overwrites another's notes, and a copy of a folder is not imported twice."""

import shutil

import pytest

from tests.support.reports import counts, current, said

CHAT = "**User:** Which kayak?\n\n**Assistant:** The {} one.\n"


@pytest.fixture
def vault(write, tmp_path):
    write("vault/plan.md", "We launch the ferry in May.")
    write("vault/gate.md", "The gate opens at nine.")
    write("vault/pier.md", "The pier is closed.")
    write("vault/chat.md", CHAT.format("red"))
    return tmp_path / "vault"


@pytest.mark.parametrize("by_another_agent", [False, True])
def test_two_folders_keep_their_own_notes(load, ada, bob, write, tmp_path, by_another_agent):
    def second(*flags):
        return load(tmp_path / "b", *flags, agent=bob if by_another_agent else ada)

    for name, word in (("a", "red"), ("b", "blue")):
        write(f"{name}/README.md", f"The door is {word}.")
        write(f"{name}/LICENSE.md", "Free.")
        write(f"{name}/chat.md", CHAT.format(word))
    load(tmp_path / "a")
    report = second()
    assert (counts(report), "README.md~2" in report["warnings"][1]["reason"]) == ({"added": 3}, True)
    assert said(ada, "chat.md~2") == ["User: Which kayak?", "Assistant: The blue one."]
    assert counts(second("--prune")) == counts(load(tmp_path / "a", "--prune")) == {"unchanged": 3}

    write("b/LICENSE.md", "Paid.")
    (tmp_path / "b/chat.md").unlink()
    (tmp_path / "a/README.md").unlink()
    assert counts(second("--prune")) == {"updated": 1, "unchanged": 1, "retired": 1}
    assert load(tmp_path / "a", "--prune")["pruned"] == ["README.md"]
    assert current(ada, "document") == ["Free.", "Paid.", "The door is blue."]
    assert said(ada, "chat.md")[1] == "Assistant: The red one."


def test_what_an_agent_saved_stays(load, ada, write, tmp_path):
    ada.note("a.md", "Ada's.")
    ada.note("b.md", "A document.")
    ada.chat("chat.md", "Ada: Hello.")
    for name, text in {"a.md": "A file's.", "b.md": CHAT, "chat.md": CHAT.format("red")}.items():
        write(name, text)
    assert counts(load(tmp_path)) == {"added": 3}
    assert (current(ada, "document"), said(ada, "chat.md")) == (["A document.", "A file's.", "Ada's."], ["Ada: Hello."])

    ada.call("erase_memory", id=ada.call("read_memory", path="a.md")["id"])
    assert counts(load(tmp_path)) == {"unchanged": 3}


def test_a_moved_folder_goes_on_where_it_was(load, ada, write, vault, tmp_path):
    ada.note("gate.md", "Ada's.")
    load(vault)
    moved = vault.rename(tmp_path / "moved")
    write("moved/plan.md", "We launch the ferry in June.")
    assert counts(load(moved)) == {"updated": 1, "unchanged": 3}

    write("moved/gate.md", "Rewritten.")
    write("moved/chat.md", CHAT.format("blue"))
    (moved / "plan.md").unlink()
    assert counts(load(moved, "--prune")) == {"updated": 2, "unchanged": 1, "retired": 1}
    assert current(ada, "document") == ["Ada's.", "Rewritten.", "The pier is closed."]
    assert said(ada, "chat.md") == ["User: Which kayak?", "Assistant: The blue one."]


def test_a_clone_that_is_behind_undoes_nothing(load, ada, bob, write, vault, tmp_path):
    load(vault)
    clone = shutil.copytree(vault, tmp_path / "clone")
    write("vault/plan.md", "We launch the ferry in June.")
    write("vault/new.md", "Bicycles travel free.")
    load(vault)
    before = current(ada, "document")
    assert counts(load(clone, "--prune", agent=bob)) == {"unchanged": 4}
    assert current(ada, "document") == before


@pytest.mark.parametrize(
    "lines",
    [["db,port,1,,"], ["db,port,1,,", "db,port,2,,"], ["db,port,1,,yes", "db,port,2,,yes"], ["db,port,1,2026-01-01,"]],
)
def test_a_cloned_or_renamed_file_of_facts_does_not_undo_what_an_agent_did(load, ada, write, vault, tmp_path, lines):
    facts = write("vault/ports.csv", "\n".join(["subject,predicate,object,at,add", *lines]))
    load(vault)
    ada.call("remember", subject="db", predicate="port", ended=True)
    facts.rename(facts.with_name("all-ports.csv"))
    for folder in (vault, shutil.copytree(vault, tmp_path / "clone")):
        assert counts(load(folder)) == {"unchanged": 4 + len(lines)}


def test_a_clone_of_facts_that_is_behind_undoes_nothing_until_it_is_edited(load, ada, write, vault, tmp_path):
    write("vault/ports.csv", "subject,predicate,object\ndb,port,1")
    load(vault)
    clone = shutil.copytree(vault, tmp_path / "clone")
    write("vault/ports.csv", "subject,predicate,object\ndb,port,2")
    load(vault)
    ada.fact("db", "port", "9")
    assert counts(load(clone)) == {"unchanged": 5}
    write("clone/ports.csv", "subject,predicate,object\ndb,port,2")
    assert counts(load(clone)) == {"updated": 1, "unchanged": 4}


def test_folders_from_one_template_keep_what_differs(load, ada, write, vault, tmp_path):
    load(vault)
    shutil.copytree(vault, tmp_path / "other")
    write("other/plan.md", "Billing moves to monthly invoices.")
    assert counts(load(tmp_path / "other")) == {"added": 1, "unchanged": 3}
    assert ada.call("read_memory", path="plan.md")["text"] == "We launch the ferry in May."
