"""The verdict on whether anything on file closely matches."""

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from pgrecall.operations.contract.replies import Part
from pgrecall.operations.search.hits import ENDED
from pgrecall.operations.search.rows import HitRow
from pgrecall.text.hidden import Revealed


class ClosestFact(Part):
    subject: Revealed
    predicate: Revealed
    object: Revealed
    scope: str
    statement: Revealed | None = None
    """Only for an ended fact: why it ended."""
    ended: bool | None = None
    historical: bool | None = None
    writer_conflict: Revealed | None = None
    # Its HitRow, from which a reply in text takes the id, date and writer.
    row: SkipJsonSchema[Any] = Field(None, exclude=True, repr=False)


class Relevance(Part):
    relevant: bool
    """False: nothing returned closely matches, and any hits are only the nearest."""
    similarity: float | None = None
    """The cosine of the closest match."""
    message: str | None = None
    """Why it is false. Also says so if a scope that was read is empty, or a word was too common to search in full."""
    unseen: list[Revealed] | None = None
    """The query's content words that nothing in the scopes read holds. At most ten."""
    fact: ClosestFact | None = None
    """The closest match, if it is a fact that top_k left no room for."""

    def noting(self, warnings: str | None, unseen: Sequence[str] = ()) -> "Relevance":
        """With what is known of the scopes read, whatever was found in them."""
        message = " ".join(filter(None, (warnings, self.message))) or None
        return Relevance(**dict(self) | {"message": message, "unseen": list(unseen) or None})

    def shown(self) -> Iterator[str | None]:
        if self.fact:
            yield self.fact.row.id


def closest_fact(row: HitRow) -> ClosestFact:
    ended = row.object is None
    return ClosestFact(
        subject=str(row.subject),
        predicate=str(row.predicate),
        object=row.object or ENDED,
        scope=row.scope,
        statement=row.text if ended else None,
        ended=ended or None,
        historical=row.historical or None,
        writer_conflict=row.writer_conflict,
        row=row,
    )


def relevance_of(kept: Sequence[HitRow], found: Sequence[HitRow]) -> Relevance:
    """`kept` is what remains of `found` once the reply fits its budget."""
    closest = next((row for row in kept if row.relevant), None)
    similarities = (row.similarity for row in ([closest] if closest else found) if row.similarity is not None)
    verdict = Relevance(relevant=closest is not None, similarity=max((round(s, 3) for s in similarities), default=None))
    if closest is None and any(row.relevant for row in found):
        verdict.message = "The closest match did not fit max_tokens."
    elif closest is None:
        verdict.message = "Nothing on file closely matches." + (" These hits are only the nearest." if kept else "")
    elif closest.hit is None:
        verdict.fact = closest_fact(closest)
    return verdict


def relevance_beside_evidence(
    quoted_ids: set[str], kept: Sequence[HitRow], seated: Sequence[HitRow], found: Sequence[HitRow]
) -> Relevance:
    """`seated` is what the evidence items left of `found`, and `kept` is what max_tokens left of that."""
    closest_ids = {row.id for row in found if row.relevant}
    if not closest_ids or any(row.relevant for row in seated):
        return relevance_of(kept, found)
    verdict = relevance_of(found, found)
    if closest_ids.isdisjoint(quoted_ids):
        verdict.relevant = False
        verdict.message = "Evidence items left no room for the closest match. Raise top_k to see it."
    return verdict
