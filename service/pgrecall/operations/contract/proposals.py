"""How a write says that it awaits the owner of a pin."""

from pgrecall.operations.contract.lines import name
from pgrecall.operations.contract.replies import Reply


class MayPropose(Reply):
    proposed: bool | None = None
    """It would change a memory that another agent pinned. That one stays current until the proposal is accepted."""
    pinned_by: str | None = None
    """With `proposed`: who may accept it, besides an admin."""

    def as_proposal(self, what: str) -> str:
        return (
            f"Proposed: {what}. The pinned memory stays current until {name(self.pinned_by or '')} or an admin accepts."
        )
