"""Rulings, pairs and expiry under rights, erasure and export."""

import pytest

from tests.currency.reading import OSLO, PORTO, current, lives, now, published, relate, reviews
from tests.support.roles import as_role, new_role
from tests.trust.test_erasure import tables_with_rows


def test_ruling_needs_the_right_to_write_and_reviewing_the_right_to_read(service, ada, scope):
    old, new = ada.entry(OSLO)["id"], ada.entry(PORTO)["id"]
    reader, stranger = service.agent(scope, reads=[scope]), service.agent(f"{scope}-other")
    reader.refused(403, "relate_memories", id=new, other=old, relation="replaces")
    for one in (new, stranger.entry("Tea.")["id"]):
        hidden = stranger.refused(404, "relate_memories", id=one, other=old, relation="replaces")
        assert hidden == stranger.refused(404, "relate_memories", id=one, other="0" * 20, relation="replaces")
    stranger.refused(404, "remember", statement=PORTO, replaces=[old, new])
    stranger.refused(403, "list_reviews", scope=scope)
    assert (reviews(reader), reviews(stranger, scope="*")) == ([("similar", old, new)], [])

    relate(ada, new, "replaces", old)
    for agent, expected in [(reader, [(new,)]), (stranger, [])]:
        with new_role(service.deployment) as role:
            service.deployment.sql("SELECT memory_private.add_analyst(%s, %s)", [role, agent.name])
            for view in ("rulings", "supersessions"):
                assert as_role(service.deployment, role).sql(f"SELECT id FROM memory.{view}") == expected


def test_erasing_one_side_leaves_no_pair_or_digest_and_revives_nothing(service, ada, scope):
    old, new = ada.entry(OSLO)["id"], ada.entry(PORTO)["id"]
    relate(ada, new, "replaces", old, request_id="r")
    assert {"similar_pairs", "links"} <= tables_with_rows(service.deployment, scope)
    assert ada.call("erase_memory", id=new)["remaining"] == [old]
    assert current(service, ada) == set() and "rulings" not in ada.call("read_memory", id=old)
    assert not {"similar_pairs", "jobs"} & tables_with_rows(service.deployment, scope)
    digest = "SELECT 1 FROM memory_private.entries JOIN memory_private.scopes AS s ON s.id = scope_id WHERE name = %s"
    assert len(published(service, ada, digest)) == 1
    for view in ("rulings", "supersessions"):
        assert published(service, ada, f"SELECT id FROM memory.{view} WHERE scope = %s") == []
    ada.call("erase_scope")
    assert not {"links", "entries"} & tables_with_rows(service.deployment, scope)


@pytest.mark.parametrize("retire_first", [False, True])
def test_remaining_names_whatever_may_say_the_same_as_any_erased_version(ada, bob, retire_first):
    outdated, apart = lives(ada, "fact", "Riga"), lives(ada, "fact", "Rome")
    first, ruled = ada.entry(OSLO)["id"], lives(ada, "fact", "Oslo")
    for relation, other in [("replaces", outdated), ("repeats", ruled), ("replaces", apart), ("coexists", apart)]:
        relate(ada, first, relation, other)
    second = ada.entry(PORTO, replaces=first)["id"]
    plain = bob.entry(OSLO.lower())["id"]
    if retire_first:
        ada.call("retire_memory", id=second, all_versions=True)
    assert sorted(ada.call("erase_memory", id=second, all_versions=True)["remaining"]) == sorted(
        [outdated, ruled, plain]
    )


def test_an_export_carries_rulings_expiry_and_metadata(service, modelless, ada, bob, scope, pgrecall, tmp_path):
    def answers(client):
        return [
            *(client.word_hits("Mira gate", top_k=30, **when) for when in times),
            *(client.call("read_memory", id=each) for each in (oslo, porto, riga, price)),
            client.call("list_memories", include_history=True),
        ]

    def without_guesses(reply):
        """They are made again, and here with no model."""
        if not isinstance(reply, list):
            return reply
        return [{key: hit[key] for key in hit if key not in ("newer", "lasting")} for hit in reply]

    oslo, porto, riga = lives(ada, "entry", "Oslo"), lives(ada, "fact", "Porto"), lives(ada, "entry", "Riga")
    judge, times = service.agent(scope), [{}, {"include_history": True}, {"as_of": "2026-02-15"}]
    for ruling in [(porto, "replaces", oslo), (oslo, "replaces", porto), (riga, "repeats", oslo)]:
        relate(judge, *ruling)
        times.append({"as_of": now(service)})
    ada.call("erase_memory", id=lives(ada, "fact", "SECRET", replaces=lives(ada, "entry", "Lyon")))
    lives(ada, "fact", "Rome", at="2026-02-01", expires_at="2026-03-01")
    ada.note("gate.md", "The gate is open.", session_date="2026-02-01", expires_at="2026-03-01")
    metadata = {"none": None, "numbers": [0.1, 5e-324, 6.02e23], "in": {"none": None}}
    ada.chat("chat", "Mira: Shut the gate.", metadata=metadata)
    ada.fact("ferry", "price", "4 euros", metadata=metadata)
    price = judge.call("settle_conflict", id=bob.fact("ferry", "price", "5 euros")["id"], keep="current")["id"]

    file, again = tmp_path / "export.jsonl", tmp_path / "again.jsonl"
    pgrecall("export", file, "--scope", scope, database_url=service.deployment.url)
    admin = modelless.agent(scope, admin=True)
    for _ in range(2):
        pgrecall("import", file, "--url", modelless.address, "--key", admin.key)
    assert list(map(without_guesses, answers(admin))) == list(map(without_guesses, answers(ada)))
    pgrecall("export", again, "--scope", scope, database_url=modelless.deployment.url)
    assert again.read_bytes().splitlines()[1:] == file.read_bytes().splitlines()[1:]
    assert "SECRET" not in file.read_text()
