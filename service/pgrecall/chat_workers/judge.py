"""Has a chat model rule on open pairs in the background. sql/jobs/judge.sql keeps the queue."""

from typing import Any

from pgrecall.chat_workers.worker import ChatWorker
from pgrecall.database.calls import private_call
from pgrecall.models.judge import LONGEST_TEXT, relation_of


class Judge(ChatWorker):
    role = "judge"
    claim = private_call(f"SELECT memory_private.claim_pair(:daily_calls, {LONGEST_TEXT}, :lease)")
    finish = private_call("SELECT memory_private.finish_pair(:scope_id, :newer_id, :older_id, :answer)")
    release = private_call("SELECT memory_private.release_pair(:scope_id, :newer_id, :older_id, :bad_answer)")

    async def answer(self, job: dict[str, Any]) -> dict[str, Any]:
        return {"answer": await relation_of(self.endpoint, job["older"], job["newer"])}
