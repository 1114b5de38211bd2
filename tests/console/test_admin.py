"""/console/admin: agents, keys and export."""

import re
from contextlib import ExitStack

import pytest

from tests.console.connectors import Connector
from tests.support.client import Client
from tests.support.deployment import eventually, unique

PATH = "/console/admin"
EXPORT = f"{PATH}/export"


@pytest.fixture(scope="module")
def admin(service):
    return service.agent(admin=True)


def key_on(page):
    key = re.search(r'id="key">(.*?)<', page.text)[1]
    assert key not in f"{page.url} {page.headers}" and page.headers["cache-control"] == "no-store"
    return key


def test_an_agent_is_added_granted_and_revoked(console, service, admin, scope):
    me, name = console(admin), f"{unique('a')}@example.org"
    failed = me.post(PATH, status=400, name=name, write="web", erase="true")
    assert "is not one scope" in failed.words and f'value="{name}"' in failed.text and " checked" in failed.text
    added = Client(service.http, name, key_on(me.post(PATH, name=name, write=f"{scope}, user:*", read=" ")), scope)
    added.entry("Tea.")
    assert f"Writes {scope}, user:*" in me.get(PATH, q=name.upper()).words

    for change in ({"read": "global"}, {"drop": "user:*"}, {"erase": "true"}, {"admin": "true"}, {"admin": "false"}):
        if "read" not in change:
            before = admin.post("list_agents", {"name": name}).json()
            assert 'name="confirmed"' in me.post(f"{PATH}/agents/{name}/grant", **change).text
            assert admin.post("list_agents", {"name": name}).json() == before
        page = me.post(f"{PATH}/agents/{name}/grant", confirmed="true", **change)
    assert f"Reads and writes {scope}" in page.words and added.key not in page.text
    rights = {"name": name, "read": ["global"], "write": [scope], "erase": True, "admin": False, "revoked": False}
    assert admin.post("list_agents", {"name": name}).json()["agents"] == [rights]

    assert "cannot be undone" in me.get(f"{PATH}/agents/{name}/revoke").words
    added.entry("Coffee.")
    me.post(f"{PATH}/agents/{name}/revoke")
    added.refused(401, "memory_status")
    assert "This agent is revoked" in me.get(f"{PATH}/agents/{name}").words
    me.get(f"{PATH}/agents/{unique('nobody')}", status=404)


def test_keys_are_issued_paged_and_revoked(console, service, admin, ada, scope):
    me, issue = console(admin), f"{PATH}/agents/{ada.name}/keys"
    assert "has passed" in me.post(issue, status=400, expires_at="2020-01-01").words
    narrowed = Client(service.http, ada.name, key_on(me.post(issue, scope=scope, expires_at="2100-01-01")), scope)
    narrowed.refused(403, "list_memories", scope="global")
    (listed,) = admin.call("list_keys", scope=scope)["items"]
    assert "expires 1 Jan 2100" in me.get(f"{PATH}/keys", scope=scope).words
    assert "cannot be undone" in me.post(f"{PATH}/keys/revoke", id=listed["id"]).words
    narrowed.call("list_memories")
    me.post(f"{PATH}/keys/revoke", id=listed["id"], confirmed=listed["id"])
    narrowed.refused(401, "list_memories")

    issued = {admin.call("issue_key", agent=ada.name, scope=scope)["id"] for _ in range(51)}
    first = me.get(f"{PATH}/keys", scope=scope)
    second = me.get(re.search(r'rel="next" href="(.*?)"', first.text)[1].replace("&amp;", "&"))
    assert sorted(re.findall(r'name="id" value="(\w+)"', first.text + second.text)) == sorted(issued)


def test_a_key_says_what_it_may_do_and_when_it_was_last_used(service, admin, scope):
    def key_of():
        return next(key for key in admin.post("list_keys", {"agent": agent.name}).json()["items"] if "scope" in key)

    agent = service.agent(scope, reads=["global", scope], writes=[f"{scope}*"], erase=True)
    assert admin.refused(400, "issue_key", agent=agent.name, scope="project:elsewhere")["field"] == "scope"
    admin.refused(400, "issue_key", agent=agent.name, scope=scope, label=agent.key)
    issued = admin.call("issue_key", agent=agent.name, scope=scope, label="Mira's phone")
    device = Client(service.http, agent.name, issued["key"], scope)
    rights = {"label": "Mira's phone", "read": [], "write": [scope], "erase": True, "admin": False}
    assert key_of().items() >= rights.items() and "lastUsedAt" not in key_of()
    device.call("list_memories")
    first = key_of()["lastUsedAt"]
    version = ("SELECT xmin::text FROM memory_private.agent_keys WHERE id = %s", [issued["id"]])
    written = service.deployment.sql(*version)
    device.call("list_memories")
    assert key_of()["lastUsedAt"] == first and service.deployment.sql(*version) == written

    admin.post("grant_agent", {"name": agent.name, "drop": [f"{scope}*", scope]})
    lines = service.deployment.run("key", "list", agent.name).stdout
    assert "last used" in lines and 'may do nothing  "Mira\'s phone"' in lines and "reads global" in lines


