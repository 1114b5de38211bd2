"""The service's pool of connections."""

import asyncio

from sqlalchemy import text

from pgrecall.database.engine import Database
from pgrecall.settings import Settings
from tests.support.deployment import eventually

PID = text("SELECT pg_backend_pid() FROM pg_sleep(:seconds)")
SLEEPERS = "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'"


def test_a_statement_that_is_cancelled_again_and_again_costs_only_its_own_connection(empty_database):
    """That is how anyio cancels an MCP call."""

    async def pids(database):
        return set(await asyncio.gather(*(database.value(PID, seconds=0.05) for _ in range(2))))

    async def check():
        database = Database(empty_database.url, Settings(database_url=empty_database.url, pool_size=2))
        while len(before := await pids(database)) < 2:
            pass
        statement = asyncio.create_task(database.value(PID, seconds=300))
        ((busy,),) = await asyncio.to_thread(eventually, lambda: empty_database.sql(SLEEPERS))
        while statement.cancel():
            await asyncio.sleep(0)
        assert await pids(database) & before == before - {busy}
        await database.close()

    asyncio.run(check())


def test_reads_keep_their_connection_however_busy_the_others_are(empty_database):
    async def check():
        database = Database(empty_database.url, Settings(database_url=empty_database.url, pool_size=5))
        reader = await database.for_reads().value(PID, seconds=0)
        others = await asyncio.gather(*(database.value(PID, seconds=0.02) for _ in range(12)))
        assert reader not in others and len(set(others)) == 4
        assert await database.for_reads().value(PID, seconds=0) == reader
        everything = await asyncio.gather(*(database.for_reads().value(PID, seconds=0.02) for _ in range(12)))
        assert set(everything) == {reader, *others}
        await database.close()

    asyncio.run(check())
