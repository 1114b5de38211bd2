from typing import Any

import click

from pgrecall.agents import OPERATOR
from pgrecall.cli.common import asynchronous, json_option, ready_service
from pgrecall.cli.embedding import follow_backlog, indexing_on_every_core
from pgrecall.cli.terminal import print_json, progress_bars, say
from pgrecall.errors import Conflict, InvalidArgument, ModelUnavailable
from pgrecall.indexing.models import Model
from pgrecall.indexing.rebuild import begin_rebuild, cancel_rebuild
from pgrecall.models.spec import ModelSpec
from pgrecall.service import Service
from pgrecall.settings import load_settings


@click.command("reindex")
@click.option("--model", "embedding_model", metavar="NAME", help="The model to switch to.")
@click.option("--embedding", type=click.Choice(["local", "openai"]), help="Where it runs.")
@click.option(
    "--base-url", "embedding_base_url", metavar="URL", help="A compatible server. Implies --embedding openai."
)
@click.option("--dimensions", "embedding_dimensions", type=int, help="Ask a remote model for shorter vectors.")
@click.option("--query-prefix", "embedding_query_prefix", help="For models that need one, such as 'query: '.")
@click.option("--passage-prefix", "embedding_passage_prefix", help="Likewise, such as 'passage: '.")
@click.option("--force", is_flag=True, help="Rebuild even if this model is already live.")
@click.option("--cancel", is_flag=True, help="Abandon the rebuild in progress.")
@json_option
@asynchronous
async def command(force: bool, cancel: bool, as_json: bool, **flags: Any) -> None:
    """Switch the embedding model, with no downtime.

    The new index is built beside the old one, which serves until one switch that every running process follows.
    Run it again to resume. Flags override the PGRECALL_EMBEDDING* settings; with neither, the model stays the same.
    """
    chosen = {name: value for name, value in flags.items() if value is not None}
    if "embedding_base_url" in chosen:
        chosen.setdefault("embedding", "openai")
    result: dict[str, object]
    async with ready_service(load_settings(**chosen)) as service:
        if cancel:
            cancelled = await cancel_rebuild(service.database)
            result, message = {"cancelled": cancelled}, "Cancelled." if cancelled else "No rebuild was in progress."
        else:
            model_id = await begin_rebuild(service.database, service.models, await _wanted(service), force=force)
            live = await _await_switch(service, model_id)
            result = {"model": live.spec.name, "dimensions": len(live.fingerprint)}
            message = f"{live.spec.name} is live, with {len(live.fingerprint)} dimensions."
    if as_json:
        print_json({"ok": True, **result})
    else:
        say(message)


async def _wanted(service: Service) -> ModelSpec:
    if service.models.configured is None:
        raise InvalidArgument("PGRECALL_EMBEDDING is none. Name a model's place with --embedding local or openai.")
    # The default model is nobody's choice, so it must not undo an earlier switch.
    chosen = service.settings.model_fields_set & {"embedding", "embedding_model"}
    in_use = await service.models.in_use()
    return in_use[-1].spec if in_use and not chosen else service.models.configured


async def _await_switch(service: Service, model_id: int) -> Model:
    caller = await service.caller_named(OPERATOR)
    try:
        with progress_bars() as progress:
            async with indexing_on_every_core(service):
                async for _ in follow_backlog(caller, progress, "*", model_id):
                    await service.indexer.prepare()
                    model = next((model for model in await service.models.in_use() if model.id == model_id), None)
                    if model is None:
                        break
                    if model.state == "live":
                        return model
    except ModelUnavailable as error:
        raise ModelUnavailable(f"{error.message} Nothing is lost: run `pgrecall reindex` again to resume.") from None
    raise Conflict("This rebuild was cancelled, or another took its place.")
