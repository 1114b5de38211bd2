"""What erase, retire, restore and forget share: choosing memories, showing the list, and asking."""

import sys
from collections.abc import Callable
from typing import Any

import click

from pgrecall.cli.common import agent_option, call, json_option, report
from pgrecall.cli.options import is_flag, timezone_option
from pgrecall.cli.repository import scope_option
from pgrecall.cli.terminal import say
from pgrecall.errors import InvalidArgument
from pgrecall.operations.change_memories import change_memories
from pgrecall.operations.contract.confirming import REASONS, ListItem
from pgrecall.operations.erase_memory import counts_in_words

yes_option = click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
_OPTIONS = (
    click.argument("ids", metavar="[ID]...", nargs=-1),
    click.option("--words", "--query", metavar="TEXT", help='Only what has all these words and "quoted phrases".'),
    scope_option("global", "With filters: a scope, a comma list, or * for all."),
    click.option("--kind", help="Only these: fact, entry, document, conversation."),
    click.option("--writer", metavar="AGENT", help="Only what this agent saved."),
    click.option("--since", metavar="DATE", help="Only memory dated this day or later."),
    click.option("--until", metavar="DATE", help="Only memory dated this day or earlier."),
    click.option("--as-of", metavar="WHEN", help="Memory as it stood then."),
    timezone_option,
    click.option("--where", metavar="JSON", help='Only memory whose metadata matches, as in {"team": "web"}.'),
    click.option("--path-prefix", metavar="PATH", help="Only notes whose path begins so."),
    click.option("--all-versions", is_flag=True, help="Also every other version of each."),
    yes_option,
    agent_option,
    json_option,
)


def selection_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def is_by_ids(ids: tuple[str, ...], filters: dict[str, Any]) -> bool:
    typed = [name for name in filters if name != "timezone" and is_flag(name)]
    if bool(ids) == bool(typed):
        raise click.UsageError(
            "Give ids or filters, and not both." if ids else "Give ids, or a filter such as --words."
        )
    for name in typed:
        if not str(filters[name]).strip():  # As from a variable that is not set.
            raise click.UsageError(f"--{name.replace('_', '-')} is empty, and would match everything.")
    return bool(ids)


def target(ids: tuple[str, ...], all_versions: bool) -> dict[str, object]:
    return {"all_versions": all_versions, **({"id": ids[0]} if len(ids) == 1 else {"ids": list(ids)})}


def show_item(item: ListItem, reason: str | None = None, *, err: bool = True) -> None:
    when, reason = item.session_date or item.at.date(), reason or REASONS[item.why]
    about = (item.id, item.scope, item.kind, item.state, item.pinned and "pinned", when, f"by {item.source}")
    say(" · ".join(" ".join(str(part).split()) for part in (*about, item.speaker, reason) if part), err=err, fg="cyan")
    say(f"    {item.excerpt}", err=err)


def confirm(action: str) -> None:
    """Call it outside an event loop, so that Ctrl-C works."""
    if not (sys.stdin and sys.stdin.isatty()):
        raise InvalidArgument(
            f"Nothing was {action}d, since there is no terminal to ask at. To {action} it, add --yes."
        )
    warning = "It cannot be undone. " if action == "erase" else ""
    click.confirm(f"{warning}{action.capitalize()}?", abort=True, err=True)


def change(action: str, sent: dict[str, Any], *, agent: str, yes: bool, as_json: bool) -> None:
    """Shows all that it would touch and what would stay, asks, and then does exactly that."""
    sent = sent | {"action": action}
    reply = listed = call(change_memories, agent, sent)
    for item in listed.items + listed.others:
        show_item(item)
    if listed.staying:
        first = f", of which the first {len(listed.stays):,} follow" if listed.staying > len(listed.stays) else ""
        say(f"{listed.staying:,} would stay{first}:", err=True, fg="yellow")
    for item in listed.stays:
        show_item(item)
    if listed.token:
        say(f"This would {action} {counts_in_words(listed.counts)}.", err=True, bold=True)
        if not yes:
            confirm(action)
        reply = call(change_memories, agent, sent | {"token": listed.token})
    report(as_json, reply, f"{action.capitalize()}d {counts_in_words(reply.counts)}.")
