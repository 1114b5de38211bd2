import asyncio
from typing import Any

import click

from pgrecall.access.identity import OPERATOR
from pgrecall.access.scopes import scope_list
from pgrecall.cli.common import asynchronous, json_option, ready_service, report
from pgrecall.cli.embedding import finish_indexing, follow_backlog, indexing_on_every_core
from pgrecall.cli.terminal import progress_bars
from pgrecall.errors import Conflict, InvalidArgument, ModelUnavailable
from pgrecall.jobs.model_switch import begin_rebuild, cancel_rebuild
from pgrecall.jobs.text_rebuild import queue_text_rebuild, text_rebuild_backlog
from pgrecall.models.embedders import Model
from pgrecall.models.spec import ModelSpec
from pgrecall.service import Service
from pgrecall.settings import load_settings


@click.command("reindex")
@click.option(
    "--model",
    "embedding_model",
    metavar="NAME",
    help="The model to switch to: multilingual, a Hugging Face name or a folder.",
)
@click.option("--embedding", type=click.Choice(["local", "openai"]), help="Where it runs.")
@click.option(
    "--base-url", "embedding_base_url", metavar="URL", help="A compatible server. Implies --embedding openai."
)
@click.option("--dimensions", "embedding_dimensions", type=int, help="Ask a remote model for shorter vectors.")
@click.option("--query-prefix", "embedding_query_prefix", help="For models that need one, such as 'query: '.")
@click.option("--passage-prefix", "embedding_passage_prefix", help="Likewise, such as 'passage: '.")
@click.option("--text", is_flag=True, help="Instead, rebuild passages, postings and dates from the stored text.")
@click.option("--scope", help="With --text: a scope, or a comma list.  [default: all]")
@click.option("--force", is_flag=True, help="Rebuild even if this model is already live. With --text, start afresh.")
@click.option("--cancel", is_flag=True, help="Abandon the rebuild in progress.")
@json_option
@asynchronous
async def command(text: bool, scope: str | None, force: bool, cancel: bool, as_json: bool, **flags: Any) -> None:
    """Switch the embedding model, or rebuild the text index, with no downtime.

    The new index is built beside the old one, which serves until one switch that every running process follows.
    Run it again to resume. Flags override the PGRECALL_EMBEDDING* settings; with neither, the model stays the same.
    """
    chosen = {name: value for name, value in flags.items() if value is not None}
    if "embedding_base_url" in chosen:
        chosen.setdefault("embedding", "openai")
    if text and (chosen or cancel):
        raise InvalidArgument("--text takes only --scope and --force. Run it apart from a change of model.")
    if scope and not text:
        raise InvalidArgument("--scope needs --text: one embedding model serves every scope.")
    result: dict[str, object]
    async with ready_service(load_settings(**chosen)) as service:
        if text:
            scopes = scope_list(scope or "*")
            await queue_text_rebuild(service.database, OPERATOR, scopes, restart=force)
            memories = await finish_text_rebuild(service, scopes)
            result, message = {"memories": memories}, f"Rebuilt the text index of {memories:,} memories."
        elif cancel:
            cancelled = await cancel_rebuild(service.database)
            result, message = {"cancelled": cancelled}, "Cancelled." if cancelled else "No rebuild was in progress."
        else:
            model_id = await begin_rebuild(service.database, service.embedders, await _wanted(service), force=force)
            live = await _await_switch(service, model_id)
            result = {"model": live.spec.name, "dimensions": len(live.fingerprint)}
            message = f"{live.spec.name} is live, with {len(live.fingerprint)} dimensions."
    report(as_json, result, message)


async def finish_text_rebuild(service: Service, scope: str) -> int:
    """Returns how many memories were left to do. Running services take a share of them."""
    memories = await text_rebuild_backlog(service.database)
    with progress_bars() as progress:
        bar = progress.add_task("Rebuilding text", total=memories)
        while True:
            if batch := await service.indexer.text_rebuilder.step():
                progress.advance(bar, batch["memories"])
            elif await text_rebuild_backlog(service.database):
                await asyncio.sleep(0.05)  # A running service is saving a batch.
            else:
                break
        progress.update(bar, completed=memories)
        async with indexing_on_every_core(service):
            await finish_indexing(await service.caller_named(OPERATOR), progress, scope)
    return memories


async def _wanted(service: Service) -> ModelSpec:
    if service.embedders.configured is None:
        raise InvalidArgument("PGRECALL_EMBEDDING is none. Name a model's place with --embedding local or openai.")
    # The default model is nobody's choice, so it must not undo an earlier switch.
    in_use = await service.embedders.in_use()
    return in_use[-1].spec if in_use and not service.embedders.chosen else service.embedders.configured


async def _await_switch(service: Service, model_id: int) -> Model:
    caller = await service.caller_named(OPERATOR)
    try:
        with progress_bars() as progress:
            async with indexing_on_every_core(service):
                async for _ in follow_backlog(caller, progress, "*", model_id):
                    await service.indexer.prepare()
                    model = next((model for model in await service.embedders.in_use() if model.id == model_id), None)
                    if model is None:
                        break
                    if model.state == "live":
                        return model
    except ModelUnavailable as error:
        raise ModelUnavailable(f"{error.message} Nothing is lost: run `pgrecall reindex` again to resume.") from None
    raise Conflict("This rebuild was cancelled, or another took its place.")
