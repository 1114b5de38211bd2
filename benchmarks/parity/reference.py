"""Runs in sentence-transformers' own environment. Reads a request as JSON, and writes the results likewise."""

import json
import sys
from typing import Any

import torch
from sentence_transformers import CrossEncoder, SentenceTransformer


def vector(model: Any, text: str) -> list[float]:
    ids = model.tokenizer(text, verbose=False)["input_ids"]
    if len(ids) <= model.max_seq_length:
        return list(model.encode(text, prompt="").tolist())
    # It would drop the rest of the text, where pgrecall averages equal windows. So it is given those windows.
    first, *ids, last = ids
    count = -(-len(ids) // (model.max_seq_length - 2))
    pooled = []
    for i in range(count):
        window = torch.tensor([[first, *ids[len(ids) * i // count : len(ids) * (i + 1) // count], last]])
        pooled.append(model[1](model[0]({"input_ids": window, "attention_mask": torch.ones_like(window)})))
    return list(torch.cat([features["sentence_embedding"] for features in pooled]).mean(0).tolist())


@torch.inference_mode()
def results(name: str, texts: list[str], queries: list[str] | None = None) -> Any:
    options = {"device": "cpu", "model_kwargs": {"dtype": torch.float32}}
    if queries:
        pairs = [(query, text) for query in queries for text in texts]
        return CrossEncoder(name, **options).predict(pairs, batch_size=1, activation_fn=torch.nn.Identity()).tolist()
    model = SentenceTransformer(name, **options)
    return [vector(model, text) for text in texts]


if __name__ == "__main__":
    torch.set_num_threads(1)
    json.dump([results(**request) for request in json.load(sys.stdin)], sys.stdout)
