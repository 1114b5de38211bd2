"""Which scope a new connection gets, what it keeps, and what is left when it is removed."""

import json
import subprocess
import sys

from pgrecall.coding_agents import connections
from pgrecall.coding_agents.outbox import Outbox


def test_two_peoples_folders_of_one_name_and_no_remote_get_a_scope_each(project, service, tmp_path, monkeypatch):
    team = {"database_url": None, "url": service.address, "key": service.agent(admin=True).key}
    service.agent(project.scope)  # As an operator would make one, for this project.

    def scope_of(person):
        monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(settings := tmp_path / "gitconfig"))
        settings.write_text(f"[user]\nemail = {person}@example.com\n")
        said = project.run("connect", "cursor", **team).stdout
        (saved,) = connections.saved()
        assert (f"--scope {project.scope}" in said) == (saved.scope != project.scope)
        project.run("connect", "cursor", "--remove")
        return saved.scope

    adas, bobs = scope_of("ada"), scope_of("bob")
    assert adas == project.scope != bobs
    assert (scope_of("bob"), scope_of("ada")) == (bobs, adas)


def test_waiting_turns_go_with_the_last_connection_that_could_send_them(project, monkeypatch):
    project.run("connect", "cursor", "--capture")
    (clone := project.root.parent / "clone").mkdir()
    monkeypatch.chdir(clone)
    project.run("connect", "cursor", "--scope", project.scope)
    waiting = Outbox("cursor", project.scope, connections.saved()[0].settings)
    waiting.add({"text": "Where is the kayak?"})

    project.run("connect", "--remove")
    assert len(waiting) == 1
    monkeypatch.chdir(project.root)
    assert "deleted: 1." in project.run("connect", "--remove").stdout
    assert len(waiting) == 0


def test_a_connection_keeps_its_settings_wherever_the_client_starts(project, service):
    (project.root / "classifier").mkdir()
    project.run("connect", "cursor", pair_model="classifier")
    assert connections.saved()[0].settings["PGRECALL_PAIR_MODEL"] == str(project.root / "classifier")
    flags = ("--url", service.address, "--key", service.agent(project.scope).key)
    project.run("connect", "cursor", *flags, list_timeout=10)
    assert connections.saved()[0].settings["PGRECALL_LIST_TIMEOUT"] == "10"


def test_connect_and_doctor_load_no_database_library_until_they_need_one():
    code = "import json, sys, pgrecall.cli.connect, pgrecall.cli.doctor; print(json.dumps(list(sys.modules)))"
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", code]))
    assert {"numpy", "psycopg", "pydantic", "sqlalchemy"}.isdisjoint(loaded)
