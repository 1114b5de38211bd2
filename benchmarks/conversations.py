"""Reads LoCoMo, REALTALK, LongMemEval and BEAM into one shape. Their labels stay here, and never reach the service."""

import gzip
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from benchmarks.deployment import Client, Deployment

_CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}
_SESSION = re.compile(r"session_\d+")
_PLAN_MARK = re.compile(r"->->.*\Z")


@dataclass(frozen=True)
class Question:
    text: str
    asked_at: datetime
    category: str
    turns: frozenset[str]  # The refs of its evidence.
    sessions: frozenset[str]  # The paths that hold it.
    expected: tuple[str, ...]  # What a right answer says: one reference answer, or the points of a rubric.


@dataclass(frozen=True)
class Haystack:
    scope: str
    held_out: bool
    speakers: tuple[str, str]
    sessions: dict[str, list[dict[str, Any]]]  # Turns by path, as save_conversation takes them.
    questions: list[Question]

    def turns(self) -> list[dict[str, Any]]:
        return [turn for session in self.sessions.values() for turn in session if turn["text"].strip()]

    def save(self, client: Client) -> None:
        for path, turns in self.sessions.items():
            if turns:
                client.call("save_conversation", scope=self.scope, path=path, turns=turns)


def save_missing(deployment: Deployment, client: Client, haystacks: Iterable[Haystack]) -> None:
    for haystack in haystacks:
        saved = deployment.value("SELECT count(*) FROM turns WHERE scope_id = %s", deployment.scope_id(haystack.scope))
        if saved != len(haystack.turns()):
            haystack.save(client)


