"""`newer`, `repeats` and `replaced` never show or name a memory that a filter excludes."""

import json

import pytest

from tests.currency.reading import OSLO, PORTO, assume_guess, briefed, relate
from tests.support.client import ids

QUERY = "Who lives in Oslo?"


@pytest.fixture
def passing(ada):
    """The entry that each filter passes."""
    return ada.entry(OSLO, at="2026-01-01", metadata={"team": "web"})["id"]


def excluded(bob, city, **arguments):
    """A fact that each filter excludes."""
    return bob.fact("Mira", "lives_in", city, at="2026-02-01", metadata={"team": "hr"}, **arguments)["id"]


def assert_only(service, client, wanted, *secrets):
    """Each filtered read, in JSON, in text and in SQL, gives the wanted hits and none of the secrets."""
    given = {"where": {"team": "web"}, "path_prefix": "daily/2026-01", "until": "2026-01-31"}
    in_api, in_sql = {"writer": client.name, "kind": "entry"}, {"writers": [client.name], "kinds": ["entry"]}
    replies = []
    for name, value in (given | in_api).items():
        for operation in ("search_memory", "search_text"):
            replies += [client.call(operation, query=QUERY, format=form, **{name: value}) for form in ("text", "json")]
            assert ids(replies[-1]["hits"]) == wanted, (operation, name)
    for name in ("where", "path_prefix"):
        for query in (None, QUERY):
            replies.append(briefed(client, query=query, **{name: given[name]}))
            assert ids(replies[-1]) == wanted, (query, name)
    for name, value in (given | in_sql).items():
        search = "SELECT to_jsonb(line) FROM memory.search(%s, %s, %s) AS line"
        replies.append(service.deployment.sql(search, [QUERY, client.scope, json.dumps({name: value})]))
    assert [reply for reply in replies if any(secret in json.dumps(reply) for secret in secrets)] == []


def test_a_later_memory_that_may_outdate_the_hit(service, ada, bob, passing):
    later = excluded(bob, "Porto", statement=PORTO)
    assume_guess(service, later, passing, 0.9)
    assert ids(ada.hits("Oslo", ranked_by="score")) == [later, passing]
    assert_only(service, ada, [passing], later, "Porto", bob.name)


def test_a_repeat_and_what_may_outdate_it(service, ada, bob, passing):
    same = excluded(bob, "Oslo")
    relate(ada, same, "repeats", passing)
    again = bob.fact("Mira", "home", "Oslo", at="2026-03-01")["id"]
    relate(ada, again, "repeats", same)
    assert ada.word_hits("Oslo")[0]["repeats"] == [same, passing]
    assert_only(service, ada, [passing], same, again, bob.name)


def test_what_replaced_a_match(service, ada, bob, passing):
    later = excluded(bob, "Porto", replaces=passing)
    assert ids(ada.hits(QUERY)) == [later]
    assert_only(service, ada, [], later, "Porto", bob.name)
    for search in (ada.hits, ada.word_hits):
        (hit,) = search(QUERY, include_history=True, where={"team": "web"})
        assert (hit["id"], hit["historical"]) == (passing, True) and "replaced" not in hit


def test_the_correction_of_a_document_or_turn(ada, bob):
    web = {"metadata": {"team": "web"}}
    document = ada.note("mira/home.md", OSLO, **web)["id"]
    conversation = ada.chat("mira/chat", "Mira: I live in Oslo.", "Sam: Oslo is cold.", **web)["id"]
    turns = ids(ada.call("read_memory", id=conversation)["turns"])
    fixes = [bob.entry(f"{PORTO} ({n})", replaces=wrong)["id"] for n, wrong in enumerate([document, *turns])]
    ada.call("pin_memory", id=document)
    assert set(fixes) < set(ids(ada.hits(QUERY)))
    for narrowed in ({"where": web["metadata"]}, {"path_prefix": "mira/"}):
        for operation in ("search_memory", "search_text", "get_context"):
            reply = ada.send(operation, query=QUERY, **narrowed).text
            assert document in reply and conversation in reply
            assert not any(secret in reply for secret in (*fixes, "Porto", bob.name)), reply


def test_the_newest_repeat_that_passes_has_the_seat(ada):
    teams = ["web", "hr", "web", "hr"]
    said = [ada.entry(OSLO, at=f"2026-01-0{n}", metadata={"team": team})["id"] for n, team in enumerate(teams, 1)]
    where = {"where": {"team": "web"}}
    for hits in (ada.hits(QUERY, **where), ada.word_hits(QUERY, **where), briefed(ada, **where)):
        assert [(hit["id"], hit["repeats"]) for hit in hits] == [(said[2], [said[0]])]
