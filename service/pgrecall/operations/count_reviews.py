from pgrecall.database.calls import private_call
from pgrecall.operations.contract.arguments import Arguments, Scopes
from pgrecall.operations.contract.operation import operation
from pgrecall.operations.contract.replies import Reply
from pgrecall.service import Caller

_COUNT = private_call("SELECT memory_private.count_reviews(:agent, :scope, :at_most)")
MOST_PAIRS_COUNTED = 1000


class CountReviewsArguments(Arguments):
    scope: Scopes = "*"


class CountReviewsReply(Reply):
    disputes: int
    """Conflicts, answered ones too, proposals, and requests to forget."""
    pairs: int
    """Up to 1,000, which means that many or more."""
    dismissed: int
    """The pairs that were taken out of the queue, likewise."""


@operation("read", scope="project:demo")
async def count_reviews(caller: Caller, arguments: CountReviewsArguments) -> CountReviewsReply:
    """How much awaits review. It shows no memory."""
    found = await caller.database.value(_COUNT, agent=caller.name, scope=arguments.scope, at_most=MOST_PAIRS_COUNTED)
    return CountReviewsReply(**found)
