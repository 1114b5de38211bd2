import asyncio
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path
from unittest import mock

import pytest
from filelock import FileLock
from mcp import MCPError
from psycopg.conninfo import conninfo_to_dict, make_conninfo

import pgrecall
from pgrecall.database import schema
from pgrecall.remote import local_socket
from tests.mcp.clients import INITIALIZE, over_stdio
from tests.support import local_services
from tests.support.deployment import PGRECALL, Deployment, eventually

pytestmark = pytest.mark.anyio


async def test_two_clients_at_once_add_their_agent_and_index_without_a_server(deployment, tmp_path):
    log_path = tmp_path / "pgrecall/service.log"
    both_connected = asyncio.Barrier(2)

    async def converse(mode):
        async with over_stdio(deployment, "--agent", "codex", mode=mode) as session:
            await both_connected.wait()
            assert {"remember", "erase_scope"} & (await session.tools()).keys() == {"remember"}
            turns = [{"speaker": "Mira", "text": f"Kayak {n} is {mode}."} for n in range(70)]
            assert not (await session.call("save_conversation", path=mode, turns=turns))["indexed"]
            await both_connected.wait()
            await asyncio.to_thread(eventually, lambda: not deployment.sql("TABLE memory_private.pending_embeddings"))
            found = await session.call("search_memory", query="boat", top_k=200)
            return {(hit["notePath"], hit["source"]) for hit in found["hits"]}

    seen = await asyncio.gather(converse("auto"), converse("legacy"))
    assert len(local_services.running_for(tmp_path)) == 1
    assert seen == [{("auto", "codex"), ("legacy", "codex")}] * 2
    assert log_path.read_text().count("Added the agent codex") == 1
    assert "Kayak" not in log_path.read_text()
    local_services.end_for(tmp_path)
    logged = deployment.sql("SELECT agent, operation FROM memory.reads GROUP BY agent, operation, at")
    assert logged == [("codex", "search_memory")] * 2


async def test_a_key_is_checked_and_counted_on_every_call(deployment):
    key = await asyncio.to_thread(deployment.add_agent, "reader", reads=["global"])
    async with over_stdio(deployment, key=key, agent="operator", embedding="none", rate_limit=2) as session:
        assert (await session.call("remember", statement="x"))["error"] == "forbidden"
        assert (await session.call("search_memory", query="x"))["error"] == "semantic-unavailable"
        assert (await session.call("memory_status"))["error"] == "rate-limited"
        deployment.sql("SELECT memory_private.replace_key('reader', NULL)")
        assert (await session.call("memory_status"))["error"] == "unauthenticated"


async def test_it_outlasts_an_unready_database_and_never_revives_an_agent(empty_database):
    async with over_stdio(empty_database, "--agent", "gone", key="outranked", embedding="none") as session:
        with pytest.raises(MCPError, match="pgrecall migrate"):
            await session.tools()
        schema.migrate(empty_database.url)
        await asyncio.to_thread(empty_database.add_agent, "gone")
        empty_database.sql("SELECT memory_private.replace_key('gone', NULL)")
        with pytest.raises(MCPError, match="gone, or it was revoked"):
            await session.tools()
    assert empty_database.sql("SELECT revoked FROM memory_private.agent_rights WHERE name = 'gone'") == [(True,)]


def test_a_first_run_answers_and_exits_while_postgres_is_still_being_set_up(tmp_path):
    environment = Deployment(data_dir=tmp_path, agent="claude", list_timeout=None).environment()
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    # The setup waits for this lock, as it would for a slow download.
    with (
        FileLock(tmp_path / "postgres.lock"),
        subprocess.Popen([*PGRECALL, "mcp"], env=environment, text=True, **pipes) as process,
    ):

        def ask(message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline()) if "id" in message else None

        try:
            assert ask(INITIALIZE)["result"]["protocolVersion"] == "2025-03-26"
            ask({"method": "notifications/initialized"})
            assert "error" in ask({"id": "hush-hush", "method": "tools/call", "params": "hush-hush"})
            tools = {tool["name"] for tool in ask({"id": 1, "method": "tools/list"})["result"]["tools"]}
            assert {"remember", "erase_scope"} & tools == {"remember"}
            output, log = process.communicate(timeout=300)
        finally:
            process.kill()
            local_services.end_for(tmp_path)
    assert (process.returncode, output) == (0, "")
    assert "hush-hush" not in log


async def test_only_sessions_with_the_same_settings_share_a_service(deployment, migrated_database, tmp_path):
    async def kayaks_after_saving_one(agent, url, **variables):
        with mock.patch.dict(os.environ, variables):
            async with over_stdio(Deployment(url), "--agent", agent, embedding="none") as session:
                await session.call("remember", statement=f"{agent} has a kayak.")
                return len((await session.call("search_text", query="kayak"))["hits"])

    with migrated_database() as other:
        first, second = (conninfo_to_dict(one.url) for one in (deployment, other))
        url = make_conninfo(**first | {"dbname": None})
        assert await kayaks_after_saving_one("ada", url, PGDATABASE=first["dbname"]) == 1
        assert await kayaks_after_saving_one("bob", url, PGDATABASE=second["dbname"]) == 1
        assert await kayaks_after_saving_one("cleo", url, PGDATABASE=first["dbname"]) == 2
        assert len(local_services.running_for(tmp_path)) == 2


async def test_a_session_outlives_its_service_which_an_upgrade_replaces(deployment, tmp_path, monkeypatch):
    installed = shutil.copytree(Path(pgrecall.__file__).parent, tmp_path / "service/pgrecall", symlinks=True)
    for folder in ("sql", "migrations"):
        (tmp_path / folder).symlink_to(Path(__file__).parents[2] / folder)
    monkeypatch.setenv("PYTHONPATH", str(installed.parent), prepend=os.pathsep)
    async with over_stdio(deployment, "--agent", "ada", embedding="none") as session:
        assert (await session.call("memory_status"))["ok"]
        os.kill(*local_services.running_for(tmp_path), signal.SIGKILL)
        await session.call("memory_status")  # It may reach the service as that dies.
        assert (await session.call("memory_status"))["ok"]
        (before,) = local_services.running_for(tmp_path)
        (installed / "http/mcp/lean.py").touch()
        assert (await session.call("memory_status"))["ok"]
        eventually(lambda: before not in local_services.running_for(tmp_path))
        (path,) = local_socket.socket_folder().glob(f"{local_socket._digest(str(tmp_path))}.*")
        assert path.stat().st_mode & 0o077 == 0


async def test_a_service_that_cannot_start_says_why(deployment):
    async with over_stdio(deployment, "--agent", "ada", pool_size="many") as session:
        with pytest.raises(MCPError, match="PGRECALL_POOL_SIZE"):
            await session.tools()


def test_it_never_acts_as_the_operator_unasked():
    assert "--agent NAME or --key KEY" in Deployment().run("mcp", succeeds=False).stderr
