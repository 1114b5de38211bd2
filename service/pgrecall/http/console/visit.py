"""One request to the console: who makes it, what it sent, and the ways to answer."""

import re
from collections.abc import Awaitable, Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from litestar import Request, Response, get, post
from litestar.exceptions import HTTPException
from litestar.handlers import HTTPRouteHandler
from litestar.response import Redirect, Template

from pgrecall.errors import Forbidden, PgrecallError, Unauthenticated
from pgrecall.http import sign_ins
from pgrecall.http.console import cookies
from pgrecall.http.console.templating import url
from pgrecall.http.guards import count_call
from pgrecall.http.requests import note_reply
from pgrecall.service import Caller, Service

Answer = Response[Any]
Handler = Callable[..., Awaitable[Answer]]

HOME = "/console"
# While a person signs in again, the sign-in form carries the fields of theirs, with this before each name.
HELD = "held."
NOT_OURS = "That form is from another site or an earlier sign-in, so nothing was changed."
# Browsers resolve dot segments, encoded ones too, and read a backslash as a slash.
_CONSOLE_PATH = re.compile(r"/console(/(?!\.|%2e)[\w.~%:-]*)*(\?[!-~]*|#[\w-]*)?", re.ASCII | re.IGNORECASE)


def console_path(given: str | None) -> str | None:
    return given if given and _CONSOLE_PATH.fullmatch(given) else None


def _covered(scope: str, patterns: list[str]) -> bool:
    return any(scope.startswith(pattern[:-1]) if pattern.endswith("*") else scope == pattern for pattern in patterns)


class Fields(Mapping[str, str]):
    """A query string or a form. A name that was sent several times gives its last value, and `all` gives each."""

    def __init__(self, encoded: bytes = b"") -> None:
        self.lists: dict[str, list[str]] = {}
        for name, value in parse_qsl(encoded.decode(errors="replace"), keep_blank_values=True):
            self.lists.setdefault(name, []).append(value.replace("\r\n", "\n"))

    def __getitem__(self, name: str) -> str:
        return self.lists[name][-1]

    def __iter__(self) -> Iterator[str]:
        return iter(self.lists)

    def __len__(self) -> int:
        return len(self.lists)

    def all(self, name: str) -> list[str]:
        return [value for value in self.lists.get(name, ()) if value.strip()]

    def is_on(self, name: str) -> bool:
        return self.get(name, "").lower() in ("true", "on", "yes", "1")

    def given(self, *names: str) -> dict[str, str]:
        """Those that are not blank, as an operation's arguments."""
        return {name: self[name] for name in names if self.get(name, "").strip()}


