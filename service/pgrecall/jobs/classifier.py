"""Scores pairs with the local pair model. sql/jobs/classify.sql chooses them, and decides what the scores mean."""

import asyncio
import re
from difflib import SequenceMatcher
from typing import TYPE_CHECKING, Any

from pgrecall.database.activity import Activity
from pgrecall.database.calls import private_call
from pgrecall.database.engine import Database
from pgrecall.errors import ModelUnavailable
from pgrecall.jobs.worker import Job, Worker, keep_working
from pgrecall.models.loader import Loader
from pgrecall.models.model_files import is_downloaded
from pgrecall.process import threads

if TYPE_CHECKING:
    from pgrecall.models.pair_model import PairModel

_CLAIM_OWN = private_call("SELECT * FROM memory_private.claim_own_pairs(:scope_id, :memory_id)")
# The model learned a person's turn as `user: text`.
_ROLE = re.compile(r"^(?:user|human):", re.IGNORECASE)
_COMPARED_CHARACTERS = 300
_NEAR_IDENTICAL = 0.7


class Classifier(Worker):
    claim = private_call("SELECT memory_private.claim_classification(:after_scope)")
    finish = private_call("SELECT memory_private.finish_classification(:job, :result)")

    def __init__(self, database: Database, model: str | None) -> None:
        """With no model, it goes by wording alone."""
        super().__init__(database)
        self.model = model
        self.loader: Loader[PairModel] = Loader(self._open)

    async def run(self, activity: Activity) -> None:
        """Only this downloads the model, so that no request waits for that."""

        async def step() -> Job | None:
            if self.model:
                await self.loader.begin()
            return await self.step() if await self.is_ready() else None

        await keep_working("Classifying", step, activity)

    async def is_ready(self) -> bool:
        """Waits for the model to load, if it is on this machine."""
        if self.model and not self.loader.model and is_downloaded(self.model):
            await self.loader.begin()
        return not self.model or self.loader.model is not None

    async def classify_own(self, scope_id: int, memory_id: int) -> None:
        """Compares a new memory and scores its pairs at once, for the write's reply."""
        jobs = await self._database.rows(_CLAIM_OWN, scope_id=scope_id, memory_id=memory_id)
        await asyncio.gather(*(self.complete(job) for (job,) in jobs))

    async def work(self, job: Job, given: Any) -> object:
        if not await self.is_ready():
            raise ModelUnavailable(self.why_waiting() or "The pair model is not loaded.")
        return await threads.PAIRS.run(self._read, given["older"], _ROLE.sub("user:", given["newer"]))

    async def chances(self, older: str, newer: str) -> dict[str, float]:
        """Of each relation, for two texts that are no stored pair. Empty if no model can read them just now."""
        return await threads.PAIRS.run(self._chances, older, newer) if await self.is_ready() else {}

    def why_waiting(self) -> str | None:
        if not self.model or self.loader.model:
            return None
        if self.loader.problem or is_downloaded(self.model):
            return self.loader.problem
        return "It is being downloaded." if self.loader.has_begun else "It is downloaded when the service first runs."

    def _chances(self, older: str, newer: str) -> dict[str, float]:
        model = self.loader.model
        if not (model and model.can_read(older) and model.can_read(newer)):
            return {}
        replaces, repeats = model.score(older, newer)
        return {"replaces": replaces, "repeats": repeats, "coexists": 1 - replaces - repeats}

    def _read(self, older: str, newer: str) -> object:
        return self._chances(older, newer) or {"differs_in": _difference(older, newer)}

    def _open(self) -> "PairModel":
        from pgrecall.models.pair_model import PairModel  # Most commands never need it.

        assert self.model
        return PairModel(self.model)


def _difference(older: str, newer: str) -> str:
    if older != newer and re.split(r"\d+", older) == re.split(r"\d+", newer):
        return "numbers"
    openings = SequenceMatcher(None, older[:_COMPARED_CHARACTERS], newer[:_COMPARED_CHARACTERS], autojunk=False)
    return "little" if openings.ratio() >= _NEAR_IDENTICAL else "much"
