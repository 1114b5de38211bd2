"""One scope's memory as docs/api.md and docs/search.md describe it, in plain lists.

A write returns what its reply must hold. The caller gives a new memory its id, once the service has chosen one.
"""

from dataclasses import dataclass, field
from datetime import UTC, datetime

END_OF_TIME = datetime.max.replace(tzinfo=UTC)


class Refused(Exception):
    def __init__(self, status, current=None):
        self.status, self.current = status, current


@dataclass(eq=False)
class Memory:
    kind: str
    # The values of a fact, the versions of a document, the rewordings of an entry, or a conversation and its turns.
    series: list = field(repr=False)
    writer: str
    # None for the ending of a fact.
    text: str | None
    at: datetime
    corrects: "Memory | None" = None
    id: str | None = None
    retired: bool = False
    erased: bool = False

    @property
    def hidden(self):
        return self.retired or self.erased or (self.kind == "turn" and self.series[0].retired)


@dataclass
class Conflict:
    old: Memory
    new: Memory
    answered_at: datetime = END_OF_TIME

    def stands(self, as_of=None):
        unanswered = self.answered_at > as_of if as_of else self.answered_at == END_OF_TIME
        return unanswered and not self.old.hidden and not self.new.retired


def by_time(memories):
    """Sorting is stable, so ties keep the order of saving."""
    return sorted(memories, key=lambda memory: memory.at)


def content(memory):
    return memory.text if memory and not memory.erased else None


class ReferenceModel:
    def __init__(self, now):
        self.now = now
        self.memories, self.conflicts, self.series_by_name = [], [], {}

    def holder(self, series, as_of=None):
        """The version that holds. Retiring one passes it over; erasing one leaves its place empty."""
        if series and series[0].kind == "fact":
            series = by_time(series)
        standing = [memory for memory in series if not memory.retired and memory.at <= (as_of or self.now)]
        return standing[-1] if standing else None

    def is_current(self, memory, as_of=None):
        return memory.kind == "turn" or self.holder(memory.series, as_of) is memory

    def visible(self, as_of, include_history):
        return [
            memory
            for memory in self.memories
            if memory.text and not memory.hidden
            if memory.at <= (as_of or self.now)
            if include_history or self.is_current(memory, as_of)
        ]

    def valid_to(self, fact):
        values = by_time(value for value in fact.series if not value.retired)
        return next((later.at for later in values[values.index(fact) + 1 :]), None)

    def corrections(self, memory, as_of=None):
        chains = [memory.series] if memory.kind == "entry" else []
        chains += [entry.series for entry in self.memories if entry.corrects is memory]
        newest = [self.holder(chain, as_of) for chain in chains]
        saved_later = self.memories[self.memories.index(memory) + 1 :]
        return [entry for entry in saved_later if entry in newest and not entry.erased]

    def overruled(self, fact, as_of=None):
        """The values that a fact's writerConflict names: those that it or an earlier value replaced."""
        values = by_time(fact.series)
        so_far = values[: values.index(fact) + 1]
        return [conflict.old for conflict in self.conflicts if conflict.new in so_far and conflict.stands(as_of)]

    def save_fact(self, writer, predicate, value, at):
        series = self._series(predicate)
        before, current = self.holder(series, at), self.holder(series)
        answers = content(before) and any(old.writer == writer for old in self.overruled(before))
        for conflict in self.conflicts:
            if conflict.old in series and conflict.old.writer == writer:
                conflict.answered_at = min(conflict.answered_at, self.now)

        if content(before) == value and (at is None or (before and not before.erased and before.at == at)):
            return before if before and not before.erased else None, {"action": "nochange"}
        saved = self._add("fact", series, writer, value, at)
        action = "backfill" if current and current.at > saved.at else "supersede" if content(before) else "store"
        if action == "supersede" and before.writer != writer and value not in (None, before.text) and not answers:
            self.conflicts.append(Conflict(before, saved))
        return saved, {"action": action, "closed": content(before)}

    def save_entry(self, writer, words, at):
        for entry in [*self.visible(None, include_history=False), *self.visible(END_OF_TIME, include_history=False)]:
            if (entry.kind, entry.writer, entry.text, entry.at.date()) == ("entry", writer, words, at and at.date()):
                return entry, {"action": "nochange"}
        return self._add("entry", [], writer, words, at), {"action": "store"}

    def correct(self, writer, target, words, at):
        if target.hidden:
            raise Refused(404)
        if target.kind in ("fact", "conversation"):
            raise Refused(400)
        if target.kind != "entry":
            return self._add("entry", [], writer, words, at, corrects=target), {"action": "store", "closed": None}
        if (newest := self.holder(target.series, END_OF_TIME)) is not target:
            raise Refused(409, None if newest.erased else newest)
        return self._add("entry", target.series, writer, words, at), {"action": "supersede", "closed": target.text}

    def save_document(self, writer, path, markdown, dated):
        series = self._series(path)
        before = self.holder(series)
        if content(before) == markdown:
            return before, {"action": "nochange"}
        saved = self._add("document", series, writer, markdown, None if series else dated)
        return saved, {"action": "supersede" if content(before) else "store"}

    def save_turn(self, writer, path, words, at):
        series = self._series(path)
        if at and any((content(turn), turn.at) == (words, at) for turn in series):
            return series[0], {"added": 0}
        if not series:
            self._add("conversation", series, writer, None, at)
        if series[0].retired:
            raise Refused(409)
        self._add("turn", series, writer, words, at)
        return series[0], {"added": 1}

    def set_retired(self, target, all_versions, retired):
        if target.erased:
            raise Refused(404)
        covered = self._covered(target, all_versions and target.kind != "conversation")
        changed = [memory for memory in covered if memory.retired != retired]
        for memory in changed:
            memory.retired = retired
        action = "nochange" if not changed else "retire" if retired else "restore"
        return target, {"action": action, "count": len(changed)}

    def erase(self, target, all_versions):
        if target.erased:
            raise Refused(404)
        covered = self._covered(target, all_versions or target.kind == "conversation")
        for memory in covered:
            memory.erased = True
        return target, {"erased": len(covered)}

    def _covered(self, target, whole_series):
        memories = target.series if whole_series and target.kind != "turn" else [target]
        return [memory for memory in memories if not memory.erased]

    def _series(self, name):
        # A name is text too, so it is forgotten with the last thing stored under it.
        if all(memory.erased for memory in self.series_by_name.get(name, [])):
            self.series_by_name[name] = []
        return self.series_by_name[name]

    def _add(self, kind, series, writer, text, at, corrects=None):
        memory = Memory(kind, series, writer, text, at or self.now, corrects)
        series.append(memory)
        self.memories.append(memory)
        return memory
