"""What the operations that save or rule share."""

from datetime import UTC, date, datetime
from hashlib import sha256
from typing import Any, Literal

from pydantic import computed_field
from pydantic_core import to_json

from pgrecall.operations.contract.arguments import Arguments, RequestId, Scope
from pgrecall.operations.contract.lines import name
from pgrecall.operations.contract.metadata import Metadata
from pgrecall.operations.contract.replies import Reply
from pgrecall.operations.contract.times import instant
from pgrecall.service import Caller

Action = Literal["store", "supersede", "backfill", "nochange"]


class ScopedWrite(Arguments):
    scope: Scope = "global"
    request_id: RequestId = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def request_digest(self) -> str | None:
        """Tells a retry from another write with the same request_id. Defaults are left out, as releases add them."""
        if self.request_id is None:
            return None
        given = {key: value for key, value in self if value != type(self).model_fields[key].default}
        return sha256(to_json(dict(sorted(given.items())), exclude_none=True)).hexdigest()


class WriteArguments(ScopedWrite):
    metadata: Metadata = None


class WriteReply(Reply):
    indexed: bool
    """False: stored and findable by its words, with the embedding to follow."""
    warnings: list[str] | None = None
    """Such as the kinds of secret that were masked. It is saved all the same."""


class MayPropose(Reply):
    proposed: bool | None = None
    """It would change a memory that another agent pinned. That one stays current until the proposal is accepted."""
    pinned_by: str | None = None
    """With `proposed`: who may accept it, besides an admin."""

    def as_proposal(self, what: str) -> str:
        return (
            f"Proposed: {what}. The pinned memory stays current until {name(self.pinned_by or '')} or an admin accepts."
        )


def expiry_warning(expires_at: date | datetime | None, zone: str) -> str | None:
    """A bare date of today is an easy slip."""
    if (ends := instant(expires_at, zone)) and ends <= datetime.now(UTC):
        return "expires_at has passed, so this is already history. A bare date means the start of that day."
    return None


async def index(caller: Caller, outcome: dict[str, Any]) -> bool:
    return await caller.service.indexer.index_write(outcome["scope_id"], outcome["memory_ids"], caller.live_model_id)
