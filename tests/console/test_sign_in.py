import html
import json
import re
import socket

import pytest

from tests.support.client import ids


@pytest.fixture(scope="module")
def admin(service):
    return service.agent(admin=True)


def link_for(agent):
    made = agent.http.post("/console/links", headers={"Authorization": f"Bearer {agent.key}"})
    return made.json()["link"]


def is_signed_in(visitor):
    return visitor.get("/console").url.path == "/console"


def token_of(visitor):
    (cookie,) = (cookie for cookie in visitor.http.cookies.jar if cookie.name.startswith("pgrecall_console"))
    return cookie.value


def test_a_link_works_once_and_leaves_no_trace(service, console, ada):
    link, first, second = link_for(ada), console(), console()
    landed = first.get("/console/sign-in", link=link)
    assert (landed.url.path, landed.url.query) == ("/console", b"") and ada.name in landed.text
    assert {"HttpOnly", "Path=/console", "SameSite=lax"} == set(landed.history[0].headers["set-cookie"].split("; ")[1:])

    refused = second.get("/console/sign-in", 401, link=link)
    assert "was used already" in refused.words and link not in str(refused.url) and not is_signed_in(second)
    assert "still signed in" in first.get("/console/sign-in", link=link).words
    second.get("/console/sign-in", 401, link=token_of(first))
    kept = f"{service.output()} {service.deployment.sql('SELECT * FROM memory_private.sign_ins')}"
    assert not [secret for secret in (link, token_of(first), ada.key) if secret in kept]


def test_links_and_sign_ins_expire(service, console, ada):
    link, me = link_for(ada), console(ada)
    ours = "key_id IN (SELECT id FROM memory_private.agent_keys WHERE key_hash = sha256(%s))"
    left = f"SELECT ceil(extract(epoch FROM expires_at - now()) / 600) FROM memory_private.sign_ins WHERE {ours}"
    assert sorted(service.deployment.sql(left, [ada.key.encode()])) == [(1,), (72,)]
    service.deployment.sql(f"UPDATE memory_private.sign_ins SET expires_at = now() WHERE {ours}", [ada.key.encode()])
    assert not is_signed_in(me)
    me.get("/console/sign-in", 401, link=link)


@pytest.mark.parametrize("ending", ["revoke_key", "revoke_agent", "expiry", "sign-out"])
def test_a_sign_in_ends_with_its_key(service, console, admin, ada, ending):
    me = console(ada)
    cookies, (key_id,) = dict(me.http.cookies), ids(admin.post("list_keys", {"agent": ada.name}).json()["items"])
    assert is_signed_in(me)
    if ending == "expiry":
        service.deployment.sql("UPDATE memory_private.agent_keys SET expires_at = now() WHERE id = %s", [key_id])
    elif ending == "sign-out":
        me.post("/console/sign-out")
    else:
        assert admin.post(ending, {"id": key_id} if ending == "revoke_key" else {"name": ada.name}).is_success
    assert dict(me.http.cookies) == cookies and not is_signed_in(me)
    assert "nothing was changed" in me.post("/console/sign-out", 401).words


def test_a_form_outlives_its_sign_in_and_a_new_one_by_link(console, ada, scope):
    me = console(ada)
    me.http.cookies.clear()
    asked = me.post("/console/new", 401, statement="Tea <for> two.", scope=scope)
    fields = {name: html.unescape(value) for name, value in re.findall(r'name="(.*?)" value="(.*?)"', asked.text)}
    assert "not signed in yet" in me.post("/console/sign-in", 401, **fields).words
    me.get("/console/sign-in", link=link_for(ada))
    assert "Tea <for> two." in me.post("/console/sign-in", **fields).words
    stale = me.post("/console/new", 403, csrf_token=fields["csrf_token"], statement="Tea <for> two.", scope=scope)
    assert "Tea <for> two." in stale.words and ada.call("list_memories")["items"] == []


def test_what_was_ticked_to_be_kept_outlives_a_sign_in(console, ada, scope):
    kept, me = ada.entry("The diabetes charity run is in May.")["id"], console(ada)
    held = {"held.scope": scope, "held.topic": "diabetes", "held.keep": kept}
    page = me.post("/console/sign-in", by_link="true", next="/console/forget", **held)
    assert f'name="keep" value="{kept}" checked' in page.text


