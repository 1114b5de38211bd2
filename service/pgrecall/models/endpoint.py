"""Where a remote model is served. It imports no client, since most deployments need none."""

from dataclasses import dataclass

from pydantic import SecretStr


@dataclass(frozen=True)
class Endpoint:
    model: str
    base_url: str | None = None
    """OpenAI's, if there is none."""
    api_key: SecretStr | None = None
    api_version: str | None = None
    """Selects Azure's dialect."""
