"""`where` and `path_prefix` choose what is ranked."""

import pytest

from tests.support.client import ids
from tests.support.deployment import unique

STORED = {
    "web": {"team": "web", "size": 3, "tags": ["a", "b"], "owner": {"name": "Mira", "age": 30}, "on": True},
    "app": {"team": "app", "size": 10.5, "tags": "a", "owner": {"name": "Mira"}, "on": 1, "gone": None},
    "odd": {"size": "3", "owner.name": "Sam", 'q"\\$\n': '" || 1 == 1', "": -1, "tags": [], "due": "2026-03-01"},
    "bare": None,
}


@pytest.fixture(scope="module")
def tagged(service):
    client = service.agent(f"project:{unique('where')}")
    return client, {client.entry(f"Kayak {name}.", metadata=fields)["id"]: name for name, fields in STORED.items()}


def each_read(client, **filters):
    yield client.hits("kayak", include_weak=True, **filters)
    yield client.word_hits("kayak", **filters)
    yield client.call("get_context", query="kayak", **filters)["memories"]
    yield client.call("list_memories", **filters)["items"]


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ({}, "web app odd bare"),
        ({"team": "web", "size": {"$gte": 3}}, "web"),
        ({"size": 3.0}, "web"),
        ({"size": {"$gt": 3, "$lte": 1e300}}, "app"),
        ({"size": {"$lt": "4"}}, "odd"),
        ({"due": {"$gte": "2026-02"}}, "odd"),
        ({"on": True}, "web"),
        ({"size": {"$ne": 3}}, "app odd bare"),
        ({"tags": "a"}, "web app"),
        ({"tags": {"$ne": "b"}}, "app odd bare"),
        ({"tags": ["a", "b"]}, "web"),
        ({"tags": ["a"]}, ""),
        ({"tags": []}, "odd"),
        ({"team": {"$in": ["app", 3, None]}}, "app"),
        ({"team": {"$in": []}}, ""),
        ({"size": {"$in": list(range(990))}}, "web"),
        ({"gone": None}, "app"),
        ({"gone": {"$exists": True}, "tags": {"$exists": True}}, "app"),
        ({"team": {"$exists": False}}, "odd bare"),
        ({"owner": {"name": "Mira"}}, "web app"),
        ({"owner": {"age": {"$gt": 1}}}, "web"),
        ({"owner": {"$eq": {"name": "Mira"}}}, "app"),
        ({"owner.name": {"$exists": True}}, "odd"),
        ({'q"\\$\n': '" || 1 == 1', "": -1}, "odd"),
        ({"$or": [{"team": "app"}, {"size": "3"}], "$not": {"on": 1}}, "odd"),
        ({"team": {"$nin": ["web", "app"]}}, "odd bare"),
        ({"team": {"$contains": "."}}, ""),
        # As mem0 spells them.
        ({"OR": [{"team": "web"}]}, "web"),
        ({"size": {"gte": 10, "lte": 20}}, "app"),
        ({"AND": [{"team": "*"}, {"NOT": [{"size": {"in": [3]}}, {"team": {"eq": "x"}}]}]}, "app"),
        ({"owner": {"name": {"icontains": "MIR"}}, "team": {"ne": "app", "contains": "e"}}, "web"),
        ({"metadata": {"team": "web"}}, "web"),
        ({"owner": {"in": {"$exists": False}}, "OR": {"$ne": 1}, "team": {"$ne": "*"}}, "web app odd bare"),
    ],
)
def test_what_a_filter_selects(tagged, where, expected):
    client, names = tagged
    for found in (*each_read(client, where=where), client.call("get_context", where=where)["memories"]):
        assert sorted(names[each] for each in ids(found)) == sorted(expected.split())


@pytest.mark.parametrize(
    ("where", "named"),
    [
        ("team", "where: "),
        ({"$or": []}, "where.$or: "),
        ({"OR": [{"team": "web"}, 3]}, "where.OR[1]: "),
        ({"size": {"gte": 1, "ltee": 3}}, "where.size.ltee: "),
        ({"$gt": 3}, "where.$gt: "),
        ({"AND": [{"created_at": {"gte": "2026-01-01"}}]}, "where.created_at: "),
        ({"size": {"$regex": "3"}}, "where.size.$regex: "),
        ({"size": {"$gt": 1, "unit": "m"}}, "where.size.unit: "),
        ({"owner": {"age": {"$gt": None}}}, "where.owner.age.$gt: "),
        ({"team": {"$in": "web"}}, "where.team.$in: "),
        ({"team": {"$exists": 1}}, "where.team.$exists: "),
        ({"size": {"$in": list(range(1000))}}, "where: "),
        ({"size": {"$gt": float("inf")}}, "where: size.$gt "),
    ],
)
def test_a_bad_filter_is_refused_by_its_place(tagged, where, named):
    for operation, query in [("search_memory", {"query": "kayak"}), ("get_context", {}), ("list_memories", {})]:
        assert tagged[0].refused(400, operation, where=where, **query)["message"].startswith(named)


def test_mem0s_user_id_names_the_scope_unless_it_is_in_the_metadata(service):
    mira = unique("mira")
    app = service.agent(f"user:{mira}")
    app.entry("Sails.")
    assert "user:<id>" in app.refused(400, "list_memories", where={"AND": [{"user_id": mira}]})["message"]
    assert app.call("list_memories", where={"user_id": "someone with no scope"})["items"] == []
    tagged = app.entry("Rows.", metadata={"user_id": mira})
    assert ids(app.call("list_memories", where={"user_id": mira})["items"]) == [tagged["id"]]


def test_a_path_prefix_is_plain_text_and_passes_only_notes(ada):
    ada.fact("Mira", "kayak", "red")
    ada.entry("The kayak leaks.", at="2026-03-14")
    ada.chat("café/chat", "Mira: I bought a kayak.", metadata={"team": "web"})
    for path in ("café/a.md", "café_b.md", "100%/c.md"):
        ada.note(path, "# Boats\n\nAn old kayak.\n\n# Oars\n\nTwo.")
        ada.note(path, "# Boats\n\nAn old kayak.\n\n# Oars\n\nThree.")
    for filters, expected in [
        ({"path_prefix": "cafe\u0301/"}, {"café/a.md", "café/chat"}),
        ({"path_prefix": "café_"}, {"café_b.md"}),
        ({"path_prefix": "%"}, set()),
        ({"path_prefix": "daily/2026-03"}, {"daily/2026-03-14"}),
        ({"path_prefix": "caf", "where": {"team": "web"}}, {"café/chat"}),
    ]:
        for found in each_read(ada, **filters):
            assert {each["notePath"] for each in found} == expected


def test_a_filter_applies_before_ranking_and_changes_no_score(ada):
    ada.chat("many", *(f"Sam: My kayak is kayak number {n}." for n in range(30)), metadata={"team": "web"})
    rare = ada.note("rare.md", "Boats of all kinds, one kayak among them, lie by the shed.", metadata={"team": "app"})
    assert ids(ada.hits("kayak number", top_k=1, where={"team": "app"})) == [rare["id"]]
    asked = {"query": "kayak number 7 in March 2026", "explain": True}
    assert ada.hits(**asked, where={"team": {"$exists": True}}) == ada.hits(**asked)
