"""An agent that also rules, batches, captures and erases, and sends old requests again when they could do harm."""

import json
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from benchmarks.faults.load import LONG_AGO, MARKER, RULE, WORTH_KEEPING, Write
from benchmarks.faults.races import RACE, RacingAgent

_ROUNDS_A_SCOPE = 5


class FullAgent(RacingAgent):
    def __init__(self, name: str, key: str, addresses: list[str], *, admin_key: str) -> None:
        super().__init__(name, key, addresses, admin_key=admin_key)
        self.races_a_round = 0
        self._rounds = 0
        self._rulings: list[tuple[str, str, str]] = []
        self._expiring: list[Write] = []

    def steps(self) -> list[Callable[[], object]]:
        small = [self._save_entry, self._save_fact, self._save_note, self._save_conversation]
        steps = [*small, self._save_batch, self._save_twins, self._rule, self._capture, self._erase_memory] * 2
        steps += [self.save_rule, self.let_turns_expire] * 2
        steps += [self._save_long_conversation, self._erase_project, self._erase_user]
        steps += [self.race] * self.races_a_round
        self._random.shuffle(steps)
        return [self._begin_round, *steps]

    def fill_large_scope(self) -> None:
        """Enough passages for an HNSW graph."""
        for _ in range(10):
            self._save_conversation(510, scope=f"project:{self.name}-large")

    def save_rule(self) -> None:
        """The entry is read for what is lasting in its own request, and the turn in the background."""
        self._save("remember", statement=f"{RULE} {self._text()}")
        turns = [{"speaker": "Mira", "text": f"{RULE} {self._text()}"}]
        self._save("save_conversation", path=f"chats/{next(self._numbers)}", turns=turns)

    def let_turns_expire(self) -> None:
        """Old turns must go, whether or not new ones share their conversation. The last old ones are sent again."""
        scope, path = f"project:{self.name}-brief", f"chats/{next(self._numbers)}"
        self._send("configure_scope", self._request(scope=scope, keep_turns_days=1))
        self._save("save_conversation", scope=scope, path=path, turns=[{"speaker": "Mira", "text": self._text()}])
        turns = [{"speaker": "Mira", "text": self._text(), "at": LONG_AGO} for _ in range(2)]
        old = self._save("save_conversation", scope=scope, path=self._random.choice([path, f"{path}-old"]), turns=turns)
        old.erased = True
        if old.arguments["path"] == path:
            old.ids = []  # The conversation stays, for its new turn.
        for write in self._expiring[-1:]:
            self._send(write.operation, write.arguments)
        self._expiring.append(old)

    def audit(self, export: list[dict[str, Any]]) -> Counter[str]:
        found = super().audit(export)
        rulings = Counter(
            (ruling["id"], ruling["other"], ruling["relation"])
            for line in export
            for ruling in line.get("rulings", ())
            if ruling["source"] == self.name and RACE not in line["scope"]
        )
        found["lost"] += (Counter(self._rulings) - rulings).total()
        found["stored twice"] += (rulings - Counter(self._rulings)).total()

        distilled = Counter(MARKER.findall(json.dumps([line for line in export if "distilled_from" in line])))
        found["not distilled just once"] = sum(
            distilled[write.markers[-1]] != (not write.erased)
            for write in self.writes
            if WORTH_KEEPING in json.dumps(write.arguments) and not write.arguments["scope"].endswith("-large")
        )
        return found

    def _begin_round(self) -> None:
        """It moves on now and then, so that a text rebuild of its scope stays short."""
        self.scope = self._distilling(f"project:{self.name}-{self._rounds // _ROUNDS_A_SCOPE}")
        self._rounds += 1
        self._save_entry()

    def _distilling(self, scope: str) -> str:
        self._send("configure_scope", self._request(scope=scope, distil=True, judge=True))
        return scope

    def _save_batch(self) -> None:
        self._save("remember_many", items=[{"statement": self._text()} for _ in range(3)])

    def _save_twins(self) -> tuple[str, str]:
        """So alike that the judge is asked about them."""
        words = self._words()
        return self._save_entry(words).ids[0], self._save_entry(words).ids[0]

    def _rule(self) -> None:
        """The first ruling is sent again after the second has undone it."""
        older, newer = self._save_twins()
        first, second = (self._request(id=newer, other=older, relation=ruled) for ruled in ("replaces", "coexists"))
        for request in (first, second, first):
            self._send("relate_memories", request)
        self._rulings += [(newer, older, "replaces"), (newer, older, "coexists")]

    def _capture(self) -> None:
        """What `pgrecall hook --capture` sends. It has no request_id: the prompt's id tells a repeat."""
        prompt_id = str(next(self._numbers))
        for speaker, text in (("Assistant", self._text()), ("User", f"{WORTH_KEEPING} {self._text()}")):
            turn = {"speaker": speaker, "text": text, "at": datetime.now(UTC).isoformat(), "prompt_id": prompt_id}
            conversation = {"path": f"claude-code/{self._rounds}", "turns": [turn]}
            record = {"operation": "save_conversation", "witness": "hook", "arguments": conversation}
            arguments = {"scope": self.scope, "records": [record]}
            (result,) = self._send("import_records", arguments)["results"]
            assert result["outcome"] != "skipped", result
            self.writes.append(Write("import_records", arguments, []))

    def _erase_memory(self) -> None:
        """One of its last writes, which the background may still be working on."""
        recent = [write for write in self.writes[-4:] if write.arguments["scope"] == self.scope]
        write = self._random.choice(
            [write for write in recent if write.ids and not write.erased] or [self._save_entry()]
        )
        self._send("erase_memory", self._request(**{"ids": write.ids} if write.ids[1:] else {"id": write.ids[0]}))
        write.erased = True
        self._send(write.operation, write.arguments)

    def _erase_project(self) -> None:
        """The erasure is sent again too, after a new write that it must leave."""
        scope = self._distilling(f"project:{self.name}-trial{next(self._numbers)}")
        writes = [self._save_note(scope=scope), self._save_conversation(scope=scope)]
        self._send("configure_scope", self._request(scope=scope, language="german"))
        self._send("erase_scope", erasure := self._request(scope=scope))
        for write in writes:
            write.erased = True
            self._send(write.operation, write.arguments)
        self._save_note(scope=scope)
        self._send("erase_scope", erasure)

    def _erase_user(self) -> None:
        """The write is sent again with the device's key, which has gone, and with the agent's own."""
        scope = self._distilling(f"user:{self.name}-{self._marker()}")
        device = self._send("issue_key", {"agent": self.name, "scope": scope}, self._admin_key)["key"]
        write = self._save_conversation(scope=scope, key=device)
        self._send("erase_scope", self._request(scope=scope))
        write.erased = True
        self._send(write.operation, write.arguments, device, (401,))
        self._send(write.operation, write.arguments, statuses=(409,))
