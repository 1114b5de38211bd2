"""Posts to OpenAI, Azure and compatible servers in the form that each takes, and says why one failed."""

import logging
import re
from collections.abc import Mapping, Sequence
from typing import TypeVar
from urllib.parse import urlsplit

import openai
from pydantic import BaseModel, ValidationError

from pgrecall.models.endpoint import Endpoint
from pgrecall.models.reasons import safe_reason

# On import the SDK obeys OPENAI_LOG, and would then log requests.
logging.getLogger("openai").setLevel(logging.NOTSET)

Reply = TypeVar("Reply", bound=BaseModel)
# For each parameter on which servers disagree: a pattern that a refusal of it matches, and the forms to try in turn.
Variants = Mapping[str, Sequence[Mapping[str, object]]]

_OPENAI = "https://api.openai.com/v1"
# Azure's portal shows a resource's address with any of these paths.
_AZURE_PATH = re.compile(r"/openai(?:(?P<v1>/v1)(?:/.*)?|(?P<deployment>/deployments/[^/]+)(?:/.*)?)?/?$")
_HINTS = {
    401: "it refused the API key",
    403: "it refused the API key",
    404: "check the model's name and the base URL, which usually ends in /v1 unless an API version is set for Azure",
    429: "it is limiting the rate, or the quota is spent",
}


class RequestFailed(Exception):
    """Its message holds no key and nothing that was sent."""

    def __init__(self, message: str, *, status: int | None = None, timed_out: bool = False) -> None:
        super().__init__(message)
        self.status, self.timed_out = status, timed_out


class _OwnHeaders:
    """The SDK would add OPENAI_CUSTOM_HEADERS, OPENAI_ORG_ID and OPENAI_PROJECT_ID, whichever the server is."""

    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        return {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": "pgrecall"}


class _OpenAI(_OwnHeaders, openai.AsyncOpenAI):
    pass


class _Azure(_OwnHeaders, openai.AsyncAzureOpenAI):
    pass


class Client:
    def __init__(self, endpoint: Endpoint) -> None:
        self._model = endpoint.model
        # The SDK insists on a key, though a local server needs none. Left to itself it would also take
        # OPENAI_API_KEY and OPENAI_BASE_URL, and might send one server's key to another.
        self._key = endpoint.api_key.get_secret_value().strip() if endpoint.api_key else "none"
        self._sdk = _connect(endpoint.base_url or _OPENAI, self._key, endpoint.api_version)
        self._accepted: dict[str, int] = {}
        self.server = urlsplit(endpoint.base_url or _OPENAI).netloc.rpartition("@")[2]

    async def post(
        self,
        route: str,
        body: Mapping[str, object],
        reply: type[Reply],
        *,
        variants: Variants,
        private: Sequence[str],
        retries: int,
        timeout: float,
    ) -> Reply:
        """`private` is the text in the body that no error may quote. Retries back off, and honour Retry-After."""
        try:
            content = await self._negotiate(route, body, variants, {"max_retries": retries, "timeout": timeout})
        except openai.APIStatusError as error:
            status = error.status_code
            hint = f": {_HINTS[status]}" if status in _HINTS else ""
            reason = self._reason(error.response.content, private)
            raise RequestFailed(f"{self.server} answered HTTP {status}{hint}{reason}", status=status) from None
        except openai.APITimeoutError:
            raise self.too_slow() from None
        except openai.APIConnectionError:
            raise RequestFailed(f"{self.server} cannot be reached") from None
        except (openai.OpenAIError, ValueError):
            raise RequestFailed(f"no request to {self.server} could be made: check the API key's characters") from None
        try:
            return reply.model_validate_json(content)
        except ValidationError:
            raise self.malformed(self._reason(content, private)) from None

    def too_slow(self) -> RequestFailed:
        return RequestFailed(f"{self.server} did not answer in time", timed_out=True)

    def malformed(self, reason: str = "") -> RequestFailed:
        return RequestFailed(f"{self.server} sent a reply that is not of the promised form{reason}")

    async def _negotiate(
        self, route: str, body: Mapping[str, object], variants: Variants, options: openai.RequestOptions
    ) -> bytes:
        """A refusal that names a parameter is answered with its next form. The forms that work are kept."""
        chosen = {pattern: self._accepted.get(pattern, 0) for pattern in variants}
        while True:
            whole = {"model": self._model, **body}
            for pattern, number in chosen.items():
                whole.update(variants[pattern][number])
            try:
                content = await self._sdk.post(route, cast_to=bytes, body=whole, options=options)
            except openai.APIStatusError as error:
                untried = (pattern for pattern, number in chosen.items() if number + 1 < len(variants[pattern]))
                refused = next((pattern for pattern in untried if re.search(pattern, error.response.text)), None)
                if refused is None or error.status_code not in (400, 422):
                    raise
                chosen[refused] += 1
            else:
                self._accepted.update(chosen)
                return content

    def _reason(self, content: bytes, private: Sequence[str]) -> str:
        reason = safe_reason(content, key=self._key, private=private, model=self._model)
        return f' (it says "{reason}")' if reason else ""


def _connect(base_url: str, key: str, api_version: str | None) -> openai.AsyncOpenAI:
    if not api_version:
        return _OpenAI(base_url=base_url, api_key=key)
    url = urlsplit(base_url)
    path = _AZURE_PATH.search(url.path)
    root = f"{url.scheme}://{url.netloc}{url.path[: path.start()] if path else url.path}/openai"
    if path and path["v1"]:  # This one speaks OpenAI's dialect, and refuses a dated version.
        return _OpenAI(base_url=f"{root}/v1", api_key=key)
    return _Azure(base_url=root + ((path and path["deployment"]) or ""), api_version=api_version, api_key=key)
