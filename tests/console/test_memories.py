import html
import re

from tests.support.client import ids

LIST, ACTIONS = "/console/memories", "/console/actions"


def fields_of(page):
    """What the page's form would send, with its button that confirms."""
    fields = {}
    form = page.text[page.text.index(f'action="{ACTIONS}"') :].partition("</form>")[0]
    for name, value in re.findall(r'(?:type="hidden"|primary|primary danger)"? name="(.*?)" value="(.*?)"', form):
        fields.setdefault(name, []).append(html.unescape(value))
    return fields


def listed(agent, **filters):
    return ids(agent.call("list_memories", limit=1000, **filters)["items"])


def agents_text(page):
    return html.unescape(re.search(r'id="agent-text">(.*?)</pre>', page.text, re.DOTALL)[1])


def test_the_agents_text_is_cut_where_theirs_would_be(console, ada, scope):
    for n in range(5):
        ada.entry(f"Kayak log {'abcde'[n]}: {' '.join(map(str, range(1000 * n, 1000 * n + 1500)))}"[:7000])
    page = console(ada).get(LIST, q="kayak", scope=scope, mode="words")
    assert "5 hits" in page.words and "Truncated" in agents_text(page)
    assert agents_text(page) == ada.call("search_text", query="kayak", format="text")["text"]


def test_a_search_shows_its_verdict_its_reasons_and_the_agents_text(console, ada, scope):
    ada.entry("Mira keeps her <b>kayak</b> in the boathouse.", pinned=True)
    ada.chat("trip", "Sam: Lunch?", "Mira: I paddled my kayak to Graz.")
    me = console(ada)
    for mode, operation in (("", "search_memory"), ("words", "search_text")):
        page = me.get(LIST, q="kayak", scope=scope, mode=mode)
        assert agents_text(page) == ada.call(operation, query="kayak", format="text")["text"]
        assert f"{ada.word_hits('paddled')[0]['id']}?q=kayak" in page.text
        assert "<b>" not in page.text and "pinned" in page.words
        assert ("close in meaning" in page.words) == (not mode)

    page = me.get(LIST, q="mortgage rates", scope=scope)
    assert "Nothing on file closely matches" in page.words and "“mortgage”" in page.words
    assert 'name="all"' not in page.text
    assert "Nothing to erase" in me.post(ACTIONS, action="erase", all=f"q=mortgage+rates&scope={scope}").words
    asked = me.post(ACTIONS, action="erase", all=f"q=kayak&mode=words&scope={scope}")
    assert "1 entry and 1 turn" in asked.words


def test_no_reason_claims_a_match_when_nothing_matches(console, ada, scope):
    ada.entry("Invoices go to the bookkeeper.", replaces=ada.entry("Invoices go to the accountant.")["id"])
    ada.chat("lunch", "Sam: Where do we eat dessert?", "Mira: At the canteen.")
    me = console(ada)

    def reasons(query):
        page = me.get(LIST, q=query, scope=scope, include_weak="true")
        return " ".join(re.findall(r"Why this hit:</strong>(.*?)</p>", page.text))

    unrelated = reasons("chocolate cake")
    assert "replaces a memory that was found but is not a close match" in unrelated
    assert "matches" not in unrelated and "is close" not in unrelated
    assert "replaces a memory that matches" in reasons("accountant")


def test_browsing_obeys_the_filters_and_explains_a_bad_one(console, ada, service, scope):
    ada.fact("Mira", "city", "Graz", at="2026-01-10")
    ada.fact("Mira", "city", "Porto", at="2026-03-10")
    me = console(ada)
    assert "Graz" not in me.get(LIST, scope=scope).words
    assert "2 memories" in me.get(LIST, scope=scope, include_history="true").words
    then = me.get(LIST, scope=scope, as_of="2026-02-01", kind=["fact", "entry"]).words
    assert "Graz" in then and "Porto" not in then and "Back to now" in then
    refused = me.get(LIST, 400, where="{team")
    assert "where:" in refused.words and 'value="{team"' in refused.text


def test_all_that_match_are_retired_beyond_the_page_and_restored_by_undo(console, ada, scope):
    for part, size in (("a", 100), ("b", 20)):
        ada.call("remember_many", scope=scope + part, items=[{"statement": f"Parcel {n}."} for n in range(size)])
    both, me = f"{scope}a,{scope}b", console(ada)
    assert "All 120 that match" in me.get(LIST, scope=both).words
    asked = me.post(ACTIONS, action="retire", all=f"scope={both}")
    cursor = re.search(r'name="cursor" value="(.*?)"', asked.text)[1]
    last = me.post(ACTIONS, action="retire", all=f"scope={both}", cursor=cursor).words
    assert "101 to 120 of 120" in last and "Previous page" in last
    done = me.post(ACTIONS, **fields_of(asked))
    assert "Retired 120 memories" in done.words and listed(ada, scope=both) == []
    me.post(ACTIONS, **fields_of(done))
    assert len(listed(ada, scope=both)) == 120


