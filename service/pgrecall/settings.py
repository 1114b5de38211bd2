"""The `PGRECALL_*` environment variables."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from pgrecall.database.local import default_data_dir
from pgrecall.errors import InvalidArgument


def _split(written: object) -> object:
    return written.lower().replace(",", " ").split() if isinstance(written, str) else written


CommaList = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="PGRECALL_", env_ignore_empty=True)

    database_url: SecretStr | None = None
    data_dir: Path = Field(default_factory=default_data_dir)
    pool_size: int = Field(default=8, ge=1)

    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=0, le=65535)
    allowed_hosts: CommaList = ()
    allowed_origins: CommaList = ()
    rate_limit: int = Field(default=0, ge=0)

    embedding: Literal["local", "none"] = "local"
    embedding_model: str | None = None


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        problems = (f"PGRECALL_{str(problem['loc'][0]).upper()}: {problem['msg']}." for problem in error.errors())
        raise InvalidArgument(" ".join(problems)) from None
