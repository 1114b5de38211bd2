"""The buttons of a memory's page that say whether it is lasting, and that undo a decision."""

from typing import Any

from litestar import Response

from pgrecall.errors import PgrecallError
from pgrecall.http.console.memory import as_shown, memory_page, memory_path
from pgrecall.http.console.visit import Visit, action
from pgrecall.operations.mark_lasting import mark_lasting
from pgrecall.operations.undo_review import undo_review


@action("/memories/{id:str}/lasting")
async def mark(visit: Visit, id: str) -> Response[Any]:
    is_lasting = visit.form.is_on("lasting")
    try:
        await mark_lasting(as_shown(visit), {"id": id, "lasting": is_lasting})
    except PgrecallError as error:
        return await memory_page(visit, id, error)
    return visit.redirect(memory_path(visit, id), "Marked as lasting." if is_lasting else "Marked as not lasting.")


@action("/memories/{id:str}/undo")
async def undo(visit: Visit, id: str) -> Response[Any]:
    try:
        await undo_review(as_shown(visit), visit.form.given("id", "other", "relation", "request_id"))
    except PgrecallError as error:
        return await memory_page(visit, id, error)
    return visit.redirect(memory_path(visit, id), "Undone. The two are undecided again.")


ROUTES = (mark, undo)
