"""Fits the probe to data/, prints how it does on examples that it has not seen, and rewrites its weights."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save_file

from pgrecall.models.lasting_probe import SCALE, WEIGHTS, Numbers, nearness, wording
from pgrecall.models.local import LocalEmbedder
from pgrecall.models.spec import DEFAULT_MODELS

Labels = NDArray[np.bool_]

_PENALTY = 0.1
_NEWTON_STEPS = 6
_LENGTH_BANDS = 12
_ONE_HELD_OUT_IN = 5


def examples() -> list[tuple[int, bool, str]]:
    """Each text with the number of its line, and whether it is lasting. Only the first of a line is."""
    files = sorted(Path(__file__).with_name("data").glob("*.txt"))
    lines = [line for file in files for line in file.read_text("utf-8").splitlines()]
    return [(n, place == 0, text) for n, line in enumerate(lines) for place, text in enumerate(line.split(" | "))]


def balanced(labels: Labels, lengths: Numbers) -> Numbers:
    """Weights by which both labels count the same among texts of any length, so that length gives nothing away."""
    bands = np.digitize(lengths, np.quantile(lengths[labels], np.linspace(0, 1, _LENGTH_BANDS + 1)[1:-1]))
    cells = 2 * bands + labels
    weights: Numbers = (np.bincount(bands)[bands] / np.bincount(cells)[cells] / 2).astype(np.float32)
    return weights


def fit(products: Numbers, labels: Labels, weights: Numbers) -> Numbers:
    """Kernel logistic regression, by Newton's method. It returns each example's share of the score."""
    scores = np.zeros(len(labels), dtype=np.float32)
    for _ in range(_NEWTON_STEPS):
        chances = np.clip(1 / (1 + np.exp(-scores)), 1e-4, 1 - 1e-4)
        slopes = chances * (1 - chances)
        shares = np.linalg.solve(
            products + np.diag(_PENALTY / (weights * slopes)), scores + (labels - chances) / slopes
        )
        scores = products @ shares
    return shares.astype(np.float32)


def area_under_curve(scores: Numbers, labels: Labels, weights: Numbers) -> float:
    """How often a lasting text scores above another."""
    wins = (1 + np.sign(scores[labels, None] - scores[~labels])) / 2
    return float(np.average(wins, weights=np.outer(weights[labels], weights[~labels])))


def main() -> None:
    lines, lasting, texts = zip(*examples(), strict=True)
    labels, lengths = np.array(lasting), np.array([len(text) for text in texts], dtype=np.float32)
    vectors = LocalEmbedder(DEFAULT_MODELS["local"]).embed(texts)
    stored = np.clip((vectors * SCALE).round(), -127, 127).astype(np.int8)
    vectors, words = stored.astype(np.float32) / SCALE, np.array([wording(text) for text in texts])
    products = nearness(vectors, vectors) + words @ words.T
    weights, held = balanced(labels, lengths), np.array(lines) % _ONE_HELD_OUT_IN == 0
    scores = products[held][:, ~held] @ fit(products[~held][:, ~held], labels[~held], weights[~held])
    print(f"{len(texts)} texts, of which {labels.sum()} are lasting. On the {held.sum()} held out:")
    print(f"  area under the curve: {area_under_curve(scores, labels[held], weights[held]):.3f}")
    print(f"  by length alone: {area_under_curve(lengths[held], labels[held], weights[held]):.3f}")
    print(f"  found: {np.mean(scores[labels[held]] > 0):.1%}, false: {np.mean(scores[~labels[held]] > 0):.1%}")
    shares = fit(products, labels, weights)
    save_file({"examples": stored, "shares": shares, "wording": words.T @ shares}, WEIGHTS)
    WEIGHTS.chmod(0o644)


main()
