"""Recall and the verdict on a set of conversations, for pgrecall and for what it is compared with."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from statistics import fmean
from typing import Any

from benchmarks.conversations import Haystack, Question, unanswerable
from benchmarks.deployment import Client, Deployment, Mem0, embedder
from pgrecall.models.embedder import as_halfvec
from pgrecall.text.passages import split_text
from pgrecall.text.tokens import count_tokens

Scores = dict[str, float]
System = Callable[[Haystack, Question], Scores]

_VECTORS_ALONE = """
    SELECT ref FROM (SELECT * FROM embeddings WHERE scope_id = %s ORDER BY embedding <#> %s::halfvec LIMIT 50) AS e
    JOIN passages AS p USING (scope_id, group_id, position)
    JOIN turns AS t ON (t.scope_id, t.id) = (p.scope_id, p.memory_id)
    ORDER BY embedding <#> %s::halfvec
"""
_TOPIC = "SELECT about ->> 'topic' FROM prepare_search(NULL, %s, %s, NULL, '{}')"
_BM25_ALONE = """
    SELECT t.ref FROM memory.search_text(%s, %s, 50) AS line
    JOIN memories AS m ON m.public_id = line.id JOIN turns AS t ON (t.scope_id, t.id) = (m.scope_id, m.id)
    ORDER BY line.seat
"""


def score(haystack: Haystack, question: Question, seats: Iterable[tuple[int, str]]) -> Scores:
    """`seats` pairs each match's place with its turn. Every passage of a long turn takes a place."""
    seats = sorted(seats)
    path_of = {turn["ref"]: path for path, turns in haystack.sessions.items() for turn in turns}
    best_sessions = set(list(dict.fromkeys(path_of[ref] for _, ref in seats))[:5])
    turn_recall = {
        f"turn@{k}": 100 * len(question.turns & {ref for seat, ref in seats if seat <= k}) / len(question.turns)
        for k in (5, 10, 20, 50)
        if question.turns
    }
    any_at_5, all_at_5 = bool(question.sessions & best_sessions), question.sessions <= best_sessions
    first = {"first": 100.0 * any(ref in question.turns for _, ref in seats[:1])} if question.turns else {}
    return {**first, **turn_recall, "any@5": 100.0 * any_at_5, "all@5": 100.0 * all_at_5}


def seats_of(reply: Any) -> list[tuple[int, str]]:
    return [(turn["seat"], turn["ref"]) for hit in reply["hits"] for turn in hit["turns"] if turn["matched"]]


def pgrecall(client: Client, *, replies: bool) -> System:
    def measure(haystack: Haystack, question: Question) -> Scores:
        sent = {"query": question.text, "scope": haystack.scope, "asked_at": question.asked_at}
        reply = client.call("search_memory", **sent, explain=True, max_tokens=10**6)
        scores = score(haystack, question, seats_of(reply)) | {"flagged": 100.0 * (not reply["relevance"]["relevant"])}
        if replies:
            scores["tokens"] = count_tokens(client.post("search_memory", **sent).decode())
        if replies and question.turns:
            shown = "\n".join(hit["text"] for hit in client.call("search_memory", **sent, max_tokens=2000)["hits"])
            evidence = [turn["text"] for turn in haystack.turns() if turn["ref"] in question.turns]
            found = [any(piece.strip() in shown for piece in split_text(text)) for text in evidence]
            scores["in 2,000 tokens"] = 100 * sum(found) / len(question.turns)
        return scores

    return measure


def baselines(deployment: Deployment) -> dict[str, System]:
    def by_sql(haystack: Haystack, question: Question, statement: Any, *parameters: object) -> Scores:
        return score(
            haystack, question, enumerate((ref for (ref,) in deployment.sql.execute(statement, parameters)), 1)
        )

    def vectors(haystack: Haystack, question: Question) -> Scores:
        # Turns are embedded without their speakers' names, so it is only fair that the query is too.
        topic = deployment.value(_TOPIC, haystack.scope, question.text)
        vector = as_halfvec(embedder().embed([topic])[0])
        return by_sql(haystack, question, _VECTORS_ALONE, deployment.scope_id(haystack.scope), vector, vector)

    def bm25(haystack: Haystack, question: Question) -> Scores:
        return by_sql(haystack, question, _BM25_ALONE, question.text.replace('"', " "), haystack.scope)

    return {"vectors alone": vectors, "BM25 alone": bm25}


def mem0(peer: Mem0, haystacks: list[Haystack]) -> System:
    for haystack in haystacks:
        turns = [{key: turn[key] for key in ("ref", "speaker", "text")} for turn in haystack.turns()]
        peer.ask("add", scope=haystack.scope, turns=turns[peer.ask("count", scope=haystack.scope)["count"] :])

    def measure(haystack: Haystack, question: Question) -> Scores:
        refs = peer.ask("search", scope=haystack.scope, query=question.text, top_k=50)["refs"]
        return score(haystack, question, enumerate(refs, 1))

    return measure


def rows(name: str, system: System, haystacks: list[Haystack], *, by_category: bool) -> list[dict[str, object]]:
    groups: dict[str, list[Scores]] = defaultdict(list, {"all": [], "tuning": [], "held out": []})
    for haystack in haystacks:
        for question in haystack.questions:
            scores = system(haystack, question)
            for group in ("all", _half(haystack), *([question.category] if by_category else [])):
                groups[group].append(scores)
    return [{"": name, "questions": f"{group} ({len(own)})", **_means(own)} for group, own in groups.items() if own]


def verdict_rows(client: Client, haystacks: list[Haystack]) -> list[dict[str, object]]:
    flags = defaultdict(list)
    for haystack in haystacks:
        for question in unanswerable(haystack, [peer for peer in haystacks if peer.held_out == haystack.held_out]):
            reply = client.call("search_memory", query=question.text, scope=haystack.scope, asked_at=question.asked_at)
            for group in ("all", _half(haystack)):
                flags[group].append(100.0 * (not reply["relevance"]["relevant"]))
    return [{"questions": f"{group} ({len(own)})", "flagged": fmean(own)} for group, own in flags.items()]


def _half(haystack: Haystack) -> str:
    return "held out" if haystack.held_out else "tuning"


def _means(scored: list[Scores]) -> Scores:
    measures = dict.fromkeys(measure for scores in scored for measure in scores)
    return {measure: fmean(scores[measure] for scores in scored if measure in scores) for measure in measures}
