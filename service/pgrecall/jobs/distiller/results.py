"""Turns the model's answer into the results that sql/jobs/distil_results.sql saves."""

from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from pgrecall.jobs.distiller.prompt import MOST_ITEMS, Answer, Batch, Fact, Item, Known, Turn
from pgrecall.models.chat import BadAnswer
from pgrecall.text.cutting import entry_passages, fact_passages
from pgrecall.text.secret_fields import mask_fields

_USER = "user"
_WORDS_FOR_THE_USER = {_USER, "the user", "customer", "the customer", "human"}
_YEARS = range(1900, 2200)
_LATEST_ZONE = timedelta(hours=12)


def results_of(answer: Answer, batch: Batch) -> list[dict[str, Any]]:
    """In the order of saying."""
    turns, known = batch.numbered_turns(), dict(enumerate(batch.known, start=1))
    if len(answer.items) > MOST_ITEMS:
        raise BadAnswer(f"the model gave more than {MOST_ITEMS} items")
    if not all(
        item.turns and set(item.turns) <= turns.keys() and set(item.known) <= known.keys() for item in answer.items
    ):
        raise BadAnswer("the model gave an item with no turn, or with a turn or memory that it was not shown")
    names = _names_of_the_user(answer, batch)
    subject = next((each.subject for each in batch.known if each.subject and each.subject.casefold() in names), None)
    results = []
    for item in sorted(answer.items, key=lambda item: max(item.turns)):
        sources, named = [turns[n] for n in sorted(set(item.turns))], [known[n] for n in sorted(set(item.known))]
        if not _is_kept(item, sources, batch):
            continue
        if item.fact and item.fact.subject.casefold() in names:
            item.fact.subject = subject or _USER
        results.append({"turns": [turn.id for turn in sources]} | _result(item, sources, named, mask=batch.mask))
    return results


def _names_of_the_user(answer: Answer, batch: Batch) -> set[str]:
    """Every subject that stands for the person whose scope this is. They become one, whatever the model says."""
    if batch.user_id is None:
        return set()
    names = _WORDS_FOR_THE_USER | {batch.user_id.casefold()}
    if len(speakers := {turn.speaker.casefold() for turn in batch.turns if not turn.by_assistant}) == 1:
        names |= speakers
    facts: list[Known | Fact] = [*batch.known, *(item.fact for item in answer.items if item.fact)]
    for fact in facts:
        if fact.predicate in ("name", "full_name") and str(fact.subject).casefold() in names:
            names |= {str(fact.object).casefold(), str(fact.object).casefold().split()[0]}
    return names


def _is_kept(item: Item, sources: list[Turn], batch: Batch) -> bool:
    """An assistant may restate what it recalled, so only its promises rest on its own turns."""
    if item.action == "repeat" or max(item.turns) < 1:
        return False
    if item.action == "promise":
        return bool(batch.instructions) and any(turn.by_assistant for turn in sources)
    return not all(turn.by_assistant for turn in sources)


def _result(item: Item, sources: list[Turn], named: list[Known], *, mask: bool) -> dict[str, Any]:
    """It is dated as the latest of its turns."""
    if item.action == "forget":
        return {"topic": item.statement, "known": [each.id for each in named]}
    replaced = named if item.action == "replace" else []
    words = _words(item, replaced)
    words |= mask_fields(words)[0] if mask else {}
    latest = max(sources, key=lambda turn: (turn.at, turn.id))
    since, expires_at = _start_of(item.since), _start_of(item.until, days_on=1)
    if expires_at and expires_at <= latest.at and expires_at.date() > latest.session_date:
        expires_at += _LATEST_ZONE  # That day has ended in UTC, but not where it was said.
    if expires_at and (expires_at <= latest.at or (since and since >= expires_at)):  # It tells of the past.
        words, since, expires_at = {"statement": words["statement"]}, None, None
    said: dict[str, object] = {
        "at": latest.at,
        "session_date": latest.session_date,
        "expires_at": expires_at,
        "lasting": item.lasting or None,
    }
    said |= {"via": "assistant"} if item.action == "promise" else {}
    passages = entry_passages(words["statement"], latest.session_date)
    result = {
        "known": [each.id for each in replaced],
        "since": since,
        "entry": said | {"statement": words["statement"], "undated": latest.undated, "passages": passages},
    }
    if "subject" in words:
        passages = fact_passages(words["subject"], words["predicate"], words["object"], words["statement"])
        result["fact"] = said | words | {"passages": passages}
    return result


def _words(item: Item, replaced: list[Known]) -> dict[str, Any]:
    """A fact that replaces one with the same predicate is its next value, whatever the model calls the subject."""
    if item.action == "promise":
        return {"statement": f"The assistant's word: {item.statement}"}
    words: dict[str, Any] = {"statement": item.statement, **dict(item.fact or ())}
    keys = {(each.subject, each.predicate) for each in replaced if each.subject}
    if item.fact and len(keys) == 1 and (key := keys.pop())[1] == item.fact.predicate:
        words["subject"] = key[0]
    return words


def _start_of(written: str | None, days_on: int = 0) -> datetime | None:
    """A model may write "unknown", which is no reason to lose the rest of its answer."""
    try:
        day = date.fromisoformat((written or "")[:10])
    except ValueError:
        return None
    return datetime.combine(day + timedelta(days=days_on), time(), UTC) if day.year in _YEARS else None
