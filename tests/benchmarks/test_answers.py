"""`make bench-answers`, on made-up data and a model on loopback."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.support.fake_chat import completion, fake_chat

SAID = "I keep my kayak in Bergen."
LOCOMO = {
    "conversation": {
        "speaker_a": "Mira",
        "speaker_b": "Sam",
        "session_1_date_time": "1:00 pm on 4 May, 2025",
        "session_1": [{"speaker": "Mira", "dia_id": "D1:1", "text": SAID}],
    },
    "qa": [
        {"question": "Where is the kayak?", "answer": "Bergen", "evidence": ["D1:1"], "category": 4},
        {"question": "Whose is the kayak?", "answer": "Mira", "evidence": ["D1:1"], "category": 1},
    ],
}
BEAM_CHAT = [{"turns": [[{"role": "user", "id": 0, "time_anchor": "May-04-2025", "content": f"{SAID} ->-> 1,1"}]]}]
BEAM_QUESTIONS = {
    "summarization": [{"question": "Sum up my kayak.", "source_chat_ids": [0], "rubric": ["Bergen", "a red hull"]}]
}


def honest(request):
    """The reader repeats what it is given, and the judge looks in that for what was expected."""
    if request.body["model"] == "reader":
        return completion(request.body["messages"][-1]["content"])
    return completion("I looked.\n" + ("Yes." if request.data["expected"] in request.data["answer"] else "no"))


def flaky(request):
    asked = request.body["messages"][-1]["content"]
    if request.body["model"] == "reader":
        return (400, "{}") if "Whose" in asked else honest(request)
    return completion("yes, or perhaps no") if "red hull" in asked else honest(request)


def totals(output):
    """Accuracy and failures, for each set and system in turn."""
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in output.splitlines() if "| all (" in line]
    assert all(int(tokens) > 0 for *_, tokens, _ in rows)
    return [(float(accuracy), int(failed)) for *_, accuracy, _, failed in rows]


def test_failures_count_as_wrong_and_a_second_run_asks_only_those_again(tmp_path, forked_starts):
    for name, content in {
        "locomo.json": [LOCOMO],
        "beam/1/chat.json": BEAM_CHAT,
        "beam/1/probing_questions/probing_questions.json": BEAM_QUESTIONS,
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(json.dumps(content))

    with fake_chat() as chat:

        def run(answer):
            chat.requests, chat.answer = [], answer
            data = ["--locomo", tmp_path / "locomo.json", "--beam", tmp_path / "beam"]
            models = {"READER_URL": chat.url, "READER_MODEL": "reader", "READER_KEY": "k", "JUDGE_URL": chat.url}
            return subprocess.run(
                [sys.executable, "-m", "benchmarks.answers", *data, "--judge-model", "judge"],
                env=os.environ | models | {"JUDGE_KEY": "", "BENCH_CACHE": str(tmp_path / "cache")},
                cwd=Path(__file__).parents[2],
                capture_output=True,
                text=True,
            )

        first = run(flaky)
        assert totals(first.stdout) == [(50, 1)] * 3 + [(0, 1)] * 3, first.stderr
        assert first.returncode == 1
        assert "reader answered 400 (3); judge gave no verdict (3)" in first.stderr
        assert {request.authorization for request in chat.requests} == {"Bearer k"}
        assert not any("->->" in str(request.body) for request in chat.requests)

        second = run(honest)
        assert totals(second.stdout) == [(100, 0)] * 3 + [(50, 0)] * 3, second.stderr
        assert second.returncode == 0
        assert all("Whose" in str(request.body) or "red hull" in str(request.body) for request in chat.requests)
