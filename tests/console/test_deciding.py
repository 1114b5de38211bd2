"""A page says what is so, and a decision is made on that. In a real browser."""

import pytest

from tests.currency.reading import OSLO, PORTO, assume_guess, by_id, compared, relate, reviews


def press(tab, name):
    with tab.expect_navigation():
        tab.get_by_role("button", name=name).first.click()
    return tab.inner_text("main")


def at(memory, rest=""):
    return f"/console/memories/{memory['id']}{rest}"


def values(client):
    return [
        (fact["object"], "writerConflict" in fact) for fact in client.call("retrieve_memory", subject="ferry")["facts"]
    ]


def test_a_conflict_is_decided_on_todays_value_and_undone_from_the_timeline(browser, ada, bob):
    ada.fact("ferry", "price", "4 euros"), bob.fact("ferry", "price", "5 euros")
    tab = browser(ada)
    tab.goto(f"/console/review?scope={ada.scope}")
    today = bob.fact("ferry", "price", "6 euros")
    page = press(tab, "Keep the current value")
    assert f"{bob.name} saved another value" in page and "6 euros" in page and values(ada) == [("6 euros", True)]
    assert "Nothing awaits review" in press(tab, "Keep today’s value") and values(ada) == [("6 euros", False)]
    tab.goto(at(today))
    press(tab, "Undo this settlement")
    assert values(ada) == [("6 euros", True)]

    tab.goto(at(today, "/correct"))
    tab.get_by_label("New value").fill("7 euros")
    press(tab, "Save")
    assert values(ada) == [("7 euros", False)]
    press(tab, "Undo")
    press(tab, "Retire 1 memory")
    assert values(ada) == [("6 euros", True)]

    tab.goto(at(today, "/correct"))
    tab.get_by_label("New value").fill("7 euros")
    press(tab, "Save")
    tab.goto(f"/console/review?scope={ada.scope}")
    assert "Nothing awaits review" in tab.inner_text("main")


def test_a_typo_keeps_its_date_and_retiring_the_fix_says_what_returns(browser, ada, bob):
    old = ada.entry("The boat sank yesterdy.", at="2026-03-14T23:30:00-08:00", pinned=True)
    tab = browser(ada)
    tab.goto(at(old, "/correct"))
    tab.get_by_label("What it should say").fill("The boat sank yesterday.")
    press(tab, "Save")
    (fixed,) = ada.call("list_memories")["items"]
    assert (fixed["at"], fixed["session_date"]) == ("2026-03-15T07:30:00Z", "2026-03-14")

    page = press(tab, "Retire")
    assert "The boat sank yesterday." in page
    assert "Will be current again" in page and "yesterdy" in page and "pinned" in tab.inner_text("#others")
    ada.call("pin_memory", id=fixed["id"], pinned=False)
    assert f"{ada.name} unpinned" in press(tab, "Retire") and ada.call("read_memory", id=fixed["id"])["current"]
    tab.goto(at(fixed))
    bob.call("pin_memory", id=fixed["id"])
    assert f"{bob.name} pinned" in press(tab, "Pin")


def test_a_restore_lists_what_it_displaces_and_a_stale_tick_asks_first(browser, ada):
    banned = ada.entry("Force pushes are banned.", pinned=True)["id"]
    fine = ada.entry("Force pushes are fine.", replaces=banned)["id"]
    ada.call("retire_memory", id=fine)
    tab = browser(ada)
    tab.goto(f"/console/memories?scope={ada.scope}&retired=true")
    tab.locator(f"[name=id][value='{fine}']").check()
    press(tab, "Restore")
    others = tab.inner_text("#others")
    assert "are banned" in others and "pinned" in others and "Will no longer be current" in others
    assert ada.call("read_memory", id=banned)["current"]
    press(tab, "Restore 1 memory")
    assert not ada.call("read_memory", id=banned)["current"]

    seen = ada.fact("ferry", "price", "4 euros")["id"]
    tab.goto(f"/console/memories?scope={ada.scope}")
    tab.locator(f"[name=id][value='{seen}']").check()
    ada.fact("ferry", "price", "5 euros")
    assert "is no longer current" in press(tab, "Retire") and "5 euros" in tab.inner_text("#stays")
    assert ada.call("list_memories", retired=True)["items"] == []


