"""The rows of the tables, each summed over several replays."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import median

from benchmarks.currency.checks import CHECKS, unchanged_is_best
from benchmarks.currency.replay import Answer, Replay

Replays = Sequence[Replay]


def with_nobody_ruling(replays: Replays) -> dict[str, str]:
    return {row: _share(case.right for replay in replays for case in check(replay)) for row, check in CHECKS.items()}


def of_scenarios(plain: Replays, ruled: Replays, imported: Replays) -> dict[str, str]:
    stale = [answer for answer in _on_changes(plain) if answer.best in answer.question.stale]
    right = [answer for replay in plain for answer in replay.answers if _is_right(answer)]
    writes = sum(len(replay.history.writes) for replay in plain)
    return {
        "the outdated memory is offered in `similar`": outdated_offered(plain),
        "nothing is offered for a write with no earlier relative": _share(
            not replay.offered[key] for replay in plain for key in replay.history.without_earlier_relative()
        ),
        "the best hit is stale and unmarked": stale_and_unmarked(plain),
        "the best hit is current, after right rulings": _share(map(_is_right, _on_changes(ruled))),
        "the best hit is current, with no rulings": _share(map(_is_right, _on_changes(plain))),
        "the older or old memory is still the best hit, after right rulings": _unchanged_right(ruled),
        "a stale best hit's `newer` is of its own chain": _share(
            answer.newer in answer.question.current + answer.question.stale for answer in stale if answer.newer
        ),
        "a right best hit has a needless `newer`": _share(answer.newer is not None for answer in right),
        "open pairs for each 100 writes": f"{100 * sum(replay.open_pairs() for replay in plain) / writes:.0f}",
        "the best hit is stale and unmarked, after a shuffled import": stale_and_unmarked(imported),
    }


def of_replies(replays: Replays) -> dict[str, str]:
    replies = [reply for replay in replays for reply in replay.replies()]
    answerable = [reply for reply in replies if reply.answerable]
    return {
        "hits in the median reply": f"{median(reply.hits for reply in replies):g}",
        "tokens in the median reply, as text": f"{median(reply.text_tokens for reply in replies):g}",
        "the reply holds the answer": _share(reply.holds_answer for reply in answerable),
        "answerable, and flagged": _share(not reply.relevant for reply in answerable),
        "unanswerable, and flagged": _share(not reply.relevant for reply in replies if not reply.answerable),
    }


def outdated_offered(replays: Replays) -> str:
    """A fact that the write superseded by its subject and predicate needs no offer, and counts."""
    return _share(
        any(offer.key == older for offer in replay.offered[newer]) or replay.closed.get(newer) == older
        for replay in replays
        for chain in replay.history.updates
        for older, newer in pairwise(chain)
    )


def stale_and_unmarked(replays: Replays) -> str:
    return _share(answer.best in answer.question.stale and not answer.newer for answer in _on_changes(replays))


def _unchanged_right(replays: Replays) -> str:
    return _share(case.right for replay in replays for case in unchanged_is_best(replay))


def _on_changes(replays: Replays) -> list[Answer]:
    return [answer for replay in replays for answer in replay.answers if answer.question.stale]


def _is_right(answer: Answer) -> bool:
    return answer.best in answer.question.current


def _share(outcomes: Iterable[bool]) -> str:
    counted = list(outcomes)
    return f"{sum(counted) / len(counted):.0%} ({sum(counted)} of {len(counted)})" if counted else "no cases"
