"""The read log: who was shown which memories."""

from pgrecall.errors import InvalidArgument
from pgrecall.http.console.visit import Answer, Visit, page
from pgrecall.operations.list_reads import list_reads

_READS_A_PAGE = 25


@page("/reads")
async def reads(visit: Visit) -> Answer:
    sent = visit.query.given("agent", "scope", "id", "cursor")
    try:
        return visit.render("reads.html", log=await list_reads(visit.caller, {**sent, "limit": _READS_A_PAGE}))
    except InvalidArgument as error:
        return visit.render("reads.html", log=None, error=error)
