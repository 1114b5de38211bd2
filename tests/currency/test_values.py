"""A fact with several values: `add`, and `coexists` on two of them."""

import pytest

from tests.currency.reading import briefed, current, now, published, relate, reviews, shown
from tests.support.client import ids


def allergy(client, value, **arguments):
    return client.fact("Mira", "allergy", value, **arguments)


def ended(client, **arguments):
    return client.call("remember", subject="Mira", predicate="allergy", ended=True, **arguments)


def values(client, **when):
    return [fact["object"] for fact in client.call("retrieve_memory", subject="Mira", **when)["facts"]]


@pytest.fixture(params=["added", "kept"])
def two(request, ada, bob):
    """The value that a plain save would supersede, and the one that it would not."""
    if request.param == "added":
        return allergy(ada, "peanuts")["id"], allergy(bob, "penicillin", add=True)["id"]
    kept, latest = allergy(bob, "penicillin")["id"], allergy(ada, "peanuts")["id"]
    relate(ada, kept, "coexists", latest)
    return latest, kept


def test_both_hold_everywhere_with_no_conflict(service, ada, two):
    assert current(service, ada) == set(two)
    assert {each for (each,) in published(service, ada, "SELECT id FROM memory.current_facts WHERE scope = %s")} == set(
        two
    )
    assert published(service, ada, "SELECT id FROM memory.supersessions WHERE scope = %s") == []
    assert "CONFLICT" not in ada.send("retrieve_memory", subject="Mira").text
    assert reviews(ada) == [] and not any(hit.keys() & {"newer", "earlier"} for hit in ada.word_hits("Mira"))


@pytest.mark.parametrize("add", [False, True])
def test_saving_a_value_that_holds_changes_nothing_and_a_new_statement_only_that_value(ada, two, add):
    replies = [allergy(ada, value, add=add) for value in ("peanuts", "penicillin")]
    assert [(reply["id"], reply["action"]) for reply in replies] == [(each, "nochange") for each in two]
    again = [allergy(ada, value, add=add, statement="Mira's is severe.") for value in ("peanuts", "penicillin")]
    assert [reply["closedId"] for reply in again] == list(two) and shown(ada) == set(ids(again))


def test_a_plain_value_supersedes_only_the_last_plain_one(ada, two):
    assert allergy(ada, "latex")["closedId"] == two[0]
    assert sorted(values(ada)) == ["latex", "penicillin"]


@pytest.mark.parametrize("named", [0, 1])
@pytest.mark.parametrize("value", ["latex", None])
def test_replaces_changes_or_ends_one_value(ada, two, named, value):
    sent = {"replaces": two[named], "if_current": two[named]}
    reply = allergy(ada, value, **sent) if value else ended(ada, **sent)
    assert (reply["action"], reply["closedId"]) == ("supersede", two[named])
    assert shown(ada) == {two[1 - named], *([reply["id"]] if value else [])}
    ada.send("remember", subject="Mira", predicate="allergy", object=value, ended=not value, **sent)
    assert two[1 - named] in shown(ada)
    ada.call("retire_memory", id=reply["id"])
    assert shown(ada) == set(two)


def test_an_ending_ends_them_all_even_once_it_is_erased(service, ada, two):
    before, ending = now(service), ended(ada)["id"]
    assert (values(ada), ended(ada)["action"], shown(ada, as_of=before)) == ([], "nochange", set(two))
    ada.call("erase_memory", id=ending)
    assert current(service, ada) == set()


def test_a_pin_and_all_versions_cover_every_value_and_an_id_only_its_own(ada, two):
    ada.call("pin_memory", id=two[1])
    assert {hit["id"] for hit in briefed(ada, query="ferry timetable") if hit["pinned"]} == set(two)
    ada.call("retire_memory", id=two[0])
    assert allergy(ada, "latex")["action"] == "store" and sorted(values(ada)) == ["latex", "penicillin"]
    assert ada.call("erase_memory", id=two[1], all_versions=True)["erased"] == 3


