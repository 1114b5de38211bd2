"""A word that many passages hold: its postings fill several blocks, and a search reads only the newest."""

import random

import psycopg
import pytest
from psycopg.types.json import Jsonb

from benchmarks.weights import changed_weights
from tests.support.client import ids
from tests.support.postings import mismatched_terms

WORDS = ["kayak", "ferry", "harbour", "paddle"]


@pytest.fixture(scope="module")
def service(migrated_database):
    """Not the shared one, because weights hold for a whole database."""
    with migrated_database() as deployment, deployment.serve(embedding="none") as running:
        yield running


def test_blocks_hold_each_posting_once_whatever_comes_and_goes(service, ada, scope):
    chance, current, retired = random.Random(0), [], []

    def words():
        return " ".join(chance.choices(WORDS, k=3)) + f" n{chance.getrandbits(30)}"

    for _ in range(4):
        ada.chat("log", *(f"Sam: {words()}" for _ in range(chance.randrange(20, 150))))
        saved = ada.call("remember_many", items=[{"statement": words()} for _ in range(40)])["results"]
        current += ids(saved)
        ada.note("plan.md", "".join(f"## Part {n}\n\n{words() if n % 9 == 0 else 'kayak'}\n\n" for n in range(70)))
        chance.shuffle(current)
        ada.call("erase_memory", ids=[current.pop() for _ in range(5)])
        retired += (leaving := [current.pop() for _ in range(25)])
        ada.call("retire_memory", ids=leaving)
        current.append(back := retired.pop(0))
        ada.call("restore_memory", id=back)
        assert mismatched_terms(service.deployment, scope) == []


def test_splitting_a_very_full_block_writes_no_large_temporary_file(service, scope):
    deployment = service.deployment
    url = f"{deployment.url} options='-c temp_file_limit=10MB'"
    with deployment.serve(embedding="none", database_url=url) as limited:
        saved = limited.agent(scope).chat("log", *(f"Sam: {' '.join(WORDS)} n{n}" for n in range(2000)))
    assert saved["added"] == 2000
    assert mismatched_terms(deployment, scope) == []


@pytest.mark.parametrize(("operation", "listed"), [("search_text", "hits"), ("get_context", "memories")])
def test_the_oldest_are_found_past_the_cap(service, ada, bob, operation, listed):
    def found(query, **filters):
        return ids(ada.call(operation, query=query, **filters)[listed])

    old = bob.entry("kayak kayak", at="2020-01-01T00:00:00Z", metadata={"team": "web"})["id"]
    both, rare = (ada.entry(words)["id"] for words in ("kayak rudder", "rudder tiller"))
    ada.chat("log", *(f"Sam: kayak n{n}" for n in range(200)))
    filters = {"as_of": "2020-06-01", "where": {"team": "web"}}
    if operation == "search_text":
        filters |= {"until": "2020-06-01", "writer": bob.name}
    with (
        changed_weights(service.deployment.url, {"scan_budget": 30, "keyword_scan_budget": 30}),
    ):
        assert old not in found("kayak")
        assert ada.call(operation, query="kayak rudder")["relevance"]["message"].endswith("may be missed: kayak.")
        assert "common" not in ada.send(operation, query="rudder").text
        assert found("kayak rudder")[:2] == [both, rare]
        for name, value in filters.items():
            assert found("kayak", **{name: value}) == [old]
        with changed_weights(service.deployment.url, {"prefilter_factor": 0}):
            assert found("kayak", as_of="2020-06-01") == [old]


@pytest.mark.parametrize("filters", [{"since": "2000-01-01"}, {"kinds": ["entry"]}])
def test_a_filtered_search_looks_up_no_more_passages_than_it_needs(service, ada, scope, filters):
    for day in range(7):
        ada.chat(f"log{day}", *(f"Sam: kayak n{n}" for n in range(500)))
    service.deployment.sql("ANALYZE memory_private.passages")
    search = "SELECT FROM memory_private.search_memory(NULL, %s, 'kayak', NULL, %s)"
    with (
        changed_weights(service.deployment.url, {"prefilter_factor": 1}),
        psycopg.connect(service.deployment.url) as connection,
    ):
        connection.execute(search, [scope, Jsonb(filters)])
        [(read,)] = connection.execute(
            "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'passages'"
        )
    assert read < 2000


def test_an_old_entry_that_alone_holds_both_words_is_found_behind_thousands_with_one(service, ada, scope):
    old = ada.entry("The kayak is on the ferry.", at="2020-01-01T00:00:00Z")["id"]
    for day in range(13):
        ada.chat(f"log{day}", *(f"Sam: {WORDS[n % 2]} n{n}" for n in range(480)))
    assert ids(ada.word_hits("kayak ferry"))[0] == old
    assert service.deployment.sql("SELECT id FROM memory.matches('kayak ferry', %s) LIMIT 1", [scope]) == [(old,)]


def test_each_word_of_a_very_long_query_counts_once(service, ada, scope):
    words = [f"w{n}" for n in range(70)]
    ada.call("remember_many", items=[{"statement": word} for word in words])
    matches = "SELECT coverage, closeness FROM memory.matches(%s, %s, %s)"
    rows = service.deployment.sql(matches, [" ".join(words), scope, Jsonb({"top_k": 70})])
    assert len(rows) == 70 and rows == [pytest.approx(rows[0])] * 70


def test_a_passages_words_do_not_depend_on_how_it_was_found(service, ada, scope):
    ada.chat("log", *(f"Sam: kayak n{n}" for n in range(200)), "Sam: kayak paddle", "Sam: kayak n200")
    signal = "SELECT DISTINCT words FROM memory.matches('kayak paddle', %s, %s) WHERE text ^@ 'kayak n'"
    (usual,) = service.deployment.sql(signal, [scope, Jsonb({})])
    assert usual[0] > 0
    assert service.deployment.sql(signal, [scope, Jsonb({"path_prefix": "log"})]) == [usual]
    with changed_weights(service.deployment.url, {"scan_budget": 4}):
        assert service.deployment.sql(signal, [scope, Jsonb({})]) == [usual]
