"""forget_topic lists all that says a topic, and erases just that list."""

import json

import psycopg
import pytest

from tests.mcp.clients import over_http
from tests.support.client import ids
from tests.support.deployment import eventually, unique
from tests.trust.test_erasure import tables_holding


def listing(client, topic, **arguments):
    eventually(lambda: not client.call("memory_status")["index"].get("pending"))
    return client.call("forget_topic", topic=topic, **arguments)


def reasons(listed):
    return {item["id"]: item["why"] for item in listed["items"]}


def turns_of(client, chat):
    return ids(client.call("read_memory", id=chat["id"])["turns"])


def distil(service, memory, *turns):
    """Gives a memory its sources, as only a chat model otherwise does."""
    service.deployment.sql(
        "INSERT INTO memory_private.distilled_from SELECT made.scope_id, made.id, turn.id"
        " FROM memory_private.memories AS made, memory_private.memories AS turn"
        " WHERE made.public_id = %s AND turn.public_id = ANY (%s)",
        [memory["id"], list(turns)],
    )
    return memory["id"]


def test_it_finds_a_word_in_every_state_and_field_and_leaves_it_in_no_table(service, ada, bob):
    word = unique("zq") + "x"
    pinned = ada.fact("Mira", "motto", "carry on", pinned=True)
    filler = "Straße und Wetter. " * 300
    saying = [
        ada.fact("Mira", "clinic", f"the {word} centre", at="2026-01-01"),
        ada.fact(word, "colour", "green"),
        ada.fact("Mira", f"{word}_dose", "two"),
        ada.fact("Mira", "bus", "14", statement=f"It stops at {word.upper()}."),
        ada.entry(f"The {word} pass runs out.", at="2020-01-01", expires_at="2020-02-01"),
        retired := ada.entry(f"Pre{word} was a mistake."),
        ada.entry("The roof leaks.", metadata={"tags": [f"first\n{word}"]}),
        ada.entry("The gate sticks.", via=word),
        ada.entry("The build is slow.", paths=f"src/{word}.py"),
        bob.fact("Mira", "motto", f"{word} for ever"),
        draft := ada.note("diary.md", f"# Diary\n\n{filler}\n\nThen <!-- {word} --> came.\n\n{filler}"),
        ada.note(f"{word}/plan.md", "Paint the fence."),
    ]
    staying = [pinned, ada.fact("Mira", "clinic", "Northgate"), ada.note("diary.md", "# Diary\n\nIt rained.")]
    ada.call("retire_memory", id=retired["id"])
    chat = ada.chat("chat", f"user: I have {word}.", f"assistant: Sorry about the {word}.", "user: What is for tea?")
    asked, answered, other = turns_of(ada, chat)
    titled = ada.chat("titled", "user: Good morning.", title=f"On {word}")

    listed = listing(ada, f"Please forget everything about my {word}")
    expected = dict.fromkeys([*ids(saying), asked, answered, titled["id"]], "words")
    assert reasons(listed) == expected | {turns_of(ada, titled)[0]: "conversation"}
    assert all(word in item["excerpt"].lower() for item in listed["items"] if item["why"] == "words")
    assert len(next(item["excerpt"] for item in listed["items"] if item["id"] == draft["id"])) < 300
    assert (listed["erased"], listed["total"]) == (0, 16)
    (read,) = service.agent(ada.scope, admin=True).call("list_reads", id=retired["id"])["items"]
    assert read["operation"] == "forget_topic"

    erased = ada.call("forget_topic", topic=word, token=listed["token"], request_id=word)
    assert (erased["erased"], erased["counts"]) == (16, listed["counts"])
    assert tables_holding(service.deployment, word) == set()
    assert turns_of(ada, chat) == [other]
    assert set(ids(ada.call("list_memories")["items"])) == set(ids([*staying, chat]))
    assert ada.call("forget_topic", topic=word, token=listed["token"], request_id=word) == erased
    assert "token" not in listing(ada, word)


def test_it_follows_meaning_repeats_and_sources_and_keeps_what_is_named(service, ada):
    chat = ada.chat("chat", "user: I take insulin before meals", "user: Type two, since May.", "user: I love pasta")
    insulin, since, pasta = turns_of(ada, chat)
    fact = distil(service, ada.fact("Mira", "condition", "diabetic"), since)
    city = distil(service, ada.entry("Mira moved to Leeds in May."), since)
    timing = distil(service, ada.entry("Mira watches the clock."), insulin, pasta)
    same = ada.entry("Mira has the T2 thing.")["id"]
    ada.call("relate_memories", id=same, other=fact, relation="repeats")
    ada.entry("Mira likes green tea.")
    alone = ada.chat("alone", "user: Forget my diabetes.", title="Injections")
    ada.call("retire_memory", id=ada.entry("The fence is blue.")["id"])
    sugar = ada.entry("My blood sugar was high this morning.")["id"]
    ada.call("retire_memory", id=sugar)

    listed = listing(ada, "forget my diabetes")
    assert "message" not in listed
    assert reasons(listed) == {
        insulin: "meaning",
        sugar: "meaning",
        fact: "words",
        turns_of(ada, alone)[0]: "words",
        same: "repeat",
        since: "source",
        city: "distilled",
        timing: "distilled",
        alone["id"]: "emptied",
    }
    assert reasons(listing(ada, "Mira's diabetes")).keys() == reasons(listed).keys()
    erased = ada.call("forget_topic", topic="forget my diabetes", token=listed["token"], keep=[city[:8]])
    assert erased["erased"] == 8 and turns_of(ada, chat) == [pasta]
    assert [item["text"] for item in ada.call("list_memories", kind="entry")["items"]] == [
        "Mira likes green tea.",
        "Mira moved to Leeds in May.",
    ]


