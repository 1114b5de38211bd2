"""A person's turn marks the fact or entry that it overturns."""

import pytest

from tests.currency.reading import briefed, compared, now, relate, reviews
from tests.support.client import ids

RULE = "The timeout middleware answers with status 504 by default."
CHANGE = "I've changed my mind on 504, make the timeout middleware default to 503"


def marked(client, **arguments):
    return client.word_hits("answers with status", kind="entry,conversation", **arguments)[0].get("newer")


@pytest.fixture
def entry(ada):
    return ada.entry(RULE, at="2026-01-05")["id"]


@pytest.fixture
def turn(ada, entry):
    ada.chat("chat", "User: hello", f"User: {CHANGE}", "Assistant: Done.")
    compared(ada)
    return marked(ada)["id"]


def test_the_mark_quotes_the_turn_and_the_entry_stays_in_the_briefing(ada, entry, turn):
    assert ada.call("read_memory", id=turn)["text"] == CHANGE
    (hit,) = (hit for hit in briefed(ada) if hit["kind"] == "entry")
    assert (hit["id"], hit["newer"]["text"]) == (entry, f"User: {CHANGE}")
    assert reviews(ada) == [("similar", entry, turn)]


def test_a_chat_that_was_saved_before_the_entry_marks_it_too(ada):
    ada.chat("chat", f"User: {CHANGE}")
    ada.entry(RULE, at="2026-01-05")
    compared(ada)
    assert marked(ada)["text"] == f"User: {CHANGE}"


@pytest.mark.parametrize(
    ("line", "at"),
    [
        (f"Assistant: {CHANGE}", "2026-03-01"),
        ("User: why does the timeout middleware default to 504?", "2026-03-01"),
        ("User: right, the timeout middleware sends 504 by default", "2026-03-01"),
        (f"User: {CHANGE}", "2026-01-01"),
    ],
)
def test_other_turns_mark_nothing(ada, entry, line, at):
    ada.chat("chat", line, at=f"{at}T10:00:00Z")
    compared(ada)
    assert marked(ada) is None and reviews(ada) == []


def test_the_mark_obeys_as_of_filters_and_rulings(service, ada, entry, turn):
    assert marked(ada, as_of="2026-02-01") is None and marked(ada, until="2026-02-01") is None
    unruled = now(service)
    relate(ada, turn, "coexists", entry)
    assert marked(ada) is None and marked(ada, as_of=unruled)["id"] == turn and reviews(ada) == []


@pytest.mark.parametrize("operation", ["retire_memory", "erase_memory"])
def test_the_mark_goes_with_the_turn(ada, entry, turn, operation):
    ada.call(operation, id=turn)
    assert marked(ada) is None and reviews(ada) == []
    assert entry in ids(briefed(ada))
