"""However long a chain of updates or repeats is, it takes one seat and crowds nothing out."""

import re

import pytest

from tests.currency.reading import briefed, by_id
from tests.history.chains import LONG, REPEATS, SHAPES, TOPIC, build, wording
from tests.support.client import ids

WHEN = ("now", "as_of")


def head_and_time(chain, when):
    return (chain.ids[-1], {}) if when == "now" else (chain.then, {"as_of": chain.as_of})


@pytest.mark.parametrize("when", WHEN)
@pytest.mark.parametrize("shape", SHAPES)
def test_search_memory_finds_the_chain_once_and_all_that_is_beside_it(chain_of, shape, when):
    chain = chain_of(shape)
    head, time = head_and_time(chain, when)
    for hits in (chain.client.hits(TOPIC, top_k=5, **time), briefed(chain.client, query=TOPIC, **time)):
        assert sorted(ids(hits)) == sorted([head, chain.other, chain.reworded])


@pytest.mark.parametrize("when", WHEN)
@pytest.mark.parametrize("shape", SHAPES)
def test_so_do_search_text_and_a_briefing_with_no_query(chain_of, shape, when):
    chain = chain_of(shape)
    head, time = head_and_time(chain, when)
    assert sorted(ids(chain.client.word_hits(TOPIC, top_k=2, **time))) == sorted([head, chain.other])
    assert sorted(ids(briefed(chain.client, **time))) == sorted([head, chain.other, chain.reworded])


@pytest.mark.parametrize("shape", SHAPES)
def test_so_does_the_hook(chain_of, shape):
    chain = chain_of(shape)
    for query in (None, f"Tell me about the {TOPIC}"):
        text = chain.client.call("recall_unasked", query=query)["text"]
        recalled = re.findall(r"^[0-9a-f]{8}", text, re.MULTILINE)
        assert sorted(recalled) == sorted(each[:8] for each in (chain.ids[-1], chain.other, chain.reworded)), text


@pytest.mark.parametrize("when", WHEN)
@pytest.mark.parametrize("shape", ["rewordings", "replaces rulings", "repeats rulings"])
def test_a_word_of_the_first_wording_alone_finds_the_last(chain_of, shape, when):
    chain = chain_of(shape)
    head, time = head_and_time(chain, when)
    assert ids(chain.client.hits("Zebulon", top_k=1, **time)) == [head]
    assert ids(chain.client.word_hits("Zebulon", **time)) == ([head] if shape in REPEATS else [])


@pytest.mark.parametrize("shape", SHAPES)
def test_a_word_of_a_short_chains_old_wording_finds_its_new_one(chain_of, shape):
    chain = chain_of(shape)
    assert ids(chain.client.hits("Quillon", top_k=1)) == [chain.reworded]


@pytest.mark.parametrize("shape", ["rewordings", "replaces rulings"])
def test_every_link_names_the_last_as_its_correction(chain_of, shape):
    chain = chain_of(shape)
    (first,) = chain.client.word_hits("Zebulon", include_history=True)
    assert (first["id"], first["historical"], first["replaced"]["by"]) == (chain.ids[0], True, chain.ids[-1])
    for each in (chain.ids[0], chain.ids[LONG // 2]):
        assert ids(chain.client.call("read_memory", id=each)["corrections"]) == chain.ids[-1:]


@pytest.mark.parametrize("when", WHEN)
@pytest.mark.parametrize("shape", REPEATS)
def test_a_hit_lists_its_twenty_newest_repeats(chain_of, shape, when):
    chain = chain_of(shape)
    head, time = head_and_time(chain, when)
    newest = chain.ids[: chain.ids.index(head)][::-1][:20]
    client = chain.client
    for hits in (client.hits(TOPIC, **time), client.word_hits(TOPIC, **time), briefed(client, **time)):
        assert by_id(hits)[head]["repeats"] == newest


@pytest.mark.parametrize("shape", REPEATS)
def test_the_hook_gives_one_short_line_for_many_repeats_even_if_the_first_is_pinned(service, shape):
    chain = build(service, shape, 45)
    for pinned in (False, True):
        chain.client.call("pin_memory", id=chain.ids[0], pinned=pinned)
        for query in (None, wording(44)):
            text = chain.client.call("recall_unasked", query=query)["text"]
            (line,) = [line for line in text.splitlines() if "is checked by" in line]
            assert line.startswith(chain.ids[-1][:8]) and ("pinned" in line) == pinned and len(line) < 250, text


@pytest.mark.parametrize("days", [2, 21, 22, 60])
def test_a_sentence_said_daily_is_one_hit_as_of_any_day(chain_of, days):
    chain = chain_of("identical repeats")
    client, as_of = chain.client, chain.client.call("read_memory", id=chain.ids[days - 1])["at"]
    for hits in (
        client.hits("Zebulon", as_of=as_of),
        client.word_hits("Zebulon", as_of=as_of),
        briefed(client, as_of=as_of),
        briefed(client, query="Zebulon", as_of=as_of),
    ):
        said = [(hit["id"], hit["repeats"]) for hit in hits if "Zebulon" in hit["text"]]
        assert said == [(chain.ids[days - 1], chain.ids[: days - 1][::-1][:20])]


def test_a_days_rewordings_leave_room_for_what_else_was_said_that_day(ada):
    note = ada.entry("Bought rope.", at="2026-03-04")["id"]
    latest = None
    for number in range(60):
        latest = ada.entry(f"What happened: step {number}.", at="2026-03-04", replaces=latest)["id"]
    hits = ada.hits("What happened on 4 March 2026?", include_weak=True)
    assert sorted(ids(hits)) == sorted([note, latest])
