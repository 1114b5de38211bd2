"""Measures whether what is lasting arrives unasked, through the HTTP API. README.md has the method."""

import argparse
import json
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.currency import histories
from benchmarks.currency.histories import History
from benchmarks.deployment import Client, Deployment
from benchmarks.tables import print_table

_REQUEST_TOKENS = 1000
_HOOK_TOKENS = 1500

# For each column of a row, whether each case passed.
Checks = dict[str, list[bool]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=Path, help="an end user's chats, or a folder of them")
    parser.add_argument("--repositories", type=Path, help="a held-out repository's history, or a folder of them")
    parser.add_argument("--keep", action="store_true", help="ask of what the last run saved, and do not save it again")
    options = parser.parse_args()
    with Deployment("lasting") as deployment, deployment.serve() as client:

        def is_new(scope: str) -> bool:
            if deployment.scope_id(scope) and not options.keep:
                client.call("erase_scope", scope=scope)
            return not deployment.scope_id(scope)

        users, projects = {}, {}
        for file in histories.files(options.users) if options.users else ():
            user = json.loads(file.read_bytes())
            if is_new(user["scope"]):
                for session in user["sessions"]:
                    turns = [turn | {"at": session["at"]} for turn in session["turns"]]
                    client.call("save_conversation", scope=user["scope"], path=session["path"], turns=turns)
            _await_the_index(client, user["scope"])
            users[file.stem] = _of_user(client, user)
        for folder in filter(None, (histories.TUNING_REPOSITORIES, options.repositories)):
            for file, history in zip(histories.files(folder), histories.repositories(folder), strict=True):
                if is_new(scope := f"project:{history.name}"):
                    _save(client, scope, history)
                _await_the_index(client, scope)
                projects[history.name] = _of_project(client, scope, json.loads(file.read_bytes())["briefing"])
    for title, rows in (("Users", users), ("Repositories", projects)):
        if rows:
            print_table(title, list(_counted(rows)))


def _save(client: Client, scope: str, history: History) -> None:
    for write in history.writes:
        client.call("remember", scope=scope, **write.content)
    for chat in history.chats:
        client.call("save_conversation", scope=scope, path=f"chats/{chat.key}", turns=chat.turns)


def _await_the_index(client: Client, scope: str) -> None:
    while client.call("memory_status", scope=scope)["index"]["stale"]:
        time.sleep(0.2)


def _words(reply: dict[str, Any]) -> str:
    """All the stored text in a reply of either format."""
    if "text" in reply:
        return str(reply["text"])
    hits = reply["facts"] + reply["memories"]
    return "\n".join(
        part.get(field, "") for hit in hits for part in (hit, hit.get("newer", {})) for field in ("text", "statement")
    )


def _of_user(client: Client, user: dict[str, Any]) -> Checks:
    checks = {}
    ask = partial(client.call, "get_context", scope=user["scope"], max_tokens=_REQUEST_TOKENS)
    for form in ("json", "text"):
        replies = [_words(ask(query=request["query"], format=form)) for request in user["requests"]]
        checks[f"holds what is needed, {form}"] = [
            all(phrase in reply for phrase in request["needs"])
            for request, reply in zip(user["requests"], replies, strict=True)
        ]
        checks[f"outdated with no later word, {form}"] = [
            any(old["phrase"] in reply and old["now"] not in reply for old in user["outdated"]) for reply in replies
        ]
    return checks


def _of_project(client: Client, scope: str, labels: dict[str, list[str]]) -> Checks:
    briefings = {
        "hook": _words(client.call("recall_unasked", scope=scope, max_tokens=_HOOK_TOKENS)),
        "json": _words(client.call("get_context", scope=scope)),
    }
    return {
        f"{what}, {name}": [phrase in briefing for phrase in labels[label]]
        for what, label in (("standing rules", "must_include"), ("outdated phrases", "must_not_include"))
        for name, briefing in briefings.items()
    }


def _counted(rows: dict[str, Checks]) -> Iterator[dict[str, str]]:
    def share(cases: Sequence[bool]) -> str:
        return f"{sum(cases)} of {len(cases)}"

    for name, checks in rows.items():
        yield {"": name} | {column: share(cases) for column, cases in checks.items()}
    yield {"": "all"} | {column: share([case for row in rows.values() for case in row[column]]) for column in checks}


main()
