"""An application's own fields stay with their memory."""

import json

import pytest

from tests.support.client import ids
from tests.support.roles import as_role, new_role

FIELDS = {"team": "web", "none": None, "a.b": {'"': [1, 0.1, True, None, {}, "é 👩‍🚀 <!-- x -->"]}, "big": 2**70}
SAVES = {
    "fact": lambda client, **more: client.fact("Mira", "kayak", "red", **more),
    "entry": lambda client, **more: client.entry("The kayak leaks.", **more),
    "document": lambda client, **more: client.note("boats/kayak.md", "Mend the kayak.", **more),
    "conversation": lambda client, **more: client.chat("chats/trip", "Mira: I bought a kayak.", **more),
}


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


@pytest.mark.parametrize("kind", SAVES)
def test_reads_return_it_and_only_other_metadata_is_a_change(ada, kind):
    def shown(**filters):
        listed = ada.call("list_memories", **filters)["items"]
        found = [*ada.hits("kayak", **filters), *ada.word_hits("kayak", **filters)]
        return [each.get("metadata") for each in (listed[0], ada.call("read_memory", id=found[0]["id"]), *found)]

    first = SAVES[kind](ada, metadata=FIELDS)
    assert shown() == [FIELDS] * 4
    for same in ({}, {"metadata": dict(reversed(FIELDS.items()))}, {"metadata": json.dumps(FIELDS)}):
        again = SAVES[kind](ada, **same)
        assert (again["action"], again["id"]) == ("nochange", first["id"])
    assert SAVES[kind](ada, metadata={"team": "app"})["action"] != "nochange"
    if kind == "conversation":  # Its turn keeps what it had.
        assert shown() == [{"team": "app"}, *[FIELDS] * 3]
        return
    assert shown() == shown(where={"team": "app"}) == [{"team": "app"}] * 4
    SAVES[kind](ada, metadata={})
    assert shown() == [None] * 4


def test_each_version_keeps_its_own(ada, bob):
    old = ada.fact("Mira", "city", "Oslo", at="2026-01-01", metadata={"v": 1})["id"]
    new = bob.fact("Mira", "city", "Porto", at="2026-02-01", metadata={"v": 2})["id"]
    assert [each["metadata"] for each in ada.call("read_memory", id=new)["history"]] == [{"v": 2}, {"v": 1}]
    assert ada.hits("Mira city", where={"v": 1}) == []
    for past in ({"as_of": "2026-01-15"}, {"include_history": True}):
        assert ids(ada.hits("Mira city", where={"v": 1}, **past)) == [old]
    kept = ada.call("settle_conflict", id=new, keep="replaced")["id"]
    assert ada.call("read_memory", id=kept)["metadata"] == {"v": 1}


@pytest.mark.parametrize(
    ("status", "metadata", "named"),
    [
        (400, [1], "metadata: must be a JSON object"),
        (400, {"a": [{"b": "\0"}]}, "a[0].b holds a NUL"),
        (400, {"\ud83d": 1}, "a key holds a lone surrogate"),
        (400, {"n": float("nan")}, "n must be a finite number"),
        (400, {"n": 10**400}, "n must be a finite number"),
        (400, nested(33), "32 deep"),
        (413, {"a": "é" * 8189}, "16 KiB"),
        (413, {"a": [1e300] * 60}, "16 KiB"),
    ],
)
def test_what_cannot_be_stored_is_refused_by_its_place(ada, status, metadata, named):
    assert named in ada.refused(status, "remember", statement="Tea.", metadata=metadata)["message"]


def test_the_largest_does_not_push_a_pinned_memory_out_of_a_briefing(ada):
    metadata = {"a": "é" * 8188}
    rule = ada.entry("Never deploy on Friday.", pinned=True, metadata=metadata)["id"]
    (hit,) = ada.call("get_context")["memories"]
    assert (hit["id"], hit["truncated"], "metadata" in hit) == (rule, True, False)
    assert ada.call("read_memory", id=rule)["metadata"] == metadata


def test_analysts_see_it_as_jsonb_in_their_scopes(service, ada, scope):
    for save in SAVES.values():
        save(ada, metadata=FIELDS)
    search = "SELECT count(*) FROM memory.search('kayak', '*', %s)"
    for agent, seen in [(ada, 1), (service.agent(f"{scope}-other"), 0)]:
        with new_role(service.deployment) as role:
            service.deployment.sql("SELECT memory_private.add_analyst(%s, %s)", [role, agent.name])
            analyst = as_role(service.deployment, role)
            for view, rows in {"facts": 1, "current_facts": 1, "notes": 3, "turns": 1}.items():
                own = analyst.sql(f"SELECT metadata FROM memory.{view} WHERE scope = %s", [scope])
                assert own == [(FIELDS,)] * rows * seen
            assert analyst.sql(search, ['{"where": {"team": "web"}, "path_prefix": "boats/"}']) == [(seen,)]


@pytest.mark.parametrize(
    ("operation", "arguments"),
    [
        ("remember", {"statement": "Tea.", "at": "2026-01-01"}),
        ("remember", {"subject": "Mira", "predicate": "drink", "object": "tea", "at": "2026-01-01"}),
        ("save_note", {"path": "tea.md", "markdown": "Tea."}),
        ("save_conversation", {"path": "tea", "turns": [{"speaker": "Mira", "text": "Tea.", "ref": "1"}]}),
    ],
)
def test_importing_again_takes_other_metadata(ada, operation, arguments):
    def outcome(version):
        record = {"operation": operation, "arguments": arguments | {"metadata": {"v": version}}, "origin": "file"}
        return ada.call("import_records", records=[record])["results"][0]["outcome"]

    assert list(map(outcome, (1, 1, 2, 2, 1))) == ["added", "unchanged", "updated", "unchanged", "updated"]
    assert [item["metadata"] for item in ada.call("list_memories")["items"]] == [{"v": 1}]
