import sys
from collections.abc import Iterator
from typing import Annotated

from pydantic import BeforeValidator, Field
from pydantic.json_schema import SkipJsonSchema

from pgrecall.database.calls import as_jsonb
from pgrecall.errors import InvalidArgument
from pgrecall.operations.contract.arguments import MOST_AT_ONCE, Scope, decoded_if_text
from pgrecall.operations.contract.budget import Budget
from pgrecall.operations.contract.operation import operation
from pgrecall.operations.contract.replies import Reply
from pgrecall.operations.contract.writes import ScopedWrite, index
from pgrecall.operations.remember import RememberArguments, RememberReply, add_guesses, reply_to, statement_parameters
from pgrecall.process import threads
from pgrecall.service import Caller

# Few enough to count as a small write, which is embedded before the reply.
_INDEXED_TOGETHER = 50
# A larger batch would wait seconds for the classifier.
_MOST_CLASSIFIED_AT_ONCE = 5


class RememberItem(RememberArguments):
    scope: SkipJsonSchema[Scope] = "global"


class RememberManyArguments(ScopedWrite):
    items: Annotated[list[RememberItem], Field(min_length=1, max_length=MOST_AT_ONCE), BeforeValidator(decoded_if_text)]
    """Each has the arguments of remember."""


class RememberManyReply(Reply):
    results: list[RememberReply]
    """One for each item, in order."""
    truncated: bool | None = None
    """The last results lack `similar` and `closed`, for want of room. list_reviews has the similar pairs."""
    warnings: list[str] | None = None
    """The kinds of secret that were masked."""

    def shown(self) -> Iterator[str | None]:
        for result in self.results:
            yield from result.shown()


@operation("write", items=[{"statement": "Mira likes tea."}, {"statement": "Sam rows."}], scope="project:demo")
async def remember_many(caller: Caller, arguments: RememberManyArguments) -> RememberManyReply:
    """Save up to 100 things in one scope, in order, each as remember would. If one is refused, none is saved.
    With more than five, `similar` is left out, and list_reviews soon has those pairs."""
    for place, item in enumerate(arguments.items):
        if "scope" in item.model_fields_set and item.scope != arguments.scope:
            message = f"items[{place}].scope: every item goes to the call's scope. Give it beside items."
            raise InvalidArgument(message, field="scope", item=place)
    items = [item.model_copy(update={"scope": arguments.scope}) for item in arguments.items]
    sent = await threads.CUTTING.run(lambda: as_jsonb([statement_parameters(item) for item in items]))
    outcomes = await caller.call("remember_many", arguments.scope, sent, arguments.request_id, arguments.request_digest)
    results = []
    for start in range(0, len(outcomes), _INDEXED_TOGETHER):
        part = outcomes[start : start + _INDEXED_TOGETHER]
        memory_ids = [id for each in part for id in each["memory_ids"]]
        indexed = await index(caller, part[0] | {"memory_ids": memory_ids})
        await caller.service.lasting.guess_own(part[0]["scope_id"], memory_ids)
        results += [reply_to(items[n], outcome, indexed=indexed) for n, outcome in enumerate(part, start)]
    if len(results) <= _MOST_CLASSIFIED_AT_ONCE:
        for reply, outcome in zip(results, outcomes, strict=True):
            await add_guesses(caller, reply, outcome)
    return _fitted(results)


def _fitted(results: list[RememberReply]) -> RememberManyReply:
    """Only a client's own limit bounds it."""
    bare = [result.model_copy(update=dict.fromkeys(("similar", "earlier", "message", "closed"))) for result in results]

    def keeping(whole: int) -> RememberManyReply:
        return RememberManyReply(results=results[:whole] + bare[whole:], truncated=whole < len(results) or None)

    return keeping(Budget.of(sys.maxsize).most_parts(keeping, len(results), guess=len(results)))
