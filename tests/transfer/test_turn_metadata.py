"""Turns keep the metadata that they were saved with."""

import json

import pytest

from tests.support.deployment import eventually, unique
from tests.trust.test_erasure import tables_holding

WEB, PHONE = {"channel": "web"}, {"channel": "phone"}
# What each save to one path gives, and what its turn then has. Giving none keeps the conversation's.
SAVES = [(None, {}), (WEB, WEB), (None, WEB), (PHONE, PHONE), ({}, {}), (WEB, WEB), (PHONE, PHONE)]
KEPT = [kept for _, kept in SAVES]


def save_each(client):
    for number, (given, _) in enumerate(SAVES):
        client.chat("chat", f"Mira: The kayak is at pier p{number}.", metadata=given)
    return client


@pytest.fixture(scope="module")
def mira(service):
    return save_each(service.agent(unique("project:")))


def turns_of(client):
    return client.call("read_memory", path="chat")["turns"]


def in_view(deployment, scope):
    rows = deployment.sql("SELECT metadata FROM memory.turns WHERE scope = %s ORDER BY position", [scope])
    return [fields or {} for (fields,) in rows]


def test_reads_give_each_turns_own(service, mira):
    turns = turns_of(mira)
    assert [turn["metadata"] for turn in turns] == in_view(service.deployment, mira.scope) == KEPT
    assert [mira.call("read_memory", id=turn["id"]).get("metadata", {}) for turn in turns] == KEPT
    assert [mira.word_hits(f"p{number} kayak")[0].get("metadata", {}) for number in range(len(KEPT))] == KEPT
    assert mira.call("read_memory", path="chat")["metadata"] == PHONE


@pytest.mark.parametrize("path", [{}, {"path_prefix": "ch"}])
@pytest.mark.parametrize(
    ("where", "passing"), [(WEB, WEB), (PHONE, PHONE), ({"channel": {"$exists": False}}, {}), ({"channel": "x"}, None)]
)
def test_a_filter_passes_only_those_turns(mira, where, passing, path):
    def piers(hits):
        assert all(hit.get("metadata", {}) == passing for hit in hits)
        return [number for number in range(len(KEPT)) for hit in hits if f"p{number}" in hit["text"]]

    expected, filters = [number for number, kept in enumerate(KEPT) if kept == passing], {"where": where, **path}
    assert piers(mira.hits("kayak", **filters)) == piers(mira.word_hits("kayak", **filters)) == expected
    outline = piers(mira.call("get_context", **filters)["memories"])
    assert set(outline) <= set(expected) and bool(outline) == bool(expected)
    listed = mira.call("list_memories", **filters)["items"]
    assert [item.get("metadata", {}) for item in listed] == [passing] * bool(expected)


@pytest.fixture
def export(service, ada, scope, pgrecall, tmp_path):
    save_each(ada)
    pgrecall("export", tmp_path / "export.jsonl", "--scope", scope, database_url=service.deployment.url)
    return tmp_path / "export.jsonl"


def test_an_export_keeps_it_and_an_old_one_gives_turns_their_conversations(service, scope, export, pgrecall):
    def loaded_afresh():
        service.deployment.sql("DELETE FROM memory_private.scopes WHERE name = %s", [scope])
        pgrecall("import", export, database_url=service.deployment.url)
        return in_view(service.deployment, scope)

    assert loaded_afresh() == KEPT
    header, *lines = map(json.loads, export.read_text().splitlines())
    for line in lines:
        if line["kind"] == "turn":
            line.pop("metadata", None)
    export.write_text("".join(json.dumps(line) + "\n" for line in [header | {"version": 2}, *lines]))
    assert loaded_afresh() == [PHONE] * len(KEPT)


def test_a_restored_turn_has_its_own_again(service, ada, export, pgrecall):
    turns = turns_of(ada)
    ada.call("erase_memory", ids=[turns[n]["id"] for n in (0, 2, 5, 6)])
    pgrecall("import", export, "--restore-erased", database_url=service.deployment.url)
    ada.chat("chat", "Mira: Bye.", metadata={"channel": "mail"})
    assert [turn["metadata"] for turn in turns_of(ada)] == [*KEPT, {"channel": "mail"}]


def test_it_is_erased_with_its_turns(service, ada):
    marker = unique("marker")
    ada.chat("chat", "Mira: Long ago.", at="2020-01-01", metadata={marker: 1})
    ada.chat("chat", "Mira: Today.", at=None, metadata=WEB)
    ada.chat("chat", "Mira: Just now.", at=None, metadata={marker: 2})
    ada.call("erase_memory", id=turns_of(ada)[-1]["id"])
    ada.call("configure_scope", keep_turns_days=30)
    eventually(lambda: len(turns_of(ada)) == 1)
    assert ada.call("read_memory", path="chat")["metadata"] == ada.word_hits("today")[0]["metadata"] == WEB
    assert tables_holding(service.deployment, marker) == set()


def test_masking_what_is_stored_reaches_earlier_turns(service, ada, scope):
    admin = service.agent(scope, admin=True)
    admin.call("configure_scope", mask=False)
    for number in range(2):
        ada.chat("chat", f"Mira: Turn {number}.", metadata={"password": "Tern7-Quay42x", "number": number})
    admin.call("configure_scope", mask=True)
    admin.call("mask_memories", dry_run=False)
    kept = [turn["metadata"] for turn in turns_of(ada)]
    assert [fields["number"] for fields in kept] == [0, 1] and "Tern7" not in str(kept)
