def retrieve(client, subject="Mira", **arguments):
    return client.call("retrieve_memory", subject=subject, **arguments)


def test_a_subjects_values_now_then_and_always(ada, bob, scope):
    old = ada.fact("Mira", "employer", "Acme", at="2025-01-01")
    bob.fact("mira", "Employer", "Cinder", at="2026-01-01")
    ada.fact("Mira", "city", "Porto")
    assert [fact["object"] for fact in retrieve(ada, "MIRA")["facts"]] == ["Porto", "Cinder"]
    assert [fact["object"] for fact in retrieve(ada, as_of="2025-12-31")["facts"]] == ["Acme"]
    before, after = retrieve(ada, predicate="employer", include_history=True)["facts"]
    assert before == {
        "id": old["id"],
        "subject": "Mira",
        "predicate": "employer",
        "object": "Acme",
        "current": False,
        "validFrom": "2025-01-01T00:00:00Z",
        "validTo": "2026-01-01T00:00:00Z",
        "source": ada.name,
        "scope": scope,
    }
    assert after["current"] and "validTo" not in after and '"Acme"' in after["writerConflict"]


def test_an_unknown_subject_gets_the_closest_ones(ada):
    for subject in ("Mira Chen", "billing service", "Miro board"):
        ada.fact(subject, "city", "Porto")
    reply = retrieve(ada, "Mira Chan")
    assert (reply["known"], reply["facts"], reply["closestSubjects"][0]) == (False, [], "Mira Chen")
    assert retrieve(ada, "Mira Chen", predicate="employer") == {"ok": True, "facts": [], "known": True}


def test_a_long_history_loses_its_oldest_values_first(ada):
    for year in range(2001, 2021):
        ada.fact("Mira", "age", str(year - 1990), at=f"{year}-01-01")
    reply = retrieve(ada, include_history=True, max_tokens=500)
    assert reply["truncated"] and reply["facts"][-1]["object"] == "30"
