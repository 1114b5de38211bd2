"""Reads XQuAD and SciFact into one shape. Their labels stay here, and never reach the service."""

import csv
import io
import json
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks.deployment import Client

# An abstract is a NumPy array of sentences, as Python prints one.
_SENTENCE = re.compile(r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)\"""")


@dataclass(frozen=True)
class Query:
    text: str
    answers: frozenset[str]  # Paths.
    held_out: bool


@dataclass(frozen=True)
class Collection:
    scope: str
    documents: dict[str, str]  # Markdown by path. The paths are numbers, so that they hold no word to match.
    queries: list[Query]

    def save(self, client: Client) -> None:
        for path, markdown in self.documents.items():
            client.call("save_note", scope=self.scope, path=path, markdown=markdown)

    def with_half_left_out(self) -> "Collection":
        """Of the held-out documents and the others alike. The questions about them become off-topic."""
        paths = list(self.documents)
        quarter = len(paths) // 4
        kept = paths[:quarter] + paths[2 * quarter : 3 * quarter]
        queries = [Query(query.text, query.answers.intersection(kept), query.held_out) for query in self.queries]
        return Collection(f"{self.scope}-half", {path: self.documents[path] for path in kept}, queries)


def xquad(folder: Path) -> dict[str, Collection]:
    """By language, with the questions in the same order. Those on the later half of the articles are held out."""
    collections = {}
    for file in sorted(folder.glob("xquad.*.json")):
        language = file.name.split(".")[1]
        paragraphs = [each for article in json.loads(file.read_bytes())["data"] for each in article["paragraphs"]]
        documents = {f"{number + 900_000}.md": each["context"] for number, each in enumerate(paragraphs)}
        queries = [
            Query(asked["question"], frozenset([path]), number >= len(paragraphs) / 2)
            for number, (path, each) in enumerate(zip(documents, paragraphs, strict=True))
            for asked in each["qas"]
        ]
        collections[language] = Collection(f"project:xquad-{language}", documents, queries)
    return collections


def scifact(file: Path) -> Collection:
    """The training claims are for tuning, and the validation claims are held out."""
    with zipfile.ZipFile(file) as archive:

        def rows(name: str) -> list[dict[str, str]]:
            return list(csv.DictReader(io.TextIOWrapper(archive.open(name), encoding="utf-8", newline="")))

        documents = {
            f"{row['doc_id']}.md": f"# {row['title']}\n\n{' '.join(map(''.join, _SENTENCE.findall(row['abstract'])))}"
            for row in rows("corpus_train.csv")
        }
        queries = {
            (held_out, row["id"]): Query(
                row["claim"], frozenset(f"{cited}.md" for cited in re.findall(r"\d+", row["cited_doc_ids"])), held_out
            )
            for held_out, name in ((False, "claims_train.csv"), (True, "claims_validation.csv"))
            for row in rows(name)
        }
    return Collection("project:scifact", documents, list(queries.values()))
