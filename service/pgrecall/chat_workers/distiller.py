"""Has a chat model turn conversations into facts and entries. sql/jobs/distil.sql keeps the queue."""

from typing import Any

from pgrecall import threads
from pgrecall.chat_workers.worker import ChatWorker
from pgrecall.database.calls import as_jsonb, private_call
from pgrecall.indexing.passages import entry_passages, fact_passages
from pgrecall.models.distiller import Item, Turn, items_in

_KEY = ":scope_id, :conversation_id, :after, :through"


class Distiller(ChatWorker):
    role = "distiller"
    claim = private_call("SELECT memory_private.claim_turns(:daily_calls, :lease)")
    finish = private_call(f"SELECT memory_private.finish_turns({_KEY}, :shown, :results)")
    release = private_call(f"SELECT memory_private.release_turns({_KEY}, :bad_answer)")

    async def answer(self, job: dict[str, Any]) -> dict[str, Any]:
        turns = [Turn(**turn) for turn in job["turns"]]
        items = await items_in(self.endpoint, turns)
        results = await threads.CUTTING.run(lambda: [_result(item, sources) for item, sources in items])
        return {"shown": [turn.id for turn in turns], "results": as_jsonb(results)}


def _result(item: Item, sources: list[Turn]) -> dict[str, Any]:
    """Only the words are the model's. It is dated as the latest of its turns."""
    latest = max(sources, key=lambda turn: (turn.at, turn.id))
    said = {"statement": item.statement, "at": latest.at, "session_date": latest.session_date}
    result: dict[str, Any] = {
        "turns": [turn.id for turn in sources],
        "entry": said | {"undated": latest.undated, "passages": entry_passages(item.statement, latest.session_date)},
    }
    if fact := item.fact:
        passages = fact_passages(fact.subject, fact.predicate, fact.object, item.statement)
        result["fact"] = said | fact.model_dump() | {"passages": passages}
    return result
