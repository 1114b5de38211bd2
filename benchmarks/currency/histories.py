"""Loads each kind of labelled data as a `History`.

A *scenario* is three months of everyday memory. A *repository* is years of one software project's, followed by some
chats. Sediment's update sequences and FactConsolidation are public data.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import cycle
from pathlib import Path
from typing import Any

TUNING = Path(__file__).with_name("scenarios")
TUNING_REPOSITORIES = Path(__file__).with_name("repositories")
AGENTS = ("a", "b", "c")

_START = datetime(2026, 1, 1, tzinfo=UTC)
# What stands before the value in FactConsolidation's sentences. Facts that agree up to there are one chain.
_BEFORE_THE_VALUE = re.compile(
    r".*? (?:the (?:city|continent|country|field|language|position|religion|sport) of|a citizen of|married to"
    r"|famous for|(?:was|is) \w+ed by) |.*? is "
)


@dataclass(frozen=True)
class Write:
    key: str
    agent: str
    content: dict[str, str]
    """The arguments of `remember`."""

    @property
    def text(self) -> str:
        fact = "{subject} — {predicate}: {object}"
        return fact.format(**self.content) if "subject" in self.content else self.content["statement"]


@dataclass(frozen=True)
class Chat:
    key: str
    agent: str
    turns: list[dict[str, str]]
    """As `save_conversation` takes them."""
    overturns: list[str]

    @property
    def text(self) -> str:
        return " / ".join(turn["text"] for turn in self.turns if turn["speaker"] == "user")


@dataclass(frozen=True)
class Question:
    query: str
    current: list[str]
    stale: list[str]
    type: str = "question"
    """In a repository, also task, error, none or follow-up. The last two need nothing."""
    answer: str | None = None


@dataclass(frozen=True)
class History:
    """The writes are in order of time, and so are the keys of each group. The chats come after the writes."""

    name: str
    writes: list[Write]
    questions: list[Question]
    updates: list[list[str]]
    """Each key outdates the one before it, wholly or in part."""
    repeats: list[list[str]] = field(default_factory=list)
    coexist: list[list[str]] = field(default_factory=list)
    chats: list[Chat] = field(default_factory=list)

    def text(self, key: str) -> str:
        return next(said.text for said in (*self.writes, *self.chats) if said.key == key)

    def chain(self, key: str) -> set[str]:
        """The writes that updates and repeats join to this one, in any number of steps."""
        chain = {key}
        while more := {k for group in self.updates + self.repeats if chain & set(group) for k in group} - chain:
            chain |= more
        return chain

    def relation(self, one: str, other: str) -> str:
        for relation, groups in (("replaces", self.updates), ("repeats", self.repeats)):
            if any(one in group and other in group for group in groups):
                return relation
        return "coexists"

    def without_earlier_relative(self) -> list[str]:
        later = {key for group in self.updates + self.repeats + self.coexist for key in group[1:]}
        return [write.key for write in self.writes if write.key not in later]


def scenarios(path: Path) -> Iterator[History]:
    for file in files(path):
        scenario = json.loads(file.read_bytes())
        writes = [Write(write.pop("key"), write.pop("agent"), write) for write in scenario["writes"]]
        questions = [Question(**question) for question in scenario["questions"]]
        yield History(file.stem, writes, questions, scenario["updates"], scenario["repeats"], scenario["coexist"])


def repositories(path: Path) -> Iterator[History]:
    for file in files(path):
        data = json.loads(file.read_bytes())
        names = sorted({said["agent"] for said in data["writes"] + data["sessions"]})
        agents = dict(zip(names, cycle(AGENTS)))
        updates: list[list[str]] = []
        repeats: list[list[str]] = []
        for update in data["updates"]:
            (repeats if update["relation"] == "repeats" else updates).append([update["older"], update["newer"]])
        yield History(
            file.stem,
            [Write(write["key"], agents[write["agent"]], write["args"]) for write in data["writes"]],
            [_question(question) for question in data["questions"]],
            updates,
            repeats,
            chats=[_chat(session, agents[session["agent"]]) for session in data["sessions"]],
        )


def _chat(session: dict[str, Any], agent: str) -> Chat:
    when = {"at": session["at"]} if "at" in session else {}
    turns = [
        {"speaker": speaker, "text": exchange[part], **when}
        for exchange in session["turns"]
        for speaker, part in (("user", "prompt"), ("assistant", "reply"))
    ]
    return Chat(f"S:{session['name']}", agent, turns, session.get("outdates", []))


def _question(question: dict[str, Any]) -> Question:
    """A chat that holds the answer is named in `session`, or as S:name among the keys."""
    chats = [f"S:{question['session']}"] if "session" in question else []
    return Question(
        question["query"],
        question["expected_keys"] + chats,
        question["stale_keys"],
        question["type"],
        question.get("answer"),
    )


def sediment(folder: Path) -> History:
    """Its other memories come first, then the first step of each sequence, then the second."""
    others = [(memory["id"], memory["content"]) for memory in _lines(folder / "memories.jsonl")]
    steps, chains, questions = [], [], []
    for sequence in _lines(folder / "temporal.jsonl"):
        keys = [f"{sequence['id']}-{number}" for number in range(len(sequence["sequence"]))]
        steps += [
            (step["timestamp"], key, step["content"]) for key, step in zip(keys, sequence["sequence"], strict=True)
        ]
        chains.append(keys)
        questions.append(Question(sequence["query"], keys[-1:], keys[:-1]))
    return History("Sediment", _hourly(others + [step[1:] for step in sorted(steps)]), questions, chains)


def fact_consolidation(file: Path) -> Iterator[History]:
    for part in json.loads(file.read_bytes()):
        facts = dict(re.findall(r"^(\d+)\. (.*)$", part["context"], re.MULTILINE))
        chains = defaultdict(list)
        for key, fact in facts.items():
            opening = _BEFORE_THE_VALUE.match(fact)
            chains[opening[0] if opening else fact].append(key)
        questions = []
        for query, answers in zip(part["questions"], part["answers"], strict=True):
            # The chain that is asked about holds the answer, has the question's names, and differs least from it.
            holding = [start for start, keys in chains.items() if any(answers[0] in facts[key] for key in keys)]
            keys = chains[
                min(holding, key=lambda start: (len(_names(query) - _words(start)), len(_words(start) ^ _words(query))))
            ]
            if answers[0] in facts[keys[-1]]:
                questions.append(Question(query, keys[-1:], keys[:-1]))
        updates = [keys for keys in chains.values() if len(keys) > 1]
        yield History(f"FactConsolidation, {len(facts):,} facts", _hourly(list(facts.items())), questions, updates)


def _hourly(statements: Sequence[tuple[str, str]]) -> list[Write]:
    return [
        Write(key, AGENTS[0], {"statement": text, "at": (_START + timedelta(hours=hour)).isoformat()})
        for hour, (key, text) in enumerate(statements)
    ]


def files(path: Path) -> list[Path]:
    return sorted(path.glob("*.json")) if path.is_dir() else [path]


def _lines(file: Path) -> list[Any]:
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def _names(question: str) -> set[str]:
    return {word for word in _words(question.partition(" ")[2]) if word[0].isupper()}
