"""What `pgrecall mcp` answers itself, and what it carries to a service."""

import json
import socket
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import SimpleQueue

import psycopg
import pytest
from filelock import FileLock

from pgrecall.access.identity import Key
from pgrecall.cli import mcp
from pgrecall.http.mcp.server import listing_source
from pgrecall.http.mcp.stdio_proxy import listing
from tests.mcp.clients import INITIALIZE, over_http, over_stdio, stdio_environment
from tests.support import local_services
from tests.support.deployment import PGRECALL, Deployment, eventually, unique

ENVELOPE = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}


class Process:
    def __init__(self, popen):
        self.popen, self.meta = popen, {}

    def send(self, method, request_id=None, **params):
        message = {"jsonrpc": "2.0", "method": method, "params": params | self.meta}
        self.write(json.dumps(message | ({} if request_id is None else {"id": request_id})))

    def write(self, line):
        print(line, file=self.popen.stdin, flush=True)

    def receive(self):
        return json.loads(self.popen.stdout.readline())

    def ask(self, method, **params):
        self.send(method, method, **params)
        reply = self.receive()
        assert reply["id"] == method
        return reply

    def initialize(self):
        assert self.ask("initialize", **INITIALIZE["params"])["result"]["capabilities"]["tools"]["listChanged"]
        self.send("notifications/initialized")

    def risky_tools(self):
        names = {tool["name"] for tool in self.ask("tools/list")["result"]["tools"]}
        assert "search_memory" in names
        return names & {"remember", "erase_scope"}

    def call(self, tool, **arguments):
        return self.ask("tools/call", name=tool, arguments=arguments)["result"]["structuredContent"]


@contextmanager
def started(deployment, *flags, command=PGRECALL, **settings):
    pipes, environment = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE), stdio_environment(deployment, **settings)
    with subprocess.Popen([*command, "mcp", *map(str, flags)], env=environment, text=True, **pipes) as popen:
        try:
            yield Process(popen)
        finally:
            popen.kill()


# Importing a large library never ends.
WITHOUT_LIBRARIES = [
    PGRECALL[0],
    "-c",
    """
import runpy, sys, threading
LARGE = {"asyncio", "filelock", "httpx", "mcp", "numpy", "psycopg", "pydantic", "rich", "sqlalchemy"}
sys.addaudithook(lambda event, about: event == "import" and about[0] in LARGE and threading.Event().wait())
threading.Timer(120, __import__("os")._exit, [1]).start()
runpy.run_module("pgrecall", run_name="__main__")
""",
]


def test_the_generated_list_has_not_drifted():
    assert listing.FILE.read_text("utf-8") == listing_source(), "Run `make client`."


UNUSUAL_RIGHTS = [({"reads": ["global"]}, set()), ({"writes": ["global"], "erase": True}, {"remember", "erase_scope"})]


def test_an_agents_own_tools_are_listed_with_no_large_library(service):
    for rights, tools in UNUSUAL_RIGHTS:
        agent = service.agent(**rights)
        # PGRECALL_URL may have been exported for `import`, and is not read.
        settings = {"key": agent.key, "embedding": "none", "url": "unused"}
        for flags in (["--agent", agent.name], [], ["--url", service.address]):
            with started(service.deployment, *flags, command=WITHOUT_LIBRARIES, **settings) as process:
                assert process.ask("server/discover", _meta=ENVELOPE)["result"]["supportedVersions"] == ["2026-07-28"]
                process.initialize()
                assert process.risky_tools() == tools


