"""Builds the scopes that are timed. What exists from an earlier run is kept."""

import random
import time
from itertools import chain, islice

import numpy as np
from psycopg.types.json import Jsonb

from benchmarks.conversations import Haystack
from benchmarks.deployment import Client, Deployment, embed_with_noise
from pgrecall.models.embedder import as_halfvec
from pgrecall.text.passages import split_text

SIZES = {1_000: "project:1k", 10_000: "project:10k", 100_000: "project:100k"}
MILLION, SMALL = "project:1m", "project:200"
FACTS = {1_000: "project:facts-1k", 100_000: "project:facts-100k"}
VALUES_A_FACT = 10
PREDICATES = ("owner", "region", "language", "database", "status")
NEIGHBOURS = 5_000

_VALUES = ("Priya", "Tomas", "Amara", "Dublin", "Oslo", "Go", "Rust", "Postgres", "Redis", "Kafka", "stable", "paused")
_REMEMBER = "SELECT remember('bench', %s, %s)"


def sized_scopes(deployment: Deployment) -> dict[int, str]:
    """Those that have been built."""
    return {size: scope for size, scope in (SIZES | {1_000_000: MILLION}).items() if deployment.scope_id(scope)}


def fill(client: Client, deployment: Deployment, scope: str, size: int, haystacks: list[Haystack]) -> None:
    """Saves whole sessions, LoCoMo's first, until the scope has `size` passages."""
    if _passages(deployment, scope) >= size:
        return
    left = size
    for haystack in haystacks:
        for path, turns in haystack.sessions.items():
            if left > 0 and turns:
                client.call("save_conversation", scope=scope, path=f"{haystack.scope}/{path}", turns=turns)
                left -= sum(len(split_text(turn["text"])) for turn in turns)


def fill_neighbours(client: Client, deployment: Deployment, haystacks: list[Haystack]) -> None:
    turns = list(islice(chain.from_iterable(haystack.turns() for haystack in haystacks), 1000))
    for number in range(NEIGHBOURS):
        if not deployment.scope_id(scope := f"project:neighbour-{number}"):
            own = [{**turn, "ref": None} for turn in turns[number % 990 :][:4]]
            client.call("save_conversation", scope=scope, path="chat", turns=own)


