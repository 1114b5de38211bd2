"""The HTTP application."""

from litestar import Litestar, get
from litestar.datastructures import State

from pgrecall.api import docs, rest
from pgrecall.api.failures import failure_response
from pgrecall.operations.catalogue import OPERATIONS
from pgrecall.service import Service


@get("/healthz")
async def healthz() -> dict[str, bool]:
    return {"ok": True}


@get("/readyz")
async def readyz(state: State) -> dict[str, bool]:
    await state.service.require_ready()
    return {"ok": True}


def create_app(service: Service) -> Litestar:
    return Litestar(
        route_handlers=[healthz, readyz, docs.specification, docs.page, *map(rest.route, OPERATIONS)],
        exception_handlers={Exception: failure_response},
        state=State({"service": service}),
        request_max_body_size=rest.LARGEST_REQUEST,
        openapi_config=None,
        # Litestar's own would log exceptions' messages, which may quote memory.
        logging_config=None,
    )
