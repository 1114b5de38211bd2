import random

from hypothesis import given
from hypothesis import strategies as st

from pgrecall.text.differences import differences

TEXTS = st.text("ab \n.", max_size=60)


def changes(old, new):
    return [tuple(piece) for piece in differences(old, new) if piece.change in ("removed", "added")]


@given(TEXTS, TEXTS)
def test_the_pieces_make_up_both_texts(old, new):
    pieces = differences(old, new)
    assert bool(pieces) == (old != new)
    if pieces:
        assert "".join(piece.text for piece in pieces if piece.change != "added") == old
        assert "".join(piece.text for piece in pieces if piece.change != "removed") == new


def test_only_the_changed_words_of_a_long_note_are_marked():
    old = "".join(f"Step {number} takes a minute.\n" for number in range(20_000))
    new = old.replace("p 7 takes a minute", "p 7 takes a day").replace("p 19000 takes", "p 19000 needs")
    expected = [("removed", "minute"), ("added", "day"), ("removed", "takes"), ("added", "needs")]
    assert changes(old, new.replace("\n", "\r\n")) == expected
    assert sum(len(piece.text) for piece in differences(old, new)) < 1000


def test_texts_that_are_too_costly_to_compare_are_replaced_whole():
    old, new = ("\n".join(random.Random(seed).choices("ab", k=50_000)) for seed in (1, 2))
    assert [change for change, _ in changes(old, new)] == ["removed", "added"]
