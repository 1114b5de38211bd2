from collections.abc import Collection, Iterator

from pgrecall.database.calls import private_call
from pgrecall.operations.contract.arguments import Label, MaxTokens
from pgrecall.operations.contract.budget import DEFAULT_MAX_TOKENS, all_that_fit, escaped
from pgrecall.operations.contract.filters import HistoryArguments
from pgrecall.operations.contract.operation import operation
from pgrecall.operations.contract.pairs import EarlierValue
from pgrecall.operations.contract.replies import Instant, Part, Reply
from pgrecall.service import Caller
from pgrecall.text.hidden import Revealed, revealed

_RETRIEVE = private_call(
    "SELECT *, CASE WHEN current THEN memory_private.earlier_values_of(id, :as_of) END AS earlier,"
    " CASE WHEN current THEN memory_private.correction_ids_of(id, :as_of) END AS corrected_by"
    " FROM memory.retrieve_memory(:subject, :predicate, :scope, :as_of, :include_history, :agent)"
)
_KNOWN = private_call(
    "SELECT EXISTS (SELECT FROM memory.retrieve_memory(:subject, NULL, :scope, :as_of, true, :agent))"
)


class RetrieveArguments(HistoryArguments):
    subject: Label
    predicate: Label | None = None
    max_tokens: MaxTokens = DEFAULT_MAX_TOKENS


class Fact(Part):
    id: str
    subject: Revealed
    predicate: Revealed
    object: Revealed
    statement: Revealed | None = None
    current: bool
    """It holds now, or at as_of."""
    valid_from: Instant
    valid_to: Instant | None = None
    source: str
    scope: str
    writer_conflict: Revealed | None = None
    earlier: list[EarlierValue] | None = None
    """Values that it superseded, and that probably still hold."""
    corrected_by: list[str] | None = None
    """The ids of memories that correct part of it, newest first. read_memory gives them."""


class RetrieveReply(Reply):
    facts: list[Fact]
    known: bool
    """Whether any value of this subject is on file, current or not."""
    closest_subjects: list[Revealed] | None = None
    truncated: bool | None = None

    def shown(self) -> Iterator[str | None]:
        yield from (each.id for fact in self.facts for each in (fact, *(fact.earlier or ())))


@operation("read", subject="ferry app", scope="project:demo")
async def retrieve_memory(caller: Caller, arguments: RetrieveArguments) -> RetrieveReply:
    """Look up a subject's facts by its exact name, in any letter case: the current values, those `as_of` a time, or
    with `include_history` all of them, oldest first. For an unknown subject, `known` is false and `closestSubjects`
    has similar names. `writerConflict` means that a value overwrote another agent's."""
    sent = {**arguments.filters(), "scope": arguments.scope, "subject": arguments.subject, "agent": caller.name}
    facts = [
        Fact(**row._asdict()) for row in await caller.database.rows(_RETRIEVE, **sent, predicate=arguments.predicate)
    ]
    if not facts and not await caller.database.value(_KNOWN, **sent):
        closest = await caller.call("closest_subjects", arguments.scope, arguments.subject, sent["as_of"])
        return _unknown(closest, arguments.max_tokens)
    # The oldest history goes first.
    by_need = sorted(range(len(facts)), key=lambda place: (facts[place].current, facts[place].valid_from), reverse=True)

    def reply_keeping(kept: Collection[int]) -> RetrieveReply:
        shown = [facts[place] for place in sorted(kept)]
        return RetrieveReply(facts=shown, known=True, truncated=len(kept) < len(facts) or None)

    def written(place: int, _: Collection[int]) -> str:
        return facts[place].model_dump_json(exclude_none=True)

    return all_that_fit(reply_keeping, by_need, written, arguments.max_tokens)


def _unknown(closest: list[str], max_tokens: int) -> RetrieveReply:
    def reply_keeping(kept: Collection[str]) -> RetrieveReply:
        truncated = len(kept) < len(closest) or None
        return RetrieveReply(facts=[], known=False, closest_subjects=list(kept), truncated=truncated)

    return all_that_fit(reply_keeping, closest, lambda subject, _: f'{escaped(revealed(subject))}","', max_tokens)
