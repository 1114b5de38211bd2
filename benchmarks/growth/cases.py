"""A case sets a scope up at some size, and returns the action to measure."""

import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from benchmarks.deployment import Client, Deployment
from benchmarks.growth import data

Action = Callable[[], object]
_NUMBERS = count()


@dataclass
class Bench:
    deployment: Deployment
    client: Client
    folder: Path
    scope: str = field(default_factory=lambda: f"project:growth-{next(_NUMBERS)}")
    pids: list[int] = field(default_factory=list)

    def call(self, operation: str, **arguments: object) -> Any:
        return self.client.call(operation, **({} if "id" in arguments else {"scope": self.scope}) | arguments)

    def later(self, operation: str, **arguments: object) -> Action:
        return lambda: self.call(operation, **arguments)

    def command(self, *arguments: object) -> None:
        with self.deployment.start(*map(str, arguments), log=subprocess.PIPE, embedding="none") as process:
            self.pids.append(process.pid)
            output = process.communicate()
        assert process.returncode == 0, output

    def load(self, records: list[dict[str, object]]) -> None:
        for start in range(0, len(records), 100):
            batch = [{"operation": "remember", "arguments": record} for record in records[start : start + 100]]
            assert all(
                result["outcome"] != "skipped" for result in self.call("import_records", records=batch)["results"]
            )

    def entries(self, number: int) -> None:
        self.load([{"statement": data.sentence(n)} for n in range(number)])

    def versions(self, number: int) -> list[str]:
        """The ids of one fact's values."""
        return [self.call("remember", subject="kayak", predicate="shed", object=f"{n}")["id"] for n in range(number)]

    def await_index(self) -> None:
        while self.deployment.value("SELECT count(*) FROM pending_embeddings"):
            time.sleep(0.1)


@dataclass(frozen=True)
class Case:
    name: str
    """With {} for the size."""
    usual_size: int
    prepare: Callable[[Bench, int], Action]


PARTS: dict[str, list[Case]] = {}


def case(part: str, name: str, usual_size: int) -> Callable[[Callable[[Bench, int], Action]], None]:
    return lambda prepare: PARTS.setdefault(part, []).append(Case(name, usual_size, prepare))


def warmed(read: Action) -> Action:
    read()
    return read
