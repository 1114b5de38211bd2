"""Output. Stored text is printed as text: it can never move the cursor or set a colour."""

import json
import re
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from rich.progress import Progress

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def say(text: str = "", *, err: bool = False, fg: str | None = None, bold: bool = False, dim: bool = False) -> None:
    click.secho(printable(text), err=err, fg=fg, bold=bold, dim=dim)


def say_how_to_go_on(next_cursor: str | None) -> None:
    if next_cursor:
        say(f"There are more: --cursor {next_cursor}")


def print_json(value: object) -> None:
    written = json.dumps(value, ensure_ascii=False, indent=2)
    click.echo(_CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", written))


def progress_bars() -> "Progress":
    from rich.console import Console  # Every command imports this module, and rich is slow to load.
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    return Progress(*columns, console=Console(stderr=True))
