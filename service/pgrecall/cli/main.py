"""The `pgrecall` command."""

import ast
import errno
import gc
import os
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import click

from pgrecall import __version__
from pgrecall.cli.terminal import print_json, printable, say
from pgrecall.errors import PgrecallError
from pgrecall.logs import configure_logging
from pgrecall.process.allocator import return_freed_memory

# Each is the `command` of a module in this package, imported only when it is asked for.
_COMMANDS = {
    "serve": "serve",
    "console": "console",
    "mcp": "mcp",
    "hook": "hook",
    "connect": "connect",
    "doctor": "doctor",
    "search": "search",
    "remember": "remember",
    "list": "list_",
    "show": "show",
    "pin": "pin",
    "retire": "retire",
    "restore": "restore",
    "erase": "erase",
    "review": "review",
    "log": "log",
    "status": "status",
    "configure": "configure",
    "import": "import_",
    "export": "export",
    "reindex": "reindex",
    "relevance": "relevance",
    "agent": "agent",
    "key": "key",
    "analyst": "analyst",
    "migrate": "migrate",
    "db": "db",
}


class _Commands(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        """Click itself ends quietly at a closed pipe, but leaves other failures of the system to a traceback."""
        try:
            return super().main(*args, **kwargs)
        except (OSError, ExceptionGroup) as raised:
            error: Exception = raised
            while isinstance(error, ExceptionGroup):  # From the tasks that serve MCP.
                error = error.exceptions[0]
            if not isinstance(error, OSError):
                raise
            _exit_for(error)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _import_quickly(f"pgrecall.cli.{_COMMANDS[cmd_name]}").command if cmd_name in _COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        room = formatter.width - 6 - max(map(len, _COMMANDS))
        with formatter.section("Commands"):
            formatter.write_dl([(name, _summary(module, room)) for name, module in _COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except PgrecallError as error:
            if ctx.meta.get("json"):
                print_json(error.reply())
            raise click.ClickException(printable(error.message)) from None


def _summary(module: str, room: int) -> str:
    """Read from the source, since importing every command takes seconds."""
    parts = ast.parse(Path(__file__).with_name(f"{module}.py").read_bytes()).body
    (command,) = (
        part for part in parts if isinstance(part, ast.FunctionDef | ast.AsyncFunctionDef) and part.name == "command"
    )
    return click.Command(module, help=ast.get_docstring(command)).get_short_help_str(room)


def _import_quickly(name: str) -> ModuleType:
    """What imports make lasts as long as the process, so the garbage collector need not scan it, now or at exit."""
    if name not in sys.modules:
        gc.disable()
        try:
            import_module(name)
            gc.freeze()
        finally:
            gc.enable()
    return sys.modules[name]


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
    configure_logging()
    return_freed_memory()
