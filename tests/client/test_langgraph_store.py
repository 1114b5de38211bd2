import asyncio
import os
import random

import pytest
from langgraph.store.base import GetOp, PutOp
from langgraph.store.memory import InMemoryStore

from pgrecall_client import Client, TooLarge
from pgrecall_client.langgraph import PgrecallStore
from tests.support.deployment import unique

LABELS = ["a", "ab", "a/b", "A_%", "caf\u00e9", "cafe\u0301"]
KEYS = ["1", "a", "b/c", " 2026-03-14.md ", ""]
FILTERS = [
    None,
    {"team": "web"},
    {"team": None},
    {"team": {"$ne": "web"}},
    {"team": ["web", "app"]},
    {"size": {"$gte": 2, "$lt": 4}},
    {"size": {"$lte": 2.5}, "team": {"$eq": "app"}},
    {"size": {"$gt": 1}, "owner": {"name": "Mira"}},
]


def seen(item):
    return item and (item.namespace, item.key, item.value)


def all_seen(items):
    return sorted(map(seen, items), key=lambda each: each[:2])


@pytest.fixture
def store(memory, scope):
    return PgrecallStore(memory, scope=scope)


@pytest.mark.parametrize("seed", range(1, 1 + int(os.environ.get("STORE_SEEDS", "2"))))
def test_it_answers_as_langgraphs_own_store_does(service, scope, seed):
    """Odd seeds give each user a scope and erase, and even ones keep to one scope and retire."""
    pick, user = random.Random(seed), unique("u")
    agent = service.agent(writes=[scope, f"user:{user}*"], erase=True)
    options = {"users": ("users",), "erase": True} if seed % 2 else {}
    ours, theirs = PgrecallStore(Client(service.address, key=agent.key), scope=scope, **options), InMemoryStore()
    roots = [(), ("users", user), ("users", f"{user},*")]
    namespaces = [pick.choice(roots) + tuple(pick.choices(LABELS, k=pick.randint(1, 2))) for _ in range(5)]
    places = [(pick.choice(namespaces), pick.choice(KEYS)) for _ in range(8)]

    def value():
        team = pick.choice([{}, {"team": "web"}, {"team": "app"}, {"team": None}, {"team": ["web", "app"]}])
        return {"size": pick.randint(0, 4), "owner": {"name": pick.choice(["Mira", "Sam\u200b"]), "age": 1.5}, **team}

    for _ in range(15):
        place, probed = pick.choice(places), pick.choice(places)
        ops = [PutOp(*place, value() if pick.random() < 0.75 else None), GetOp(*place), GetOp(*probed)]
        assert list(map(seen, ours.batch(ops))) == list(map(seen, theirs.batch(ops)))

        prefix = probed[0][: pick.randint(0, 3)]
        search = {"filter": pick.choice(FILTERS), "query": pick.choice([None, None, "Mira"]), "limit": 50}
        assert all_seen(ours.search(prefix, **search)) == all_seen(theirs.search(prefix, **search))

        # InMemoryStore also lists a namespace that was emptied, or only read.
        filled = InMemoryStore()
        filled.batch(PutOp(*seen(item)) for item in theirs.search((), limit=50))
        listing = {
            "prefix": pick.choice([None, prefix, ("*", *prefix[1:])]),
            "suffix": pick.choice([None, None, probed[0][-1:], (probed[0][0], "*")]),
            "max_depth": pick.choice([None, 1, 2]),
            "offset": pick.choice([0, 0, 1]),
            "limit": pick.choice([2, 100]),
        }
        assert ours.list_namespaces(**listing) == filled.list_namespaces(**listing)


def test_a_query_ranks_by_meaning_and_pages_cover_every_item(store):
    store.put(("notes",), "boat", {"text": "Mira keeps her kayak in the garage."})
    store.put(("notes",), "food", {"text": "Sam is vegetarian.", "aside": "Where is the boat stored?"}, index=["text"])
    store.put(("notes",), "empty", {})
    store.put(("notes",), "unindexed", {"text": "Where is the boat stored?"}, index=False)

    pages = [store.search(("notes",), query="Where is the boat stored?", limit=2, offset=at) for at in (0, 2, 4)]
    assert (pages[0][0].key, pages[0][0].updated_at) == ("boat", store.get(("notes",), "boat").updated_at)
    assert 0 <= pages[0][1].score < pages[0][0].score < 1
    assert sorted(item.key for page in pages for item in page) == ["boat", "empty", "food", "unindexed"]


