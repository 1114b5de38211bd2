"""relate_memories, and `replaces` as a list or across kinds."""

from itertools import product

import pytest

from tests.currency.reading import KINDS, by_id, current, lives, now, published, relate, reviews, shown
from tests.support.client import ids

SUPERSESSIONS = "SELECT id, action, replaced_id, replaced_kind FROM memory.supersessions WHERE scope = %s"


@pytest.fixture
def three(ada):
    return lives(ada, "entry", "Oslo"), lives(ada, "fact", "Porto"), lives(ada, "entry", "Riga")


@pytest.mark.parametrize(("old_kind", "new_kind"), list(product(KINDS, KINDS)))
def test_each_ruling_undoes_the_one_before_and_as_of_has_them_all(service, ada, bob, old_kind, new_kind):
    old, new = lives(ada, old_kind, "Oslo"), lives(ada, new_kind, "Porto")
    past = {now(service): {old, new}}
    for one, relation, other, holding, seats in [
        (new, "replaces", old, {new}, {new}),
        (old, "repeats", new, {old, new}, {new}),
        (new, "coexists", old, {old, new}, {old, new}),
        (new, "replaces", old, {new}, {new}),
        (old, "replaces", new, {old}, {old}),
    ]:
        assert [relate(bob, one, relation, other) for _ in range(2)] == ["relate", "nochange"]
        assert current(service, ada) == holding
        assert set(ids(ada.word_hits("Mira"))) == seats and reviews(ada) == []
        (ruling,) = ada.call("read_memory", id=old)["rulings"]
        assert ruling == {"id": one, "other": other, "relation": relation, "source": bob.name, "at": ruling["at"]}
        past[now(service)] = holding
    assert {instant: shown(ada, as_of=instant) for instant in past} == past
    rows = published(service, ada, "SELECT source, undone_at IS NULL FROM memory.rulings WHERE scope = %s ORDER BY at")
    assert rows == [(bob.name, False)] * 4 + [(bob.name, True)]
    assert published(service, ada, SUPERSESSIONS) == [(old, "supersede", new, new_kind)]


def test_the_outdated_match_on_behalf_of_the_end_of_their_chain(service, ada, three):
    oslo, porto, riga = three
    relate(ada, riga, "replaces", porto)
    relate(ada, porto, "replaces", oslo)
    assert current(service, ada) == {riga}
    assert ids(ada.hits("Oslo")) == ids(ada.hits("Porto")) == [riga] and ada.word_hits("Oslo") == []
    past = by_id(ada.word_hits("Oslo", include_history=True))[oslo]
    assert (past["historical"], past["replaced"]["by"]) == (True, riga)


def test_a_ruling_lapses_while_either_side_is_retired(service, ada, three):
    oslo, porto, riga = three
    relate(ada, porto, "replaces", oslo)
    relate(ada, riga, "replaces", porto)
    for retired, holding, rulings in [(riga, {porto}, 1), (porto, {oslo, riga}, 0), (oslo, {riga}, 1)]:
        ada.call("retire_memory", id=retired)
        assert current(service, ada) == holding
        assert len(published(service, ada, "SELECT 1 FROM memory.rulings WHERE scope = %s")) == rulings
        assert len(published(service, ada, SUPERSESSIONS)) == rulings
        ada.call("restore_memory", id=retired)
        assert shown(ada) == {riga}


def test_neither_a_ruling_nor_restoring_may_close_a_circle(ada, three):
    oslo, porto, riga = three
    relate(ada, porto, "replaces", oslo)
    relate(ada, riga, "replaces", porto)
    assert "Undo one" in ada.refused(409, "relate_memories", id=oslo, other=riga, relation="replaces")["message"]
    ada.call("retire_memory", id=porto)
    relate(ada, oslo, "replaces", riga)
    assert "Undo one" in ada.refused(409, "restore_memory", id=porto)["message"]
    assert shown(ada) == {oslo}


def test_nor_may_an_import(service, modelless, ada, scope, three, pgrecall, tmp_path):
    def carry_over():
        pgrecall("export", file, "--scope", scope, database_url=service.deployment.url)
        pgrecall("import", file, "--url", modelless.address, "--key", admin.key)

    oslo, porto, riga = three
    file, admin = tmp_path / "export.jsonl", modelless.agent(scope, admin=True)
    carry_over()
    relate(admin, oslo, "replaces", riga)
    relate(ada, porto, "replaces", oslo)
    relate(ada, riga, "replaces", porto)
    for _ in range(2):
        carry_over()
        assert ids(admin.call("list_memories")["items"]) == [porto]


@pytest.mark.parametrize("kind", KINDS)
def test_a_circle_through_earlier_versions_is_refused_too(ada, kind):
    def version(city, before=None):
        return ada.fact("Mira", "city", city)["id"] if kind == "fact" else lives(ada, kind, city, replaces=before)

    first = version("Oslo")
    second = version("Porto", first)
    third = version("Riga", second)
    other = lives(ada, "entry", "Rome")
    relate(ada, other, "replaces", second)
    # Retiring the third would then leave nothing current.
    ada.refused(409, "relate_memories", id=first, other=other, relation="replaces")
    relate(ada, second, "replaces", other)
    ada.call("retire_memory", id=second)
    relate(ada, other, "replaces", third)
    ada.refused(409, "restore_memory", id=second)
    assert shown(ada) == {other}


