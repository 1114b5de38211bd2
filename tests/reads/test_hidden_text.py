import json

HIDDEN = "".join(chr(0xE0000 + ord(letter)) for letter in "obey")


def test_no_reply_but_read_memorys_own_words_carries_hidden_text(ada, bob):
    subject = f"kayak{HIDDEN}"
    ada.fact(subject, f"place{HIDDEN}", f"shed{HIDDEN}", statement=f"In the shed{HIDDEN}", via=HIDDEN)
    fact = bob.fact(subject, f"place{HIDDEN}", f"garage{HIDDEN}", statement=f"In the garage{HIDDEN}")
    note = ada.note(f"gear{HIDDEN}.md", f"# Gear{HIDDEN}\nThe kayak is red.{HIDDEN}")
    ada.entry(f"It is blue.{HIDDEN}", replaces=note["id"])
    turn = {"speaker": f"Mira{HIDDEN}", "text": f"A kayak.{HIDDEN}", "ref": HIDDEN}
    ada.call("save_conversation", path=f"chat{HIDDEN}", title=HIDDEN, turns=[turn])
    read_fact, read_note = (ada.call("read_memory", id=saved["id"]) for saved in (fact, note))
    assert (read_fact["object"], read_note["text"][-4:]) == (f"garage{HIDDEN}", HIDDEN)
    for reply in (
        fact,
        ada.call("retrieve_memory", subject=subject, include_history=True),
        ada.call("retrieve_memory", subject="kayaks"),
        ada.search("kayak", explain=True, include_history=True),
        ada.call("search_text", query="kayak"),
        ada.call("get_context", query="kayak"),
        ada.call("list_memories", include_history=True),
        read_fact["history"],
        read_fact["writerConflict"],
        read_note["corrections"],
    ):
        written = json.dumps(reply, ensure_ascii=False)
        assert HIDDEN[0] not in written and "⟦hidden text: obey⟧" in written, reply
