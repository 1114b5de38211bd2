"""The API and SQL give one answer about any instant: before an undo, at the end of a day, and in the future."""

import json
from datetime import UTC, datetime

import pytest

from tests.currency.reading import KINDS, OSLO, current, lives, now, published, relate, shown
from tests.support.client import ids

FUTURE, AFTER = "2999-01-01", "2999-06-01T00:00:00Z"


def held(service, client, instant):
    """The facts and entries that hold then, once every read in the API and in SQL has agreed."""

    def in_sql(query):
        return {each for (each,) in service.deployment.sql(query, {"scope": client.scope, "instant": instant})}

    holding = "SELECT id FROM memory.{} WHERE scope = %(scope)s AND holds @> %(instant)s::timestamptz"
    found, facts = shown(client, as_of=instant), in_sql(holding.format("facts"))
    assert in_sql(holding.format("timeline")) == facts | in_sql(holding.format("notes")) == found
    assert in_sql("SELECT id FROM memory.search_text('Mira', %(scope)s, as_of => %(instant)s)") == found
    assert in_sql("SELECT id FROM memory.retrieve_memory('Mira', scope => %(scope)s, as_of => %(instant)s)") == facts
    assert set(ids(client.call("retrieve_memory", subject="Mira", as_of=instant)["facts"])) == facts
    assert set(ids(client.call("list_memories", as_of=instant)["items"])) == found
    return found


def periods(service, memory):
    ((holds,),) = service.deployment.sql("SELECT holds FROM memory.timeline WHERE id = %s", [memory])
    return [(period.lower, period.upper) for period in holds]


