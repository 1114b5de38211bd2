import json

import pytest

from pgrecall.operations.catalogue import OVER_HTTP
from tests.support.client import Client, texts
from tests.support.deployment import unique

IMPORT_EXAMPLES = {
    "import_records": {"records": []},
    "prune_imported": {"origin": "/notes", "keep": []},
    "import_snapshot": {"writers": [{"name": "newcomer"}], "memories": []},
}


def aimed(operation, scope, memory_id):
    """The operation's own example, pointed at a scope or at something in it."""
    example = IMPORT_EXAMPLES.get(operation.name, operation.example)
    return {**example, **({name: memory_id for name in ("id", "other") if name in example} or {"scope": scope})}


@pytest.mark.parametrize("operation", OVER_HTTP, ids=lambda operation: operation.name)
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
