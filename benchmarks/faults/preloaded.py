"""What the fork server loads for the full drill, so that its services start and find their jobs sooner."""

# ruff: noqa: F401
import pgrecall.models.local
import pgrecall.models.remote
import tests.support.preloaded
from pgrecall.jobs import worker

# A kill waits until one of these services takes the job. It also shortens their pause after Postgres has crashed.
worker._POLL_SECONDS = 0.25
