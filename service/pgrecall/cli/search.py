import textwrap
from typing import Any

import click

from pgrecall.cli.common import acting_as, agent_option, asynchronous, json_option
from pgrecall.cli.options import filter_options
from pgrecall.cli.repository import scope_option
from pgrecall.cli.terminal import print_json, say
from pgrecall.operations.search.hits import Hit
from pgrecall.operations.search_memory import SearchRefusal, SearchReply, search_memory
from pgrecall.operations.search_text import TextReply, search_text


@click.command("search")
@click.argument("query", nargs=-1, required=True)
@scope_option("global", "A scope, a comma list, or * for all.")
@click.option("-k", "--top-k", default=8, show_default=True, help="The most passages and facts to show.")
@click.option("--text", "by_words", is_flag=True, help="Match words only. Needs no model.")
@click.option("--ranked-by", type=click.Choice(["score", "session_date"]), default="score", show_default=True)
@click.option("--include-history", "--history", is_flag=True, help="Also show superseded memory.")
@filter_options
@click.option("--explain", is_flag=True, help="Show what each score is made of.")
@click.option("--rerank/--no-rerank", default=True, help="Use the reranker, if PGRECALL_RERANK_MODEL names one.")
@agent_option
@json_option
@asynchronous
async def command(
    query: tuple[str, ...],
    by_words: bool,
    ranked_by: str,
    explain: bool,
    rerank: bool,
    agent: str,
    as_json: bool,
    **filters: Any,
) -> None:
    """Search memory by meaning.

    \b
    pgrecall search "where does Mira keep her kayak?" --scope project:demo
    pgrecall search --text ERR_42 --scope '*'
    """
    sent = {"query": " ".join(query), **filters}
    reply: SearchReply | SearchRefusal | TextReply
    async with acting_as(agent, needs_model=not by_words) as caller:
        if by_words:
            reply = await search_text(caller, sent)
        else:
            reply = await search_memory(caller, {**sent, "ranked_by": ranked_by, "explain": explain, "rerank": rerank})
            if isinstance(reply, SearchRefusal) and not as_json:
                say(f"Searching by words only. {reply.reason or reply.message}", err=True, fg="yellow")
                reply = await search_text(caller, sent)
    if as_json or isinstance(reply, SearchRefusal):
        print_json(reply.as_dict())
        raise click.exceptions.Exit(0 if reply.ok else 1)
    show_results(reply)


def show_results(reply: SearchReply | TextReply) -> None:
    if not reply.hits and reply.truncated:
        say("What matches is too long to show.", fg="yellow")
    elif reply.relevance and reply.relevance.message:
        say(f"{reply.relevance.message}\n", fg="yellow")
    if not reply.hits and not reply.truncated:
        say(f"Nothing in {reply.scope} matches. --scope '*' searches every scope.", fg="yellow")
    if isinstance(reply, SearchReply) and (fact := reply.relevance.fact):
        say(f"Closest of all: {fact.subject} — {fact.predicate}: {fact.object}\n", bold=True)
    for hit in reply.hits:
        _show_hit(hit, several_scopes=hit.scope != reply.scope)
    if isinstance(reply, SearchReply) and reply.rerank and (warning := reply.rerank.as_text()):
        say(warning, fg="yellow")
    if isinstance(reply, SearchReply) and reply.index.pending:
        say(f"{reply.index.pending} passages await embedding, and match only by their words.", dim=True)


def _show_hit(hit: Hit, *, several_scopes: bool) -> None:
    about = (hit.note_path or hit.kind, several_scopes and hit.scope, hit.session_date, f"by {hit.source}")
    say(" · ".join(str(part) for part in about if part), fg="cyan", bold=True)
    say(textwrap.indent(hit.text, "    "))
    if hit.ended and hit.statement:
        say(textwrap.indent(hit.statement, "    "))
    if hit.writer_conflict:
        say(f"    {hit.writer_conflict}", fg="yellow")
    if newer := hit.newer:
        quoted = f": {' '.join(newer.text.split())}" if newer.text else ""
        say(f"    May be outdated by {newer.id}, from {newer.source} on {newer.at.date()}{quoted}", fg="yellow")
    for value in hit.earlier or ():
        say(f"    Probably still holds: {' '.join(value.object.split())} ({value.id})", fg="yellow")
    if hit.replaced:
        say(
            f"    Corrected by {hit.replaced.source} on {hit.replaced.at.date()} ({hit.replaced.by})",
            fg="yellow",
        )
    if hit.corrected:
        say(f"    Corrected by a memory that the filters leave out: pgrecall show {hit.note_id or hit.id}", fg="yellow")
    parts = "".join(f" · {name} {value:.2f}" for name, value in (hit.score_parts or {}).items() if value)
    say(f"    score {hit.score:.2f}{parts} · {hit.reason} · id {hit.id}\n", dim=True)
