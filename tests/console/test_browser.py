"""The main flows in a real browser. They share this file, so that Chromium starts once."""


def test_signing_in_leads_to_the_page_asked_for(browser, ada):
    tab = browser()
    tab.goto("/console?days=7")
    tab.get_by_label("An agent's key").fill(f" {ada.key} ")
    with tab.expect_navigation():
        tab.keyboard.press("Enter")
    assert tab.url.endswith("/console?days=7")
    assert tab.evaluate("document.cookie") == ""
    tab.keyboard.press("/")
    assert tab.evaluate("document.activeElement.name") == "q"
    tab.get_by_role("button", name="Sign out").click()
    assert tab.get_by_role("status").inner_text() == "You have signed out."


# Memories


def test_a_search_is_explained_and_its_hits_are_retired_by_keyboard(browser, ada, scope):
    ada.entry("Mira keeps her kayak in the boathouse.")
    tab = browser(ada)
    tab.goto(f"/console/memories?scope={scope}")
    tab.keyboard.press("/")
    tab.keyboard.type("kayak")
    with tab.expect_navigation():
        tab.keyboard.press("Enter")
    assert tab.url.endswith(f"?q=kayak&scope={scope.replace(':', '%3A')}")
    assert tab.locator("#agent-text").text_content() == ada.search("kayak", format="text")["text"]
    assert tab.get_by_role("button", name="Retire").is_disabled()
    tab.keyboard.press("a")
    with tab.expect_navigation():
        tab.get_by_role("button", name="Retire").press("Enter")
    assert ada.hits("kayak") == []
    with tab.expect_navigation():
        tab.keyboard.press("u")
    assert len(ada.hits("kayak")) == 1


# A memory's page


# Review and admin


# Reads
