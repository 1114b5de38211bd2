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
    model_config = SettingsConfigDict(env_prefix="PGRECALL_", env_ignore_empty=True, use_attribute_docstrings=True)

    database_url: SecretStr | None = None
    """Your own Postgres, by any URL that psql takes. Without it, pgrecall runs a local database."""
    data_dir: Path = Field(default_factory=default_data_dir)
    """Where the local database keeps its data. Default: `~/.local/share/pgrecall`, or `/var/lib/pgrecall` for root."""
    pool_size: int = Field(default=8, ge=1)
    """The most database connections for each process."""
    statement_timeout: float = Field(default=30, ge=0, allow_inf_nan=False)
    """Seconds that a request waits for one statement, or 0 for no limit. A write gets as much again for each MiB that
    it holds. Erasing, exporting, migrating and background work have no limit."""
    read_database_url: SecretStr | None = None
    """A streaming replica, to which the service sends reads."""
    read_max_lag: float = Field(default=5, ge=1, le=3600)
    """Seconds that the replica may be behind before reads go back to the primary."""

    host: str = "127.0.0.1"
    """The address that `serve` listens on."""
    port: Annotated[int, BeforeValidator(_port)] = Field(default=_PORT, ge=0, le=65535)
    """Its port. A link that Kubernetes puts here, such as `tcp://10.0.0.7:80`, is ignored."""
    workers: int = Field(default=1, ge=1)
    """Processes that `serve` runs. One a core is enough."""
    allowed_hosts: CommaList = ()
    """More names to accept in the `Host` header, as in `memory,*.corp.example`, or `*` for any. IP addresses,
    `localhost` and its subdomains, and the name that `serve` listens on are always accepted."""
    allowed_origins: CommaList = ()
    """Web pages that may call the service from a browser, as in `https://app.example`, or `*` for any. They get CORS
    headers."""
    rate_limit: int = Field(default=0, ge=0)
    """Calls a minute that each process allows an agent, over REST and MCP together, or 0 for no limit. Keys that are
    narrowed to a scope have an allowance for each scope."""
    shutdown_timeout: int = Field(default=10, ge=0)
    """Seconds that open requests get when `serve` is stopped by SIGTERM or Ctrl-C."""

    log_level: Annotated[Literal["info", "warning", "error"], BeforeValidator(str.lower)] = "info"
    """The least serious lines that `serve` logs. Each request is a line at `info`."""
    log_format: Annotated[Literal["auto", "json", "text"], BeforeValidator(str.lower)] = "auto"
    """`auto` is text at a terminal, and otherwise JSON."""
    metrics_key: SecretStr | None = None
    """A secret of your choice, which `/metrics` then asks for as a bearer token."""

    embedding: Literal["local", "openai", "none"] = "local"
    """Where a new database's embedding model runs: in the process, or at an OpenAI-compatible server. With `none`, the
    process uses no model, and can search only by words."""
    embedding_model: str | None = None
    """A new database's embedding model. A local one is `multilingual`, a Hugging Face name or a folder. Default:
    `Xenova/all-MiniLM-L6-v2`, or `text-embedding-3-small` for `openai`."""
    embedding_base_url: BaseUrl | None = None
    """The remote embedding model's server. Default: OpenAI."""
    embedding_api_key: SecretStr | None = None
    """That server's key. It is never stored, or sent to another server."""
    embedding_api_version: str | None = None
    """Selects Azure, with this version of its API."""
    embedding_dimensions: int | None = Field(default=None, ge=1)
    """Asks a remote model for vectors of this length."""
    embedding_query_prefix: str = ""
    """Text to put before each query, for a model that needs it. Default: a local model's own."""
    embedding_passage_prefix: str = ""
    """Text to put before each passage. Default: a local model's own."""
    embedding_timeout: float = Field(default=2, gt=0)
    """Seconds that a search or a write waits for a remote embedding model."""

    pair_model: str | None = None
    """The classifier's base model: a folder with a copy of it, or `none`. Default: `cross-encoder/nli-MiniLM2-L6-H768`,
    or `none` if PGRECALL_EMBEDDING is."""

    rerank_model: str | None = None
    """Turns the reranker on: a cross-encoder with one label, as a Hugging Face name or a folder."""
    rerank_timeout: float = Field(default=2, gt=0, allow_inf_nan=False)
    """Seconds that a search waits for the reranker."""

    evidence: Literal["auto", "always", "off"] = "auto"
    """When the evidence pass runs. `auto` is for English questions that count, total, list or compare. `off` also
    overrules a search that asks for it."""
    evidence_model: str | None = None
    """Turns the evidence pass on, with this chat model. `chat` means PGRECALL_CHAT_MODEL, with its server and key
    unless one of the next three is set."""
    evidence_base_url: BaseUrl | None = None
    """The evidence model's OpenAI-compatible server. Default: OpenAI."""
    evidence_api_key: SecretStr | None = None
    """That server's key."""
    evidence_api_version: str | None = None
    """Selects Azure, with this version of its API."""
    evidence_input_tokens: int = Field(default=6500, ge=1000)
    """The most tokens that one pass sends. The model's context window must hold this and an answer of 4,096."""
    evidence_timeout: float = Field(default=20, gt=0)
    """Seconds that a search waits for the pass."""

    chat_model: str | None = None
    """The model of the judge and the distiller. It is sent memory only from scopes that have `judge` or `distil`
    set."""
    chat_base_url: BaseUrl | None = None
    """The chat model's OpenAI-compatible server. Default: OpenAI."""
    chat_api_key: SecretStr | None = None
    """That server's key."""
    chat_api_version: str | None = None
    """Selects Azure, with this version of its API."""
    chat_parameters: Annotated[dict[str, Any], NoDecode, BeforeValidator(_chat_parameters)] = {}
    """A JSON object of parameters for each call, such as `{"max_tokens": 16000}`. They replace pgrecall's own, and
    `null` leaves one out. The evidence pass gets them too, unless it has a different model."""
    judge_daily_calls: int = Field(default=500, ge=0, le=10**9)
    """The judge's calls for each scope in a UTC day, over all processes. Failed calls count."""
    distil_daily_calls: int = Field(default=500, ge=0, le=10**9)
    """The distiller's calls for each scope, counted in the same way."""
    distil_quiet_seconds: float = Field(default=60, ge=0, le=86_400)
    """How long a conversation must be quiet before it is distilled, unless 40 turns or 12,000 characters are
    waiting."""

    @property
    def pair_model_in_use(self) -> str | None:
        """Whoever wants no embedding model gets no other unasked."""
        name = self.pair_model or ("none" if self.embedding == "none" else PAIR_MODEL)
        return None if name == "none" else name


# Hooks and `pgrecall mcp` must start quickly, so they read these without importing this module.
CALLER_VARIABLES = {
    "PGRECALL_AGENT": "The agent that commands, hooks and `mcp` act as. For commands, the default is `operator`.",
    "PGRECALL_URL": "The service that hooks, `connect`, `console` and `import` call, in place of the database.",
    "PGRECALL_KEY": "The key that they send to it, and that `mcp` acts with.",
    "PGRECALL_HOOK_TIMEOUT": "Seconds until a hook gives up. Default: 12 when a session starts, and otherwise 5.",
    "PGRECALL_LIST_TIMEOUT": "Seconds that the first tool list of `mcp` waits for the agent's rights. "
    "Default: 0.25, or 0 while the local service loads.",
}


def load_settings(**overrides: Any) -> Settings:
    try:
        return Settings(**overrides)
    except ValidationError as error:
        problems = (f"PGRECALL_{str(problem['loc'][0]).upper()}: {problem['msg']}." for problem in error.errors())
        raise InvalidArgument(" ".join(problems)) from None
