"""The local service ends by itself once nobody needs it, and callers start another only after an upgrade."""

import asyncio
import os
import signal
from types import SimpleNamespace

import pytest

from pgrecall.database.activity import Activity
from pgrecall.http import local_service
from pgrecall.remote import local_socket
from pgrecall.remote.local_socket import made_at


@pytest.mark.parametrize("cause", ["it is idle", "its data folder is removed"])
def test_it_gives_up_its_socket_and_ends(tmp_path, monkeypatch, cause):
    socket, signals = tmp_path / "socket", []
    (tmp_path / "postgres/cluster").mkdir(parents=True)
    (tmp_path / "postgres.wanted").touch()
    socket.touch()
    service = SimpleNamespace(settings=SimpleNamespace(database_url=None, data_dir=tmp_path), activity=Activity())
    monkeypatch.setattr(signal, "raise_signal", signals.append)
    monkeypatch.setattr(local_service, "_SECONDS_BETWEEN_CHECKS", 0)

    async def watch():
        ending = asyncio.gather(
            local_service._hold_socket_while_wanted(service, socket, made_at(socket)),
            local_service._end_without_socket(socket, made_at(socket)),
        )
        await asyncio.sleep(0.01)
        assert socket.exists()
        if cause == "it is idle":
            monkeypatch.setattr(local_service, "_IDLE_SECONDS", 0)
        else:
            (tmp_path / "postgres").rename(tmp_path / "removed")
        await ending

    asyncio.run(watch())
    assert (socket.exists(), signals) == (False, [signal.SIGTERM])


def test_changed_code_gets_a_new_service_and_compiled_code_does_not(tmp_path):
    module = tmp_path / "coding_agents/local_socket.py"
    module.parent.mkdir()
    module.touch()
    for path in (module, module.parent):
        os.utime(path, (1, 1))
    version = local_socket._code_changed_at(tmp_path)

    (module.parent / "__pycache__").mkdir()
    assert local_socket._code_changed_at(tmp_path) == version
    module.touch()
    assert local_socket._code_changed_at(tmp_path) != version
