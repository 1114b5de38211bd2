"""Three agents play random writes, and every reply must be what the reference model predicts."""

import random
import re
from datetime import UTC, datetime, timedelta

import psycopg
import pytest

from tests.trust.reference_model import ReferenceModel, Refused, by_time

GAMES, STEPS = 6, 40
# Few, so that times tie and writes meet. The last is yet to come.
TIMES = [datetime(year, 3, 1, tzinfo=UTC) for year in (2019, 2020, 2021, 2022, 2999)]
# Every text holds this word, so one search finds all that is visible.
WORD = "kayak"
MIXES = {
    "facts": {"fact": 14, "retire": 3, "restore": 2, "erase": 1},
    "notes": {"entry": 2, "document": 3, "turn": 4, "correct": 7, "retire": 3, "restore": 2, "erase": 1},
    "all": {"fact": 5, "entry": 2, "document": 2, "turn": 2, "correct": 4, "retire": 3, "restore": 2, "erase": 2},
}


class Game:
    def __init__(self, seed, agents, clock):
        self.random, self.agents, self.clock = random.Random(seed), agents, clock
        self.model = ReferenceModel(clock())
        self.moments = []

    def step(self, mix):
        self.agent, self.model.now = self.random.choice(self.agents), self.clock()
        (move,) = self.random.choices(list(mix), mix.values()) if self.model.memories else list(mix)[:1]
        getattr(self, move)()
        self.model.now = self.clock()
        self.moments.append(self.model.now)

    def fact(self):
        predicate = self.random.choice(["colour", "colour", "berth"])
        value, at = self.random.choice(["red", "green", "blue", "white", None]), self.some_time()
        spelled = self.random.choice([predicate, predicate.upper()])
        arguments = {"subject": WORD, "predicate": spelled, "object": value, "ended": not value, "at": at}
        self.write("remember", arguments, self.model.save_fact, self.agent.name, predicate, value, at)

    def entry(self):
        at = self.some_time()
        words = self.words_said(at)
        self.write("remember", {"statement": words, "at": at}, self.model.save_entry, self.agent.name, words, at)

    def correct(self):
        """Not of an entry that may have repeats: that makes rulings, which tests/currency models."""
        target = self.some_memory(
            lambda memory: memory.kind != "fact" and (memory.kind, memory.text) != ("entry", f"{WORD} refrain")
        )
        at, words = self.some_time(), self.new_words()
        arguments = {"statement": words, "at": at, "replaces": target.id}
        self.write("remember", arguments, self.model.correct, self.agent.name, target, words, at)

    def document(self):
        path, dated = self.random.choice([("undated.md", None), ("2020-03-01.md", TIMES[1])])
        markdown = f"{WORD} draft{self.random.randrange(3)}"
        arguments = {"path": path, "markdown": markdown}
        self.write("save_note", arguments, self.model.save_document, self.agent.name, path, markdown, dated)

    def turn(self):
        path, at = self.random.choice(["chats/a", "chats/b"]), self.random.choice([None, None, None, *TIMES[:-1]])
        words = self.words_said(at)
        arguments = {"path": path, "turns": [{"speaker": "Mira", "text": words, "at": at and at.isoformat()}]}
        self.write("save_conversation", arguments, self.model.save_turn, self.agent.name, path, words, at)
        if (newest := self.model.memories[-1]).id is None:
            newest.id = self.agent.call("read_memory", path=path)["turns"][-1]["id"]

    def retire(self):
        self.take_back("retire_memory", self.some_memory(lambda memory: True), self.model.set_retired, True)

    def restore(self):
        self.take_back("restore_memory", self.some_memory(lambda memory: memory.retired), self.model.set_retired, False)

    def erase(self):
        self.take_back("erase_memory", self.some_memory(lambda memory: True), self.model.erase)

    def take_back(self, operation, target, predict, *rest):
        all_versions = self.random.random() < 0.25
        self.write(operation, {"id": target.id, "all_versions": all_versions}, predict, target, all_versions, *rest)

    def some_time(self):
        return self.random.choice([None, None, None, *TIMES])

    def some_memory(self, suits):
        """Mostly one that suits the move, and now and then one that must be refused."""
        suitable = [memory for memory in self.model.memories if suits(memory) and not memory.erased]
        return self.random.choice(suitable if suitable and self.random.random() < 0.9 else self.model.memories)

    def new_words(self):
        return f"{WORD} remark{len(self.moments)}"

    def words_said(self, at):
        """Only dated words repeat, or a game played across midnight would differ."""
        return f"{WORD} refrain" if at and self.random.random() < 0.5 else self.new_words()

    def send(self, operation, arguments):
        sent = {name: value.isoformat() if isinstance(value, datetime) else value for name, value in arguments.items()}
        response = self.agent.send(operation, **sent)
        # pytest shows this story when a game fails.
        print(self.agent.name, operation, sent, "" if "as_of" in sent else response.text)
        return response

    def write(self, operation, arguments, predict, *given):
        response = self.send(operation, arguments)
        reply = response.json()
        try:
            memory, outcome = predict(*given)
        except Refused as refusal:
            current_id = refusal.current and refusal.current.id
            assert (response.status_code, reply.get("currentId")) == (refusal.status, current_id)
            return
        assert (response.status_code, {key: reply.get(key) for key in outcome}) == (200, outcome)
        if memory and memory.id is None:
            assert reply["id"] not in [known.id for known in self.model.memories]
            memory.id = reply["id"]
        assert reply.get("id") == (memory and memory.id)

    def check_reads(self):
        near_a_change = self.random.choice(TIMES) + timedelta(microseconds=self.random.choice([-1, 0, 1]))
        for as_of in (None, self.random.choice([near_a_change, self.random.choice(self.moments)])):
            when = {"as_of": as_of, "include_history": self.random.random() < 0.5}
            self.check_facts(**when)
            self.check_hits(self.random.choice(["search_memory", "search_text"]), **when)

    def check_facts(self, as_of, include_history):
        when = {"as_of": as_of, "include_history": include_history}
        facts = self.send("retrieve_memory", {"subject": WORD, **when}).json()["facts"]
        # With no as_of, history also lists the values that are yet to hold.
        visible = self.model.visible(as_of or (TIMES[-1] if include_history else None), include_history)
        expected = {memory.id: memory for memory in visible if memory.kind == "fact"}
        assert sorted(fact["id"] for fact in facts) == sorted(expected)
        for fact in facts:
            memory = expected[fact["id"]]
            assert (fact["object"], fact["source"]) == (memory.text, memory.writer)
            assert fact["current"] == self.model.is_current(memory, as_of)
            assert self.as_modelled(fact["validFrom"]) == self.as_modelled(memory.at)
            assert self.as_modelled(fact.get("validTo")) == self.as_modelled(self.model.valid_to(memory))
            self.check_conflict(fact, memory, as_of)

    def as_modelled(self, instant):
        """The model knows a time of saving only as the step in which it fell."""
        instant = datetime.fromisoformat(instant) if isinstance(instant, str) else instant
        return instant if instant in (None, *TIMES) else sum(moment < instant for moment in self.moments)

    def check_hits(self, operation, as_of, include_history):
        when = {"as_of": as_of, "include_history": include_history}
        hits = self.send(operation, {"query": WORD, "top_k": 200, **when}).json()["hits"]
        unfound = {memory.id: memory for memory in self.model.visible(as_of, include_history)}
        listed = []
        for hit in hits:
            assert hit["id"] in unfound, hit
            best = unfound[hit["id"]]
            shown = [best] if best.kind != "turn" else self.turns_of(hit, best, list(unfound.values()))
            for memory in shown:
                assert unfound.pop(memory.id).text in hit["text"]
            for repeat in hit.get("repeats", ()):
                assert unfound.pop(repeat).text == best.text, hit
            historical = not self.model.is_current(best, as_of)
            assert hit.get("historical", False) == hit["text"].startswith("[historical]") == historical, hit

            fixes = [fix for memory in shown for fix in self.model.corrections(memory, as_of)]
            newest = by_time(sorted(fixes, key=self.model.memories.index))[-1] if fixes else None
            replaced = hit.get("replaced") and (hit["replaced"]["by"], hit["replaced"]["source"])
            assert replaced == (newest and (newest.id, newest.writer)), hit
            if operation == "search_memory":
                assert {fix.id for fix in fixes} <= set(listed), hit
            if best.kind == "fact":
                self.check_conflict(hit, best, as_of)
            listed.append(hit["id"])
        assert not unfound

    def turns_of(self, hit, best, candidates):
        said = re.findall(r"Mira: (.*)", hit["text"])
        today = best.at not in TIMES
        turns = [turn for turn in candidates if turn in best.series and (turn.at == best.at or today)]
        turns = [turn for turn in turns if turn.text in said and (turn.at not in TIMES) == today]
        assert said == [turn.text for turn in turns], hit
        return turns

    def check_conflict(self, reply, fact, as_of):
        named = re.findall(r'replaced "(\w+)", saved by (\w+)', reply.get("writerConflict", ""))
        assert sorted(named) == sorted((old.text, old.writer) for old in self.model.overruled(fact, as_of)), reply


@pytest.mark.parametrize("seed", range(GAMES))
def test_replies_agree_with_the_reference_model(service, scope, seed):
    agents = [service.agent(scope, writes=[scope], erase=True) for _ in range(3)]
    mix = list(MIXES.values())[seed % len(MIXES)]
    with psycopg.connect(service.deployment.url, autocommit=True) as database:
        game = Game(seed, agents, lambda: database.execute("SELECT clock_timestamp()").fetchone()[0].astimezone(UTC))
        for _ in range(STEPS):
            game.step(mix)
            game.check_reads()
