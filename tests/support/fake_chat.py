"""An OpenAI-compatible chat server on loopback, which answers as a test tells it to."""

import json
from contextlib import contextmanager
from dataclasses import dataclass

from .loopback import LoopbackServer


@dataclass
class Request:
    path: str
    authorization: str
    body: dict

    @property
    def data(self):
        return json.loads(self.body["messages"][-1]["content"])

    @property
    def sources(self):
        return {source["id"]: source for source in self.data["sources"]}


def completion(content, finish_reason="stop", **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish_reason}
    return 200, json.dumps({"object": "chat.completion", "choices": [choice]})


def claim(source_id, quote, text="It happened.", date=None):
    return {"source_id": source_id, "quote": quote, "text": text, "date": date}


def claiming(*claims):
    return completion(json.dumps({"items": claims}))


def quoting_every_source(request):
    return claiming(*(claim(source["id"], source["text"][0][:100]) for source in request.sources.values()))


class FakeChat:
    def __init__(self):
        self.reset()

    def reset(self):
        self.requests = []
        # A status and a body, or a function from the request to them. None hangs up.
        self.answer = quoting_every_source


class _Server(LoopbackServer):
    def __init__(self, chat):
        self._chat = chat

    def answer(self, path, headers, body):
        request, answer = Request(path, headers["Authorization"], body), self._chat.answer
        self._chat.requests.append(request)
        reply = answer(request) if callable(answer) else answer
        return reply and (reply[0], reply[1].encode())


@contextmanager
def fake_chat():
    with _Server(chat := FakeChat()) as server:
        chat.url = f"{server.origin}/v1"
        yield chat
