"""A history, saved in a new scope, and what a hook recalls from it."""

import tarfile
import time
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.currency.histories import History
from benchmarks.deployment import Client
from pgrecall.coding_agents.dialogue import cleaned
from pgrecall.coding_agents.recall import BRIEFING_TOKENS, framed, query_in


class Recall(NamedTuple):
    text: str
    """In its frame. Empty if the hook is silent."""
    keys: list[str]
    passages: list[str]


class Saved:
    def __init__(self, client: Client, history: History, docs: Path | None = None) -> None:
        """`docs` is an archive of the project's Markdown files."""
        self.client, self.history, self.scope = client, history, f"project:{uuid.uuid4().hex}"
        self._keys = {client.call("remember", scope=self.scope, **w.content)["id"]: w.key for w in history.writes}
        for chat in history.chats:
            saved = client.call("save_conversation", scope=self.scope, path=f"chats/{uuid.uuid4()}", turns=chat.turns)
            self._keys |= {turn["id"]: chat.key for turn in client.call("read_memory", id=saved["id"])["turns"]}
        if docs:
            with tarfile.open(docs) as archive:
                for member in archive:
                    file = archive.extractfile(member) if member.name.endswith(".md") else None
                    if file and (markdown := file.read().decode().strip()):
                        client.call("save_note", scope=self.scope, path=member.name, markdown=markdown)
        while client.call("memory_status", scope=self.scope)["index"]["stale"]:
            time.sleep(0.1)

    def briefing(self) -> Recall:
        return self._recall(max_tokens=BRIEFING_TOKENS)

    def recalled(self, prompt: str, shown: Sequence[str] = ()) -> Recall:
        query = query_in(cleaned(prompt))
        return self._recall(query=query, shown=shown) if query else Recall("", [], [])

    def is_relevant(self, prompt: str) -> bool:
        return bool(self.client.call("search_memory", scope=self.scope, query=prompt)["relevance"]["relevant"])

    def _recall(self, **arguments: object) -> Recall:
        reply = self.client.call("recall_unasked", scope=self.scope, **arguments)
        keys = [self._keys.get(memory, "a document") for memory in reply["ids"]]
        return Recall(reply["text"] and framed(reply["text"]), keys, reply["passages"])
