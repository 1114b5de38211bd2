"""What the classifier leaves alone, and what happens where it cannot read or cannot be loaded."""

import pytest

from tests.currency.reading import OSLO, PORTO, compared, reviews
from tests.support.client import ids
from tests.support.deployment import eventually

UNRELATED = {
    "chinese": [
        "日志保留三十天。",
        "前端使用深色主题。",
        "周五下午开团队例会。",
        "办公室的猫叫豆豆。",
        "发票每月五号寄出。",
    ],
    "german": [
        "Die Protokolle werden dreißig Tage aufbewahrt.",
        "Die Rechnungen gehen am Fünften des Monats raus.",
        "Die Katze im Büro heißt Bohne.",
        "Vor jeder Freigabe läuft die Migration der Datenbank.",
    ],
}


@pytest.mark.parametrize(
    "statements",
    [
        ("Invoice 101 was paid.", "Invoice 102 was paid.", "Invoice 103 was paid."),
        ("Entry 19.", "Entry 20."),
        ("The kayak is stored in the garage.", "We paddled a kayak."),
    ],
)
def test_numbered_items_and_events_do_not_outdate_what_came_before(ada, statements):
    assert not any("similar" in ada.entry(statement) for statement in statements)


@pytest.mark.parametrize("language", UNRELATED)
def test_it_does_not_guess_in_a_language_that_it_cannot_read(ada, language):
    assert not any("similar" in ada.entry(statement) for statement in UNRELATED[language])
    assert reviews(ada) == []


@pytest.mark.parametrize(
    ("old", "new", "is_marked"),
    [
        ("日志保留30天。", "日志保留90天。", True),
        ("Der Dienst läuft auf Port 8080.", "Der Dienst läuft auf Port 9090.", True),
        ("Mira ist allergisch gegen Erdnüsse.", "Mira ist allergisch gegen Nüsse und Äpfel.", False),
    ],
)
def test_near_identical_wording_is_offered_and_marked_only_if_numbers_differ(ada, old, new, is_marked):
    first = ada.entry(old)["id"]
    assert ids(ada.entry(new)["similar"]) == [first]
    (hit,) = (hit for hit in ada.hits(old) if hit["id"] == first)
    assert ("newer" in hit) == is_marked


def test_it_does_not_guess_that_a_value_which_it_cannot_read_still_holds(ada):
    ada.fact("小明", "住址", "北京")
    assert "earlier" not in ada.fact("小明", "住址", "上海")


def test_without_it_writes_succeed_and_the_status_says_why_and_pairs_wait(deployment, scope, tmp_path):
    with deployment.serve(pair_model=tmp_path / "missing") as running:
        ada = running.agent(scope)
        old, new = ada.entry(OSLO), ada.entry(PORTO)
        eventually(lambda: "PGRECALL_PAIR_MODEL" in ada.call("memory_status")["classifier"]["message"])
        status = ada.call("memory_status")
        assert "similar" not in new and reviews(ada) == [] and "newer" not in ada.word_hits("Oslo")[0]
        assert (status["classifier"]["loaded"], status["classifier"]["pending"]) == (False, 1)
        assert not status["index"]["stale"]
    deployment.sql("UPDATE memory_private.jobs SET due_at = now()")
    with deployment.serve_classifying() as running:
        bob = running.agent(scope)
        compared(bob)
        assert reviews(bob) == [("similar", old["id"], new["id"])]
        assert bob.call("memory_status")["classifier"]["loaded"]
