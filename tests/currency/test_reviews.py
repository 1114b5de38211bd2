"""list_reviews, settle_conflict and `pgrecall review`."""

import pytest

from tests.currency.reading import OSLO, PORTO, lives, now, relate, reviews


@pytest.fixture
def conflict(ada, bob):
    old = ada.fact("ferry", "price", "4 euros", statement="The ticket says so.", expires_at="2999-01-01")
    return old["id"], bob.fact("ferry", "price", "5 euros")["id"]


def price(client, **when):
    (fact,) = client.call("retrieve_memory", subject="ferry", **when)["facts"]
    return fact


def test_pages_hold_each_item_once_even_while_they_are_ruled_on(ada, conflict):
    for city in ("Oslo", "Porto", "Riga"):
        lives(ada, "entry", city)
    everything = ada.call("list_reviews")["items"]
    assert [item["type"] for item in everything] == ["conflict"] + ["similar"] * 3
    assert [everything[0][side]["text"] for side in ("older", "newer")] == [f"ferry — price: {n} euros" for n in "45"]
    cursor = None
    for expected in everything:
        page = ada.call("list_reviews", limit=1, cursor=cursor)
        assert page["items"] == [expected]
        cursor = page.get("nextCursor")
        if expected["type"] == "similar":
            relate(ada, expected["newer"]["id"], "coexists", expected["older"]["id"])
    assert cursor is None and reviews(ada) == [("conflict", *conflict)]
    for cursor in ("nonsense", ":", conflict[0]):
        assert "cursor" in ada.refused(400, "list_reviews", cursor=cursor)["message"]


def test_a_value_for_the_past_leaves_todays_conflict_open(ada, conflict):
    for action in ("backfill", "nochange"):
        assert ada.fact("ferry", "price", "3 euros", at="2025-01-01")["action"] == action
        assert reviews(ada) == [("conflict", *conflict)]


def test_keeping_the_current_value_closes_the_conflict_from_then(service, ada, conflict):
    _, new = conflict
    before, cursor = now(service), ada.call("whats_new", cursor="now")["nextCursor"]
    assert [ada.call("settle_conflict", id=new, keep="current", request_id="r")["id"] for _ in range(2)] == [new] * 2
    assert "writerConflict" not in price(ada) and "writerConflict" in price(ada, as_of=before)
    assert [(c["id"], c["action"]) for c in ada.call("whats_new", cursor=cursor)["changes"]] == [(new, "settle")]
    assert reviews(ada) == []
    ada.refused(409, "settle_conflict", id=new, keep="current")


def test_keeping_the_replaced_value_saves_it_again_with_its_expiry(service, ada, scope, conflict):
    carol = service.agent(scope)
    kept = carol.call("settle_conflict", id=conflict[1], keep="replaced")["id"]
    fact = price(ada)
    assert (fact["id"], fact["object"], fact["source"]) == (kept, "4 euros", carol.name)
    assert (fact["statement"], fact["validTo"]) == ("The ticket says so.", "2999-01-01T00:00:00Z")
    assert "writerConflict" not in fact and reviews(ada) == []
    assert [hit["id"] for hit in ada.hits("ticket")] == [kept]


def test_going_back_over_a_third_agents_later_value_opens_a_conflict_with_it(service, ada, scope, conflict):
    carol = service.agent(scope)
    carol.fact("ferry", "price", "6 euros")
    service.agent(scope).call("settle_conflict", id=conflict[1], keep="replaced")
    assert f'"6 euros", saved by {carol.name}' in price(ada)["writerConflict"]


def test_the_opener_may_settle_only_if_it_is_an_admin(service, ada, bob, scope, conflict):
    again = bob.fact("ferry", "price", "6 euros")["id"]
    for memory in (conflict[1], again):
        assert "opened this conflict" in bob.refused(403, "settle_conflict", id=memory, keep="current")["message"]
    service.agent(scope, reads=[scope]).refused(403, "settle_conflict", id=again, keep="current")
    service.agent(f"{scope}-other").refused(404, "settle_conflict", id=again, keep="current")
    ada.refused(400, "settle_conflict", id=again, keep="both")
    ada.refused(409, "settle_conflict", id=ada.entry(OSLO)["id"], keep="current")
    admin = service.agent(scope, admin=True)
    admin.call("settle_conflict", id=admin.fact("ferry", "price", "7 euros")["id"], keep="current")
    assert reviews(ada) == []


def test_the_command_lists_and_decides(service, ada, conflict, pgrecall):
    def review(*words, **options):
        return pgrecall("review", *words, "--scope", ada.scope, database_url=service.deployment.url, **options)

    old, new = ada.entry(OSLO)["id"], ada.entry(PORTO)["id"]
    assert review() == ada.call("list_reviews")
    listed = service.deployment.run("review", "--scope", ada.scope, "--limit", 1).stdout
    listed += service.deployment.run("review", "--scope", ada.scope).stdout
    assert all(
        words in listed for words in (OSLO, PORTO, f"{new} replaces|corrects|repeats|coexists {old}", "--cursor")
    )
    assert "relation" in review(new, "outdates", old, succeeds=False)["message"]
    assert review(new, "replaces", old)["action"] == "relate"
    assert review(conflict[1], "keep", "current")["action"] == "settle"
    assert review()["items"] == []


def test_an_overwrite_in_return_is_listed_until_it_is_settled_or_a_side_goes(service, ada, bob, scope):
    def listed():
        return [item for item in reviews(ada, include_answered=True) if item[0] == "conflict"]

    ada.fact("ferry", "price", "4")
    theirs, again = bob.fact("ferry", "price", "5")["id"], ada.fact("ferry", "price", "4")["id"]
    assert listed() == [("conflict", theirs, again)] and reviews(ada) == []
    ada.refused(403, "settle_conflict", id=again, keep="current", include_answered=True)
    bob.call("settle_conflict", id=again, keep="current", include_answered=True)
    assert listed() == [] and '"settles"' in ada.send("export").text
    bob.call("undo_review", id=again)
    today = ada.fact("ferry", "price", "6")["id"]
    assert listed() == [("conflict", theirs, today)]
    ada.call("erase_memory", id=theirs)
    assert listed() == []


def test_a_value_that_has_changed_is_not_current_just_because_it_is_replaced(ada):
    first = ada.fact("ferry", "price", "4")["id"]
    ada.fact("ferry", "price", "5")
    ada.refused(409, "remember", subject="ferry", predicate="price", object="6", replaces=first, if_current=first)
