"""undo_review."""

import pytest

from tests.currency.reading import OSLO, PORTO, current, lives, now, published, relate, reviews, shown
from tests.currency.test_reviews import conflict, price  # noqa: F401


def changes_after(client, cursor):
    return [(c["id"], c["action"], c["source"]) for c in client.call("whats_new", cursor=cursor)["changes"]]


@pytest.mark.parametrize("relation", ["replaces", "repeats", "coexists"])
def test_undoing_a_ruling_reopens_the_pair_from_then(service, ada, bob, relation):
    old, new = ada.entry(OSLO)["id"], ada.entry(PORTO)["id"]
    relate(ada, new, relation, old)
    ruled, cursor = now(service), ada.call("whats_new", cursor="now")["nextCursor"]
    for _ in range(2):
        bob.call("undo_review", id=old, other=new, request_id="r")
    assert reviews(ada) == [("similar", old, new)] and current(service, ada) == {old, new}
    assert shown(ada, as_of=ruled) == {new} | ({old} if relation != "replaces" else set())
    assert changes_after(ada, cursor) == [(new, "reopen", bob.name), (old, "reopen", bob.name)]
    assert "rulings" not in ada.call("read_memory", id=old)
    viewed = "SELECT relation, undone_at IS NOT NULL FROM memory.rulings WHERE scope = %s"
    assert published(service, ada, viewed) == [(relation, True)]
    assert "nothing to undo" in ada.refused(409, "undo_review", id=new, other=old)["message"]
    assert relate(ada, new, relation, old) == "relate" and reviews(ada) == []


def test_what_a_ruling_did_to_repeats_and_pins_is_undone_with_it(service, ada):
    repeat, old = ada.entry("mira lives in oslo")["id"], ada.entry(OSLO, pinned=True)["id"]
    new = ada.entry(PORTO)["id"]
    relate(ada, new, "replaces", old)
    assert ada.call("read_memory", id=new)["pinned"]
    ada.call("undo_review", id=new, other=old)
    assert current(service, ada) == {repeat, old, new}
    assert [ada.call("read_memory", id=each).get("pinned", False) for each in (old, new)] == [True, False]


def test_a_ruling_is_not_undone_once_the_memory_has_moved_on(service, ada, bob, scope):
    oslo, porto, riga = (lives(ada, "entry", city) for city in ("Oslo", "Porto", "Riga"))
    pair = {"id": porto, "other": oslo}
    relate(ada, porto, "replaces", oslo)
    service.agent(scope, reads=[scope]).refused(403, "undo_review", **pair)
    service.agent(f"{scope}-other").refused(404, "undo_review", **pair)
    for stale in (pair | {"relation": "repeats"}, {"id": oslo, "other": porto, "relation": "replaces"}):
        assert f"{ada.name} has since ruled otherwise" in bob.refused(409, "undo_review", **stale)["message"]
    relate(ada, riga, "replaces", porto)
    assert f"{porto} has been replaced" in ada.refused(409, "undo_review", **pair)["message"]
    ada.call("undo_review", id=riga, other=porto)
    ada.call("undo_review", **pair)
    assert "related" not in ada.call("erase_memory", id=riga)
    relate(ada, porto, "replaces", oslo)
    for operation, state in [("retire_memory", "retired"), ("erase_memory", "erased")]:
        ada.call(operation, id=porto)
        assert f"has been {state}" in ada.refused(409, "undo_review", **pair)["message"]


@pytest.mark.parametrize("keep", ["current", "replaced"])
def test_undoing_a_settlement_reopens_the_conflict(service, ada, bob, conflict, keep):  # noqa: F811
    old, new = conflict
    before = price(ada)
    kept = ada.call("settle_conflict", id=new, keep=keep)["id"]
    settled, cursor = now(service), ada.call("whats_new", cursor="now")["nextCursor"]
    bob.refused(403, "undo_review", id=new)
    ada.call("undo_review", id=kept)
    assert price(ada) == before and reviews(ada) == [("conflict", old, new)]
    assert ("writerConflict" in price(ada, as_of=settled)) == (keep == "replaced")
    assert "writerConflict" in price(ada, as_of=now(service))
    taken_back = [(kept, "retire", ada.name)] if keep == "replaced" else []
    assert changes_after(ada, cursor) == [(new, "reopen", ada.name), *taken_back]

    ada.call("settle_conflict", id=new, keep=keep)
    bob.fact("ferry", "price", "6 euros")
    assert "later value" in ada.refused(409, "undo_review", id=new, other=old)["message"]


def test_an_export_carries_undoing(service, modelless, ada, scope, conflict, pgrecall, tmp_path):  # noqa: F811
    def carry_over():
        pgrecall("export", file, "--scope", scope, database_url=service.deployment.url)
        pgrecall("import", file, "--url", modelless.address, "--key", admin.key)

    file, admin = tmp_path / "export.jsonl", modelless.agent(scope, admin=True)
    old, new = ada.entry(OSLO)["id"], ada.entry(PORTO)["id"]
    relate(ada, new, "replaces", old)
    ada.call("settle_conflict", id=conflict[1], keep="current")
    decided = now(service)
    carry_over()
    for words in [(conflict[1], "undo"), (new, "undo", old)]:
        pgrecall("review", *words, database_url=service.deployment.url)
    carry_over()
    assert ("conflict", *conflict) in reviews(admin) and admin.call("read_memory", id=old)["current"]
    assert "writerConflict" not in price(admin, as_of=decided)
    assert [hit["id"] for hit in admin.word_hits("Mira", as_of=decided)] == [new]
