"""Speed is guarded by what a call reads, as EXPLAIN reports it for every statement inside the functions."""

import json
from collections import Counter

import psycopg
import pytest

from benchmarks.weights import changed_weights
from pgrecall.models.embedder import as_halfvec
from pgrecall.models.local import LocalEmbedder

SEARCH = "SELECT * FROM memory.search_memory(%s, %s, %s)"
NEAREST = """
    SELECT c.group_id, c.position FROM models AS m,
         read_filters(NULL, %(scope)s, jsonb_build_object('since', %(since)s::date)) AS filters,
         pool_by('meaning', 'notes', filters, %(k)s, query_vector => %(vector)s, model => m.id) AS c
"""
EXACT = """
    SELECT group_id, position FROM embeddings JOIN passages USING (scope_id, group_id, position)
    WHERE scope_id = (SELECT id FROM scopes WHERE name = %(scope)s) AND session_date >= %(since)s
    ORDER BY -(embedding <#> %(vector)s::halfvec) DESC, group_id DESC, position LIMIT %(k)s
"""
QUEUE_AGAIN = """
    INSERT INTO pending_embeddings (scope_id, model_id, group_id, position)
    SELECT scope_id, %s, group_id, position FROM passages JOIN scopes ON id = scope_id WHERE name = 'project:large'
    LIMIT 500
"""


@pytest.fixture(scope="module")
def vector():
    return as_halfvec(LocalEmbedder("Xenova/all-MiniLM-L6-v2").embed(["paddling a kayak"])[0])


@pytest.fixture
def connection(crowded):
    with psycopg.connect(
        crowded.deployment.url, autocommit=True, options="-c search_path=memory_private,public"
    ) as open_:
        yield open_


def rows_read(connection, statement, parameters):
    """By table and by index."""
    read = Counter()

    def add(node):
        rows = (node["Actual Rows"] + node.get("Rows Removed by Filter", 0)) * node["Actual Loops"]
        if node["Node Type"].endswith("Scan"):
            read.update({node[key]: rows for key in ("Relation Name", "Index Name") if key in node})
        for child in node.get("Plans", ()):
            add(child)

    connection.execute("LOAD 'auto_explain'")
    for setting in ("min_duration = 0", "analyze = on", "nested_statements = on", "format = json", "level = notice"):
        connection.execute(f"SET auto_explain.log_{setting}")
    connection.add_notice_handler(lambda notice: add(json.loads(notice.message_primary.partition("plan:")[2])["Plan"]))
    connection.execute(statement, parameters)
    return read


def graphs(read):
    return [name for name in read if name.startswith("graph_")]


def test_a_small_scope_reads_only_its_own_rows(connection, vector):
    read = rows_read(connection, SEARCH, ["kayak parcel", vector, "project:small"])
    assert graphs(read) == []
    # Its own, and again those of the passages that words or a neighbour brought.
    assert 100 <= read["embeddings"] <= 100 + 130
    assert read["posting_blocks"] <= 5 and read["passages"] < 600 and read["memories"] < 200


def test_a_large_scope_walks_its_graph_and_caps_common_terms(crowded, connection, vector):
    with changed_weights(crowded.deployment.url, {"scan_budget": 750 + 3000}):
        read = rows_read(connection, SEARCH, ["kayak parcel", vector, "project:large"])
    assert len(graphs(read)) == 1
    assert read["embeddings"] <= 130 + 130
    assert read["posting_blocks"] <= (750 + 3000) / 48 + 2 and read["passages"] < 600 and read["memories"] < 400


