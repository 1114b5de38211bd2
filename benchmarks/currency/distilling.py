"""Distils end users' chats with the model in PGRECALL_CHAT_*, and has that model grade what is current at the end."""

import asyncio
import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from benchmarks.currency.histories import files
from benchmarks.deployment import Client, Deployment
from benchmarks.tables import print_table
from pgrecall.models.chat import ask
from pgrecall.models.endpoint import Endpoint, chat_endpoint
from pgrecall.settings import load_settings

_GRADER = """\
You grade a memory system. The message has all that a person `said` to an assistant, with dates; numbered `lasting` \
things that they mentioned; and the numbered `memories` that the system holds to be current `today`. Give `kept`: each \
lasting thing that a reader of the memories alone would know. Give `false`: each memory that, read today with its \
date, states as current something that the person's words contradict or have since outdated."""
_USED = """
    SELECT sum(calls), sum(input_tokens + output_tokens)::integer FROM model_calls WHERE scope_id = %s
"""


class _Grades(BaseModel):
    model_config = ConfigDict(extra="forbid")

    kept: list[int]
    false: list[int]


def measure_distilling(path: Path, dump: Path | None) -> None:
    if not (endpoint := chat_endpoint(load_settings())):
        sys.exit("Name a chat model in PGRECALL_CHAT_MODEL, and its server in PGRECALL_CHAT_BASE_URL.")
    users = {file.stem: json.loads(file.read_bytes()) for file in files(path)}
    chat = {name.removeprefix("PGRECALL_"): value for name, value in os.environ.items() if "PGRECALL_CHAT_" in name}
    # A process makes one call at a time.
    with Deployment("distilling") as deployment, deployment.serve(workers=str(min(len(users), 3)), **chat) as client:
        with ThreadPoolExecutor(3) as pool:
            held = list(
                pool.map(lambda user: _distilled(Client(client.port, client.key, client.pid), user), users.values())
            )
        used = [
            deployment.sql.execute(_USED, [deployment.scope_id(user["scope"])]).fetchall()[0] for user in users.values()
        ]
    graded = asyncio.run(_grade_all(endpoint, list(users.values()), held))
    rows = []
    for (name, user), memories, grades, (calls, tokens) in zip(users.items(), held, graded, used, strict=True):
        turns = sum(len(session["turns"]) for session in user["sessions"])
        rows.append(
            {
                "": name,
                "lasting things kept": f"{len(set(grades.kept))} of {len(user['lasting'])}",
                "false current memories": f"{len(set(grades.false))} of {len(memories)}",
                "calls for 100 turns": 100 * calls / turns,
                "tokens for 100 turns": 100 * tokens / turns,
            }
        )
    print_table(f"Distilling with {endpoint.model}", rows)
    if dump:
        found = {name: {"memories": its, **dict(grades)} for name, its, grades in zip(users, held, graded, strict=True)}
        dump.write_text(json.dumps(found, indent=1, ensure_ascii=False), "utf-8")


def _distilled(client: Client, user: dict[str, Any]) -> list[dict[str, Any]]:
    """Saves one exchange at a time, and lets each session be distilled before the next begins."""
    scope = user["scope"]
    client.call("erase_scope", scope=scope)
    client.call("configure_scope", scope=scope, distil=True)
    for session in user["sessions"]:
        turns = [turn | {"at": session["at"]} for turn in session["turns"]]
        for start in range(0, len(turns), 2):
            client.call("save_conversation", scope=scope, path=session["path"], turns=turns[start : start + 2])
        while client.call("memory_status", scope=scope)["distiller"]["pending"]:
            time.sleep(1)
    items = client.call("list_memories", scope=scope, kind="fact,entry", limit=500, max_tokens=10**6)["items"]
    fields = ("session_date", "text", "subject", "predicate", "object")
    return [{"n": n} | {name: item[name] for name in fields if name in item} for n, item in enumerate(items, start=1)]


async def _grade_all(
    endpoint: Endpoint, users: list[dict[str, Any]], held: list[list[dict[str, Any]]]
) -> list[_Grades]:
    return await asyncio.gather(*(_grade(endpoint, *each) for each in zip(users, held, strict=True)))


async def _grade(endpoint: Endpoint, user: dict[str, Any], memories: list[dict[str, Any]]) -> _Grades:
    said = {
        session["at"]: [turn["content"] for turn in session["turns"] if turn["role"] == "user"]
        for session in user["sessions"]
    }
    lasting = [{"n": n, **thing} for n, thing in enumerate(user["lasting"], start=1)]
    data = json.dumps({"said": said, "lasting": lasting, "memories": memories, "today": str(datetime.now(UTC).date())})
    return await ask(endpoint, _GRADER, data, _Grades, max_tokens=4096, timeout=600)
