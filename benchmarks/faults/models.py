"""An embedding model and a chat model on loopback. They cost next to nothing, and their answers can be foreseen."""

import json
import zlib
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.faults.load import WORTH_KEEPING
from tests.support.loopback import LoopbackServer

_DIMENSIONS = 96


def vector_of(model: str, text: str) -> NDArray[np.float64]:
    """Texts that share words are near. Each name of a model has a space of its own."""
    total = np.sum([_direction(word) for word in text.split()], axis=0) * np.sign(_direction(model))
    return total / np.linalg.norm(total)


@cache
def _direction(word: str) -> NDArray[np.float64]:
    return np.random.default_rng(zlib.crc32(word.encode())).normal(size=_DIMENSIONS)


class Models(LoopbackServer):
    def settings(self) -> dict[str, str]:
        embedding = {"embedding": "openai", "embedding_model": "first", "embedding_base_url": f"{self.origin}/v1"}
        chat = {"chat_model": "chat", "chat_base_url": f"{self.origin}/v1"}
        return (
            embedding
            | chat
            | {"judge_daily_calls": "1000000", "distil_daily_calls": "1000000", "distil_quiet_seconds": "0"}
        )

    def answer(self, path: str, headers: object, body: dict[str, Any]) -> tuple[int, object]:
        if path.endswith("/embeddings"):
            vectors = [vector_of(body["model"], text).round(4).tolist() for text in body["input"]]
            return 200, {"data": [{"embedding": vector} for vector in vectors]}
        asked = json.loads(body["messages"][-1]["content"])
        answer: dict[str, object] = {"relation": "coexists"}
        if "turns" in asked:
            kept = [turn for turn in asked["turns"] if turn["text"].startswith(WORTH_KEEPING)]
            answer = {"items": [{"turns": [turn["turn"]], "statement": turn["text"], "fact": None} for turn in kept]}
        return 200, {"choices": [{"message": {"content": json.dumps(answer)}, "finish_reason": "stop"}]}
