import hashlib
import json

import pytest

from tests.real_clients.agents import Claude, Codex, Gemini
from tests.real_clients.mock_model import offered

RULE = "Every release needs a signed changelog."
BACKUPS = "The nightly backups are kept in the Tallinn bucket for ninety days."
MASCOT = "The team mascot is a heron called Ottokar."
TOKEN = "ghp_" + hashlib.sha256(b"made up").hexdigest()[:36]
LOOK_UP = ("search_memory", {"query": "team mascot"})
QUESTION = "How long are the nightly backups kept?"


@pytest.mark.parametrize("kind", [Claude, Codex, Gemini])
def test_memory_reaches_the_model_and_the_dialogue_is_saved_once(project, kind):
    agent = project.connect(kind)
    project.pgrecall("remember", RULE, "--scope", project.scope, "--pinned")
    (project.root / "notes").mkdir()
    (project.root / "notes/backups.md").write_text(BACKUPS)
    (project.root / "notes/mascot.md").write_text(MASCOT)
    project.pgrecall("import", "notes", "--scope", project.scope)

    asked, answered = agent.ask(QUESTION, "Ninety days.", calls=[LOOK_UP])
    assert {"search_memory", "remember"} <= offered(json.loads(asked)).keys()
    assert RULE in asked, "the briefing"
    assert BACKUPS in asked, "the prompt's recall"
    assert MASCOT not in asked and MASCOT in answered, "the tool's result"

    agent.ask(f"Push the tag with {TOKEN} now.", "Pushed.", resume=True)
    turns = project.saved("turn")
    assert [turn["speaker"] for turn in turns] == ["User", "Assistant"] * 2
    question, answer, order, done = (turn["text"] for turn in turns)
    assert (question, done) == (QUESTION, "Pushed.") and answer.endswith("Ninety days.")
    assert order.startswith("Push the tag with") and order.endswith("now.") and TOKEN not in order

    # The log gives the same turns, whether or not they were captured. It also has what was said before a tool call.
    for scope in (project.scope, f"{project.scope}-empty"):
        project.pgrecall("import", project.home / agent.logs, "--scope", scope)
        imported = [turn["text"] for turn in project.saved("turn", scope) if turn["text"] != "Let me look."]
        assert imported == [question, answer, order, done]
        (conversation,) = project.saved("conversation", scope)
        assert conversation["path"].startswith(f"{agent.folder}/")
    project.pgrecall("doctor")


@pytest.mark.parametrize("kind", [Claude, Codex, Gemini])
def test_a_rule_about_a_file_comes_when_it_is_changed(project, kind):
    agent, file, rule = project.connect(kind), project.root / "db/002.sql", "Every migration needs a rollback."
    # Saved once the session has begun, it is in no briefing.
    ((tool, arguments),) = agent.writing(file)

    def after_saving(_):
        project.pgrecall("remember", rule, "--scope", project.scope, "--paths", "db/**")
        return arguments

    asked, answered = agent.ask("Carry on with the harbour.", calls=[(tool, after_saving)])
    assert rule not in asked and rule in answered
    assert file.read_text().strip() == "SELECT 1;"


@pytest.mark.parametrize(("first", "second"), [(Claude, Codex), (Codex, Gemini), (Gemini, Claude)])
def test_what_one_client_captured_another_recalls(project, first, second):
    project.connect(first).ask("Decide how long we keep the nightly backups.", BACKUPS)
    assert BACKUPS in project.connect(second).ask(QUESTION)[0]


def test_through_a_teams_service(project, service):
    admin = service.agent(project.scope, admin=True)
    admin.entry(RULE, pinned=True)
    admin.note("mascot.md", MASCOT)
    remote = ("--url", service.address, "--key", admin.key)
    project.connect(Claude, *remote).ask("Decide how long we keep the nightly backups.", BACKUPS)

    asked, answered = project.connect(Codex, *remote).ask(QUESTION, calls=[LOOK_UP])
    assert RULE in asked and BACKUPS in asked
    assert MASCOT not in asked and MASCOT in answered
    assert any(BACKUPS in hit["text"] for hit in admin.word_hits("Tallinn"))
