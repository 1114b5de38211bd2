"""The form that downloads an export."""

from typing import Any

from litestar import Response

from pgrecall.errors import PgrecallError
from pgrecall.http import export
from pgrecall.http.console.visit import Visit, action, page


@page("/admin/export")
async def form(visit: Visit) -> Response[Any]:
    return visit.render("admin_export.html")


@action("/admin/export")
async def download(visit: Visit) -> Response[Any]:
    try:
        scope = export.ExportArguments.parse(visit.form.given("scope")).scope
        await export.require_memory_in(visit.caller, scope)
        return await export.download(visit.caller, scope)
    except PgrecallError as error:
        return visit.render("admin_export.html", error=error)


ROUTES = (form, download)
