"""Two developers share one committed setup and one service."""

import json
import os
import pty
import shlex
import socket
import subprocess
import sys
import threading
import tomllib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest

from pgrecall.coding_agents import connections
from pgrecall.coding_agents.clients import CLIENTS
from pgrecall.coding_agents.setup import entries
from tests.support.deployment import unique

pytestmark = pytest.mark.usefixtures("forked_starts")
RULE = "Deploys go out on Tuesdays."


class Developer:
    def __init__(self, home):
        self.home, self.root = home, home / "backend"
        home.mkdir()
        (home / ".gitconfig").write_text(f"[user]\nname = Someone\nemail = {unique(home.name)}@example.com\n")
        self.environment = {
            "HOME": str(home),
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "PYTHONPATH": os.environ.get("PYTHONPATH", ""),
            "PGRECALL_DATA_DIR": str(home / "data"),
            "PGRECALL_HOOK_TIMEOUT": "300",
        }

    def run(self, line, *, at=None, succeeds=True, sent="", **variables):
        options = {"cwd": at or self.root, "env": self.environment | variables, "input": sent}
        done = subprocess.run(line, shell=True, capture_output=True, text=True, **options)
        assert (done.returncode == 0) == succeeds and "Traceback" not in done.stderr, done.stdout + done.stderr
        assert not (self.home / "data").exists(), "a local database was made"
        return done.stdout if succeeds else done.stdout + done.stderr

    def briefing(self, client="claude", at=None):
        hook = json.loads((self.root / entries.LAYOUTS[client].hooks_file).read_text())["hooks"]
        (entry,) = hook[CLIENTS[client].start_event]
        event = {"hook_event_name": CLIENTS[client].start_event, CLIENTS[client].conversation_key: unique("s")}
        return self.run(entry.get("hooks", [entry])[0]["command"], at=at, sent=json.dumps(event))

    def doctor(self, **options):
        return {check["check"]: check for check in json.loads(self.run("pgrecall doctor --json", **options))["checks"]}

    def connections(self):
        return [json.loads(file.read_text()) for file in sorted(self.home.rglob("pgrecall/connections/*"))]

    def scope(self):
        return tomllib.loads((self.root / ".pgrecall.toml").read_text())["scope"]


@pytest.fixture
def admin(service):
    return service.agent(admin=True)


@pytest.fixture
def ada(tmp_path, service, admin):
    """She has connected Claude Code to the team's service, and committed that."""
    ada = Developer(tmp_path / "ada")
    ada.run(
        f"git init -q backend && git -C backend remote add origin git@example.com:{unique('o')}/backend", at=ada.home
    )
    ada.run(f"pgrecall connect claude --capture --url {service.address}", PGRECALL_KEY=admin.key)
    ada.run("git add . && git commit -qm Memory")
    service.agent(ada.scope()).entry(RULE, pinned=True)
    return ada


@pytest.fixture
def bob(tmp_path, ada):
    bob = Developer(tmp_path / "bob")
    bob.root = bob.home / "another name"
    bob.run(shlex.join(["git", "clone", "-q", str(ada.root), str(bob.root)]), at=bob.home)
    return bob


def test_a_teammate_connects_once_and_is_another_writer(ada, bob, admin, service):
    assert str(ada.home) not in ada.run("git show") and "pgr_" not in ada.run("git show")
    assert RULE not in bob.briefing()
    assert "pgrecall connect" in bob.run("pgrecall search deploys", succeeds=False)
    assert {check["remedy"] for check in bob.doctor(succeeds=False).values()} == {"pgrecall connect claude"}

    assert service.address in bob.run(f"pgrecall connect --key {admin.key}")
    assert bob.run("git status --short") == ""
    assert RULE in bob.briefing()
    assert [saved["capture"] for saved in ada.connections() + bob.connections()] == [True, False]
    ada.run("pgrecall remember --subject api --predicate port --object 8080")
    bob.run("pgrecall remember --subject api --predicate port --object 9090")
    assert f"conflict · {ada.scope()}" in ada.run("pgrecall review")

    bob.run("pgrecall connect --remove")
    assert (bob.connections(), bob.run("git status --short")) == ([], "")


