"""How the rows that a read takes grow with a chain. A chain of 30 links is compared with one of 150."""

import json
from collections import Counter
from itertools import product

import psycopg
import pytest

from pgrecall.models.embedder import as_halfvec
from pgrecall.models.local import LocalEmbedder
from tests.history.chains import LONG, SHAPES, TOPIC, UPDATES

# More than the 20 repeats and 25 versions that a reply lists.
SHORT = 30
ROWS_READ = """
    SELECT coalesce(indrelid, oid)::regclass::text, sum(pg_stat_get_xact_tuples_returned(oid))::integer
    FROM pg_class LEFT JOIN pg_index ON indexrelid = oid
    WHERE relnamespace = 'memory_private'::regnamespace AND relkind IN ('r', 'i') GROUP BY 1
"""
READS = {
    "search_memory": "SELECT * FROM memory.search(%(topic)s, %(scope)s, %(options)s, %(vector)s)",
    "search_text": "SELECT * FROM memory.search_text(%(topic)s, %(scope)s, as_of => %(as_of)s)",
    "briefing": "SELECT * FROM get_context(NULL, %(scope)s, %(options)s, 100)",
    "history": "SELECT * FROM memory.retrieve_memory(%(topic)s, scope => %(scope)s, include_history => true)",
    "read_memory": "SELECT read_memory(NULL, %(first)s, NULL, NULL, NULL, 200)",
}
# Finding a chain's head or a memory's repeats step by step would read these. Finding candidates does not.
WALKED = {"links", "memories", "entries"}


@pytest.fixture(scope="module")
def rows_read(service, chain_of):
    """By table, for the short chain and for the long one."""

    def count(read, chain, when):
        as_of = chain.as_of if when == "as_of" else None
        given = {"topic": TOPIC, "vector": vector, "scope": chain.client.scope, "first": chain.ids[0]}
        given |= {"as_of": as_of, "options": json.dumps({"as_of": as_of})}
        # Dead entries in the indexes would be counted too. A read clears them only if no older transaction is open,
        # in any database of the server.
        connection.execute(
            "VACUUM (INDEX_CLEANUP ON) timeline_cache, passages, embeddings, similar_pairs, posting_blocks"
        )
        with connection.transaction():
            assert connection.execute(READS[read], given).rowcount
            before = Counter(dict(connection.execute(ROWS_READ).fetchall()))
            connection.execute(READS[read], given)
            return Counter(dict(connection.execute(ROWS_READ).fetchall())) - before

    vector = as_halfvec(LocalEmbedder("Xenova/all-MiniLM-L6-v2").embed([TOPIC])[0])
    url = service.deployment.url
    with psycopg.connect(url, autocommit=True, options="-c search_path=memory_private,public") as connection:
        yield lambda shape, read, when: [count(read, chain_of(shape, length), when) for length in (SHORT, LONG)]


def growing(short, long):
    """The tables that gave a row more for every other link, or worse."""
    return {table for table, more in (long - short).items() if more >= (LONG - SHORT) / 2}


@pytest.mark.parametrize("search", ["search_memory", "search_text"])
@pytest.mark.parametrize(("shape", "when"), [*product(SHAPES, ["now"]), *product(UPDATES, ["as_of"])])
def test_a_search_follows_no_link(rows_read, shape, search, when):
    assert not growing(*rows_read(shape, search, when)) & WALKED


@pytest.mark.parametrize("shape", SHAPES)
def test_a_briefing_follows_no_link_and_reads_no_old_passage(rows_read, shape):
    assert not growing(*rows_read(shape, "briefing", "now")) & {*WALKED, "passages"}


def test_read_memory_goes_straight_to_the_end_of_a_chain_of_rulings(rows_read):
    assert not growing(*rows_read("replaces rulings", "read_memory", "now"))


@pytest.mark.parametrize(
    ("shape", "read", "when"),
    [
        *product(SHAPES, ["search_memory", "search_text", "briefing"], ["now", "as_of"]),
        *product(SHAPES, ["read_memory"], ["now"]),
        ("values of a fact", "history", "now"),
    ],
)
def test_no_read_is_worse_than_linear(rows_read, shape, read, when):
    short, long = rows_read(shape, read, when)
    assert long.total() / LONG <= 1.2 * short.total() / SHORT, long - short