def test_the_cookie_opens_nothing_but_the_console(service, console, ada):
    me = console(ada)
    cookie = "; ".join(f"{name}={value}" for name, value in me.http.cookies.items())
    for path in ("/v1/memory_status", "/mcp", "/console/links"):
        for headers in ({"Cookie": cookie}, {"Authorization": f"Bearer {token_of(me)}"}):
            assert service.http.post(path, json={}, headers=headers).status_code == 401
    unfollowed = cookie.replace(token_of(me), link_for(ada))
    assert service.http.get("/console", headers={"Cookie": unfollowed}).status_code == 303


def test_a_form_needs_its_own_browsers_token_and_origin(console, ada):
    me, other, newcomer = console(ada), console(ada), console()
    for token in ("", "é", other.csrf_token):
        assert "nothing was changed" in me.post("/console/sign-out", 403, csrf_token=token).words
    sent = {"csrf_token": me.csrf_token}
    assert me.http.post("/console/sign-out", data=sent, headers={"Origin": "https://a.example"}).status_code == 403
    assert is_signed_in(me)
    newcomer.post("/console/sign-in", 403, key=ada.key, csrf_token=other.csrf_token)
    assert not is_signed_in(newcomer)


def test_the_form_says_why_and_leads_only_to_the_console(console, ada):
    me = console()
    me.get("/console/sign-in")
    failed = me.post("/console/sign-in", 401, key="pgr_wrong", next="/console?days=7")
    assert "unknown, expired or revoked" in failed.words and "pgr_wrong" not in failed.text
    assert 'value="/console?days=7"' in failed.text
    before = token_of(me)
    me.post("/console/sign-in", key=ada.key)
    assert token_of(me) != before
    for elsewhere in (
        "//a.example",
        "/console/../docs",
        "/console/%2E%2e/docs",
        "/console\\a",
        "/console\n",
        "/consoles",
    ):
        answer = me.http.get("/console/sign-in", params={"next": elsewhere}, follow_redirects=False)
        assert answer.headers["location"] == "/console"


def test_the_cookie_is_secure_over_https(console):
    assert (
        "; Secure"
        in console().http.get("/console/sign-in", headers={"X-Forwarded-Proto": "https"}).headers["set-cookie"]
    )


def test_every_response_has_the_policy(console, ada):
    me = console(ada)
    page = me.get("/console")
    files = [me.get(path) for path in re.findall(r'"(/console/static/.*?)"', page.text)]
    refusals = [
        me.get("/console/nowhere", 404),
        me.get("/console/static/none.css", 404),
        me.get("/console/sign-out", 405),
        me.get("/console", 400, days="many"),
        me.http.get("/console", headers={"Host": "a.example"}),
    ]
    for response in (page, *files, *refusals, me.get("/docs")):
        policy = response.headers["content-security-policy"]
        assert {"default-src 'none'", "frame-ancestors 'none'", "base-uri 'none'"} <= set(policy.split("; "))
        assert "unsafe" not in policy and response.headers["x-content-type-options"] == "nosniff"
    assert {response.headers["cache-control"] for response in (page, *refusals)} == {"no-store"}
    assert {response.headers["cache-control"] for response in files} == {"max-age=31536000"}
    assert all("<h1>" in response.text for response in refusals) and refusals[-1].status_code == 403


def test_the_command_prints_a_link_for_the_operator_that_can_be_revoked(service, console, admin):
    assert "link=" not in service.output() and "`pgrecall console`" in service.output()
    printed = service.deployment.run("console", port=service.http.base_url.port)
    assert "signs in as operator" in printed.stderr and "No service" not in printed.stderr
    me = console()
    assert 'href="/console/admin"' in me.get(printed.stdout.strip()).text
    for key in admin.post("list_keys", {"agent": "operator"}).json()["items"]:
        assert key["expiresAt"] and admin.call("revoke_key", id=key["id"])
    assert not is_signed_in(me)


def test_the_command_asks_a_service_for_a_keys_link(service, console, bob):
    printed = json.loads(service.deployment.run("console", "--json", url=service.address, key=bob.key).stdout)
    page = console().get(printed["url"])
    assert printed["agent"] == bob.name and bob.name in page.text and 'href="/console/admin"' not in page.text


def test_the_command_says_when_no_service_answers(service, bob):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        printed = service.deployment.run("console", "--agent", bob.name, port=closed.getsockname()[1])
    assert "No service answers" in printed.stderr and "link=" in printed.stdout
