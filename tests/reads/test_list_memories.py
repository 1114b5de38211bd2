from tests.support.client import ids


def test_a_listing_takes_the_dates_that_a_search_takes(ada):
    graz = ada.fact("Mira", "city", "Graz", at="2026-01-10T12:00:00Z")["id"]
    chat = ada.chat("trip", "Mira: I bought a kayak.", at="2026-02-01T10:00:00Z")["id"]
    ada.chat("trip", "Mira: I sold it.", at="2026-04-01T10:00:00Z")
    porto = ada.fact("Mira", "city", "Porto", at="2026-03-10T20:00:00Z")["id"]

    def listed(**filters):
        reply = ada.call("list_memories", count_up_to=10, **filters)
        counted = ada.call("list_memories", count_up_to=10, limit=1, **filters)
        assert reply["total"] == counted["total"] == len(reply["items"])
        return [(item["id"], item["current"]) for item in reply["items"]]

    assert listed(as_of="2026-01-31") == [(graz, True)]
    assert listed(as_of="2026-03-10") == [(porto, True), (chat, True)]
    assert listed(as_of="2026-03-10", timezone="Asia/Tokyo") == [(chat, True), (graz, True)]
    assert listed(since="2026-03-20") == [(chat, True)]
    assert listed(since="2026-02-02", until="2026-03-31") == [(porto, True)]
    assert listed(until="2026-01-31", include_history=True) == [(graz, False)]
    assert ada.call("list_memories", limit=1, count_up_to=2, include_history=True)["total"] == 2


def test_pages_over_many_scopes_skip_nothing(ada, scope):
    scopes = [f"{scope}-{n}" for n in range(6)]
    saved = [ada.within(scopes[n % 6]).entry(f"Parcel {n}.")["id"] for n in range(9)]
    seen, page = [], {"nextCursor": ""}
    while "nextCursor" in page:
        page = ada.call("list_memories", scope=",".join(scopes), limit=5, cursor=page["nextCursor"])
        seen += ids(page["items"])
    assert seen == saved[::-1]
