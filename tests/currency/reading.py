"""What the tests of this folder save, rule and read."""

from datetime import datetime

from tests.support.client import ids
from tests.support.deployment import eventually

KINDS = ("fact", "entry")
OSLO, PORTO = "Mira lives in Oslo.", "Mira now lives in Porto."


def lives(client, kind, city, **arguments):
    """Says where Mira lives. Each city's fact has a key of its own, so that only a ruling can end it."""
    if kind == "fact":
        return client.fact("Mira", f"lives in ({city[::-1]})", city, **arguments)["id"]
    return client.entry(f"Mira lives in {city}.", **arguments)["id"]


def relate(client, one, relation, other, **arguments):
    return client.call("relate_memories", id=one, other=other, relation=relation, **arguments)["action"]


def now(service):
    return datetime.isoformat(service.deployment.sql("SELECT clock_timestamp()")[0][0])


def compared(client):
    eventually(lambda: not client.call("memory_status")["index"]["stale"])


def assume_guess(service, newer, older, confidence):
    """As if the classifier had said that one replaces the other, with this confidence."""
    service.deployment.sql(
        """INSERT INTO memory_private.similar_pairs (scope_id, newer_id, older_id, likeness, relation, confidence)
        SELECT newer.scope_id, newer.id, older.id, 1, 'replaces', %s
        FROM memory_private.memories AS newer, memory_private.memories AS older
        WHERE (newer.public_id, older.public_id) = (%s, %s)
        ON CONFLICT ON CONSTRAINT similar_pairs_pkey DO UPDATE SET confidence = excluded.confidence""",
        [confidence, newer, older],
    )


def briefed(client, **arguments):
    reply = client.call("get_context", **arguments)
    return reply["facts"] + reply["memories"]


def by_id(hits):
    return {hit["id"]: hit for hit in hits}


def reviews(client, **arguments):
    items = client.call("list_reviews", **arguments)["items"]
    return [(item["type"], item["older"]["id"], item["newer"]["id"]) for item in items]


def published(service, client, query):
    """Rows of a view, which the query filters by `scope = %s`."""
    return service.deployment.sql(query, [client.scope])


def shown(client, **when):
    """The facts and entries about Mira that every search and briefing shows, repeats included."""
    first, *others = (
        {each for hit in hits for each in (hit["id"], *hit.get("repeats", ()))}
        for hits in (
            client.hits("Where does Mira live?", top_k=50, **when),
            client.word_hits("Mira", top_k=50, **when),
            briefed(client, query="Where does Mira live?", max_tokens=8000, **when),
            briefed(client, max_tokens=8000, **when),
        )
    )
    assert others == [first] * 3, (first, others)
    return first


def current(service, client):
    """The same for now, once every other read has agreed."""
    found = shown(client)
    stored = client.call("list_memories", include_history=True)["items"]
    facts = found & {memory["id"] for memory in stored if memory["kind"] == "fact"}
    counts = client.call("memory_status", scope=client.scope)["counts"]
    viewed = "SELECT id FROM (SELECT id, scope, current FROM memory.facts UNION ALL"
    viewed += " SELECT id, scope, current FROM memory.notes) AS m WHERE current AND scope = %s"
    assert {memory["id"] for memory in stored if memory["current"]} == found
    assert set(ids(client.call("list_memories")["items"])) == found
    assert {each for each in ids(stored) if client.call("read_memory", id=each)["current"]} == found
    assert set(ids(client.call("retrieve_memory", subject="Mira")["facts"])) == facts
    assert (counts["facts"], counts["entries"]) == (len(facts), len(found - facts))
    assert {each for (each,) in published(service, client, viewed)} == found
    return found