def test_an_added_value_has_its_own_dates(ada):
    allergy(ada, "peanuts", at="2020-01-01")
    allergy(ada, "latex", at="2024-01-01")
    assert allergy(ada, "pollen", add=True, at="2022-01-01", expires_at="2025-01-01")["action"] == "store"
    allergy(ada, "dust", add=True, at="2025-06-01")
    assert allergy(ada, "dust", add=True, at="2024-06-01")["action"] == "backfill"
    assert [values(ada, as_of=f"{year}-12-01") for year in (2021, 2023, 2024, 2025)] == [
        ["peanuts"],
        ["peanuts", "pollen"],
        ["pollen", "latex", "dust"],
        ["latex", "dust"],
    ]


def test_keeping_a_value_counts_from_the_ruling_until_it_is_undone(service, ada, bob, scope):
    old, new = allergy(ada, "peanuts")["id"], allergy(bob, "penicillin")["id"]
    past = {now(service): {new}}
    service.agent(scope, reads=[scope]).refused(403, "relate_memories", id=new, other=old, relation="coexists")
    for take_back in (lambda: ada.call("undo_review", id=old, other=new), lambda: relate(ada, new, "replaces", old)):
        assert [relate(ada, new, "coexists", old) for _ in range(2)] == ["relate", "nochange"]
        past[now(service)] = {old, new}
        take_back()
        past[now(service)] = {new}
        assert current(service, ada) == {new} and ("conflict", old, new) in reviews(ada)
    assert {instant: shown(ada, as_of=instant) for instant in past} == past


def test_what_makes_no_sense_is_refused(service, ada, scope):
    first, second, _ = (allergy(ada, value)["id"] for value in ("peanuts", "penicillin", "latex"))
    assert "holds" in ada.refused(409, "relate_memories", id=first, other=second, relation="coexists")["message"]
    assert (
        "ending"
        in ada.refused(409, "relate_memories", id=ended(ada)["id"], other=first, relation="coexists")["message"]
    )
    assert "subject" in ada.refused(400, "remember", statement="Tea.", add=True)["message"]
    assert "add" in ada.refused(400, "remember", subject="Mira", predicate="allergy", ended=True, add=True)["message"]
    service.agent(scope, reads=[scope]).refused(
        403, "remember", subject="Mira", predicate="allergy", object="dust", add=True
    )


def test_a_batch_and_the_command_add_and_an_export_keeps_them_apart(
    service, modelless, ada, scope, two, pgrecall, tmp_path
):
    fact, here = {"subject": "Mira", "predicate": "allergy"}, {"database_url": service.deployment.url}
    added = ada.call("remember_many", items=[fact | {"object": value, "add": True} for value in ("dust", "SECRET")])
    flags = ("--subject", "Mira", "--predicate", "allergy", "--object", "pollen", "--add", "--scope", scope)
    pgrecall("remember", *flags, "--agent", ada.name, **here)
    ada.call("erase_memory", id=added["results"][1]["id"])
    file, admin = tmp_path / "export.jsonl", modelless.agent(scope, admin=True)
    pgrecall("export", file, "--scope", scope, **here)
    pgrecall("import", file, "--url", modelless.address, "--key", admin.key)
    assert allergy(admin, "latex")["closedId"] == two[0] and "SECRET" not in file.read_text()
    assert sorted(values(admin)) == ["dust", "latex", "penicillin", "pollen"]


def test_an_imported_file_adds_values_once(service, ada, pgrecall, write):
    file = write(
        "a.csv", "subject,predicate,object,add\nMira,allergy,peanuts,\nMira,allergy,latex,true\nMira,allergy,dust,1"
    )
    remote = ("--url", service.address, "--key", ada.key, "--scope", ada.scope)

    def imported():
        pgrecall("import", file, *remote)
        return {fact["object"]: fact["id"] for fact in ada.call("retrieve_memory", subject="Mira")["facts"]}

    first = imported()
    assert set(first) == {"peanuts", "latex", "dust"} and imported() == first
    ada.call("remember", subject="Mira", predicate="allergy", ended=True, replaces=first["latex"])
    ada.fact("Mira", "allergy", "cats")
    assert set(imported()) == {"cats", "dust"}
