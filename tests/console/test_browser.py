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


# A memory's page


# Review and admin


# Reads
