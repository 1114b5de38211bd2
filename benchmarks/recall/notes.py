"""Recall and the verdict on documents, facts and entries, with the model-labelled questions in questions/."""

import json
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.deployment import Client, Deployment, embedder
from pgrecall.models.embedder import as_halfvec
from pgrecall.transfer.finding import find_files

VAULT = "project:vault"

_QUESTIONS = Path(__file__).with_name("questions")
NEAREST = """
    SELECT coalesce(path, public_id)
    FROM (SELECT *, embedding <#> %s::halfvec AS distance FROM embeddings
          WHERE scope_id = %s ORDER BY distance LIMIT 50) AS e
    JOIN memories AS m ON (m.scope_id, m.id) = (e.scope_id, e.group_id)
    LEFT JOIN paths ON (paths.scope_id, paths.series_id) = (m.scope_id, m.series_id)
    ORDER BY distance
"""

# A scope's questions. Their answers are note paths or ids.
Asked = dict[str, list[dict[str, Any]]]


def save_vault(client: Client, folder: Path) -> Asked:
    for note in (file for file in find_files(folder) if file.is_note):
        client.call("save_note", scope=VAULT, path=note.path, markdown=note.read())
    return {VAULT: json.loads((_QUESTIONS / "vault.json").read_bytes())}


def save_memories(client: Client) -> dict[str, Asked]:
    """By the size of the set."""
    asked: dict[str, Asked] = defaultdict(dict)
    for each in json.loads((_QUESTIONS / "memories.json").read_bytes())["sets"]:
        scope, ids = f"project:{each['name']}", {}
        for memory in each["memories"]:
            ref = memory.pop("ref")
            ids[ref] = client.call("remember", scope=scope, request_id=ref, **memory)["id"]
        questions = [
            {**question, "answers": [ids[ref] for ref in question["answers"]]} for question in each["questions"]
        ]
        asked[f"{len(ids)} facts and entries"][scope] = questions
    return asked


def rows(name: str, asked: Asked, client: Client, deployment: Deployment) -> list[dict[str, object]]:
    def names(reply: Any) -> list[str]:
        best_first = sorted(reply["hits"], key=lambda hit: -hit["score"])
        return [hit["notePath"] if hit["kind"] == "document" else hit["id"] for hit in best_first]

    def vectors(scope: str, query: str) -> list[str]:
        vector = as_halfvec(embedder().embed([query])[0])
        return list(
            dict.fromkeys(row[0] for row in deployment.sql.execute(NEAREST, [vector, deployment.scope_id(scope)]))
        )

    others: dict[str, Callable[[str, str], list[str]]] = {
        "vectors alone, top 5": vectors,
        "BM25 alone, top 5": lambda scope, query: names(client.call("search_text", scope=scope, query=query, top_k=50)),
    }
    tallies: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for scope, questions in asked.items():
        for question in questions:
            tally, answers = tallies[question["kind"]], set(question["answers"])
            reply = client.call("search_memory", scope=scope, query=question["question"])
            tally["questions"] += 1
            tally["relevant"] += reply["relevance"]["relevant"]
            if answers:
                tally["first"] += bool(answers & set(names(reply)[:1]))
                tally["top 5"] += bool(answers & set(names(reply)[:5]))
                for column, search in others.items():
                    tally[column] += bool(answers & set(search(scope, question["question"])[:5]))
    return [{"": name, "kind": kind, **tally} for kind, tally in tallies.items()]
