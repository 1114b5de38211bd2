import pytest

from tests.support import local_services


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def own_local_service(tmp_path, monkeypatch, forked_starts):
    """`clients.stdio_environment` takes this folder for the data folder too."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    yield
    local_services.end_for(tmp_path)
