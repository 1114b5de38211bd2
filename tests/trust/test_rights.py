import json
from base64 import urlsafe_b64encode

import pytest

from pgrecall.operations.catalogue import ADMIN, OVER_HTTP
from tests.support.client import Client, ids, texts
from tests.support.deployment import unique

ON_MEMORY = [operation for operation in OVER_HTTP if operation not in ADMIN]
IMPORT_EXAMPLES = {
    "import_records": {"records": []},
    "match_folder": {"origin": "/notes", "records": [], "total": 0},
    "prune_imported": {"origin": "/notes", "keep": []},
    "import_snapshot": {"writers": [{"name": "newcomer"}], "memories": []},
}


def aimed(operation, scope, memory_id):
    """The operation's own example, pointed at a scope or at something in it."""
    example = IMPORT_EXAMPLES.get(operation.name, operation.example)
    return {**example, **({name: memory_id for name in ("id", "other") if name in example} or {"scope": scope})}


@pytest.mark.parametrize("operation", ON_MEMORY, ids=lambda operation: operation.name)
def test_every_operation_refuses_a_key_that_lacks_the_right(service, ada, scope, operation):
    secret = ada.entry("The zeppelin leaves at noon.")["id"]
    feed = ada.call("whats_new")
    sent = aimed(operation, scope, secret)

    stranger = service.agent(unique("project:"), writes=["global"], erase=True)
    refusal = stranger.post(operation.name, sent)
    unused = stranger.post(operation.name, aimed(operation, f"{scope}-unused", "0" * 20))
    assert refusal.status_code == (404 if "id" in sent else 403)
    assert refusal.text == unused.text.replace("-unused", "")

    almost = {"write": [{"reads": [scope]}], "erase": [{"writes": [scope]}, {"reads": [scope], "erase": True}]}
    for rights in almost.get(operation.right, ()):
        assert service.agent(scope, **rights).post(operation.name, sent).json()["error"] == "forbidden"
    assert ada.call("whats_new") == feed


@pytest.fixture(scope="module")
def admin(service):
    return service.agent(admin=True)


@pytest.mark.parametrize("operation", ADMIN, ids=lambda operation: operation.name)
def test_only_an_admins_whole_key_manages_agents_and_keys(service, admin, scope, operation):
    mighty = service.agent(scope, writes=["*"], erase=True)
    key_id = admin.call("issue_key", agent=mighty.name)["id"]
    real = {"name": mighty.name, "agent": mighty.name, "id": key_id}
    for client in (mighty, admin.narrowed(admin, scope)):
        for sent in (operation.example, {name: real.get(name, value) for name, value in operation.example.items()}):
            refusal = client.post(operation.name, sent)
            assert (refusal.status_code, "Only an admin" in refusal.text) == (403, True)


@pytest.mark.parametrize("operation", ON_MEMORY, ids=lambda operation: operation.name)
def test_no_operation_takes_an_admins_narrowed_key_out_of_its_scope(admin, scope, operation):
    outside, device = admin.within(f"{scope}-b"), admin.narrowed(admin, scope)
    secret = outside.fact("zeppelin", "leaves", "at noon")["id"]
    retry = {"request_id": scope} if "request_id" in operation.arguments.model_fields else {}
    sent = aimed(operation, outside.scope, secret) | retry
    if retry:
        outside.post(operation.name, sent)  # Its outcome is now stored for this agent.
    feed = outside.call("whats_new")

    refusal = device.post(operation.name, sent)
    unused = device.post(operation.name, aimed(operation, f"{outside.scope}-unused", "0" * 20))
    assert refusal.status_code == (404 if "id" in sent else 403)
    assert refusal.text == unused.text.replace("-unused", "")
    assert outside.call("whats_new") == feed

    inside = device.post(operation.name, aimed(operation, scope, device.entry("Tea.")["id"]))
    assert (inside.status_code == 403) == (operation.name == "import_snapshot"), inside.text


def everything_seen(client, scope):
    return [
        client.call(operation, scope=scope, **sent)
        for operation, sent in (
            ("search_memory", {"query": "Where does Mira keep the zeppelin?", "explain": True}),
            ("search_text", {"query": 'zeppelin "the hangar" kayak'}),
            ("get_context", {"query": "zeppelin"}),
            ("get_context", {}),
            ("retrieve_memory", {"subject": "zeppelin"}),
            ("list_memories", {}),
            ("whats_new", {}),
            ("memory_status", {}),
        )
    ]