def test_a_rare_match_costs_no_walk_and_a_common_one_walks_the_graph(connection, vector):
    def read_with(**filters):
        return rows_read(connection, search, [json.dumps(filters), vector])

    search = "SELECT * FROM memory.search('kayak parcel', 'project:large', %s, %s)"
    save = "SELECT remember(NULL, 'project:large', %s)"
    with connection.transaction(force_rollback=True):
        connection.execute(save, [json.dumps({"statement": "kayak colour", "metadata": {"team": "web"}, **SAID})])
        for rare in ({"where": {"team": "web"}}, {"path_prefix": "daily/"}):
            read = read_with(**rare)
            assert graphs(read) == [] and 0 < read["passages"] < 50 and read["posting_blocks"] < 50
        assert len(graphs(read_with(path_prefix="chat"))) == 1


def test_a_query_that_names_dates_reads_only_those_days(connection, vector):
    dated = "SELECT * FROM memory.search_memory('kayak', %s, 'project:large', periods => '{[2025-10-01,2025-10-02)}')"
    assert 0 < rows_read(connection, dated, [vector])["passages_by_date"] <= 8 * 20


SAID = {"session_date": "2025-01-02", "passages": [{"text": "kayak colour"}]}


@pytest.mark.parametrize(
    ("operation", "sent"),
    [
        ("remember", lambda words: {"subject": "kayak", "predicate": "colour", "object": words, **SAID}),
        ("remember", lambda words: {"statement": words, **SAID}),
        ("save_conversation", lambda words: {"path": "chat", "turns": [{"speaker": "Sam", "text": words, **SAID}]}),
    ],
    ids=["a fact", "an entry", "a turn"],
)
def test_a_write_reads_a_handful_of_rows_however_large_its_scope(connection, operation, sent):
    write = f"SELECT {operation}(NULL, 'project:other-0', %s)"
    with connection.transaction(force_rollback=True):
        connection.execute(write, [json.dumps(sent("red"))])
        assert 0 < max(rows_read(connection, write, [json.dumps(sent("blue"))]).values()) < 40


def test_a_briefing_reads_nothing_superseded_or_expired(connection):
    """The scope has 61 facts, with 300 values between them."""
    expired = {"statement": "kayak colour", "at": "2025-01-02", "expires_at": "2025-01-03", **SAID}
    with connection.transaction(force_rollback=True):
        connection.execute("SELECT remember(NULL, 'project:other-0', %s)", [json.dumps(expired)])
        read = rows_read(connection, "SELECT * FROM get_context(NULL, 'project:other-0', '{}', %s)", [100])
    assert read["timeline_cache_latest"] == 61 and "memories_by_date" not in +read


def test_a_listing_reads_only_its_page(connection):
    read = rows_read(connection, "SELECT * FROM list_memories(NULL, 'project:other-0', '{}', false, NULL, %s)", [5])
    assert 0 < read["timeline_cache_listed"] <= 10 and read["timeline_cache"] < 60, read


def test_a_briefing_reads_only_the_latest_sessions(connection):
    """The scope has 300, of 20 turns each."""
    read = rows_read(connection, "SELECT * FROM get_context(NULL, 'project:large', '{}', %s)", [100])
    assert 0 < read["passages_latest"] <= 60 and read["passages"] < 500


@pytest.mark.parametrize("call", ["memory_status(NULL, %s, '', 50)", "get_overview(NULL, %s, 30, 0, 10)"])
def test_counting_reads_no_memory_and_no_job(connection, call):
    """Of a large scope, while hundreds of its passages await a new model."""
    with connection.transaction(force_rollback=True):
        model = connection.execute("SELECT add_model('{}', '{1}', 0, 1, false)").fetchone()[0]
        connection.execute(QUEUE_AGAIN, [model])
        connection.execute("UPDATE models SET state = 'building' WHERE id = %s", [model])
        read = rows_read(connection, f"SELECT {call}", ["project:large"])
    assert 0 < max(read.values()) < 20, read


