"""Finds the pairs of each new fact, entry and turn. sql/jobs/compare.sql does the work."""

from pgrecall.database.calls import private_call
from pgrecall.jobs.worker import Worker


class Comparer(Worker):
    claim = private_call("SELECT memory_private.claim_comparisons(:after_scope, :scope, :no_model)")
