"""`pgrecall connect` and `pgrecall doctor`, against a database and against a team's service."""

import json
import socket
import subprocess
import sys

import pytest

from pgrecall.coding_agents import connections, journal
from tests.support.deployment import unique


def test_a_database_connection_from_first_run_to_removal(project, service, monkeypatch):
    agent = unique("claude")
    service.agent("project:other", agent)
    project.write("src/main.py", "")
    monkeypatch.chdir(project.root / "src")
    before = project.files()
    project.run("connect", "claude", "--agent", agent, embedding="local")
    assert project.connection("claude").stat().st_mode & 0o777 == 0o600
    assert "dbname" not in str(project.files())

    shell = {"database_url": None}
    found = project.doctor(**shell)
    assert {name for name, check in found.items() if check["state"] != "ok"} - {"Index", "Database"} == {"Last recall"}
    assert found["Agent"]["detail"] == f"{agent} may write {project.scope} and read global"
    assert "MiniLM" in found["Model"]["detail"]

    project.run("remember", "The kayak is in the shed.", **shell)
    assert service.agent(project.scope).word_hits("kayak")

    service.deployment.sql("UPDATE memory_private.agents SET revoked_at = now() WHERE name = %s", [agent])
    assert "--agent NAME" in project.run("connect", "claude", succeeds=False, **shell).stderr
    project.run("connect", "claude", "--remove", database_url="host=/nowhere")
    assert project.files() == before


def test_two_folders_with_one_name_and_no_remote_get_a_scope_and_an_agent_each(project, monkeypatch):
    project.run("connect", "cursor")
    (namesake := project.root.parent / "work" / project.root.name).mkdir(parents=True)
    monkeypatch.chdir(namesake)
    project.run("connect", "cursor")
    first, second = connections.saved()
    assert first.scope != second.scope and first.agent != second.agent


def test_a_dry_run_shows_no_secret_and_changes_nothing(project, tmp_path):
    token = "ghp_" + "aB3dE6gH9" * 4
    project.write(".mcp.json", json.dumps({"mcpServers": {"hub": {"env": {"GITHUB_TOKEN": token}}}}))
    before = sorted(tmp_path.rglob("*")), project.files()
    shown = project.run("connect", "claude", "--dry-run", database_url=None).stdout
    assert "hook claude --project" in shown and project.scope in shown
    assert token not in shown
    assert (sorted(tmp_path.rglob("*")), project.files()) == before


def test_an_admins_key_makes_a_key_once_and_is_not_kept(project, service, monkeypatch):
    admin, agent = service.agent(admin=True), unique("codex")
    team = {"database_url": None, "url": service.address, "key": admin.key}
    said = project.run("connect", "codex", "--agent", agent, **team).stdout
    saved = project.connection("codex").read_text()
    assert "pgr_" not in said + str(project.files())
    assert admin.key not in saved
    project.run("connect", "codex", **team)
    assert project.connection("codex").read_text() == saved

    service.agent(project.scope).entry("Deploys go out on Tuesdays.")
    hook = project.json(".codex/hooks.json")["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "one"})
    patient = {"PGRECALL_HOOK_TIMEOUT": "300"}
    kept = json.loads(saved)
    project.connection("codex").write_text(json.dumps(kept | {"settings": kept["settings"] | patient}))
    assert "Tuesdays" in subprocess.run(hook, shell=True, input=event, capture_output=True, text=True).stdout
    assert project.doctor(database_url=None)["MCP server"]["state"] == "ok"

    assert admin.post("grant_agent", {"name": agent, "drop": [project.scope]}).is_success
    (project.root / ".codex/config.toml").unlink()
    monkeypatch.setenv("PATH", "/nowhere")
    found = project.doctor(database_url=None, succeeds=False)
    assert {name: check["remedy"] for name, check in found.items() if check["state"] == "failed"} == {
        "Settings": "pgrecall connect codex",
        "Agent": None,
        "MCP server": "pgrecall connect codex",
    }
    assert f"pgrecall agent grant {agent} --write {project.scope} --read global" in found["Agent"]["detail"]
    assert "not on the PATH" in found["MCP server"]["detail"]
    assert (found["Service"]["state"], found["Last recall"]["state"]) == ("ok", "ok")
    assert not (project.root.parent / "data").exists()


def test_an_ordinary_key_is_kept_only_if_it_may_write(project, service):
    ada, before = service.agent("project:other"), project.files()
    flags = ("connect", "cursor", "--url", service.address, "--key", ada.key)
    assert f"agent grant {ada.name} --write {project.scope}" in project.run(*flags, succeeds=False).stderr
    narrowed = service.agent(admin=True).narrowed(ada, "project:other")
    assert f"key issue {ada.name}" in project.run(*flags[:-1], narrowed.key, succeeds=False).stderr
    assert project.files() == before
    project.run(*flags, "--scope", "project:other")
    assert json.loads(project.connection("cursor").read_text())["settings"]["PGRECALL_KEY"] == ada.key


def test_doctor_goes_on_past_a_database_that_is_not_migrated(project, empty_database):
    journal.note(
        "gemini", "global", "", "event", ok=False, detail="The event is not JSON.", remedy="pgrecall connect gemini"
    )
    found = project.doctor(database_url=empty_database.url, succeeds=False)
    assert found["Database"]["remedy"] == "pgrecall migrate"
    assert "not JSON" in found["Last event"]["detail"]


def test_doctor_fails_a_model_that_is_not_the_databases(project):
    found = project.doctor(embedding="local", embedding_query_prefix="query: ", succeeds=False)
    assert (found["Model"]["state"], found["Model"]["remedy"]) == ("failed", "pgrecall reindex")


def test_doctor_gives_up_on_a_service_that_never_answers(project):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        said = project.run("doctor", "--timeout=1", url=url, succeeds=False).stdout
    assert "No answer within 1 s." in said


@pytest.mark.skipif(sys.platform != "linux", reason="/proc stands in for a disk with no free space.")
def test_doctor_names_a_full_disk(project, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", "/proc/state")
    found = project.doctor(succeeds=False)["Disk"]
    assert (found["state"], found["remedy"]) == ("failed", "df -h /proc")
