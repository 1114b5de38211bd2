import os
import shutil
from pathlib import Path

import click

from pgrecall.cli.common import asynchronous, json_option, ready_service, report
from pgrecall.cli.drafts import all_or_nothing
from pgrecall.database.engine import database_url
from pgrecall.database.local import LocalServer
from pgrecall.remote.local_socket import stop_services
from pgrecall.service import open_service
from pgrecall.settings import Settings, load_settings
from pgrecall.transfer import erasures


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


@command.command("save-erasures")
@click.argument("path", type=click.Path(path_type=Path))
@json_option
@asynchronous
async def save_erasures(path: Path, as_json: bool) -> None:
    """Write the record of what has been erased. It holds no content and no name."""
    async with ready_service() as service:
        with all_or_nothing(path, is_folder=False) as draft, draft.open("w") as output:
            count = await erasures.save(service.database, output)
    report(as_json, {"path": str(path), "marks": count}, f"Saved {count:,} marks to {path}.")


@command.command("apply-erasures")
@click.argument("path", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@json_option
@asynchronous
async def apply_erasures(path: Path, as_json: bool) -> None:
    """Erase again what a restored backup has brought back. PATH is from save-erasures."""
    async with ready_service() as service:
        erased = await erasures.apply(service.database, path)
    report(as_json, {"erased": erased}, f"Memories erased again: {erased:,}.")


async def _usable_url(settings: Settings) -> str:
    async with open_service(settings):
        return database_url(settings)
