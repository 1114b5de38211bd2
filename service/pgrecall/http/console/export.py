"""The form that downloads an export."""

from typing import Any

from litestar import Response

from pgrecall.access.scopes import scope_list
from pgrecall.errors import NotFound, PgrecallError
from pgrecall.http import export
from pgrecall.http.console.visit import Visit, action, page


@page("/admin/export")
async def form(visit: Visit) -> Response[Any]:
    return visit.render("admin_export.html")


@action("/admin/export")
async def download(visit: Visit) -> Response[Any]:
    def check(found: list[str]) -> None:
        if not found:
            raise NotFound("scope: nothing has been saved there, so there is nothing to export.", field="scope")

    try:
        return await export.download(visit.caller, scope_list(visit.form.get("scope", "")), check)
    except PgrecallError as error:
        return visit.render("admin_export.html", error=error)


ROUTES = (form, download)
