"""list, show, retire, restore, erase and log."""

import json

import pytest

from tests.support.client import ids


@pytest.fixture
def run(service, ada):
    return lambda *words, **how: service.deployment.run(*words, "--agent", ada.name, **how)


def test_list_pages_and_filters_and_show_gives_the_whole(run, ada):
    note = ada.note("long.md", "Wipe \x1b[2J the screen. " * 40 + "The end.", metadata={"team": "web"})["id"]
    entry = ada.entry("Tea is at four.")["id"]
    first = run("list", "--scope", ada.scope, "--limit", "1").stdout
    assert "> Tea is at four." in first and first.endswith(f"There are more: --cursor {entry}\n")
    listed = run("list", "--scope", ada.scope, "--cursor", entry, "--where", '{"team": "web"}', "--json").stdout
    assert ids(json.loads(listed)["items"]) == [note]
    shown = run("show", note).stdout
    assert "The end." in shown and "\x1b" not in shown


def test_retire_restore_and_erase(run, ada):
    both = [ada.entry("Tea is at four.")["id"], ada.fact("Mira", "drinks", "coffee")["id"]]
    assert run("retire", *both).stdout == f"Retired entry {both[0]}\nRetired fact {both[1]}\n"
    assert "retired]" in run("show", both[0]).stdout
    assert json.loads(run("restore", both[0], "--json").stdout)["action"] == "restore"

    refused = run("erase", *both, succeeds=False).stderr
    assert "Tea is at four." in refused and "would erase 1 fact and 1 entry." in refused and "--yes" in refused
    assert ids(ada.call("list_memories")["items"]) == both[:1]
    assert run("erase", *both, "--yes").stdout == "Erased 1 fact and 1 entry.\n"
    ada.refused(404, "inspect_memory", id=both[0])


def test_log_says_who_was_shown_what(service, ada):
    entry = ada.entry("Tea is at four.")["id"]
    ada.word_hits("tea")
    service.agent(admin=True).call("list_reads")  # The service writes out what it has noted.
    logged = service.deployment.run("log", "--id", entry, "--reader", ada.name, "--scope", ada.scope).stdout
    assert logged.endswith(f"Z {ada.name} search_text {entry}\n")


def test_filters_select_what_is_retired_restored_and_erased(run, ada, bob):
    theirs = bob.entry("Tea is at five.")["id"]
    old, new = (ada.fact("Mira", "drinks", f"{colour} tea")["id"] for colour in ("green", "black"))
    mine = ("--scope", ada.scope, "--writer", ada.name, "--words", "teas")
    assert "would retire 1 fact" in run("retire", *mine, succeeds=False).stderr
    retired = run("retire", *mine, "--yes")
    assert retired.stdout == "Retired 1 fact.\n" and "will be current again" in retired.stderr
    assert json.loads(run("restore", *mine, "--yes", "--json").stdout)["changed"] == [new]
    assert "would match everything" in run("erase", "--scope", ada.scope, "--words", " ", "-y", succeeds=False).stderr
    erased = run("erase", *mine, "--yes")
    assert erased.stdout == "Erased 2 facts.\n" and old in erased.stderr
    assert ids(ada.call("list_memories", include_history=True)["items"]) == [theirs]
