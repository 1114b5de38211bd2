"""What a hook recalls."""

from tests.support.signals import fails_with

QUESTION = "Where does Mira keep her red kayak?"


def recalls(ada, statements, count):
    """As documents, since an entry may bring a newer one with it."""
    for number, statement in enumerate(statements):
        ada.note(f"{number}.md", statement)
    return lambda: len(ada.call("recall_unasked", query=QUESTION)["ids"]) == count


@fails_with(unasked_bar_factor=0)
def a_loose_match_is_not_recalled(ada):
    return recalls(ada, ["The boiler was serviced."], 0)


@fails_with(unasked_share_of_closest=0)
def a_close_match_is_not_recalled_beside_a_far_closer_one(ada):
    return recalls(ada, ["Mira keeps her red kayak in the garage.", "Sam paddles a blue kayak."], 1)


@fails_with(unasked_matches=50)
def only_a_few_are_recalled(ada):
    return recalls(ada, [f"Mira keeps her red kayak in shed {number}." for number in range(1, 6)], 4)
