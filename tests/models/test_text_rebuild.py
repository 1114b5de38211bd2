"""`pgrecall reindex --text`, and a rebuild that a migration queues."""

import json
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from tests.support.client import ids
from tests.support.deployment import eventually
from tests.support.next_release import NextRelease
from tests.support.observing import blocked_by, scope_locked
from tests.support.postings import POSTINGS
from tests.support.story import story_agents, tell_story

SCOPE = "project:acme"
DERIVED = [f"memory_private.{table}" for table in ("passages", "vocabulary", "embeddings", "scopes")] + [POSTINGS]
QUEUE = """
    INSERT INTO memory_private.jobs (scope_id, kind, last_id)
    SELECT id, 'rebuild_text', nextval('memory_private.memories_id_seq') FROM memory_private.scopes
    ON CONFLICT ON CONSTRAINT jobs_pkey DO UPDATE SET (due_at, done_through, last_id) = (now(), 0, excluded.last_id)
"""
LONG = " ".join(f"Sentence number {number} is about the harbour." for number in range(14))


def derived(deployment):
    return {table: sorted(deployment.sql(f"SELECT t::text FROM {table} AS t")) for table in DERIVED}


def with_gaps(ada):
    """A day whose first and fourth turns are erased, and whose third is long."""
    chat = ada.chat("gaps", "Sam: swordfish", "Mira: A kayak?", f"Sam: {LONG}", "Mira: swordfish", "Sam: Yesterday.")
    for turn in ada.call("read_memory", id=chat["id"])["turns"][::3]:
        ada.call("erase_memory", id=turn["id"])
    return chat["id"]


@pytest.fixture
def running(deployment):
    with deployment.serve() as service:
        yield service
        assert "Unexpected" not in service.output(), service.output()


def test_it_mends_postings_and_dates_and_leaves_everything_as_it_was(deployment, running):
    ada, bob = story_agents(running, SCOPE)
    tell_story(ada, bob)
    with_gaps(ada)
    before, reply = derived(deployment), ada.search("kayak yesterday", include_history=True, explain=True)
    deployment.sql("DELETE FROM memory_private.posting_blocks; UPDATE memory_private.passages SET dates = NULL")
    assert ada.word_hits("kayak") == []

    assert json.loads(deployment.run("reindex", "--text", "--json").stdout)["ok"]
    assert derived(deployment) == before
    assert ada.search("kayak yesterday", include_history=True, explain=True) == reply
    assert "textRebuild" not in ada.call("memory_status")


def test_a_migration_queues_it_and_the_service_cuts_the_text_anew(deployment, tmp_path):
    with deployment.serve() as service:
        ada, _ = story_agents(service, SCOPE)
        with_gaps(ada)
        ada.chat("gaps", *(f"Sam: Remark {number}." for number in range(120)))  # More than one batch.
        ada.note("harbour.md", LONG)
        eventually(lambda: not ada.call("memory_status")["index"]["stale"])
    release = NextRelease(tmp_path, QUEUE)
    release.edit("text/passages.py", "PASSAGE_SIZE = 214", "PASSAGE_SIZE = 110")
    upgraded = release.on(deployment)
    upgraded.run("migrate")
    # Nothing is embedded from here on, so a vector that is present was kept.
    with upgraded.serve(embedding="none") as service:
        ada = service.agent(SCOPE)
        eventually(lambda: "textRebuild" not in ada.call("memory_status"))
        assert ada.call("memory_status")["index"]["pending"] == 4
        assert ada.word_hits("remark 119", top_k=1)[0]["text"].endswith("Sam: Remark 119.")
    positions = deployment.sql("SELECT position FROM memory.turns ORDER BY position")
    assert [position for (position,) in positions] == [2, 3, 6, *range(7, 127)]
    assert deployment.sql("SELECT count(*) FROM memory_private.embeddings") == [(122,)]


def test_text_erased_while_it_is_being_cut_stays_erased(deployment):
    for words in ("The password is swordfish.", "The kayak is red."):
        deployment.run("remember", words, embedding="none")
    ((secret,),) = deployment.sql("SELECT id FROM memory.search_text('swordfish')")
    with psycopg.connect(deployment.url) as eraser:
        eraser.execute("SELECT memory_private.erase_memory(NULL, %s, false, NULL)", [secret])
        with deployment.in_background("reindex", "--text", embedding="none") as (rebuild, _):
            eventually(lambda: blocked_by(eraser))
            eraser.commit()
            assert rebuild.wait() == 0
    assert "swordfish" not in str(derived(deployment)) and "kayak" in str(derived(deployment))


def test_it_passes_over_a_user_who_is_being_erased(deployment):
    for scope in ("user:mira", "global"):
        deployment.run("remember", "The kayak is red.", "--scope", scope, embedding="none")
    with ThreadPoolExecutor(1) as thread, psycopg.connect(deployment.url) as eraser:
        eraser.execute("SELECT memory_private.erase_scope(NULL, 'user:mira', false, NULL)")
        rebuild = thread.submit(deployment.run, "reindex", "--text", "--json", embedding="none")
        eventually(lambda: blocked_by(eraser))
    assert json.loads(rebuild.result().stdout)["memories"] == 1


def test_it_resumes_after_a_kill(deployment):
    with deployment.serve(embedding="none") as service:
        for scope, count in (("project:first", 3), ("project:second", 2)):
            saved = [service.agent(scope).entry(f"Kayak {number}.") for number in range(count)]
    deployment.sql(QUEUE)
    with scope_locked(deployment.url, "project:second") as waiters:
        with deployment.in_background("reindex", "--text", embedding="none") as (rebuild, _):
            eventually(waiters)
            rebuild.kill()
        deployment.sql("SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity"
                       " WHERE datname = current_database() AND application_name = 'pgrecall'")  # fmt: skip

    def run(*arguments):
        return json.loads(deployment.run(*arguments, "--json", embedding="none").stdout)

    assert run("status")["textRebuild"] == {"scopes": 1}
    assert run("reindex", "--text")["memories"] == 2
    assert set(ids(run("search", "--text", "kayak", "--scope", "project:second")["hits"])) == set(ids(saved))
    assert run("reindex", "--text", "--scope", "project:first")["memories"] == 3
