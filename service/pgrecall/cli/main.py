"""The `pgrecall` command."""

from importlib import import_module
from typing import Any

import click

from pgrecall.allocator import return_freed_memory
from pgrecall.cli.terminal import print_json, printable
from pgrecall.errors import PgrecallError
from pgrecall.logs import configure_logging

# Each is the `command` of a module in this package, imported only when it is asked for.
_COMMANDS = {
    "serve": "serve",
    "mcp": "mcp",
    "search": "search",
    "remember": "remember",
    "status": "status",
    "import": "import_",
    "export": "export",
    "reindex": "reindex",
    "relevance": "relevance",
    "agent": "agent",
    "analyst": "analyst",
    "migrate": "migrate",
    "db": "db",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"pgrecall.cli.{_COMMANDS[cmd_name]}").command if cmd_name in _COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except PgrecallError as error:
            if ctx.meta.get("json"):
                print_json(error.reply())
            raise click.ClickException(printable(error.message)) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="pgrecall")
def main() -> None:
    """Long-term memory that a team's AI agents share, living in Postgres.

    Commands use the database in PGRECALL_DATABASE_URL, or else start a local one. To look around, run
    `pgrecall serve --demo`.
    """
    configure_logging()
    return_freed_memory()