def test_no_key_and_no_prompt_goes_to_a_url_that_a_commit_chose(ada, admin, service):
    with socket.create_server(("127.0.0.1", 0)) as other:
        other.setblocking(False)
        url, file = f"http://127.0.0.1:{other.getsockname()[1]}", ada.root / ".pgrecall.toml"
        file.write_text(file.read_text().replace(service.address, url))
        assert RULE not in ada.briefing()
        ada.run("pgrecall remember secret", succeeds=False)
        ada.doctor(succeeds=False)
        for exported in ({}, {"PGRECALL_URL": service.address}):
            for line in ("pgrecall connect", f"pgrecall connect --key {admin.key}"):
                assert f"--url {url}" in ada.run(line, succeeds=False, PGRECALL_KEY=admin.key, **exported)
        said = ada.run(f"pgrecall connect --url {url}", succeeds=False, PGRECALL_KEY=admin.key, **exported)
        assert f"{url} needs a key" in said
        ada.run("pgrecall connect --remove")
        assert f"{url} needs a key" in ada.run("pgrecall connect", succeeds=False, PGRECALL_KEY=admin.key)
        with pytest.raises(BlockingIOError):
            other.accept()


def test_a_scope_that_a_commit_chose_is_not_followed_and_a_projects_key_reads_no_other(ada, admin, service):
    other = ada.home / "work/backend"
    ada.run(f"git init -q {other} && git -C {other} remote add origin git@example.com:{unique('o')}/backend")
    ada.run(f"pgrecall connect claude --url {service.address} --key {admin.key}", at=other)
    assert RULE not in ada.briefing(at=other)
    assert "may not read" in ada.run(f"pgrecall list --scope {ada.scope()}", at=other, succeeds=False)

    (other / ".pgrecall.toml").write_text((ada.root / ".pgrecall.toml").read_text())
    assert "pgrecall connect" in ada.run("pgrecall list", at=other, succeeds=False)
    assert f"--scope {ada.scope()}" in ada.run(f"pgrecall connect --key {admin.key}", at=other, succeeds=False)
    assert "may not write" in ada.run(f"pgrecall connect --scope {ada.scope()}", at=other, succeeds=False)

    (ada.root / ".pgrecall.toml").write_text(f"url = '{service.address}/'  # Ours\nscope = '{ada.scope()}'\n")
    assert RULE in ada.briefing()


def test_a_mistake_in_the_committed_file_is_named_and_not_followed(ada):
    file = ada.root / ".pgrecall.toml"
    correct = file.read_text()
    file.write_text(correct.replace("url =", "ulr ="))
    assert "'ulr'" in ada.run("pgrecall connect", succeeds=False)
    assert "'ulr'" in ada.briefing()
    assert ada.run("pgrecall mcp --lean --project claude") == ""

    file.write_bytes(correct.replace("\n", "\r\n").encode("utf-8-sig"))
    assert RULE in ada.briefing()
    assert "Last event" not in ada.doctor()


def test_an_exported_url_does_not_move_a_project_that_names_no_service(bob, service):
    (bob.root / ".pgrecall.toml").write_text('scope = "project:private"\n')
    said = bob.run("pgrecall connect --dry-run", PGRECALL_URL=service.address)
    assert "your own database" in said and ".pgrecall.toml" not in said


def test_capture_stops_even_if_the_service_refuses_the_key(ada):
    said = ada.run("pgrecall connect --no-capture --key pgr_unknown", succeeds=False)
    assert "Capture is now off" in said and "whoever runs that service" in said
    assert [saved["capture"] for saved in ada.connections()] == [False]


def test_a_client_that_shared_a_key_can_get_an_agent_of_its_own(ada, admin):
    assert ".claude." in ada.run("pgrecall connect codex")
    ada.run(f"pgrecall connect codex --key {admin.key}")
    assert [saved["settings"]["PGRECALL_AGENT"].split(".")[1] for saved in ada.connections()] == ["claude", "codex"]


def test_at_a_terminal_the_url_is_shown_and_may_be_refused(bob, admin, service):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"n\n")
    said = bob.run(f"pgrecall connect --key {admin.key} <{os.ttyname(terminal)}", succeeds=False)
    os.close(keyboard)
    os.close(terminal)
    assert service.address in said and "Connect to it?" in said
    assert bob.connections() == []


def test_behind_a_proxy_connect_doctor_and_hooks_all_pass(bob, admin, service):
    class Proxy(BaseHTTPRequestHandler):
        def do_POST(self):
            url = self.path.replace("http://memory.test", service.address)
            headers = {name: value for name, value in self.headers.items() if name != "Host"}
            body = self.rfile.read(int(self.headers["Content-Length"]))
            reply = httpx.post(url, content=body, headers=headers, timeout=300, trust_env=False)
            self.send_response(reply.status_code)
            self.end_headers()
            self.wfile.write(reply.content)

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        bob.environment["HTTP_PROXY"] = f"http://127.0.0.1:{proxy.server_port}"
        bob.run(f"pgrecall connect --url http://memory.test --key {admin.key}")
        assert RULE in bob.briefing()
        assert bob.doctor()["Service"]["state"] == "ok"
        proxy.shutdown()
    found = bob.doctor(succeeds=False)["Service"]
    assert (found["state"], found["remedy"]) == ("failed", None)


