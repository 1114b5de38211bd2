"""The main flows in a real browser. They share this file, so that Chromium starts once."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from tests.console.connectors import Connector, SdkConnector
from tests.support.deployment import Deployment
from tests.support.loopback import LoopbackServer
from tests.support.tls_proxy import tls_proxy

PHONE = {"viewport": {"width": 360, "height": 640}}


def press(tab, name):
    with tab.expect_navigation():
        tab.get_by_role("button", name=name).first.click()
    return tab.inner_text("main")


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


def test_a_sign_in_that_expires_loses_nothing(browser, service, ada, scope):
    def press_too_late(button, *wrong_keys):
        service.deployment.sql(
            "UPDATE memory_private.sign_ins SET expires_at = now() WHERE key_id IN "
            "(SELECT id FROM memory_private.agent_keys WHERE key_hash = sha256(%s))",
            [ada.key.encode()],
        )
        assert "nothing was changed" in press(tab, button)
        for key in (*wrong_keys, ada.key):
            tab.get_by_label("An agent's key").fill(key)
            press(tab, "Sign in")

    tab, typed = browser(ada), "\nMira keeps her <kayak>\nin the boathouse."
    tab.goto(f"/console/new?scope={scope}")
    tab.get_by_label("What to remember").fill(typed)
    tab.get_by_label("Pin it").check()
    press_too_late("Save", "pgr_wrong")
    assert tab.url.endswith(f"/console/new?scope={scope}")
    assert tab.get_by_label("What to remember").input_value() == typed
    press(tab, "Save")
    assert [hit["pinned"] for hit in ada.word_hits("kayak")] == [True]

    tab.goto(f"/console/memories?scope={scope}")
    tab.locator("[name=id]").check()
    press(tab, "Erase…")
    press_too_late("Erase 1 memory")
    assert tab.url.endswith(f"/console/memories?scope={scope}") and tab.locator("[name=id]").is_checked()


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


def test_each_block_of_a_note_has_its_own_direction(browser, ada):
    def style(part, name):
        return tab.locator(part).last.evaluate("(it, name) => getComputedStyle(it)[name]", name)

    blocks = ["`ls` שלום\u200f עולם", "Hello.", "- مرحبا\n- Tea\u200e\u200f\u200e", "| שם | ערך |\n|-|-|"]
    note = ada.note("rtl.md", "\n\n".join(["---\ntitle: Notes\n---", *blocks]))
    tab = browser(ada)
    tab.goto(f"/console/memories/{note['id']}")
    directions = tab.locator(".note :is(p, ul, li)").evaluate_all(
        "all => all.map(it => getComputedStyle(it).direction)"
    )
    assert directions == ["rtl", "ltr", "rtl", "rtl", "ltr"]
    assert "שלום\u200f עולם" in tab.inner_text(".note") and "⟦U+200E⟧⟦U+200F⟧⟦U+200E⟧" in tab.inner_text(".note")
    assert style(".note ul", "paddingLeft") != "0px" and style(".note th", "paddingRight") != "0px"
    fact = ada.fact("השרת", "מיקום", "Paris")
    tab.goto(f"/console/memories?scope={ada.scope}")
    assert style(f"#row-{fact['id']}", "direction") == "rtl"


# Review and admin


def test_reviewing_by_keyboard(browser, ada, bob):
    def decide(key):
        with tab.expect_navigation():
            tab.keyboard.press(key)
        tab.wait_for_function("() => document.activeElement.matches('form.review')")
        return tab.locator("form.review mark").all_inner_texts()

    ada.fact("ferry", "price", "4 euros"), bob.fact("ferry", "price", "5 euros")
    ada.entry("Mira lives in Oslo."), ada.entry("Mira lives in Porto.")
    tab = browser(ada, viewport={"width": 360, "height": 400})
    tab.goto(f"/console/review?scope={ada.scope}")
    cursor = ada.call("whats_new", cursor="now")["nextCursor"]
    tab.keyboard.press("Alt+2")
    tab.evaluate("document.body.dispatchEvent(new KeyboardEvent('keydown', {key: '3', repeat: true, bubbles: true}))")
    tab.get_by_label("Scope", exact=True).press("4")
    tab.locator("form.review").focus()
    assert decide("s") == ["Oslo", "Porto"]
    with tab.expect_navigation():
        tab.keyboard.press("1")
    assert decide("u") == ["Oslo", "Porto"]
    tab.wait_for_function("() => document.querySelector('[role=status]').getBoundingClientRect().top >= 0")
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


def test_on_a_phone_errors_are_beside_their_fields_and_admin_asks_first(browser, service, ada, scope):
    admin = service.agent(admin=True)
    tab = browser(admin, **PHONE)
    tab.goto(f"/console/admin/agents/{ada.name}")
    for link in tab.get_by_role("navigation").get_by_role("link").all():
        assert 0 <= (box := link.bounding_box())["x"] <= 360 - box["width"]
    tab.get_by_label("Only for this scope").fill("project:elsewhere")
    press(tab, "Issue it")
    problem = tab.locator("#field-scope + [role=alert]")
    assert problem.inner_text().startswith(f"Only for this scope: {ada.name} may not read that scope")
    assert 0 < problem.bounding_box()["y"] < 600 and tab.get_by_role("alert").count() == 1

    tab.get_by_label("May only read").fill(scope)
    assert f"may still write {scope}" in press(tab, "Grant")
    for button, question in [("Make it an admin", "all memory"), ("Take admin away", "only the scopes")]:
        assert question in press(tab, button)
        assert ada.post("list_agents", {}).is_success is (button == "Take admin away")
        press(tab, button)
    ada.entry("Tea.")
    tab.goto(f"/console/admin/export?scope={scope},{scope}x")
    press(tab, "Download")
    assert f"{scope}x is empty" in problem.inner_text()
    tab.goto("/console/memories?since=2026-05-01&until=2026-01-01")
    assert tab.inner_text("#problem-until").startswith("Dated until: this is before the first date")


def test_a_person_revokes_their_own_connector(browser, console, service, ada, scope):
    connector, tab = Connector(service).allowed_by(console(ada), write=scope), browser(ada)
    assert connector.works()
    tab.goto("/console/connectors")
    asked = press(tab, "Revoke…")
    assert f"Writes {scope}" in asked and "last used" in asked and connector.works()
    assert "There are no connectors" in press(tab, "Revoke it for good") and not connector.works()


# A scope's pages


def test_what_is_lasting_leads_to_its_memory_and_is_in_the_briefing(browser, ada, scope):
    rule, tab = ada.entry("Staging is on port 8080.", lasting=True), browser(ada)
    ada.entry("The build was slow today.", lasting=False)
    tab.goto(f"/console/lasting?scope={scope}")
    assert tab.locator(".row-title").all_inner_texts() == ["Staging is on port 8080."]
    assert tab.locator(".row-title").get_attribute("href") == f"/console/memories/{rule['id']}"
    tab.goto(f"/console/briefing?scope={scope}")
    assert ada.call("recall_unasked", max_tokens=1500)["text"] in tab.locator("#briefing").text_content()


def test_settings_say_where_they_come_from_and_ask_before_erasing(browser, service, ada, scope):
    service.agent(admin=True).call("configure_scope", scope=f"{scope}*", max_passages=500)
    ada.chat("chat", "Mira: Tea?", "Jon: Yes.", at="2020-01-01T10:00:00Z")
    tab = browser(ada)
    tab.goto(f"/console/settings?scope={scope}")
    assert tab.inner_text("#source-max_passages") == f"inherited 500, from {scope}*"
    tab.get_by_label("Days to keep turns").fill("a month")
    assert "Days to keep turns: enter a whole number." in press(tab, "Save")
    tab.get_by_label("Days to keep turns").fill("30")
    assert "2 turns" in press(tab, "Save") and "keepTurnsDays" not in ada.call("configure_scope")
    press(tab, "Save, and erase 2 turns")
    assert ada.call("configure_scope")["keepTurnsDays"] == 30


def test_an_outage_shows_no_drivers_text_and_keeps_the_form(chromium, deployment, cluster_url):
    ((name,),) = deployment.sql("SELECT current_database()")
    cluster = Deployment(cluster_url)
    with deployment.serve(embedding="none") as running, chromium.new_context(base_url=running.address) as context:
        tab, ada = context.new_page(), running.agent()
        tab.goto("/console/new")
        tab.get_by_label("An agent's key").fill(ada.key)
        press(tab, "Sign in")
        tab.get_by_label("What to remember").fill("Mira has a kayak.")
        cluster.sql(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        cluster.sql("SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = %s", [name])
        shown = press(tab, "Save")
        assert "The database is not available" in shown and name not in shown and "connection" not in shown
        cluster.sql(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
        press(tab, "Try again")
        assert len(ada.word_hits("kayak")) == 1
