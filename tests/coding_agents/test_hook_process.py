"""A hook never gets in the way."""

import json
import os
import socket
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest

from tests.support.deployment import eventually, unique
from tests.support.hooks import Hook
from tests.support.loopback import LoopbackServer

SAVED = {"outcome": "saved", "turns": 1}


class Recorder(LoopbackServer):
    def __init__(self, failing=None):
        self.asked, self._failing, self.is_down, self.turns = {}, failing, False, []

    def answer(self, path, _headers, body):
        if self.is_down:
            return 502, {}
        self.asked[path] = body
        self.turns += [turn["text"] for each in body.get("records", ()) for turn in each["arguments"]["turns"]]
        if self._failing and (path == "/v1/recall_unasked") == (self._failing == "recall"):
            return 403, {"ok": False, "error": "forbidden", "message": "No."}
        return 200, {"ok": True, "text": "Something.", "ids": ["a"], "passages": ["a:1"], "results": [SAVED]}


@contextmanager
def raw_server(respond):
    with socket.create_server(("127.0.0.1", 0)) as listener:

        def serve():
            with suppress(OSError), listener.accept()[0] as connection:
                connection.recv(65536)
                respond(connection)

        threading.Thread(target=serve, daemon=True).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"


@pytest.mark.parametrize(
    ("client", "prompt", "query"),
    [
        ("claude", "?!", None),
        ("claude", "/compact", None),
        ("claude", "/review the ferry\0 code\ud83d", "the ferry\ufffd code\ufffd"),
        ("claude", "/etc/hosts is wrong", "/etc/hosts is wrong"),
        ("gemini", "<hook_context>a</hook_context>\n\nRead @a\n--- Content from referenced files ---\nb", "Read @a"),
    ],
)
def test_what_is_searched_for(tmp_path, client, prompt, query):
    with Recorder() as server:
        Hook(tmp_path, client=client, url=server.origin).prompt(prompt)
    assert server.asked.get("/v1/recall_unasked", {}).get("query") == query


def test_a_long_prompt_is_masked_and_sent_by_its_ends(tmp_path):
    token = "ghp_" + "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8cF0hJ2lM4"
    with Recorder() as server:
        Hook(tmp_path, url=server.origin).prompt(f"With {token} I get:\n" + "a line of the log\n" * 12_000 + "Why?")
    query = server.asked["/v1/recall_unasked"]["query"]
    assert (query[:5], query[-4:], token[8:] in query, len(query)) == ("With ", "Why?", False, 1999)


@pytest.mark.parametrize(
    ("flags", "event", "cause"),
    [
        ([], b"", "not JSON"),
        ([], b"[]", "not a JSON object"),
        ([], b'{"hook_event_name": "Notification"}', "hook_event_name"),
        ([], b'{"hook_event_name": "Stop", "session_id": 1}', "session_id"),
        (["--scope", "a b"], b"{}", "not one scope"),
        (["--scope"], b"{}", "requires argument"),
        (["--nonsense"], b"{}", "--nonsense"),
        (["--connection", "missing.json"], b'{"hook_event_name": "Stop", "session_id": "1"}', "missing or damaged"),
    ],
)
def test_a_wrong_command_or_event_is_only_noted(tmp_path, flags, event, cause):
    hook = Hook(tmp_path, *flags)
    assert hook.send(event) is None
    outcome = hook.outcome("event")
    assert (outcome["ok"], outcome["remedy"], cause in outcome["detail"]) == (False, "pgrecall connect claude", True)


def test_input_that_never_ends_meets_the_deadline(tmp_path):
    hook = Hook(tmp_path, hook_timeout=0.1)
    with subprocess.Popen(hook.command, stdin=subprocess.PIPE, env=hook.environment) as process:
        assert process.wait() == 0
    assert "did not end" in hook.outcome("event")["detail"]


def test_a_server_that_drips_meets_the_deadline(tmp_path):
    def drip(connection):
        connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 100000\r\n\r\n")
        while connection.send(b" "):
            time.sleep(0.05)

    with raw_server(drip) as url:
        hook = Hook(tmp_path, url=url, hook_timeout=1)
        assert hook.start() is None
    assert "did not answer" in hook.outcome("recall")["detail"]


def test_a_redirect_is_not_followed(tmp_path):
    with Recorder() as elsewhere:
        moved = f"HTTP/1.1 307 Moved\r\nLocation: {elsewhere.origin}\r\nContent-Length: 0\r\n\r\n".encode()
        with raw_server(lambda connection: (connection.sendall(moved), connection.recv(65536))) as url:
            hook = Hook(tmp_path, url=url, key="pgr_secret")
            assert hook.start() is None
    assert (elsewhere.asked, "307" in hook.outcome("recall")["detail"]) == ({}, True)


def test_a_password_in_the_url_is_refused_and_not_noted(tmp_path):
    with Recorder() as server:
        hook = Hook(tmp_path, url=server.origin.replace("//", "//ada:sesame@"))
        assert hook.start() is None
    detail = hook.outcome("recall")["detail"]
    assert (server.asked, "no password" in detail, "sesame" in detail) == ({}, True, False)


def test_a_service_that_is_down_is_noted(tmp_path):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        hook = Hook(tmp_path, url=f"http://127.0.0.1:{unanswered.getsockname()[1]}")
        assert hook.start() is None
    assert hook.outcome("recall")["remedy"] == "pgrecall serve"


