def test_the_feed_tells_who_did_what_without_content(ada, bob, scope):
    first = ada.fact("Mira", "city", "Graz")
    second = bob.fact("Mira", "city", "Porto")
    bob.fact("Mira", "city", "Porto")
    ada.call("retire_memory", id=second["id"])
    ada.call("erase_memory", id=first["id"])
    changes = ada.call("whats_new")["changes"]
    assert [(change["id"], change["action"], change["source"]) for change in changes] == [
        (first["id"], "store", ada.name),
        (second["id"], "supersede", bob.name),
        (second["id"], "retire", ada.name),
        (first["id"], "erase", ada.name),
    ]
    assert set(changes[0]) == {"id", "kind", "scope", "action", "source", "at"}


def test_a_cursor_resumes_over_several_scopes_and_new_ones(ada, scope):
    ada.entry("Before.")
    end = ada.call("whats_new", scope="*", cursor="now")
    assert (end["changes"], end["hasMore"]) == ([], False)
    saved = [
        ada.within(scope + suffix).entry(f"After {n}.")["id"] for n, suffix in enumerate(["", "-2", "", "-3", "-2"])
    ]

    seen, cursor, more = [], end["nextCursor"], True
    while more:
        page = ada.call("whats_new", scope="*", cursor=cursor, limit=2)
        seen, cursor, more = seen + [change["id"] for change in page["changes"]], page["nextCursor"], page["hasMore"]
    assert seen == saved
    assert ada.call("whats_new", scope="*", cursor=cursor)["nextCursor"] == cursor
    assert "cursor" in ada.refused(400, "whats_new", cursor="é")["message"]
