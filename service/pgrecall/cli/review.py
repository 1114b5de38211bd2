import textwrap

import click

from pgrecall.cli.common import acting_as, agent_option, asynchronous, json_option, report
from pgrecall.cli.repository import scope_option
from pgrecall.cli.terminal import print_json, say, say_how_to_go_on
from pgrecall.operations.list_reviews import ReviewsReply, list_reviews
from pgrecall.operations.relate_memories import relate_memories
from pgrecall.operations.settle_conflict import settle_conflict
from pgrecall.operations.undo_review import undo_review

_HOW_TO_DECIDE = {
    "similar": "pgrecall review {newer} replaces|corrects|repeats|coexists {older}",
    "conflict": "pgrecall review {newer} keep current|replaced",
    "proposal": "pgrecall review {newer} keep current|proposed",
    "forget": "pgrecall forget TOPIC, or to keep it: pgrecall review {newer} coexists {older}",
}


@click.command("review")
@click.argument("decision", nargs=-1)
@scope_option("*", "A scope, a comma list, or * for all.")
@click.option("--limit", default=20, show_default=True, help="The most items to show.")
@click.option("--cursor", help="Go on from where the last page ended.")
@agent_option
@json_option
@asynchronous
async def command(
    decision: tuple[str, ...], scope: str, limit: int, cursor: str | None, agent: str, as_json: bool
) -> None:
    """List the similar pairs and conflicts that await a decision, or make one.

    \b
    pgrecall review
    pgrecall review ID replaces|corrects|repeats|coexists OTHER...
    pgrecall review ID keep current|replaced|proposed
    pgrecall review ID undo [OTHER]
    """
    is_ruling = len(decision) > 2 and decision[1] not in ("keep", "undo")
    if len(decision) not in (0, 3) and decision[1:] != ("undo",) and not is_ruling:
        raise click.UsageError("A decision is three words: ID replaces OTHER, ID keep current, or ID undo OTHER.")
    async with acting_as(agent, needs_model="keep" in decision) as caller:
        if not decision:
            page = await list_reviews(
                caller, {"scope": scope, "limit": limit, "cursor": cursor, "include_answered": True}
            )
            return print_json(page.as_dict()) if as_json else _show(page, scope)
        memory_id, verb, other = (*decision, None)[:3]
        if verb == "undo":
            return report(as_json, await undo_review(caller, {"id": memory_id, "other": other}), "Undone.")
        if verb == "keep":
            settled = await settle_conflict(caller, {"id": memory_id, "keep": other, "include_answered": True})
            return report(as_json, settled, f"Settled. The value that holds is {settled.id}.")
        others = ",".join(decision[2:])
        named = {"others" if "," in others else "other": others}
        ruled = await relate_memories(caller, {"id": memory_id, "relation": verb, **named})
    message = "Ruled." if ruled.action == "relate" else "That already stands."
    return report(as_json, ruled, ruled.as_text() if ruled.proposed else message)


def _show(page: ReviewsReply, scope: str) -> None:
    for item in page.items:
        sort = "proposal" if item.proposed else item.type
        say(f"{sort} · {item.scope}", fg="cyan", bold=True)
        roles = (f"current, pinned by {item.pinned_by}", "proposed") if item.proposed else (None, None)
        for side, role in zip((item.older, item.newer, item.current), (*roles, "current"), strict=True):
            if not side:
                continue
            about = (role, side.session_date, f"by {side.source}")
            say("  " + " · ".join(str(part) for part in about if part), dim=True)
            say(textwrap.indent(side.text, "    "))
        if item.terms:
            say(textwrap.indent(item.terms.as_text(), "    "), dim=True)
        say(f"  {_HOW_TO_DECIDE[sort].format(newer=item.newer.id, older=item.older.id)}\n", fg="yellow")
    if not (page.items or page.next_cursor):
        say("Nothing awaits review." if scope == "*" else f"Nothing awaits review in {scope}.")
    say_how_to_go_on(page.next_cursor)