def subjects(size: int, haystacks: list[Haystack]) -> list[str]:
    words = sorted(
        {word for turn in haystacks[0].turns() for word in turn["text"].split() if word.isalpha() and len(word) > 5}
    )
    chance = random.Random(0)
    return [" ".join(chance.sample(words, 2)).lower() for _ in range(size // VALUES_A_FACT // len(PREDICATES))]


def fill_facts(deployment: Deployment, scope: str, names: list[str]) -> None:
    """Ten values for each fact, so that nine in ten of any vector's neighbours are superseded."""
    if deployment.scope_id(scope):
        return
    chance = random.Random(0)
    for name in names:
        with deployment.sql.transaction():
            for predicate in PREDICATES:
                for month, value in enumerate(chance.sample(_VALUES, VALUES_A_FACT), 1):
                    day, passages = f"2025-{month:02}-01", [{"text": f"{name} {predicate}: {value}"}]
                    fact = {"subject": name, "predicate": predicate, "object": value, "passages": passages}
                    deployment.sql.execute(_REMEMBER, [scope, Jsonb({**fact, "at": day, "session_date": day})])
    # Each value gets the real vector of its subject and predicate, plus noise.
    embed_with_noise(deployment, lambda text: text.partition(":")[0])


def fill_million(deployment: Deployment) -> None:
    """Ten copies of what search reads of the 100,000, with noise on the vectors."""
    if deployment.scope_id(MILLION):
        return
    noise = np.random.default_rng(0).normal(scale=0.02, size=(4096, 384))
    with deployment.sql.transaction():
        deployment.sql.execute("SET LOCAL work_mem = '1GB'")
        deployment.sql.execute("SET LOCAL session_replication_role = replica")  # Skips foreign key checks.
        deployment.sql.execute("CREATE TEMPORARY TABLE noise (id integer PRIMARY KEY, vector halfvec) ON COMMIT DROP")
        deployment.sql.cursor().executemany(
            "INSERT INTO noise VALUES (%s, %s)", list(enumerate(map(as_halfvec, noise)))
        )
        for statement in _COPIES:
            deployment.sql.execute(statement, {"source": deployment.scope_id(SIZES[100_000]), "name": MILLION})


def wait_for_jobs(deployment: Deployment) -> None:
    while deployment.value("SELECT EXISTS (SELECT FROM jobs)"):
        time.sleep(0.5)


def link_vectors(deployment: Deployment) -> None:
    """Fills the graphs as a service does, with autovacuum at work, so that the disk is as a service leaves it."""
    while deployment.value("SELECT start_graph()") or deployment.value("SELECT link_vectors(100)"):
        pass
    deployment.sql.execute("VACUUM ANALYZE")


def build_graphs(deployment: Deployment) -> None:
    """Builds in bulk the very indexes that a service would fill row by row, which for a million takes hours."""
    for graph in deployment.sql.execute(_LARGE_PARTITIONS).fetchall():
        with deployment.sql.transaction():
            deployment.sql.execute("SET LOCAL maintenance_work_mem = '3GB'")
            deployment.sql.execute(_LINK_ALL, graph)
            deployment.sql.execute(deployment.value(_NEW_GRAPH, *graph))
    deployment.sql.execute("VACUUM ANALYZE")


def _passages(deployment: Deployment, scope: str) -> int:
    return int(deployment.value("SELECT passage_count FROM scopes WHERE name = %s", scope) or 0)


_LARGE_PARTITIONS = """
    SELECT scope_id, model_id, partition FROM embeddings GROUP BY 1, 2, 3 HAVING count(*) > 5000
    EXCEPT SELECT * FROM graphs
"""
_LINK_ALL = "UPDATE embeddings SET linked = true WHERE (scope_id, model_id, partition) = (%s, %s, %s) AND NOT linked"
_NEW_GRAPH = "INSERT INTO graphs VALUES (%s, %s, %s) RETURNING graph_definition(graphs)"
# Each copy's ids are shifted by a billion.
_EACH_COPY = "generate_series(0, 9e9::bigint, 1e9::bigint) AS shift WHERE scope_id = %(source)s"
_TARGET = "(SELECT id FROM scopes WHERE name = %(name)s)"
_COPIES = (
    """INSERT INTO scopes (name, passage_count, term_count)
       SELECT %(name)s, 10 * passage_count, 10 * term_count FROM scopes WHERE id = %(source)s""",
    f"""INSERT INTO vocabulary
        SELECT {_TARGET}, 10 * document_frequency, term FROM vocabulary WHERE scope_id = %(source)s""",
    f"""INSERT INTO memories (scope_id, id, public_id, kind, series_id, writer_id, at, saved_at, session_date)
        SELECT {_TARGET}, id + shift, new_public_id(), kind, series_id + shift, writer_id, at, saved_at, session_date
        FROM memories, {_EACH_COPY} ORDER BY 2""",
    f"INSERT INTO paths SELECT {_TARGET}, series_id + shift, path || shift, kind, title FROM paths, {_EACH_COPY}",
    f"""INSERT INTO passages (scope_id, group_id, position, memory_id, valid_from, holds, kind, partition, writer_id,
            session_date, is_first, is_last, has_question, length, speaker, refers_to, dates, text, terms, frequencies,
            voice, has_name)
        SELECT {_TARGET}, group_id + shift, position, memory_id + shift, valid_from, holds, kind, partition,
            writer_id,
            session_date, is_first, is_last, has_question, length, speaker, refers_to, dates, text, terms, frequencies,
            voice, has_name
        FROM passages, {_EACH_COPY} ORDER BY 2, 3""",
    f"""INSERT INTO posting_blocks
        SELECT {_TARGET}, partition, first_group + shift, first_position, term,
            ARRAY(SELECT unnest(group_ids) + shift), positions, frequencies, lengths, are_turns
        FROM posting_blocks, {_EACH_COPY} ORDER BY 5, 3, 4""",
    f"""INSERT INTO embeddings (scope_id, model_id, group_id, position, partition, linked, embedding)
        SELECT {_TARGET}, model_id, group_id + shift, position, partition, true, l2_normalize(embedding + (
            SELECT vector FROM noise WHERE id = hashtext(concat(group_id + shift, ' ', position)) & 4095))
        FROM embeddings, {_EACH_COPY}""",
)
