"""Requests just past each limit, and ten times as large."""

from collections.abc import Callable
from contextlib import closing
from http.client import HTTPConnection

from pydantic_core import to_json

from benchmarks.growth.cases import Action, Bench, case


def _past_limit(operation: str, what: str, size: int, arguments: Callable[[int], dict[str, object]]) -> None:
    @case("refusals", f"{operation} of {{}} {what}", size)
    def _(bench: Bench, size: int) -> Action:
        body = to_json({"scope": bench.scope} | arguments(size))

        def send() -> None:
            with closing(HTTPConnection("127.0.0.1", bench.client.port)) as connection:
                connection.request("POST", f"/v1/{operation}", body, {"Authorization": f"Bearer {bench.client.key}"})
                response = connection.getresponse()
                assert response.status == 413, response.read()[:300]

        return send


def _turns(count: int, text: str) -> dict[str, object]:
    return {"path": "chat", "turns": [{"speaker": "Mira", "text": text}] * count}


_past_limit("remember", "characters", 8001, lambda size: {"statement": "a" * size})
_past_limit("remember", "characters in a subject", 513, lambda size: {"subject": "a" * size})
_past_limit("search_text", "characters", 2001, lambda size: {"query": "a" * size})
_past_limit("whats_new", "KiB of scopes", 65, lambda size: {"scope": "global, " * 128 * size})
_past_limit("save_note", "KiB", 2049, lambda size: {"path": "note.md", "markdown": "a" * 1024 * size})
_past_limit("save_conversation", "turns", 2001, lambda size: _turns(size, "Hello."))
_past_limit("save_conversation", "KiB in a turn", 257, lambda size: _turns(1, "a" * 1024 * size))
_past_limit("import_records", "records", 101, lambda size: {"records": [{}] * size})
