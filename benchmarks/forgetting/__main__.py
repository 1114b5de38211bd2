"""Measures what forget_topic lists in end users' chats. README.md has the method."""

import argparse
import json
from collections import Counter
from pathlib import Path
from typing import Any
from uuid import uuid4

from benchmarks.deployment import Client, Deployment
from benchmarks.tables import print_table

# For each user and topic, the places of the turns that say it, from 0. They are model-labelled.
_TOPICS: dict[str, dict[str, list[int]]] = json.loads(Path(__file__).with_name("topics.json").read_bytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("users", type=Path, help="a folder of end users' chats")
    folder = parser.parse_args().users
    with Deployment("forgetting") as deployment, deployment.serve() as client:
        rows = []
        for name, topics in _TOPICS.items():
            user = json.loads((folder / f"{name}.json").read_bytes())
            user["scope"] = f"user:{uuid4().hex}"  # Erased turns could not be saved there again.
            turns = _save(client, user)
            deployment.embed_pending()
            rows.append({"user": name, **_measure(client, user["scope"], turns, topics)})
            client.call("erase_scope", scope=user["scope"])
    print_table("Forgetting a topic", rows)


def _save(client: Client, user: dict[str, Any]) -> list[str]:
    """Returns the turns' ids."""
    ids = []
    for session in user["sessions"]:
        turns = [turn | {"at": session["at"]} for turn in session["turns"]]
        saved = client.call("save_conversation", scope=user["scope"], path=session["path"], turns=turns)
        ids += [turn["id"] for turn in client.call("read_memory", id=saved["id"])["turns"]]
    return ids


def _measure(client: Client, scope: str, turns: list[str], topics: dict[str, list[int]]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for topic, places in topics.items():
        saying = {turns[place] for place in places}
        items = client.call("forget_topic", scope=scope, topic=topic)["items"]
        listed = {item["id"]: item["why"] for item in items if item["kind"] == "turn"}
        found = [why for id_, why in listed.items() if id_ in saying]
        counts.update(
            {
                "topics said": int(bool(saying)),
                "with a turn found": int(bool(found)),
                "turns that say them": len(saying),
                "found by words": found.count("words"),
                "found by meaning": found.count("meaning"),
                "other turns listed": len(listed) - len(found) if saying else 0,
                "topics never said": int(not saying),
                "turns listed for those": 0 if saying else len(listed),
            }
        )
    return counts


if __name__ == "__main__":
    main()
