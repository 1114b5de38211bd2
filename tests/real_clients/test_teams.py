"""One committed setup, wherever and by whomever a real client is started."""

import json
import re

import pytest

from tests.real_clients.agents import Claude, Codex, Gemini
from tests.real_clients.mock_model import offered
from tests.real_clients.test_real_clients import BACKUPS, LOOK_UP, MASCOT, QUESTION, RULE

every_client = pytest.mark.parametrize("kind", [Claude, Codex, Gemini])


@pytest.fixture
def admin(project, service):
    admin = service.agent(project.scope, admin=True)
    admin.entry(RULE, pinned=True)
    admin.note("backups.md", BACKUPS)
    admin.note("mascot.md", MASCOT)
    return admin


@pytest.fixture
def team(service, admin):
    return "--url", service.address, "--key", admin.key


def assert_remembers(agent):
    asked, answered = agent.ask(QUESTION, calls=[LOOK_UP])
    assert RULE in asked and BACKUPS in asked, "the hooks"
    assert MASCOT not in asked and MASCOT in answered, "the tools"


@every_client
def test_a_teammates_clone_has_memory_after_one_connect(project, clone, team, admin, kind):
    project.connect(kind, *team)
    project.commit()
    teammate = clone()
    agent = teammate.open(kind)
    (asked,) = agent.ask(QUESTION)
    assert RULE not in asked and "search_memory" not in offered(json.loads(asked))

    teammate.pgrecall("connect", "--key", admin.key)
    assert teammate.run("git", "status", "--short") == ""
    assert_remembers(agent)
    teammate.pgrecall("doctor")


@every_client
def test_a_client_starts_where_pgrecall_is_not_installed(project, clone, team, kind):
    project.connect(kind, *team)
    project.commit()
    teammate = clone()
    teammate.program.unlink()
    agent = teammate.open(kind)
    (asked,) = agent.ask(QUESTION)
    assert "search_memory" not in offered(json.loads(asked))
    assert not re.search(r"pgrecall: .*not found|ENOENT|hook.*(fail|error)", agent.said, re.IGNORECASE)


@every_client
def test_a_worktree_needs_no_connect(project, team, kind):
    project.connect(kind, *team)
    project.commit()
    project.run("git", "worktree", "add", worktree := project.root.with_name("fix"))
    assert_remembers(project.open(kind, worktree))
    assert project.hooks_run() == 3
    checks = json.loads(project.pgrecall("doctor", "--json", at=worktree))["checks"]
    assert {check["state"] for check in checks if check["check"] in ("Settings", "Last recall")} == {"ok"}


@every_client
def test_a_subfolder(project, team, kind):
    (subfolder := project.root / "services/api").mkdir(parents=True)
    assert_remembers(project.connect(kind, *team, at=subfolder))
    assert project.hooks_run() == 3


@every_client
def test_a_subagents_task_is_not_saved_as_the_persons(project, kind):
    agent, task = project.connect(kind), "Find out which bucket holds the nightly backups."
    requests = agent.ask(QUESTION, "Ninety days.", calls=agent.delegating(task))
    assert any(task in request and QUESTION not in request for request in requests), "the subagent ran"
    assert [turn["text"] for turn in project.saved("turn") if turn["speaker"] == "User"] == [QUESTION]


@every_client
def test_a_refused_key_is_shown_to_the_user_and_loses_no_turn(project, team, admin, kind):
    agent = project.connect(kind, *team)
    (file,) = project.home.glob("**/connections/*.json")
    working = file.read_text()
    file.write_text(working.replace(json.loads(working)["settings"]["PGRECALL_KEY"], "pgr_revoked"))
    (asked,) = agent.ask(QUESTION, "Ninety days.")
    # Without a terminal, Claude Code only logs what it would show.
    shown = agent.said + "".join(log.read_text() for log in project.home.glob(".claude/projects/*/*.jsonl"))
    assert "wait on disk" in shown or kind is Codex  # `codex exec` prints no hook's message.
    assert "wait on disk" not in asked

    file.write_text(working)
    agent.ask("Thanks.")
    assert admin.word_hits("Ninety")
