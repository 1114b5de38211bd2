"""The verdict on whether anything on file closely matches."""

from collections.abc import Sequence

from pgrecall.operations.hits import Line
from pgrecall.operations.replies import Part
from pgrecall.text.hidden import Revealed


class ClosestFact(Part):
    subject: Revealed
    predicate: Revealed
    object: Revealed
    scope: str
    historical: bool | None = None
    writer_conflict: Revealed | None = None


class Relevance(Part):
    relevant: bool
    """False: nothing returned closely matches, and any hits are only the nearest."""
    similarity: float | None = None
    """The cosine of the closest match."""
    message: str | None = None
    fact: ClosestFact | None = None
    """The closest match, if it is a fact that top_k left no room for."""


def closest_fact(line: Line) -> ClosestFact:
    return ClosestFact(**{**line._asdict(), "historical": line.historical or None})


def relevance_of(kept: Sequence[Line], found: Sequence[Line]) -> Relevance:
    """`kept` is what remains of `found` once the reply fits its budget."""
    closest = next((line for line in kept if line.relevant), None)
    similarities = (line.similarity for line in ([closest] if closest else found) if line.similarity is not None)
    verdict = Relevance(relevant=closest is not None, similarity=max((round(s, 3) for s in similarities), default=None))
    if closest is None and any(line.relevant for line in found):
        verdict.message = "The closest match did not fit max_tokens."
    elif closest is None:
        verdict.message = "Nothing on file closely matches." + (" These hits are only the nearest." if kept else "")
    elif closest.hit is None:
        verdict.fact = closest_fact(closest)
    return verdict