@dataclass
class Visit:
    request: Request[Any, Any, Any]
    token: str
    path: str
    query: Fields
    form: Fields = field(default_factory=Fields)
    sign_in: sign_ins.SignIn | None = None
    unsent: str | None = None
    """Why this page shows a form that was filled in, and not acted on."""

    @classmethod
    def of(cls, request: Request[Any, Any, Any]) -> "Visit":
        """The same one each time, so that an error page knows who had signed in."""
        if "visit" not in request.state:
            token = cookies.read(request, cookies.TOKEN)
            request.state.visit = cls(
                request, token, quote(request.scope["path"]), Fields(request.scope["query_string"])
            )
        visit: Visit = request.state.visit
        return visit

    @property
    def service(self) -> Service:
        service: Service = self.request.app.state.service
        return service

    @property
    def caller(self) -> Caller:
        assert self.sign_in
        return self.sign_in.caller

    def may_write_in(self, scope: str) -> bool:
        """Whether to offer a button. SQL said where with the sign-in, and checks again when the button is pressed."""
        return self.sign_in is not None and _covered(scope, self.sign_in.writes_in)

    def may_erase_in(self, scope: str) -> bool:
        return self.sign_in is not None and _covered(scope, self.sign_in.erases_in)

    @property
    def may_administer(self) -> bool:
        return bool(self.sign_in and self.sign_in.may_administer)

    @property
    def csrf_token(self) -> str:
        return cookies.proof(self.token, "form")

    @property
    def has_own_form(self) -> bool:
        """The check against cross-site posts."""
        return cookies.proves(self.form.get("csrf_token", ""), self.token, "form")

    @property
    def typed(self) -> dict[str, list[str]]:
        """The form's fields, to send again. They never include a key."""
        return {name: values for name, values in self.form.lists.items() if name not in ("csrf_token", "key")}

    def here(self, **changes: object) -> str:
        """This page's URL, with these parameters set, or with None left out."""
        return url(self.path, **self.query.lists | changes)

    def render(self, template: str, *, error: PgrecallError | None = None, **context: object) -> Answer:
        """With an error, the page has its status and shows its message."""
        if error:
            note_reply(error.reply())
        sealed = cookies.read(self.request, cookies.NOTICE)
        return Template(
            template,
            context={"visit": self, "error": error, "notice": cookies.unsealed(sealed, self.token), **context},
            status_code=error.status if error else 200,
            cookies=[cookies.written(self.request, cookies.NOTICE, "")] if sealed else [],
        )

    def redirect(
        self,
        to: str | None,
        notice: str | None = None,
        *,
        undo: tuple[str, dict[str, Any]] | None = None,
        is_warning: bool = False,
    ) -> Answer:
        """Anything but a path of the console leads to the overview, so `to` may come from a form."""
        response = Redirect(console_path(to) or HOME, status_code=303)
        if notice:
            undo_path, undo_fields = undo or (None, None)
            sealed = cookies.sealed(cookies.Notice(notice, undo_path, undo_fields, is_warning), self.token)
            response.set_cookie(cookies.written(self.request, cookies.NOTICE, sealed))
        return response

    async def identify(self) -> bool:
        self.sign_in = await sign_ins.find(self.service, self.token) if self.token else None
        if self.sign_in:
            count_call(self.request, self.caller)
        return self.sign_in is not None

    def holding(self, token: str, response: Answer) -> Answer:
        if token != cookies.read(self.request, cookies.TOKEN):
            response.set_cookie(cookies.written(self.request, cookies.TOKEN, token))
        return response

    def ask_to_sign_in(self, error: PgrecallError | None, wanted: str, held: Mapping[str, list[str]]) -> Answer:
        """A token that stands for no key yet ties the form to this browser. Signing in replaces it."""
        self.token = self.token or sign_ins.new_token()
        carried = {HELD + name: values for name, values in held.items()}
        return self.holding(self.token, self.render("sign_in.html", error=error, next=wanted, held=carried))

    def page_of_form(self) -> str:
        """The page that this post came from, the one that led to its question, or else the nearest above it."""
        referrer = urlsplit(self.request.headers.get("referer", "").replace("[", "").replace("]", ""))
        for place in (f"{referrer.path}?{referrer.query}".removesuffix("?"), self.here(), self.form.get("back", "")):
            if self._page_at(place):
                return place
        path = self.path
        while path and not self._page_at(path):
            path = path.rpartition("/")[0]
        return path or HOME

    async def show_again(self, place: str, why: str) -> Answer:
        """Answers with that page, whose fields then hold what `form` does. Nothing is changed."""
        if not (found := self._page_at(place)):
            return await self.show_again(HOME, why)
        handler, parameters = found
        self.path, _, query = place.partition("?")
        self.query, self.unsent = Fields(query.encode()), why
        try:
            return await handler(self, **parameters)
        except PgrecallError as error:
            self.unsent = None
            return self.render("error.html", error=error)

    def _page_at(self, place: str) -> tuple[Handler, dict[str, Any]] | None:
        if not console_path(place):
            return None
        try:
            _, route, _, parameters, _ = self.request.app.asgi_router.handle_routing(
                unquote(place.partition("?")[0]), "GET"
            )
        except HTTPException:
            return None
        return (route.opt["page"], parameters) if "page" in route.opt else None


def page(path: str) -> Callable[[Handler], HTTPRouteHandler]:
    """A GET under /console. The handler takes the Visit, and the path's parameters by name."""

    def declare(handler: Handler) -> HTTPRouteHandler:
        @get(path, opt={"page": handler})
        async def handle(request: Request[Any, Any, Any]) -> Answer:
            visit = Visit.of(request)
            if not await visit.identify():
                return visit.redirect(url(f"{HOME}/sign-in", next=visit.here() if visit.here() != HOME else None))
            return await handler(visit, **request.path_params)

        return handle

    return declare


def action(path: str) -> Callable[[Handler], HTTPRouteHandler]:
    """A POST under /console, whose form has passed the check against cross-site posts."""

    def declare(handler: Handler) -> HTTPRouteHandler:
        @post(path, status_code=200)
        async def handle(request: Request[Any, Any, Any]) -> Answer:
            visit = Visit.of(request)
            visit.form = Fields(await request.body())
            if not await visit.identify():
                ended = Unauthenticated("You are no longer signed in, so nothing was changed.")
                return visit.ask_to_sign_in(ended, visit.page_of_form(), visit.typed)
            if not visit.has_own_form:
                response = await visit.show_again(visit.page_of_form(), f"{NOT_OURS} Check it, and send it again.")
                response.status_code = Forbidden.status
                return response
            return await handler(visit, **request.path_params)

        return handle

    return declare
