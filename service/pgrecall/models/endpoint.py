"""Where a remote model is served. It imports no client, since most deployments need none."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import SecretStr

from pgrecall.settings import Settings


@dataclass(frozen=True)
class Endpoint:
    model: str
    base_url: str | None = None
    """OpenAI's, if there is none."""
    api_key: SecretStr | None = None
    api_version: str | None = None
    """Selects Azure's dialect."""
    parameters: Mapping[str, Any] = field(default_factory=dict, hash=False, repr=False)
    """What the operator adds to each chat request."""


def chat_endpoint(settings: Settings) -> Endpoint | None:
    if settings.chat_model is None:
        return None
    server = settings.chat_base_url, settings.chat_api_key, settings.chat_api_version
    return Endpoint(settings.chat_model, *server, settings.chat_parameters)


def evidence_endpoint(settings: Settings) -> Endpoint | None:
    """The chat endpoint if the operator names it, since the pass sends queries, and memory that the judge may not read.

    A server of the pass's own overrides it whole: one server's key must not go to another.
    """
    if settings.evidence_model is None:
        return None
    server = settings.evidence_base_url, settings.evidence_api_key, settings.evidence_api_version
    if settings.evidence_model == "chat" and not any(server):
        return chat_endpoint(settings)
    # What one model takes, another may refuse.
    is_only_model = settings.chat_model in (None, settings.evidence_model)
    return Endpoint(settings.evidence_model, *server, settings.chat_parameters if is_only_model else {})
