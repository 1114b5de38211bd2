"""What the rest of pgrecall knows of an embedding model."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from pydantic_core import to_json

from pgrecall.settings import Settings

DEFAULT_LOCAL_MODEL = "Xenova/all-MiniLM-L6-v2"

Vectors = NDArray[np.float32]


class ModelSpec(BaseModel, frozen=True):
    """Two embedders of one spec make comparable vectors."""

    provider: Literal["local"]
    name: str

    @classmethod
    def configured(cls, settings: Settings) -> "ModelSpec | None":
        if settings.embedding == "none":
            return None
        name = settings.embedding_model or DEFAULT_LOCAL_MODEL
        folder = Path(name).expanduser()
        return cls(provider="local", name=str(folder.resolve()) if folder.is_dir() else name)


class Embedder(Protocol):
    """Vectors have unit length. A failure is a ModelUnavailable."""

    async def embed_query(self, query: str) -> Vectors: ...

    async def embed_passages(self, passages: Sequence[str]) -> Vectors: ...


def as_halfvec(vector: Vectors) -> str:
    """pgvector reads a JSON array. Text needs no lookup of the type, in whichever schema it lives."""
    return to_json(vector.tolist()).decode()


async def load_embedder(spec: ModelSpec) -> Embedder:
    from pgrecall.models.local import LocalEmbedder

    return await asyncio.to_thread(LocalEmbedder, spec.name)
