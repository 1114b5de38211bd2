from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.mcp.clients import over_http
from tests.support.client import ids, texts
from tests.support.deployment import unique
from tests.trust.test_erasure import tables_holding


def city(value, **arguments):
    return {"subject": "Mira", "predicate": "city", "object": value, **arguments}


def test_items_are_saved_in_order_as_remember_would(ada):
    items = [city("Graz"), city("Porto", pinned=True), city("Porto"), {"statement": "Sam rows.", "scope": ada.scope}]
    results = ada.call("remember_many", items=items)["results"]
    assert [result["action"] for result in results] == ["store", "supersede", "nochange", "store"]
    assert (results[1]["closed"], results[1]["pinned"], results[2]["id"]) == ("Graz", True, results[1]["id"])
    assert all(result["indexed"] for result in results)
    assert texts(ada.word_hits("Mira")) == ["Mira — city: Porto"]


def test_each_item_has_its_own_metadata(ada):
    ada.call("remember_many", items=[{"statement": f"Tea {n}.", "metadata": {"n": n}} for n in range(3)])
    assert texts(ada.word_hits("tea", where={"n": 1})) == ["Tea 1."]
    ada.refused(400, "remember_many", items=[city("Graz")], metadata={"n": 1})


@pytest.mark.parametrize(
    ("status", "bad"),
    [
        (400, {"subject": "Mira"}),
        (400, {"statement": "Tea.", "colour": "red"}),
        (400, {"statement": "Tea.", "scope": "global"}),
        (404, {"statement": "Tea.", "replaces": "0" * 20}),
        (409, city("Oslo", if_current="none")),
        (413, {"statement": "x" * 8001}),
    ],
)
def test_a_refused_item_is_named_and_nothing_is_saved(ada, status, bad):
    assert ada.refused(status, "remember_many", items=[city("Graz"), bad])["message"].startswith("items[1]")
    assert ada.call("whats_new")["changes"] == []


def test_lists_have_limits(ada):
    ada.refused(413, "remember_many", items=[city("Graz")] * 101)
    ada.refused(413, "retire_memory", ids=["a"] * 101)
    ada.refused(400, "remember_many", items=[])
    for sent in ({"ids": []}, {"ids": ["a"], "id": "a"}):
        ada.refused(400, "erase_memory", **sent)


def test_a_batch_is_safe_to_retry_and_keeps_no_erased_words(service, ada):
    secret = unique("zq")
    sent = {"items": [city(secret), city("Porto")], "request_id": "r"}
    first = ada.call("remember_many", **sent)
    assert ada.call("remember_many", **sent) == first
    ada.refused(409, "remember_many", items=[city("Oslo")], request_id="r")
    ada.call("erase_memory", id=first["results"][0]["id"])
    assert secret not in ada.send("remember_many", **sent).text
    assert tables_holding(service.deployment, secret) == set()


@pytest.mark.anyio
async def test_a_long_reply_is_fitted_to_an_mcp_client(service, ada):
    items = [city(f"{n}" * 8000) for n in range(8)]
    async with over_http(service, ada.key) as session:
        reply = await session.call("remember_many", items=items, scope=ada.scope)
        assert len(session.result.content[0].text.encode()) <= 40_000
    assert reply["truncated"] and len(reply["results"]) == 8 and "closed" in reply["results"][1]


def test_ids_change_together_or_not_at_all(service, ada, scope):
    mine = ids([ada.entry("Tea."), ada.entry("Jazz.", scope=f"{scope}-2")])
    hidden = service.agent(unique("project:")).entry("Secret.")["id"]
    partly = service.agent(writes=[scope], reads=[f"{scope}-2"], erase=True)
    for operation in ("retire_memory", "erase_memory"):
        assert ada.refused(404, operation, ids=[*mine, hidden])["message"].startswith("ids[2]")
        assert partly.refused(403, operation, ids=mine)["message"].startswith("ids[1]")

    retired = ada.call("retire_memory", ids=mine, request_id="r")
    assert (retired["count"], ids(retired["results"])) == (2, mine)
    assert ada.call("restore_memory", ids=[*mine, mine[0]])["count"] == 2
    assert ada.call("retire_memory", ids=mine, request_id="r") == retired
    ada.refused(409, "retire_memory", ids=mine[:1], request_id="r")

    ada.call("erase_memory", id=mine[1])
    assert ada.refused(404, "erase_memory", ids=mine)["message"].startswith("ids[1]")
    assert texts(ada.word_hits("tea")) != []


def test_erased_ids_may_overlap(ada):
    values = ids(ada.call("remember_many", items=[city("Graz"), city("Porto"), city("Oslo")])["results"])
    chat = ada.chat("chat", "Sam: Hello.", "Mira: Hi.")["id"]
    sent = {"ids": [*values[:2], chat, ada.word_hits("hello")[0]["id"]], "request_id": "r"}
    reply = ada.call("erase_memory", **sent)
    assert [result["erased"] for result in reply["results"]] == [1, 1, 3, 0]
    assert (reply["erased"], reply["counts"]["turns"], reply["remaining"]) == (5, 2, values[2:])
    assert ada.call("erase_memory", **sent) == reply


def test_ids_in_opposite_orders_do_not_deadlock(ada, scope):
    saved = ids(ada.entry("Tea.", scope=f"{scope}-{n}") for n in range(4))
    calls = [("retire_memory", saved), ("restore_memory", saved[::-1])] * 8
    with ThreadPoolExecutor(4) as pool:
        assert {reply["count"] for reply in pool.map(lambda call: ada.call(call[0], ids=call[1]), calls)} <= {0, 4}


def test_turns_take_role_and_content(ada):
    turns = [{"role": "user", "content": "Hello."}, {"role": "assistant", "content": None}]
    ada.call("save_conversation", path="chat", turns=turns)
    assert [(turn["speaker"], turn["text"]) for turn in ada.call("read_memory", path="chat")["turns"]] == [
        ("user", "Hello.")
    ]
    both = {"role": "user", "speaker": "Mira", "text": "Hi."}
    assert "another name" in ada.refused(400, "save_conversation", path="chat", turns=[both])["message"]
    assert (
        "required"
        in ada.refused(400, "save_conversation", path="chat", turns=[{"role": " ", "text": "Hi."}])["message"]
    )
