"""Servers that differ from OpenAI's as other vendors' do. A text's vector is its length, then 1."""

import base64
import json
import struct
from urllib.parse import parse_qs, urlsplit

from pgrecall.text.tokens import count_tokens

from .loopback import LoopbackServer


class Vendor(LoopbackServer):
    def __init__(self, behaviour):
        self.behaviour, self.requests = behaviour, []

    def answer(self, path, headers, body):
        self.requests.append((path, headers, body))
        return self.behaviour(path, body)


def refusal(message, status=400):
    return status, {"error": {"message": message}}


def openai(path, body, packed=False, window=10**6):
    if "messages" in body:
        read = min(window, sum(count_tokens(message["content"]) for message in body["messages"]))
        choice = {"message": {"content": json.dumps({"items": []})}, "finish_reason": "stop"}
        return 200, {"choices": [choice], "usage": {"prompt_tokens": read, "completion_tokens": 5}}
    vectors = [[len(text), 1] for text in body["input"]]
    if packed or body.get("encoding_format") == "base64":
        vectors = [base64.b64encode(struct.pack("<2f", *vector)).decode() for vector in vectors]
    return 200, {"data": [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)]}


def gemini(path, body):
    if len(body["input"]) > 100:
        return 400, [{"error": {"code": 400, "message": "at most 100 requests can be in one batch"}}]
    status, reply = openai(path, body)
    del reply["data"][0]["index"]
    return status, reply


def unnumbered(path, body):
    return 200, {"data": [{"embedding": item["embedding"]} for item in openai(path, body)[1]["data"]]}


def voyage(path, body):
    if body.get("encoding_format") not in (None, "base64"):
        return 400, {"detail": "Value 'float' supplied for argument 'encoding_format' is not valid"}
    if "dimensions" in body:
        return 400, {"detail": "Argument 'dimensions' is not supported by our API"}
    return openai(path, body)


def always_base64(path, body):
    return openai(path, body, packed=True)


def requiring(encoding):
    def behaviour(path, body):
        taken = body.get("encoding_format") == encoding
        return openai(path, body) if taken else refusal(f"encoding_format must be {encoding}")

    return behaviour


def ollama(window):
    return lambda path, body: openai(path, body, window=window)


def reasoning(most_tokens=100_000):
    """OpenAI's reasoning models."""

    def behaviour(path, body):
        if "max_tokens" in body:
            return refusal("Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
        if body.get("max_completion_tokens", 0) > most_tokens:
            return refusal(f"max_tokens is too large: this model supports at most {most_tokens} completion tokens.")
        if body.get("temperature", 1) != 1:
            return refusal("Unsupported value: 'temperature' does not support 0 with this model.")
        return openai(path, body)

    return behaviour


def saying(content, **usage):
    return lambda *_: (200, {"choices": [{"message": {"content": content}, "finish_reason": "stop"}], "usage": usage})


def azure(path, body):
    url = urlsplit(path)
    (version,) = parse_qs(url.query).get("api-version", [None])
    route = "chat/completions" if "messages" in body else "embeddings"
    if url.path == f"/openai/v1/{route}":
        return refusal("API version not supported") if version else openai(path, body)
    if url.path != f"/openai/deployments/reader/{route}" or not version:
        return refusal("Resource not found", 404)
    if version < "2024-09" and "max_completion_tokens" in body:
        return refusal("Unrecognized request argument supplied: max_completion_tokens")
    if version < "2023-12" and "response_format" in body:
        return refusal("Unrecognized request argument supplied: response_format")
    if version < "2024-08" and body.get("response_format", {}).get("type") == "json_schema":
        return refusal("response_format value as json_schema is enabled only for api versions 2024-08-01-preview")
    return openai(path, body)
