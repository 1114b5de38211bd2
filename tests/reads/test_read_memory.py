from tests.support.client import ids, texts


def pages(client, operation, **arguments):
    reply = client.call(operation, **arguments)
    yield reply
    while "nextCursor" in reply:
        reply = client.call(operation, **arguments, cursor=reply["nextCursor"])
        yield reply


def test_a_document_comes_with_its_versions_and_corrections(ada, bob):
    old = ada.note("boats.md", "The kayak is red.")
    new = bob.note("boats.md", "---\ntitle: Boats\n---\r\nThe kayak is blue.  ")
    correction = ada.entry("It is teal.", replaces=new["id"])
    reply = ada.call("read_memory", path="boats.md")
    assert reply == ada.call("read_memory", id=new["id"])
    assert (reply["text"], reply["source"]) == ("---\ntitle: Boats\n---\r\nThe kayak is blue.  ", bob.name)
    assert [(version["id"], version["current"]) for version in reply["history"]] == [
        (new["id"], True),
        (old["id"], False),
    ]
    assert ids(reply["corrections"]) == [correction["id"]]
    assert ada.call("read_memory", id=correction["id"])["corrects"] == new["id"]


def test_a_long_document_is_paged_from_one_version(ada):
    markdown = "".join(f"Paragraph {number} is about boats.\n\n" for number in range(400))
    ada.note("long.md", markdown)
    reading = pages(ada, "read_memory", path="long.md", max_tokens=1000)
    first = next(reading)
    ada.note("long.md", "Rewritten.")
    assert "".join(texts([first, *reading])) == markdown


def test_a_conversations_turns_are_paged_in_order(ada):
    turns = [{"speaker": "Sam", "text": f"Turn {number}.", "ref": str(number)} for number in range(7)]
    saved = ada.call("save_conversation", path="chat", turns=turns)
    read = [page["turns"] for page in pages(ada, "read_memory", id=saved["id"], limit=3)]
    assert [[turn["ref"] for turn in page] for page in read] == [["0", "1", "2"], ["3", "4", "5"], ["6"]]
    assert ada.call("read_memory", id=read[2][0]["id"])["noteId"] == saved["id"]


def test_an_entrys_path_reads_that_day(ada):
    saved = [ada.entry(words, at="2026-03-14") for words in ("First.", "Second.")]
    ada.entry("Later.", at="2026-03-15")
    assert ids(ada.call("read_memory", path="daily/2026-03-14")["entries"]) == ids(saved)


def test_what_is_not_there_is_not_found(ada):
    for sent in (
        {"id": "nonsense"},
        {"path": "nothing.md"},
        {"path": "daily/2026-02-30"},
        {"path": "daily/2026-01-01"},
    ):
        ada.refused(404, "read_memory", **sent)
    ada.refused(400, "read_memory")


def test_a_listing_pages_through_what_is_current(ada, bob):
    ada.fact("Mira", "city", "Graz")
    saved = [ada.fact("Mira", "city", "Porto"), bob.entry("Tea."), ada.note("a.md", "A."), ada.chat("chat", "Sam: Hi.")]
    assert [item for page in pages(ada, "list_memories", limit=3) for item in ids(page["items"])] == ids(saved[::-1])
    assert ids(ada.call("list_memories", writer=bob.name)["items"]) == ids(saved[1:2])
    assert ids(ada.call("list_memories", kind="conversation")["items"]) == ids(saved[3:])
    assert len(ada.call("list_memories", kind="fact", include_history=True)["items"]) == 2
    assert "cursor" in ada.refused(400, "list_memories", cursor="nonsense")["message"]
