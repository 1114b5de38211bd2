"""The embedders of this process. The database says which model is live; the settings only choose the first."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
from psycopg.types.json import Jsonb

from pgrecall.database.calls import private_call
from pgrecall.database.engine import Database
from pgrecall.errors import InvalidArgument, ModelUnavailable, Rebuilding
from pgrecall.models.calibration import Calibration, calibrate
from pgrecall.models.embedder import Backend, Embedder, LocalBackend, Vector
from pgrecall.models.loader import Loader
from pgrecall.models.spec import DEFAULT_MODELS, ModelSpec
from pgrecall.settings import Settings

_ALL = private_call("SELECT * FROM memory_private.list_models()")
_ADD = private_call("SELECT memory_private.add_model(:spec, :fingerprint, :unrelated, :related, :only_if_first)")
_DEFAULT = ModelSpec(provider="local", name=DEFAULT_MODELS["local"])
_MOST_DIMENSIONS = 16_000  # Of a halfvec.


@dataclass(frozen=True)
class Model:
    id: int
    spec: ModelSpec
    state: Literal["new", "building", "live", "replaced"]
    fingerprint: Vector
    calibration: Calibration
    bar: float | None  # The closeness that counts as relevant, if an operator has fixed it.


def _model(row: Any) -> Model:
    fingerprint = np.array(row.fingerprint, dtype=np.float32)
    calibration = Calibration(row.unrelated_similarity, row.related_similarity)
    return Model(row.id, ModelSpec(**row.spec), row.state, fingerprint, calibration, row.relevance_bar)


class Embedders:
    def __init__(self, database: Database, settings: Settings) -> None:
        self.configured = ModelSpec.configured(settings)
        self.chosen = bool(settings.model_fields_set & {"embedding", "embedding_model"})
        self._database = database
        self._settings = settings
        self._known: dict[int, Model] = {}
        self._loaded: dict[tuple[int, ModelSpec], Embedder] = {}
        self._loaders: dict[ModelSpec, Loader[Backend]] = {}

    async def all(self) -> list[Model]:
        self._known = {row.id: _model(row) for row in await self._database.rows_after_restart(_ALL)}
        if self._known:  # Frees the memory of models that are gone.
            specs = {_DEFAULT, *(model.spec for model in self._known.values())}
            self._loaded = {key: kept for key, kept in self._loaded.items() if key[0] in self._known}
            self._loaders = {spec: loader for spec, loader in self._loaders.items() if spec in specs}
        return list(self._known.values())

    async def in_use(self) -> list[Model]:
        """The live model, and the one on its way."""
        return [model for model in await self.all() if model.state != "replaced"]

    async def trial(self, spec: ModelSpec) -> Embedder:
        """An embedder that is tied to no index."""
        return Embedder(spec, await self._backend(spec), fingerprint=None)

    async def default(self) -> Embedder:
        """The default local model, whichever is live. If that is the same, they share one copy."""
        return await self.trial(_DEFAULT)

    @property
    def has_default(self) -> bool:
        """Whether it is loaded, or is needed in any case."""
        return _DEFAULT in self._loaders or self.configured == _DEFAULT

    async def add(self, spec: ModelSpec, *, only_if_first: bool = False) -> int | None:
        """Tries and calibrates the model before the database hears of it."""
        embedder = await self.trial(spec)
        fingerprint = await embedder.check(urgent=False)
        if len(fingerprint) > _MOST_DIMENSIONS:
            raise InvalidArgument(f"{spec.name} has {len(fingerprint)} dimensions; pgvector holds {_MOST_DIMENSIONS}.")
        added: int | None = await self._database.value(
            _ADD,
            spec=Jsonb(spec.model_dump()),
            fingerprint=fingerprint.tolist(),
            only_if_first=only_if_first,
            **(await calibrate(embedder))._asdict(),
        )
        return added

    async def embedder(self, model_id: int) -> Embedder:
        if model_id not in self._known:
            await self.all()
        if not (model := self._known.get(model_id)):
            raise ModelUnavailable("The embedding model was just switched. Try again.")
        if (key := (model_id, model.spec)) not in self._loaded:
            self._loaded[key] = Embedder(model.spec, await self._backend(model.spec), model.fingerprint)
        return self._loaded[key]

    async def embed_query(self, live_model_id: int | None, query: str) -> Vector:
        """Raises ModelUnavailable, saying why, unless this process can search by meaning."""
        try:
            return await (await self.live_embedder(live_model_id)).embed_query(query)
        except ModelUnavailable as error:
            raise await self._refusal(error) from None

    def is_local(self, model_id: int | None) -> bool:
        return (model := self._known.get(model_id or 0)) is not None and model.spec.provider == "local"

    def may_be_live(self, model_id: int | None) -> bool:
        """False once this process has seen that it is not. The indexer looks every second."""
        return not self._known or ((model := self._known.get(model_id or 0)) is not None and model.state == "live")

    async def check_live(self, live_model_id: int | None) -> None:
        """Raises what embed_query would."""
        try:
            await (await self.live_embedder(live_model_id)).check()
        except ModelUnavailable as error:
            raise await self._refusal(error) from None

    def mismatch(self, live: ModelSpec) -> str | None:
        if not (self.configured and (differences := self.configured.differences(live))):
            return None
        if live.provider == "local" and not self.chosen:
            return None  # The default is nobody's choice, and text still stays on this machine.
        return (
            f"This process is configured for {self.configured.name}, but the database's live model is {live.name} "
            f"(they differ in {', '.join(differences)}), so it uses the database's. "
            "Change the settings to match, or switch with `pgrecall reindex`."
        )

    async def live_embedder(self, live_model_id: int | None) -> Embedder:
        if self.configured is None:
            raise ModelUnavailable("No embedding model is configured (PGRECALL_EMBEDDING is none).")
        if live_model_id is None:
            # Says why, if it is the model's fault that there is no index.
            await (await self.trial(self.configured)).check()
            raise Rebuilding("The first index is still being built; memory_status shows how far it is.")
        return await self.embedder(live_model_id)

    async def _refusal(self, error: ModelUnavailable) -> ModelUnavailable:
        if self.configured and len(await self.in_use()) > 1:
            return Rebuilding(f"A new index is being built, and the old one cannot serve. {error.message}")
        return error

    async def _backend(self, spec: ModelSpec) -> Backend:
        if spec not in self._loaders:
            self._loaders[spec] = Loader(partial(self._load, spec), logs_failure=False)  # Its callers report that.
        return await self._loaders[spec].loaded()

    def _load(self, spec: ModelSpec) -> Backend:
        if spec.provider == "local":
            return LocalBackend(spec.name, full_recipe=spec.full_recipe, output_by_name=spec.output_by_name)
        from pgrecall.models.remote import RemoteBackend  # openai is large, and most deployments never need it.

        if self.configured and not self.configured.differences(spec):
            spec = self.configured  # This process may reach the same model at another address.
        # A key is for one server, and must not follow a switch to another.
        key = self._settings.embedding_api_key if spec.base_url == self._settings.embedding_base_url else None
        return RemoteBackend(spec, key, self._settings.embedding_timeout)