def test_the_ordinary_tools_are_listed_where_nothing_answers(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent, FileLock(tmp_path / "postgres.lock"):
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        for settings in ({}, {"database_url": f"postgresql://{address}/x"}, {"url": f"http://{address}"}):
            deployment = Deployment(data_dir=tmp_path, key="pgr_x", list_timeout=0.01, **settings)
            with started(deployment, command=WITHOUT_LIBRARIES) as process:
                process.initialize()
                assert process.risky_tools() == {"remember"}
        local_services.end_for(tmp_path)


@pytest.mark.parametrize(("rights", "tools"), UNUSUAL_RIGHTS)
def test_a_cold_start_lists_the_default_tools_and_then_corrects_them(service, rights, tools):
    with started(service.deployment, key=service.agent(**rights).key, embedding="none", list_timeout=None) as process:
        process.initialize()
        assert process.risky_tools() == {"remember"}
        assert process.receive()["method"] == "notifications/tools/list_changed"
        assert process.risky_tools() == tools


def test_a_list_made_while_the_database_stalled_is_corrected_and_an_early_call_is_answered(deployment):
    key = deployment.add_agent("reader", reads=["global"])
    with psycopg.connect(deployment.url) as blocker:
        blocker.execute("LOCK memory_private.agents")
        with started(deployment, key=key, embedding="none", list_timeout=0.01) as process:
            process.meta = {"_meta": ENVELOPE}
            process.send("subscriptions/listen", "changes", notifications={"toolsListChanged": True})
            assert process.receive()["params"]["notifications"] == {"toolsListChanged": True}
            assert process.risky_tools() == {"remember"}
            process.send("tools/call", 1, name="memory_status")
            blocker.rollback()
            called, changed = sorted((process.receive(), process.receive()), key=lambda message: "method" in message)
            assert called["result"]["structuredContent"]["ok"]
            assert changed["method"] == "notifications/tools/list_changed"
            assert changed["params"]["_meta"] == {"io.modelcontextprotocol/subscriptionId": "changes"}
            assert process.risky_tools() == set()
            process.send("tools/call", 2, name="memory_status")
            last, _ = process.popen.communicate()
    assert (process.popen.returncode, json.loads(last)["id"]) == (0, 2)


@pytest.mark.anyio
@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_saved_connection_reaches_a_service_with_its_scope(service, ada, scope, tmp_path, mode):
    settings = {"PGRECALL_URL": f"{service.address}/", "PGRECALL_KEY": ada.key}
    file = tmp_path / "connection.json"
    file.write_text(
        json.dumps({"client": "codex", "root": "/", "scope": scope, "capture": False, "settings": settings})
    )
    flags = ("--lean", "--scope", scope, "--connection", str(file))
    async with (
        over_stdio(Deployment("postgresql:///inherited?host=/nowhere"), *flags, mode=mode, key="inherited") as session,
        over_http(service, ada.key, mode, lean="true", scope=scope) as direct,
    ):
        assert await session.tools() == await direct.tools()
        await session.text("remember", statement="Zoë's kayak is in the shed.")
        assert "Zoë's kayak" in await direct.text("search_memory", query="kayak")
        assert (await session.call("kayak\r\n☃"))["error"] == "not-found"


def test_a_service_that_refuses_the_key_is_quoted(service):
    with started(Deployment(), "--url", service.address, key=unique("pgr_")) as process:
        process.initialize()
        assert "key is unknown" in process.ask("tools/list")["error"]["message"]
        assert process.call("memory_status")["error"] == "unauthenticated"


def test_an_exported_url_does_not_take_the_place_of_the_local_database(service, ada, tmp_path):
    # The local database's setup waits for this lock.
    with FileLock(tmp_path / "postgres.lock"), started(Deployment(), url=service.address, key=ada.key) as process:
        process.initialize()
        process.send("tools/list", 1)
        eventually(lambda: local_services.running_for(tmp_path))
        local_services.end_for(tmp_path)
        assert "erase_scope" not in {tool["name"] for tool in process.receive()["result"]["tools"]}


@contextmanager
def gateway(service):
    """Gives each call the next of its `answers`, and waits for one. None passes the call on to the service."""
    answers, arrivals = SimpleQueue(), SimpleQueue()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            arrivals.put(self.path)
            if (answer := answers.get()) == "hang up":
                return
            if answer is None:
                response = service.http.post(self.path, content=body, headers=dict(self.headers))
                answer = response.status_code, response.content
            self.send_response(answer[0])
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(answer[1])

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", answers, arrivals
        server.shutdown()


def test_calls_to_a_service_overlap_and_each_failure_ends_only_its_own(service):
    reader = service.agent(reads=["global"])
    with gateway(service) as (url, answers, arrivals), started(Deployment(), "--url", url, key=reader.key) as process:
        process.initialize()
        answers.put((502, b"<html>Bad Gateway</html>"))
        assert process.risky_tools() == {"remember"}
        assert arrivals.get() == "/mcp?lean=false&timezone=Pacific%2FKiritimati"
        failures = {"hang up": "cannot be reached", (302, b""): "not followed", (200, b"<html>"): "not as pgrecall"}
        for answer, cause in failures.items():
            answers.put(answer)
            assert cause in process.call("memory_status")["message"]
            arrivals.get()
        for request_id in (1, 2):
            process.send("tools/call", request_id, name="memory_status")
            arrivals.get()
        for _ in (1, 2, "checking the list again"):
            answers.put(None)
        received = {message.get("id") or message["method"] for message in [process.receive() for _ in range(3)]}
        assert received == {1, 2, "notifications/tools/list_changed"}


def test_a_cancelled_call_gets_no_reply(service, ada):
    with gateway(service) as (url, answers, arrivals), started(Deployment(), "--url", url, key=ada.key) as process:
        process.initialize()
        process.send("tools/call", "cancelled", name="memory_status")
        arrivals.get()
        process.send("notifications/cancelled", requestId="cancelled")
        process.ask("ping")
        for _ in range(2):
            answers.put(None)
        assert process.call("memory_status")["ok"]
        assert process.popen.communicate() == ("", None)


PING = {"jsonrpc": "2.0", "id": 7, "method": "ping"}


def test_what_is_not_a_request_gets_json_rpcs_error():
    codes = {
        '{"jsonrpc": "2.0", "id": 7, "method"': (None, -32700),
        "[" * 100_000: (None, -32700),
        "7": (None, -32600),
        "[]": (None, -32600),
        "{}": (None, -32600),
        json.dumps([PING]): (None, -32600),  # This version has no batches.
        json.dumps(PING | {"id": None}): (None, -32600),
        json.dumps(PING | {"id": [7]}): (None, -32600),
        json.dumps(PING | {"jsonrpc": "1.0"}): (7, -32600),
        json.dumps(PING | {"method": 1}): (7, -32600),
        json.dumps(PING | {"method": "initialize"}): (7, -32602),
    }
    with started(Deployment(), "--agent", "ada") as process:
        process.ask("initialize", **INITIALIZE["params"] | {"protocolVersion": "2025-06-18"})
        process.write('{"jsonrpc": "2.0", "id": 1, "result": {}}')
        for line, expected in codes.items():
            process.write(line)
            reply = process.receive()
            assert (reply["id"], reply["error"]["code"]) == expected


def test_a_batch_gets_one_array_in_the_version_that_has_batches(service, ada):
    call = PING | {"id": 8, "method": "tools/call", "params": {"name": "memory_status"}}
    notification = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    with started(Deployment(), "--url", service.address, key=ada.key) as process:
        process.initialize()
        process.write(json.dumps([notification]))
        process.write(json.dumps([PING, notification, call, "neither"]))
        pong, called, refused = process.receive()
        assert pong == {"jsonrpc": "2.0", "id": 7, "result": {}}
        assert (called["id"], called["result"]["structuredContent"]["agent"]) == (8, ada.name)
        assert (refused["id"], refused["error"]["code"]) == (None, -32600)
        assert process.popen.communicate() == ("", None)


def test_a_repository_that_is_not_connected_has_no_tools_and_starts_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    with started(Deployment(), "--lean", "--project", "codex") as process:
        assert "pgrecall connect" in process.ask("initialize", **INITIALIZE["params"])["result"]["instructions"]
        assert process.ask("tools/list")["result"] == {"tools": []}
        assert process.call("remember", statement="x")["hint"] == "pgrecall connect"
        assert not local_services.running_for(tmp_path)


@pytest.mark.parametrize("url", ["http://mcp", "http://mcp/", "http://mcp/mcp"])
def test_a_host_may_be_named_mcp(url):
    assert mcp._endpoint(Key("k"), url, scope=None).url == "http://mcp"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--url", "http://127.0.0.1", "--agent", "codex"], "by its key"),
        (["--url", "memory.example.com", "--key", "k"], "should look like"),
        (["--url", "http://ada:secret@127.0.0.1", "--key", "k"], "no password"),
        (["--url", "http://127.0.0.1", "--key", "two\nlines"], "not a key"),
        (["--connection", "/nowhere/connection.json"], "pgrecall connect"),
    ],
)
def test_bad_flags_are_refused_at_once(flags, cause):
    assert cause in Deployment().run("mcp", *flags, succeeds=False).stderr