def test_a_keys_label_is_never_exported_and_goes_with_its_user(service, admin):
    user, label = admin.within(unique("user:")), unique("phone")
    user.entry("Tea.")
    user.call("issue_key", agent=admin.name, label=label)
    assert label not in user.send("export").text and label in admin.post("list_keys", {"agent": admin.name}).text
    user.call("erase_scope")
    assert label not in admin.post("list_keys", {"agent": admin.name}).text


def test_a_grant_that_closes_less_than_it_seems_to_says_so(service, admin, ada, scope):
    def warnings(**change):
        return " ".join(admin.post("grant_agent", {"name": ada.name, **change}).json().get("warnings", ()))

    assert f"may still write {scope}, because it is granted {scope}*" in warnings(read=scope)
    assert f"may still write {scope}" in warnings(drop=scope)
    assert f"may still write {scope}" in service.deployment.run("agent", "grant", ada.name, "--read", scope).stderr
    assert warnings(drop=f"{scope}*", read=f"{scope}*") == ""
    assert f"may still read {scope}" in warnings(drop=scope)
    assert "nowhere" in warnings(erase=True)
    assert "is an admin" in warnings(admin=True, erase=False)
    assert admin.post("add_agent", {"name": unique("a"), "read": scope, "write": "*"}).json()["warnings"]


def test_a_misspelt_scope_in_an_export_is_named(service, ada, scope, tmp_path):
    ada.entry("Tea.")
    both, named = f"{scope},{scope}x", f"The scope {scope}x is empty."
    assert named in ada.refused(404, "export", scope=both)["message"]
    assert named in service.deployment.run("export", tmp_path / "out", "--scope", both).stderr
    assert ada.send("export", scope=f"{scope},{scope}*").is_success


def test_only_an_admin_or_its_approver_sees_or_revokes_a_connector(console, service, admin, ada, bob, scope):
    here, there = (admin.narrowed(ada, name) for name in (scope, f"{scope}-b"))
    connector = Connector(service).allowed_by(console(here), write=scope)
    own, granted = sorted(admin.call("list_keys", scope=scope)["items"], key=lambda key: "client" in key)
    for stranger in map(console, (bob, there)):
        assert granted["id"] not in stranger.get("/console/connectors").text
        stranger.post(f"{PATH}/keys/revoke", 403, id=granted["id"], confirmed=granted["id"])
    here.refused(403, "revoke_key", id=own["id"])
    asked = console(admin).post(f"{PATH}/keys/revoke", id=own["id"], confirmed=own["id"])
    assert "also ends 1 connector" in asked.words and connector.works()
    assert here.call("revoke_key", id=granted["id"])["revoked"] and not connector.works()


def test_others_see_only_the_export(console, admin, ada, scope):
    for agent in (ada, admin.narrowed(admin, scope)):
        me = console(agent)
        page = me.get(PATH)
        assert page.url.path == EXPORT and "Agents" not in page.text
        for path in ("keys", f"agents/{ada.name}", f"agents/{ada.name}/revoke"):
            me.get(f"{PATH}/{path}", status=403)
        for path in ("", "/keys/revoke", *(f"/agents/{ada.name}/{act}" for act in ("grant", "keys", "revoke"))):
            me.post(PATH + path, status=403, name="intruder", id="0" * 20, admin="true")
        assert "content-disposition" not in me.post(EXPORT, status=403, scope="global").headers


def test_the_download_is_what_the_command_writes(console, service, tmp_path):
    scope, file = f'user:../é"; {unique("x")}', tmp_path / "export.jsonl"
    me = console(owner := service.agent(scope))
    assert "is empty" in me.post(EXPORT, status=404, scope=scope).words
    owner.entry("Tea\u2028for two.", metadata={"none": None})
    download = me.post(EXPORT, scope=scope)
    service.deployment.run("export", str(file), "--scope", scope)
    theirs, ours = (re.sub(rb'"exported_at": ".*?"', b"", each) for each in (file.read_bytes(), download.content))
    assert ours == theirs
    assert re.fullmatch(r'attachment; filename="pgrecall-user-[\w-]+\.jsonl"', download.headers["content-disposition"])


def test_downloads_are_few_and_end_when_the_browser_hangs_up(console, service, ada, scope):
    def exporting():
        held = "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'FETCH%'"
        return len(service.deployment.sql(held))

    def resize(length):
        """More than the sockets can buffer, without the time that it would take to index."""
        edit = "UPDATE memory_private.entries SET statement = 'Tea.' || repeat(' ', %s) WHERE id IN"
        service.deployment.sql(
            f"{edit} (SELECT id FROM memory_private.memories WHERE public_id = ANY (%s))", [length, saved]
        )

    saved, me = [ada.entry("Tea.", metadata={"cup": cup})["id"] for cup in (1, 2)], console(ada)
    assert len(set(saved)) == 2
    ada.note("after.md", "More to come.")
    with ExitStack() as downloads:
        resize(8_000_000)
        downloads.callback(resize, 0)
        for _ in range(3):
            downloads.enter_context(me.http.stream("POST", EXPORT, data={"csrf_token": me.csrf_token, "scope": scope}))
        assert "Several exports" in me.post(EXPORT, status=503, scope=scope).words
        assert exporting() == 3
    eventually(lambda: not exporting(), seconds=30)  # Sooner than a download that stands still is given up.
