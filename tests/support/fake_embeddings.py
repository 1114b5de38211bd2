"""OpenAI's embeddings route. Each model is the real local one, rotated into a space of its own."""

import threading
import zlib
from functools import cache

import numpy as np

from pgrecall.models.local import LocalEmbedder

from .loopback import LoopbackServer

_real = cache(lambda: LocalEmbedder("Xenova/all-MiniLM-L6-v2"))


@cache
def _rotation(model):
    """A name ends in its size, as in `blue-1024`."""
    size = int(model.rpartition("-")[2])
    return np.linalg.qr(np.random.default_rng(zlib.crc32(model.encode())).normal(size=(size, 385)))[0]


def _embed(model, text):
    # As with E5, a `narrow` model's cosines all lie between 0.7 and 1.
    return (_rotation(model) @ np.append(_real().embed([text])[0], 1.6 * model.startswith("narrow"))).tolist()


class FakeEmbeddings(LoopbackServer):
    def __init__(self):
        _real()
        self.reset()

    def reset(self):
        self.requests = []
        self.serves = None  # A model to use whatever was asked for.
        self.fails = lambda body: None  # An HTTP status to answer with.
        self.garbles = lambda data: {"data": data}
        self.stalls = lambda text: False
        self.stalled, self.resume = threading.Event(), threading.Event()

    def settings(self, model="blue-512"):
        return {"embedding": "openai", "embedding_model": model, "embedding_base_url": f"{self.origin}/v1"}

    def inputs(self):
        return [text for _, _, body in self.requests for text in body["input"]]

    def answer(self, path, headers, body):
        self.requests.append((path, headers, body))
        if any(map(self.stalls, body["input"])):
            self.stalled.set()
            self.resume.wait()
        if status := self.fails(body):
            return status, {"error": {"message": f"Refused {body['input']} from {headers['Authorization']}"}}
        model = self.serves or body["model"]
        return 200, self.garbles(
            [{"index": n, "embedding": _embed(model, text)} for n, text in enumerate(body["input"])]
        )
