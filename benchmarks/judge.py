"""How a chat model rules on the scenarios' labelled pairs, through the judge's own prompt.

python -m benchmarks.judge http://127.0.0.1:8080/v1 MODEL benchmarks/currency/scenarios

PGRECALL_CHAT_API_KEY and PGRECALL_CHAT_API_VERSION are used if set.
"""

import argparse
import asyncio
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import get_args

from benchmarks.currency.histories import History, Write, scenarios
from pgrecall.jobs.judge import Relation, relation_of
from pgrecall.models.chat import BadAnswer
from pgrecall.models.endpoint import Endpoint
from pgrecall.settings import load_settings

_ANSWERS = (*get_args(Relation), "bad answer")


def _side(write: Write) -> dict[str, str]:
    """As the view `statements` words it."""
    sent = write.content
    text = "{subject} — {predicate}: {object}".format(**sent) if "subject" in sent else sent["statement"]
    return {"at": sent["at"], "text": text}


def _pairs(history: History) -> Iterator[tuple[str, dict[str, str], dict[str, str]]]:
    sides = {write.key: _side(write) for write in history.writes}
    for label, groups in (("coexists", history.coexist), ("repeats", history.repeats), ("replaces", history.updates)):
        for group in groups:
            for older, newer in pairwise(group):
                yield label, sides[older], sides[newer]


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base_url")
    parser.add_argument("model")
    parser.add_argument("scenarios", nargs="+", type=Path, help="files, or folders of them")
    options, settings = parser.parse_args(), load_settings()
    endpoint = Endpoint(
        options.model, options.base_url, settings.chat_api_key, settings.chat_api_version, settings.chat_parameters
    )

    counts = Counter[tuple[str, str]]()
    for history in (history for path in options.scenarios for history in scenarios(path)):
        for label, older, newer in _pairs(history):
            try:
                counts[label, await relation_of(endpoint, older, newer)] += 1
            except BadAnswer:
                counts[label, "bad answer"] += 1

    print(f"| label | {' | '.join(_ANSWERS)} |\n|---|{'---|' * len(_ANSWERS)}")
    labels = sorted({label for label, _ in counts})
    for label in labels:
        print(f"| {label} | {' | '.join(str(counts[label, answer]) for answer in _ANSWERS)} |")
    print(f"\nRight: {sum(counts[label, label] for label in labels)} of {counts.total()}")


if __name__ == "__main__":
    asyncio.run(main())
