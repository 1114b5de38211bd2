"""An ordinary search is one prepared statement, and nothing that the service remembers for it changes an answer."""

import re

import pytest

from benchmarks.faults.postgres import postgres
from pgrecall.database import schema
from tests.support.client import ids
from tests.support.deployment import Deployment

QUERY = "Where does Mira keep the boat?"
# The indexer and the read log use none of these.
OF_A_REQUEST = re.compile(r"authenticate|require_standing|search|empty_scopes|text_samples")


@pytest.fixture(scope="module")
def server():
    with postgres() as started:
        schema.migrate(started.url)
        started.sql("ALTER ROLE postgres SET log_statement = 'all'")
        yield started


@pytest.fixture(scope="module")
def service(server):
    with Deployment(server.url).serve() as running:
        yield running
        assert "Unexpected" not in running.output(), running.output()


def statements(server, request):
    """The request's statements, each after the name under which Postgres ran it."""
    log = server.home / "postgres.log"
    start = len(log.read_text())
    assert request().status_code == 200
    logged = re.findall(r"LOG:  execute (\S+): (.*(?:\n\t.*)*)", log.read_text()[start:])
    return [(name, statement) for name, statement in logged if OF_A_REQUEST.search(statement)]


def over_mcp(agent, name, **arguments):
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
    headers = {"Authorization": f"Bearer {agent.key}", "Accept": "application/json, text/event-stream"}
    return agent.http.post("/mcp", params={"scope": agent.scope}, json=call, headers=headers)


def test_a_search_is_one_prepared_statement(server, service, scope):
    ada = service.agent(scope, writes=[f"{scope}*", "global"])
    ada.chat("standup", "Mira: My canoe is in the shed.", "Sam: Mine is on the roof.")
    # These teach the service the speakers of the scope, and of the scope with global.
    ada.search(QUERY)
    ada.call("recall_unasked", query=QUERY)
    requests = (
        lambda: ada.send("search_memory", query="What did Sam say last week about zeppelins?"),
        lambda: ada.send("search_memory", query="canoe", scope=f"{scope},{scope}-empty", format="text"),
        lambda: ada.send("recall_unasked", query=QUERY),
        lambda: over_mcp(ada, "search_memory", query=QUERY),
    )
    for request in requests:
        ((name, _),) = statements(server, request)
        assert name != "<unnamed>"


@pytest.mark.parametrize(
    "request_of",
    [
        lambda agent: agent.send("search_memory", query=QUERY),
        lambda agent: agent.send("search_memory", top_k="many"),
        lambda agent: agent.send("search_memory", query=QUERY, scope="project:not-theirs"),
        lambda agent: agent.send("remember", statement="The canoe is blue."),
        lambda agent: over_mcp(agent, "search_memory", query=QUERY),
        lambda agent: over_mcp(agent, "remember", statement="The canoe is blue."),
        lambda agent: over_mcp(agent, "no_such_tool"),
    ],
)
def test_a_key_that_was_good_a_moment_ago_gets_401_before_any_other_answer(server, ada, bob, request_of):
    saved = ada.entry("The canoe is red.")
    server.sql("SELECT memory_private.replace_key(%s, NULL)", ada.name)
    for _ in range(2):
        response = request_of(ada)
        assert (response.status_code, response.json()["error"]) == (401, "unauthenticated")
    assert ids(bob.word_hits("canoe")) == [saved["id"]]


def test_a_right_that_was_just_given_is_used(service, scope):
    reader = service.agent(scope, reads=[scope])
    reader.search(QUERY)
    service.deployment.run("agent", "grant", reader.name, "--write", scope)
    assert not over_mcp(reader, "remember", statement="The canoe is blue.").json()["result"].get("isError")
    assert len(reader.word_hits("canoe")) == 1


def test_the_speakers_that_a_process_knows_never_change_a_reply(service, scope):
    ada = service.agent(scope, writes=[scope], erase=True)
    ada.entry("Mira keeps the kayak in the garage.")
    without_speaker = ada.search(QUERY, explain=True)
    chat = ada.chat("standup", "Mira: My canoe is in the shed.")
    assert ada.search(QUERY, explain=True) == ada.search(QUERY, explain=True)
    ada.call("erase_memory", id=chat["id"])
    assert ada.search(QUERY, explain=True) == without_speaker


def test_prepared_statements_outlive_a_migration_even_if_their_columns_change(server, ada):
    saved = ada.entry("The canoe is red.")
    assert ids(ada.word_hits("canoe")) == ids(ada.hits("canoe")) == [saved["id"]]
    server.sql("UPDATE memory_private.installed_sql SET checksum = 'older'")
    schema.migrate(server.url)
    assert ids(ada.word_hits("canoe")) == ids(ada.hits("canoe")) == [saved["id"]]

    ada.call("get_context")
    server.sql("""
        ALTER FUNCTION memory_private.pinned_hits RENAME TO earlier_pinned_hits;
        CREATE FUNCTION memory_private.pinned_hits(text, text, jsonb, integer, integer)
        RETURNS TABLE (added integer) LANGUAGE sql AS 'SELECT 1 WHERE false'""")
    assert ids(ada.call("get_context")["memories"]) == [saved["id"]]
