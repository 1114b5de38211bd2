"""The guide and the examples, run against a scripted model on loopback."""

import io
import json
import re
import runpy
import sys
from pathlib import Path

import pytest

from pgrecall_client import Client, Unauthenticated, user_scope
from tests.support.deployment import unique
from tests.support.fake_chat import completion, fake_chat

ROOT = Path(__file__).parents[2]
SAID, ASKED = "I am vegetarian.", "What should I eat tonight?"


@pytest.fixture
def model(service, monkeypatch):
    with fake_chat() as server:
        server.answer = completion("Noted.")
        variables = {
            "PGRECALL_URL": service.address,
            "PGRECALL_KEY": service.agent(writes=["user:*"], erase=True).key,
            "OPENAI_BASE_URL": server.url,
            "OPENAI_API_KEY": "unused",
            "MODEL": "scripted",
            "OPENAI_AGENTS_DISABLE_TRACING": "1",
            "LANGSMITH_TRACING": "false",
            "LANGSMITH_TRACING_V2": "false",
        }
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def shown(model, monkeypatch):
    """Runs a program, and gives what its model was last sent."""

    def run(program, user, message):
        monkeypatch.setattr(sys, "argv", [str(program), user, message])
        monkeypatch.setattr(sys, "stdin", io.StringIO(message))
        runpy.run_path(str(program), run_name="__main__")
        return json.dumps(model.requests[-1].body["messages"])

    return run


def assert_remembers_each_user(shown, program, user):
    shown(program, user, SAID)
    assert SAID in shown(program, user, ASKED)
    assert SAID not in shown(program, unique("sam"), ASKED)


def python_in(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def test_the_clients_readme(model, capsys):
    exec("\n".join(python_in("client/README.md")), {})
    assert capsys.readouterr().out.startswith("Is vegetarian.\n")


def test_the_guide(service, shown, tmp_path, monkeypatch, capsys):
    app, *steps = python_in("docs/applications.md")
    (tmp_path / "chat.py").write_text(app)
    assert_remembers_each_user(shown, tmp_path / "chat.py", "mira")

    service.agent(name="devices", reads=["user:*"])
    monkeypatch.setenv("PGRECALL_ADMIN_KEY", service.agent(admin=True).key)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    exec("\n".join(steps), names := {})
    assert "peanuts" in (tmp_path / "mira.jsonl").read_text()
    printed = capsys.readouterr().out
    assert printed.count("Is allergic to peanuts.") == 3
    assert "Does not eat fish." in printed
    assert names["issued"].key not in f"{names['issued']} {names['issued']!r}"
    assert names["memory"].list_memories(scope="user:mira").items == []
    with pytest.raises(Unauthenticated):
        names["device"].memory_status()


def test_langgraph(shown):
    assert_remembers_each_user(shown, ROOT / "examples/langgraph_memory.py", unique("mira"))


def test_openai_agents(service, model, shown):
    def use_a_tool_then_answer(request):
        last = request.body["messages"][-1]
        if last["role"] == "tool":
            return completion("Noted.")
        name, arguments = (
            ("remember", {"statement": SAID}) if last["content"] == SAID else ("search_memory", {"query": ASKED})
        )
        call = {"id": "1", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        return completion(None, "tool_calls", tool_calls=[call])

    model.answer, user = use_a_tool_then_answer, unique("mira+") + "@example.com"
    assert_remembers_each_user(shown, ROOT / "examples/openai_agents_mcp.py", user)
    with Client(service.address, key=service.agent(user_scope(user)).key) as memory:
        assert [each.text for each in memory.iter_memories(scope=user_scope(user))] == [SAID]
