"""The main flows in a real browser. They share this file, so that Chromium starts once."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from tests.console.connectors import SdkConnector
from tests.support.loopback import LoopbackServer
from tests.support.tls_proxy import tls_proxy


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


def test_the_sdk_connects_through_a_tls_proxy_and_refreshes(chromium, service, ada, scope, tmp_path):
    callback = LoopbackServer()
    callback.answer = None  # It answers a GET with an error page, which is enough to land on.
    with (
        tls_proxy(service.address, tmp_path) as (origin, trust),
        callback,
        ThreadPoolExecutor(1) as thread,
        chromium.new_context(ignore_https_errors=True) as context,
    ):
        sdk = SdkConnector(f"{origin}/mcp", trust, f"{callback.origin}/back")
        saving = thread.submit(asyncio.run, sdk.call("remember", statement="Mira keeps her kayak in the boathouse."))
        tab = context.new_page()
        tab.set_default_timeout(120_000)
        tab.goto(sdk.to_open.get(timeout=120))
        tab.get_by_label("An agent's key").fill(ada.key)
        tab.get_by_role("button", name="Sign in").click()
        tab.get_by_label("May read and write").fill("global")
        assert "“<b>Helper</b>”" in tab.inner_text("main")
        assert f"{callback.origin}/back" in tab.inner_text("main")
        tab.get_by_role("button", name="Allow").click()
        assert "may not write global" in tab.get_by_role("alert").inner_text()
        tab.get_by_label("May read and write").fill(scope)
        with tab.expect_navigation():
            tab.get_by_role("button", name="Allow").click()
        sdk.landed.put(tab.url)
        saved = saving.result()
        assert [(hit["id"], hit["source"]) for hit in ada.hits("kayak")] == [(saved["id"], ada.name)]

        first = sdk.tokens
        service.deployment.sql(
            "UPDATE memory_private.consents SET token_expires_at = now() WHERE resource = %s", [f"{origin}/mcp"]
        )
        found = thread.submit(asyncio.run, sdk.call("search_memory", query="kayak")).result()
        assert [hit["id"] for hit in found["hits"]] == [saved["id"]]
        assert sdk.tokens.refresh_token != first.refresh_token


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


def test_hostile_memory_runs_nothing_and_fetches_nothing(service, browser, scope):
    bait = f"{service.address}/bait"
    markup = (
        f"</textarea></title>\"'><script>ran=1</script><img src={bait} onerror=ran=1><iframe src={bait}></iframe>"
        f"<style>@import '{bait}'</style><a href=javascript:ran=1>a</a>"
    )
    text = f"{markup}\n\n![a]({bait}) [b](javascript:ran=1) <javascript:ran=1>\n\n| c |\n|--:|\n| d |"
    admin, metadata = service.agent(scope, admin=True), {markup: [markup]}
    admin.note(markup, "# Before")
    admin.call("save_conversation", path=f"{markup}.", title=markup, turns=[{"speaker": markup, "text": text}])
    turn = admin.call("read_memory", path=f"{markup}.")["turns"][0]
    note = admin.note(markup, f"# {text}", metadata=metadata)
    fact = admin.fact(markup, markup, text, statement=text, via=markup, replaces=admin.entry(text)["id"])
    admin.entry(text, replaces=turn["id"])

    # With the policy off, so that the pages are shown to be safe by themselves.
    tab, asked = browser(admin, bypass_csp=True), []
    tab.on("request", lambda request: asked.append(request.url))
    for path in [note["id"], fact["id"], turn["id"], f"{turn['id']}/correct", f"{note['id']}/correct"]:
        tab.goto(f"/console/memories/{path}")
        assert "<script>ran=1</script>" in tab.inner_text("main")
        assert tab.locator("main :is(script, img, iframe, style, [style], [href^=javascript])").count() == 0
        assert tab.evaluate("window.ran") is None
    assert not [url for url in asked if "bait" in url]

    with tab.expect_navigation():
        tab.get_by_role("button", name="Save").click()
    assert tab.get_by_role("status").inner_text() == "That was already saved."


# Review and admin


def test_reviewing_by_keyboard(browser, ada, bob):
    def press(key):
        with tab.expect_navigation():
            tab.keyboard.press(key)
        tab.wait_for_function("() => document.activeElement.matches('form.review')")
        return tab.locator("form.review mark").all_inner_texts()

    ada.fact("ferry", "price", "4 euros"), bob.fact("ferry", "price", "5 euros")
    ada.entry("Mira lives in Oslo."), ada.entry("Mira lives in Porto.")
    tab = browser(ada)
    tab.goto(f"/console/review?scope={ada.scope}")
    cursor = ada.call("whats_new", cursor="now")["nextCursor"]
    tab.keyboard.press("Alt+2")
    tab.evaluate("document.body.dispatchEvent(new KeyboardEvent('keydown', {key: '3', repeat: true, bubbles: true}))")
    tab.get_by_label("Scope", exact=True).press("4")
    tab.locator("form.review").focus()
    assert press("s") == ["Oslo", "Porto"]
    with tab.expect_navigation():
        tab.keyboard.press("1")
    assert press("u") == ["Oslo", "Porto"]
    changes = ada.call("whats_new", cursor=cursor)["changes"]
    assert [change["action"] for change in changes] == ["relate", "relate", "reopen", "reopen"]


def test_reloading_a_new_keys_page_neither_shows_it_nor_issues_another(browser, service, ada):
    admin = service.agent(admin=True)
    tab = browser(admin)
    tab.goto(f"/console/admin/agents/{ada.name}")
    tab.get_by_role("button", name="Issue it and show it").click()
    key = tab.locator("#key").inner_text()
    tab.wait_for_load_state()
    tab.reload()
    assert key not in tab.content() and len(admin.post("list_keys", {"agent": ada.name}).json()["items"]) == 2


# Reads
