import click

from pgrecall.cli.common import asynchronous, json_option, ready_service, report
from pgrecall.database.calls import private_call
from pgrecall.errors import NotFound

_SET_BAR = private_call("SELECT memory_private.set_relevance_bar(:bar)")


@click.command("relevance")
@click.option("--bar", type=click.FloatRange(0, 10), help="Fix the closeness that counts as relevant.")
@click.option("--auto", is_flag=True, help="Go back to the calibrated bar.")
@json_option
@asynchronous
async def command(bar: float | None, auto: bool, as_json: bool) -> None:
    """Show how the live model was calibrated, or override the relevance bar.

    `pgrecall search --explain` shows each hit's closeness. An override lasts until the model is switched.
    """
    async with ready_service() as service:
        if auto or bar is not None:
            await service.database.rows(_SET_BAR, bar=None if auto else bar)
        live = next((model for model in await service.embedders.all() if model.state == "live"), None)
    if live is None:
        raise NotFound("No embedding model is live yet. `pgrecall status` says why.", hint="pgrecall status")
    name, (unrelated, related) = live.spec.name, live.calibration
    scale = f"{name}: a cosine of {unrelated:.2f} is unrelated, and {related:.2f} a typical answer."
    in_use = "The bar follows the size of the scopes read." if live.bar is None else f"The bar is fixed at {live.bar}."
    report(as_json, {"model": name, "unrelated": unrelated, "related": related, "bar": live.bar}, scale, in_use)
