import json

import pytest

from tests.support.client import Client, ids
from tests.support.deployment import unique
from tests.trust.test_erasure import tables_holding


@pytest.fixture(scope="module")
def admin(service):
    return service.agent(None, admin=True)


def manage(admin, operation, status=200, /, **sent):
    response = admin.post(operation, sent)
    assert response.status_code == status, response.text
    return response.json()


def holding(service, key, scope):
    return Client(service.http, None, key, scope)


def test_an_agent_is_added_changed_and_revoked_over_http(service, admin, scope):
    name = unique("app")
    app = holding(service, manage(admin, "add_agent", name=name, read=f"{scope}*,global")["key"], scope)
    manage(admin, "add_agent", 409, name=name)
    app.refused(403, "remember", statement="Tea.")

    granted = manage(admin, "grant_agent", name=name, write=[scope], drop=["global"], erase=True)["agents"]
    rights = {"read": [f"{scope}*"], "write": [scope], "erase": True, "admin": False, "revoked": False}
    assert granted == [{"name": name, **rights}] and granted[0] in manage(admin, "list_agents")["agents"]
    app.entry("Tea.")

    device = holding(service, manage(admin, "issue_key", agent=name, scope=scope)["key"], scope)
    assert manage(admin, "revoke_agent", name=name) == {"ok": True, "name": name, "revoked": True}
    for client in (app, device):
        client.refused(401, "memory_status")
    assert manage(admin, "list_keys", agent=name)["items"] == []
    manage(admin, "issue_key", 409, agent=name)


def test_a_dot_in_an_agents_name_is_not_taken_for_a_field(admin):
    name = unique("ci.bot")
    manage(admin, "add_agent", name=name)
    assert manage(admin, "grant_agent", 404, name=name, drop=["project:none"])["field"] == "drop"


def test_an_admin_can_step_down(service):
    admin = service.agent(admin=True)
    assert manage(admin, "grant_agent", name=admin.name, admin=False)["agents"][0]["admin"] is False
    manage(admin, "list_agents", 403)


def test_a_key_is_rotated_with_no_gap(service, admin, ada, scope):
    (old_id,) = ids(manage(admin, "list_keys", agent=ada.name)["items"])
    new = holding(service, manage(admin, "issue_key", agent=ada.name)["key"], scope)
    assert new.entry("Tea.", request_id="once")["id"] == ada.entry("Tea.", request_id="once")["id"]
    manage(admin, "revoke_key", id=old_id)
    ada.refused(401, "memory_status")
    assert new.call("memory_status")["agent"] == ada.name
    manage(admin, "revoke_key", 404, id=old_id)


def test_a_key_expires_and_is_later_forgotten(service, admin, ada, scope):
    issued = manage(admin, "issue_key", agent=ada.name, scope=scope, expires_at="2100-01-01", timezone="Asia/Tokyo")
    assert issued["expiresAt"] == "2099-12-31T15:00:00Z"
    device = holding(service, issued["key"], scope)
    device.entry("Tea.")
    for ago, listed in (("0 days", [True]), ("31 days", [])):
        expire = "UPDATE memory_private.agent_keys SET expires_at = now() - %s::interval WHERE id = %s"
        service.deployment.sql(expire, [ago, issued["id"]])
        assert "expired" in device.refused(401, "memory_status")["message"]
        manage(admin, "issue_key", agent=ada.name)
        assert [key["expired"] for key in manage(admin, "list_keys", scope=scope)["items"]] == listed


def test_narrowing_never_widens(service, admin, scope):
    agent = service.agent(reads=[scope], writes=["global"])
    reader = admin.narrowed(agent, scope)
    reader.refused(403, "remember", statement="Tea.")
    manage(admin, "issue_key", 400, agent=agent.name, scope=f"{scope}-b")
    manage(admin, "grant_agent", name=agent.name, write=scope)
    assert reader.call("read_memory", id=reader.entry("Tea.")["id"])["source"] == agent.name
    assert reader.call("memory_status")["agent"] == agent.name
    reader.refused(403, "erase_scope")


