"""The `pgrecall` command."""

import errno
import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

import click

from pgrecall import __version__
from pgrecall.cli.terminal import print_json, printable, say
from pgrecall.errors import PgrecallError

# Each is in a module of this package, which is imported only when it is asked for. Importing them all takes seconds,
# so their summaries are here.
_COMMANDS = {
    "serve": "Run the HTTP service and its background indexer.",
    "console": "Print a link that signs in to the web console once.",
    "mcp": "Serve MCP on standard input and output.",
    "hook": "Answer a coding agent's hook.",
    "connect": "Give a coding agent memory in this repository.",
    "doctor": "Check the database, the model, the index and each connected client.",
    "search": "Search memory by meaning.",
    "remember": "Save an entry or a fact.",
    "list": "List memories, most recently saved first.",
    "show": "Show one memory whole, with its versions and corrections.",
    "pin": "Make a fact, an entry or a document lead every briefing.",
    "rules": "Print what is pinned or lasting, as Markdown.",
    "retire": "Hide memories that should not have been saved.",
    "restore": "Bring back retired memories.",
    "erase": "Delete memories for good.",
    "forget": "Find all that says a topic, show it, and erase it.",
    "mask": "Find secrets that are already stored, and mask them.",
    "review": "List the similar pairs and conflicts that await a decision, or make one.",
    "log": "Show who was shown which memories, newest first.",
    "status": "Show what is stored, and whether search by meaning works.",
    "configure": "Show or set a scope's settings.",
    "import": "Load a file, a folder or a zip.",
    "export": "Write a snapshot of memory to PATH, or to standard output.",
    "reindex": "Switch the embedding model, or rebuild the text index, with no downtime.",
    "relevance": "Show how the live model was calibrated, or override the relevance bar.",
    "agent": "Manage agents, their keys and their rights.",
    "key": "Manage agents' keys.",
    "analyst": "Let database roles read memory with SQL.",
    "migrate": "Bring the database's tables, views and functions up to date.",
    "db": "Reach or stop the database.",
}
_MODULES = {"list": "list_", "import": "import_", "retire": "changing", "restore": "changing", "erase": "changing"}


def load_command(name: str) -> click.Command | None:
    if name not in _COMMANDS:
        return None
    declared = vars(import_module(f"pgrecall.cli.{_MODULES.get(name, name)}")).values()
    return next(each for each in declared if isinstance(each, click.Command) and each.name == name)


class _Commands(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        """Click itself ends quietly at a closed pipe, but leaves other failures of the system to a traceback."""
        try:
            return super().main(*args, **kwargs)
        except OSError as error:
            _exit_for(error)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return load_command(cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except PgrecallError as error:
            if ctx.meta.get("json"):
                print_json(error.reply())
            raise click.ClickException(printable(error.message)) from None


def _exit_for(error: OSError) -> NoReturn:
    if error.errno != errno.EPIPE:
        is_write = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EBADF)
        subject = error.filename or ("The output cannot be written" if is_write else "The system refused")
        with suppress(OSError):
            say(f"Error: {subject}: {error.strerror or error}.", err=True)
    # Python would try the unwritten output again as it exits, and complain.
    for descriptor in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    sys.exit(1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__)
def main() -> None:
    """Long-term memory that a team's AI agents share, living in Postgres.

    Commands use the database in PGRECALL_DATABASE_URL, or else start a local one. To look around, run
    `pgrecall serve --demo`.
    """
    # Every session has an `mcp` of its own, which needs neither of these, and would pay a megabyte for them.
    if click.get_current_context().invoked_subcommand != "mcp":
        from pgrecall.logs import configure_logging
        from pgrecall.process.allocator import return_freed_memory

        configure_logging()
        return_freed_memory()
