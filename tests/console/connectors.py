"""Two OAuth clients: one that takes each step when told, and the MCP SDK's own."""

import secrets
from base64 import urlsafe_b64encode
from hashlib import sha256
from queue import Queue
from urllib.parse import parse_qsl, urlsplit

import httpx2
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata

REDIRECT = "https://assistant.example/callback"


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


class Connector:
    """It never follows a redirect."""

    def __init__(self, service, **metadata):
        self.http, self.verifier, self.tokens = service.http, secrets.token_urlsafe(40), {}
        metadata = {"client_name": "Helper", "redirect_uris": [REDIRECT], **metadata}
        self.registered = self.http.post("/register", json=metadata).json()
        self.identity = {name: self.registered.get(name) for name in ("client_id", "client_secret")}

    def authorize(self, **changes):
        asked = {
            "client_id": self.identity["client_id"],
            "response_type": "code",
            "redirect_uri": REDIRECT,
            "code_challenge": urlsafe_b64encode(sha256(self.verifier.encode()).digest()).decode().rstrip("="),
            "code_challenge_method": "S256",
            "state": "a b&c",
        }
        return self.http.get("/authorize", params={name: value for name, value in (asked | changes).items() if value})

    def decided_by(self, person, **form):
        form = {"csrf_token": person.csrf_token, **form}
        answer = person.http.post(self.authorize().headers["location"], data=form, follow_redirects=False)
        self.code = query_of(answer.headers.get("location", "")).get("code")
        return answer

    def allowed_by(self, person, **form):
        answer = self.decided_by(person, **form)
        assert self.code, answer.text
        assert "access_token" in self.exchange()
        return self

    def exchange(self, **changes):
        sent = {"code": self.code, "code_verifier": self.verifier, "redirect_uri": REDIRECT}
        return self._token(grant_type="authorization_code", **sent | changes)

    def refresh(self, **changes):
        return self._token(grant_type="refresh_token", **{"refresh_token": self.tokens["refresh_token"]} | changes)

    def _token(self, auth=None, **form):
        reply = self.http.post("/token", data=self.identity | form, auth=auth).json()
        self.tokens = reply if "access_token" in reply else self.tokens
        return reply

    def post(self, path, body, **headers):
        headers |= {"Authorization": f"Bearer {self.tokens['access_token']}", "Accept": "application/json"}
        return self.http.post(path, json=body, headers=headers)

    def works(self, **headers):
        status = self.post("/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}, **headers).status_code
        return {200: True, 401: False}[status]

    def call(self, tool, **arguments):
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        return self.post("/mcp", call).json()["result"]["structuredContent"]


class SdkConnector:
    """It runs in a thread of its own. It puts each URL to open in `to_open`, and takes where that led from `landed`."""

    def __init__(self, url, trust, redirect):
        self.url, self.trust, self.to_open, self.landed = url, trust, Queue(), Queue()
        self.metadata = OAuthClientMetadata(client_name="<b>Helper</b>", redirect_uris=[redirect])
        self.tokens = self.client_info = None

    async def call(self, tool, **arguments):
        async def redirect(url):
            self.to_open.put(url)

        async def callback():
            return AuthorizationCodeResult(**query_of(self.landed.get(timeout=120)))

        auth = OAuthClientProvider(self.url, self.metadata, self, redirect, callback)
        async with (
            httpx2.AsyncClient(auth=auth, verify=self.trust, timeout=300, trust_env=False) as http,
            Client(streamable_http_client(self.url, http_client=http)) as client,
        ):
            return (await client.call_tool(tool, arguments)).structured_content

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client_info

    async def set_client_info(self, client_info):
        self.client_info = client_info
