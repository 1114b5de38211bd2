import os
import shutil

import click

from pgrecall.cli.common import asynchronous, json_option, report
from pgrecall.database.engine import database_url
from pgrecall.database.local import LocalServer
from pgrecall.remote.local_socket import stop_services
from pgrecall.service import open_service
from pgrecall.settings import Settings, load_settings


@click.group("db")
def command() -> None:
    """Reach or stop the database."""


@command.command()
@json_option
@asynchronous
async def url(as_json: bool) -> None:
    """Print the database's URL, starting the local one if need be."""
    address = await _usable_url(load_settings())
    report(as_json, {"url": address}, address)


@command.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
@asynchronous
async def psql(arguments: tuple[str, ...]) -> None:
    """Open psql on the database. ARGUMENTS go to psql, as in: pgrecall db psql -c 'SELECT 1'"""
    settings = load_settings()
    address = await _usable_url(settings)
    # An outside database is no reason to download a Postgres.
    installed = settings.database_url and shutil.which("psql")
    os.execv(installed or LocalServer(settings.data_dir).program("psql"), ["psql", "--dbname", address, *arguments])


@command.command()
@json_option
def stop(as_json: bool) -> None:
    """Stop the local database and the local service. Whatever needs them next starts them again."""
    data_dir = load_settings().data_dir
    stop_services(data_dir)
    was_running = LocalServer(data_dir).stop()
    report(
        as_json,
        {"stopped": was_running},
        "Stopped the local database." if was_running else "The local database was not running.",
    )


async def _usable_url(settings: Settings) -> str:
    async with open_service(settings):
        return database_url(settings)
