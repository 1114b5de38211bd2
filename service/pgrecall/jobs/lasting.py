"""Guesses what is lasting in facts, entries, people's turns and rules files. sql/jobs/lasting.sql stores it."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any, TypedDict

from pgrecall.database.activity import Activity
from pgrecall.database.calls import private_call
from pgrecall.database.engine import Database
from pgrecall.errors import ModelUnavailable, PgrecallError
from pgrecall.jobs.classifier import Classifier
from pgrecall.jobs.worker import Job, Worker, keep_working
from pgrecall.models.embedder import Embedder, Vector, as_halfvec
from pgrecall.models.embedders import Embedders
from pgrecall.models.lasting_probe import log_odds
from pgrecall.models.legibility import is_foreign_sentence
from pgrecall.text.sentences import Span, rules, sentences

_CLAIM_OWN = private_call("SELECT * FROM memory_private.claim_own_lasting(:scope_id, :memory_ids)")
_NEAREST = private_call("SELECT * FROM memory_private.nearest_sayings(:scope_id, :memory_id, :vectors, :confidences)")
_MOST_SENTENCES_A_PASSAGE = 24
# Less likely guesses are not kept. Those below `lasting_confidence` are kept in case they overturn something.
_LEAST_KEPT = 0.2
# Added to the log odds, since nearly all that is in an agent's rules file is a rule.
_RULES_FILE_ODDS = 2.0
# The cosines from which two sentences may be about one thing, likely are, and may say the same.
_RELATED, _CLOSE, _ALIKE = 0.2, 0.35, 0.75
_LIKELY, _SURE = 0.5, 0.8


class _Passage(TypedDict):
    position: int
    text: str
    context: str | None
    kind: str
    """fact, entry or turn, or what rules_file says of a document."""


@dataclass
class _Guess:
    position: int
    confidence: float
    start: int | None = None
    length: int | None = None
    embedding: str | None = None
    repeats: int | None = None
    overturns: list[int] = field(default_factory=list)
    overturned_by: list[int] = field(default_factory=list)


class LastingGuesser(Worker):
    claim = private_call("SELECT memory_private.claim_lasting(:after_scope)")
    finish = private_call("SELECT memory_private.finish_lasting(:job, :result)")

    def __init__(self, database: Database, embedders: Embedders, classifier: Classifier) -> None:
        super().__init__(database)
        self._embedders = embedders
        self._classifier = classifier
        self._embedder: Embedder | None = None
        self._has_failed = False

    @property
    def can_work(self) -> bool:
        """If not, its jobs wait for a process that can."""
        return self._embedders.configured is not None and not self._has_failed

    async def run(self, activity: Activity) -> None:
        if self._embedders.configured:
            await keep_working("Guessing what is lasting", self.step, activity)

    async def guess_own(self, scope_id: int, memory_ids: list[int]) -> None:
        """For a write's reply. The memories are committed, so nothing here may fail, or wait for a download."""
        if self.can_work and (self._embedder or self._embedders.has_default):
            with suppress(PgrecallError):
                for (job,) in await self._database.rows(_CLAIM_OWN, scope_id=scope_id, memory_ids=memory_ids):
                    await self.complete(job)

    async def work(self, job: Job, given: Any) -> object:
        guesses: list[_Guess] = []
        for passage in given:
            if passage["kind"] in ("fact", "entry"):
                guesses += await self._in_statement(passage)
            else:
                guesses += await self._in_sentences(job, passage)
        return {"input": given, "guesses": [asdict(guess) for guess in guesses]}

    async def _in_statement(self, passage: _Passage) -> list[_Guess]:
        """It is as lasting as its best sentence. A rule is often followed by its reason, which is not."""
        text = passage["text"]
        read = await self._read(text, sentences(text) or [(0, len(text))])
        confidence = _chance(max((odds for _, odds, _ in read), default=-math.inf))
        return [_Guess(passage["position"], confidence)] if confidence >= _LEAST_KEPT else []

    async def _in_sentences(self, job: Job, passage: _Passage) -> list[_Guess]:
        text, is_turn = passage["text"], passage["kind"] == "turn"
        if (passage["context"] or "").endswith("<!--"):
            return []
        bonus = _RULES_FILE_ODDS if passage["kind"] == "rules" else 0
        guesses = [
            _Guess(passage["position"], confidence, start, end - start, as_halfvec(vector) if is_turn else None)
            for (start, end), odds, vector in await self._read(text, sentences(text) if is_turn else rules(text))
            if (confidence := _chance(odds + bonus)) >= _LEAST_KEPT
        ]
        if is_turn and guesses:
            await self._relate(job, text, guesses)
        return guesses

    async def _read(self, text: str, spans: Sequence[Span]) -> list[tuple[Span, float, Vector]]:
        """The log odds and vector of each part that the model can read."""
        embedder = await self._model()
        count_pieces = embedder.english_piece_counter
        assert count_pieces
        parts = {span: " ".join(text[slice(*span)].split()) for span in spans[:_MOST_SENTENCES_A_PASSAGE]}
        parts = {span: words for span, words in parts.items() if not is_foreign_sentence(words, count_pieces)}
        vectors = [vector for vector in await embedder.embed_passages([*parts.values()]) if vector is not None]
        return [(span, log_odds(parts[span], vector), vector) for span, vector in zip(parts, vectors, strict=True)]

    async def _relate(self, job: Job, text: str, guesses: list[_Guess]) -> None:
        """Notes which of the speaker's other sentences each one repeats or overturns."""
        vectors = "{" + ",".join(f'"{guess.embedding}"' for guess in guesses) + "}"
        confidences = "{" + ",".join(str(guess.confidence) for guess in guesses) + "}"
        for other in await self._database.rows(
            _NEAREST, scope_id=job["scope_id"], memory_id=job["memory_id"], vectors=vectors, confidences=confidences
        ):
            guess = guesses[other.number - 1]
            own = text[guess.start :][: guess.length]
            if guess.repeats is None and _letters(own) == _letters(other.sentence):
                guess.repeats = other.id
                continue
            if other.cosine < _RELATED:
                continue
            older, newer = (other.sentence, own) if other.is_earlier else (own, other.sentence)
            chances = await self._classifier.chances(f"user: {older}", f"user: {newer}")
            if chances.get("replaces", 0) >= (_LIKELY if other.cosine >= _CLOSE else _SURE):
                (guess.overturns if other.is_earlier else guess.overturned_by).append(other.id)
            elif chances.get("repeats", 0) >= _SURE and other.cosine >= _ALIKE:
                guess.repeats = guess.repeats or other.id

    async def _model(self) -> Embedder:
        try:
            self._embedder = self._embedder or await self._embedders.default()
        except ModelUnavailable:
            self._has_failed = True
            raise
        self._has_failed = False
        return self._embedder


def _chance(odds: float) -> float:
    """Short of 1, which is for what a writer has said."""
    return min(1 / (1 + math.exp(-odds)), 0.999) if odds > -30 else 0


def _letters(sentence: str) -> list[str]:
    return re.findall(r"\w+", sentence.casefold())
