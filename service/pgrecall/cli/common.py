"""What the commands share. It loads the service only on use, since `connect` and `doctor` often need none."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from functools import wraps
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

import click

from pgrecall.access.identity import OPERATOR
from pgrecall.cli import repository
from pgrecall.cli.terminal import print_json, say
from pgrecall.remote.endpoint import Endpoint

if TYPE_CHECKING:
    from pgrecall.operations.contract.operation import Operation
    from pgrecall.operations.contract.replies import Reply
    from pgrecall.service import Caller, Service
    from pgrecall.settings import Settings

P = ParamSpec("P")
R = TypeVar("R", bound="Reply")


def _note_json(context: click.Context, _: click.Parameter, wanted: bool) -> bool:
    context.meta["json"] = wanted  # So that a failure is printed as JSON too.
    return wanted


json_option = click.option("--json", "as_json", is_flag=True, callback=_note_json, help="Print the result as JSON.")
agent_option = click.option(
    "--agent",
    default=OPERATOR,
    envvar="PGRECALL_AGENT",
    show_default=True,
    metavar="NAME",
    help="Act as this agent.",
)


def asynchronous(command: Callable[P, Coroutine[Any, Any, None]]) -> Callable[P, None]:
    @wraps(command)
    def run(*args: P.args, **kwargs: P.kwargs) -> None:
        asyncio.run(command(*args, **kwargs))

    return run


@asynccontextmanager
async def ready_service(settings: Settings | None = None) -> AsyncIterator[Service]:
    from pgrecall.service import open_service
    from pgrecall.settings import load_settings

    async with open_service(settings or load_settings()) as service:
        await service.require_ready()
        yield service


@asynccontextmanager
async def acting_as(agent: str, *, needs_model: bool = False) -> AsyncIterator[Caller | Endpoint]:
    """At the repository's service if it has one, and otherwise on the database."""
    if team := repository.service():
        yield Endpoint.at(str(team.url), team.key)
    else:
        async with on_database(agent, needs_model=needs_model) as caller:
            yield caller


@asynccontextmanager
async def on_database(agent: str, *, needs_model: bool = False) -> AsyncIterator[Caller]:
    async with ready_service() as service:
        if needs_model:
            await service.load_embedders()
        yield await service.caller_named(agent)


def call(operation: Operation[Any, R], agent: str, sent: object, *, needs_model: bool = False) -> R:
    """For a command that is one operation."""

    async def perform() -> R:
        async with acting_as(agent, needs_model=needs_model) as caller:
            return await operation(caller, sent)

    return asyncio.run(perform())


def call_as_operator(operation: Operation[Any, R], sent: object) -> R:
    """On the database, whatever repository this is."""

    async def perform() -> R:
        async with on_database(OPERATOR) as caller:
            return await operation(caller, sent)

    return asyncio.run(perform())


def report(as_json: bool, reply: Reply | dict[str, Any], *lines: str) -> None:
    if as_json:
        print_json({"ok": True, **reply} if isinstance(reply, dict) else reply.as_dict())
    else:
        say("\n".join(lines))