@pytest.mark.parametrize("undo", ["undo_review", "coexists"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_ruling_that_was_undone_leaves_a_gap(service, ada, kind, undo):
    old, new = lives(ada, kind, "Oslo"), lives(ada, "entry", "Porto")
    past = {now(service): {old, new}}
    for _ in range(2):
        relate(ada, new, "replaces", old)
        past[now(service)] = {new}
        ada.call(undo, id=new, other=old) if undo == "undo_review" else relate(ada, new, undo, old)
        past[now(service)] = {old, new}
    assert {instant: held(service, ada, instant) for instant in past} == past
    assert [end is None for _, end in periods(service, old)] == [False, False, True]
    assert "validTo" not in ada.call("read_memory", id=old)


def test_one_that_never_held_has_an_empty_timeline_and_ends_where_it_begins(service, ada):
    never, value = (ada.fact("Mira", "city", city, at="2026-01-01")["id"] for city in ("Oslo", "Porto"))
    assert periods(service, never) == [] and held(service, ada, "2026-01-01T00:00:00Z") == {value}
    between = "SELECT id FROM memory.facts WHERE scope = %s AND tstzrange(valid_from, valid_to) @> now()"
    assert published(service, ada, between) == [(value,)]


@pytest.mark.parametrize("function", ["search", "matches"])
def test_a_bare_date_in_options_is_the_end_of_that_day_in_utc(service, ada, function):
    def found(as_of):
        query = f"SELECT id FROM memory.{function}('Mira', %s, %s)"
        return {each for (each,) in service.deployment.sql(query, [ada.scope, json.dumps({"as_of": as_of})])}

    times = {"Oslo": "2026-03-05T00:00:00Z", "Porto": "2026-03-05T23:59:59.999999Z", "Riga": "2026-03-06T00:00:00Z"}
    oslo, porto, _ = (lives(ada, "entry", city, at=at) for city, at in times.items())
    assert found("2026-03-05") == shown(ada, as_of="2026-03-05") == {oslo, porto}
    assert (found("2026-03-04"), found("2026-03-05T00:00:00Z")) == (set(), {oslo})


@pytest.mark.parametrize("kind", KINDS)
def test_a_fact_or_entry_dated_ahead_is_listed_but_not_current_until_then(service, ada, kind):
    ahead = lives(ada, kind, "Oslo", at=FUTURE, pinned=True)
    assert lives(ada, kind, "Oslo", at=FUTURE) == ahead
    assert shown(ada) == held(service, ada, now(service)) == set() and held(service, ada, AFTER) == {ahead}
    assert [(item["id"], item["current"]) for item in ada.call("list_memories")["items"]] == [(ahead, False)]
    assert not ada.call("read_memory", id=ahead)["current"] and ada.call("recall_unasked", query=OSLO)["ids"] == []
    counts = ada.call("memory_status", scope=ada.scope)["counts"]
    assert (counts["facts"], counts["entries"]) == (0, 0)
    assert published(service, ada, "SELECT id FROM memory.pins WHERE scope = %s") == []


@pytest.mark.parametrize("by_ruling", [False, True])
@pytest.mark.parametrize("new_kind", KINDS)
@pytest.mark.parametrize("old_kind", KINDS)
def test_it_replaces_nothing_before_then(service, ada, old_kind, new_kind, by_ruling):
    old = lives(ada, old_kind, "Oslo")
    new = lives(ada, new_kind, "Porto", at=FUTURE, replaces=None if by_ruling else old)
    if by_ruling:
        relate(ada, new, "replaces", old)
    assert (held(service, ada, now(service)), held(service, ada, AFTER)) == ({old}, {new})
    (hit,) = ada.hits("Where does Mira live?")
    assert hit["id"] == old and not hit.keys() & {"historical", "replaced", "newer"}
    assert ada.call("read_memory", id=old)["validTo"] == f"{FUTURE}T00:00:00Z"


def test_nor_does_it_correct_a_document_or_stand_for_its_repeats(ada):
    document, said = ada.note("home.md", "Her flat is in Bergen.")["id"], ada.entry(OSLO)["id"]
    fix, again = ada.entry("She sold it.", at=FUTURE, replaces=document)["id"], ada.entry(OSLO, at=FUTURE)["id"]
    for as_of, correction, seat in [(None, None, (said, None)), (AFTER, fix, (again, [said]))]:
        assert [hit.get("replaced", {}).get("by") for hit in ada.word_hits("Bergen", as_of=as_of)[-1:]] == [correction]
        assert [(hit["id"], hit.get("repeats")) for hit in ada.word_hits("Oslo", as_of=as_of)] == [seat]


def test_a_document_or_turn_dated_ahead_holds_from_its_saving(service, ada):
    before = now(service)
    document = ada.note("plan.md", "Mira sails to Oslo.", session_date=FUTURE)["id"]
    conversation = ada.chat("chat", "Mira: I sail to Porto.", at=f"{FUTURE}T10:00:00Z")["id"]
    (turn,) = ids(ada.call("read_memory", id=conversation)["turns"])
    for as_of, found, listed in [(before, set(), set()), (now(service), {document, turn}, {document, conversation})]:
        assert set(ids(ada.hits("Mira sails", as_of=as_of))) == set(ids(ada.word_hits("sail", as_of=as_of))) == found
        assert set(ids(ada.call("list_memories", as_of=as_of)["items"])) == listed
    holding = published(service, ada, "SELECT id FROM memory.timeline WHERE scope = %s AND holds @> now()")
    assert {each for (each,) in holding} == {document, conversation, turn}


@pytest.mark.parametrize("kind", KINDS)
def test_a_late_ruling_also_tells_when_the_newer_memory_began(service, ada, kind):
    old, new = lives(ada, kind, "Oslo", at="2026-01-01"), lives(ada, kind, "Porto", at="2026-02-01")
    before = datetime.fromisoformat(now(service))
    relate(ada, new, "replaces", old)
    ((ruled_at, began),) = published(service, ada, "SELECT at, valid_from FROM memory.supersessions WHERE scope = %s")
    assert began == datetime(2026, 2, 1, tzinfo=UTC) and ruled_at > before
    assert periods(service, old) == [(datetime(2026, 1, 1, tzinfo=UTC), ruled_at)]
    assert (held(service, ada, "2026-02-15T00:00:00Z"), current(service, ada)) == ({old, new}, {new})