@pytest.mark.parametrize("client", ["claude", "cursor"])
def test_the_user_is_told_once_of_each_outage_and_nothing_is_lost(tmp_path, client):
    with Recorder() as server:
        hook = Hook(tmp_path, "--capture", client=client, url=server.origin)
        server.is_down = True
        hook.start()
        assert hook.prompt("Where is the kayak?") is None
        (warning,) = hook.warnings
        assert ("502" in warning, "wait on disk" in warning, "\n" in warning) == (True, True, False)
        assert "waiting on disk: 1" in hook.outcome("capture")["detail"]

        server.is_down = False
        assert "Something." in hook.prompt("yes")  # The briefing that the start could not give.
        assert server.turns == ["Where is the kayak?", "yes"]
        server.is_down = True
        hook.prompt("And the paddle?")
        assert hook.warnings == [warning] * 2


def test_hooks_that_run_together_send_each_turn_once(tmp_path):
    with Recorder() as server, ThreadPoolExecutor() as pool:
        hooks = [Hook(tmp_path, "--capture", url=server.origin) for _ in range(3)]
        for server.is_down in (True, False):
            list(pool.map(lambda hook: hook.prompt(f"{server.is_down} {hook.conversation}"), hooks))
    assert [turn.split()[0] for turn in server.turns] == ["True"] * 3 + ["False"] * 3
    assert len(set(server.turns)) == 6


def test_a_clone_that_is_not_connected_sends_nothing(tmp_path):
    with Recorder() as server:
        hook = Hook(tmp_path, "--project", url=server.origin)
        hook.environment |= {"XDG_CONFIG_HOME": str(tmp_path), "CLAUDE_PROJECT_DIR": str(tmp_path)}
        assert (hook.start(), hook.prompt("Where is the kayak?")) == (None, None)
    (warning,) = hook.warnings
    assert ("pgrecall connect" in warning, server.asked, list(tmp_path.rglob("*.json"))) == (True, {}, [])


@pytest.mark.parametrize("name", ["sessionStart", "beforeSubmitPrompt", "stop"])
def test_cursors_events_at_claude_codes_hook_are_ignored(tmp_path, name):
    hook = Hook(tmp_path, "--project")
    assert (hook.send(hook.event(name, prompt="Where is the kayak?")), list(tmp_path.iterdir())) == (None, [])


@pytest.mark.parametrize("failing", ["recall", "capture"])
def test_recall_and_capture_fail_apart(tmp_path, failing):
    with Recorder(failing) as server:
        hook = Hook(tmp_path, "--capture", url=server.origin)
        assert bool(hook.prompt("Where is the kayak?")) == (failing == "capture")
    assert len(server.asked) == 2
    assert "agent grant" in hook.outcome(failing)["remedy"]


def test_what_could_not_be_printed_was_not_shown(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    with Recorder() as server, os.fdopen(writer) as unread:
        hook = Hook(tmp_path, url=server.origin)
        event = hook.event("UserPromptSubmit", prompt="Where is the kayak?")
        subprocess.run(hook.command, input=event, stdout=unread, env=hook.environment, check=True)
        hook.send(event)
    assert server.asked["/v1/recall_unasked"]["shown"] == []


def test_it_imports_no_large_library(tmp_path):
    with Recorder() as server:
        hook = Hook(tmp_path, "--capture", url=server.origin)
        spy = "import os, sys; end = os._exit; os._exit = lambda _: (print('', *sys.modules, flush=True), end(0)); "
        hook.command[1:3] = ["-c", spy + "from pgrecall.__main__ import main; main()"]
        event = hook.event("UserPromptSubmit", prompt="Where is the kayak?")
        imported = subprocess.check_output(hook.command, input=event, env=hook.environment).decode().split()
    assert "pgrecall.coding_agents.capture" in imported
    assert {"asyncio", "click", "httpx", "numpy", "psycopg", "pydantic", "rich", "sqlalchemy"}.isdisjoint(imported)
    assert {"argparse", "email", "ssl", "tempfile"}.isdisjoint(imported)


def test_hooks_share_one_private_service_until_db_stop(deployment, tmp_path, forked_starts):
    home, scope = tmp_path / ("long" * 30), unique("project:")
    deployment.settings |= {"data_dir": home, "embedding": "none"}
    deployment.run("remember", "The kayak is in the shed.", "--scope", scope)
    hooks = [Hook(home, "--scope", scope, client=client, **deployment.settings) for client in ("claude", "codex")]

    def connections():
        ((count,),) = deployment.sql(
            "SELECT count(*) - 1 FROM pg_stat_activity WHERE datname = current_database() AND usename IS NOT NULL"
        )
        return count

    try:
        with ThreadPoolExecutor() as pool:
            assert all("in the shed" in briefing for briefing in pool.map(Hook.start, hooks))
        (log,) = home.rglob("service.log")
        assert log.read_text().count(f"may write {scope}.") == 2
        agents = json.loads(deployment.run("agent", "list", "--json").stdout)["agents"]
        assert [(each["write"], each["read"]) for each in agents if not each["admin"]] == [([scope], ["global"])] * 2
    finally:
        deployment.run("db", "stop")
    eventually(lambda: not connections())
