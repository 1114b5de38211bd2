"""The published functions, called as an analyst."""

import psycopg
import pytest
from psycopg.types.json import Jsonb

from pgrecall.models.local import LocalEmbedder
from tests.support.client import ids

QUESTION = "what did the pet destroy"


@pytest.fixture(scope="module")
def vector():
    return LocalEmbedder("Xenova/all-MiniLM-L6-v2").embed([QUESTION])[0]


def hit_ids(analyst, call, parameters=None):
    best_lines = f"SELECT DISTINCT ON (hit) id FROM memory.{call} ORDER BY hit, score DESC NULLS LAST"
    return [id_ for (id_,) in analyst.sql(best_lines, parameters)]


def test_words_find_what_the_api_finds(analyst, writers):
    assert (
        hit_ids(analyst, "search_text('ferry kayak', 'project:acme')") == ids(writers[0].word_hits("ferry kayak")) != []
    )


def test_a_query_with_its_vector_finds_what_the_api_finds(analyst, writers, vector):
    found = hit_ids(analyst, "search_memory(%s, %s, 'project:acme')", [QUESTION, str(vector.tolist())])
    assert found == ids(writers[0].hits(QUESTION))


@pytest.mark.parametrize("length", [1, 0.01, 30])
def test_a_vector_alone_searches_by_meaning_whatever_its_length(analyst, story, vector, length):
    best = "SELECT id, similarity FROM memory.search_memory(NULL, %s, '*', top_k => 2, ranked_by => 'score')"
    rows = analyst.sql(best, [str((vector * length).tolist())])
    assert {id_ for id_, _ in rows} == {story["puppy"], story["dog"]}
    assert all(0.2 < similarity < 0.8 for _, similarity in rows)


def test_search_leaves_out_weak_matches_unless_asked_as_the_api_does(analyst, writers, vector):
    def found(include_weak):
        arguments = [QUESTION, Jsonb({"include_weak": include_weak}), str(vector.tolist())]
        hits = hit_ids(analyst, "search(%s, 'project:acme', %s, %s)", arguments)
        assert hits == ids(writers[0].hits(QUESTION, include_weak=include_weak))
        return set(hits)

    assert found(include_weak=False) < found(include_weak=True)


def test_more_like_fills_top_k_however_weak_the_others_are(analyst, story):
    assert len(analyst.sql("SELECT id FROM memory.more_like(%s, top_k => 7)", [story["puppy"]])) == 7


def test_more_like_finds_a_memory_that_shares_no_word(analyst, story):
    lines = analyst.sql("SELECT hit, id FROM memory.more_like(%s, top_k => 3)", [story["puppy"]])
    assert (lines[0], len(lines)) == ((1, story["dog"]), 3)


@pytest.mark.parametrize("name", ["chat", "turn", "garage", "shed", "plan", "monday"])
def test_more_like_takes_any_kind_and_leaves_it_out(analyst, story, name):
    lines = analyst.sql("SELECT id, note_id FROM memory.more_like(%s, top_k => 4)", [story[name]])
    assert len(lines) == 4 and not any(story[name] in line for line in lines)


def test_more_like_goes_by_words_where_there_is_no_vector(deployment):
    with deployment.serve(embedding="none") as service:
        ada = service.agent()
        red, _, blue = (ada.entry(words)["id"] for words in ("Red kayak.", "Tea.", "Blue kayak."))
    assert deployment.sql("SELECT id FROM memory.more_like(%s)", [red]) == [(blue,)]
    with pytest.raises(psycopg.Error, match="no embedding model is serving"):
        deployment.sql("SELECT * FROM memory.search_memory('kayak', '[1,0]')")