def test_a_change_in_what_matches_or_a_bad_call_erases_nothing(ada, bob, scope):
    chat = ada.chat("chat", "user: Good morning.", "user: The walrus sleeps.", title="Walrus")
    greeting, sleeps = turns_of(ada, chat)
    stale = listing(ada, "walrus")["token"]
    entry, other = ada.entry("Walruses dive."), ada.entry("The invoice is paid.")
    assert "has changed" in ada.refused(409, "forget_topic", topic="walrus", token=stale)["message"]
    sent = {"topic": "walrus", "token": listing(ada, "walrus")["token"]}
    ada.refused(409, "forget_topic", **sent | {"topic": "invoice"})
    ada.refused(409, "forget_topic", **sent, scope=f"{scope}-other")
    assert ada.refused(400, "forget_topic", **sent, keep=[entry["id"], other["id"]])["item"] == 1
    assert chat["id"] in ada.refused(400, "forget_topic", **sent, keep=greeting)["message"]
    ada.refused(400, "forget_topic", topic="walrus", keep=greeting)
    ada.refused(400, "forget_topic", topic="walrus", scope="*")
    bob.refused(403, "forget_topic", topic="walrus")
    bob.refused(403, "forget_topic", **sent)
    for vague in ("%", ".*", "forget it", "forget everything about me"):
        assert ada.refused(400, "forget_topic", topic=vague)["field"] == "topic"
    assert [listing(ada, "x.*|'%", scope=each)["total"] for each in (scope, f"{scope}-new")] == [0, 0]

    ada.entry("Lunch is at noon.")
    assert ada.call("forget_topic", **sent, keep=chat["id"])["erased"] == 2
    assert turns_of(ada, chat) == [greeting]
    ada.refused(404, "read_memory", id=sleeps)


def test_pages_make_up_the_list_and_are_refused_once_it_changes(ada):
    ada.chat("chat", *(f"user: Walrus number {n}." for n in range(5)), "user: Goodbye.")
    whole, first = listing(ada, "walrus"), listing(ada, "walrus", limit=3)
    second = listing(ada, "walrus", limit=3, cursor=first["nextCursor"])
    assert first["items"] + second["items"] == whole["items"] and "nextCursor" not in second
    assert (first["token"], first["total"]) == (whole["token"], 5)
    ada.entry("One more walrus.")
    ada.refused(409, "forget_topic", topic="walrus", cursor=first["nextCursor"])


def test_a_list_past_its_limit_is_refused(service, ada):
    ada.chat("chat", "user: One walrus.", "user: Two walruses.")
    with pytest.raises(psycopg.Error, match="would erase 3 memories, and a list may have 2"):
        service.deployment.sql(
            "SELECT memory_private.list_topic(%s, %s, 'walrus', NULL, '{}', 2, NULL, 0, 1)", [ada.name, ada.scope]
        )


def test_it_reads_the_scopes_language_and_says_when_it_has_only_words(ada):
    ada.call("configure_scope", language="german")
    houses = ada.entry("Wir haben die beiden Häuser im letzten Jahr verkauft, weil sie für uns zu groß waren.")
    ada.entry("Der Zug nach München fährt morgen früh um sieben Uhr von Gleis drei ab, und wir müssen pünktlich sein.")
    listed = listing(ada, "unser Haus")
    assert reasons(listed) == {houses["id"]: "words"} and "by words alone" in listed["message"]


def test_the_command_shows_the_list_and_erases_only_when_told(service, ada, scope):
    kept, _ = ada.entry("The walrus \x1b[31msleeps."), ada.entry("A walrus dives.")
    forget = ("forget", "the", "walrus", "--scope", scope)
    asked = service.deployment.run(*forget, succeeds=False, embedding="none")
    assert "--yes" in asked.stderr and "by words alone" in asked.stderr
    assert "\\x1b[31msleeps" in asked.stdout and "Found 2 entries" in asked.stdout
    done = service.deployment.run(*forget, "--yes", "--keep", kept["id"], "--json", embedding="none")
    assert json.loads(done.stdout)["erased"] == 1
    assert ids(ada.call("list_memories")["items"]) == [kept["id"]]


@pytest.mark.anyio
@pytest.mark.parametrize("anyio_backend", ["asyncio"])
async def test_a_tool_gets_a_long_list_in_pages_that_its_client_takes(service, ada, scope, anyio_backend):
    ada.call("save_conversation", path="chat", turns=[{"speaker": "M", "text": "海象" * 200} for _ in range(40)])
    async with over_http(service, ada.key) as session:
        first = await session.call("forget_topic", topic="海象", scope=scope)
        second = await session.call("forget_topic", topic="海象", scope=scope, cursor=first["nextCursor"])
        assert len(set(ids(first["items"] + second["items"]))) == first["total"] == 41
        assert (await session.call("forget_topic", topic="海象", scope=scope, token=first["token"]))["erased"] == 41
