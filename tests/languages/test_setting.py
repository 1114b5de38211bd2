"""configure_scope, and the rebuild that a change of language starts."""

import json

from tests.support.client import ids
from tests.support.deployment import eventually
from tests.support.postings import mismatched_terms

HOUSES = "Die Häuser sind für Gäste."


def test_it_is_read_set_and_shown_even_while_the_scope_is_empty(service, ada, scope):
    settings = {"ok": True, "scope": scope, "language": "english", "rebuilding": False, "distil": False}
    settings |= {"judge": False, "mask": True}
    assert ada.call("configure_scope") == settings and "languages" not in ada.call("memory_status")
    for written, language in (("pt-BR", "portuguese"), ("simple", "simple"), ("DE", "german"), (" German", "german")):
        assert ada.call("configure_scope", language=written) == settings | {"language": language}
    refusal = ada.refused(400, "configure_scope", language="klingon")
    assert refusal["error"] == "invalid-argument" and "french, german" in refusal["message"]
    assert ada.call("memory_status")["languages"] == {scope: "german"}
    shown = service.deployment.sql("SELECT language, rebuilding FROM memory.scopes WHERE scope = %s", [scope])
    assert shown == [("german", False)]


def test_a_retry_does_not_undo_a_later_change(ada, bob):
    first = ada.call("configure_scope", language="german", request_id="1")
    bob.call("configure_scope", language="dutch")
    assert ada.call("configure_scope", language="german", request_id="1") == first
    assert ada.call("configure_scope")["language"] == "dutch"


def test_only_writers_configure_and_only_readers_see_it(service, ada, scope):
    ada.call("configure_scope", language="german")
    reader, stranger = service.agent(scope, reads=[scope]), service.agent(f"{scope}-other")
    reader.refused(403, "configure_scope")
    reader.refused(403, "configure_scope", language="french")
    assert reader.call("memory_status")["languages"] == {scope: "german"}
    assert "languages" not in stranger.call("memory_status", scope="*")


def test_erasing_the_scope_resets_it(ada):
    ada.entry(HOUSES)
    ada.call("configure_scope", language="german")
    ada.call("erase_scope", dry_run=True)
    assert ada.call("configure_scope")["language"] == "german"
    ada.call("erase_scope")
    assert ada.call("configure_scope").items() >= {"language": "english", "rebuilding": False}.items()


def test_memory_is_found_saved_and_erased_during_a_rebuild_that_outlasts_the_service(deployment):
    with deployment.serve() as service:
        ada = service.agent(writes=["global"], erase=True)
        old, secret = ada.entry(HOUSES), ada.entry("Die Passwörter sind geheim.")
        first = ada.note("tiere.md", "# Tiere\n\nDie Katzen schlafen.\n\n# Stand\n\nEins.")
        eventually(lambda: not ada.call("memory_status")["index"]["stale"])
        # No batch can commit.
        deployment.sql("ALTER TABLE memory_private.jobs ADD CONSTRAINT stalled CHECK (done_through = 0)")
        ada.call("configure_scope", language="french")
        assert ada.call("memory_status")["index"]["stale"] and ada.search("Gäste")["index"]["stale"]
        assert ada.call("configure_scope", language="german")["rebuilding"]
        new = ada.entry("Das Dach des Hauses ist neu.")
        # The new version shares a passage with the first, and inherits its English terms when that is erased.
        ada.note("tiere.md", "# Tiere\n\nDie Katzen schlafen.\n\n# Stand\n\nZwei.")
        for erased in (secret, first):
            ada.call("erase_memory", id=erased["id"])
        assert set(ids(ada.word_hits("Häuser"))) == {old["id"], new["id"]}
        assert ids(ada.word_hits('"Häuser sind"')) == [old["id"]] and not ada.word_hits("Katze")
        assert ada.call("memory_status")["textRebuild"] == {"scopes": 1}
        service.process.kill()

    deployment.sql("ALTER TABLE memory_private.jobs DROP CONSTRAINT stalled")
    assert json.loads(deployment.run("configure", "--language", "de", "--json", embedding="none").stdout) == {
        "ok": True, "scope": "global", "language": "german", "rebuilding": False, "distil": False,
        "judge": False, "mask": True,
    }  # fmt: skip
    assert len(deployment.sql("SELECT id FROM memory.search_text('Haus Katze')")) == 3
    assert mismatched_terms(deployment) == []
    gone = "SELECT term FROM memory_private.vocabulary WHERE term IN ('die', 'katzen', 'hauser', 'geheim')"
    assert deployment.sql(gone) == []