def locomo(file: Path) -> Iterator[Haystack]:
    for number, sample in enumerate(json.loads(file.read_bytes())):
        talk, sessions = sample["conversation"], {}
        for path in filter(_SESSION.fullmatch, talk):
            at = datetime.strptime(talk[f"{path}_date_time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
            sessions[path] = [
                {
                    "speaker": turn["speaker"],
                    "text": _with_caption(turn["text"], turn.get("blip_caption")),
                    "at": at,
                    "ref": turn["dia_id"],
                }
                for turn in talk[path]
            ]
        speakers = talk["speaker_a"], talk["speaker_b"]
        yield Haystack(f"project:locomo-{number}", number >= 5, speakers, sessions, _questions(sample["qa"], sessions))


def realtalk(folder: Path) -> Iterator[Haystack]:
    files = sorted(folder.glob("*.json"))
    for number, file in enumerate(files):
        talk = json.loads(file.read_bytes())
        sessions = {
            path: [
                {
                    "speaker": turn["speaker"],
                    "text": _with_caption(turn["clean_text"], turn.get("blip_caption")),
                    "at": datetime.strptime(turn["date_time"], "%d.%m.%Y, %H:%M:%S").replace(tzinfo=UTC),
                    "ref": turn["dia_id"],
                }
                for turn in talk[path]
            ]
            for path in filter(_SESSION.fullmatch, talk)
        }
        speakers = talk["name"]["speaker_1"], talk["name"]["speaker_2"]
        held_out = number >= len(files) / 2
        yield Haystack(f"project:realtalk-{number}", held_out, speakers, sessions, _questions(talk["qa"], sessions))


def _questions(labelled: list[dict[str, Any]], sessions: dict[str, list[dict[str, Any]]]) -> list[Question]:
    path_of = {turn["ref"]: path for path, turns in sessions.items() for turn in turns}
    last = max(turns[0]["at"] for turns in sessions.values())
    questions = []
    for asked in labelled:
        # An evidence string may hold several ids, or one that does not exist.
        refs = frozenset(re.findall(r"D\d+:\d+", " ".join(asked.get("evidence", ())))) & set(path_of)
        if refs and (category := _CATEGORIES.get(asked["category"])):
            paths = frozenset(path_of[ref] for ref in refs)
            questions.append(Question(asked["question"], last, category, refs, paths, (str(asked.get("answer")),)))
    return questions


def longmemeval(file: Path, *, with_unanswerable: bool = False) -> Iterator[Haystack]:
    content = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
    for number, asked in enumerate(json.loads(content)):
        if asked["question_id"].endswith("_abs") and not with_unanswerable:
            continue
        # The file's own ids give the answer away. A repeated one is still one session.
        paths = {name: f"session-{n}" for n, name in enumerate(dict.fromkeys(asked["haystack_session_ids"]))}
        sessions: dict[str, list[dict[str, Any]]] = {path: [] for path in paths.values()}
        evidence = set()
        columns = (asked[f"haystack_{key}"] for key in ("session_ids", "dates", "sessions"))
        for place, (name, written, turns) in enumerate(zip(*columns, strict=True)):
            for position, turn in enumerate(turns):
                ref = f"{place}:{position}"
                sessions[paths[name]].append(
                    {"speaker": turn["role"], "text": turn["content"], "at": _instant(written), "ref": ref}
                )
                if turn.get("has_answer"):
                    evidence.add(ref)
        answering = frozenset(paths[name] for name in asked["answer_session_ids"])
        asked_at, expected = _instant(asked["question_date"]), (str(asked["answer"]),)
        question = Question(
            asked["question"], asked_at, asked["question_type"], frozenset(evidence), answering, expected
        )
        yield Haystack(f"project:longmemeval-{number}", number >= 50, ("user", "assistant"), sessions, [question])


def beam(folder: Path, *, with_unanswerable: bool = False) -> Iterator[Haystack]:
    """The folder has one numbered folder for each chat."""
    for chat in sorted((file.parent for file in folder.glob("*/chat.json")), key=lambda chat: int(chat.name)):
        sessions: dict[str, list[dict[str, Any]]] = {}
        for number, batch in enumerate(json.loads((chat / "chat.json").read_bytes())):
            turns = [turn for exchange in batch["turns"] for turn in exchange]
            day = next(each["time_anchor"] for each in (*turns, batch) if each.get("time_anchor"))
            at = datetime.strptime(day, "%B-%d-%Y").replace(tzinfo=UTC)
            sessions[f"session-{number}"] = [
                {"speaker": turn["role"], "text": _as_said(turn["content"]), "at": at, "ref": str(turn["id"])}
                for turn in turns
            ]
        path_of = {turn["ref"]: path for path, turns in sessions.items() for turn in turns}
        last, questions = max(turns[0]["at"] for turns in sessions.values()), []
        for category, labelled in json.loads((chat / "probing_questions/probing_questions.json").read_bytes()).items():
            for asked in labelled:
                # The ids come as a list, as lists within one, or as lists by their role.
                refs = frozenset(re.findall(r"\b\d+\b", str(asked.get("source_chat_ids")))) & set(path_of)
                if refs or with_unanswerable:
                    paths = frozenset(path_of[ref] for ref in refs)
                    questions.append(Question(asked["question"], last, category, refs, paths, tuple(asked["rubric"])))
        yield Haystack(f"project:beam-{chat.name}", int(chat.name) > 3, ("user", "assistant"), sessions, questions)


def unanswerable(haystack: Haystack, peers: list[Haystack]) -> list[Question]:
    """Other haystacks' questions, with this one's speakers put in: the next one's, or enough for five."""
    start, borrowed = peers.index(haystack), list[Question]()
    for other in peers[start + 1 :] + peers[:start]:
        if len(borrowed) < 5:
            swaps = {
                spelling: ours.title() if spelling.istitle() else ours
                for theirs, ours in zip(other.speakers, haystack.speakers, strict=True)
                for spelling in (theirs, theirs.title(), theirs.split()[0])
            }
            borrowed += [_swapped(question, swaps, haystack.questions[0].asked_at) for question in other.questions]
    return borrowed


def _swapped(question: Question, swaps: dict[str, str], asked_at: datetime) -> Question:
    text = re.sub(rf"\b({'|'.join(swaps)})\b", lambda name: swaps[name[0]], question.text)
    return replace(question, text=text, asked_at=asked_at, turns=frozenset(), sessions=frozenset())


def _with_caption(text: str, caption: str | None) -> str:
    return f"{text} [photo: {caption}]" if caption else text


def _as_said(text: str) -> str:
    """The program that wrote BEAM left a mark at the end of some turns, and over 300,000 spaces in one."""
    return re.sub(r" {100,}", " ", _PLAN_MARK.sub("", text)).rstrip()


def _instant(written: str) -> datetime:
    return datetime.strptime(re.sub(r"\(\w+\) ", "", written), "%Y/%m/%d %H:%M").replace(tzinfo=UTC)
