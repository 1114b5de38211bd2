"""Long histories of one statement, each in a scope of its own beside two other memories on the same topic."""

from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise

from tests.currency.reading import compared, now, relate
from tests.support.client import Client, ids
from tests.support.deployment import unique

TOPIC = "harbour crane"
# More than the candidates that a search takes by words or by meaning.
LONG = 150
UPDATES = ("rewordings", "replaces rulings", "values of a fact")
REPEATS = ("identical repeats", "repeats rulings")
SHAPES = UPDATES + REPEATS


@dataclass
class Chain:
    client: Client
    # Oldest first.
    ids: list
    # An instant at which the chain ended with `then`, two links before its last.
    as_of: str
    then: str
    # A current entry on the topic, which matches it less well than any link.
    other: str
    # The current wording of an entry whose one earlier wording was on the topic.
    reworded: str


def day(number):
    return (date(2025, 1, 2) + timedelta(days=number)).isoformat()


def wording(number):
    """Only the first has the word Zebulon."""
    return f"The harbour crane is checked by {f'crew {number}' if number else 'Zebulon'}."


def link(shape, number):
    if shape == "values of a fact":
        return {"subject": TOPIC, "predicate": "checked_by", "object": f"crew {number % 2}"}
    return {"statement": wording(0 if shape == "identical repeats" else number)}


def save_all(client, items):
    batches = (items[start : start + 100] for start in range(0, len(items), 100))
    return [each for batch in batches for each in ids(client.call("remember_many", items=batch)["results"])]


def build(service, shape, length):
    client, earlier = service.agent(unique("project:")), "2025-01-01"
    other = client.entry("The harbour crane was painted yellow after the storm.", at=earlier)["id"]
    old = client.entry("The spare key of the harbour crane is with Quillon in the office.", at=earlier)["id"]
    reworded = client.entry("Mira keeps it now.", at=earlier, replaces=old)["id"]

    items = [link(shape, number) | {"at": day(number)} for number in range(length)]
    as_of = day(length - 3)
    if shape == "rewordings":
        links = []
        for item in items:
            links.append(client.call("remember", **item, replaces=links[-1:])["id"])
    elif shape.endswith("rulings"):
        # A ruling counts from when it is made, so the last two links are saved after the others are ruled on.
        links = save_all(client, items[:-2])
        compared(client)
        for older, newer in pairwise(links):
            relate(client, newer, shape.split()[0], older)
        as_of = now(service)
        for item in items[-2:]:
            links.append(client.entry(item["statement"])["id"])
            relate(client, links[-1], shape.split()[0], links[-2])
    else:
        links = save_all(client, items)
    compared(client)
    return Chain(client, links, as_of, links[-3], other, reworded)
