import json

import pytest

from pgrecall_client import Client, Forbidden
from tests.trust.test_erasure import tables_holding


@pytest.fixture
def users(app, tenant):
    """Two of the tenant's, and one of a tenant whose name begins alike."""
    scopes = [f"{tenant}mira", f"{tenant}語", f"{tenant[:-1]}2/sam"]
    for scope in scopes:
        app.fact("kayak", "colour", "red", scope=scope)
    return scopes


def scopes_of(things):
    return sorted(thing["scope"] for thing in things)


def test_every_read_takes_a_prefix(service, app, tenant, users):
    everyone = app.within(f"{tenant}*")
    found = everyone.search("kayak")
    assert "empty" not in found["relevance"].get("message", "")
    for things in (
        found["hits"],
        everyone.word_hits("kayak"),
        everyone.call("get_context")["facts"],
        everyone.call("retrieve_memory", subject="kayak")["facts"],
        everyone.call("list_memories")["items"],
        everyone.call("whats_new")["changes"],
    ):
        assert scopes_of(things) == users[:2]
    assert scopes_of(app.word_hits("kayak", scope=f"{tenant}m*,{users[2]}")) == [users[0], users[2]]
    in_sql = service.deployment.sql("SELECT scope FROM memory.search_text('kayak', %s) ORDER BY 1", [f"{tenant}*"])
    assert [scope for (scope,) in in_sql] == users[:2]
    assert "empty" in app.search("kayak", scope=f"{tenant}z*")["relevance"]["message"]
    everyone.refused(400, "remember", statement="Tea.")


def test_a_prefix_reaches_only_what_the_key_may_read(service, admin, app, tenant, users):
    for reader in (service.agent(reads=[users[0]]), admin.narrowed(app, users[0])):
        assert scopes_of(reader.word_hits("kayak", scope="user:*")) == users[:1]
        reader.refused(403, "search_text", query="kayak", scope=f"{tenant[:-1]}2/*")
        reader.refused(403, "erase_scope", scope=f"{tenant}*")


def test_erasing_a_prefix_takes_its_users_and_their_keys_once(service, admin, app, tenant, users):
    devices = [admin.narrowed(app, scope) for scope in (users[0], f"{tenant}unborn")]
    counted = app.call("erase_scope", scope=f"{tenant}*", dry_run=True)
    erased = app.call("erase_scope", scope=f"{tenant}*", request_id="r")
    assert (counted["erased"], counted["scopes"]) == (erased["erased"], erased["scopes"]) == (2, 2)
    assert tables_holding(service.deployment, tenant) == set()
    for device in devices:
        device.refused(401, "memory_status")

    app.entry("A kayak again.")
    assert app.call("erase_scope", scope=f"{tenant}*", request_id="r")["erased"] == 0
    assert scopes_of(app.word_hits("kayak", scope="*")) == [users[0], users[2]]
    admin.refused(400, "erase_scope", scope="*")


def test_an_application_exports_over_http_and_the_read_log_has_it(service, admin, app, tenant, users):
    with Client(service.address, key=app.key) as client:
        header, *lines, end = map(json.loads, b"".join(client.export(f"{tenant}*")).splitlines())
        nobody = [json.loads(line) for line in b"".join(client.export(f"{tenant}nobody")).splitlines()]
        with pytest.raises(Forbidden):
            list(client.export("global"))
    assert (header["scopes"], end) == (users[:2], {"kind": "end", "lines": len(lines)})
    assert (nobody[0]["scopes"], nobody[1:]) == ([], [{"kind": "end", "lines": 0}])
    (read,) = admin.call("list_reads", agent=app.name, scope="*")["items"]
    assert (read["operation"], read["ids"]) == ("export", [line["id"] for line in lines if "id" in line])
    assert app.post("export", {}).status_code == 400
    assert service.http.post("/v1/export", json={"scope": "*"}).status_code == 401
