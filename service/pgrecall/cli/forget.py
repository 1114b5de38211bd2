import sys

import click

from pgrecall.cli.common import agent_option, call, json_option
from pgrecall.cli.repository import scope_option
from pgrecall.cli.terminal import print_json, say
from pgrecall.errors import InvalidArgument
from pgrecall.operations.erase_memory import counts_in_words
from pgrecall.operations.forget_topic import TopicReply, forget_topic

_REASONS = {
    "words": "has its words",
    "meaning": "is close in meaning",
    "repeat": "repeats a match",
    "request": "a request to forget ties it to a match",
    "source": "a match was distilled from it",
    "conversation": "its conversation matches",
    "distilled": "was distilled from a listed turn",
    "emptied": "all its turns are listed",
}


@click.command("forget")
@click.argument("topic", nargs=-1, required=True)
@scope_option("global", "One scope.")
@click.option("--keep", metavar="ID", multiple=True, help="Leave this one of the list. May be repeated.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
@agent_option
@json_option
def command(topic: tuple[str, ...], scope: str, keep: tuple[str, ...], yes: bool, agent: str, as_json: bool) -> None:
    """Find all that says a topic, show it, and erase it. It asks first.

    \b
    pgrecall forget "my diabetes" --scope user:mira
    """
    sent = {"topic": " ".join(topic), "scope": scope}
    reply = call(forget_topic, agent, sent, needs_model=True)
    _show(reply, keep, err=as_json)
    if reply.token:
        if not yes:
            if not (sys.stdin and sys.stdin.isatty()):
                raise InvalidArgument(
                    "Nothing was erased, since there is no terminal to ask at. To erase it, add --yes."
                )
            click.confirm("It cannot be undone. Erase?", abort=True, err=True)
        reply = call(forget_topic, agent, sent | {"token": reply.token, "keep": list(keep)}, needs_model=True)
    if as_json:
        print_json(reply.as_dict())
    else:
        say(f"Erased {counts_in_words(reply)}.")


def _show(listed: TopicReply, keep: tuple[str, ...], *, err: bool) -> None:
    for item in listed.items:
        reason = "stays" if item.id.startswith(keep) else _REASONS[item.why]
        about = (item.id, item.kind, item.session_date or item.at.date(), f"by {item.source}", item.speaker, reason)
        say(" · ".join(" ".join(str(part).split()) for part in about if part), err=err, fg="cyan")
        say(f"    {item.excerpt}", err=err)
    if listed.message:
        say(listed.message, err=True, fg="yellow")
    advice = " To leave one, run this again with --keep ID." if listed.token and not keep else ""
    say(f"Found {counts_in_words(listed)} in {listed.scope}.{advice}", err=err, bold=True)
