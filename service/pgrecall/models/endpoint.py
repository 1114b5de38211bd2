"""Reaches OpenAI, Azure and compatible servers, and says why one failed."""

from urllib.parse import urlsplit

import openai
from pydantic import SecretStr

_OPENAI = "https://api.openai.com/v1"
_HINTS = {
    401: "it refused the API key",
    403: "it refused the API key",
    404: "check the model's name and the base URL, which usually ends in /v1",
    429: "it is limiting the rate, or the quota is spent",
}


def connect(base_url: str | None, api_key: SecretStr | None, api_version: str | None) -> openai.AsyncOpenAI:
    """An `api_version` selects Azure's dialect. Callers set their own time limits and retries."""
    # The client insists on a key, though a local server needs none. Left to itself it would also take
    # OPENAI_API_KEY and OPENAI_BASE_URL, and might send one server's key to another.
    key = api_key.get_secret_value() if api_key else "none"
    if api_version:
        return openai.AsyncAzureOpenAI(azure_endpoint=base_url or _OPENAI, api_version=api_version, api_key=key)
    return openai.AsyncOpenAI(base_url=base_url or _OPENAI, api_key=key)


def explain(error: Exception, base_url: str | None) -> str:
    """The server's own words are left out: they may quote the key, or somebody's memory."""
    server = urlsplit(base_url or _OPENAI).netloc.rpartition("@")[2]
    match error:
        case TimeoutError() | openai.APITimeoutError():
            return f"{server} did not answer in time"
        case openai.APIConnectionError():
            return f"{server} cannot be reached"
        case openai.APIStatusError(status_code=status):
            return f"{server} answered HTTP {status}" + (f": {_HINTS[status]}" if status in _HINTS else "")
    return f"{server} sent a reply that is not of the promised form"
