"""The console's routes, and what every one of its responses has."""

from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

from litestar import Request, Response, Router
from litestar.datastructures import CacheControlHeader, MutableScopeHeaders
from litestar.exceptions import HTTPException
from litestar.handlers import HTTPRouteHandler
from litestar.plugins.jinja import JinjaTemplateEngine
from litestar.static_files import create_static_files_router
from litestar.template import TemplateConfig
from litestar.types import Message, Scope

from pgrecall.errors import InvalidArgument, NotFound
from pgrecall.http.console.templating import POLICY, STATIC, environment
from pgrecall.http.console.visit import HOME, Visit
from pgrecall.http.failures import as_failure, failure_response

_HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    # Under no-referrer, browsers would post forms with `Origin: null`.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_YEAR = 365 * 24 * 3600


def router() -> Router:
    """It has every route that a module of this package declares."""
    modules = [import_module(f"{__package__}.{found.name}") for found in iter_modules([str(Path(__file__).parent)])]
    pages = [each for module in modules for each in vars(module).values() if isinstance(each, HTTPRouteHandler)]
    files = create_static_files_router("/static", [STATIC], cache_control=CacheControlHeader(max_age=_YEAR))
    return Router(HOME, route_handlers=[*pages, files])


def templates() -> TemplateConfig[JinjaTemplateEngine]:
    return TemplateConfig(instance=JinjaTemplateEngine.from_environment(environment()))


async def add_headers(message: Message, scope: Scope) -> None:
    """For the application's `before_send`, since middleware would miss requests that match no route."""
    if message["type"] == "http.response.start" and _is_console(scope["path"]):
        headers = MutableScopeHeaders.from_message(message)
        for name, value in _HEADERS.items():
            headers.setdefault(name, value)


def failure_page(request: Request[Any, Any, Any], error: Exception) -> Response[Any]:
    """The API's own answer, as a page if a browser asked the console."""
    if not _is_console(request.scope["path"]) or request.scope["path"] == f"{HOME}/links":
        return failure_response(request, error)
    match error:
        case HTTPException(status_code=404):
            failure: Exception = NotFound("The console has no page at this address.")
        case HTTPException(status_code=405):
            failure = InvalidArgument("This address cannot be opened in that way. Go back to the page that led here.")
        case _:
            failure = error
    shown = as_failure(failure)
    answer = failure_response(request, error if isinstance(error, HTTPException) else shown)
    response = Visit.of(request).render("error.html", error=shown)
    response.status_code, response.headers = answer.status_code, answer.headers
    return response


def _is_console(path: str) -> bool:
    # The router takes any number of slashes for one.
    return path.lstrip("/").partition("/")[0] == HOME[1:]