@pytest.mark.parametrize(("mine", "theirs"), [("john_doe", "john-doe"), ("acme", "acme-corp"), ("a.b", "a_b")])
def test_nothing_that_an_agent_sees_depends_on_a_scope_that_it_may_not_read(service, scope, mine, theirs):
    owner, neighbour = service.agent(scope + mine), service.agent(scope + theirs)
    owner.entry("Mira keeps the kayak in the shed.")
    owner.fact("kayak", "colour", "red")
    before = everything_seen(owner, owner.scope), everything_seen(owner, "*")

    neighbour.fact("zeppelins", "home", "the hangar")
    neighbour.fact("zeppelin", "colour", "silver")
    neighbour.chat("chat", *(f"Mira: I keep zeppelin {n} in the hangar, by the kayak." for n in range(100)))
    assert (everything_seen(owner, owner.scope), everything_seen(owner, "*")) == before
    owner.refused(403, "search_text", query="zeppelin", scope=f"{owner.scope},{neighbour.scope}")


def test_nothing_that_a_narrowed_key_sees_depends_on_another_scope(admin, scope):
    device, neighbour = admin.narrowed(admin, scope), admin.within(f"{scope}x")

    def seen():
        return everything_seen(device, scope), everything_seen(device, "*")

    empty = seen()
    neighbour.fact("zeppelin", "colour", "silver")
    assert seen() == empty and neighbour.scope not in str(empty)

    mine = device.entry("Mira keeps the kayak in the shed.")["id"]
    before = seen()
    theirs = neighbour.entry("Mira keeps the zeppelin in the hangar.")["id"]
    assert seen() == before
    assert device.call("memory_status", scope="*")["scopes"] == [scope]

    assert "narrowed" in device.refused(403, "search_text", query="zeppelin", scope=f"{scope},global")["message"]
    device.refused(404, "relate_memories", id=mine, other=theirs, relation="replaces")
    assert device.post("erase_memory", {"ids": [mine, theirs]}).status_code == 404
    device.refused(404, "remember_many", items=[{"statement": "It flew away.", "replaces": theirs}])
    device.refused(404, "remember", statement="It flew away.", replaces=theirs)
    pages = [device.send("list_memories", cursor=cursor) for cursor in (theirs, "0" * 20)]
    assert pages[0].text == pages[1].text


def test_a_narrowed_key_learns_nothing_from_its_agents_cursor(service, admin, ada, scope):
    for n in range(8):  # Enough that the position is stored.
        ada.within(f"{scope}-{n}").fact("tea", "cups", "1")
    cursor = ada.call("whats_new", scope="*")["nextCursor"]
    device = admin.narrowed(ada, f"{scope}-0")
    mine, _ = device.entry("Mine."), ada.within(f"{scope}-1").entry("Theirs.")
    assert "." in cursor and ids(device.call("whats_new", scope="*", cursor=cursor)["changes"]) == [mine["id"]]
    too_long = urlsafe_b64encode(json.dumps({f"{scope}-{n}": 1 for n in range(20)}).encode()).decode()
    assert "narrowed" in device.refused(400, "whats_new", cursor=too_long)["message"]


def test_a_pattern_covers_scopes_that_begin_with_it(service, scope):
    agent = service.agent(f"{scope}-a", writes=[f"{scope}-*"])
    assert agent.entry("Tea.")["action"] == "store"
    agent.refused(403, "remember", statement="Tea.", scope=scope)


def test_a_writer_may_replace_and_retire_what_others_wrote(ada, bob):
    correction = bob.entry("It is at ten.", replaces=ada.entry("The standup is at nine.")["id"])
    ada.call("retire_memory", id=correction["id"])
    assert texts(bob.hits("standup")) == ["The standup is at nine."]


def test_grant_rotate_and_revoke_apply_at_once(service, ada, scope):
    agent, run = service.agent(unique("project:")), service.deployment.run
    agent.refused(403, "search_text", query="tea", scope=scope)
    run("agent", "grant", agent.name, "--write", scope, "--drop", agent.scope)
    agent.refused(403, "search_text", query="tea")

    rotated = Client(service.http, agent.name, run("agent", "rotate", agent.name).stdout.strip(), scope)
    agent.refused(401, "memory_status")
    rotated.fact("Mira", "city", "Graz")
    ada.fact("Mira", "city", "Porto")
    assert "writerConflict" in ada.hits("Mira")[0]

    run("agent", "revoke", agent.name)
    rotated.refused(401, "memory_status")
    assert "writerConflict" not in ada.hits("Mira")[0]
    assert "revoked" in run("agent", "rotate", agent.name, succeeds=False).stderr
    listed = {row.pop("name"): row for row in json.loads(run("agent", "list", "--json").stdout)["agents"]}
    assert listed[agent.name] == {"read": [], "write": [scope], "erase": False, "admin": False, "revoked": True}
