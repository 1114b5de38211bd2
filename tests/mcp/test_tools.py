import json

import pytest
from jsonschema import Draft202012Validator

from pgrecall.operations.catalogue import OPERATIONS
from pgrecall.text.tokens import count_tokens
from tests.mcp.clients import INITIALIZE, over_http

pytestmark = pytest.mark.anyio

WRITING = {
    "remember",
    "remember_many",
    "save_note",
    "save_conversation",
    "retire_memory",
    "restore_memory",
    "relate_memories",
    "settle_conflict",
    "pin_memory",
    "configure_scope",
}
ERASING = {"erase_memory", "erase_scope", "forget_topic"}
EVERYTHING = {operation.name for operation in OPERATIONS}
READING = EVERYTHING - WRITING - ERASING


@pytest.fixture
def reader(service, scope):
    return service.agent(scope, reads=[scope])


@pytest.mark.parametrize(("mode", "uses_initialize"), [("auto", False), ("legacy", True)])
async def test_either_handshake_reaches_the_memory_that_rest_does(service, ada, scope, mode, uses_initialize):
    async with over_http(service, ada.key, mode) as session:
        assert (session.client.protocol_version < "2026") is uses_initialize
        assert "get_context" in session.client.instructions
        await session.call("remember", statement="The kayak is in the shed.", scope=scope)
        found = await session.call("search_memory", query="kayak", scope=scope)
    assert found == ada.search("kayak")
    assert found["hits"][0]["source"] == ada.name


async def test_tools_are_plain_short_and_annotated(service, ada):
    async with over_http(service, ada.key) as session:
        tools = await session.tools()
    assert tools.keys() == EVERYTHING
    for operation in OPERATIONS:
        tool = tools[operation.name]
        assert 0 < len(tool.description) < 1200
        assert tool.annotations.read_only_hint is (tool.name in READING)
        assert tool.annotations.destructive_hint is (tool.name in {*ERASING, "retire_memory"})
        assert tool.input_schema["properties"].keys() == operation.arguments.model_fields.keys()
        assert all("type" in argument for argument in tool.input_schema["properties"].values())
        assert not any(word in json.dumps(tool.input_schema) for word in ("$ref", "anyOf", '"null"'))
        Draft202012Validator.check_schema(tool.input_schema)
        Draft202012Validator.check_schema(tool.output_schema)


async def test_a_key_is_offered_only_what_it_may_use(service, bob, reader, scope):
    for agent, offered in ((reader, READING), (bob, READING | WRITING)):
        async with over_http(service, agent.key) as session:
            assert (await session.tools()).keys() == offered
            for tool in EVERYTHING - offered:
                assert (await session.call(tool, scope=scope))["error"] == "forbidden"
            assert (await session.call("forget"))["error"] == "not-found"


@pytest.fixture
def admin(service):
    return service.agent(admin=True)


async def test_a_narrowed_key_reaches_only_its_scope(service, admin, reader, scope):
    admin.post("grant_agent", {"name": reader.name, "write": "global"})
    shared = admin.entry("The dirigible is everyone's.")
    mine = admin.within(scope).entry("The dirigible is mine.")
    async with over_http(service, admin.narrowed(admin, scope).key, scope=scope) as session:
        assert (await session.tools()).keys() == EVERYTHING
        assert [hit["id"] for hit in (await session.call("search_text", query="dirigible"))["hits"]] == [mine["id"]]
        assert (await session.call("search_text", query="dirigible", scope="global"))["error"] == "forbidden"
    async with over_http(service, admin.narrowed(reader, scope).key, scope="global") as session:
        assert (await session.tools()).keys() == READING
        assert (await session.call("search_text", query="dirigible"))["error"] == "forbidden"
    admin.call("erase_memory", id=shared["id"])


async def test_arguments_are_read_as_over_rest(service, ada, scope):
    turns = json.dumps([{"speaker": "Mira", "text": "I bought a kayak.", "at": None}])
    async with over_http(service, ada.key) as session:
        saved = await session.call("save_conversation", path="chat", turns=turns, title="", scope=scope)
        assert saved["added"] == 1
        loose = {"top_k": "5", "as_of": "", "since": None, "kind": '["conversation"]', "explain": "true"}
        assert len((await session.call("search_memory", query="kayak", scope=scope, **loose))["hits"]) == 1
        for blank in ("", " ", None):
            assert (await session.call("erase_scope", scope=blank))["error"] == "invalid-argument"
            assert (await session.call("erase_memory", id=blank))["error"] == "invalid-argument"
        for status, wrong in ((400, {"limit": 3}), (403, {"scope": "project:other"}), (413, {"query": "x" * 2001})):
            sent = {"query": "kayak", "scope": scope} | wrong
            assert await session.call("search_memory", **sent) == ada.refused(status, "search_memory", **sent)
    assert len(ada.hits("kayak")) == 1