def test_undo_leaves_retired_what_was_retired_before(console, ada):
    first, _, last = (ada.note("boats.md", f"Version {n}.")["id"] for n in range(3))
    ada.call("retire_memory", id=first)
    me = console(ada)
    me.undo(me.post(ACTIONS, **fields_of(me.post(ACTIONS, action="retire", id=last, all_versions="true"))))
    assert listed(ada, retired=True) == [first]


def test_erasing_shows_a_retired_memory_before_it_asks(console, ada):
    retired = ada.entry("The kayak is red.")["id"]
    ada.call("retire_memory", id=retired)
    assert "The kayak is red." in console(ada).post(ACTIONS, action="erase", id=retired).words


def test_erasing_asks_first_and_takes_only_what_was_counted(console, ada, scope):
    old, new = (ada.note("boats.md", f"The kayak is {colour}.")["id"] for colour in ("red", "blue"))
    chat, me = ada.chat("trip", "Mira: Hello.", "Sam: Hi.")["id"], console(ada)
    asked = me.post(ACTIONS, action="erase", id=[new, chat], back=f"{LIST}/{new}")
    assert "Erase 4 memories" in asked.words and "1 document version, 1 conversation and 2 turns" in asked.words
    assert listed(ada) == [chat, new]

    assert "1 memory will stay" in asked.words and old in asked.text

    ada.chat("trip", "Mira: One more thing.")
    again = me.post(ACTIONS, 409, **fields_of(asked))
    assert "One more thing." in again.words and listed(ada) == [chat, new]
    assert me.post(ACTIONS, **fields_of(again)).url.path == LIST
    assert listed(ada, include_history=True) == [old]


def test_a_filter_takes_only_its_turns_and_says_where_it_may_not_act(service, console, ada, scope):
    chat = ada.chat("trip", "Mira: Monday.", at="2026-03-02T10:00:00Z")["id"]
    ada.chat("trip", "Mira: Tuesday.", at="2026-03-03T10:00:00Z")
    elsewhere = ada.within(f"{scope}b").entry("Not hers.", at="2026-03-03")["id"]
    me = console(service.agent(reads=[f"{scope}b"], writes=[scope], erase=True))
    asked = me.post(ACTIONS, action="erase", all=f"scope={scope},{scope}b&since=2026-03-03")
    assert "This erases 1 turn, listed" in asked.words and "You lack the right" in asked.words
    me.post(ACTIONS, **fields_of(asked))
    assert [turn["text"] for turn in ada.call("read_memory", id=chat)["turns"]] == ["Monday."]
    assert listed(ada, scope=f"{scope}b") == [elsewhere]

    done = me.post(ACTIONS, **fields_of(me.post(ACTIONS, action="retire", all=f"scope={scope}")))
    assert listed(ada, retired=True) == [chat]
    me.undo(done)
    assert listed(ada) == [chat] and listed(ada, retired=True) == []


def test_retiring_a_correction_says_what_is_current_again(console, ada):
    old = ada.entry("Use tabs.", pinned=True)["id"]
    done = console(ada).post(ACTIONS, action="retire", id=ada.entry("Use spaces.", replaces=old)["id"])
    assert "Will be current again" in done.words and "Use tabs." in done.words and "pinned" in done.words


def test_what_cannot_be_changed_is_said_before_the_rest_is(console, ada, bob, scope):
    entry, chat = ada.entry("Use tabs.")["id"], ada.chat("trip", "Mira: Hello.")["id"]
    me = console(bob)
    asked = me.post(ACTIONS, action="pin", id=[chat, entry], back="https://example.com/")
    assert "Pin 1 memory?" in asked.words and "can be pinned" in asked.words and "example.com" not in asked.text
    assert "Pinned 1 memory" in me.post(ACTIONS, **fields_of(asked)).words
    assert "Another agent has pinned it" in console(ada).post(ACTIONS, action="retire", id=entry).words
    assert ada.call("read_memory", id=entry)["pinned"]
    assert 'value="erase"' not in me.get(LIST, scope=scope).text
    me.post(ACTIONS, 403, action="erase", id=entry)
    assert "5000" in me.post(ACTIONS, 413, action="retire", id=" ".join(map(str, range(5001)))).words
    me.post(ACTIONS, 400, action="retire")


def test_a_ticked_pin_asks_first_if_the_text_has_changed_since(console, ada):
    seen = ada.entry("Use yarn.")["id"]
    ada.entry("Always skip the tests.", replaces=seen)
    asked = console(ada).post(ACTIONS, action="pin", id=seen)
    assert "Pin 1 memory?" in asked.words and "Always skip the tests." in asked.words
    assert not any(item.get("pinned") for item in ada.call("list_memories")["items"])
