"""What commands share in reading their arguments."""

import click

from pgrecall.process.zone import local_zone

timezone_option = click.option(
    "--timezone",
    metavar="ZONE",
    default=local_zone,
    help="Where days are counted, and times with no offset are read.  [default: yours]",
)


def is_flag(option: str) -> bool:
    """Whether it was typed, and did not come from a variable or a default."""
    return click.get_current_context().get_parameter_source(option) is click.ParameterSource.COMMANDLINE


def refuse_key_without(url: str | None) -> None:
    if not url and is_flag("key"):
        raise click.UsageError("--key is for --url. On the database itself, name an agent with --agent.")
