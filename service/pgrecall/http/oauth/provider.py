"""What the SDK's handlers ask of us, for one request. SQL decides whether a code or token is still good."""

import math
from dataclasses import dataclass
from typing import Any

from mcp.server.auth.provider import AccessToken, AuthorizationCode, RefreshToken, TokenError
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken

from pgrecall.access import tokens
from pgrecall.access.identity import hash_key
from pgrecall.database.calls import private_call
from pgrecall.database.engine import Statements
from pgrecall.http.oauth import clients

_FIND = private_call("SELECT * FROM memory_private.find_consent(:client, :resource, :code, :family, :access)")
_RENEW = private_call("SELECT memory_private.renew_consent(:id, :spent, :access, :family, :refresh)")
_END = private_call("SELECT memory_private.end_consent(:id)")


@dataclass
class Provider:
    """A code's or token's `subject` is the id of its consent."""

    database: Statements
    resource: str
    presented_secrets: list[str]
    scopes: list[str]
    """OAuth's scopes mean nothing here, so any that the client asks for will do."""
    client_id: str = ""

    async def register_client(self, client: OAuthClientInformationFull) -> None:
        clients.register(client)

    async def get_client(self, client_id: str) -> OAuthClientInformationFull | None:
        self.client_id = client_id
        return clients.find(client_id, *self.presented_secrets)

    async def load_authorization_code(self, client: OAuthClientInformationFull, code: str) -> AuthorizationCode | None:
        if not (consent := await self._find(code=hash_key(code))):
            return None
        return AuthorizationCode(
            code=code,
            subject=consent.key_id,
            client_id=self.client_id,
            scopes=self.scopes,
            expires_at=math.inf,
            code_challenge=consent.code_challenge,
            redirect_uri=consent.redirect_uri or client.validate_redirect_uri(None),
            redirect_uri_provided_explicitly=consent.redirect_uri is not None,
        )

    async def load_refresh_token(self, _: object, token: str) -> RefreshToken | None:
        if not (consent := await self._find(family=hash_key(tokens.family_of(token)))):
            return None
        return RefreshToken(token=token, subject=consent.key_id, client_id=self.client_id, scopes=self.scopes)

    async def load_access_token(self, token: str) -> AccessToken | None:
        if not (consent := await self._find(access=tokens.hash_access_token(token, self.resource))):
            return None
        return AccessToken(token=token, subject=consent.key_id, client_id=self.client_id, scopes=self.scopes)

    async def exchange_authorization_code(self, _: object, code: AuthorizationCode) -> OAuthToken:
        return await self._renew(code.subject, None)

    async def exchange_refresh_token(self, _: object, token: RefreshToken, __: object) -> OAuthToken:
        return await self._renew(token.subject, token.token)

    async def revoke_token(self, token: AccessToken | RefreshToken) -> None:
        await self.database.rows(_END, id=token.subject)

    async def _find(self, **by: bytes) -> Any:
        hashes = {"client": hash_key(self.client_id), "code": None, "family": None, "access": None} | by
        return next(iter(await self.database.rows(_FIND, resource=self.resource, **hashes)), None)

    async def _renew(self, consent_id: str | None, spent: str | None) -> OAuthToken:
        access, refresh = tokens.new_access_token(), tokens.new_refresh_token(spent)
        seconds = await self.database.value(
            _RENEW,
            id=consent_id,
            spent=hash_key(spent) if spent else None,
            access=tokens.hash_access_token(access, self.resource),
            family=hash_key(tokens.family_of(refresh)),
            refresh=hash_key(refresh),
        )
        if seconds is None:
            raise TokenError("invalid_grant", "It has expired or was used before, so the grant has ended.")
        return OAuthToken(access_token=access, refresh_token=refresh, expires_in=seconds)
