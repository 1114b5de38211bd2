"""The `PGRECALL_*` environment variables."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, HttpUrl, SecretStr, ValidationError
from pydantic_core import from_json
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from pgrecall.errors import InvalidArgument
from pgrecall.process.folders import default_data_dir

PAIR_MODEL = "cross-encoder/nli-MiniLM2-L6-H768"
_PORT = 8000


def _split(written: object) -> object:
    return written.lower().replace(",", " ").split() if isinstance(written, str) else written


CommaList = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split)]


def _base_url(written: str) -> str:
    url = HttpUrl(written)
    if url.username or url.password:
        raise ValueError("may not hold a password, because it is stored in the database. Use the API key setting")
    return str(url).rstrip("/")


BaseUrl = Annotated[str, AfterValidator(_base_url)]


def _chat_parameters(written: object) -> dict[str, Any]:
    parameters = from_json(written, allow_inf_nan=False) if isinstance(written, str) else written
    if not isinstance(parameters, dict):
        raise ValueError('must be a JSON object, such as {"max_tokens": 16000}')
    if ours := parameters.keys() & {"model", "messages", "stream"}:
        raise ValueError(f"may not set {' or '.join(sorted(ours))}")
    return parameters


def _port(written: object) -> object:
    """For a Service named pgrecall, Kubernetes sets PGRECALL_PORT to a link, such as tcp://10.0.0.7:80, in each pod."""
    return _PORT if isinstance(written, str) and written.startswith(("tcp://", "udp://", "sctp://")) else written


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="PGRECALL_", env_ignore_empty=True)

    database_url: SecretStr | None = None
    data_dir: Path = Field(default_factory=default_data_dir)
    pool_size: int = Field(default=8, ge=1)
    statement_timeout: float = Field(default=30, ge=0, allow_inf_nan=False)
    read_database_url: SecretStr | None = None
    read_max_lag: float = Field(default=5, ge=1, le=3600)

    host: str = "127.0.0.1"
    port: Annotated[int, BeforeValidator(_port)] = Field(default=_PORT, ge=0, le=65535)
    workers: int = Field(default=1, ge=1)
    allowed_hosts: CommaList = ()
    allowed_origins: CommaList = ()
    rate_limit: int = Field(default=0, ge=0)
    shutdown_timeout: int = Field(default=10, ge=0)

    log_level: Annotated[Literal["info", "warning", "error"], BeforeValidator(str.lower)] = "info"
    log_format: Annotated[Literal["auto", "json", "text"], BeforeValidator(str.lower)] = "auto"
    metrics_key: SecretStr | None = None

    embedding: Literal["local", "openai", "none"] = "local"
    embedding_model: str | None = None
    embedding_base_url: BaseUrl | None = None
    embedding_api_key: SecretStr | None = None
    embedding_api_version: str | None = None
    embedding_dimensions: int | None = Field(default=None, ge=1)
    embedding_query_prefix: str = ""
    embedding_passage_prefix: str = ""
    embedding_timeout: float = Field(default=2, gt=0)

    pair_model: str | None = None

    rerank_model: str | None = None
    rerank_timeout: float = Field(default=2, gt=0, allow_inf_nan=False)

    evidence: Literal["auto", "always", "off"] = "auto"
    evidence_model: str | None = None
    evidence_base_url: BaseUrl | None = None
    evidence_api_key: SecretStr | None = None
    evidence_api_version: str | None = None
    evidence_input_tokens: int = Field(default=6500, ge=1000)
    evidence_timeout: float = Field(default=20, gt=0)

    chat_model: str | None = None
    chat_base_url: BaseUrl | None = None
    chat_api_key: SecretStr | None = None
    chat_api_version: str | None = None
    chat_parameters: Annotated[dict[str, Any], NoDecode, BeforeValidator(_chat_parameters)] = {}
    judge_daily_calls: int = Field(default=500, ge=0, le=10**9)
    distil_daily_calls: int = Field(default=500, ge=0, le=10**9)
    distil_quiet_seconds: float = Field(default=60, ge=0, le=86_400)

    @property
    def pair_model_in_use(self) -> str | None:
        """Whoever wants no embedding model gets no other unasked."""
        name = self.pair_model or ("none" if self.embedding == "none" else PAIR_MODEL)
        return None if name == "none" else name


def load_settings(**overrides: Any) -> Settings:
    try:
        return Settings(**overrides)
    except ValidationError as error:
        problems = (f"PGRECALL_{str(problem['loc'][0]).upper()}: {problem['msg']}." for problem in error.errors())
        raise InvalidArgument(" ".join(problems)) from None
