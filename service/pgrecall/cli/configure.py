from typing import get_args

import click

from pgrecall.cli.common import acting_as, agent_option, asynchronous, json_option, report
from pgrecall.cli.reindex import finish_text_rebuild
from pgrecall.cli.repository import scope_option
from pgrecall.operations.configure_scope import Setting, SettingsReply, configure_scope
from pgrecall.service import Caller


@click.command("configure")
@scope_option("global", "The scope to show or change, or a prefix such as 'user:*'.")
@click.option("--language", metavar="NAME", help="Such as german or de; simple for one that has no stemmer.")
@click.option("--distil/--no-distil", default=None, help="Have the chat model turn its conversations into memories.")
@click.option("--instructions", metavar="TEXT", help="Your own words for the distiller.")
@click.option("--judge/--no-judge", default=None, help="Have the chat model rule on its open pairs.")
@click.option("--mask/--no-mask", default=None, help="Mask secrets and card numbers in every write.")
@click.option("--keep-turns-days", type=int, metavar="N", help="Erase older turns for good.")
@click.option("--max-passages", type=int, metavar="N", help="Refuse a write past this many.")
@click.option("--reset", multiple=True, type=click.Choice(get_args(Setting)), help="Inherit this setting again.")
@agent_option
@json_option
@asynchronous
async def command(reset: tuple[str, ...], agent: str, as_json: bool, **sent: object) -> None:
    """Show or set a scope's settings.

    A change of language waits until the scope's text is indexed again. Run it again to resume.
    """
    async with acting_as(agent) as caller:
        settings = await configure_scope(caller, sent | {"reset": list(reset)})
        if sent["language"] and settings.rebuilding and isinstance(caller, Caller):
            await finish_text_rebuild(caller.service, settings.scope)
            settings = await configure_scope(caller, {"scope": settings.scope})
    report(as_json, settings, *_in_words(settings))


def _in_words(settings: SettingsReply) -> list[str]:
    switches = {"Distilling": settings.distil, "The judge": settings.judge, "Masking": settings.mask}
    note = " Its text is being indexed again." if settings.rebuilding else ""
    days, cap = settings.keep_turns_days, settings.max_passages
    return [
        f"The language of {settings.scope} is {settings.language}.{note}",
        *(f"{name} is {'on' if is_on else 'off'}." for name, is_on in switches.items()),
        f"Turns are kept for {f'{days:,} days' if days else 'ever'}.",
        f"It may hold {f'{cap:,}' if cap else 'any number of'} passages.",
        *([f"The distiller's instructions: {settings.instructions}"] if settings.instructions else []),
    ]
