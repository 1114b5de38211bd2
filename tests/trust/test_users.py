import json
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from pgrecall.access.scopes import user_scope
from tests.support.client import ids, texts
from tests.support.deployment import eventually, unique
from tests.trust.test_erasure import save_everywhere, tables_holding

ENDINGS = [
    "",
    "a",
    "A",
    "|1",
    "+x@example.com",
    " van Dyke",
    ",",
    "%2C",
    "*",
    "/../x",
    "-..-x",
    "é",
    "e\u0301",
    "\"{'\\",
]
NOT_IDS = ["", "*a", "a**", "100%", "a%41", " a", "a ", "a\nb", "a\x7f", "x" * 201]


@pytest.fixture
def user():
    return unique("Zq")


@pytest.fixture
def app(service, user):
    return service.agent(f"user:{user}", writes=["user:*"], erase=True)


def test_each_id_has_a_scope_of_its_own_in_reads_feeds_and_exports(service, app, user, tmp_path):
    scopes = [user_scope(user + ending) for ending in [*ENDINGS, "%" * 188, "語" * 187 + "a", "語" * 187 + "b"]]
    saved = [app.entry(f"Kayak {n}.", scope=scope)["id"] for n, scope in enumerate(scopes)]
    for scope, memory_id in zip(scopes, saved, strict=True):
        assert [(hit["id"], hit["scope"]) for hit in app.word_hits("kayak", scope=scope)] == [(memory_id, scope)]
    assert ids(app.word_hits("kayak", scope=f"USER:{user}%2c")) == [saved[ENDINGS.index(",")]]

    reader = service.agent("*", reads=[f"user:{user}*"])
    assert reader.call("memory_status", scope=", ".join(scopes))["scopes"] == sorted(scopes)
    first = reader.call("whats_new", limit=12)
    assert ids(first["changes"] + reader.call("whats_new", cursor=first["nextCursor"])["changes"]) == saved
    reader.refused(403, "search_text", query="kayak", scope=f"user:{user.lower()}")

    service.deployment.run("export", tmp_path / "out", "--format", "markdown", "--agent", reader.name)
    folders = list((tmp_path / "out").iterdir())
    assert [len(list(folder.glob("daily/*.md"))) for folder in folders] == [1] * len(scopes)
    lines = service.deployment.run("export", "--agent", reader.name).stdout
    assert json.loads(lines.splitlines()[0])["scopes"] == scopes


@pytest.mark.parametrize("written", NOT_IDS)
def test_the_api_and_sql_refuse_the_same_ids(service, app, written):
    assert "%2C" in app.refused(400, "search_text", query="kayak", scope=f"user:{written}")["message"]
    with pytest.raises(psycopg.Error, match="%2C"):
        service.deployment.sql("SELECT * FROM memory.search_text('kayak', scope => %s)", [f"user:{written}"])


def test_no_message_names_another_user(service, app, user):
    app.entry("Tea.")
    both = service.agent(writes=["user:*", f"project:{user}"])
    for scope in (f"user:{user}2", f"project:{user}"):
        assert "There is memory" not in both.search("tea", scope=scope)["relevance"]["message"]
    assert user not in service.agent().refused(403, "remember", statement="Tea.", scope=app.scope)["message"]


def test_erasing_a_user_leaves_not_even_the_id(service, app, user):
    save_everywhere(app, service.agent(app.scope, writes=["user:*"]), unique("word"))
    app.entry("Be brief.", pinned=True)
    app.call("configure_scope", language="german", request_id="r")
    neighbours = [unique("user:") for _ in range(12)]
    for scope in neighbours:
        app.entry("Tea.", scope=scope)
    everyone = ",".join([app.scope, *neighbours])
    cursors = {scope: app.call("whats_new", scope=scope, cursor="now")["nextCursor"] for scope in (app.scope, everyone)}
    ((scope_id,),) = service.deployment.sql("SELECT id FROM memory_private.scopes WHERE name = %s", [app.scope])
    assert tables_holding(service.deployment, user) == {"memory_private.scopes"}

    assert app.call("erase_scope", request_id="r")["counts"]["turns"] == 200
    assert app.call("erase_scope", request_id="r")["erased"] == 0
    assert tables_holding(service.deployment, user) == set()
    scoped = "SELECT table_name FROM information_schema.columns JOIN pg_tables ON tablename = table_name"
    for (table,) in service.deployment.sql(f"{scoped} WHERE column_name = 'scope_id'"):
        assert not service.deployment.sql(f"SELECT 1 FROM memory_private.{table} WHERE scope_id = {scope_id}"), table
    assert texts(app.word_hits("tea", scope=neighbours[0])) != []

    returned = app.entry("I am back.")
    for scope, cursor in cursors.items():
        assert ids(app.call("whats_new", scope=scope, cursor=cursor)["changes"]) == [returned["id"]]


def test_a_write_that_waited_for_an_erasure_does_not_bring_the_user_back(service, app, user):
    one, other = ids([app.entry("Tea."), app.entry("Jazz.")])
    waiting = "SELECT 1 FROM pg_stat_activity WHERE %s = ANY (pg_blocking_pids(pid))"
    with ThreadPoolExecutor() as pool, psycopg.connect(service.deployment.url) as eraser:
        eraser.execute("SELECT memory_private.erase_scope('operator', %s, false, NULL)", [app.scope])
        ruling = pool.submit(app.send, "relate_memories", id=one, other=other, relation="coexists")
        eventually(lambda: service.deployment.sql(waiting, [eraser.info.backend_pid]))
    assert ruling.result().status_code == 404
    assert not service.deployment.sql("SELECT 1 FROM memory_private.scopes WHERE name = %s", [app.scope])


def test_an_erased_users_graph_is_dropped(service, app):
    app.entry("Tea.")
    with psycopg.connect(service.deployment.url, options="-c search_path=memory_private") as connection:
        name, definition = connection.execute(
            "INSERT INTO graphs (scope_id, model_id, partition)"
            " SELECT s.id, m.id, 'notes' FROM scopes AS s, leading_model AS m WHERE name = %s"
            " RETURNING graph_name(model_id, scope_id, partition), graph_definition(graphs)",
            [app.scope],
        ).fetchone()
        connection.execute(definition)
    app.call("erase_scope")
    eventually(lambda: not service.deployment.sql("SELECT 1 FROM pg_class WHERE relname = %s", [name]))
