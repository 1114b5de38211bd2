"""Bring the tables and rows of release 0.2.0 to those of 0.3.0."""

from pathlib import Path

from alembic import op

from pgrecall.database.schema import run_script

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    run_script(op.get_context(), Path(__file__).with_suffix(".sql").read_text("utf-8"))
