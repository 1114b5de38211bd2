"""The settings of a scope or a prefix."""

import re
from typing import get_args

from pgrecall.errors import Forbidden, InvalidArgument, PgrecallError
from pgrecall.http.console.scope_choice import scope_choice
from pgrecall.http.console.templating import url
from pgrecall.http.console.visit import Answer, Visit, action, page
from pgrecall.operations.configure_scope import (
    ConfigureArguments,
    Setting,
    configure_scope,
    explain_settings,
    turns_to_expire,
)


@page("/settings")
async def show(visit: Visit) -> Answer:
    return await _page(visit)


@action("/settings")
async def save(visit: Visit) -> Answer:
    """Only what the person changed is sent, so a page that has gone stale undoes nobody else's choice."""
    form = visit.form
    changed = [name for name in get_args(Setting) if name in form and form[name] != form.get(f"was_{name}", "")]
    given = form.given(*changed)
    reset = [name for name in changed if name not in given]
    try:
        if not (scope := visit.query.given("scope")):
            raise InvalidArgument("scope: name the one to change.")
        arguments = ConfigureArguments.parse({**scope, **given, "reset": reset})
        if "keep_turns_days" in changed and (question := await _ask_before_erasing(visit, arguments)):
            return question
        saved = await configure_scope.perform(visit.caller, arguments)
    except PgrecallError as error:
        return await _page(visit, error)
    notices = ["The settings are saved." if changed else "Nothing was changed.", *(saved.warnings or ())]
    if saved.rebuilding:
        notices.append("Its text is being indexed again. Searches go on meanwhile.")
    return visit.redirect(url("/console/settings", scope=saved.scope), " ".join(notices))


async def _ask_before_erasing(visit: Visit, arguments: ConfigureArguments) -> Answer | None:
    """It asks again if more would go than the person was told."""
    scope, days = arguments.scope, arguments.keep_turns_days
    going = await turns_to_expire(visit.caller, scope, days)
    in_force = days or (await explain_settings(visit.caller, scope))["keep_turns_days"].inherited
    total, agreed = sum(going.values()), visit.form.get("confirmed", "")
    if not in_force or (re.fullmatch(r"[0-9]{1,18}", agreed) and total <= int(agreed)):
        return None
    return visit.render("settings_confirm.html", scope=scope, days=in_force, going=going, total=total)


async def _page(visit: Visit, error: PgrecallError | None = None) -> Answer:
    scope, known = await scope_choice(visit, to_write=True)
    settings = None
    try:
        if scope:
            scope = ConfigureArguments.parse({"scope": scope}).scope
            settings = await explain_settings(visit.caller, scope)
    except (InvalidArgument, Forbidden) as refusal:
        error = refusal
    return visit.render("settings.html", error=error, scope=scope, known=known, settings=settings)
