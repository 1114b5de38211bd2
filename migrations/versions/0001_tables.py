"""Create the tables."""

from pathlib import Path

from alembic import op

from pgrecall.database.schema import run_script

revision = "0001"
down_revision = None


def upgrade() -> None:
    run_script(op.get_context(), Path(__file__).with_suffix(".sql").read_text("utf-8"))


def downgrade() -> None:
    raise NotImplementedError("Going back would drop all memory. Restore a backup instead.")
