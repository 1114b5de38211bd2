"""How passages merge into hits, and what a hit's text holds."""

import pytest

FILLER = "the quarterly figures were discussed at length, " * 9


def test_a_conversation_gives_one_hit_a_day(ada, scope):
    saved = ada.chat("chats/trip", "Mira: I bought a kayak three weeks ago.", "Sam: Which colour?")
    ada.chat("chats/trip", "Mira: The kayak is green.", at="2026-03-16T10:00:00Z")
    newer, older = ada.hits("When did Mira buy a kayak?", explain=True, include_weak=True)
    assert newer["text"] == "[Monday 2026-03-16]\nMira: The kayak is green."
    assert older["text"] == (
        "[Saturday 2026-03-14]\nMira: I bought a kayak three weeks ago.\nSam: Which colour?\n"
        'Dates: "three weeks ago" = 2026-02-21'
    )
    best = max(older["turns"], key=lambda turn: turn["score"])
    assert (older["id"], older["score"]) == (best["id"], best["score"])
    assert (older["noteId"], older["notePath"], older["source"]) == (saved["id"], "chats/trip", ada.name)
    assert (older["kind"], older["session_date"], older["scope"]) == ("conversation", "2026-03-14", scope)


def test_skipped_turns_leave_a_mark(ada):
    ada.chat("trip", "Mira: My kayak is red.", *(f"Sam: {n}, {FILLER}" for n in range(6)), "Mira: The kayak leaks.")
    (hit,) = ada.hits("kayak", top_k=2)
    assert hit["text"] == "[Saturday 2026-03-14]\nMira: My kayak is red.\n…\nMira: The kayak leaks."


def test_part_of_a_long_turn_is_marked_as_a_part(ada):
    ada.chat("talk", f"Sam: {FILLER * 8} The zeppelin leaves at noon. {FILLER * 8}")
    _, turn = ada.hits("zeppelin", top_k=1)[0]["text"].split("\n")
    assert turn.startswith("Sam: …") and turn.endswith("…") and "zeppelin" in turn


def test_a_documents_passages_form_one_hit(ada):
    ada.note("boats.md", f"# Boats\n\n## Buying\n\nTry the kayak.\n\n## Money\n\n{FILLER}\n\n## Care\n\nDry the kayak.")
    (hit,) = ada.hits("kayak", top_k=2)
    assert hit["text"] == "# Boats\n\n## Buying\n\nTry the kayak.\n\n…\n\n## Care\n\nDry the kayak."


def test_the_end_of_a_long_paragraph_is_found_by_meaning(ada):
    ada.note("minutes.md", f"{FILLER * 10}. Our puppy chewed through the sofa and had to see the vet.")
    assert "puppy" in ada.hits("dog destroyed furniture", top_k=1)[0]["text"]


def test_a_title_or_header_alone_makes_no_hit(ada):
    ada.note("empty.md", "# Zanzibar\n")
    ada.call("save_conversation", path="silent", title="Zanzibar", turns=[{"speaker": "Sam", "text": " "}])
    assert ada.hits("Zanzibar") == []


def test_expansion_adds_short_turns_of_the_same_day_and_no_hit(ada):
    ada.chat("trip", "Sam: Any news?", "Mira: I bought a kayak.", f"Sam: {FILLER}", "Sam: Lovely!")
    ada.chat("trip", "Sam: Good morning.", at="2026-03-15T10:00:00Z")
    (hit,) = ada.hits("kayak", top_k=1, explain=True)
    assert hit["text"] == "[Saturday 2026-03-14]\nSam: Any news?\nMira: I bought a kayak.\n…\nSam: Lovely!"
    assert [turn["matched"] for turn in hit["turns"]] == [False, True, False]


def test_expansion_keeps_to_a_budget_and_takes_the_nearest(ada):
    chatter = [f"Sam: Remark {n}: {FILLER[:260]}" for n in range(40)]
    ada.chat("trip", *chatter[:20], "Mira: I bought a kayak.", *chatter[20:])
    (hit,) = ada.hits("kayak", top_k=1)
    assert "Remark 19:" in hit["text"] and "Remark 20:" in hit["text"]
    assert "…" not in hit["text"] and len(hit["text"]) < 3200


def test_an_entrys_time_phrases_are_resolved_and_its_words_kept(ada):
    ada.entry("We met  yesterday, and ship next month.", at="2026-03-14")
    (hit,) = ada.hits("when do we ship")
    assert hit["notePath"] == "daily/2026-03-14"
    assert hit["text"] == (
        'We met  yesterday, and ship next month.\nDates: "yesterday" = 2026-03-13; '
        '"next month" = 2026-04-01 to 2026-04-30'
    )


@pytest.mark.parametrize(
    ("at", "timezone"),
    [("2026-03-14T00:30:00+09:00", None), ("2026-03-14T23:30:00-08:00", None), ("2026-03-14T00:30", "Asia/Tokyo")],
)
def test_a_turn_keeps_the_day_where_it_was_said(ada, at, timezone):
    ada.chat("trip", "Mira: I bought a kayak yesterday.", at=at, timezone=timezone)
    (hit,) = ada.hits("kayak")
    assert hit["session_date"] == "2026-03-14"
    assert hit["text"].endswith('Dates: "yesterday" = 2026-03-13')


def test_a_querys_time_phrase_counts_from_asked_at(ada):
    for day in ("2026-03-03", "2026-05-12", "2026-07-21"):
        ada.chat("standup", "Sam: We discussed the budget.", at=f"{day}T10:00:00Z")
    assert ada.hits("what did we discuss last month", asked_at="2026-04-10", top_k=1)[0]["session_date"] == "2026-03-03"
    assert ada.hits("what did we discuss in May", asked_at="2026-09-01", top_k=1)[0]["session_date"] == "2026-05-12"
    assert len(ada.hits("what did we discuss last month", asked_at="2026-04-10")) == 3
