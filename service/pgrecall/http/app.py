"""The HTTP application."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager

from litestar import Litestar, Router, get
from litestar.config.cors import CORSConfig
from litestar.datastructures import State
from litestar.types import ASGIApp

from pgrecall.http import docs, export, rest, scrape
from pgrecall.http.console import router as console
from pgrecall.http.guards import allowed_origins, require_known_site
from pgrecall.http.limits import LARGEST_REQUEST, RateLimit
from pgrecall.http.mcp import http as mcp
from pgrecall.http.oauth import routes as oauth
from pgrecall.http.requests import observed
from pgrecall.operations.catalogue import OVER_HTTP
from pgrecall.service import Service


@get("/healthz")
async def healthz() -> dict[str, bool]:
    return {"ok": True}


@get("/readyz")
async def readyz(state: State) -> dict[str, bool]:
    await state.service.require_ready()
    return {"ok": True}


def create_app(service: Service, *lifespans: Callable[[Litestar], AbstractAsyncContextManager[None]]) -> ASGIApp:
    handlers = [docs.specification, docs.page, scrape.route, mcp.route, export.route, *map(rest.route, OVER_HTTP)]
    guarded = Router("/", route_handlers=[*handlers, oauth.ROUTER, console.router()], guards=[require_known_site])
    origins = allowed_origins(service.settings)
    cors = CORSConfig(allow_origins=origins, expose_headers=["Retry-After", "X-Request-ID"])
    app = Litestar(
        # Probes go unguarded: an orchestrator calls them by names of its own.
        route_handlers=[healthz, readyz, guarded],
        lifespan=[*lifespans, mcp.lifespan],
        cors_config=cors if origins else None,
        exception_handlers={Exception: console.failure_page},
        before_send=[console.add_headers],
        template_config=console.templates(),
        state=State({"service": service, "rate_limit": RateLimit(service.settings.rate_limit)}),
        request_max_body_size=LARGEST_REQUEST,
        openapi_config=None,
        # Litestar's own would log exceptions' messages, which may quote memory.
        logging_config=None,
    )
    return observed(app)
