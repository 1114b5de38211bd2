import click

from pgrecall.cli.common import acting_as, agent_option, asynchronous, json_option, report
from pgrecall.cli.reindex import finish_text_rebuild
from pgrecall.cli.repository import scope_option
from pgrecall.operations.configure_scope import configure_scope
from pgrecall.service import Caller


@click.command("configure")
@scope_option("global", "The scope to show or change.")
@click.option("--language", metavar="NAME", help="Such as german or de; simple for one that has no stemmer.")
@click.option("--distil/--no-distil", default=None, help="Have the chat model turn its conversations into memories.")
@agent_option
@json_option
@asynchronous
async def command(scope: str, language: str | None, distil: bool | None, agent: str, as_json: bool) -> None:
    """Show or set a scope's language, and whether it is distilled.

    A change of language waits until the scope's text is indexed again. Run it again to resume.
    """
    async with acting_as(agent) as caller:
        settings = await configure_scope(caller, {"scope": scope, "language": language, "distil": distil})
        if language and settings.rebuilding and isinstance(caller, Caller):
            await finish_text_rebuild(caller.service, settings.scope)
            settings = await configure_scope(caller, {"scope": scope})
    note = " Its text is being indexed again." if settings.rebuilding else ""
    distilling = f"Distilling is {'on' if settings.distil else 'off'}."
    report(as_json, settings, f"The language of {settings.scope} is {settings.language}.{note}", distilling)
