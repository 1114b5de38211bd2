"""Agents that write and search, and keep a record of every answer. Each text has a marker that no other has."""

import json
import random
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, cycle
from threading import Event
from typing import Any, TypeVar

import httpx

from pgrecall.access.identity import OPERATOR
from pgrecall.transfer.export import snapshot_lines

T = TypeVar("T")

MARKER = re.compile(r"mk[a-z]+\d+x")
# The drill's chat model distils the turns that begin so.
WORTH_KEEPING = "Mind:"
# The probe finds this sentence lasting.
RULE = "Always run the tests before you commit."
# Turns of this age have outlived keep_turns_days.
LONG_AGO = "2020-01-01T10:00:01Z"
# More passages than a request embeds by itself, so these go to the indexer.
LONG_CONVERSATION = 70
# What a caller may meet while something is down. Both are safe to retry.
TOLERATED = {"503 database-unavailable", "dropped connection"}


@dataclass
class Write:
    operation: str
    arguments: dict[str, Any]
    ids: list[str]
    erased: bool = False

    @property
    def markers(self) -> list[str]:
        """In the order of the texts. One in the scope's name comes first."""
        return MARKER.findall(json.dumps(self.arguments))


class Agent:
    """Reads and writes scopes of its own, so any other name in a reply is an identity that carried over."""

    def __init__(self, name: str, key: str, addresses: list[str]) -> None:
        self.name, self.scope = name, f"project:{name}"
        self.writes: list[Write] = []
        self.acknowledged = 0
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.abandoned = Event()
        self._key, self._addresses = key, addresses
        self._http = httpx.Client(timeout=60, trust_env=False)
        self._random = random.Random(name)
        self._numbers = count()

    def steps(self) -> list[Callable[[], object]]:
        """What it does, round and round."""
        return [self._save_long_conversation, *[self._save_entry, self._save_fact, self._save_note] * 13]

    def work(self, stop: Event, pause: float) -> None:
        """It finishes the step that it is in, so that no write is left in doubt."""
        for step in cycle(self.steps()):
            step()
            self._call("search_memory", {"query": self._words(), "scope": "*", "top_k": 10})
            if stop.wait(pause):
                return

    def audit(self, export: list[dict[str, Any]]) -> Counter[str]:
        """Counts the writes that are not there whole, the markers that are there twice, and the erased that show."""
        stored = Counter(
            marker for line in export if line.get("source") == self.name for marker in MARKER.findall(json.dumps(line))
        )
        found: Counter[str] = Counter()
        for write in self.writes:
            copies = [stored[marker] for marker in write.markers]
            sought = self._random.choice(write.markers)
            search = self._post("search_text", {"query": sought, "scope": write.arguments["scope"]}).json()
            shown = [any(copies) if write.erased else all(copies), sought in json.dumps(search["hits"])]
            shown += [self._post("read_memory", {"id": id}).is_success for id in write.ids]
            found["erased, and back"] += write.erased and any(shown)
            found["lost"] += not (write.erased or all(shown))
            found["stored twice"] += max(copies) > 1
        return found

    def _save_entry(self, words: str | None = None) -> Write:
        return self._save("remember", statement=self._text(words))

    def _save_fact(self) -> Write:
        return self._save("remember", subject=self._words(3), predicate="is", object=self._text())

    def _save_note(self, **arguments: Any) -> Write:
        return self._save("save_note", path=f"notes/{next(self._numbers)}", markdown=self._text(), **arguments)

    def _save_conversation(self, length: int = 3, **arguments: Any) -> Write:
        """Only the last turn is a person's, since the local models read each of those."""
        turns = [{"speaker": "Assistant", "text": self._text()} for _ in range(length - 1)]
        turns.append({"speaker": "Mira", "text": f"{WORTH_KEEPING} {self._text()}"})
        return self._save("save_conversation", path=f"chats/{next(self._numbers)}", turns=turns, **arguments)

    def _save_long_conversation(self) -> Write:
        return self._save_conversation(LONG_CONVERSATION)

    def _save(self, operation: str, key: str | None = None, **arguments: Any) -> Write:
        arguments = self._request(**{"scope": self.scope} | arguments)
        reply = self._send(operation, arguments, key)
        write = Write(operation, arguments, [saved["id"] for saved in reply.get("results", [reply])])
        self.writes.append(write)
        self._call("search_text", {"query": write.markers[0], "scope": arguments["scope"]})
        return write

    def _words(self, many: int = 6) -> str:
        return " ".join(f"w{self._random.randrange(20_000)}" for _ in range(many))

    def _marker(self) -> str:
        return f"mk{self.name}{next(self._numbers)}x"

    def _text(self, words: str | None = None) -> str:
        return f"{words or self._words()} {self._marker()}"

    def _request(self, **arguments: Any) -> dict[str, Any]:
        return arguments | {"request_id": str(next(self._numbers))}

    def _send(
        self, operation: str, arguments: dict[str, Any], key: str | None = None, statuses: tuple[int, ...] = (200,)
    ) -> Any:
        """Sends it again until it is answered, which must be with one of those statuses."""
        while (response := self._call(operation, arguments, key, statuses)) is None or response.status_code == 503:
            if self.abandoned.wait(0.1):
                raise InterruptedError
        assert response.status_code in statuses, f"{operation} got {response.text}"
        self.acknowledged += 1
        return response.json()

    def _call(
        self, operation: str, arguments: dict[str, Any], key: str | None = None, statuses: tuple[int, ...] = (200,)
    ) -> httpx.Response | None:
        began, response = time.monotonic(), None
        try:
            response = self._post(operation, arguments, key)
            reply = response.json()
            outcome = "ok" if response.status_code in statuses else f"{response.status_code} {reply.get('error')}"
            if not all(self._is_own(hit) for hit in reply.get("hits", ())):
                outcome = "another agent's memory"
        except httpx.TimeoutException:
            outcome = "no answer"
        except httpx.TransportError:
            outcome = "dropped connection"
        self.seconds[outcome].append(time.monotonic() - began)
        return response

    def _is_own(self, hit: dict[str, Any]) -> bool:
        return hit["source"] in (self.name, "pgrecall-distiller") and f":{self.name}" in hit["scope"]

    def _post(self, operation: str, arguments: dict[str, Any], key: str | None = None) -> httpx.Response:
        url = f"{self._random.choice(self._addresses.copy())}/v1/{operation}"
        return self._http.post(url, json=arguments, headers={"Authorization": f"Bearer {key or self._key}"})


