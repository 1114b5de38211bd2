import textwrap
from typing import Any

import click

from pgrecall.cli.common import agent_option, call, json_option
from pgrecall.cli.options import timezone_option
from pgrecall.cli.repository import scope_option
from pgrecall.cli.terminal import print_json, say
from pgrecall.operations.remember import remember

_OUTCOMES = {
    "store": "Saved {kind} {id}.",
    "supersede": "Saved {kind} {id}, which ends: {closed}",
    "backfill": "Saved {kind} {id} as history; a later value is still current.",
    "nochange": "Already on file; nothing changed.",
}


@click.command("remember")
@click.argument("statement", nargs=-1)
@click.option("--subject", help="With --predicate and --object: save a fact.")
@click.option("--predicate", help="What is said of the subject.")
@click.option("--object", help="The value, which supersedes the one before.")
@scope_option("global", "Where to save it.")
@click.option("--at", metavar="WHEN", help="When it became true, or was said.  [default: now]")
@timezone_option
@click.option("--expires-at", metavar="WHEN", help="From then on it is history.")
@click.option("--replaces", metavar="IDS", help="What this outdates or corrects: an id, or a comma list.")
@click.option("--pinned", is_flag=True, default=None, help="Make it lead every briefing.")
@click.option("--paths", metavar="GLOBS", help="The files that it is about: a glob, or a comma list.")
@click.option("--lasting/--not-lasting", default=None, help="Whether it matters whatever the task.  [default: guessed]")
@click.option("--add", is_flag=True, help="Save one more value of the fact, and end none.")
@click.option("--ended", is_flag=True, help="The subject's value stopped holding.")
@click.option("--if-current", metavar="ID", help="Save only if this is the current version, or `none`.")
@click.option("--via", help="A label for where this came from.")
@agent_option
@json_option
def command(statement: tuple[str, ...], agent: str, as_json: bool, **sent: Any) -> None:
    """Save an entry or a fact.

    \b
    pgrecall remember "We chose Postgres for the queue."
    pgrecall remember --subject Mira --predicate kayak_storage --object garage
    """
    reply = call(remember, agent, {"statement": " ".join(statement), **sent}, needs_model=True)
    if as_json:
        print_json(reply.as_dict())
    elif reply.proposed:
        say(reply.as_text())
    else:
        say(_OUTCOMES[reply.action].format(kind=reply.kind, id=reply.id, closed=reply.closed))
        for warning in reply.warnings or ():
            say(warning, fg="yellow")
        for memory in reply.similar or ():
            say(f"\nSimilar, from {memory.source} on {memory.session_date}:\n{textwrap.indent(memory.text, '    ')}")
            say(f"To confirm: pgrecall review {reply.id} {memory.relation} {memory.id}", fg="yellow")
        for value in reply.earlier or ():
            say(f"\nAn earlier value probably still holds:\n{textwrap.indent(value.object, '    ')}")
            say(f"To keep both: pgrecall review {reply.id} coexists {value.id}", fg="yellow")
