from pgrecall.operations.contract.arguments import Arguments, Scopes
from pgrecall.operations.contract.operation import operation
from pgrecall.operations.contract.replies import Reply
from pgrecall.service import Caller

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
    return CountReviewsReply(**await caller.call("count_reviews", arguments.scope, MOST_PAIRS_COUNTED))
