"""OAuth's endpoints. The SDK's own router needs the issuer at startup, so its handlers are called one by one."""

from base64 import b64decode
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from litestar import MediaType, Request, Response, Router, get, post
from litestar.handlers import HTTPRouteHandler
from litestar.response import Redirect
from mcp.server.auth.handlers.register import RegistrationHandler
from mcp.server.auth.handlers.revoke import RevocationHandler
from mcp.server.auth.handlers.token import TokenHandler
from mcp.server.auth.middleware.client_auth import ClientAuthenticator
from mcp.server.auth.routes import build_metadata
from mcp.server.auth.settings import ClientRegistrationOptions, RevocationOptions
from mcp.shared.auth import ProtectedResourceMetadata
from pydantic import AnyHttpUrl, TypeAdapter
from starlette.exceptions import HTTPException as FormError
from starlette.requests import Request as SdkRequest
from starlette.responses import Response as SdkResponse

from pgrecall.http.oauth.authorization import Authorization, Refusal, issuer_of, require_our_resource
from pgrecall.http.oauth.provider import Provider

_LARGEST_BODY = 8192
_NO_STORE = {"Cache-Control": "no-store"}
_REGISTRATION = ClientRegistrationOptions(enabled=True)
# Clients compare issuers as strings, so no slash may be added.
_ISSUER = TypeAdapter(AnyHttpUrl, config={"url_preserve_empty_path": True})


@get(["/.well-known/oauth-protected-resource", "/.well-known/oauth-protected-resource/mcp"])
async def describe_resource(request: Request[Any, Any, Any]) -> dict[str, Any]:
    issuer = issuer_of(request)
    about = {"resource": f"{issuer}/mcp", "authorization_servers": [issuer], "resource_name": "pgrecall"}
    return ProtectedResourceMetadata.model_validate(about).model_dump(mode="json", exclude_none=True)


@get("/.well-known/oauth-authorization-server")
async def describe_server(request: Request[Any, Any, Any]) -> dict[str, Any]:
    issuer = _ISSUER.validate_python(issuer_of(request))
    metadata = build_metadata(issuer, None, _REGISTRATION, RevocationOptions(enabled=True))
    metadata.authorization_response_iss_parameter_supported = True
    return metadata.model_dump(mode="json", exclude_none=True)


@get("/authorize")
async def authorize(request: Request[Any, Any, Any]) -> Redirect:
    Authorization.read(request, dict(request.query_params.items()))
    return Redirect(f"/console/connect?{request.url.query}", status_code=302)


def _sdk_route(
    path: str, handler_for: Callable[[Any], Callable[[SdkRequest], Awaitable[SdkResponse]]]
) -> HTTPRouteHandler:
    @post(path)
    async def handle(request: Request[Any, Any, Any]) -> Response[bytes]:
        issuer, body = issuer_of(request), await request.body()
        if len(body) > _LARGEST_BODY:
            raise Refusal(f"The request is larger than the limit of {_LARGEST_BODY:,} bytes.")

        async def replay() -> dict[str, Any]:
            return {"type": "http.request", "body": body}

        sent = SdkRequest(dict(request.scope), replay)
        await sent.body()
        try:
            form = await sent.form(max_files=0)
        except FormError as error:
            raise Refusal(error.detail) from None
        for resource in form.getlist("resource"):
            require_our_resource(str(resource), issuer)
        secrets = [str(form.get("client_secret", ""))]
        with suppress(ValueError):
            basic = b64decode(sent.headers.get("authorization", "").removeprefix("Basic ")).decode()
            secrets.append(basic.partition(":")[2])
        scopes = str(form.get("scope", "")).split()
        answer = await handler_for(Provider(request.app.state.service.limited, f"{issuer}/mcp", secrets, scopes))(sent)
        headers = {name: value for name, value in answer.headers.items() if name in ("www-authenticate", "pragma")}
        return Response(bytes(answer.body), status_code=answer.status_code, headers=headers, media_type=MediaType.JSON)

    return handle


def _refused(_: Request[Any, Any, Any], refusal: Refusal) -> Response[dict[str, str]]:
    return Response({"error": refusal.oauth_error, "error_description": refusal.message}, status_code=400)


ROUTER = Router(
    "/",
    route_handlers=[
        describe_resource,
        describe_server,
        authorize,
        _sdk_route("/register", lambda provider: RegistrationHandler(provider, _REGISTRATION).handle),
        _sdk_route("/token", lambda provider: TokenHandler(provider, ClientAuthenticator(provider)).handle),
        _sdk_route("/revoke", lambda provider: RevocationHandler(provider, ClientAuthenticator(provider)).handle),
    ],
    exception_handlers={Refusal: _refused},
    response_headers=_NO_STORE,
)
