"""OAuth, step by step. `test_browser.py` has the whole flow, with the SDK's client."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.console.connectors import REDIRECT, Connector, query_of
from tests.support.deployment import unique


@pytest.fixture
def admin(service):
    return service.agent(admin=True)


@pytest.fixture
def connected(service, console, ada, scope):
    return Connector(service).allowed_by(console(ada), write=scope)


def listed(admin, agent):
    return [key for key in admin.post("list_keys", {"agent": agent}).json()["items"] if "client" in key]


def test_a_401_leads_to_the_metadata(service):
    url = f"{service.address}/.well-known/oauth-protected-resource"
    assert service.http.post("/mcp", json={}).headers["www-authenticate"] == f'Bearer resource_metadata="{url}"'
    assert service.http.post("/v1/memory_status", json={}).headers["www-authenticate"] == "Bearer"
    resource = service.http.get(url).json()
    assert (resource["resource"], resource["authorization_servers"]) == (f"{service.address}/mcp", [service.address])
    server = service.http.get("/.well-known/oauth-authorization-server").json()
    assert (server["issuer"], server["code_challenge_methods_supported"]) == (service.address, ["S256"])


def test_the_origin_is_loopback_or_a_host_that_was_named(deployment):
    with deployment.serve(allowed_hosts="*,*.corp.example") as service:

        def issuer(host, **headers):
            path = "/.well-known/oauth-authorization-server"
            return service.http.get(path, headers={"Host": host, **headers}).json().get("issuer")

        assert issuer("memory.corp.example", **{"X-Forwarded-Host": "other.example"}) == "https://memory.corp.example"
        assert issuer("localhost:81") == "http://localhost:81"
        for host in ("other.example", "192.0.2.1", "other.example/.corp.example", "localhost:99999"):
            assert issuer(host) is None
            assert service.http.post("/mcp", headers={"Host": host}).headers.get("www-authenticate") in ("Bearer", None)


def test_a_bad_request_is_refused_without_a_redirect(service):
    connector = Connector(service)
    for name, value in [
        ("redirect_uri", f"{REDIRECT}/other"),
        ("code_challenge", None),
        ("code_challenge", "short"),
        ("code_challenge_method", "plain"),
        ("client_id", "made-up"),
        ("resource", "https://other.example/mcp"),
        ("resource", f"{service.address}/v1"),
    ]:
        answer = connector.authorize(**{name: value})
        assert (answer.status_code, answer.json()["error_description"].split(":")[0]) == (400, name)
    assert connector.authorize(resource=f"{service.address}/mcp?lean=true", scope="any").status_code == 302


def test_registration_is_bounded(service):
    for uri in ("javascript:alert(1)", "http://assistant.example/", f"{REDIRECT}#a", f"{REDIRECT}/{'a' * 2000}"):
        assert Connector(service, redirect_uris=[uri]).registered["error"] == "invalid_redirect_uri"
    assert "8,192 bytes" in Connector(service, client_name="a" * 9000).registered["error_description"]
    client = Connector(
        service, client_name="a\x1b\n\u202e\0" + "b" * 99, redirect_uris=["app://a", REDIRECT]
    ).registered
    assert (client["client_name"], client["redirect_uris"]) == ("a " + "b" * 78, [REDIRECT])
    for path in ("/register", "/token", "/revoke"):
        for kind in ("multipart/form-data", "application/x-www-form-urlencoded", "application/json"):
            answer = service.http.post(path, content=b"\xff=\0&" * 1500, headers={"Content-Type": kind})
            assert answer.status_code in (400, 401)


def test_the_person_may_deny_and_another_site_cannot_allow(service, console, ada, scope):
    connector, person = Connector(service), console(ada)
    back = connector.decided_by(person, deny="true", write=scope).headers["location"]
    assert query_of(back) == {"error": "access_denied", "state": "a b&c", "iss": service.address}
    assert connector.decided_by(person, write=scope, csrf_token="other").status_code == 403


def test_a_code_needs_its_client_verifier_redirect_and_audience_and_works_once(service, console, ada, scope):
    connector = Connector(service)
    connector.decided_by(console(ada), read=scope)
    assert connector.exchange(code_verifier="")["error"] == "invalid_grant"
    assert connector.exchange(redirect_uri=f"{REDIRECT}/other")["error"] == "invalid_request"
    assert connector.exchange(resource="https://other.example/mcp")["error"] == "invalid_target"
    assert connector.exchange(client_secret="other")["error"] == "invalid_client"
    assert connector.exchange(**Connector(service).identity)["error"] == "invalid_grant"
    assert connector.exchange()["expires_in"] == 3600
    assert connector.works()
    assert connector.exchange()["error"] == "invalid_grant"
    assert not connector.works()


def test_a_client_may_send_its_secret_in_a_header_or_have_none(service, console, ada, scope):
    person = console(ada)
    assert Connector(service, token_endpoint_auth_method="none").allowed_by(person, read=scope).works()
    basic = Connector(service, token_endpoint_auth_method="client_secret_basic")
    basic.decided_by(person, read=scope)
    assert "access_token" in basic.exchange(auth=tuple(basic.identity.values()), client_secret="")


def test_a_code_expires(service, console, admin, ada, scope):
    connector = Connector(service)
    connector.decided_by(console(ada), read=scope)
    (key,) = listed(admin, ada.name)
    service.deployment.sql("UPDATE memory_private.agent_keys SET expires_at = now() WHERE id = %s", [key["id"]])
    assert connector.exchange()["error"] == "invalid_grant"


def test_refreshing_rotates_and_a_spent_token_ends_the_grant(connected):
    first = connected.tokens
    assert connected.works()
    connected.refresh()
    third = connected.refresh()
    assert connected.works()
    connected.tokens = first
    assert not connected.works()
    assert connected.refresh()["error"] == "invalid_grant"
    connected.tokens = third
    assert not connected.works()
    assert connected.refresh()["error"] == "invalid_grant"


def test_of_several_refreshes_at_once_one_succeeds(connected):
    token = connected.tokens["refresh_token"]
    with ThreadPoolExecutor(4) as threads:
        replies = list(threads.map(lambda _: connected.refresh(refresh_token=token), range(4)))
    assert sorted(reply.get("error", "") for reply in replies) == ["", *["invalid_grant"] * 3]


def test_a_token_is_for_one_mcp_only_and_is_not_kept(service, console, connected, ada, scope):
    assert connected.works()
    assert not connected.works(Host="localhost")
    for path in ("/v1/memory_status", "/console/links"):
        assert connected.post(path, {"scope": scope}).status_code == 401
    visitor = console()
    visitor.get("/console/sign-in")
    secrets = [connected.code, connected.tokens["access_token"], connected.tokens["refresh_token"]]
    rows = service.deployment.sql("SELECT * FROM memory_private.consents JOIN memory_private.agent_keys ON id = key_id")
    for secret in secrets:
        visitor.post("/console/sign-in", status=401, key=secret)
        assert secret[4:40] not in f"{rows} {service.output()}"
    saved = ada.call("read_memory", id=ada.entry(f"They were {' and '.join(secrets)} then.")["id"])
    assert not [part for secret in secrets for part in secret.split(".") if part != "mcp" and part in str(saved)]


def test_a_grant_reaches_only_what_was_chosen(service, console, ada, scope):
    kept, hidden = (ada.within(f"{scope}-{name}").entry(f"The {name} kayak is red.") for name in ("kept", "hidden"))
    connector = Connector(service).allowed_by(console(ada), write=scope, read=f"{scope}-k*")
    saved = connector.call("remember", statement="The boathouse has a canoe and a kayak.")
    assert [hit["id"] for hit in connector.call("search_text", query="kayak")["hits"]] == [saved["id"]]
    for wide in ("*", "project:*"):
        found = connector.call("search_text", query="kayak", scope=wide)["hits"]
        assert {hit["id"] for hit in found} == {saved["id"], kept["id"]}
    assert connector.call("read_memory", id=hidden["id"])["error"] == "not-found"
    assert connector.call("search_text", query="kayak", scope=f"{scope}-hidden")["error"] == "forbidden"
    assert connector.call("retire_memory", id=kept["id"])["error"] == "forbidden"
    assert connector.call("erase_memory", id=saved["id"])["error"] == "forbidden"
    assert connector.call("configure_scope", keep_turns_days=1)["ok"] is False
    for setting in ({"mask": False}, {"max_passages": 9}, {"instructions": "Keep it all."}):
        assert connector.call("configure_scope", **setting)["error"] == "forbidden"
    eraser = Connector(service).allowed_by(console(ada), write=scope, erase="true")
    assert eraser.call("erase_memory", id=saved["id"])["ok"]


def test_nobody_gives_rights_beyond_their_own_key(service, console, admin, ada, bob, scope):
    reader = service.agent(reads=[scope])
    for person, form in [
        (bob, {"read": "*"}),
        (bob, {"write": scope, "erase": "true"}),
        (bob, {"read": scope, "agent": ada.name}),
        (bob, {"read": scope, "agent": unique("new")}),
        (reader, {"write": scope}),
        (admin.narrowed(ada, scope), {"read": f"{scope}-other"}),
        (admin, {"read": scope, "agent": admin.name}),
        (admin, {"write": scope, "agent": reader.name}),
    ]:
        refused = Connector(service).decided_by(console(person), **form)
        assert refused.status_code == 403 and "pgrecall agent" not in refused.text, form


def test_an_admins_form_suggests_an_agent_that_can_be_given_any_scope(service, console, admin, scope):
    person = console(admin)
    for each in (f"{scope}-a", f"{scope}-b"):
        connector = Connector(service)
        form = person.get(connector.authorize().headers["location"])
        name = re.search(r'value="(.*?)"[^>]* name="agent"', form.text)[1]
        assert connector.allowed_by(person, agent=name, read="global", write=each).works()
    refused = connector.decided_by(person, agent=name, write=scope).text
    assert f'id="problem-write">The agent {name} may not write {scope}. Type a new name' in refused


def test_a_grant_shrinks_with_its_agent_and_lapses_with_its_approver(service, console, admin, scope):
    approver, name = service.agent(admin=True), unique("assistant")
    connector = Connector(service).allowed_by(person := console(approver), agent=name, write=scope)
    assert connector.call("remember", statement="The kayak is red.")["ok"]
    admin.post("grant_agent", {"name": name, "drop": [scope], "read": ["*"]})
    assert connector.call("remember", statement="The kayak is blue.")["error"] == "forbidden"
    assert connector.call("search_text", query="kayak", scope="global")["error"] == "forbidden"
    for agent, was_admin in [(name, False), (approver.name, True)]:
        connector = Connector(service).allowed_by(person, agent=name, read=scope)
        for is_admin, works in [(was_admin, True), (not was_admin, False), (was_admin, False)]:
            admin.post("grant_agent", {"name": agent, "admin": is_admin})
            assert connector.works() is works
        assert connector.refresh()["error"] == "invalid_grant"


def test_a_grant_ends_with_the_key_that_gave_it(service, console, admin, ada, scope):
    issued = admin.post("issue_key", {"agent": ada.name, "scope": scope}).json()
    ada.key = issued["key"]
    connector = Connector(service).allowed_by(console(ada), write=scope)
    assert connector.call("remember", statement="The kayak is red.")["ok"]
    soon = "UPDATE memory_private.agent_keys SET expires_at = now() + interval '10 minutes' WHERE id = %s"
    service.deployment.sql(soon, [issued["id"]])
    assert connector.refresh()["expires_in"] <= 600
    admin.call("revoke_key", id=issued["id"])
    assert not connector.works()


def test_a_grant_outlives_the_operators_link_unless_that_is_revoked(service, console, admin, scope):
    link = service.deployment.run("console", "--json").stdout.split("link=")[1].split('"')[0]
    operator = console()
    operator.get("/console/sign-in", link=link)
    connector = Connector(service).allowed_by(operator, agent=(name := unique("assistant")), read=scope)
    ((link_key,),) = service.deployment.sql(
        """UPDATE memory_private.agent_keys SET expires_at = now() - interval '31 days'
        WHERE id = (SELECT parent_id FROM memory_private.agent_keys WHERE id = %s) RETURNING id""",
        [listed(admin, name)[0]["id"]],
    )
    admin.post("issue_key", {"agent": name})  # This clears the keys that expired long ago.
    assert connector.refresh()["expires_in"] == 3600 and connector.works()
    assert f"reads {scope}  connector 'Helper'" in service.deployment.run("key", "list", name).stdout
    admin.call("revoke_key", id=link_key)
    assert not connector.works()


def test_a_grant_is_listed_and_revoked_like_any_key(console, connected, admin, ada, scope):
    (key,) = listed(admin, ada.name)
    assert (key["client"], key["write"], key["erase"], key["expired"]) == ("Helper", [scope], False, False)
    assert "connector “Helper”" in console(admin).get("/console/admin/keys", scope=scope).words
    admin.call("revoke_key", id=key["id"])
    assert not connected.works()
    assert connected.refresh()["error"] == "invalid_grant"


@pytest.mark.parametrize("token", ["access_token", "refresh_token"])
def test_a_client_revokes_its_own_grant(service, connected, token):
    for identity, works in [(Connector(service).identity, True), (connected.identity, False)]:
        assert service.http.post("/revoke", data={"token": connected.tokens[token], **identity}).status_code == 200
        assert connected.works() is works


def test_a_grant_ends_with_an_erased_user_or_its_agent(service, console, admin, scope):
    user, person, name = unique("user:a in b for "), console(admin), unique("assistant")
    everyone = Connector(service).allowed_by(person, agent=name, write=f"{user}*,{scope}")
    for erased in (user, f"{user}*"):
        connector = Connector(service).allowed_by(person, agent=name, write=user, read=scope)
        assert connector.call("remember", statement="The kayak is red.")["ok"]
        admin.call("erase_scope", scope=erased)
        assert not connector.works()
    assert everyone.works()
    admin.post("revoke_agent", {"name": name})
    assert not everyone.works()
