import click

from pgrecall.cli.common import json_option
from pgrecall.cli.terminal import print_json, say
from pgrecall.database import schema
from pgrecall.database.engine import database_url
from pgrecall.settings import load_settings


@click.command("migrate")
@json_option
def command(as_json: bool) -> None:
    """Bring the database's tables, views and functions up to date.

    It runs in one transaction, and is safe to repeat.
    """
    schema.migrate(database_url(load_settings()))
    if as_json:
        print_json({"ok": True, "revision": schema.head_revision()})
    else:
        say(f"The database is up to date, at revision {schema.head_revision()}.")
