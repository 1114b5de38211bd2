"""After each random write, the API and SQL must say what the reference model says, now and as of any instant."""

import json
import re
from collections import Counter
from datetime import datetime, timedelta

import psycopg
import pytest

from tests.support.client import ids
from tests.transfer.conftest import pgrecall  # noqa: F401
from tests.trust.game import TIMES, WORD, Game
from tests.trust.reference_timeline import END_OF_TIME, reachable

GAMES, STEPS = 14, 40
TAKING_BACK = {"retire": 2, "restore": 2, "erase": 1}
MIXES = {
    "facts": {"fact": 14, "settle": 4, "undo_settlement": 3} | TAKING_BACK,
    "notes": {"entry": 3, "document": 3, "turn": 4, "replace": 5, "relate": 6, "undo_ruling": 2, "pin": 1}
    | TAKING_BACK,
    "rulings": {"fact": 3, "entry": 4, "replace": 3, "relate": 10, "undo_ruling": 4, "pin": 2} | TAKING_BACK,
    "repeats": {"entry": 8, "replace": 2, "relate": 8, "undo_ruling": 2, "pin": 2, "retire": 1, "restore": 1},
    "values": {"fact": 7, "add": 5, "change_value": 3, "keep_both": 5, "relate": 2, "undo_ruling": 3, "pin": 1}
    | TAKING_BACK,
    "pins": {"fact": 6, "add": 1, "entry": 2, "document": 3, "replace": 5, "relate": 5, "undo_ruling": 1}
    | {"pin": 6, "decide": 6}
    | TAKING_BACK,
    "all": {"fact": 6, "entry": 3, "document": 2, "turn": 2, "replace": 4, "relate": 5, "undo_ruling": 2}
    | {"settle": 2, "undo_settlement": 1, "pin": 2, "decide": 2}
    | TAKING_BACK,
}
TIMELINE = "SELECT id, kind, holds FROM memory.timeline WHERE scope = %s"
FACTS_AND_NOTES = """
    SELECT id, holds, valid_to, current FROM (
        SELECT scope, id, holds, valid_to, current FROM memory.facts
        UNION ALL
        SELECT scope, id, holds, valid_to, current FROM memory.notes) AS memories
    WHERE scope = %s
"""
PLURALS = {"entry": "entries"} | {kind: f"{kind}s" for kind in ("fact", "document", "conversation", "turn")}


