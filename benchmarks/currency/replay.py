"""Plays a history into a new scope, and asks its questions."""

import json
import random
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from benchmarks.currency.histories import AGENTS, Chat, History, Question
from benchmarks.deployment import Client, Deployment
from pgrecall.text.tokens import count_tokens

_LONGEST_WAIT = 600


class Answer(NamedTuple):
    """A question's hits, in the history's own keys."""

    question: Question
    ranked: list[str]
    """By score. Those that tie are in the order of the reply."""
    newer: str | None
    """What the best hit is marked with."""

    @property
    def best(self) -> str | None:
        return self.ranked[0] if self.ranked else None


class Guess(NamedTuple):
    """The memory that an item of `similar`, or a `newer`, names. A turn has the key of its chat."""

    key: str
    text: str
    confidence: float | None


class Reply(NamedTuple):
    answerable: bool
    hits: int
    text_tokens: int
    holds_answer: bool
    relevant: bool


def agents(deployment: Deployment, client: Client) -> dict[str, Client]:
    def connect(name: str) -> Client:
        known = deployment.value("SELECT true FROM agents WHERE name = %s", name)
        key = deployment.run("agent", *(["rotate", name] if known else ["add", name, "--write", "*"]))
        return Client(client.port, key, client.pid)

    with ThreadPoolExecutor() as pool:
        return dict(zip(AGENTS, pool.map(connect, AGENTS), strict=True))


class Replay:
    def __init__(self, history: History, deployment: Deployment, clients: dict[str, Client], has_model: bool) -> None:
        self.history, self._deployment, self._has_model = history, deployment, has_model
        self._clients = {name: client.another() for name, client in clients.items()}
        self._reader, self._scope = self._clients[AGENTS[0]], f"project:{uuid.uuid4().hex}"
        self._keys: dict[str, str] = {}
        self._turn_texts: dict[str, str] = {}
        self.offered: dict[str, list[Guess]] = {}
        """For each write, what its reply had in `similar`."""
        self.closed: dict[str, str] = {}
        """For each write, the fact that it superseded by its subject and predicate."""
        self.answers: list[Answer] = []

    def remember(self, *, ruling: bool = False) -> "Replay":
        """With `ruling`, each writer rules by the labels on all that it is offered, before the next write."""
        for write in self.history.writes:
            client = self._clients[write.agent]
            reply = client.call("remember", scope=self._scope, **write.content)
            self._keys[reply["id"]] = write.key
            others = [other["id"] for other in reply.get("similar", [])]
            self.offered[write.key] = [self._guess(other) for other in reply.get("similar", [])]
            if "closedId" in reply:
                self.closed[write.key] = self._keys[reply["closedId"]]
            for other in others if ruling else []:
                relation = self.history.relation(write.key, self._keys[other])
                client.call("relate_memories", id=reply["id"], other=other, relation=relation)
        for chat in self.history.chats:
            self._save(chat)
        return self._ask()

    def import_shuffled(self) -> "Replay":
        lines = [json.dumps({**write.content, "via": write.key}) for write in self.history.writes]
        random.Random(0).shuffle(lines)
        with TemporaryDirectory() as folder:
            file = Path(folder, "writes.jsonl")
            file.write_text("\n".join(lines))
            url = f"http://127.0.0.1:{self._reader.port}"
            self._deployment.run("import", str(file), "--scope", self._scope, "--url", url, key=self._reader.key)
        for item in self._items("list_memories"):
            self._keys[item["id"]] = self._reader.call("read_memory", id=item["id"])["via"]
        return self._ask()

    def replies(self) -> list[Reply]:
        def reply_to(question: Question) -> Reply:
            ask = partial(self._reader.call, "search_memory", query=question.query, scope=self._scope)
            reply = ask()
            shown = [shown["id"] for hit in reply["hits"] for shown in (hit, hit.get("newer")) if shown]
            holds_answer = any(self._keys[id_] in question.current for id_ in shown)
            tokens = count_tokens(ask(format="text")["text"])
            return Reply(
                bool(question.current), len(reply["hits"]), tokens, holds_answer, reply["relevance"]["relevant"]
            )

        return list(map(reply_to, self.history.questions))

    def open_pairs(self) -> int:
        return sum(item["type"] == "similar" for item in self._items("list_reviews"))

    @cached_property
    def marks(self) -> dict[str, Guess | None]:
        """The `newer` of each write that is still current, as a search for its own words shows it."""
        marks = {}
        for item in self._items("list_memories"):
            if item["kind"] == "conversation":
                continue
            key = self._keys[item["id"]]
            words = self.history.text(key).replace('"', " ")  # Quotes would ask for a phrase.
            for hit in self._reader.call("search_text", query=words, scope=self._scope)["hits"]:
                if item["id"] in (hit["id"], *hit.get("repeats", [])):
                    marks[key] = self._guess(hit["newer"]) if "newer" in hit else None
            if key not in marks:
                raise RuntimeError(f"{key} of {self.history.name} is current, but its own words do not find it.")
        return marks

    def _save(self, chat: Chat) -> None:
        client, path = self._clients[chat.agent], f"chats/{uuid.uuid4().hex}"
        saved = client.call("save_conversation", scope=self._scope, path=path, turns=chat.turns)
        for turn in client.call("read_memory", id=saved["id"])["turns"]:
            self._keys[turn["id"]] = chat.key
            self._turn_texts[turn["id"]] = f"{turn['speaker']}: {turn['text']}"

    def _guess(self, named: dict[str, Any]) -> Guess:
        key = self._keys[named["id"]]
        return Guess(key, self._turn_texts.get(named["id"]) or self.history.text(key), named.get("confidence"))

    def _ask(self) -> "Replay":
        self._wait_for_the_index()
        self.answers = [self._answer(question) for question in self.history.questions if question.current]
        return self

    def _answer(self, question: Question) -> Answer:
        ask = partial(self._reader.call, query=question.query, scope=self._scope)
        if self._has_model:
            hits = ask("search_memory", ranked_by="score")["hits"]
        else:
            reply = ask("get_context")
            hits = reply["facts"] + reply["memories"]
        hits.sort(key=lambda hit: hit["score"], reverse=True)
        newer = self._keys[hits[0]["newer"]["id"]] if hits and "newer" in hits[0] else None
        return Answer(question, [self._keys[hit["id"]] for hit in hits], newer)

    def _wait_for_the_index(self) -> None:
        deadline = time.monotonic() + _LONGEST_WAIT
        while self._is_indexing():
            if time.monotonic() > deadline:
                raise RuntimeError(f"The index of {self.history.name} is still stale after {_LONGEST_WAIT} seconds.")
            time.sleep(0.1)

    def _is_indexing(self) -> bool:
        if self._has_model:
            return bool(self._reader.call("memory_status", scope=self._scope)["index"]["stale"])
        # With no model, `index.stale` stays true for want of vectors.
        waiting = "SELECT has_jobs('{compare}', ARRAY[id]) FROM scopes WHERE name = %s"
        return bool(self._deployment.value(waiting, self._scope))

    def _items(self, operation: str) -> list[Any]:
        items, cursor = [], None
        while True:
            page = self._reader.call(operation, scope=self._scope, cursor=cursor)
            items += page["items"]
            if not (cursor := page.get("nextCursor")):
                return items
