"""python -m benchmarks.parity [--reference-python PYTHON] [--costs] [MODEL]..."""

import json
import os
import subprocess
from pathlib import Path

import click
import numpy as np

from benchmarks.deployment import Deployment, embedder
from benchmarks.parity.costs import costs
from benchmarks.parity.texts import QUERIES, TEXTS
from benchmarks.tables import print_table
from pgrecall.models.cross_encoder import CrossEncoder
from pgrecall.models.spec import DEFAULT_MODELS, MODEL_ALIASES

_MINILM = "sentence-transformers/all-MiniLM-L6-v2"
_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
_MODELS = (
    DEFAULT_MODELS["local"],
    _MINILM,
    "intfloat/e5-small-v2",
    "ibm-granite/granite-embedding-30m-english",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "multilingual",
)
_ORIGINALS = {**MODEL_ALIASES, DEFAULT_MODELS["local"]: _MINILM}
_LEAST_COSINE = 0.98


def _compare(models: tuple[str, ...], python: str) -> None:
    requests = [{"name": _ORIGINALS.get(model, model), "texts": TEXTS} for model in models]
    requests.append({"name": _RERANKER, "texts": TEXTS, "queries": QUERIES})
    reply = subprocess.check_output(
        [python, "-P", str(Path(__file__).with_name("reference.py"))],
        input=json.dumps(requests).encode(),
        env={**os.environ, "HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_PROGRESS_BARS": "1"},
    )
    *vectors, logits = map(np.array, json.loads(reply))
    cosines = {
        model: (embedder(model).embed(TEXTS) * theirs).sum(axis=1) / np.linalg.norm(theirs, axis=1)
        for model, theirs in zip(models, vectors, strict=True)
    }
    rows = [
        {"model": model, "lowest": f"{each.min():.4f}", "mean": f"{each.mean():.4f}"} for model, each in cosines.items()
    ]
    print_table(f"Cosines on {len(TEXTS)} texts", rows)

    reranker = CrossEncoder(_RERANKER)
    difference = np.abs(np.concatenate([reranker.scores(query, TEXTS) for query in QUERIES]) - logits).max()
    row = {"model": _RERANKER, "largest difference": f"{difference:.3f}", "range": np.ptp(logits)}
    print_table(f"Logits of {len(logits)} pairs", [row])
    # The default is a third party's 8-bit export, whose vectors must stay as they were released.
    if any(each.min() < _LEAST_COSINE for model, each in cosines.items() if model != DEFAULT_MODELS["local"]):
        raise click.ClickException(f"A cosine is under {_LEAST_COSINE}.")


@click.command()
@click.argument("models", nargs=-1)
@click.option("--reference-python", help="Compare with sentence-transformers, which this Python must have.")
@click.option("--costs", "with_costs", is_flag=True, help="Measure time and memory.")
def main(models: tuple[str, ...], reference_python: str | None, with_costs: bool) -> None:
    """Fails if a cosine with sentence-transformers' vector is under 0.98, for any model but the default."""
    if not (reference_python or with_costs):
        raise click.UsageError("Give --reference-python, --costs or both.")
    models = models or _MODELS
    if with_costs:
        with Deployment("parity") as deployment:
            print_table("Costs", [{"model": model, **costs(deployment, model)} for model in models])
    if reference_python:
        _compare(models, reference_python)


if __name__ == "__main__":
    main()
