"""Bring the tables and rows of release 0.1.0 to those of 0.2.0."""

from pathlib import Path

from alembic import op

from pgrecall.database.schema import run_script

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    run_script(op.get_context(), Path(__file__).with_suffix(".sql").read_text("utf-8"))
