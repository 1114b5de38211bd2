"""The first page: what is stored, who has been changing it, and what needs a person."""

import asyncio

from pgrecall.http.console.chart import chart
from pgrecall.http.console.review import waiting
from pgrecall.http.console.visit import Answer, Visit, page
from pgrecall.operations.get_overview import get_overview
from pgrecall.operations.memory_status import memory_status

_REVIEWS_SHOWN = 3


@page("/")
async def overview(visit: Visit) -> Answer:
    wanted = get_overview.arguments.parse(visit.query.given("days", "offset"))
    summary, status, (reviews, counts) = await asyncio.gather(
        get_overview.perform(visit.caller, wanted),
        memory_status(visit.caller, {}),
        waiting(visit, _REVIEWS_SHOWN),
    )
    activity = chart(summary.activity, summary.first_day, wanted.days)
    return visit.render("overview.html", summary=summary, status=status, reviews=reviews, counts=counts, chart=activity)
