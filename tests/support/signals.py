"""Scenarios that depend on a ranking weight.

A scenario takes fixtures, as a test does. It saves a few memories, and returns a function that searches them and says
whether the reply is as it should be.
"""

from .client import texts
from .deployment import eventually

_ASIDE = (
    " Anyway, sorry to go on for so long, you know how I get once I have started, and I suppose that there is more to"
    " be said on either side, though perhaps none of it matters very much in the end, and I would rather leave the rest"
    " until we have both had a proper chance to think it all over quietly, if that seems fair enough."
)


def fails_with(**neutral_values):
    """Marks a scenario that must fail when any one of these weights takes the value given."""

    def mark(scenario):
        scenario.neutral_values = neutral_values
        return scenario

    return mark


def cases(*modules):
    """(scenario, weight, neutral value) for every mark in the modules."""
    return [
        (scenario, weight, neutral)
        for module in modules
        for scenario in vars(module).values()
        for weight, neutral in getattr(scenario, "neutral_values", {}).items()
    ]


def at_length(*lines):
    """Turns too long for session expansion, which come back only if they win a seat."""
    return [line + _ASIDE for line in lines]


def crowd(agent, lines):
    """Saves a chat too long to be embedded at once, and waits until it has been."""
    agent.chat("crowd", *lines, at="2026-01-05T10:00:00Z")
    eventually(lambda: not agent.call("memory_status")["index"]["stale"])


def comes_back(words, agent, query, **arguments):
    return any(words in text for text in texts(agent.hits(query, **arguments)))


def comes_first(words, agent, query, **arguments):
    return words in agent.hits(query, ranked_by="score", **arguments)[0]["text"]


def is_relevant(agent, query):
    return agent.search(query)["relevance"]["relevant"]