def test_a_users_keys_are_erased_with_the_user(service, admin):
    app, user = service.agent(writes=["user:*"], erase=True), unique("Zq")
    device, neighbour = (admin.narrowed(app, f"user:{user}{ending}") for ending in (" in global", ""))
    device.entry("Tea.")
    assert device.call("memory_status", scope="*")["scopes"] == [device.scope]
    for scope in (neighbour.scope, "global", device.scope.lower()):
        assert user not in device.refused(403, "list_memories", scope=scope)["message"]
    app.call("erase_scope", scope=device.scope)
    device.refused(401, "remember", statement="I am back.")
    neighbour.call("erase_scope")
    assert tables_holding(service.deployment, user) == set()


def test_keys_are_listed_in_pages_that_survive_revoking(admin, ada, scope):
    issued = sorted(manage(admin, "issue_key", agent=ada.name, scope=scope)["id"] for _ in range(3))
    first = manage(admin, "list_keys", scope=scope, limit=2)
    manage(admin, "revoke_key", id=issued[1])
    last = manage(admin, "list_keys", scope=scope, limit=2, cursor=first["nextCursor"])
    assert ids(first["items"] + last["items"]) == issued and "nextCursor" not in last


@pytest.mark.parametrize(
    ("operation", "sent", "status", "cause"),
    [
        ("issue_key", {"scope": " "}, 400, "scope is blank"),
        ("issue_key", {"scope": "*"}, 400, "scope:"),
        ("issue_key", {"scope": "project:a,global"}, 400, "scope:"),
        ("issue_key", {"expires_at": "2020-01-01"}, 400, "has passed"),
        ("issue_key", {"request_id": "once"}, 400, "request_id is not an argument"),
        ("issue_key", {"agent": "nobody"}, 404, "no agent nobody"),
        ("issue_key", {"agent": "operator"}, 409, "command line"),
        ("add_agent", {"name": "ada in global"}, 400, "name:"),
        ("add_agent", {"name": "ada", "write": ["acme"]}, 400, "write[0]:"),
        ("revoke_key", {"id": "pgr_secret"}, 400, "that is a key"),
    ],
)
def test_bad_input_is_refused_by_its_cause(admin, operation, sent, status, cause):
    agent = {"agent": admin.name} if operation == "issue_key" else {}
    assert cause in manage(admin, operation, status, **agent | sent)["message"]


def test_a_key_is_neither_stored_nor_logged(service, admin, scope):
    added = manage(admin, "add_agent", name=unique("app"), write=scope)
    issued = manage(admin, "issue_key", agent=added["name"], scope=scope)
    holding(service, issued["key"], scope).entry("Tea.", request_id="once")
    rows = service.deployment.sql("""
        SELECT k::text FROM memory_private.agent_keys AS k UNION ALL SELECT a::text FROM memory_private.agents AS a
        UNION ALL SELECT r::text FROM memory_private.requests AS r""")
    kept = f"{rows} {service.output()} {manage(admin, 'list_keys', agent=added['name'])}"
    assert not any(key in kept or key.encode().hex() in kept for key in (added["key"], issued["key"]))
    assert scope not in service.output()


def test_the_commands_manage_keys_and_rotating_stops_them_all(service, ada, scope):
    run = service.deployment.run
    issued = json.loads(run("key", "issue", ada.name, "--scope", scope, "--expires-at", "2100-01-01", "--json").stdout)
    revoked = holding(service, issued["key"], scope)
    second = holding(service, run("key", "issue", ada.name).stdout.strip(), scope)
    assert f"expires 2100-01-01 00:00Z  only {scope}" in run("key", "list", ada.name).stdout.splitlines()[1]
    run("key", "revoke", issued["id"])
    revoked.refused(401, "memory_status")
    second.entry("Tea.")

    run("agent", "rotate", ada.name)
    for client in (ada, second):
        client.refused(401, "memory_status")
