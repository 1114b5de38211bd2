"""A model on loopback that speaks Anthropic's messages, OpenAI's responses and Gemini's generateContent."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.deployment import unique


class MockModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.expect("Done.")

    def expect(self, reply, calls=(), prompt=""):
        """Answers with the reply, after the calls: each a tool's name, and its arguments or a function of the request
        that gives them. A subagent, which is not shown the prompt, gets the reply at once."""
        self.reply, self.calls, self.prompt, self.requests = reply, list(calls), prompt, []

    def turn(self, body):
        """The words to say, and the tool to call with its arguments. Clients' side requests offer no tools."""
        if not (tools := offered(body)):
            return "{}", None, None
        self.requests.append(body)
        if self.calls and self.prompt in json.dumps(body):
            name, arguments = self.calls.pop(0)
            return "Let me look.", tools.get(name), arguments(body) if callable(arguments) else arguments
        return self.reply, None, None


def offered(body):
    """The request's tools. Ours are listed by their own names, with the client's names for them as values."""
    found = {}
    for tool in body.get("tools", []):
        for inner in tool.get("functionDeclarations") or tool.get("tools") or [tool]:
            name, group = inner.get("name", ""), tool.get("name") if "tools" in tool else None
            own = f"{group or ''}{name}".rpartition("pgrecall")[2].lstrip("_")
            found[own] = {"name": name} | ({"namespace": group} if group else {})
    return found


def _anthropic(words, tool, arguments):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": unique("msg_"), "type": "message", "role": "assistant", "model": "mock", "content": []}
    blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": words})]
    if tool:
        use = {"type": "tool_use", "id": unique("toolu_"), "input": {}, **tool}
        blocks.append((use, {"type": "input_json_delta", "partial_json": json.dumps(arguments)}))
    yield {"type": "message_start", "message": message | {"usage": usage}}
    for index, (block, delta) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if tool else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def _openai(words, tool, arguments):
    response = {"id": unique("resp_")}
    content = [{"type": "output_text", "text": words}]
    phase = "commentary" if tool else "final_answer"
    items = [{"type": "message", "id": unique("msg_"), "role": "assistant", "phase": phase, "content": content}]
    if tool and isinstance(arguments, str):
        items.append({"type": "custom_tool_call", "call_id": unique("call_"), "input": arguments, **tool})
    elif tool:
        items.append({"type": "function_call", "call_id": unique("call_"), "arguments": json.dumps(arguments), **tool})
    yield {"type": "response.created", "response": response}
    for item in items:
        yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": response}


def _gemini(words, tool, arguments):
    parts = [{"text": words}, *([{"functionCall": {"args": arguments, **tool}}] if tool else [])]
    yield {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]}


STREAMS = {"/v1/messages": _anthropic, "/v1/responses": _openai, ":streamGenerateContent": _gemini}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        stream = next((stream for route, stream in STREAMS.items() if path.endswith(route)), None)
        if not stream:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in stream(*self.server.turn(body)):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


@contextmanager
def mock_model():
    with MockModel() as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