def test_plans_made_on_empty_tables_still_look_up_by_key(deployment):
    deployment.run("status")
    fill = f"""SELECT remember(NULL, 'global', '{json.dumps(SAID)}' || jsonb_build_object('statement', random()::text))
               FROM generate_series(1, %s)"""
    embed = "SELECT finish_embeddings(array_agg(id), array_agg('[1]'::halfvec)) FROM claim_embeddings(1, 2, '1 hour')"
    with psycopg.connect(deployment.url, options="-c search_path=memory_private,public") as connection:
        for statement, parameters in ((fill, [1]), (embed, None), (fill, [200])):
            connection.execute(statement, parameters)
        assert 0 < rows_read(connection, embed, None)["passages"] < 20


@pytest.mark.parametrize("analysed", [False, True])
def test_no_call_reads_the_jobs_that_wait_for_a_judge(deployment, analysed):
    """With no chat model they wait for ever, one for each pair."""
    deployment.run("remember", "The kayak is red.", embedding="none")
    waiting = """INSERT INTO jobs (scope_id, kind, memory_id, other_id)
                 SELECT id, 'judge', n, n - 1 FROM scopes, generate_series(1000, 4000) AS n"""
    calls = f"""
        SELECT remember(NULL, 'global', '{json.dumps(SAID)}' || jsonb_build_object('statement', random()::text));
        SELECT claim_comparisons(0, NULL, true), claim_text_batch(0), memory_status(NULL, 'global', '', 50);
        SELECT * FROM memory.scopes;
        SELECT erase_memory(NULL, max(public_id), false, NULL) FROM memories WHERE erased_at IS NULL
    """
    with psycopg.connect(deployment.url, options="-c search_path=memory_private,public") as connection:
        for statement in [calls] * 6 + [waiting] + ["ANALYZE jobs"] * analysed:
            connection.execute(statement)
        assert 0 < rows_read(connection, calls, None)["jobs"] < 30


@pytest.mark.parametrize("k", [50, 200])
def test_a_small_scope_beside_large_ones_gets_full_pages_of_the_true_nearest(crowded, connection, vector, k):
    asked = {"vector": vector, "scope": "project:small", "since": "2000-01-01", "k": k}
    assert connection.execute(NEAREST, asked).fetchall() == connection.execute(EXACT, asked).fetchall()
    hits = crowded.agent("project:small").hits("paddling a boat", top_k=k, explain=True, include_weak=True)
    assert sum(turn["matched"] for hit in hits for turn in hit["turns"]) == min(k, 100)


@pytest.mark.parametrize("since", ["2000-01-01", "2025-09-28", "2025-10-26"], ids=["all", "a tenth", "forty rows"])
def test_a_graph_finds_the_nearest_through_a_filter(connection, vector, since):
    asked = {"vector": vector, "scope": "project:large", "since": since, "k": 100}
    found, exact = connection.execute(NEAREST, asked).fetchall(), connection.execute(EXACT, asked).fetchall()
    assert len(found) == len(exact)
    assert len(set(found) & set(exact)) >= 0.97 * len(exact)


def test_a_filter_that_passes_many_finds_what_no_filter_does(crowded):
    reader = crowded.agent("project:large")
    (best,) = reader.hits("kayak parcel p4000", top_k=1, path_prefix="chat", where={"team": {"$ne": "web"}})
    assert "kayak parcel p4000" in best["text"]


def test_old_passages_are_found_past_a_common_terms_cap(crowded):
    reader = crowded.agent("project:large")
    best = max(reader.hits("parcel p7", explain=True), key=lambda hit: hit["score"])
    assert "parcel p7\n" in best["text"] and best["scoreParts"]["coverage"] > 1.1
    assert "keyword" in reader.hits("parcel", until="2025-01-01")[0]["reason"]


def test_a_new_vector_is_found_at_once_and_leaves_the_graph_when_erased(crowded):
    writer = crowded.agent("project:large", writes=["project:large"], erase=True)
    saved = writer.entry("The zeppelin leaves at noon.")
    assert writer.hits("airship departure time", top_k=1)[0]["id"] == saved["id"]
    writer.call("erase_memory", id=saved["id"])
    assert "zeppelin" not in writer.send("search_memory", query="airship departure time").text
