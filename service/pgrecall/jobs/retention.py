"""Erases the turns that have outlived their scope's `keep_turns_days`. sql/jobs/expire_turns.sql does the work."""

from pgrecall.database.calls import private_call
from pgrecall.jobs.worker import Worker


class TurnExpirer(Worker):
    claim = private_call("SELECT memory_private.expire_turns(:after_scope)")
