"""The peak memory of `pgrecall import`, on a generated ChatGPT export: python -m benchmarks.importing"""

import json
import os
import re
import time
import uuid
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.deployment import CACHE, Deployment

_SENTENCES = [
    " ".join(sentence.split())
    for page in sorted((Path(__file__).parents[1] / "docs").glob("*.md"))
    for sentence in re.findall(r"[A-Z][a-z ][\w\s,']{30,200}\.", page.read_text())
]
_TURNS_A_CONVERSATION = 10
_CHARACTERS_A_TOOL_RESULT = 2000


def write_export(file: Path, turns: int, megabytes: int) -> None:
    """Tool results, which are read and not stored, make up the size."""
    random, conversations = Random(1), turns // _TURNS_A_CONVERSATION
    results_a_turn = megabytes * 10**6 // turns // _CHARACTERS_A_TOOL_RESULT

    def conversation(number: int) -> dict[str, Any]:
        messages = []
        for turn in range(_TURNS_A_CONVERSATION):
            role, sentences = ("assistant", random.randint(2, 12)) if turn % 2 else ("user", random.randint(1, 3))
            messages.append((role, " ".join(random.choices(_SENTENCES, k=sentences))))
            messages += [
                ("tool", random.randbytes(_CHARACTERS_A_TOOL_RESULT // 2).hex()) for _ in range(results_a_turn)
            ]
        mapping = {
            str(place): {
                "parent": str(place - 1) if place else None,
                "message": {
                    "author": {"role": role},
                    "create_time": 1_700_000_000 + 86_400 * number + place,
                    "content": {"content_type": "text", "parts": [words]},
                },
            }
            for place, (role, words) in enumerate(messages)
        }
        return {
            "id": str(number),
            "title": f"Chat {number}",
            "current_node": str(len(messages) - 1),
            "mapping": mapping,
        }

    with file.open("w") as output:
        for number in range(conversations):
            output.write(("," if number else "[") + json.dumps(conversation(number)))
        output.write("]")


def run_import(deployment: Deployment, turns: int, megabytes: int) -> None:
    file, scope = CACHE / "conversations.json", f"project:{uuid.uuid4().hex[:8]}"
    write_export(file, turns, megabytes)
    began = time.perf_counter()
    process = deployment.start("import", str(file), "--scope", scope, "--json")
    assert process.stdout
    report, (_, status, usage) = json.load(process.stdout), os.wait4(process.pid, 0)
    seconds = time.perf_counter() - began
    assert (status, report["turns"]) == (0, turns), report
    peak = usage.ru_maxrss * 1024 / 10**6
    print(f"{file.stat().st_size / 10**6:.0f} MB, {turns} turns: {seconds:.1f} s, {peak:.0f} MB resident at most")
    file.unlink()


if __name__ == "__main__":
    with Deployment("importing") as own:
        run_import(own, turns=2000, megabytes=500)