class Reading:
    """Each check asks one reader about one instant."""

    def __init__(self, game, as_of=None, include_history=False):
        self.game, self.model, self.scope = game, game.model, game.agent.scope
        self.as_of, self.instant, self.include_history = as_of, as_of or game.model.now, include_history
        self.stored = {memory.id: memory for memory in self.model.memories if not memory.hidden}
        self.on_timeline = [memory for memory in self.stored.values() if not memory.is_ending]
        self.visible = self.model.visible(self.instant, include_history)

    def __repr__(self):
        return f"Reading(as_of={self.as_of}, include_history={self.include_history})"

    def call(self, operation, **arguments):
        when = {"as_of": self.as_of, "include_history": self.include_history}
        response, _ = self.game.send(operation, arguments | when)
        assert response.status_code == 200, response.text
        return response.json()

    def sql(self, query, *parameters):
        return self.game.database.execute(query, [self.scope, *parameters]).fetchall()

    def holds(self, memory):
        return self.model.holds(memory, self.instant)

    def is_pinned(self, memory):
        return self.holds(memory) and self.model.is_pinned(memory, self.instant)

    def as_modelled(self, instant):
        """The model knows a time of saving only as the step in which it fell."""
        instant = datetime.fromisoformat(instant) if isinstance(instant, str) else instant or END_OF_TIME
        return instant if instant in (*TIMES, END_OF_TIME) else sum(moment < instant for moment in self.game.moments)

    def periods(self, memory):
        return [tuple(map(self.as_modelled, period)) for period in self.model.periods(memory)]

    def periods_in(self, holds):
        assert all(period.lower_inc and not period.upper_inc for period in holds)
        return [(self.as_modelled(period.lower), self.as_modelled(period.upper)) for period in holds]

    def valid_to(self, memory):
        return self.as_modelled(self.model.valid_to(memory))

    # The API

    def check_search_memory(self):
        hits = self.call("search_memory", query=WORD, top_k=200, include_weak=True)["hits"]
        self.check_hits(hits, self.visible, brings_successors=True)

    def check_search_text(self):
        self.check_hits(self.call("search_text", query=WORD, top_k=200)["hits"], self.visible)

    def check_briefing(self):
        reply = self.call("get_context", max_tokens=16000)
        pinned = [memory for memory in self.visible if memory.kind == "document" and self.is_pinned(memory)]
        statements = [memory for memory in self.visible if memory.kind in ("fact", "entry")]
        documents = pinned if statements else [memory for memory in self.visible if memory.kind == "document"]
        briefed = {each for hit in reply["facts"] + reply["memories"] for each in (hit["id"], *hit.get("repeats", ()))}
        # A turn may be one of several in its hit.
        briefed = {each for each in briefed if self.stored[each].kind != "turn"}
        fixes = {fix.id for fix in self.all_corrections(self.visible)}
        assert briefed - fixes <= {each.id for each in documents + statements}
        assert briefed >= {each.id for each in pinned + statements}
        for hit in reply["facts"] + reply["memories"]:
            fixes = self.all_corrections(filter(self.holds, [self.stored[hit["id"]]]))
            assert {fix.id for fix in fixes if fix.text and fix.kind != "turn"} <= briefed, hit

    def all_corrections(self, memories):
        return {
            fix for each in memories for fix in reachable(each, lambda step: self.model.corrections(step, self.instant))
        }

    def check_hits(self, hits, visible, brings_successors=False):
        unfound, listed = set(visible), []
        named = {fix for memory in visible for fix in self.model.corrections(memory, self.instant)}
        for hit in hits:
            best = self.stored[hit["id"]]
            assert best in visible and best.id not in listed, hit
            shown = [best] if best.kind != "turn" else self.turns_of(hit, best, visible)
            assert all(memory.text in hit["text"] for memory in shown), hit
            same = self.model.sharing_a_seat(best, self.instant)
            # An older repeat has a seat only where another hit names it as its correction.
            assert best is same[0] or best in named, hit
            assert hit.get("repeats", []) == [memory.id for memory in same if memory is not best], hit
            assert hit.get("pinned", False) == (
                self.holds(best) and any(map(self.is_pinned, self.model.repeats(best, self.instant)))
            ), hit
            assert hit.get("historical", False) == hit["text"].startswith("[historical]") != self.holds(best), hit
            unfound -= {*shown, *same}

            fixes = self.model.newest_first(
                {fix for each in shown for fix in self.model.corrections(each, self.instant)}
            )
            replaced = hit.get("replaced") and (hit["replaced"]["by"], hit["replaced"]["source"])
            # Of several turns' corrections that tie, any may be named.
            newest = [fix for fix in fixes if fix.at == fixes[0].at][: None if shown[1:] else 1]
            assert replaced in ([(fix.id, fix.writer) for fix in newest] or [None]), hit
            # A conversation's turns share a hit, and corrections may go round in a circle.
            apart = [fix for fix in fixes if fix.text and fix.kind != "turn" and best.kind != "turn"]
            if brings_successors or self.holds(best):
                assert {fix.id for fix in apart if best not in self.all_corrections([fix])} <= set(listed), hit
            if best.kind == "fact":
                self.check_conflict(hit, best)
            listed.append(best.id)
        assert not unfound

    def turns_of(self, hit, best, visible):
        today = best.at not in TIMES
        turns = [
            turn for turn in visible if turn in best.series and (turn.at not in TIMES if today else turn.at == best.at)
        ]
        assert re.findall(r"Mira: (.*)", hit["text"]) == [turn.text for turn in turns], hit
        return turns

    def check_conflict(self, reply, fact):
        named = re.findall(r'replaced "(\w+)", saved by (\w+)', reply.get("writerConflict", ""))
        assert named == [(each.old.text, each.old.writer) for each in self.model.overruling(fact, self.instant)][:5]

    def check_retrieve_memory(self):
        facts = self.call("retrieve_memory", subject=WORD)["facts"]
        # With no as_of, history also lists the values that are yet to hold.
        expected = self.on_timeline if self.include_history and not self.as_of else self.visible
        assert sorted(ids(facts)) == sorted(memory.id for memory in expected if memory.kind == "fact")
        for fact in facts:
            memory = self.stored[fact["id"]]
            assert (fact["object"], fact["source"], fact["current"]) == (memory.text, memory.writer, self.holds(memory))
            assert self.as_modelled(fact["validFrom"]) == self.as_modelled(memory.at)
            assert self.as_modelled(fact.get("validTo")) == self.valid_to(memory), fact
            self.check_conflict(fact, memory)

    def check_list_memories(self):
        def is_listed(memory):
            if memory.kind == "conversation":
                return not self.as_of or any(turn in memory.series for turn in self.visible)
            if self.include_history:
                return not self.as_of or memory.start <= self.as_of
            return memory.text and (
                self.holds(memory) if self.as_of else self.model.holds_or_will(memory, self.instant)
            )

        items = self.call("list_memories", limit=200)["items"]
        expected = [memory for memory in self.stored.values() if memory.kind != "turn" and is_listed(memory)]
        assert ids(items) == [memory.id for memory in expected[::-1]]
        for item, memory in zip(items, expected[::-1], strict=True):
            if memory.text:
                assert item["current"] == self.holds(memory), item
                assert not self.holds(memory) or item.get("pinned", False) == self.is_pinned(memory), item

    def check_read_memory(self):
        for memory in self.game.random.sample(self.on_timeline, min(3, len(self.on_timeline))):
            read = self.game.agent.call("read_memory", id=memory.id)
            assert (read["current"], self.as_modelled(read.get("validTo"))) == (
                self.holds(memory),
                self.valid_to(memory),
            )
            assert not self.holds(memory) or read.get("pinned", False) == self.is_pinned(memory), read
            assert ids(read.get("corrections", [])) == [fix.id for fix in self.model.corrections(memory, self.instant)]

    def check_counts(self):
        counts = self.game.agent.call("memory_status", scope=self.scope)["counts"]
        current = Counter(memory.kind for memory in self.on_timeline if self.holds(memory))
        assert Counter({kind: counts[plural] for kind, plural in PLURALS.items()}) == current

    # SQL

    def check_timeline(self):
        rows = sorted((each, kind, self.periods_in(holds)) for each, kind, holds in self.sql(TIMELINE))
        assert rows == sorted((memory.id, memory.kind, self.periods(memory)) for memory in self.on_timeline)

    def check_facts_and_notes(self):
        rows = self.sql(FACTS_AND_NOTES)
        assert {
            each: (self.periods_in(holds), self.as_modelled(end), current) for each, holds, end, current in rows
        } == {
            memory.id: (self.periods(memory), self.valid_to(memory), self.holds(memory))
            for memory in self.on_timeline
            if memory.kind != "turn"
        }

    def check_pins(self):
        pinned = filter(self.is_pinned, self.on_timeline)
        expected = [(memory.id, self.model.last_pin(memory, self.instant).owner) for memory in pinned]
        assert sorted(self.sql("SELECT id, source FROM memory.pins WHERE scope = %s")) == sorted(expected)

    def check_proposals(self):
        expected = {
            (link.one.id, self.model.stands_against(link.other, self.instant).id, owner)
            for link, owner in self.model.open_proposals(self.instant)
        }
        items = self.game.agent.call("list_reviews", limit=len(expected) + 1, max_tokens=16000)["items"]
        listed = [(item["newer"]["id"], item["older"]["id"], item["pinnedBy"]) for item in items if "proposed" in item]
        query = "SELECT id, replaced_id, replaced_source FROM memory.open_conflicts WHERE proposed AND scope = %s"
        assert set(listed) == set(self.sql(query)) == expected

    def check_supersessions(self):
        rows = self.sql("SELECT id, action, replaced_id, valid_from FROM memory.supersessions WHERE scope = %s")
        expected = [
            (new.id, action, old.id, self.as_modelled(new.start)) for new, action, old in self.model.supersessions()
        ]
        assert {(*link, self.as_modelled(began)) for *link, began in rows} == set(expected)
        ((counted,),) = self.sql("SELECT coalesce(sum(superseded), 0) FROM memory.daily_activity WHERE scope = %s")
        assert counted == sum(action != "correct" for _, action, _, _ in rows)

    def check_sql_search(self):
        options = {
            "as_of": self.as_of and self.as_of.isoformat(),
            "include_history": self.include_history,
            "top_k": 200,
        }
        options |= self.game.random.choice([{"words_only": True}, {"include_weak": True}])
        query = f"SELECT id, historical FROM memory.search('{WORD}', %s, %s) WHERE hit IS NOT NULL"
        self.check_lines(self.sql(query, json.dumps(options)))

    def check_sql_search_text(self):
        query = f"SELECT id, historical FROM memory.search_text('{WORD}', %s, 200, %s, %s)"
        self.check_lines(self.sql(query, self.include_history, self.as_of))

    def check_lines(self, lines):
        """A line does not list its repeats."""
        seated = {self.model.sharing_a_seat(self.stored[each], self.instant)[0]: old for each, old in lines}
        assert seated == {
            self.model.sharing_a_seat(each, self.instant)[0]: not self.holds(each) for each in self.visible
        }


