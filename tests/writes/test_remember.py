from tests.support.client import texts


def test_each_outcome_of_saving_a_fact(ada):
    first = ada.fact("Mira", "employer", "Acme", at="2025-01-01")
    assert first == {"ok": True, "id": first["id"], "kind": "fact", "action": "store", "indexed": True}
    assert ada.fact("Mira", "employer", "Acme") == {**first, "action": "nochange"}
    second = ada.fact("Mira", "employer", "Cinder", at="2026-01-01")
    assert (second["action"], second["closed"]) == ("supersede", "Acme")
    assert ada.fact("Mira", "employer", "Borealis", at="2024-01-01")["action"] == "backfill"
    assert texts(ada.hits("employer")) == ["Mira — employer: Cinder"]


def test_subject_and_predicate_match_whatever_their_case_or_form(ada):
    ada.fact("Zoë Strauß", "Home", "Graz")
    assert ada.fact("ZOE\u0308 STRAUSS", "ｈｏｍｅ", "Linz")["closed"] == "Graz"


def test_a_repeated_value_with_its_own_time_is_kept(ada):
    for place, at in (("shed", "2026-01-01"), ("shed", "2026-03-01"), ("garage", "2026-02-01")):
        ada.fact("kayak", "place", place, at=at)
    assert texts(ada.hits("kayak")) == ["kayak — place: shed"]


def test_the_longest_subject_and_predicate_can_be_saved(ada):
    wide = "".join(chr(0x20000 + number * 7) for number in range(512))
    assert ada.fact(wide, wide, "yes")["action"] == "store"


def test_ended_closes_a_value(ada):
    ada.fact("Mira", "employer", "Acme", at="2025-01-01")
    ended = ada.call("remember", subject="Mira", predicate="employer", ended=True, at="2026-01-01")
    assert ended["closed"] == "Acme"
    assert ada.hits("employer") == []
    assert len(ada.hits("employer", as_of="2025-06-01")) == 1
    assert ada.call("remember", subject="Mira", predicate="employer", ended=True)["action"] == "nochange"
    assert ada.fact("Mira", "employer", "Cinder")["action"] == "store"


def test_a_fact_is_found_by_the_sentence_that_it_came_from(ada):
    ada.fact("Mira", "employer", "Acme", statement="She joined them as a welder.")
    assert ada.word_hits("welder")[0]["statement"] == "She joined them as a welder."


def test_an_entry_repeats_only_with_the_same_writer_words_and_day(ada, bob):
    first = ada.entry("Mira likes tea.", at="2026-01-01T08:00")
    assert ada.entry("Mira likes tea.", at="2026-01-01T20:00") == {**first, "action": "nochange"}
    assert ada.entry("Mira likes tea.", at="2026-01-02")["action"] == "store"
    assert bob.entry("Mira likes tea.", at="2026-01-01")["action"] == "store"


def test_an_entry_can_be_replaced_only_once(ada, bob):
    old = ada.entry("The standup is at nine.")
    new = ada.entry("The standup is at ten.", replaces=old["id"])
    assert ada.entry("The standup is at ten.", replaces=old["id"])["action"] == "nochange"
    assert bob.refused(409, "remember", statement="At eleven.", replaces=old["id"])["currentId"] == new["id"]


def test_replaces_refuses_another_scopes_id(ada, scope):
    ada.entry("The standup is at ten.")
    elsewhere = ada.within(f"{scope}-2").entry("The standup is at nine.")
    assert ada.refused(404, "remember", statement="No.", replaces=elsewhere["id"])["error"] == "not-found"
