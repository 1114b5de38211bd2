"""The published views agree with each other and with the API."""

from tests.currency.reading import briefed, lives, published, relate
from tests.support.roles import as_role, new_role

SUPERSEDED = """
    SELECT (SELECT count(*) FROM memory.supersessions WHERE scope = this AND action <> 'correct'),
           (SELECT sum(superseded) FROM memory.daily_activity WHERE scope = this)
    FROM (SELECT %s::text AS this) AS given
"""


def test_daily_activity_counts_every_supersession_on_the_day_when_it_was_saved(service, ada):
    for city, at in [("Porto", "2026-02-01"), ("Oslo", "2026-01-01"), ("Riga", "2026-03-01")]:
        ada.fact("Mira", "city", city, at=at)
    ada.call("remember", subject="Mira", predicate="city", ended=True)
    ada.entry("Tea at five.", replaces=ada.entry("Tea at four.")["id"])
    ada.note("home.md", "First.")
    ada.entry("It is the third.", replaces=ada.note("home.md", "Second.")["id"])
    both = lives(ada, "entry", "Rome", replaces=[lives(ada, "fact", "Lyon"), lives(ada, "entry", "Graz")])
    ruled = lives(ada, "fact", "Bern")
    relate(ada, ruled, "replaces", both)
    assert published(service, ada, SUPERSEDED) == [(8, 8)]
    misdated = "SELECT day FROM memory.daily_activity WHERE scope = %s AND day < current_date - 2"
    assert published(service, ada, misdated) == []
    ada.call("undo_review", id=ruled, other=both)
    assert published(service, ada, SUPERSEDED) == [(7, 7)]
    ada.call("retire_memory", id=both)
    assert published(service, ada, SUPERSEDED) == [(5, 5)]


def test_pins_lists_what_leads_the_briefing(service, ada):
    def pinned():
        listed = {each for (each,) in published(service, ada, "SELECT id FROM memory.pins WHERE scope = %s")}
        assert listed == {hit["id"] for hit in briefed(ada) if hit.get("pinned")}
        return listed

    value = ada.fact("Mira", "city", "Oslo", pinned=True)["id"]
    lives(ada, "entry", "Rome", at="2026-01-01", expires_at="2026-02-01", pinned=True)
    assert pinned() == {value}
    ada.call("remember", subject="Mira", predicate="city", ended=True)
    assert pinned() == set()
    again = ada.fact("Mira", "city", "Porto")["id"]
    assert pinned() == {again}


def test_the_timeline_has_a_row_for_each_memory_that_an_analyst_may_read(service, ada, scope):
    rows = {ada.fact("Mira", "city", "Oslo")["id"]: "fact", ada.entry("Tea at four.")["id"]: "entry"}
    rows |= {ada.note("home.md", text)["id"]: "document" for text in ("First.", "Second.")}
    conversation = ada.chat("chat", "Mira: Hello.")["id"]
    rows |= {conversation: "conversation", ada.call("read_memory", id=conversation)["turns"][0]["id"]: "turn"}
    ada.call("remember", subject="Mira", predicate="city", ended=True)
    ada.call("retire_memory", id=ada.chat("other chat", "Sam: Hello.")["id"])
    ada.call("erase_memory", id=ada.entry("Coffee at ten.")["id"])
    ada.within(f"{scope}-other").entry("Milk at noon.")
    with new_role(service.deployment) as role:
        service.deployment.sql("SELECT memory_private.add_analyst(%s, %s)", [role, service.agent(reads=[scope]).name])
        assert dict(as_role(service.deployment, role).sql("SELECT id, kind FROM memory.timeline")) == rows
