"""What the views say about the story."""

from datetime import UTC, date, datetime

import pytest

from tests.support.deployment import eventually


def at(month, day):
    return datetime(2026, month, day, tzinfo=UTC)


def test_facts_hold_from_one_value_to_the_next_or_to_an_ending(analyst):
    assert analyst.sql(
        "SELECT object, source, valid_from, valid_to, current FROM memory.facts ORDER BY valid_from"
    ) == [
        ("heron club", "ada", at(2, 1), at(3, 1), False),
        ("heron shed", "ada", at(3, 1), at(4, 2), False),
        ("heron garage", "bob", at(4, 2), None, True),
    ]
    assert analyst.sql("SELECT object FROM memory.current_facts") == [("heron garage",)]


def test_a_value_that_is_yet_to_hold_is_not_current_and_a_repeat_is_no_change(managed, api, scope):
    cy = api.agent(scope)
    for value, since in (("tea", "2020-01-01"), ("tea", "2021-01-01"), ("coffee", "2999-01-01")):
        cy.fact("Sam", "drinks", value, at=since)
    with managed.analyst(cy.name) as analyst:
        assert analyst.sql("SELECT object, session_date FROM memory.current_facts") == [("tea", date(2021, 1, 1))]
        assert analyst.sql("SELECT changes, distinct_values FROM memory.changing_facts") == [(1, 2)]


def test_notes_are_what_list_memories_has_with_its_history(analyst, writers):
    listed = writers[0].call("list_memories", kind=["entry", "document", "conversation"], include_history=True)["items"]
    assert sorted(analyst.sql("SELECT id, kind, note_path, source, current FROM memory.notes")) == sorted(
        (note["id"], note["kind"], note["notePath"], note["source"], note["current"]) for note in listed
    )


def test_turns_keep_their_order_and_form_a_session_a_day(analyst, story):
    turns = analyst.sql("SELECT note_id, position, speaker FROM memory.turns ORDER BY session_date, position")
    assert turns == [(story["chat"], 1, "Mira"), (story["chat"], 2, "Sam"), (story["chat"], 1, "Mira")]
    assert analyst.sql("SELECT session_date, turns, speakers FROM memory.sessions ORDER BY 1") == [
        (date(2026, 3, 14), 2, ["Mira", "Sam"]),
        (date(2026, 3, 20), 1, ["Mira"]),
    ]


def test_supersessions_pair_each_memory_with_what_it_followed(analyst, story):
    name = {id_: name for name, id_ in story.items()}
    rows = analyst.sql(
        "SELECT id, action, replaced_id, replaced_kind, right(replaced_text, 7) FROM memory.supersessions"
    )
    assert sorted((name[new], action, name[old], *rest) for new, action, old, *rest in rows) == [
        ("blue", "correct", "turn", "turn", "ne red?"),
        ("ending", "end", "lessons", "fact", "on club"),
        ("friday", "supersede", "monday", "entry", "Monday."),
        ("garage", "supersede", "shed", "fact", "on shed"),
        ("plan", "supersede", "draft", "document", " beach."),
    ]


def test_a_conflict_is_open_until_the_overruled_agent_answers(managed, api, scope):
    cy, di = api.agent(scope), api.agent(scope)
    cy.fact("app", "region", "Frankfurt")
    di.fact("app", "region", "Dublin")
    with managed.analyst(cy.name) as analyst:
        open_ones = "SELECT object, source, replaced_object, replaced_source FROM memory.open_conflicts"
        assert analyst.sql(open_ones) == [("Dublin", di.name, "Frankfurt", cy.name)]
        cy.fact("app", "region", "Dublin")
        assert analyst.sql(open_ones) == []
        assert analyst.sql("SELECT closed_at > opened_at FROM memory.conflicts") == [(True,)]


def test_changes_are_the_feed_and_activity_sums_them(analyst, writers):
    feed = [(change["id"], change["action"], change["source"]) for change in writers[0].call("whats_new")["changes"]]
    assert analyst.sql("SELECT id, action, source FROM memory.changes ORDER BY number") == feed
    sums = "sum(changes), sum(added), sum(superseded), sum(retired), sum(erased)"
    assert analyst.sql(f"SELECT source, {sums} FROM memory.daily_activity GROUP BY 1 ORDER BY 1") == [
        ("ada", 13, 10, 1, 1, 1),
        ("bob", 7, 1, 3, 0, 0),
    ]


def test_index_health_agrees_with_memory_status(analyst, writers):
    status = writers[0].call("memory_status")
    passages = status["counts"]["passages"]
    assert analyst.sql("SELECT model, dimensions, passages, embedded, pending FROM memory.index_health") == [
        (status["model"], 384, passages, passages, 0)
    ]


def test_a_scopes_size_agrees_with_memory_status(analyst, writers):
    counts = writers[0].call("memory_status")["counts"]
    assert analyst.sql(f"SELECT {', '.join(counts)} FROM memory.scopes") == [tuple(counts.values())]
    assert len(counts) == 6 and all(counts.values())


def test_open_pairs_are_those_of_list_reviews_until_a_ruling(managed, api, scope):
    cy = api.agent(scope)
    older, newer = (cy.entry(f"The standup is in the blue room at {hour} every day.")["id"] for hour in (9, 10))
    (pair,) = eventually(lambda: cy.call("list_reviews")["items"])
    sides = [pair[side][part] for side in ("newer", "older") for part in ("id", "text")]
    with managed.analyst(cy.name) as analyst:
        confidence = pytest.approx(pair["confidence"], abs=0.01)
        assert analyst.sql("TABLE memory.open_pairs") == [(scope, *sides, pair["relation"], confidence)]
        cy.call("relate_memories", id=newer, other=older, relation="coexists")
        assert analyst.sql("TABLE memory.open_pairs") == []


def test_a_retired_conversation_takes_its_turns_and_their_corrections_links_with_it(managed, api, scope):
    cy = api.agent(scope)
    chat = cy.chat("chat", "Sam: Hello.")
    cy.entry("Sam said goodbye.", replaces=cy.call("read_memory", id=chat["id"])["turns"][0]["id"])
    cy.call("retire_memory", id=chat["id"])
    with managed.analyst(cy.name) as analyst:
        assert [analyst.sql(f"TABLE memory.{view}") for view in ("turns", "sessions", "supersessions")] == [[]] * 3


@pytest.mark.parametrize(
    "filtered",
    ["current_facts WHERE subject", "notes WHERE note_path", "turns WHERE speaker", "sessions WHERE note_path"],
)
def test_a_comparison_is_made_before_the_rows_are_assembled(analyst, filtered):
    ((explained,),) = analyst.sql(f"EXPLAIN (FORMAT JSON) SELECT * FROM memory.{filtered} = 'wanted'")

    def filtering(node):
        own = [node["Node Type"]] if any("wanted" in value for value in node.values() if isinstance(value, str)) else []
        return own + [found for child in node.get("Plans", ()) for found in filtering(child)]

    nodes = filtering(explained[0]["Plan"])
    assert nodes and "Subquery Scan" not in nodes and "if_same" not in str(explained)
