"""An agent that races each kind of erasure against every kind of write."""

import secrets
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from itertools import cycle
from typing import Any

from benchmarks.faults.load import LONG_AGO, Agent, Write

# In the name of each scope that has a race.
RACE = "-race"
ERASURES = ("memories", "a project", "a user", "a prefix", "expiry")
# What a write names may have just been erased or retired.
_ANSWERS = (200, 404, 409)


class RacingAgent(Agent):
    def __init__(self, name: str, key: str, addresses: list[str], *, admin_key: str) -> None:
        super().__init__(name, key, addresses)
        self.races = 0
        self._admin_key = admin_key
        self._erasures = cycle(self._random.sample(ERASURES, len(ERASURES)))

    def race(self) -> None:
        """What was saved before the erasure must go, though it is sent again meanwhile. A new write may go or stay, but
        whole, and for good."""
        erasure = next(self._erasures)
        scope = f"{'user' if erasure in ('a user', 'a prefix') else 'project'}:{self.name}{RACE}{next(self._numbers)}"
        scopes = [f"{scope}/1", f"{scope}/2"] if erasure == "a prefix" else [scope]
        old, new = self._every_write(scopes[0]), self._every_write(scopes[-1])
        for write in old:
            self._deliver(write, (200,))
        entry, fact = (write.ids[0] for write in old[:2])
        captured = self._send("search_text", {"query": old[-2].markers[0], "scope": scopes[0]})["hits"][0]["id"]
        others = [
            self._erasing(erasure, scope),
            Write("pin_memory", self._request(id=entry), []),
            Write("relate_memories", self._request(id=fact, other=entry, relation="coexists"), []),
            Write("retire_memory", self._request(id=captured), []),
            Write("configure_scope", self._request(scope=scopes[0], judge=True), []),
        ]
        racing = self._random.sample([*others, *old, *new], len(others + old + new))
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(lambda write: self._deliver(write, (200,) if write is others[0] else _ANSWERS), racing))

        for write in old + new:
            if erasure == "expiry":
                write.erased = LONG_AGO in str(write.arguments)
            else:
                write.erased = write in old or not self._is_found(write)
            if write.erased:
                self._deliver(write)
        self.writes += old + new
        self._save("remember", scope=scopes[0], statement=self._text())
        self.races += 1

    def _every_write(self, scope: str) -> list[Write]:
        """The conversation always has one path, so that a later one appends to it."""

        def turns(**fields: str) -> list[dict[str, str]]:
            return [{"speaker": "User", "text": self._text(), "at": LONG_AGO, **fields} for _ in range(2)]

        def path() -> str:
            return f"notes/{next(self._numbers)}"

        def fact() -> dict[str, str]:
            return {"subject": self._words(3), "predicate": "is", "object": self._text()}

        def imported(operation: str, arguments: dict[str, Any], **options: str) -> Write:
            records = [{"operation": operation, "arguments": arguments, **options}]
            return Write("import_records", {"scope": scope, "records": records}, [])

        now = datetime.now(UTC).isoformat()
        line = {"kind": "entry", "id": secrets.token_hex(10), "scope": scope, "source": self.name, "text": self._text()}
        line |= {"at": now, "saved_at": now, "session_date": now[:10]}
        saves: list[tuple[str, dict[str, Any]]] = [
            ("remember", {"statement": self._text()}),
            ("remember", fact()),
            ("save_conversation", {"path": "chat", "turns": turns()}),
            ("save_note", {"path": path(), "markdown": self._text()}),
            ("remember_many", {"items": [{"statement": self._text()}, fact()]}),
        ]
        return [
            *(Write(operation, self._request(scope=scope, **arguments), []) for operation, arguments in saves),
            imported("remember", fact(), origin="facts.csv"),
            imported("save_note", {"path": path(), "markdown": self._text()}, origin="vault"),
            imported("save_conversation", {"path": path(), "turns": turns(prompt_id=path())}, witness="hook"),
            Write("import_snapshot", {"scope": scope, "writers": [{"name": self.name}], "memories": [line]}, []),
        ]

    def _erasing(self, erasure: str, scope: str) -> Write:
        if erasure == "memories":
            listed = self._send("list_memories", {"scope": scope})["items"]
            return Write("erase_memory", self._request(ids=[each["id"] for each in listed]), [])
        if erasure == "expiry":
            return Write("configure_scope", self._request(scope=scope, keep_turns_days=1), [])
        return Write("erase_scope", self._request(scope=f"{scope}/*" if erasure == "a prefix" else scope), [])

    def _deliver(self, write: Write, statuses: tuple[int, ...] = _ANSWERS) -> None:
        key = self._admin_key if write.operation == "import_snapshot" else None
        reply = self._send(write.operation, write.arguments, key, statuses)
        if write.operation != "save_conversation":  # Its id stands for other writes' turns too.
            write.ids = write.ids or [each["id"] for each in reply.get("results", [reply]) if "id" in each]

    def _is_found(self, write: Write) -> bool:
        sought = {"query": write.markers[0], "scope": write.arguments["scope"]}
        return write.markers[0] in str(self._send("search_text", sought)["hits"])
