"""The embedders of this process. The database says which model is live; the settings only choose the first."""

import asyncio
import time
from dataclasses import dataclass

from psycopg.types.json import Jsonb
from sqlalchemy import text

from pgrecall.database.engine import Database
from pgrecall.errors import ModelUnavailable
from pgrecall.models.calibration import calibrate
from pgrecall.models.embedder import Embedder, ModelSpec, load_embedder
from pgrecall.settings import Settings

_IN_USE = text("SELECT id, spec, state FROM memory_private.models WHERE state <> 'replaced' ORDER BY id")
_SPEC = text("SELECT spec FROM memory_private.models WHERE id = :id")
_ADOPT = text("SELECT memory_private.adopt_model(:spec, :dimensions, :unrelated, :related)")
_SECONDS_BETWEEN_LOADS = 30


class Rebuilding(ModelUnavailable):
    code = "semantic-rebuilding"


@dataclass(frozen=True)
class Model:
    id: int
    spec: ModelSpec
    live: bool


class Models:
    def __init__(self, database: Database, settings: Settings) -> None:
        self.configured = ModelSpec.configured(settings)
        self._database = database
        self._specs: dict[int, ModelSpec] = {}
        self._loads: dict[ModelSpec, tuple[asyncio.Task[Embedder], float]] = {}

    async def in_use(self) -> list[Model]:
        """The live model, and the one on its way."""
        rows = await self._database.rows_after_restart(_IN_USE)
        return [Model(row.id, ModelSpec(**row.spec), row.state == "live") for row in rows]

    async def adopt_configured(self) -> None:
        """Gives a database that has no model this process's."""
        if self.configured and not await self.in_use():
            calibration = await calibrate(await self.embedder(self.configured))
            await self._database.rows(_ADOPT, spec=Jsonb(self.configured.model_dump()), **calibration._asdict())

    async def spec(self, model_id: int) -> ModelSpec:
        if model_id not in self._specs:
            self._specs[model_id] = ModelSpec(**await self._database.value(_SPEC, id=model_id))
        return self._specs[model_id]

    async def live_embedder(self, live_model_id: int | None) -> Embedder:
        """Raises ModelUnavailable, saying why, unless this process can search by meaning."""
        if self.configured is None:
            raise ModelUnavailable("No embedding model is configured (PGRECALL_EMBEDDING is none).")
        if live_model_id is None:
            await self.adopt_configured()
            raise Rebuilding("The index is still being built; memory_status shows how far it is.")
        return await self.embedder(await self.spec(live_model_id))

    async def embedder(self, spec: ModelSpec) -> Embedder:
        """Callers share one load. A failed one is remembered for a while, so that refusals are quick."""
        load, began = self._loads.get(spec, (None, 0.0))
        if load is None or (load.done() and load.exception() and time.monotonic() - began > _SECONDS_BETWEEN_LOADS):
            load = asyncio.create_task(load_embedder(spec))
            self._loads[spec] = load, time.monotonic()
        return await asyncio.shield(load)
