"""Measures how often a chat model answers rightly from what is recalled. README.md has the method."""

import argparse
import os
import sys
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import fmean

from benchmarks.answers.chat import Chat
from benchmarks.answers.contexts import contexts
from benchmarks.answers.grading import Grade, graded
from benchmarks.conversations import Haystack, Question, beam, locomo, longmemeval, save_missing
from benchmarks.deployment import Deployment
from benchmarks.tables import print_table


def main() -> None:
    options = _options()
    reader = Chat(options.reader_url, options.reader_model, options.reader_key, options.temperature)
    judge = Chat(
        options.judge_url or options.reader_url,
        options.judge_model or options.reader_model,
        # The reader's key goes to no other server.
        options.judge_key or (options.reader_key if options.judge_url in (None, options.reader_url) else None),
        options.temperature,
    )
    sets = {
        name: [(haystack, question) for haystack in read(file) for question in haystack.questions][:: options.every]
        for name, read, file in (
            ("LoCoMo", locomo, options.locomo),
            ("LongMemEval", partial(longmemeval, with_unanswerable=True), options.longmemeval),
            ("BEAM", partial(beam, with_unanswerable=True), options.beam),
        )
        if file
    }
    failures = Counter[str]()
    for name, recalled in _recall(sets, options.max_tokens).items():
        questions, rows = [question for _, question in sets[name]], []
        for system, texts in recalled.items():
            with ThreadPoolExecutor(options.at_once) as pool:
                grades = list(pool.map(partial(graded, reader, judge, by_rubric=name == "BEAM"), questions, texts))
            rows += _rows(system, questions, grades)
            failures.update(grade.failure for grade in grades if grade.failure)
        print_table(f"{name}, read by {reader.model} and judged by {judge.model}", rows)
    if failures:
        causes = "; ".join(f"{cause} ({count})" for cause, count in failures.most_common())
        sys.exit(f"These failed, and count as wrong: {causes}. Run it again to retry only those.")


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locomo", type=Path, help="locomo10.json")
    parser.add_argument("--longmemeval", type=Path, help="LongMemEval-S questions, as .json or .json.gz")
    parser.add_argument("--beam", type=Path, help="a folder of BEAM's numbered chats")
    for role in ("reader", "judge"):
        for setting in ("url", "model", "key"):
            variable = f"{role}_{setting}".upper()
            parser.add_argument(f"--{role}-{setting}", default=os.environ.get(variable) or None, help=f"or {variable}")
    parser.add_argument("--temperature", type=float, help="for both models; the server's own if left out")
    parser.add_argument("--max-tokens", type=int, default=2000, help="of memory for each question")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="ask one in N questions")
    parser.add_argument("--at-once", type=int, default=4, metavar="N", help="requests to the models at a time")
    options = parser.parse_args()
    if not (options.locomo or options.longmemeval or options.beam):
        parser.error("give at least one of --locomo, --longmemeval and --beam")
    if not (options.reader_url and options.reader_model):
        parser.error("give --reader-url and --reader-model, or READER_URL and READER_MODEL")
    if min(options.max_tokens, options.every, options.at_once) < 1:
        parser.error("--max-tokens, --every and --at-once must be at least 1")
    return options


def _recall(sets: dict[str, list[tuple[Haystack, Question]]], max_tokens: int) -> dict[str, dict[str, list[str]]]:
    """What the reader is given for each question, by set and system."""
    with Deployment("recall") as deployment:
        with deployment.serve(embedding="none") as client:
            save_missing(deployment, client, {each.scope: each for own in sets.values() for each, _ in own}.values())
        deployment.embed_pending()
        # A reply says so while comparisons wait, and a text that changed between runs would be read again.
        deployment.drop_comparisons()
        deployment.sql.execute("VACUUM ANALYZE")
        with deployment.serve() as client:
            systems = contexts(deployment, client, max_tokens)
            return {
                name: {system: [context(*each) for each in asked] for system, context in systems.items()}
                for name, asked in sets.items()
            }


def _rows(system: str, questions: list[Question], grades: list[Grade]) -> list[dict[str, object]]:
    groups = defaultdict(list)
    for question, grade in zip(questions, grades, strict=True):
        for group in ("all", question.category):
            groups[group].append(grade)
    return [
        {
            "": system,
            "questions": f"{group} ({len(own)})",
            "accuracy": 100 * fmean(grade.score for grade in own),
            "tokens": round(fmean(grade.tokens for grade in own)),
            "failed": sum(grade.failure is not None for grade in own),
        }
        for group, own in groups.items()
    ]


main()
