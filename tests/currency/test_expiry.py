"""From expires_at a memory is history, and nothing older becomes current."""

import pytest

from tests.currency.reading import KINDS, OSLO, current, lives, published, shown
from tests.support.client import ids

FEBRUARY = {"at": "2026-02-01", "expires_at": "2026-03-01"}


@pytest.mark.parametrize("kind", KINDS)
def test_it_holds_until_then_and_can_be_saved_again(service, ada, kind):
    expired = lives(ada, kind, "Oslo", **FEBRUARY)
    assert shown(ada, as_of="2026-02-28T23:59:59Z") == {expired}
    assert shown(ada, as_of="2026-03-01T00:00:00Z") == current(service, ada) == set()
    (hit,) = ada.word_hits("Oslo", include_history=True)
    assert (hit["historical"], hit["expiresAt"]) == (True, "2026-03-01T00:00:00Z")
    assert ada.call("read_memory", id=expired)["validTo"] == hit["expiresAt"]
    again = lives(ada, kind, "Oslo", expires_at="2999-01-01")
    assert lives(ada, kind, "Oslo", expires_at="2999-01-01") == again
    assert current(service, ada) == {again} and shown(ada, as_of="2999-01-02") == set()


def test_nothing_older_becomes_current(service, ada):
    older = {ada.fact("Mira", "city", "Oslo", at="2026-01-01")["id"]}
    ada.fact("Mira", "city", "Porto", **FEBRUARY)
    for kind, old_city, new_city in [("entry", "Riga", "Rome"), ("fact", "Lyon", "Graz")]:
        old = lives(ada, "entry", old_city, at="2026-01-01")
        lives(ada, kind, new_city, replaces=old, **FEBRUARY)
        older.add(old)
    assert (shown(ada, as_of="2026-01-15"), current(service, ada)) == (older, set())


def test_an_expired_value_is_not_superseded_or_fought_over(ada, bob):
    ada.fact("Mira", "city", "Oslo", **FEBRUARY)
    assert bob.call("remember", subject="Mira", predicate="city", ended=True)["action"] == "nochange"
    saved = bob.fact("Mira", "city", "Porto", if_current="none")
    assert saved["action"] == "store" and "writerConflict" not in ada.call("read_memory", id=saved["id"])


def test_a_document_expires_and_its_earlier_version_stays_history(service, ada):
    first = ada.note("gate.md", "The gate is open.", session_date="2026-02-01", expires_at="2026-03-01")["id"]
    assert ids(ada.hits("gate", as_of="2026-02-15")) == [first] and ada.hits("gate") == []
    again = ada.note("gate.md", "The gate is open.", session_date="2026-02-01", if_current="none")
    assert again["action"] == "store" and ids(ada.hits("gate")) == ids(ada.word_hits("gate")) == [again["id"]]
    last = ada.note("gate.md", "The gate is open.", session_date="2026-02-01", expires_at="2999-01-01")["id"]
    assert ids(ada.hits("gate")) == ids(ada.call("list_memories")["items"]) == [last]
    assert published(service, ada, "SELECT id FROM memory.notes WHERE current AND scope = %s") == [(last,)]
    assert ada.hits("gate", as_of="2999-06-01") == ada.word_hits("gate", as_of="2999-06-01") == []


def test_a_days_entries_say_when_they_expire_in_the_writers_zone(ada):
    ada.entry(OSLO, **FEBRUARY, timezone="Asia/Tokyo")
    (entry,) = ada.call("read_memory", path="daily/2026-02-01")["entries"]
    assert entry["expiresAt"] == "2026-02-28T15:00:00Z"


@pytest.mark.parametrize("expires_at", ["2026-02-01", "soon"])
def test_a_bad_expiry_is_refused(ada, expires_at):
    assert (
        "expires_at" in ada.refused(400, "remember", statement=OSLO, at="2026-02-01", expires_at=expires_at)["message"]
    )


def test_an_expiry_that_has_passed_is_warned_of_unless_the_memory_is_back_dated(ada):
    items = [
        {"statement": OSLO, **when} for when in ({"expires_at": "2026-03-01"}, FEBRUARY, {"expires_at": "2999-01-01"})
    ]
    replies = [
        *ada.call("remember_many", items=items)["results"],
        ada.note("gate.md", "Open.", expires_at="2026-03-01"),
    ]
    assert ["already history" in str(reply.get("warnings")) for reply in replies] == [True, False, False, True]


@pytest.mark.parametrize(
    ("operation", "arguments"),
    [
        ("remember", {"statement": "The gate is open."}),
        ("remember", {"subject": "gate", "predicate": "state", "object": "open"}),
        ("remember", {"subject": "gate", "predicate": "state", "object": "open", "at": "2026-01-01"}),
        ("save_note", {"path": "gate.md", "markdown": "The gate is open."}),
    ],
)
def test_importing_again_takes_another_expiry(ada, operation, arguments):
    def outcome(year):
        sent = arguments | {"expires_at": year and f"{year}-01-01"}
        record = {"operation": operation, "arguments": sent, "origin": "file"}
        return ada.call("import_records", records=[record])["results"][0]["outcome"]

    outcomes = list(map(outcome, (None, 2998, 2998, 2999, 2998, None)))
    assert outcomes == ["added", "updated", "unchanged", "updated", "updated", "unchanged"]
    assert [item["expiresAt"][:4] for item in ada.call("list_memories")["items"]] == ["2998"]
