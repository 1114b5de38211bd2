"""Agents that write and search, and keep a record of every answer."""

import json
import random
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from threading import Event
from typing import Any, TypeVar

import httpx

T = TypeVar("T")

# More passages than a request embeds by itself, so these go to the indexer.
TURNS_A_CONVERSATION = 70
# What a caller may meet while something is down. Both are safe to retry.
TOLERATED = {"503 database-unavailable", "dropped connection"}


@dataclass(frozen=True)
class Write:
    id: str
    markers: list[str]


class Agent:
    """Reads and writes a scope of its own, so any other name in a reply is an identity that carried over."""

    def __init__(self, name: str, key: str) -> None:
        self.name, self.scope = name, f"project:{name}"
        self.writes: list[Write] = []
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self._http = httpx.Client(headers={"Authorization": f"Bearer {key}"}, timeout=60, trust_env=False)
        self._random = random.Random(name)

    def work(self, addresses: list[str], stop: Event, pause: float) -> None:
        """A write that fails is sent again under its request_id until it is acknowledged."""
        for number in count():
            operation, arguments, markers = self._next_write(number)
            while not (saved := self._call(addresses, operation, **arguments, request_id=str(number))):
                if stop.wait(0.1):
                    return
            self.writes.append(Write(saved["id"], markers))
            self._call(addresses, "search_memory", query="Where is the kayak kept?", scope="*", top_k=10)
            self._call(addresses, "search_text", query=markers[0], scope="*")
            if stop.wait(pause):
                return

    def audit(self, address: str) -> Counter[str]:
        """How many acknowledged writes are not there whole, and how many things are there that should not be."""
        lost = 0
        for write in self.writes:
            stored = json.dumps(self._post(address, "read_memory", {"id": write.id}).json())
            found = self._post(address, "search_text", {"query": write.markers[-1], "scope": self.scope}).text
            lost += not (all(marker in stored for marker in write.markers) and write.markers[-1] in found)
        counts = self._post(address, "memory_status", {}).json()["counts"]
        kept = counts["facts"] + counts["entries"] + counts["documents"] + counts["turns"]
        return Counter(lost=lost, doubled=max(kept - sum(len(write.markers) for write in self.writes), 0))

    def _next_write(self, number: int) -> tuple[str, dict[str, Any], list[str]]:
        marker = f"{self.name}x{number}x"
        if number % 40 == 0:
            markers = [f"{marker}{turn}x" for turn in range(TURNS_A_CONVERSATION)]
            turns = [{"speaker": "Mira", "text": f"I moved the kayak to shed {marker}."} for marker in markers]
            return "save_conversation", {"scope": self.scope, "path": f"chats/{number}", "turns": turns}, markers
        operation, arguments = (
            ("remember", {"statement": f"The kayak's paddle is in locker {marker}."}),
            ("remember", {"subject": f"kayak {number}", "predicate": "kept_in", "object": marker}),
            ("save_note", {"path": f"notes/{number}", "markdown": f"The kayak was mended at yard {marker}."}),
        )[number % 3]
        return operation, {"scope": self.scope, **arguments}, [marker]

    def _call(self, addresses: list[str], operation: str, **arguments: Any) -> dict[str, Any] | None:
        began, reply = time.monotonic(), None
        try:
            response = self._post(self._random.choice(addresses.copy()), operation, arguments)
            reply = response.json()
            outcome = "ok" if reply["ok"] else f"{response.status_code} {reply['error']}"
            if any((hit["source"], hit["scope"]) != (self.name, self.scope) for hit in reply.get("hits", ())):
                outcome = "another agent's memory"
        except httpx.TimeoutException:
            outcome = "no answer"
        except httpx.TransportError:
            outcome = "dropped connection"
        self.seconds[outcome].append(time.monotonic() - began)
        return reply if outcome == "ok" else None

    def _post(self, address: str, operation: str, arguments: dict[str, Any]) -> httpx.Response:
        return self._http.post(f"{address}/v1/{operation}", json=arguments)


class Load:
    def __init__(self, keys: dict[str, str], addresses: list[str]) -> None:
        """Each call goes to one of `addresses`, which may change meanwhile, as behind a load balancer."""
        self.agents = [Agent(name, key) for name, key in keys.items()]
        self.addresses = addresses

    @contextmanager
    def running(self, pause: float = 0) -> Iterator[None]:
        """Each agent rests for `pause` seconds between its writes."""
        stop = Event()
        with ThreadPoolExecutor(len(self.agents)) as threads:
            working = [threads.submit(agent.work, self.addresses, stop, pause) for agent in self.agents]
            try:
                yield
                self.await_writes()  # So that no write is left in doubt.
            finally:
                stop.set()
            for agent in working:
                agent.result()

    def await_writes(self) -> None:
        """Returns once each agent has had a write acknowledged that it began after this call."""
        goals = [(agent, len(agent.writes) + 2) for agent in self.agents]
        wait_until(lambda: all(len(agent.writes) >= goal for agent, goal in goals), "every agent could write")

    def seconds(self) -> dict[str, list[float]]:
        """How long each call took, by its outcome."""
        outcomes = sorted({outcome for agent in self.agents for outcome in agent.seconds.copy()})
        return {name: [took for agent in self.agents for took in agent.seconds.get(name, ())] for name in outcomes}

    def audit(self) -> dict[str, int]:
        with ThreadPoolExecutor(len(self.agents)) as threads:
            found = list(threads.map(lambda agent: agent.audit(self.addresses[0]), self.agents))
        return {fault: sum(counts[fault] for counts in found) for fault in ("lost", "doubled")}


def wait_until(condition: Callable[[], T], goal: str, seconds: float = 120) -> T:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{seconds} s passed before {goal}.")
        time.sleep(0.01)
    return result
