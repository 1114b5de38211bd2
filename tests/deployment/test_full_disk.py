"""The local database on a small file system of its own, which fills up."""

import os
import shutil
import subprocess
from contextlib import suppress

import psycopg
import pytest

from pgrecall.database.local import LocalServer
from pgrecall.errors import DatabaseUnavailable
from pgrecall.remote.endpoint import Endpoint
from tests.support import local_services
from tests.support.deployment import Deployment, eventually


@pytest.fixture
def disk(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    (disk := tmp_path / "disk").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", disk], capture_output=True).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    yield disk
    local_services.end_for(disk)
    LocalServer(disk).stop()
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_serve_and_the_local_service_each_restart_the_database_once_space_is_freed(disk, monkeypatch):
    server, filler = LocalServer(disk), disk / "filler"
    deployment = Deployment(data_dir=disk, embedding="none")
    deployment.url = deployment.run("db", "url").stdout.strip()
    key = deployment.add_agent("ada", writes=["global"])

    def outlasts_a_full_disk(endpoint, statement):
        endpoint.call("remember", {"statement": statement})
        filler.write_bytes(bytes(shutil.disk_usage(disk).free))
        assert shutil.disk_usage(disk).free == 0
        with suppress(psycopg.OperationalError):  # Postgres gives up when it cannot make its next WAL file.
            while True:
                deployment.sql("SELECT pg_logical_emit_message(true, 'fill', repeat('x', 8000000), true)")
        eventually(lambda: not server.running(), 30)
        filler.unlink()
        with suppress(DatabaseUnavailable):  # One call may meet the pool's dead connections.
            endpoint.call("memory_status", {})
        assert statement in str(endpoint.call("search_text", {"query": statement})["hits"])

    with deployment.serve() as running:
        outlasts_a_full_disk(Endpoint.at(running.address, key), "The kayak is in the shed.")
    monkeypatch.setattr(os, "environ", deployment.environment())
    outlasts_a_full_disk(Endpoint.local("ada"), "The paddle is in the hall.")