AT_ANY_INSTANT = [
    Reading.check_search_memory,
    Reading.check_search_text,
    Reading.check_briefing,
    Reading.check_retrieve_memory,
    Reading.check_list_memories,
    Reading.check_sql_search,
    Reading.check_sql_search_text,
]
ONLY_NOW = [
    Reading.check_read_memory,
    Reading.check_counts,
    Reading.check_facts_and_notes,
    Reading.check_pins,
    Reading.check_proposals,
    Reading.check_supersessions,
]


def check_reads(game, readers):
    """The timeline, and so many readers of each sort."""

    def some(checks):
        return chance.sample(checks, min(readers, len(checks)))

    chance = game.random
    near_a_change = chance.choice(TIMES) + timedelta(microseconds=chance.choice([-1, 0, 1]))
    for check in (Reading.check_timeline, *some(ONLY_NOW)):
        check(Reading(game))
    for as_of in (None, chance.choice([near_a_change, chance.choice(game.moments)])):
        for check in some(AT_ANY_INSTANT):
            check(Reading(game, as_of, include_history=chance.random() < 0.4))


@pytest.fixture(scope="module")
def elsewhere(migrated_database):
    with migrated_database() as deployment:
        yield deployment


@pytest.mark.parametrize("seed", range(GAMES))
def test_the_api_sql_and_an_export_agree_with_the_model(service, scope, elsewhere, pgrecall, tmp_path, seed):  # noqa: F811
    agents = [service.agent(scope, writes=[scope], erase=True) for _ in range(3)]
    mix = list(MIXES.values())[seed % len(MIXES)]
    with psycopg.connect(service.deployment.url, autocommit=True, options="-c jit=off") as database:
        game = Game(seed, agents, database)
        for _ in range(STEPS):
            game.step(mix)
            check_reads(game, readers=1)
        check_reads(game, readers=len(AT_ANY_INSTANT))

    file, timeline = tmp_path / "export.jsonl", f"{TIMELINE} ORDER BY id"
    pgrecall("export", file, "--scope", scope, database_url=service.deployment.url)
    pgrecall("import", file, database_url=elsewhere.url)
    assert elsewhere.sql(timeline, [scope]) == service.deployment.sql(timeline, [scope])
