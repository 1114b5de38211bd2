"""Takes the verdict on the model-labelled facts and entries with the default model, and again after a switch.

Its arguments go to `pgrecall reindex`.
"""

import json
import shutil
import sys

from benchmarks.deployment import CACHE, Deployment
from benchmarks.recall import notes
from benchmarks.tables import print_table


def main() -> None:
    shutil.rmtree(CACHE / "other-model", ignore_errors=True)
    rows = []
    with Deployment("other-model") as deployment, deployment.serve() as client:
        asked = {scope: own for sets in notes.save_memories(client).values() for scope, own in sets.items()}
        for flags in ([], sys.argv[1:]):
            if flags:
                deployment.run("reindex", *flags)
            verdicts: dict[bool, list[bool]] = {True: [], False: []}
            for scope, questions in asked.items():
                for question in questions:
                    reply = client.call("search_memory", scope=scope, query=question["question"])
                    verdicts[bool(question["answers"])].append(reply["relevance"]["relevant"])
            live = json.loads(deployment.run("relevance", "--json"))
            rows.append(
                {
                    "model": live["model"],
                    "unrelated": f"{live['unrelated']:.2f}",
                    "related": f"{live['related']:.2f}",
                    "answerable, relevant": f"{sum(verdicts[True])} of {len(verdicts[True])}",
                    "off-topic, flagged": f"{verdicts[False].count(False)} of {len(verdicts[False])}",
                }
            )
    print_table("The verdict under two models", rows)


main()
