import asyncio
from contextlib import aclosing

import pytest

from pgrecall.service import Service
from pgrecall.settings import Settings
from tests.distilling.scripts import DISTILLER, noting_each_turn
from tests.support.fake_chat import fake_chat


@pytest.fixture
def ada(ada, service):
    """Its scope is the only one that distils, and no distiller has run. The shared service has none of its own."""
    service.deployment.sql(
        f"""SET search_path = memory_private;
        UPDATE agents SET name = 'former' || id WHERE name = '{DISTILLER}';
        UPDATE chat_workers SET (model, failures, paused_until) = (DEFAULT, DEFAULT, DEFAULT);
        SELECT choose_settings(id, '{{}}', '{{distil}}') FROM scopes WHERE distil"""
    )
    assert ada.call("configure_scope", distil=True)["distil"]
    return ada


@pytest.fixture(scope="module")
def chat_server():
    with fake_chat() as server:
        yield server


@pytest.fixture
def chat(chat_server):
    chat_server.reset()
    chat_server.answer = noting_each_turn
    return chat_server


@pytest.fixture
def distilling(service, chat):
    """Runs some work with a Service that is new each time, as after a restart."""

    def run(work, url=service.deployment.url, **settings):
        async def main():
            settings.setdefault("distil_quiet_seconds", 0)
            configured = Settings(database_url=url, chat_model="scribe", chat_base_url=chat.url, **settings)
            async with aclosing(Service(configured, url)) as process:
                return await work(process.distiller)

        return runner.run(main())

    with asyncio.Runner() as runner:
        yield run


@pytest.fixture
def distil(distilling):
    """Distils until nothing is due."""

    async def drain(distiller):
        while await distiller.step():
            pass

    return lambda **settings: distilling(drain, **settings)
