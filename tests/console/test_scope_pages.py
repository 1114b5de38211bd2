"""What is lasting, an agent's briefing, and a scope's settings."""

import html
import re

from tests.support.deployment import unique

RULE = "Never rename a migration that has shipped."


def briefing_on(page):
    return html.unescape(re.search(r'id="briefing">\n(.*?)</pre>', page.text, re.DOTALL)[1])


def test_a_briefing_is_the_agents_own_and_is_logged_as_the_viewers(console, service, bob, scope):
    admin, rule = service.agent(admin=True), bob.entry(RULE, lasting=True)["id"]
    me, asked = console(admin), {"agent": bob.name, "scope": scope}
    pages = {way: briefing_on(me.get("/console/briefing", way=way, **asked)) for way in ("hook", "tool", "api")}
    assert {read["agent"] for read in admin.call("list_reads", id=rule)["items"]} == {admin.name}

    assert pages["hook"].split("\n")[2:-1] == bob.call("recall_unasked", max_tokens=1500)["text"].split("\n")
    assert pages["api"] == bob.call("get_context", format="text")["text"]
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "get_context"}}
    headers = {"Authorization": f"Bearer {bob.key}", "Accept": "application/json"}
    answer = service.http.post("/mcp", params={"scope": scope, "lean": "true"}, json=call, headers=headers)
    assert pages["tool"] == answer.json()["result"]["content"][0]["text"] and RULE in pages["tool"]

    me.get("/console/briefing", 403, agent=bob.name, scope="global")
    me.get("/console/briefing", 404, agent=unique("nobody"), scope=scope)
    for stranger in map(console, (service.agent(), admin.narrowed(admin, f"{scope}-b"))):
        for path, query in [("briefing", asked), ("briefing", {"scope": scope}), ("lasting", {"scope": scope})]:
            assert RULE not in stranger.get(f"/console/{path}", 403, **query).text
        stranger.get("/console/settings", 403, scope=scope)


def test_a_prefix_counts_only_the_turns_that_its_setting_would_reach(console, service, ada, scope):
    me, path = console(service.agent(admin=True)), f"/console/settings?scope={scope}*"
    for name in ("a", "b"):
        ada.within(f"{scope}-{name}").chat("chat", "Mira: Tea?", "Jon: Yes.", at="2020-01-01T10:00:00Z")
    ada.call("configure_scope", scope=f"{scope}-b", keep_turns_days=90_000)
    for agreed in ("", "1"):
        asked = me.post(path, keep_turns_days=30, confirmed=agreed).words
        assert f"2 turns in {scope}*" in asked and f"{scope}-b" not in asked
    assert "keepTurnsDays" not in ada.call("configure_scope")

    me.post(path, keep_turns_days=30, confirmed=2, judge="", was_judge="")
    reset = {"keep_turns_days": "", "was_keep_turns_days": 90_000}
    assert "after 30 days? 2 turns" in me.post(f"/console/settings?scope={scope}-b", **reset).words
    console(ada).post(path, 403, keep_turns_days=1)
    console(service.agent(f"{scope}-b")).post(f"/console/settings?scope={scope}-b", 403, **reset)


def test_what_cannot_be_kept_is_named_as_its_row_is(console, ada, scope):
    chat = ada.chat("zoo", "Mira: Hello there.", title="Walrus visit")["id"]
    turn, me = ada.call("read_memory", id=chat)["turns"][0]["id"], console(ada)
    sent = {"scope": scope, "topic": "walrus", "token": ada.call("forget_topic", topic="walrus")["token"]}
    refused = me.post("/console/forget", 400, **sent, keep=turn).words
    assert "turn “Hello there.”" in refused and "conversation “Walrus visit”" in refused and turn not in refused
    assert "0" * 20 not in me.post("/console/forget", 409, **sent, keep=[turn, "0" * 20]).text


def test_settings_and_add_start_in_a_scope_that_the_key_may_write(console, service, ada, scope):
    def scope_on(page):
        return re.search(r'value="([^"]*)"[^>]* name="scope"', page.text)[1]

    ada.entry(RULE)
    own = f"{scope}-own"
    for writes, start in [([own], own), ([own, f"{own}2"], ""), ([f"{own}*"], "")]:
        me = console(service.agent(reads=[scope], writes=writes))
        assert scope_on(me.get("/console/settings")) == start
        assert scope_on(me.get("/console/new")) == scope_on(me.get("/console/new", scope=scope)) == start