class Load:
    def __init__(
        self, keys: dict[str, str], addresses: list[str], kind: Callable[[str, str, list[str]], Agent] = Agent
    ) -> None:
        """Each call goes to one of `addresses`, which may change meanwhile, as behind a load balancer."""
        self.agents = [kind(name, key, addresses) for name, key in keys.items()]
        self.addresses = addresses
        self._working: list[Future[None]] = []

    @contextmanager
    def running(self, pause: float = 0) -> Iterator[None]:
        """Each agent rests for `pause` seconds between its steps."""
        stop = Event()
        with ThreadPoolExecutor(len(self.agents)) as threads:
            self._working = [threads.submit(agent.work, stop, pause) for agent in self.agents]
            try:
                yield
                self.await_writes()
                stop.set()
                for work in self._working:
                    work.result(timeout=120)
            finally:
                stop.set()
                for agent in self.agents:
                    agent.abandoned.set()

    def await_writes(self) -> None:
        """Returns once each agent has had a request acknowledged that it has yet to send."""
        goals = [(agent, agent.acknowledged + 2) for agent in self.agents]

        def reached() -> bool:
            for work in filter(Future.done, self._working):
                work.result()
            return all(agent.acknowledged >= goal for agent, goal in goals)

        wait_until(reached, "every agent could write")

    def seconds(self) -> dict[str, list[float]]:
        """How long each call took, by its outcome."""
        outcomes = sorted({outcome for agent in self.agents for outcome in agent.seconds.copy()})
        return {name: [took for agent in self.agents for took in agent.seconds.get(name, ())] for name in outcomes}

    def audit(self, url: str) -> dict[str, int]:
        """How often each promise was broken."""
        export = list(snapshot_lines(url, OPERATOR, "*"))
        with ThreadPoolExecutor(len(self.agents)) as threads:
            found = list(threads.map(lambda agent: agent.audit(export), self.agents))
        return {fault: sum(counts[fault] for counts in found) for fault in found[0]}


def wait_until(condition: Callable[[], T | None], goal: str, seconds: float = 120, every: float = 0.02) -> T:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{seconds} s passed before {goal}.")
        time.sleep(every)
    return result
