"""Lists, searches and bulk actions in a real browser."""

from tests.support.client import ids

LIST = "/console/memories"


def press(tab, name, role="button"):
    with tab.expect_navigation():
        tab.get_by_role(role, name=name).click()


def shown(tab, part):
    links = tab.locator(f"{part} a.row-title").evaluate_all("links => links.map(link => link.pathname)")
    return {link.rpartition("/")[2] for link in links}


def test_erasing_all_that_match_takes_exactly_what_it_lists(browser, ada, bob, scope):
    theirs = [bob.fact("boat", "type", "a kayak")["id"], bob.entry("The kayak is red.")["id"]]
    going = [ada.fact("boat", "type", value)["id"] for value in ("two kayaks", "a sea kayak")]
    repeats = [{"statement": "The kayak is red.", "at": f"2026-01-{day:02}"} for day in range(1, 24)]
    going += ids(ada.call("remember_many", items=repeats)["results"])
    going.append(ada.entry("Sell the kayak.")["id"])
    ada.call("retire_memory", id=going[-1])
    chat = ada.chat("trip", "Mira: I paddled my kayak.", "Sam: Lunch?")["id"]
    going.append(ada.word_hits("paddled")[0]["id"])

    tab = browser(ada)
    tab.goto(f"{LIST}?scope={scope}&q=kayak&mode=words&writer={ada.name}")
    tab.get_by_label("All that have every word").check()
    press(tab, "Erase…")
    assert len(set(going)) == 27 and shown(tab, "#goes") == set(going) and shown(tab, "#stays") == set(theirs)
    going.append(ada.entry("Another kayak came meanwhile.")["id"])
    press(tab, "Erase 27 memories")
    assert "has changed" in tab.get_by_role("alert").inner_text() and shown(tab, "#goes") == set(going)
    press(tab, "Erase 28 memories")
    assert set(ids(ada.call("list_memories", include_history=True)["items"])) == {*theirs, chat}
    assert ada.call("list_memories", retired=True)["items"] == ada.word_hits("paddled") == []


def test_a_topic_is_forgotten_but_for_what_is_kept(browser, ada, scope):
    kept, gone = (ada.entry(text)["id"] for text in ("The diabetes charity run is in May.", "Mira has diabetes."))
    tab = browser(ada)
    tab.goto(f"/console/forget?scope={scope}&topic=diabetes")
    assert shown(tab, "#goes") == {kept, gone}
    tab.locator(f"[name=keep][value='{kept}']").check()
    press(tab, "Erase all that is not kept")
    assert tab.get_by_role("status").inner_text() == "Erased 1 entry."
    assert ids(ada.call("list_memories")["items"]) == [kept]


def test_each_hit_gives_its_own_reason_and_shows_its_match(browser, ada, scope):
    note = ada.note("boats.md", "Nothing much happened on that day. " * 18 + "The kayaks are in the shed.")["id"]
    fix = ada.entry("They moved to the attic.", replaces=note)["id"]
    other = ada.entry("Quarterly invoices go to the accountant.")["id"]
    tab = browser(ada)
    tab.goto(f"{LIST}?scope={scope}&q=kayak&include_weak=true")
    rows = {each: tab.locator(f".row:has(#row-{each})") for each in (note, fix, other)}
    assert rows[note].locator("mark").all_inner_texts() == ["kayaks"] and "corrected by" in rows[note].inner_text()
    assert rows[note].locator(".row-title").get_attribute("href") == f"{LIST}/{note}?q=kayak"
    assert "corrects or replaces" in rows[fix].inner_text() and "yours" not in rows[fix].inner_text()
    assert "is not close in meaning" in rows[other].inner_text()
    tab.goto(f"{LIST}?scope={scope}")
    assert rows[note].get_by_text("corrected", exact=True).count() == 1
    tab.goto(f"{LIST}/{note}")
    assert tab.get_by_text("corrected", exact=True).count() == 1


def test_a_view_is_kept_and_pages_turn_both_ways(browser, service, ada, scope):
    parcels = [{"statement": f"Parcel {n}.", "at": "2026-01-10"} for n in range(100)]
    first = ada.call("remember_many", items=parcels)["results"][7]["id"]
    ada.entry("Parcel 100.", at="2026-01-10"), ada.entry("Letter 1.", at="2026-01-10")
    ada.call("retire_memory", id=first)
    tab = browser(service.agent(reads=[scope], writes=[f"{scope}x"], erase=True))
    tab.goto(f"{LIST}?scope={scope}&as_of=2026-02-01")
    assert tab.locator("main :is(.bulk, [name=id])").count() == 0
    assert tab.locator(".row a:not([href*='as_of=2026-02-01'])").count() == 0
    press(tab, "Next page", "link")
    second = shown(tab, ".rows")
    press(tab, "Next page", "link")
    press(tab, "Previous page", "link")
    assert shown(tab, ".rows") == second

    tab.goto(f"{LIST}/{first}?as_of=2026-02-01")
    with tab.expect_navigation():
        tab.get_by_label("Search all memory").press("Enter")
    assert "as_of=2026-02-01" in tab.url

    press(tab, "Retired", "link")
    for words, found in (("letter", set()), ("parcels", {first})):
        tab.get_by_label("Search memory").fill(words)
        press(tab, "Search")
        assert shown(tab, ".rows") == found
