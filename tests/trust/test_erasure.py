import pytest

from tests.support.client import ids, texts
from tests.support.deployment import eventually, unique

# They hold ids, kinds and times, and no content.
OUTLIVE_ERASURE = {
    "timeline_cache",
    "memories",
    "changes",
    "daily_changes",
    "queue_sizes",
    "requests",
    "links",
    "graphs",
    "model_calls",
}


@pytest.fixture
def marker():
    return unique("zq") + "x"


def tables_holding(deployment, marker):
    """Every table of the database, the catalogue's statistics included."""
    deployment.sql("ANALYZE")
    tables = deployment.sql(
        "SELECT oid::regclass::text FROM pg_class WHERE relkind = 'r'"
        " AND (relnamespace::regnamespace::text LIKE 'memory%' OR relname = 'pg_statistic')"
    )
    holds = "SELECT FROM {} AS row WHERE row::text ILIKE %s OR row::text LIKE %s"
    spellings = [f"%{marker}%", f"%{marker.encode().hex()}%"]
    return {table for (table,) in tables if deployment.sql(f"SELECT EXISTS ({holds.format(table)})", spellings)[0][0]}


def tables_with_rows(deployment, scope):
    """Read from the catalogue, so that erasure cannot overlook a new table."""
    tables = deployment.sql(
        "SELECT relname FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid"
        " WHERE relnamespace = 'memory_private'::regnamespace AND relkind = 'r' AND attname = 'scope_id'"
    )
    row = "SELECT 1 FROM memory_private.{} JOIN memory_private.scopes s ON s.id = scope_id WHERE name = %s LIMIT 1"
    return {table for (table,) in tables if deployment.sql(row.format(table), [scope])}


def save_everywhere(ada, bob, marker):
    """Puts the marker in every field that holds text, and returns an id for each series."""
    ada.fact(marker, marker, f"{marker} one", statement=marker, via=marker, request_id=marker)
    fact = bob.fact(marker, marker, f"{marker} two", metadata={marker: marker}, request_id=marker)
    entry = ada.entry(f"{marker} was in {marker}.py yesterday.", via=marker, paths=marker)
    bob.entry(f"{marker} was not.", replaces=entry["id"], request_id=f"{marker} again")
    draft = {"path": f"{marker}.md", "markdown": f"# {marker}\n\n{marker}"}
    ada.call("import_records", records=[{"operation": "save_note", "arguments": draft, "origin": marker}])
    note = ada.note(f"{marker}.md", f"# {marker}\n\n## {marker}\n\n{marker} again", request_id=marker)
    # Too many turns to embed at once, so that erasure races the indexer.
    turns = [{"speaker": marker, "text": f"{marker} {n} last week", "ref": f"{marker}{n}"} for n in range(200)]
    chat = ada.call("save_conversation", path=f"chats/{marker}", title=marker, turns=turns, request_id=marker)
    return ids([chat, fact, entry, note])


def test_erased_text_is_in_no_table_even_if_it_was_being_embedded(service, ada, bob, scope, marker):
    for memory_id in save_everywhere(ada, bob, marker):
        ada.call("erase_memory", id=memory_id, all_versions=True)
    # Once later work is done, so is whatever batch was in flight.
    later = ada.within(f"{scope}-later")
    later.chat("chat", *(f"Sam: Number {n}." for n in range(70)))
    eventually(lambda: not later.call("memory_status")["index"]["stale"])
    assert tables_holding(service.deployment, marker) == set()
    assert tables_with_rows(service.deployment, scope) <= OUTLIVE_ERASURE
    assert "closed" not in bob.fact(marker, marker, f"{marker} two", request_id=marker)
    assert ada.word_hits(marker, include_history=True) == []


def test_erasing_a_scope_counts_first_and_spares_its_neighbour(service, ada, bob, scope, marker):
    save_everywhere(ada, bob, marker)
    neighbour = ada.within(f"{scope}-2")
    neighbour.entry("Tea.")
    counts = {"facts": 2, "entries": 2, "documents": 2, "conversations": 1, "turns": 200}
    assert ada.call("erase_scope", dry_run=True)["counts"] == counts
    holding = tables_holding(service.deployment, marker)
    assert {"memory_private.turns", "memory_private.posting_blocks"} <= holding and "pg_statistic" not in holding
    assert "sources" in tables_with_rows(service.deployment, scope)

    assert ada.call("erase_scope")["counts"] == counts
    assert tables_holding(service.deployment, marker) == set()
    assert tables_with_rows(service.deployment, scope) <= OUTLIVE_ERASURE
    assert [change["action"] for change in ada.call("whats_new")["changes"]].count("erase") == 7
    assert len(neighbour.hits("tea")) == 1
    assert ada.note(f"{marker}.md", "Afresh.")["action"] == "store"


