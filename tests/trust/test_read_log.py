"""The read log says who was shown which ids, and nothing else."""

import psycopg
import pytest

from tests.support.client import ids
from tests.support.deployment import eventually, unique
from tests.trust.test_erasure import tables_holding, tables_with_rows


@pytest.fixture
def admin(service, scope):
    return service.agent(scope, admin=True)


def log(admin, **filters):
    return [(read["operation"], set(read["ids"])) for read in admin.call("list_reads", **filters)["items"]]


def test_every_reply_that_shows_memory_is_logged_as_it_was_sent(ada, bob, admin):
    def last(operation, **arguments):
        reply = bob.call(operation, **arguments)
        (read,) = admin.call("list_reads", limit=1)["items"]
        assert (read["agent"], read["operation"]) == (bob.name, operation)
        assert read.keys() == {"agent", "operation", "at", "ids"} and len(read["ids"]) == len(set(read["ids"]))
        return reply, set(read["ids"])

    shed = ada.fact("Mira", "kayak_storage", "shed")["id"]
    garage, shown = last("remember", subject="Mira", predicate="kayak_storage", object="garage")
    assert shown == {shed}
    old_gate = ada.entry("The ferry leaves from gate 17.")["id"]
    many, shown = last("remember_many", items=[{"statement": "The ferry leaves from gate 23."}])
    assert shown == {old_gate}
    new_gate, garage = many["results"][0]["id"], garage["id"]
    chat = ada.chat("trip", "Mira: I bought a paddle.", "Sam: Is the paddle red?")["id"]
    read, shown = last("read_memory", id=chat)
    assert shown == (whole_chat := {chat, *ids(read["turns"])})

    for form in ("json", "text"):
        assert last("search_text", query="paddle", format=form)[1] == whole_chat
        assert last("search_text", query="17", format=form)[1] == {old_gate, new_gate}  # It quotes the newer one.
        assert last("search_memory", query="Who bought a paddle?", format=form)[1] >= whole_chat
        assert last("get_context", format=form)[1] == {garage, old_gate, new_gate, *whole_chat}
    recalled, shown = last("recall_unasked")
    assert shown - {chat} == set(recalled["ids"]) >= {garage}
    assert last("retrieve_memory", subject="mira")[1] == {garage}
    assert last("read_memory", id=garage)[1] == {shed, garage}
    assert last("list_reviews")[1] == {shed, garage, old_gate, new_gate}
    listed, shown = last("list_memories", max_tokens=200)
    assert shown == set(ids(listed["items"])) and listed["nextCursor"]

    before = log(admin)
    for operation, arguments in [("search_text", {"query": "zeppelin"}), ("whats_new", {}), ("memory_status", {})]:
        bob.call(operation, **arguments)
    assert log(admin) == before


def test_filters_and_pages(service, ada, bob, admin, scope):
    other = unique("project:")
    both = service.agent(other, writes=[scope, other])
    here, there = ada.entry("Green tea.")["id"], both.entry("Black tea.")["id"]
    ada.word_hits("tea")
    both.word_hits("tea", scope=f"{scope},{other}")
    bob.call("read_memory", id=here)
    assert log(admin) == [("read_memory", {here}), ("search_text", {here}), ("search_text", {here})]
    assert log(admin, id=there) == log(admin, agent=both.name, scope="*") == [("search_text", {here, there})]
    assert log(admin, id=here, agent=bob.name) == [("read_memory", {here})]
    for nothing in ({"id": "0" * 20}, {"agent": "nobody"}, {"scope": unique("user:")}, {"id": there, "scope": scope}):
        assert log(admin, **nothing) == []

    first = admin.call("list_reads", scope=f"{scope},{other}", limit=2)
    rest = admin.call("list_reads", scope=f"{scope},{other}", limit=2, cursor=first["nextCursor"])
    assert [read["agent"] for read in first["items"] + rest["items"]] == [bob.name, both.name, ada.name]
    assert "nextCursor" not in rest
    for cursor in ("x", "9" * 20 + "-1", "20260101000000000000-ffffffff"):
        assert "cursor" in admin.refused(400, "list_reads", cursor=cursor)["message"]
    for refused in (ada, admin.narrowed(admin, scope)):
        assert "read log" in refused.refused(403, "list_reads")["message"]


