import click

from pgrecall.cli.changing import confirm, show_item, yes_option
from pgrecall.cli.common import agent_option, call, json_option
from pgrecall.cli.repository import scope_option
from pgrecall.cli.terminal import print_json, say
from pgrecall.operations.erase_memory import counts_in_words
from pgrecall.operations.forget_topic import TopicReply, forget_topic


@click.command("forget")
@click.argument("topic", nargs=-1, required=True)
@scope_option("global", "One scope.")
@click.option("--keep", metavar="ID", multiple=True, help="Leave this one of the list. May be repeated.")
@yes_option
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
            confirm("erase")
        reply = call(forget_topic, agent, sent | {"token": reply.token, "keep": list(keep)}, needs_model=True)
    if as_json:
        print_json(reply.as_dict())
    else:
        say(f"Erased {counts_in_words(reply.counts)}.")


def _show(listed: TopicReply, keep: tuple[str, ...], *, err: bool) -> None:
    for item in listed.items:
        show_item(item, "stays" if item.id.startswith(keep) else None, err=err)
    if listed.message:
        say(listed.message, err=True, fg="yellow")
    advice = " To leave one, run this again with --keep ID." if listed.token and not keep else ""
    say(f"Found {counts_in_words(listed.counts)} in {listed.scope}.{advice}", err=err, bold=True)
