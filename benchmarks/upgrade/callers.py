"""A writer and a reader that call throughout, and send each call again until it is answered."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median

import httpx

from benchmarks.growth.data import sentence
from benchmarks.upgrade.corpus import LARGE

_PAUSE_SECONDS = 0.2
_LONGEST_OUTAGE = 900
NO_SERVICE = "no connection"


def statement(number: int) -> str:
    return f"Write {number}. {sentence(('drill', number))}"


class Caller(threading.Thread):
    def __init__(self, address: str, key: str, arguments: Callable[[int], dict[str, str]]) -> None:
        super().__init__(daemon=True)
        self._address, self._key, self._arguments = address, key, arguments
        self._done = threading.Event()
        # Seconds from each call's first try to its answer.
        self.waits: list[float] = []
        self.refusals: list[str] = []
        self.start()

    def run(self) -> None:
        with httpx.Client(headers={"Authorization": f"Bearer {self._key}"}, timeout=None, trust_env=False) as http:
            while not self._done.wait(_PAUSE_SECONDS):
                began = time.monotonic()
                while refusal := self._try(http):
                    self.refusals.append(refusal)
                    time.sleep(_PAUSE_SECONDS)
                self.waits.append(time.monotonic() - began)

    def await_answer(self) -> None:
        """To a call that has not begun yet."""
        answered, deadline = len(self.waits), time.monotonic() + _LONGEST_OUTAGE
        while len(self.waits) < answered + 2:
            if time.monotonic() > deadline:
                raise TimeoutError(f"{self._address} has stopped answering: {self.refusals[-1:]}")
            time.sleep(0.05)

    def finish(self) -> None:
        self._done.set()
        self.join()

    def _try(self, http: httpx.Client) -> str | None:
        try:
            response = http.post(self._address, json=self._arguments(len(self.waits)))
        except httpx.TransportError:
            return NO_SERVICE
        return None if response.is_success else f"{response.status_code} {response.json()['message'][:70]}"


class Callers:
    def __init__(self, port: int, key: str) -> None:
        routes = f"http://127.0.0.1:{port}/v1"
        self.writer = Caller(
            f"{routes}/remember",
            key,
            lambda n: {"scope": LARGE, "statement": statement(n), "via": "drill", "request_id": str(n)},
        )
        self.reader = Caller(f"{routes}/search_memory", key, lambda n: {"scope": LARGE, "query": sentence(n)})
        self.phases: list[dict[str, object]] = []
        self.refusals: list[dict[str, object]] = []

    @contextmanager
    def phase(self, name: str) -> Iterator[None]:
        """It ends when both are being answered again."""
        print(f"{name}…", flush=True)
        both = {"write": self.writer, "search": self.reader}
        before = {kind: (len(caller.waits), len(caller.refusals)) for kind, caller in both.items()}
        began = time.monotonic()
        yield
        row: dict[str, object] = {"": name, "seconds": time.monotonic() - began}
        for kind, caller in both.items():
            caller.await_answer()
            waits, refusals = caller.waits[before[kind][0] :], Counter(caller.refusals[before[kind][1] :])
            row |= {f"{kind} p50, ms": 1000 * median(waits), f"longest {kind}, ms": 1000 * max(waits)}
            self.refusals += [{"": name, "call": kind, "times": n, "answer": why} for why, n in refusals.items()]
        self.phases.append(row)
