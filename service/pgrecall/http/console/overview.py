"""The first page: what is stored, who has been changing it, and what needs a person."""

import asyncio
from typing import Any

from litestar import Response

from pgrecall.http.console.chart import chart
from pgrecall.http.console.visit import Visit, page
from pgrecall.operations.get_overview import get_overview
from pgrecall.operations.list_reviews import list_reviews
from pgrecall.operations.memory_status import memory_status

_REVIEWS_COUNTED = 20


@page("/")
async def overview(visit: Visit) -> Response[Any]:
    wanted = get_overview.arguments.parse(visit.query.given("days", "offset"))
    summary, status, reviews = await asyncio.gather(
        get_overview.perform(visit.caller, wanted),
        memory_status(visit.caller, {}),
        list_reviews(visit.caller, {"scope": "*", "limit": _REVIEWS_COUNTED, "max_tokens": 100_000}),
    )
    activity = chart(summary.activity, summary.first_day, wanted.days)
    return visit.render("overview.html", summary=summary, status=status, reviews=reviews, chart=activity)


ROUTES = (overview,)
