"""The three texts that a question is answered from: pgrecall's, plain hybrid search's, and the labelled evidence."""

from collections.abc import Callable
from itertools import accumulate

from benchmarks.conversations import Haystack, Question
from benchmarks.deployment import Client, Deployment, embedder
from pgrecall.models.embedder import as_halfvec
from pgrecall.text.tokens import count_tokens

Context = Callable[[Haystack, Question], str]

# Reciprocal rank fusion of the best passages by cosine and by BM25, with its usual constant.
_HYBRID = """
    WITH by_cosine AS (
        SELECT group_id, position, row_number() OVER (ORDER BY embedding <#> %(vector)s::halfvec, group_id, position)
        FROM embeddings WHERE scope_id = %(scope)s ORDER BY 3 LIMIT 100
    ), by_bm25 AS (
        SELECT group_id, position, row_number() OVER (ORDER BY score DESC, group_id, position)
        FROM size_of(ARRAY[%(scope)s::integer]), weigh_words(%(query)s, NULL, ARRAY[%(scope)s::integer]),
             passages AS p, bm25(p, stems, mean_length)
        WHERE scope_id = %(scope)s AND score IS NOT NULL ORDER BY 3 LIMIT 100
    )
    SELECT session_date, group_id, position, speaker, text
    FROM (SELECT group_id, position, sum(1.0 / (60 + row_number)) AS fused
          FROM (TABLE by_cosine UNION ALL TABLE by_bm25) AS ranked GROUP BY 1, 2) AS found
    JOIN passages USING (group_id, position) WHERE scope_id = %(scope)s
    ORDER BY fused DESC, group_id, position
"""


def contexts(deployment: Deployment, client: Client, max_tokens: int) -> dict[str, Context]:
    def pgrecall(haystack: Haystack, question: Question) -> str:
        sent = {"query": question.text, "scope": haystack.scope, "asked_at": question.asked_at}
        return str(client.call("search_memory", **sent, max_tokens=max_tokens, format="text")["text"])

    def hybrid(haystack: Haystack, question: Question) -> str:
        topic = deployment.value(
            "SELECT about ->> 'topic' FROM prepare_search(NULL, %s, %s, NULL, '{}')", haystack.scope, question.text
        )
        vector = as_halfvec(embedder().embed([topic])[0])
        asked = {"scope": deployment.scope_id(haystack.scope), "query": topic, "vector": vector}
        lines = {
            (day, group, position): f"{day} {speaker}: {text.strip()}\n"
            for day, group, position, speaker, text in deployment.sql.execute(_HYBRID, asked)
        }
        spent = accumulate(map(count_tokens, lines.values()))
        fitting = (place for place, tokens in zip(lines, spent, strict=True) if tokens <= max_tokens)
        return "".join(lines[place] for place in sorted(fitting))

    def evidence(haystack: Haystack, question: Question) -> str:
        turns = sorted((turn for turn in haystack.turns() if turn["ref"] in question.turns), key=lambda t: t["at"])
        return "".join(f"{turn['at']:%Y-%m-%d} {turn['speaker']}: {turn['text']}\n" for turn in turns)

    return {"pgrecall": pgrecall, "hybrid search": hybrid, "the evidence alone": evidence}
