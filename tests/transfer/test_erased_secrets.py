"""Text that was stored unmasked and then erased stays out, though it is now masked on its way in."""

from tests.support.reports import counts, current, said

SECRET = "I have diabetes and my password is Tern7-Quay42x"


def transcript(*turns):
    return "".join(f"**{('User', 'Assistant')[n % 2]}:** {each}\n\n" for n, each in enumerate(turns))


def test_a_renamed_or_edited_file_does_not_bring_it_back(load, ada, write, tmp_path):
    def write_files(prefix, more):
        write(f"in/{prefix}turns.csv", f"speaker,text,at\nMira,{SECRET} too,2026-03-14T12:00:07Z\n")
        write(f"in/{prefix}note.md", f"Monday.\n\n{SECRET}.")
        write("in/edited.md", f"Tuesday.\n\n{SECRET}.{more}")
        write(f"in/{prefix}chat.md", transcript(SECRET, "Noted."))

    ada.call("configure_scope", mask=False)
    write_files("", "")
    assert counts(load(tmp_path / "in")) == {"added": 4}
    ada.call("erase_scope")

    (tmp_path / "in").rename(tmp_path / "old")
    write_files("renamed-", " I like tea.")
    load(tmp_path / "in")
    assert ada.word_hits("diabetes", include_history=True) == []

    load(tmp_path / "in/edited.md", "--restore-erased")
    assert counts(load(write("in/edited.md", f"Tuesday.\n\n{SECRET}. I like jam."))) == {"updated": 1}
    assert "Tern7" not in current(ada, "document")[0]


def test_a_turn_that_is_known_by_the_secret_beside_it_stays_erased(load, ada, write):
    ada.call("configure_scope", mask=False)
    load(write("a.md", transcript(SECRET, "Swordfish.")))
    ada.call("erase_scope")
    load(write("b.md", transcript(SECRET, "Swordfish.", "Bye.")))
    assert said(ada, "b.md") == ["User: Bye."]
