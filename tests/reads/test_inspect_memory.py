from tests.support.client import ids, texts


def test_a_retired_version_is_given_exactly_with_the_one_before(ada):
    first, second = (ada.note("a.md", f"<!-- {n} -->\r\n" + "word " * 100)["id"] for n in (1, 2))
    ada.call("retire_memory", id=second)
    memory = ada.call("inspect_memory", id=second)
    assert (memory["retired"], ids(memory["history"])) == (True, [second, first])
    assert memory["previous"]["text"] == "<!-- 1 -->\r\n" + "word " * 100
    assert ids(ada.call("read_memory", id=first)["history"]) == [first]

    ada.call("erase_memory", id=first)
    assert "previous" not in ada.call("inspect_memory", id=second)


def test_a_turn_comes_with_those_around_it(service, ada):
    chat = ada.chat("chat", *(f"Mira: {n}" for n in range(10)))["id"]
    turns = ids(ada.call("inspect_memory", id=chat)["turns"])

    def around(number, limit):
        return "".join(texts(ada.call("inspect_memory", id=turns[number], limit=limit)["conversation"]["turns"]))

    assert (around(0, 5), around(2, 5), around(5, 5), around(9, 5), around(5, 1)) == (
        "01234",
        "01234",
        "23456",
        "6789",
        "5",
    )
    assert set(turns[2:7]) < set(service.agent(admin=True).call("list_reads", id=turns[2], limit=1)["items"][0]["ids"])
    page = ada.call("inspect_memory", id=chat, limit=4, cursor=turns[1])
    assert (texts(page["turns"]), page["nextCursor"]) == (list("2345"), turns[5])
