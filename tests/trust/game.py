"""Three agents play random writes, and every reply must be what the reference model predicts."""

import random
from copy import deepcopy
from datetime import UTC, datetime

from tests.trust.reference_model import ReferenceModel, Refused
from tests.trust.reference_timeline import END_OF_TIME, STATEMENTS

# Few, so that times tie and writes meet. The last two are yet to come.
TIMES = [datetime(year, 3, 1, tzinfo=UTC) for year in (2019, 2020, 2021, 2022, 2998, 2999)]
# Every text holds this word, so one search finds all that is visible.
WORD = "kayak"


class Game:
    def __init__(self, seed, agents, database):
        self.random, self.agents, self.database = random.Random(seed), agents, database
        self.agent = agents[0]
        self.model = ReferenceModel(self.clock())
        # When each step was over.
        self.moments = []

    def clock(self):
        return self.database.execute("SELECT clock_timestamp()").fetchone()[0].astimezone(UTC)

    def step(self, mix):
        self.agent, self.model.now = self.random.choice(self.agents), self.clock()
        self.model.writer = self.agent.name
        possible = {move: weight for move, weight in mix.items() if self.can_play(move)}
        (move,) = self.random.choices(list(possible), possible.values())
        getattr(self, move)()
        self.model.now = self.clock()
        self.moments.append(self.model.now)

    def can_play(self, move):
        model = self.model
        if move in ("fact", "add", "entry", "document", "turn"):
            return True
        needs = {"undo_ruling": self.rulings(), "settle": model.conflicts, "undo_settlement": model.conflicts}
        needs["decide"] = list(model.open_proposals(model.now))
        return needs.get(move, len({memory.text for memory in model.memories if memory.kind in STATEMENTS}) > 1)

    def rulings(self):
        """Those that a game may undo. The model does not undo the settlement of a proposal."""
        settled = [ruling.pair for ruling in self.model.rulings if ruling.relation == "settles"]
        return [ruling for ruling in self.model.rulings if not ruling.one.unsaved and ruling.pair not in settled]

    # The moves

    def fact(self):
        self.save("remember", *self.some_fact(self.random.choice(["red", "green", "blue", "white", None])))

    def add(self):
        arguments, *prediction = self.some_fact(self.random.choice(["red", "green", "blue", "white", "black"]))
        self.save("remember", arguments | {"add": True}, *prediction, True)

    def change_value(self):
        """Changes or ends one value of a fact."""
        target = self.some_memory(lambda fact: self.model.holds(fact, self.model.now), ["fact"])
        arguments, *saving = self.some_fact(self.random.choice([f"shade{len(self.moments)}", None]), at_any_time=False)
        if target.series is self.model.series_by_name.get(arguments["predicate"].lower()) and target.text:
            prediction = self.model.save_replacing, [target], *saving, False, [target]
            self.write("remember", arguments | {"replaces": [target.id]}, *prediction)

    def keep_both(self):
        one = self.some_memory(lambda fact: self.model.holds(fact, self.model.now), ["fact"])
        if others := [value for value in one.series if value.text != one.text]:
            one, other = self.random.sample([one, self.random.choice(others)], 2)
            arguments = {"id": one.id, "other": other.id, "relation": "coexists"}
            self.write("relate_memories", arguments, self.model.relate, one, "coexists", other)

    def entry(self):
        at, expires_at = self.some_period()
        words = self.words_said(at)
        arguments = {"statement": words, "at": at, "expires_at": expires_at}
        self.save("remember", arguments, self.model.save_entry, self.agent.name, words, at, expires_at)

    def document(self):
        path, dated = self.random.choice([("undated.md", None), ("2020-03-01.md", TIMES[1])])
        markdown, expires_at = f"{WORD} draft{self.random.randrange(3)}", self.some_expiry(dated)
        arguments = {"path": path, "markdown": markdown, "expires_at": expires_at}
        self.save("save_note", arguments, self.model.save_document, self.agent.name, path, markdown, dated, expires_at)

    def turn(self):
        path, at = self.random.choice(["chats/a", "chats/b"]), self.some_time()
        words = self.words_said(at)
        arguments = {"path": path, "turns": [{"speaker": "Mira", "text": words, "at": at and at.isoformat()}]}
        self.write("save_conversation", arguments, self.model.save_turn, self.agent.name, path, words, at)
        if (newest := self.model.memories[-1]).id is None:
            newest.id = self.agent.call("read_memory", path=path)["turns"][-1]["id"]

    def replace(self):
        """Saves an entry or a fact with `replaces`."""
        targets = {self.some_memory(lambda memory: memory.text): None for _ in range(self.random.choice([1, 1, 2]))}
        (first, *rest), words, (at, expires_at) = targets, self.new_words(), self.some_period()
        arguments = {"statement": words, "at": at, "expires_at": expires_at}
        prediction = self.model.save_replacing, targets, self.model.save_entry, self.agent.name, words, at, expires_at
        prediction += (targets,)
        if self.random.random() < 0.2:
            arguments, *saving = self.some_fact(f"shade{len(self.moments)}")
            prediction = self.model.save_replacing, targets, *saving, False, targets
        elif first.kind != "fact" and not rest:
            prediction = self.model.correct, self.agent.name, first, words, at, expires_at
        self.write("remember", arguments | {"replaces": [target.id for target in targets]}, *prediction)

    def relate(self):
        kinds = self.random.choice([STATEMENTS, [*STATEMENTS, "document", "turn"]])
        one = self.some_memory(lambda memory: not memory.retired, kinds)
        # Not two entries with the same words: the docs do not say whose repeat a third would then be.
        others = [memory for memory in self.model.memories if memory.kind in kinds and memory.text != one.text]
        others = self.random.choices(
            [each for each in others if not each.hidden] or others, k=self.random.choice([1, 1, 2])
        )
        if self.model.rulings and self.random.random() < 0.25:
            ruling = self.random.choice(self.model.rulings)
            one, *others = self.random.sample([ruling.one, ruling.other], 2)
        relation = self.random.choice(["replaces", "replaces", "corrects", "repeats", "repeats", "coexists"])
        named = {"others": [other.id for other in others]} if others[1:] else {"other": others[0].id}
        self.write(
            "relate_memories",
            {"id": one.id, "relation": relation} | named,
            self.model.relate_all,
            one,
            relation,
            others,
        )

    def undo_ruling(self):
        ruling = self.random.choice(self.rulings()[-4:])
        one, other = self.random.sample([ruling.one, ruling.other], 2)
        self.write("undo_review", {"id": one.id, "other": other.id}, self.model.undo_ruling, one, other)

    def settle(self):
        fact = self.some_memory(lambda fact: self.model.overruling(fact, self.model.now), ["fact"])
        keep = self.random.choice(["current", "replaced"])
        self.write("settle_conflict", {"id": fact.id, "keep": keep}, self.model.settle, self.agent.name, fact, keep)

    def undo_settlement(self):
        settled = [conflict.new.series for conflict in self.model.conflicts if conflict.settled]
        fact = self.some_memory(lambda fact: fact.series in settled, ["fact"])
        if not any(ruling.one is fact and ruling.relation == "proposes" for ruling in self.model.rulings):
            self.write("undo_review", {"id": fact.id}, self.model.undo_settlement, self.agent.name, fact)

    def decide(self):
        """Mostly the pin's owner decides a proposal, and now and then another agent tries to."""
        link, owner = self.random.choice(list(self.model.open_proposals(self.model.now)))
        if self.random.random() < 0.8:
            self.agent, self.model.writer = next(agent for agent in self.agents if agent.name == owner), owner
        keep = self.random.choice(["current", "proposed", "proposed"])
        arguments = {"id": link.one.id, "keep": keep}
        self.write("settle_conflict", arguments, self.model.settle, self.agent.name, link.one, keep)

    def pin(self):
        target, pinned = self.some_memory(lambda memory: True, [*STATEMENTS, "document"]), self.random.random() < 0.7
        self.write("pin_memory", {"id": target.id, "pinned": pinned}, self.model.pin, target, pinned)

    def retire(self):
        self.take_back("retire_memory", self.some_memory(lambda memory: True), self.model.set_retired, True)

    def restore(self):
        self.take_back("restore_memory", self.some_memory(lambda memory: memory.retired), self.model.set_retired, False)

    def erase(self):
        self.take_back("erase_memory", self.some_memory(lambda memory: True), self.model.erase)

    # Their arguments

    def some_fact(self, value, at_any_time=True):
        """The arguments of remember, and then its prediction."""
        predicate = self.random.choice(["colour", "colour", "berth"])
        at, expires_at = self.some_period() if at_any_time else (None, END_OF_TIME)
        spelled = self.random.choice([predicate, predicate.upper()])
        arguments = {"subject": WORD, "predicate": spelled, "object": value, "ended": not value}
        arguments |= {"at": at, "expires_at": expires_at}
        return arguments, self.model.save_fact, self.agent.name, predicate, value, at, expires_at

    def some_time(self):
        return self.random.choice([None] * 6 + TIMES)

    def some_expiry(self, at):
        later = [time for time in TIMES if not at or time > at]
        return self.random.choice(later) if later and self.random.random() < 0.2 else END_OF_TIME

    def some_period(self):
        at = self.some_time()
        return at, self.some_expiry(at)

    def some_memory(self, suits, kinds=None):
        """Mostly one that suits the move, and now and then one that must be refused."""
        memories = [memory for memory in self.model.memories if not kinds or memory.kind in kinds]
        suitable = [memory for memory in memories if not memory.erased and suits(memory)]
        return self.random.choice(suitable if suitable and self.random.random() < 0.9 else memories)

    def new_words(self):
        return f"{WORD} remark{len(self.moments)}"

    def words_said(self, at):
        """Only dated words repeat, or a game played across midnight would differ."""
        return f"{WORD} refrain" if at and self.random.random() < 0.6 else self.new_words()

    # Playing them

    def save(self, operation, arguments, *prediction):
        if self.random.random() < 0.1:
            self.write(operation, arguments | {"pinned": True}, self.model.save_pinned, *prediction)
        else:
            self.write(operation, arguments, *prediction)

    def take_back(self, operation, target, predict, *rest):
        all_versions = self.random.random() < 0.25
        self.write(operation, {"id": target.id, "all_versions": all_versions}, predict, target, all_versions, *rest)

    def send(self, operation, arguments):
        given = {name: value for name, value in arguments.items() if value not in (None, END_OF_TIME)}
        sent = {name: value.isoformat() if isinstance(value, datetime) else value for name, value in given.items()}
        return self.agent.send(operation, **sent), sent

    def write(self, operation, arguments, predict, *given):
        response, sent = self.send(operation, arguments)
        reply = response.json()
        # pytest shows this story when a game fails.
        told = {key: reply[key] for key in ("id", "action", "error") if key in reply}
        print(f"{self.model.now:%T.%f}", self.agents.index(self.agent), operation, sent, told)
        predict_on_copy, copied = deepcopy((predict, given))
        try:
            predict_on_copy(*copied)
        except Refused as refusal:
            current_id = refusal.current and refusal.current.id
            assert (response.status_code, reply.get("currentId")) == (refusal.status, current_id), reply
            return
        memory, outcome = predict(*given)
        assert (response.status_code, {key: reply.get(key) for key in outcome}) == (200, outcome), reply
        if memory and memory.id is None:
            assert reply["id"] not in [known.id for known in self.model.memories]
            memory.id = reply["id"]
        assert reply.get("id") == (memory and memory.id)
