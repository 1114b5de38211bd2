"""Facts among the hits, and the warning when agents disagree."""

from tests.support.client import ids, texts


def conflict(client, **arguments):
    return client.hits("Mira kayak", **arguments)[0].get("writerConflict")


def test_a_fact_stands_before_newer_notes_and_has_no_path(ada, scope):
    note = ada.entry("Mira keeps talking about kayak storage.", at="2026-06-01")
    fact = ada.fact("Mira", "kayak_storage", "garage", at="2026-04-02")
    hits = ada.hits("Where does Mira keep her kayak?")
    assert ids(hits) == [fact["id"], note["id"]]
    del hits[0]["score"]
    assert hits[0] == {
        "id": fact["id"],
        "kind": "fact",
        "reason": "fact",
        "session_date": "2026-04-02",
        "scope": scope,
        "source": ada.name,
        "text": "Mira — kayak_storage: garage",
        "subject": "Mira",
        "predicate": "kayak_storage",
        "object": "garage",
    }


def test_a_fact_matches_by_a_content_word_or_by_meaning_and_not_otherwise(ada):
    ada.fact("Mira", "pet", "a golden retriever puppy")
    ada.fact("the invoice", "due_date", "the first of the month")
    assert texts(ada.hits("spreadsheet macros for Mira")) == ["Mira — pet: a golden retriever puppy"]
    assert texts(ada.hits("who has a dog?")) == ["Mira — pet: a golden retriever puppy"]
    assert ada.hits("what is the speed of the light") == []


def test_replacing_another_agents_value_is_flagged_however_the_fact_is_found(ada, bob):
    ada.fact("Mira", "kayak_storage", "shed", at="2026-03-20")
    bob.fact("Mira", "kayak_storage", "garage", at="2026-04-02")
    warning = f'CONFLICT: replaced "shed", saved by {ada.name} on 2026-03-20'
    assert conflict(ada) == warning
    assert ada.word_hits("garage")[0]["writerConflict"] == warning


def test_replacing_ones_own_value_is_no_conflict(ada):
    ada.fact("Mira", "kayak_storage", "shed")
    ada.fact("Mira", "kayak_storage", "garage")
    assert conflict(ada) is None


def test_a_conflict_outlasts_further_saves_by_others(ada, bob):
    ada.fact("Mira", "kayak_storage", "shed")
    for place in ("garage", "garage", "attic"):
        bob.fact("Mira", "kayak_storage", place)
    assert '"shed"' in conflict(ada)


def test_agreeing_settles_a_conflict(ada, bob):
    ada.fact("Mira", "kayak_storage", "shed")
    bob.fact("Mira", "kayak_storage", "garage")
    assert ada.fact("Mira", "kayak_storage", "garage")["action"] == "nochange"
    assert conflict(ada) is None


def test_answering_a_conflict_opens_none_in_return(ada, bob):
    ada.fact("Mira", "kayak_storage", "shed")
    bob.fact("Mira", "kayak_storage", "garage")
    ada.fact("Mira", "kayak_storage", "shed")
    assert conflict(ada) is None


def test_a_back_dated_value_opens_no_conflict(ada, bob):
    ada.fact("Mira", "kayak_storage", "shed", at="2026-01-01")
    ada.fact("Mira", "kayak_storage", "garage", at="2026-04-02")
    bob.fact("Mira", "kayak_storage", "attic", at="2026-02-01")
    assert not any("writerConflict" in hit for hit in ada.hits("Mira kayak", include_history=True))