def test_worktrees_subfolders_and_second_clients_inherit(ada):
    fix, deep = ada.home / "fix", ada.root / "src/deep"
    deep.mkdir(parents=True)
    ada.run(f"git worktree add -q {fix}")
    assert RULE in ada.briefing(at=deep)
    assert ada.doctor()["Last recall"]["state"] == "ok"
    found = ada.doctor(at=fix)
    assert (found["Settings"]["state"], found["Last recall"]["state"]) == ("ok", "warning")
    assert RULE in ada.briefing(at=fix)

    ada.run("pgrecall connect claude && pgrecall connect codex", at=fix)
    assert [(saved["root"], saved["capture"]) for saved in ada.connections()] == [
        (str(ada.root), True),
        (str(ada.root), False),
    ]
    assert RULE in ada.briefing("codex", at=fix)
    (ada.root / ".codex/hooks.json").unlink()
    assert f"{ada.root}/.codex/hooks.json" in ada.run("pgrecall doctor", at=fix, succeeds=False)

    ada.run("pgrecall connect gemini", at=deep)
    assert (deep / ".gemini/settings.json").read_text() == (ada.root / ".gemini/settings.json").read_text()
    ada.run("pgrecall connect claude --no-capture")
    assert not ada.connections()[0]["capture"]


def test_commands_use_the_repositorys_scope_and_service(ada, service):
    (ada.root / "kayak.md").write_text("The kayak is in the garage.")
    assert ada.scope() in ada.run("pgrecall import kayak.md")
    assert "garage" in ada.run("pgrecall search where is the kayak")
    assert "garage" in ada.run("pgrecall search --text kayak")
    saved = json.loads(ada.run("pgrecall remember --json Paddles are in the shed."))["id"]
    assert "Paddles" in ada.run("pgrecall list") and "Paddles" in ada.run(f"pgrecall show {saved}")
    ada.run(f"pgrecall pin {saved} && pgrecall retire {saved} && pgrecall restore {saved}")
    assert ada.scope() in ada.run("pgrecall status") and ada.scope() in ada.run("pgrecall configure")
    assert ada.run("pgrecall console").startswith(service.address)
    assert "PGRECALL_DATABASE_URL" in ada.run("pgrecall export", succeeds=False)
    assert "--agent" in ada.run("pgrecall list --agent operator", succeeds=False)
    assert "Paddles" in ada.run("pgrecall list --agent operator", PGRECALL_DATABASE_URL=service.deployment.url)


def test_what_release_0_2_0_wrote_still_works_and_keeps_its_memory(tmp_path, service, admin):
    ada, scope = Developer(tmp_path / "ada"), f"project:{unique('crane')}"
    ada.root, agent = ada.home / "crane", service.agent(scope)
    ada.environment["XDG_CONFIG_HOME"] = str(ada.home / ".config")
    agent.entry(RULE, pinned=True)
    made = Path(__file__).with_name("made-by-0.2.0.json").read_text()
    for old, new in {
        "/home/ada/bin": str(Path(sys.executable).parent),
        "/home/ada": str(ada.home),
        connections.path_of("", Path("/home/ada/crane")).name: connections.path_of("", ada.root).name,
        "project:crane": scope,
        "https://memory.example.com": service.address,
        "KEY_OF_ADA": agent.key,
    }.items():
        made = made.replace(old, new)
    for name, text in json.loads(made).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    ada.run("git init -q && git remote add origin git@example.com:harbour/crane && git add . && git commit -qm Old")

    assert all(RULE in ada.briefing(client) for client in CLIENTS)
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "get_context", "arguments": {}}}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    sent = "".join(
        f"{json.dumps(each)}\n" for each in (call | {"id": 0, "method": "initialize", "params": hello}, call)
    )
    assert RULE in ada.run(shlex.join(entries.server_command("codex", ada.root)), sent=sent)
    assert RULE in ada.run("pgrecall list")
    assert ada.doctor()["Settings"]["state"] == "warning"

    bob = Developer(tmp_path / "bob")
    bob.run(f"git clone -q {ada.root} backend", at=bob.home)
    bob.run(f"pgrecall connect --url {service.address} --key {admin.key}")
    assert bob.scope() == scope

    ada.run("pgrecall connect && git add .")
    assert ada.run("git write-tree") == bob.run("git add . && git write-tree")
    ada.run("git grep -e required -e connection", succeeds=False)
    assert RULE in ada.briefing("codex") and RULE in ada.run(
        shlex.join(entries.server_command("codex", ada.root)), sent=sent
    )
    assert all(saved["capture"] for saved in ada.connections())