def test_matches_are_the_apis_ranking_with_a_column_for_each_signal(analyst, writers, vector):
    rows = analyst.sql(
        """SELECT id, score, (words + meaning + neighbours + session + coverage + dates) * speaker_factor * turn_factor
           FROM memory.matches(%s, 'project:acme', query_vector => %s) WHERE NOT historical ORDER BY rank""",
        [QUESTION, str(vector.tolist())],
    )
    assert all(score == total for _, score, total in rows)
    scores = {id_: round(score, 4) for id_, score, _ in reversed(rows)}
    hits = [hit for hit in writers[0].hits(QUESTION, include_weak=True) if hit["reason"] != "correction"]
    assert len(hits) > 3 and rows[0][0] == max(hits, key=lambda hit: hit["score"])["id"]
    assert all(hit["score"] >= scores[hit["id"]] for hit in hits)
    assert max(hit["score"] for hit in hits) == max(scores.values())


def test_one_entry_point_takes_every_filter_as_json(analyst, story):
    options = '{"kinds": ["entry"], "writers": ["ada"], "until": "2026-03-06", "include_history": true}'
    assert hit_ids(analyst, "search('ferry', 'project:acme', %s)", [options]) == [story["monday"]]
    by_words = hit_ids(analyst, """search('ferry kayak', '*', '{"words_only": true}')""")
    assert by_words == hit_ids(analyst, "search_text('ferry kayak', '*')") != []


def test_facts_as_of_an_instant_are_the_apis(analyst, writers):
    facts = writers[0].call("retrieve_memory", subject="mira", as_of="2026-03-20T00:00Z")["facts"]
    by_function = analyst.sql("SELECT id FROM memory.retrieve_memory('mira', NULL, '*', as_of => '2026-03-20Z')")
    by_view = analyst.sql("SELECT id FROM memory.facts WHERE holds @> '2026-03-20Z'::timestamptz")
    assert by_function == by_view == [(fact["id"],) for fact in facts] != []


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("search_text(NULL, '*')", "query: give"),
        ("search_text(' ', '*')", "query: give"),
        ("search_text(repeat('a ', 500000), '*')", "query: .* 2,000"),
        ("search_text('a', NULL)", "scope: name one"),
        ("search_text('a', '')", "scope: name one"),
        ("search_text('a', 'acme')", "A scope is global"),
        ("search_text('a', '*', -1)", "top_k"),
        ("search_text('a', '*', NULL)", "top_k"),
        ("search_text('a', '*', 2147483647)", "top_k"),
        ("search_text('a', '*', kinds => '{facts}')", "kinds"),
        ("search_text('a', '*', kinds => '{NULL}')", "kinds"),
        ("search_text('a', '*', since => '2026-02-01', until => '2026-01-01')", "since is later"),
        ("search_memory(NULL, scope => '*')", "query: give"),
        ("search_memory('a', scope => '*', top_k => 0)", "top_k"),
        ("search_memory('a', scope => '*', ranked_by => 'date')", "ranked_by"),
        ("search_memory('a', scope => '*', as_of => 'infinity')", "as_of"),
        ("search_memory('a', '[1,2,3]', '*')", "has 3 dimensions, .* have 384"),
        (f"search_memory('a', '{[0] * 384}', '*')", "all zeros"),
        ("""search('a', '*', '{"sinse": "2026-01-01"}')""", "options: .* since"),
        ("""search('a', '*', '{"scope_ids": [1, 2, 3]}')""", "options: "),
        ("matches('a', '*', '[]')", "options: give a JSON object"),
        ("retrieve_memory(NULL, scope => '*')", "subject"),
        ("retrieve_memory('Mira', scope => NULL)", "scope"),
        ("more_like(NULL)", "has that id"),
        ("more_like('{retired}')", "has that id"),
        ("more_like('{erased}')", "has that id"),
        ("more_like('{puppy}', top_k => 0)", "top_k"),
    ],
    ids=lambda value: value[:60],
)
def test_a_bad_argument_is_refused_with_its_cause(analyst, story, call, cause):
    with pytest.raises(psycopg.Error, match=cause) as refusal:
        analyst.sql("SELECT * FROM memory." + (call.format(**story) if call.startswith("more_like") else call))
    assert refusal.value.sqlstate in ("PR400", "PR404")
