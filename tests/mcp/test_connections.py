"""What a client chooses when it connects: a scope, and the lean tools."""

import json
import re

import pytest

from pgrecall.text.tokens import count_tokens
from tests.mcp.clients import INITIALIZE, over_http, over_stdio
from tests.support.deployment import unique

pytestmark = pytest.mark.anyio


def ids_in(text):
    return list(dict.fromkeys(re.findall(r"\b[0-9a-f]{8}(?:[0-9a-f]{12})?\b", text)))


async def test_the_lean_tool_list_is_small_even_with_the_longest_scope(service, ada, scope):
    async with over_http(service, ada.key, lean="true", scope=scope.ljust(72, "x")) as session:
        listed = (await session.client.list_tools()).model_dump(mode="json", by_alias=True, exclude_none=True)
        assert (await session.call("erase_scope", scope=scope))["error"] == "not-found"
    assert count_tokens(json.dumps(listed)) < 1150
    assert {"get_context", "search_memory", "remember", "relate_memories"} < {tool["name"] for tool in listed["tools"]}


async def test_a_day_of_work_needs_only_the_lean_tools(service, ada, bob, scope):
    old = bob.entry("Production deploys go to the Frankfurt cluster.", at="2026-03-01")["id"]
    bob.fact("ferry app", "owner", "Ines")
    async with over_http(service, ada.key, lean="true", scope=scope) as session:
        saved = await session.text("remember", statement="Production deploys now go to the Dublin cluster.", scope="")
        new, similar = ids_in(saved)
        assert f"\nMay replace {old} 2026-03-01 {bob.name} > Production deploys go to the Frankfurt cluster." in saved
        assert set(ids_in(await session.text("search_memory", query="Where do deploys go?"))) == {old[:8], new[:8]}

        await session.text("relate_memories", id=new, other=similar, relation="replaces")
        assert "Frankfurt" not in await session.text("search_memory", query="Where do deploys go?")
        assert "[historical]" in await session.text("read_memory", id=old)

        saved = await session.text("remember", subject="ferry app", predicate="owner", object="Tomas")
        assert saved.splitlines()[1].endswith(" > Ines")
        assert await session.text("retire_memory", id=new) == f"Retired entry {new}"
    async with over_http(service, bob.key, lean="true", scope=scope) as session:
        assert "\nCONFLICT: replaced" in await session.text("search_memory", query="Who owns the ferry app?")
        (kept,) = ids_in(await session.text("settle_conflict", id=ids_in(saved)[0], keep="replaced"))
        assert ids_in(await session.text("search_memory", query="Who owns the ferry app?"))[0] == kept[:8]


async def test_a_lean_search_lists_the_best_first_under_ids_that_every_tool_takes(service, ada, scope):
    ada.fact("ferry", "port", "Bergen", at="2026-03-02")
    best = ada.entry("The ferry leaves the port at noon.", at="2026-03-01")["id"]
    async with over_http(service, ada.key, lean="true", scope=scope) as session:
        first, second = (await session.text("search_memory", query="When does the ferry leave port?")).splitlines()
        assert first == f"{best[:8]} 2026-03-01 {ada.name} > The ferry leaves the port at noon."
        assert "Bergen" in await session.text("read_memory", id=second.split()[0])


async def test_days_are_counted_in_the_connections_zone(service, ada, scope):
    ada.entry("Fixed the radio.", at="2026-03-14T05:00:00Z")
    for zone, found in (("Pacific/Honolulu", 1), ("UTC", 0)):
        async with over_http(service, ada.key, scope=scope, timezone=zone) as session:
            assert len((await session.call("search_text", query="radio", as_of="2026-03-13"))["hits"]) == found


async def test_a_lean_read_pages_and_quotes_every_stored_line(service, ada):
    lines = [f"Step {number}: paddle on." for number in range(300)]
    note = ada.note("log", "\u2028".join(lines))["id"]
    chat = ada.chat("chat", "Mira\nSam: Hello.\rSam: Goodbye.")["id"]
    async with over_http(service, ada.key, lean="true") as session:
        pages = [await session.text("read_memory", id=note, max_tokens=1500)]
        while more := re.search(r"^For the rest, pass the cursor (\S+)$", pages[-1], re.MULTILINE):
            pages.append(await session.text("read_memory", id=note, cursor=more[1], max_tokens=1500))
        turns = await session.text("read_memory", id=chat)
    assert len(pages) > 1 and max(map(count_tokens, pages)) <= 1500
    assert lines[-1] in pages[-1] and "\nStep" not in "\n".join("".join(pages).splitlines())
    assert turns.endswith(' > "Mira\\nSam": Hello.\n>   Sam: Goodbye.')


@pytest.fixture
def both(service, scope):
    return service.agent("global", writes=[scope, "global"], erase=True)


async def test_a_connections_scope_takes_its_writes_and_is_read_with_global(service, ada, both, scope):
    word = unique("zeppelin")
    shared = both.note(word, f"The {word} is moored.")["id"]
    async with over_http(service, both.key, scope=scope.upper().replace("PROJECT", "scope")) as session:
        own = (await session.call("remember", statement=f"The {word} has landed.", scope=None))["id"]
        found = await session.call("search_text", query=word)
        assert {hit["id"]: hit["scope"] for hit in found["hits"]} == {own: scope, shared: "global"}
        assert (await session.call("search_text", query=word, scope="global"))["hits"][0]["id"] == shared
        assert (await session.call("read_memory", path=word))["id"] == shared
        assert (await session.call("read_memory", id=own))["id"] == own
        for tool in ("get_context", "list_memories", "list_reviews", "whats_new", "memory_status"):
            assert (await session.call(tool))["ok"], tool
        assert (await session.call("erase_scope"))["error"] == "invalid-argument"
        assert "default" not in (await session.tools())["remember"].input_schema["properties"]["scope"]
    async with over_http(service, ada.key, scope=scope) as session:
        text = (await session.call("search_text", query=word, format="text"))["text"]
        assert ids_in(text.partition("\n")[2]) == [own]
    async with over_http(service, ada.key, scope="project:not-hers") as session:
        assert (await session.call("remember", statement="x"))["error"] == "forbidden"
    both.call("erase_memory", id=shared)


@pytest.mark.parametrize("query", ["scope=acme", "scope=", "scope=*", "scope=global&scope=project:a", "lean=maybe"])
def test_a_bad_address_is_refused(service, ada, query):
    response = service.http.post(f"/mcp?{query}", json=INITIALIZE, headers={"Authorization": f"Bearer {ada.key}"})
    assert (response.status_code, response.json()["error"]) == (400, "invalid-argument")


async def test_over_stdio_a_new_agent_gets_its_scope_and_searches_without_a_model(deployment):
    flags = ("--agent", "codex", "--lean", "--scope", "project:acme")
    async with over_stdio(deployment, *flags, embedding="none") as session:
        saved = await session.text("remember", statement="The kayak is in the shed.")
        found = await session.text("search_memory", query="kayak")
    assert found.startswith(f"{ids_in(saved)[0][:8]} ")