def test_the_planner_samples_no_digest_of_what_was_saved(service, ada, bob, marker):
    save_everywhere(ada, bob, marker)
    service.deployment.sql("ANALYZE")
    sampled = service.deployment.sql("SELECT tablename, attname FROM pg_stats WHERE schemaname = 'memory_private'")
    # An empty table has no samples, whatever its settings.
    sampled += service.deployment.sql("""
        SELECT relname, attname FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
        WHERE relnamespace = 'memory_private'::regnamespace AND relkind = 'r' AND attstattarget IS DISTINCT FROM 0
    """)
    digests = {"subject_key", "predicate_key", "md5", "digest", "origin"}
    assert ("facts", "id") in sampled and not [place for place in sampled if place[1] in digests]


@pytest.mark.parametrize("scope_sent", [{}, {"scope": ""}, {"scope": None}, {"scope": "*"}])
def test_a_blank_never_widens_an_erase(service, scope_sent):
    assert service.agent(admin=True).post("erase_scope", scope_sent).status_code == 400


def test_erasing_makes_nothing_older_current(ada):
    ada.fact("kayak", "colour", "red")
    ada.note("kayak.md", "The kayak is red.")
    entry = ada.entry("The kayak is red.")
    for newest in (
        ada.fact("kayak", "colour", "blue"),
        ada.note("kayak.md", "The kayak is blue."),
        ada.entry("The kayak is blue.", replaces=entry["id"]),
    ):
        assert len(ada.call("erase_memory", id=newest["id"])["remaining"]) == 1
        ada.refused(404, "erase_memory", id=newest["id"])
        ada.refused(404, "restore_memory", id=newest["id"])
    assert ada.hits("kayak") == []
    assert [hit["historical"] for hit in ada.hits("kayak", include_history=True)] == [True] * 3


def test_a_conflict_stops_quoting_an_erased_value(ada, bob, marker):
    old = ada.fact("Mira", "password", marker)
    bob.fact("Mira", "password", "changed")
    ada.call("erase_memory", id=old["id"])
    assert marker not in ada.send("search_memory", query="Mira's password", include_history=True).text


def test_erasing_one_turn_leaves_the_others(ada):
    chat = ada.chat("trip", "Mira: I bought a kayak.", "Sam: My password is swordfish.", "Mira: It is red.")
    assert ada.call("erase_memory", id=ada.word_hits("swordfish")[0]["id"], all_versions=True)["erased"] == 1
    assert texts(ada.call("read_memory", id=chat["id"])["turns"]) == ["I bought a kayak.", "It is red."]
    assert "swordfish" not in ada.hits("kayak")[0]["text"]


def test_all_of_250_things_are_erased_and_counted(ada):
    for number in range(250):
        ada.entry(f"Thing {number}.")
    assert ada.call("erase_scope")["erased"] == 250
    assert ada.call("list_memories", include_history=True)["items"] == []
    assert not any(ada.call("memory_status")["counts"].values())


def test_a_dry_run_counts_what_erasing_takes_and_guards_against_more(ada, bob):
    old, new = (ada.note("boats.md", f"The kayak is {colour}.")["id"] for colour in ("red", "blue"))
    chat = ada.chat("trip", "Mira: I bought a kayak.", "Sam: Good.")["id"]
    assert ada.call("erase_memory", id=new, dry_run=True)["remaining"] == [old]
    bob.refused(403, "erase_memory", id=new, dry_run=True)
    sent = {"ids": [old, new, chat], "all_versions": True}
    counted = ada.call("erase_memory", **sent, dry_run=True)
    assert (counted["erased"], counted["counts"]["turns"], counted["remaining"]) == (5, 2, [])

    ada.chat("trip", "Mira: And a paddle.")
    ada.refused(409, "erase_memory", **sent, if_newest=counted["newest"])
    counted = ada.call("erase_memory", **sent, dry_run=True)
    assert ada.call("erase_memory", **sent, if_newest=counted["newest"])["counts"] == counted["counts"]
    ada.refused(404, "erase_memory", id=new, dry_run=True)
