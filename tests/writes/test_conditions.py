"""if_current and request_id."""

import pytest


@pytest.mark.parametrize(
    ("operation", "thing", "field"),
    [("remember", {"subject": "Mira", "predicate": "city"}, "object"), ("save_note", {"path": "a.md"}, "markdown")],
)
def test_if_current_names_the_version_that_won(ada, bob, operation, thing, field):
    assert "currentId" not in ada.refused(409, operation, **thing, **{field: "Graz"}, if_current="stale")
    first = ada.call(operation, **thing, **{field: "Graz"}, if_current="none")
    assert bob.refused(409, operation, **thing, **{field: "Linz"}, if_current="none")["currentId"] == first["id"]
    second = bob.call(operation, **thing, **{field: "Porto"}, if_current=first["id"])
    assert ada.refused(409, operation, **thing, **{field: "Oslo"}, if_current=first["id"])["currentId"] == second["id"]


def test_a_repeated_request_gets_its_first_outcome_and_changes_nothing(ada, bob):
    ada.fact("Mira", "city", "Graz")
    first = ada.fact("Mira", "city", "Porto", request_id="r1")
    ada.fact("Mira", "city", "Oslo")
    assert ada.fact("Mira", "city", "Porto", request_id="r1") == first
    assert ada.call("retrieve_memory", subject="Mira")["facts"][0]["object"] == "Oslo"
    assert bob.fact("Mira", "city", "Porto", request_id="r1")["id"] != first["id"]


def test_every_write_takes_a_request_id(ada):
    target = ada.entry("Tea.")["id"]
    for operation, sent in (
        ("save_note", {"path": "a.md", "markdown": "Words."}),
        ("save_conversation", {"path": "chat", "turns": [{"speaker": "Sam", "text": "Hello."}]}),
        ("retire_memory", {"id": target}),
        ("restore_memory", {"id": target}),
        ("erase_memory", {"id": target}),
        ("erase_scope", {}),
    ):
        first = ada.call(operation, **sent, request_id="same")
        feed = ada.call("whats_new")
        assert ada.call(operation, **sent, request_id="same") == first
        assert ada.call("whats_new") == feed


def test_a_conflict_never_offers_an_erased_version_as_current(ada):
    entry = ada.entry("The kayak is red.")
    note = ada.note("kayak.md", "The kayak is red.")
    for newer in (ada.entry("The kayak is blue.", replaces=entry["id"]), ada.note("kayak.md", "The kayak is blue.")):
        ada.call("erase_memory", id=newer["id"])
    for target, condition in ((entry, None), (entry, entry["id"]), (note, note["id"])):
        refusal = ada.refused(409, "remember", statement="It is green.", replaces=target["id"], if_current=condition)
        assert "currentId" not in refusal


def test_a_request_id_sent_again_with_other_content_is_a_conflict(ada):
    saved, other = ada.entry("Tea at four.", request_id="once"), ada.entry("Coffee.")
    ada.note("tea.md", "Green.", request_id="once")
    ada.chat("chat", "Sam: Tea?", request_id="once")
    ada.call("retire_memory", id=saved["id"], request_id="once")
    for operation, sent in (
        ("remember", {"statement": "Tea at five."}),
        ("remember", {"statement": "Tea at four.", "at": "2026-01-01"}),
        ("save_note", {"path": "tea.md", "markdown": "Black."}),
        ("save_conversation", {"path": "chat", "turns": [{"speaker": "Sam", "text": "Cake?"}]}),
        ("retire_memory", {"id": other["id"]}),
    ):
        assert "request_id" in ada.refused(409, operation, request_id="once", **sent)["message"]
    assert ada.entry("Tea at four.", request_id="once", timezone="UTC", via=None)["id"] == saved["id"]


def test_requests_are_forgotten_after_thirty_days_and_their_digests_on_erasure(service, ada):
    mine = "memory_private.requests WHERE scope_id = (SELECT id FROM memory_private.scopes WHERE name = %s)"
    for name in ("one", "two"):
        ada.entry(f"Tea {name}.", request_id=name)
    aged = mine.replace(" WHERE", " SET saved_at = saved_at - interval '31 days' WHERE", 1)
    service.deployment.sql(f"UPDATE {aged}", [ada.scope])
    saved = ada.entry("Coffee.", request_id="one")
    assert saved["action"] == "store"
    ada.call("erase_memory", id=saved["id"])
    assert service.deployment.sql(f"SELECT content FROM {mine}", [ada.scope]) == [(None,)]