async def test_empty_full_and_refused_replies_fit_the_output_schemas(service, ada, bob, scope):
    reads = {
        "search_memory": {"query": "kayak", "include_history": True, "explain": True},
        "search_text": {"query": "kayak"},
        "get_context": {"query": "kayak"},
        "retrieve_memory": {"subject": "kayak", "include_history": True},
        "list_memories": {},
        "whats_new": {},
    }
    async with over_http(service, ada.key) as session:

        async def succeed(tool, **arguments):
            reply = await session.call(tool, **arguments)
            assert reply["ok"], reply
            return reply

        for tool, arguments in reads.items():
            await succeed(tool, scope=scope, **arguments)
        bob.fact("kayak", "place", "shed")
        fact = await succeed("remember", subject="kayak", predicate="place", object="garage", scope=scope)
        note = await succeed("save_note", path="gear", markdown="# Gear\nThe kayak is red.", scope=scope)
        chat = await succeed("save_conversation", path="chat", turns=[{"speaker": "M", "text": "kayak"}], scope=scope)
        entry = await succeed("remember", statement="The kayak is blue.", replaces=note["id"], scope=scope)
        for tool, arguments in reads.items():
            await succeed(tool, scope=scope, **arguments)
        await succeed("configure_scope", scope=scope, language="german")
        await succeed("memory_status")
        for thing in (fact, entry, note, chat):
            for tool in ("read_memory", "retire_memory", "restore_memory", "erase_memory"):
                await succeed(tool, id=thing["id"])
        await succeed("erase_scope", scope=scope)
        for tool in EVERYTHING:
            assert (await session.call(tool, nonsense=1))["error"] == "invalid-argument"


async def test_long_replies_stay_under_the_clients_cap_and_say_so(service, ada, scope):
    for note in range(50):
        ada.note(f"log/{note}", " ".join(f'Kayak "{note}-{n}" left at {n}:15.' for n in range(22)))
    ada.chat("busy", *(f"Mira: line {n}" for n in range(400)))
    async with over_http(service, ada.key) as session:
        for tool, arguments, sign in (
            ("search_memory", {"query": "kayak", "top_k": 200}, "truncated"),
            ("search_text", {"query": "kayak", "top_k": 200, "max_tokens": 100_000}, "truncated"),
            ("read_memory", {"path": "busy", "limit": 2000}, "nextCursor"),
            ("whats_new", {"limit": 1000}, "nextCursor"),
        ):
            assert (await session.call(tool, scope=scope, **arguments))[sign]
            assert count_tokens(session.result.model_dump_json(by_alias=True)) < 25_000


@pytest.mark.parametrize("unit", ["internationalization ", "🛶", "\x01a", "a\u200b"])
async def test_no_reply_passes_40_000_bytes_and_paging_skips_nothing(service, ada, bob, scope, unit):
    value, long = "kayak " + (unit * 8000)[:7990] + ".", "kayak " + (unit * 45_000)[: 45_000 // len(unit[-1].encode())]
    ada.fact("kayak", "log", value)
    chat = ada.chat("chat", f"Mira: {long}.")
    note = ada.note("log.md", f"# {long}")
    async with over_http(service, bob.key) as session:

        async def call(tool, **arguments):
            reply = await session.call(tool, **arguments)
            assert reply["ok"] and len(session.result.content[0].text.encode()) <= 40_000, tool
            return reply

        async def pages(saved):
            read = [await call("read_memory", id=saved["id"])]
            while cursor := read[-1].get("nextCursor"):
                read.append(await call("read_memory", id=saved["id"], cursor=cursor))
            return read

        fact = await call(
            "remember", subject="kayak", predicate="log", object=f"{value}!", statement=value, scope=scope
        )
        read = await pages(fact)
        assert "".join(page.get("text", "") for page in read) == value
        assert f"{value}!" in (read[0]["object"], "".join(page.get("object", "") for page in read))
        assert "".join(page["turns"][0]["text"] for page in await pages(chat)) == f"{long}."
        assert "".join(page["text"] for page in await pages(note)) == f"# {long}"
        for tool in ("search_memory", "search_text", "get_context"):
            await call(tool, query="kayak", scope=scope, max_tokens=10**6)
        await call("retrieve_memory", subject="kayak", scope=scope, include_history=True)
        await call("list_memories", scope=scope, kind="fact", include_history=True)
        for tool, sent in ((long, {}), ("get_context", {long: 1, "scope": long, "timezone": long, "as_of": long})):
            assert not (await session.call(tool, **sent))["ok"]
            assert len(session.result.content[0].text.encode()) <= 40_000


def post(service, key, content):
    headers = {"Authorization": f"Bearer {key}", "Accept": "application/json", "Content-Type": "application/json"}
    return service.http.post("/mcp", content=content, headers=headers)


def test_http_takes_the_same_keys_and_sizes_as_rest(service, ada):
    handshake = json.dumps(INITIALIZE)
    largest = post(service, ada.key, handshake.ljust(8 << 20))
    assert largest.json()["result"]["serverInfo"]["name"] == "pgrecall"
    assert "mcp-session-id" not in largest.headers
    for key, content, status, error in (
        ("pgr_unknown", handshake, 401, "unauthenticated"),
        (ada.key, handshake.ljust((8 << 20) + 1), 413, "too-large"),
    ):
        response = post(service, key, content)
        assert (response.status_code, response.json()["error"]) == (status, error)


def test_malformed_messages_are_refused_and_never_logged(service, ada):
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
    for message in (call | {"params": {"name": "remember", "arguments": "hush-hush"}}, call | {"params": "hush-hush"}):
        assert "error" in post(service, ada.key, json.dumps(message)).json()
    assert post(service, ada.key, json.dumps({"jsonrpc": "2.0", "method": "hush-hush"})).status_code == 202
    assert "hush-hush" not in service.output()
    assert ada.key not in service.output()