def test_it_holds_no_query_and_follows_erasure_even_of_what_was_not_yet_written(service, ada, admin, scope):
    asked = unique("zq")
    tea, chat = ada.entry("Tea.")["id"], ada.chat("chat", "Sam: More tea?", "Mira: My password is tea.")["id"]
    first, second = ids(ada.call("read_memory", id=chat)["turns"])
    ada.word_hits(f"tea {asked}")
    assert log(admin)[0] == ("search_text", {tea, chat, first, second})
    assert tables_holding(service.deployment, asked) == set()

    ada.call("read_memory", id=chat)
    ada.call("erase_memory", id=second)
    assert [shown for _, shown in log(admin)] == [{chat, first}, {tea, chat, first}, {chat, first}]
    ada.call("erase_memory", id=chat)
    assert log(admin) == [("search_text", {tea})]
    ada.word_hits("tea")
    ada.call("erase_scope")
    assert log(admin) == [] and "reads" not in tables_with_rows(service.deployment, scope)


def test_a_read_beside_an_erasure_waits_for_it_and_holds_up_no_other(service, ada, admin):
    elsewhere = admin.within(unique("project:"))
    green, black, jazz = ids([ada.entry("Green tea."), ada.fact("Sam", "drinks", "tea"), elsewhere.entry("Jazz.")])
    with psycopg.connect(service.deployment.url) as eraser:
        eraser.execute("SELECT memory_private.erase_memory('operator', %s, false, NULL)", [green])
        assert len(ada.word_hits("tea")) == 2
        elsewhere.word_hits("jazz")
        assert log(elsewhere) == [("search_text", {jazz})]
    assert log(admin, id=black) == [("search_text", {black})]


def test_a_log_that_cannot_be_written_fails_no_read_and_catches_up(service, ada, admin):
    tea = ada.entry("Tea.")["id"]
    writer = "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE %s = ANY (pg_blocking_pids(pid))"
    with psycopg.connect(service.deployment.url) as holder:
        holder.execute("LOCK memory_private.reads")
        ada.word_hits("tea")
        eventually(lambda: service.deployment.sql(f"{writer} AND query ~ 'log_reads'", [holder.info.backend_pid]))
        eventually(lambda: "read log could not be written" in service.output())
        assert ada.call("read_memory", id=tea)["text"] == "Tea."
    assert log(admin) == [("read_memory", {tea}), ("search_text", {tea})]


def test_reads_are_written_unasked_and_kept_for_30_days(service, ada, admin, scope):
    sql, tea = service.deployment.sql, ada.entry("Tea.")["id"]
    viewed = "SELECT agent, operation, id FROM memory.reads WHERE scope = %s"
    age = "UPDATE memory_private.reads SET at = at - %s::interval FROM memory_private.scopes AS s"
    ada.word_hits("tea", as_of="2100-01-01")
    assert eventually(lambda: sql(viewed, [scope])) == [(ada.name, "search_text", tea)]
    for days, kept in (("29 days", 1), ("2 days", 0)):
        sql(f"{age} WHERE s.id = scope_id AND name = %s", [days, scope])
        assert len(log(admin)) == len(sql(viewed, [scope])) == kept
    elsewhere = admin.within(unique("project:"))
    elsewhere.call("read_memory", id=elsewhere.entry("Jazz.")["id"])
    assert len(log(elsewhere)) == 1 and "reads" not in tables_with_rows(service.deployment, scope)


def test_a_command_is_logged_as_it_exits_and_an_export_is_logged_but_does_not_hold_the_log(service, ada, admin, scope):
    tea = ada.entry("Tea.")["id"]
    exported = service.deployment.run("export", "--agent", ada.name, "--scope", scope).stdout
    service.deployment.run("search", "tea", "--text", "--agent", ada.name, "--scope", scope)
    assert log(admin, agent=ada.name) == [("search_text", {tea}), ("export", {tea})]
    again = service.deployment.run("export", "--agent", ada.name, "--scope", scope).stdout
    assert again.splitlines()[1:] == exported.splitlines()[1:]
