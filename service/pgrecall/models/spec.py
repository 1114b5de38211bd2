"""Names an embedding model, fully enough for any process to make comparable vectors."""

from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel

from pgrecall.errors import InvalidArgument
from pgrecall.settings import Settings

DEFAULT_MODELS = {"local": "Xenova/all-MiniLM-L6-v2", "openai": "text-embedding-3-small"}
MODEL_ALIASES = {"multilingual": "ibm-granite/granite-embedding-107m-multilingual"}


class ModelSpec(BaseModel, frozen=True):
    provider: Literal["local", "openai"]
    name: str
    dimensions: int | None = None
    query_prefix: str = ""
    passage_prefix: str = ""
    # False in a spec that release 0.1.0 stored, whose vectors were made by Recipe.basic.
    full_recipe: bool = False
    # False in one that release 0.2.0 or earlier stored, whose vectors were made from an export's first output.
    output_by_name: bool = False
    # Where it is served. That may change, or differ between processes, without changing the vectors.
    base_url: str | None = None
    api_version: str | None = None

    @classmethod
    def configured(cls, settings: Settings) -> Self | None:
        if settings.embedding == "none":
            return None
        name = settings.embedding_model or DEFAULT_MODELS[settings.embedding]
        prefixes = settings.embedding_query_prefix, settings.embedding_passage_prefix
        spec = cls(provider=settings.embedding, name=name, query_prefix=prefixes[0], passage_prefix=prefixes[1])
        if settings.embedding == "openai":
            served = {"base_url": settings.embedding_base_url, "api_version": settings.embedding_api_version}
            return spec.model_copy(update={**served, "dimensions": settings.embedding_dimensions})
        if settings.embedding_dimensions:
            raise InvalidArgument("Only a remote model can be asked for a number of dimensions.")
        folder = Path(name).expanduser()
        name = str(folder.resolve()) if folder.is_dir() and name not in MODEL_ALIASES else MODEL_ALIASES.get(name, name)
        is_other = name != DEFAULT_MODELS["local"]
        return spec.model_copy(update={"name": name, "full_recipe": is_other, "output_by_name": is_other})

    def differences(self, other: "ModelSpec") -> list[str]:
        """The fields in which the two differ so as to make different vectors."""
        deciding = ("provider", "name", "dimensions", "query_prefix", "passage_prefix")
        return [field for field in deciding if getattr(self, field) != getattr(other, field)]
