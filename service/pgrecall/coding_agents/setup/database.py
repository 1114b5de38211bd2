"""For a connection straight to a database. It is slow to load, so one to a team's service never imports it."""

from contextlib import AbstractAsyncContextManager
from typing import Any

from sqlalchemy import text

from pgrecall.coding_agents.setup.access import Call
from pgrecall.errors import DatabaseUnavailable
from pgrecall.operations.configure_scope import configure_scope
from pgrecall.operations.contract.operation import Operation
from pgrecall.operations.list_memories import list_memories
from pgrecall.operations.manage_agents import add_agent, grant_agent, list_agents
from pgrecall.operations.memory_status import memory_status
from pgrecall.service import Service, open_service
from pgrecall.settings import load_settings

_USED: list[Operation[Any, Any]] = [add_agent, configure_scope, grant_agent, list_agents, list_memories, memory_status]
_VERSIONS = text("""
    SELECT split_part(current_setting('server_version'), ' ', 1),
           (SELECT coalesce(installed_version, default_version) FROM pg_available_extensions WHERE name = 'vector')
""")


def opened() -> AbstractAsyncContextManager[Service]:
    return open_service(load_settings())


async def as_agent(service: Service, agent: str) -> Call:
    caller, operations = await service.caller_named(agent), {operation.name: operation for operation in _USED}

    async def call(name: str, sent: dict[str, Any]) -> dict[str, Any]:
        return dict((await operations[name](caller, sent)).as_dict())

    return call


async def versions(service: Service) -> str:
    ((postgres, pgvector),) = await service.database.rows(_VERSIONS)
    if not pgvector:
        message = "The server lacks pgvector. Install it there, then run `pgrecall migrate`."
        raise DatabaseUnavailable(message, hint="pgrecall migrate")
    await service.require_ready()
    return f"Postgres {postgres} with pgvector {pgvector}, migrated"
