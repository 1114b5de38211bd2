"""This release opens each recorded release's database, and answers as that one did.

If the tables or a function's shape changed and the version is not yet released, run `python -m tests.releases.record`.
If it is released, the change needs a revision.
"""

import json
import lzma
from pathlib import Path

import pytest

from pgrecall.database import schema, scripts
from tests.releases.record import RETRY
from tests.support.client import Client, ids
from tests.support.deployment import new_database

RELEASES = sorted(answers.parent for answers in Path(__file__).parent.glob("*/answers.json"))
# Ranking may be tuned, but what was the best hit must still be found.
RANKED = ("search_memory", "search_text")
SHAPE = """
    SELECT attrelid::regclass::text, attname::text, format_type(atttypid, atttypmod)
    FROM pg_attribute JOIN pg_class AS c ON c.oid = attrelid
    WHERE relnamespace::regnamespace::text LIKE 'memory%' AND attnum > 0 AND NOT attisdropped
    UNION ALL
    SELECT oid::regprocedure::text, NULL, NULL FROM pg_proc WHERE pronamespace::regnamespace::text LIKE 'memory%'
"""


def as_before(now, then):
    """A reply without the keys that were added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: as_before(value, then[key]) for key, value in now.items() if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_before, now, then))
    return now


def best(reply):
    return max(reply["hits"], key=lambda hit: hit["score"])


def test_this_release_is_recorded():
    assert scripts.release() in [release.name for release in RELEASES], "Run python -m tests.releases.record"


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_a_releases_database_opens_and_answers_as_it_did(cluster_url, deployment, release):
    recorded = json.loads((release / "answers.json").read_text("utf-8"))
    with new_database(cluster_url) as old:
        old.sql(lzma.decompress((release / "database.sql.xz").read_bytes()).decode())
        schema.migrate(old.url)
        assert set(old.sql(SHAPE)) == set(deployment.sql(SHAPE)), __doc__
        assert old.sql("TABLE public.storage") == [("heron garage",)]

        with old.serve() as service:
            ada = Client(service.http, "ada", recorded["key"], recorded["scope"])
            for operation, sent, then in recorded["calls"]:
                now = ada.call(operation, **sent)
                if operation in RANKED:
                    assert best(then)["id"] in ids(now["hits"]), (operation, sent)
                else:
                    assert as_before(now, then) == then, (operation, sent)

            assert ada.call("remember", **RETRY)["id"] == recorded["ids"]["retry"]
            moved = ada.fact("MIRA", "kayak_storage", "attic")
            assert (moved["closed"], moved["indexed"]) == ("heron garage", True)
            assert ids(ada.call("whats_new", cursor=recorded["cursor"])["changes"]) == [moved["id"]]
            ada.call("erase_scope")
        assert old.sql("SELECT count(*) FROM memory_private.postings") == [(0,)]
