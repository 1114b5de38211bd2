"""An OpenAI-compatible chat server on loopback, which answers as a test tells it to."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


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


class FakeChat(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.reset()

    def reset(self):
        self.requests = []
        # A status and a body, or a function from the request to them. None hangs up.
        self.answer = quoting_every_source


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request, answer = Request(self.path, self.headers["Authorization"], body), self.server.answer
        self.server.requests.append(request)
        if reply := answer(request) if callable(answer) else answer:
            with suppress(ConnectionError):  # The caller may have given up.
                self._send(*reply)

    def _send(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@contextmanager
def fake_chat():
    with FakeChat() as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