def test_undoing_an_unpin_gives_the_pin_back_to_its_owner(browser, service, ada):
    rule = ada.entry("Never push to main.", pinned=True)
    tab = browser(service.agent(ada.scope, admin=True))
    tab.goto(at(rule))
    press(tab, "Unpin")
    press(tab, "Undo")
    assert ada.call("pin_memory", id=rule["id"], pinned=False)["action"] == "unpin"


def test_pairs_are_counted_and_dismissed_with_no_ruling(browser, service, ada, bob):
    old, new = ada.entry(OSLO)["id"], ada.entry(PORTO)["id"]
    for agent, price in ((ada, "4 euros"), (bob, "5 euros"), (ada, "4 euros")):
        agent.fact("ferry", "price", price)
    compared(ada)
    assume_guess(service, new, old, 0.9)
    tab = browser(bob)
    tab.goto(f"/console/review?scope={ada.scope}")
    assert tab.inner_text("#count") == "2 waiting: 1 conflict, proposal or request, then 1 pair, likeliest first."
    tab.get_by_role("link", name="Dismiss the pairs").click()
    assert PORTO in tab.inner_text("ol") and "ferry" not in tab.inner_text("ol")
    assert "overwrote each other" in press(tab, "Dismiss those")
    assert reviews(ada) == [] and "rulings" not in ada.call("read_memory", id=old)
    assert by_id(ada.word_hits("Mira"))[old]["newer"]["id"] == new

    assert "Nothing awaits review" in press(tab, "Go back to the earlier value")
    assert values(ada) == [("5 euros", False)]
    assert "overwrote each other" in press(tab, "Undo")
    press(tab, "Bring back 1 dismissed pair")
    assert reviews(ada) == [("similar", old, new)]


def test_a_page_opens_at_the_match_and_keeps_an_as_of_view(browser, ada):
    note = ada.note("long.md", "The tide & more.\n\n" * 150 + "The <b>spare</b> keys hang by the door.")
    chat = ada.chat("chat", *(f"Mira: Line {n}. {'Blah. ' * 90 * (n > 97)}" for n in range(102)))
    turn = ada.call("read_memory", id=chat["id"], max_tokens=50_000)["turns"][101]
    tab = browser(ada, viewport={"width": 390, "height": 700})
    for path, words in [
        (at(note, "?q=the+spare+key+amp"), "spare"),
        (at(note, "?q=key&view=source"), "keys"),
        (at(turn), "101"),
    ]:
        tab.goto(path)
        tab.wait_for_function("() => scrollY > 0 && document.activeElement.getBoundingClientRect().top < 700")
        assert words in tab.inner_text(":focus") and tab.locator("main b").count() == 0

    first = ada.fact("ferry", "price", "4 euros", at="2026-01-01")
    tab.goto(at(ada.fact("ferry", "price", "5 euros"), "?as_of=2026-02-01"))
    links = tab.locator("main a[href^='/console/memories']:not(:text('Back to now'))")
    assert all("as_of=2026-02-01" in link.get_attribute("href") for link in links.all())
    tab.get_by_role("link", name="Open the version that was").click()
    assert first["id"] in tab.url and "This was current then" in tab.inner_text("main")


@pytest.mark.parametrize("change", ["rule", "retire", "expire"])
def test_a_ruling_from_a_stale_page_is_refused(service, console, ada, bob, change):
    old, new, me = ada.entry(OSLO)["id"], ada.entry(PORTO)["id"], console(ada)
    seen = me.get("/console/review", scope=ada.scope).text.partition('name="seen" value="')[2].partition('"')[0]
    if change == "rule":
        relate(bob, new, "coexists", old)
    elif change == "retire":
        bob.call("retire_memory", id=new)
    else:
        service.deployment.sql(f"""
            SET search_path = memory_private; UPDATE memories SET expires_at = now() WHERE public_id = '{new}';
            SELECT refresh_timeline(scope_id, ARRAY[id]) FROM memories WHERE public_id = '{new}'""")
    page = me.post("/console/review", status=409, older=old, newer=new, decision="newer", seen=seen)
    assert {"rule": "ruled on", "retire": "retired", "expire": "stopped holding"}[change] in page.words
    assert ada.call("read_memory", id=old)["current"]
