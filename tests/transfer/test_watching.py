import os
import shutil

from tests.support.deployment import Deployment, eventually
from tests.support.reports import current
from tests.transfer.test_documents import docx, line, paragraph, pdf


def notes(deployment):
    return dict(deployment.sql("SELECT note_path, text FROM memory.notes WHERE current"))


def test_a_watched_folder_stays_current_through_edits_moves_and_an_outage(deployment, cluster_url, write, tmp_path):
    folder = write(".hidden/vault/kept.md", "The ferry leaves at nine.").parent
    edited = write(".hidden/vault/plans/launch.md", "We launch in May.")
    (name,) = deployment.sql("SELECT current_database()")[0]
    admin = Deployment(cluster_url)

    with deployment.in_background("import", folder, "--watch", "--prune", embedding="none") as (process, output):
        eventually(lambda: "Watching" in output())
        write("draft", "We launch in June.").replace(edited)
        eventually(lambda: "0 added, 1 updated, 0 unchanged" in output())

        admin.sql(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        admin.sql("SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = %s", [name])
        edited.parent.rename(folder / "done")
        eventually(lambda: "Waiting to try again" in output())
        admin.sql(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
        eventually(lambda: "Retired plans/launch.md" in output())
        expected = {"kept.md": "The ferry leaves at nine.", "done/launch.md": "We launch in June."}
        assert notes(deployment) == expected

        folder.rename(tmp_path / "unmounted")
        assert process.wait() == 1
        assert "is gone" in output()
        assert notes(deployment) == expected


def test_watching_starts_on_an_empty_folder_retires_nothing_unasked_and_ends_cleanly(service, ada, write, tmp_path):
    remote = ("--url", service.address, "--key", ada.key, "--scope", ada.scope)
    with service.deployment.in_background("import", tmp_path, "--watch", *remote) as (process, output):
        eventually(lambda: "Watching" in output())
        write("new/deep/one.md", "Tickets cost four euros.")
        eventually(lambda: ada.word_hits("tickets"))
        shutil.rmtree(tmp_path / "new")
        write("two.md", "Bicycles travel free.")
        eventually(lambda: ada.word_hits("bicycles"))

        # A file that is caught half written is skipped, and is read again once it is whole.
        write("a.pdf", pdf(line("Ferry", 700))[:-40])
        eventually(lambda: "Skipped a.pdf" in output())
        write("a.pdf", pdf(line("Ferry", 700)))
        write("b.docx", docx(paragraph("Tram")))
        write("c.html", "<p>Bus")
        write("d.rst", "Train")
        eventually(lambda: len(current(ada, "document")) == 6)
        write("c.html", "<p>Coach")
        eventually(lambda: ada.word_hits("coach"))
        process.terminate()
        assert process.wait() == 0, output()
    expected = ["Bicycles travel free.", "Coach\n", "Ferry\n", "Tickets cost four euros.", "Train\n", "Tram\n"]
    assert current(ada, "document") == expected


def test_watching_is_refused_for_a_file_and_for_a_dry_run(service, write):
    note, run = write("one.md", "Hello."), service.deployment.run
    assert "--watch takes a folder" in run("import", note, "--watch", succeeds=False).stderr
    assert "Leave out --watch" in run("import", note.parent, "--watch", "--dry-run", succeeds=False).stderr


def test_watching_obeys_patterns_and_outlasts_a_swap_a_bad_name_and_half_a_line(service, ada, write, tmp_path):
    folder = write("vault/.gitignore", "secret.md").parent
    flags = ("--watch", "--exclude", "draft.md", "--url", service.address, "--key", ada.key, "--scope", ada.scope)
    with service.deployment.in_background("import", folder, *flags) as (_, output):
        eventually(lambda: "Watching" in output())
        shutil.copytree(folder, tmp_path / "copy")
        folder.rename(tmp_path / "old")
        (tmp_path / "copy").rename(folder)
        write("vault/secret.md", "A swordfish.")
        write("vault/draft.md", "A swordfish.")
        write("vault/a.csv", "statement\nTickets cost four euros.\nBicycles tra")
        eventually(lambda: ada.word_hits("tickets"))

        write(os.fsdecode(b"vault/caf\xe9.md"), "Coffee.")
        eventually(lambda: "not UTF-8" in output())
        write("vault/a.csv", "statement\nTickets cost four euros.\nBicycles travel free.\n")
        eventually(lambda: ada.word_hits("travel"))
    assert (current(ada, "entry"), current(ada, "document")) == (
        ["Bicycles travel free.", "Tickets cost four euros."],
        [],
    )
