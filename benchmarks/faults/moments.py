"""Holds a service in the middle of a job, so that a kill lands there and not by luck.

Each moment is a trigger that takes a shared advisory lock. The drill takes that lock first, and sees who waits.
"""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

import psycopg

from benchmarks.faults.load import wait_until
from benchmarks.faults.postgres import Postgres

# The services that may be held have an application_name that begins so.
HELD = "lone"

_LEASED_FOR = "NEW.due_at > now() AND model_state(NEW.model_id) = '{}'"
_LEASE = "NEW.kind = '{}' AND NEW.due_at > now()"
# The job is gone, and its result is yet to be stored.
_RESULT = "OLD.kind = '{}' AND current_query() ~ 'finish_'"
MOMENTS = {
    "a write": ("INSERT ON requests", "true"),
    "an erasure": ("UPDATE OF erased_at ON memories", "current_query() !~ 'expire_turns'"),
    "an embedding batch": ("UPDATE OF due_at ON pending_embeddings", _LEASED_FOR.format("live")),
    "a model rebuild": ("UPDATE OF due_at ON pending_embeddings", _LEASED_FOR.format("building")),
    "a comparison": ("DELETE ON jobs", "OLD.kind = 'compare' AND current_query() ~ 'comparisons|similar'"),
    "a pair's lease": ("UPDATE ON jobs", _LEASE.format("classify")),
    "a pair's result": ("DELETE ON jobs", _RESULT.format("classify")),
    "a lasting guess's lease": ("UPDATE ON jobs", _LEASE.format("lasting")),
    "a lasting guess's result": ("DELETE ON jobs", _RESULT.format("lasting")),
    "an expiry": ("UPDATE OF erased_at ON memories", "current_query() ~ 'expire_turns'"),
    "a text rebuild": ("UPDATE ON jobs", "NEW.kind = 'rebuild_text' AND NEW.done_through > OLD.done_through"),
    "a judgement": ("UPDATE ON jobs", "NEW.kind = 'judge' AND NEW.attempts > OLD.attempts"),
    "a distillation": ("UPDATE ON jobs", "NEW.kind = 'distil' AND NEW.attempts > OLD.attempts"),
}

_FUNCTIONS = """
    CREATE FUNCTION model_state(model integer) RETURNS text LANGUAGE sql STABLE
    RETURN (SELECT state FROM models WHERE id = model);
    CREATE FUNCTION wait_for_drill() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        PERFORM pg_advisory_xact_lock_shared(hashtext(TG_NAME), 0);
        RETURN NULL;
    END $$;
"""
_WAITING = """
    SELECT application_name FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE (locktype, objsubid) = ('advisory', 2) AND NOT granted
"""


def install(server: Postgres) -> None:
    triggers = (
        f"""CREATE TRIGGER "{moment}" AFTER {event} FOR EACH ROW
            WHEN (starts_with(current_setting('application_name'), '{HELD}') AND {condition})
            EXECUTE FUNCTION wait_for_drill();"""
        for moment, (event, condition) in MOMENTS.items()
    )
    server.sql(_FUNCTIONS + "".join(triggers))


@contextmanager
def held_in(server: Postgres, moment: str, prompt: Callable[[], None]) -> Iterator[str]:
    """Yields the name of a service whose statement is held. `prompt` is called until there is one."""
    with closing(psycopg.connect(server.url, autocommit=True)) as gate:
        gate.execute("SELECT pg_advisory_lock(hashtext(%s), 0)", [moment])
        waiting = wait_until(lambda: gate.execute(_WAITING).fetchone() or prompt(), f"{moment} began", every=0.05)
        yield waiting[0]
