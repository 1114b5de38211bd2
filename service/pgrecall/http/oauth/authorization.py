"""A client's request to be let in. It travels in the URL, and nothing is stored until a person allows it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from mcp.server.auth.errors import stringify_pydantic_error
from mcp.server.auth.handlers.authorize import AuthorizationRequest
from mcp.server.auth.provider import construct_redirect_uri
from mcp.shared.auth import InvalidRedirectUriError, OAuthClientInformationFull
from pydantic import AnyUrl, ValidationError

from pgrecall.access.agents import new_key
from pgrecall.access.identity import hash_key
from pgrecall.database.calls import private_call
from pgrecall.errors import Forbidden, InvalidArgument
from pgrecall.http.guards import Connection, public_origin
from pgrecall.http.oauth import clients
from pgrecall.service import Service

_GIVE = private_call("""
    SELECT memory_private.give_consent(
        :sign_in, :agent, :reads, :writes, :erase, :client, :name, :resource, :redirect, :challenge, :code)
""")


class Refusal(InvalidArgument):
    def __init__(self, message: str, oauth_error: str = "invalid_request") -> None:
        super().__init__(message)
        self.oauth_error = oauth_error


def issuer_of(connection: Connection) -> str:
    if origin := public_origin(connection):
        return origin
    raise Forbidden("OAuth is offered on loopback, and at the hosts that PGRECALL_ALLOWED_HOSTS names. `*` names none.")


def require_our_resource(resource: str | None, issuer: str) -> None:
    """A client may repeat the URL as its user gave it, with a query such as `?scope=`."""
    if resource and resource.partition("?")[0].rstrip("/").lower() != f"{issuer}/mcp":
        raise Refusal(f"resource: tokens are issued only for {issuer}/mcp.", "invalid_target")


@dataclass(frozen=True)
class Authorization:
    issuer: str
    asked: AuthorizationRequest
    client: OAuthClientInformationFull
    redirect_uri: AnyUrl

    @classmethod
    def read(cls, connection: Connection, query: Mapping[str, str]) -> "Authorization":
        """The SDK's handler would send a refusal on to the redirect URI. Since anyone may register one, that would
        make this an open redirector (RFC 9700, 4.11.2)."""
        issuer = issuer_of(connection)
        try:
            asked = AuthorizationRequest.model_validate(dict(query))
        except ValidationError as error:
            raise Refusal(stringify_pydantic_error(error)) from None
        if not (client := clients.find(asked.client_id)):
            raise Refusal("client_id: it was not issued here. The client must register first.")
        try:
            redirect_uri = client.validate_redirect_uri(asked.redirect_uri)
        except InvalidRedirectUriError:
            raise Refusal("redirect_uri: give one that the client registered.") from None
        if not re.fullmatch(r"[\w-]{43}", asked.code_challenge, re.ASCII):
            raise Refusal("code_challenge: give the verifier's SHA-256 in base64url, which has 43 characters.")
        require_our_resource(asked.resource, issuer)
        return cls(issuer, asked, client, redirect_uri)

    async def allow(
        self, service: Service, sign_in: str, agent: str, reads: list[str], writes: list[str], erase: bool
    ) -> str:
        """Returns where to send the browser."""
        code = new_key()
        await service.limited.rows(
            _GIVE,
            sign_in=hash_key(sign_in),
            agent=agent,
            reads=reads,
            writes=writes,
            erase=erase,
            client=hash_key(self.client.client_id),
            name=self.client.client_name,
            resource=f"{self.issuer}/mcp",
            redirect=self.asked.redirect_uri and str(self.redirect_uri),
            challenge=self.asked.code_challenge,
            code=hash_key(code),
        )
        return self.answer(code=code)

    def answer(self, **fields: str) -> str:
        return construct_redirect_uri(str(self.redirect_uri), **fields, state=self.asked.state, iss=self.issuer)
