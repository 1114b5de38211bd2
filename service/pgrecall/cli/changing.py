"""`retire`, `restore` and `erase`: choosing memories, showing the list, and asking."""

import sys
from typing import Any

import click

from pgrecall.cli.common import agent_option, call, json_option, report
from pgrecall.cli.options import filter_options, is_flag, together
from pgrecall.cli.repository import scope_option
from pgrecall.cli.terminal import say
from pgrecall.errors import InvalidArgument
from pgrecall.operations.change_memories import change_memories
from pgrecall.operations.contract.confirming import REASONS, ListItem
from pgrecall.operations.erase_memory import counts_in_words, erase_memory
from pgrecall.operations.retire_memory import restore_memory, retire_memory

yes_option = click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
_selection_options = together(
    click.argument("ids", metavar="[ID]...", nargs=-1),
    click.option("--words", "--query", metavar="TEXT", help='Only what has all these words and "quoted phrases".'),
    scope_option("global", "With filters: a scope, a comma list, or * for all."),
    filter_options,
    click.option("--all-versions", is_flag=True, help="Also every other version of each."),
    yes_option,
    agent_option,
    json_option,
)


@click.command()
@click.option("--include-history", "--history", is_flag=True, help="Also match superseded memory.")
@_selection_options
def retire(**given: Any) -> None:
    """Hide memories that should not have been saved. `restore` undoes it.

    With filters in place of ids, it lists what matches, and asks first.
    """
    _change("retire", **given)


@click.command()
@_selection_options
def restore(**given: Any) -> None:
    """Bring back retired memories. `list --retired` shows them.

    With filters in place of ids, it lists what matches, and asks first.
    """
    _change("restore", **given)


@click.command()
@click.option("--retired", is_flag=True, help="Only what is retired.")
@_selection_options
def erase(**given: Any) -> None:
    """Delete memories for good. It lists all that would go, and asks first.

    Filters match historical and retired memory too.

    \b
    pgrecall erase --words "ticket scanner" --writer codex --scope project:demo
    """
    _change("erase", **given)


def _change(
    action: str, ids: tuple[str, ...], all_versions: bool, yes: bool, agent: str, as_json: bool, **filters: Any
) -> None:
    _require_ids_or_filters(ids, filters)
    if not ids or (action == "erase" and not yes):
        selected = ({"ids": list(ids)} if ids else filters) | {"all_versions": all_versions}
        return _list_and_change(action, selected, agent=agent, yes=yes, as_json=as_json)
    sent = {"all_versions": all_versions, **({"id": ids[0]} if len(ids) == 1 else {"ids": list(ids)})}
    if action != "erase":
        reply = call(retire_memory if action == "retire" else restore_memory, agent, sent)
        return report(as_json, reply, reply.as_text())
    erased = call(erase_memory, agent, sent)
    report(as_json, erased, f"Erased {counts_in_words(erased.counts)}.")
    if erased.remaining and not as_json:
        more = " and more" if erased.truncated else ""
        say(f"These stay, and may say the same: {' '.join(erased.remaining)}{more}", fg="yellow")
    return None


def _require_ids_or_filters(ids: tuple[str, ...], filters: dict[str, Any]) -> None:
    typed = [name for name in filters if name != "timezone" and is_flag(name)]
    if bool(ids) == bool(typed):
        raise click.UsageError(
            "Give ids or filters, and not both." if ids else "Give ids, or a filter such as --words."
        )
    for name in typed:
        if not str(filters[name]).strip():  # As from a variable that is not set.
            raise click.UsageError(f"--{name.replace('_', '-')} is empty, and would match everything.")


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


def _list_and_change(action: str, sent: dict[str, Any], *, agent: str, yes: bool, as_json: bool) -> None:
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
