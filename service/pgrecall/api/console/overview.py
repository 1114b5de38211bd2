"""The first page."""

from typing import Any

from litestar import Response

from pgrecall.api.console.visit import Visit, page


@page("/")
async def overview(visit: Visit) -> Response[Any]:
    return visit.render("overview.html")


ROUTES = (overview,)
