"""Recall and the verdict on XQuAD and SciFact, with any local model, beside vectors alone and BM25 alone."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from benchmarks.deployment import Client, Deployment, KeptVectors
from benchmarks.documents import Collection, Query
from benchmarks.recall.notes import NEAREST
from pgrecall.models.embedder import as_halfvec

Row = dict[str, object]
Measure = Callable[[Query, list[str]], float]

_DOCUMENTS = "SELECT count(*) FROM paths WHERE scope_id = %s"


def save(deployment: Deployment, client: Client, collections: Iterable[Collection]) -> None:
    for collection in collections:
        if deployment.value(_DOCUMENTS, deployment.scope_id(collection.scope)) != len(collection.documents):
            collection.save(client)


def first(query: Query, paths: list[str]) -> float:
    return 100.0 * bool(query.answers.intersection(paths[:1]))


def ndcg_at_10(query: Query, paths: list[str]) -> float:
    gains = [1 / math.log2(place + 2) for place in range(10)]
    found = sum(gain for gain, path in zip(gains, paths, strict=False) if path in query.answers)
    return 100 * found / sum(gains[: len(query.answers)])


class Asker:
    """Asks one in `every` of the tuning questions, or of the held-out ones."""

    def __init__(self, deployment: Deployment, client: Client, *, held_out: bool, every: int) -> None:
        self._deployment, self._client, self._held_out, self._every = deployment, client, held_out, every
        self._vectors = KeptVectors(deployment.model)

    def xquad_rows(self, by_language: dict[str, Collection]) -> list[Row]:
        rows: list[Row] = []
        for language, collection in by_language.items():
            rows.append({"": language, **self.compared(collection, first), **self._verdict(collection)})
        if english := by_language.get("en"):
            for language in by_language.keys() - {"en"}:
                asked_in_english = replace(by_language[language], queries=english.queries)
                rows.append({"": f"{language}, asked in English", **self.compared(asked_in_english, first)})
        return sorted(rows, key=lambda row: (len(str(row[""])), row[""]))

    def compared(self, collection: Collection, measure: Measure) -> Row:
        scope, scope_id = collection.scope, self._deployment.scope_id(collection.scope)

        def vectors(query: str) -> list[str]:
            rows = self._deployment.sql.execute(NEAREST, [as_halfvec(self._vectors.of([query])[0]), scope_id])
            return list(dict.fromkeys(path for (path,) in rows))

        def paths(operation: str, query: str, **arguments: object) -> list[str]:
            reply = self._client.call(operation, scope=scope, query=query, top_k=20, max_tokens=10**6, **arguments)
            return [hit["notePath"] for hit in reply["hits"]]

        systems: dict[str, Callable[[str], list[str]]] = {
            "pgrecall": lambda query: paths("search_memory", query, ranked_by="score"),
            "vectors alone": vectors,
            "BM25 alone": lambda query: paths("search_text", query.replace('"', " ")),
        }
        asked = self._sample(collection.queries)
        scores = {name: fmean(measure(query, find(query.text)) for query in asked) for name, find in systems.items()}
        return {"questions": len(asked), **scores}

    def _verdict(self, collection: Collection) -> Row:
        half = collection.with_half_left_out()

        def flagged(*, answerable: bool) -> float:
            asked = [query for query in self._sample(half.queries) if bool(query.answers) == answerable]
            replies: Iterable[Any] = (
                self._client.call("search_memory", scope=half.scope, query=query.text, top_k=5) for query in asked
            )
            return fmean(100.0 * (not reply["relevance"]["relevant"]) for reply in replies)

        return {"answerable, flagged": flagged(answerable=True), "off-topic, flagged": flagged(answerable=False)}

    def _sample(self, queries: Sequence[Query]) -> list[Query]:
        return [query for query in queries if query.held_out == self._held_out][:: self._every]
