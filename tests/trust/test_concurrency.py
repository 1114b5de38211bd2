"""Many agents at once, through two service processes on one database."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier, Event

import pytest

from tests.support.client import Client, ids, texts
from tests.support.deployment import eventually

WRITERS = 32


@pytest.fixture(scope="module")
def team(migrated_database):
    """Agents that alternate between the processes. Whatever they do, nothing may deadlock or log an error."""
    with migrated_database() as deployment:
        with deployment.serve() as first, deployment.serve() as second:
            services = [first, second]
            yield deployment, [services[n % 2].agent(writes=["*"], erase=True) for n in range(WRITERS)]
            logs = first.output() + second.output()
        assert "Unexpected" not in logs and "Indexing waits" not in logs, logs
        # A backend may hold back its statistics until it exits.
        eventually(lambda: statistic(deployment, "numbackends") == 1)
        assert statistic(deployment, "deadlocks") == 0


@pytest.fixture
def agents(team, scope) -> list[Client]:
    return [agent.within(scope) for agent in team[1]]


def statistic(deployment, name):
    return deployment.sql(f"SELECT {name} FROM pg_stat_database WHERE datname = current_database()")[0][0]


def at_once(agents, act):
    start = Barrier(len(agents))

    def run(number):
        start.wait()
        return act(agents[number], number)

    with ThreadPoolExecutor(len(agents)) as pool:
        return list(pool.map(run, range(len(agents))))


def follow_feed(reader, writers_done):
    changes, cursor = [], None
    while True:
        last_round = writers_done.is_set()
        page = reader.call("whats_new", cursor=cursor, limit=20)
        changes += page["changes"]
        cursor = page["nextCursor"]
        if last_round and not page["hasMore"]:
            return changes


def whole_feed(reader):
    return reader.call("whats_new", limit=1000)["changes"]


def save_every_kind(agent, number):
    """Returns each write's reply by the marker in its text."""
    saves = [
        lambda marker: agent.entry(f"Remark {marker}."),
        lambda marker: agent.fact("kayak", "colour", marker),
        lambda marker: agent.fact("kayak", "berth", marker, at=f"{2000 + number * 7 % 10}-01-01"),
        lambda marker: agent.note("kayak.md", f"Draft {marker}."),
        lambda marker: agent.chat(f"chats/{number % 3}", f"Mira: Turn {marker}."),
    ]
    markers = [f"w{number}x{(number + step) % len(saves)}q" for step in range(len(saves))]
    return {marker: saves[(number + step) % len(saves)](marker) for step, marker in enumerate(markers)}


def test_32_writers_lose_nothing_and_the_feed_has_no_gap(agents):
    reader, writers_done = agents[0], Event()
    with ThreadPoolExecutor(1) as background:
        following = background.submit(follow_feed, reader, writers_done)
        try:
            saved = at_once(agents, save_every_kind)
        finally:
            writers_done.set()

    acknowledged = [
        (reply["id"], reply["action"], agent.name)
        for agent, replies in zip(agents, saved, strict=True)
        for reply in replies.values()
    ]
    followed = following.result()
    assert Counter((change["id"], change["action"], change["source"]) for change in followed) == Counter(acknowledged)
    assert followed == whole_feed(reader)

    for agent, replies in zip(agents, saved, strict=True):
        hits = reader.word_hits(" ".join(replies), include_history=True)
        assert sorted(hit.get("noteId", hit["id"]) for hit in hits) == sorted(ids(replies.values()))
        assert {hit["source"] for hit in hits} == {agent.name}
    assert len(reader.call("retrieve_memory", subject="kayak")["facts"]) == 2
    assert len(reader.word_hits("draft", kind="document")) == 1


def test_batches_in_opposite_order_store_each_turn_once(agents):
    turns = [{"speaker": "Mira", "text": f"Number {n}.", "ref": str(n)} for n in range(20)]

    def save(agent, number):
        order = 1 if number % 4 < 2 else -1
        batch = turns[number % 8 :][::order]
        return sum(agent.call("save_conversation", path=path, turns=batch)["added"] for path in ["a", "b"][::order])

    assert sum(at_once(agents, save)) == 2 * len(turns)
    for path in ("a", "b"):
        assert sorted(texts(agents[0].call("read_memory", path=path)["turns"])) == sorted(texts(turns))


def test_erasing_and_retiring_race_the_indexer(team, agents, scope):
    # Too many turns to embed in the request, so both processes' indexers take them.
    lines = [f"Mira: Number {n}." for n in range(70)]

    def save_and_take_back(agent, number):
        chat = agent.chat(f"chats/{number}", *lines)["id"]
        for turn in ids(agent.call("read_memory", id=chat, limit=4)["turns"]):
            agent.call("retire_memory", id=chat)
            agent.call("erase_memory", id=turn)
            agent.call("restore_memory", id=chat)
        if number > 1:
            agent.call("erase_memory", id=chat)

    at_once(agents[:8], save_and_take_back)
    eventually(lambda: not agents[0].call("memory_status", scope=scope)["index"]["stale"])
    count = "SELECT count(*) FROM memory_private.{} JOIN memory_private.scopes s ON s.id = scope_id WHERE name = %s"
    kept = 2 * (len(lines) - 4)
    assert [team[0].sql(count.format(table), [scope])[0][0] for table in ("passages", "embeddings")] == [kept, kept]
    assert sum(hit["text"].count("Mira:") for hit in agents[0].word_hits("number", top_k=200)) == kept


@pytest.mark.parametrize(
    ("operation", "fixed", "varying", "condition"),
    [
        ("remember", {"subject": "kayak", "predicate": "colour"}, "object", "if_current"),
        ("save_note", {"path": "kayak.md"}, "markdown", "if_current"),
        ("remember", {}, "statement", "replaces"),
    ],
)
def test_of_many_updates_from_one_version_exactly_one_wins(agents, operation, fixed, varying, condition):
    first = agents[0].call(operation, **fixed, **{varying: "first"})["id"]
    responses = at_once(agents, lambda agent, n: agent.send(operation, **fixed, **{varying: f"v{n}", condition: first}))
    assert Counter(response.status_code for response in responses) == {200: 1, 409: WRITERS - 1}
    (winner,) = {response.json().get("currentId") or response.json()["id"] for response in responses}
    assert ids(whole_feed(agents[0])) == [first, winner]


def test_one_request_sent_many_times_at_once_is_stored_once(agents):
    one_agent = [Client(agent.http, agents[0].name, agents[0].key, agent.scope) for agent in agents]
    # With no ref and no time, only the request's id makes this turn a repeat.
    replies = at_once(one_agent, lambda agent, _: agent.chat("trip", "Mira: Hello.", at=None, request_id="once"))
    assert {(reply["id"], reply["action"], reply["added"]) for reply in replies} == {(replies[0]["id"], "store", 1)}
    assert texts(agents[0].call("read_memory", path="trip")["turns"]) == ["Hello."]
    assert len(whole_feed(agents[0])) == 1


@pytest.mark.parametrize("attempt", range(3))
def test_first_writes_race_to_create_a_scope(agents, attempt):
    replies = at_once(agents, lambda agent, number: agent.fact("kayak", "colour", f"shade {number}"))
    assert Counter(reply["action"] for reply in replies) == {"store": 1, "supersede": WRITERS - 1}
    feed = ids(whole_feed(agents[0]))
    assert sorted(feed) == sorted(ids(replies))
    assert ids(agents[0].call("retrieve_memory", subject="kayak", include_history=True)["facts"]) == feed