def test_a_put_replaces_the_whole_value_even_if_the_text_is_the_same(store):
    for value in ({"a": 1, "b": [None]}, {"a": 2}, {}, None, {"a": 2}):
        store.batch([PutOp(("state",), "now", value, index=False)])
        assert getattr(store.get(("state",), "now"), "value", None) == value


def test_an_item_keeps_its_created_at_until_it_is_deleted(store):
    store.put(("prefs",), "theme", {"value": "light"})
    first = store.get(("prefs",), "theme").created_at
    for shade in range(27):  # More than read_memory's history holds.
        store.put(("prefs",), "theme", {"value": f"dark {shade}"}, index=False)
    for item in (store.get(("prefs",), "theme"), *store.search(("prefs",)), *store.search(("prefs",), query="theme")):
        assert first == item.created_at < item.updated_at
    store.delete(("prefs",), "theme")
    store.put(("prefs",), "theme", {"value": "light"})
    assert store.get(("prefs",), "theme").created_at > item.updated_at


def test_an_item_lapses_after_its_ttl(store):
    async def use():
        await store.aput(("cache",), "kept", {"n": 1}, ttl=60)
        await store.aput(("cache",), "gone", {"n": 1})
        await store.aput(("cache",), "gone", {"n": 2}, ttl=0)
        assert await store.aget(("cache",), "gone") is None
        assert [item.key for item in await store.asearch(("cache",))] == ["kept"]
        await store.aput(("cache",), "gone", {"n": 2})
        assert (await store.aget(("cache",), "gone")).value == {"n": 2}

    asyncio.run(use())


def test_deleting_can_erase_every_version_of_an_item_that_has_expired(memory, scope):
    store = PgrecallStore(memory, scope=scope, erase=True)
    store.put(("cache",), "gone", {"n": 1})
    store.put(("cache",), "gone", {"n": 2}, ttl=0)
    store.delete(("cache",), "gone")
    assert memory.list_memories(scope=scope, include_history=True).items == []


def test_stores_in_other_scopes_stay_apart(memory, store, scope):
    store.put(("settings",), "theme", {"dark": True})
    other = PgrecallStore(memory, scope=f"{scope}-other", users=("users",))
    assert (other.search(()), other.list_namespaces()) == ([], [])


def test_what_it_cannot_take_is_refused(store):
    with pytest.raises(TooLarge, match="metadata"):
        store.put(("notes",), "long", {"text": "a" * 20_000})
    with pytest.raises(ValueError, match=r"\$like"):
        store.search(("notes",), filter={"text": {"$like": "a"}})


def test_nothing_goes_into_global_unasked(memory):
    with pytest.raises(ValueError, match="users="):
        PgrecallStore(memory)
    store = PgrecallStore(memory, users=("users",))
    with pytest.raises(ValueError, match="scope"):
        store.put(("memories", "mira"), "diet", {"text": "Vegetarian."})
    assert store.get(("memories", "mira"), "diet") is None
    assert store.search(("memories",), query="diet") == store.list_namespaces(prefix=("memories",)) == []


def test_what_is_not_indexed_is_in_no_hit_or_briefing(memory, store, scope):
    store.put(("notes",), "kayak", {"state": "swordfish"}, index=False)
    store.put(("notes",), "boat", {"text": "Mira keeps her kayak here.", "aside": "swordfish"}, index=["text"])
    memory.pin_memory(memory.read_memory(path="langgraph/notes/kayak", scope=scope).id)
    for read in (memory.get_context, memory.search_memory, memory.search_text):
        for form in ("json", "text"):
            reply = read("kayak", scope=scope, format=form, include_metadata=True).model_dump_json()
            assert "keeps her kayak" in reply and "swordfish" not in reply
    found = store.search(("notes",), query="kayak", filter={"aside": "swordfish"})
    assert [(item.key, item.score > 0) for item in found] == [("boat", True)]