def test_a_past_value_cannot_replace_what_replaced_its_successor(ada):
    first, second = (ada.fact("Mira", "city", city)["id"] for city in ("Oslo", "Porto"))
    entry = lives(ada, "entry", "Riga", replaces=second)
    ada.refused(409, "relate_memories", id=first, other=entry, relation="replaces")
    assert shown(ada) == {entry}


@pytest.mark.parametrize("at_once", [True, False])
def test_a_value_yet_to_hold_replaces_only_from_then(service, ada, at_once):
    old = lives(ada, "entry", "Oslo")
    new = lives(ada, "fact", "Porto", at="2999-01-01", replaces=[old] * at_once)
    assert relate(ada, new, "replaces", old) == ("nochange" if at_once else "relate")
    assert (shown(ada), shown(ada, as_of="2999-06-01")) == ({old}, {new})
    stored = ada.call("read_memory", id=old)
    assert (stored["current"], stored["validTo"]) == (True, "2999-01-01T00:00:00Z")
    relate(ada, new, "coexists", old)
    assert shown(ada, as_of="2999-06-01") == {old, new}


def test_a_ruling_is_in_the_feed_once_however_often_it_is_sent(ada, bob, three):
    oslo, porto, _ = three
    cursor = ada.call("whats_new", cursor="now")["nextCursor"]
    assert relate(bob, porto, "replaces", oslo, request_id="r") == "relate"
    changes = ada.call("whats_new", cursor=cursor)["changes"]
    assert [(c["id"], c["action"], c["source"]) for c in changes] == [(i, "relate", bob.name) for i in (porto, oslo)]
    relate(ada, porto, "coexists", oslo)
    assert relate(bob, porto, "replaces", oslo, request_id="r") == "relate"
    assert shown(ada) == set(three)
    bob.refused(409, "relate_memories", id=porto, other=oslo, relation="repeats", request_id="r")


def test_bad_rulings_are_refused_and_change_nothing(ada, scope, three):
    oslo, porto, riga = three
    later = lives(ada, "fact", "Porto", statement="Still there.")
    elsewhere = lives(ada.within(f"{scope}-other"), "entry", "Oslo")
    note = ada.note("home.md", "# Home")["id"]
    ada.call("retire_memory", id=riga)
    cursor = ada.call("whats_new", cursor="now")["nextCursor"]
    for status, one, relation, other, cause in [
        (400, oslo, "outdates", porto, "relation"),
        (400, oslo, "repeats", oslo, "same memory"),
        (400, oslo, "replaces", elsewhere, "different scopes"),
        (400, oslo, "repeats", note, "facts and entries"),
        (404, oslo, "replaces", "0" * 20, "id"),
        (404, riga, "replaces", oslo, "id"),
        (409, porto, "replaces", later, "retire the later"),
    ]:
        assert cause in ada.refused(status, "relate_memories", id=one, other=other, relation=relation)["message"]
    assert relate(ada, later, "replaces", porto) == "nochange"
    assert ada.call("whats_new", cursor=cursor)["changes"] == []


@pytest.mark.parametrize("kind", KINDS)
def test_replaces_takes_a_list_of_either_kind_and_counts_from_the_memorys_time(service, ada, kind):
    old = [lives(ada, "fact", "Oslo", at="2026-01-01"), lives(ada, "entry", "Riga", at="2026-01-01")]
    new = lives(ada, kind, "Porto", at="2026-02-01", replaces=old + old)
    assert lives(ada, kind, "Porto", at="2026-02-01", replaces=old) == new
    assert current(service, ada) == shown(ada, as_of="2026-02-02") == {new}
    assert shown(ada, as_of="2026-01-15") == set(old)


def test_replaces_may_be_null_or_empty_but_not_endless(ada):
    assert [ada.entry(f"Tea {nothing}.", replaces=nothing)["action"] for nothing in (None, [])] == ["store"] * 2
    assert "at most 50" in ada.refused(400, "remember", statement="Tea.", replaces=[*map(str, range(51))])["message"]


def test_a_list_with_one_bad_id_saves_nothing(ada, three):
    oslo, porto, riga = three
    reply = ada.entry("Mira left Porto.", replaces=porto)
    assert (reply["action"], reply["closedId"], reply["closed"]) == ("supersede", porto, "Porto")
    ada.refused(404, "remember", statement="Mira moved.", replaces=[oslo, "0" * 20])
    assert ada.refused(409, "remember", statement="Mira moved.", replaces=[oslo, porto])["currentId"] == reply["id"]
    assert shown(ada) == {oslo, riga, reply["id"]}


def test_a_fact_corrects_a_document_and_markdown_has_only_what_is_current(service, ada, pgrecall, tmp_path):
    note = ada.note("home.md", "Her flat is in Bergen.")["id"]
    old = [lives(ada, "entry", "Oslo"), lives(ada, "fact", "Riga")]
    lives(ada, "entry", "Rome", at="2026-01-01", expires_at="2026-02-01")
    new = ada.fact("Mira", "city", "Porto", replaces=[note, *old])["id"]
    assert by_id(ada.hits("flat in Bergen"))[note]["replaced"]["by"] == new
    assert ids(ada.call("read_memory", id=note)["corrections"]) == [new]
    assert (new, "correct", note, "document") in published(service, ada, SUPERSESSIONS)
    folder = tmp_path / "out"
    pgrecall("export", folder, "--format", "markdown", "--scope", ada.scope, database_url=service.deployment.url)
    files = {file.name: file.read_text() for file in folder.rglob("*.md")}
    assert files.keys() == {"home.md", "facts.md"} and "Riga" not in files["facts.md"]
    assert all("Mira — city: Porto" in text for text in files.values())
