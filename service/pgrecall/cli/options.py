"""What commands share in reading their arguments."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import click

from pgrecall.process.zone import local_zone

Decorator = Callable[[Any], Any]


def together(*options: Decorator) -> Decorator:
    return lambda command: reduce(lambda decorated, option: option(decorated), reversed(options), command)


timezone_option = click.option(
    "--timezone",
    metavar="ZONE",
    default=local_zone,
    help="Where days are counted, and times with no offset are read.  [default: yours]",
)
filter_options = together(
    click.option("--kind", help="Only these: fact, entry, document, conversation."),
    click.option("--writer", metavar="AGENT", help="Only what this agent saved."),
    click.option("--since", metavar="DATE", help="Only memory dated this day or later."),
    click.option("--until", metavar="DATE", help="Only memory dated this day or earlier."),
    click.option("--as-of", metavar="WHEN", help="Memory as it stood then."),
    timezone_option,
    click.option("--where", metavar="JSON", help='Only memory whose metadata matches, as in {"team": "web"}.'),
    click.option("--path-prefix", metavar="PATH", help="Only notes whose path begins so."),
)


def is_flag(option: str) -> bool:
    """Whether it was typed, and did not come from a variable or a default."""
    return click.get_current_context().get_parameter_source(option) is click.ParameterSource.COMMANDLINE


def refuse_key_without(url: str | None) -> None:
    if not url and is_flag("key"):
        raise click.UsageError("--key is for --url. On the database itself, name an agent with --agent.")
