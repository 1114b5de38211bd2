"""What a reranker adds, and what it costs. Each question is asked of one service, with and without it."""

import time
from collections.abc import Iterable
from statistics import fmean, median, quantiles
from typing import Any, NamedTuple

from benchmarks.conversations import Haystack, Question, unanswerable
from benchmarks.deployment import Client
from benchmarks.recall.conversations import score, seats_of

Row = dict[str, object]


class _Answer(NamedTuple):
    haystack: Haystack
    question: Question
    reply: Any
    milliseconds: float


def rows(client: Client, haystacks: list[Haystack], every: int) -> list[Row]:
    """The haystacks are all of one half."""
    own = [(each, question) for each in haystacks for question in each.questions][::every]
    borrowed = [(each, question) for each in haystacks for question in unanswerable(each, haystacks)][::every]
    # In turn, so that a busy machine slows both alike.
    answers = [[_ask(client, *asked, rerank=rerank) for rerank in (False, True)] for asked in own + borrowed]
    return [
        {"questions": len(own), "reranker": label, **_summary(column[: len(own)], column[len(own) :])}
        for label, column in zip(("without", "with"), map(list, zip(*answers, strict=True)), strict=True)
    ]


def _ask(client: Client, haystack: Haystack, question: Question, *, rerank: bool) -> _Answer:
    sent = {"query": question.text, "scope": haystack.scope, "asked_at": question.asked_at, "rerank": rerank}
    began = time.perf_counter()
    # Only `explain` gives seats, and only an answerable question needs them.
    reply = client.call("search_memory", **sent, **({"explain": True, "max_tokens": 10**6} if question.turns else {}))
    milliseconds = 1000 * (time.perf_counter() - began)
    if reply["rerank"]["state"] == "failed":
        raise SystemExit(f"The reranker failed: {reply['rerank']['reason']}.")
    return _Answer(haystack, question, reply, milliseconds)


def _summary(own: list[_Answer], borrowed: list[_Answer]) -> Row:
    scores = [score(each.haystack, each.question, seats_of(each.reply)) for each in own if each.question.turns]
    times = [each.milliseconds for each in borrowed]  # These were asked with default arguments.
    return {
        **{measure: fmean(each[measure] for each in scores) for measure in ("first", "turn@5", "turn@10", "turn@50")},
        "answerable flagged": _flagged(own),
        "unanswerable flagged": _flagged(borrowed),
        "median ms": median(times),
        "p95 ms": quantiles(times, n=20)[-1],
    }


def _flagged(answers: Iterable[_Answer]) -> float:
    return 100 * fmean(not each.reply["relevance"]["relevant"] for each in answers)
