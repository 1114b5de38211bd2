"""What holds when in one scope, as docs/api.md describes it. Each answer is worked out afresh from plain lists."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

START_OF_TIME, END_OF_TIME = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)
STATEMENTS = ("fact", "entry")


@dataclass(eq=False)
class Memory:
    kind: str
    # The values of a fact, the versions of a document, the rewordings of an entry, or a conversation and its turns.
    series: list = field(repr=False)
    writer: str
    # None for a conversation, and for the ending of a fact.
    text: str | None
    at: datetime
    saved_at: datetime
    expires_at: datetime = END_OF_TIME
    # One more value of a fact, which neither follows another nor is followed.
    added: bool = False
    id: str | None = None
    retired: bool = False
    erased: bool = False
    # It was only proposed. It is retired from the start, and accepting it saves another.
    unsaved: bool = False

    @property
    def hidden(self):
        return self.withdrawn or self.erased

    @property
    def withdrawn(self):
        return self.retired or (self.kind == "turn" and self.series[0].retired)

    @property
    def is_ending(self):
        return self.kind == "fact" and self.text is None

    @property
    def start(self):
        """Only a fact or an entry can lie ahead. The other kinds record what was already said."""
        return self.at if self.kind in STATEMENTS else min(self.at, self.saved_at)

    def versions(self):
        """Oldest first. Retiring one passes it over; erasing one leaves its place empty."""
        if self.kind in ("conversation", "turn") or self.added:
            return [self]
        versions = [version for version in self.series if not (version.retired or version.added) or version is self]
        return sorted(versions, key=lambda value: value.at) if self.kind == "fact" else versions

    def later_versions(self):
        versions = self.versions()
        return versions[versions.index(self) + 1 :]

    def is_superseded(self, instant):
        return any(later.start <= instant for later in self.later_versions())


@dataclass(eq=False)
class Ruling:
    one: Memory
    # None for an undo, which leaves the pair undecided. A proposal is `proposes`, and `settles` closes it.
    relation: str | None
    other: Memory
    at: datetime
    saved_at: datetime
    writer: str | None = None

    @property
    def came_with_entry(self):
        """The entry was saved to correct a document or turn, which its rewordings do too."""
        return self.at == START_OF_TIME

    @property
    def lapsed(self):
        return ((self.one.withdrawn and not self.keeps_value) or self.other.retired) and not self.came_with_entry

    @property
    def keeps_value(self):
        return self.relation == "coexists" and self.one.kind == "fact" and self.one.series is self.other.series

    @property
    def pair(self):
        return frozenset((self.one, self.other))


@dataclass(eq=False)
class Pin:
    series: list
    pinned: bool
    at: datetime
    saved_at: datetime
    owner: str


@dataclass(eq=False)
class Conflict:
    old: Memory
    new: Memory
    closed_at: datetime = END_OF_TIME
    # Whether settle_conflict closed it, and not the overruled agent's answer.
    settled: bool = False
    # The periods of settlements that were undone.
    once_closed: list = field(default_factory=list)

    def stands(self, instant):
        closed = self.closed_at <= instant or any(since <= instant < until for since, until in self.once_closed)
        return not closed and not self.old.hidden and not self.new.retired


def head(series, instant):
    """The value, wording or version that no other has superseded by then."""
    begun = [memory for memory in series if not (memory.retired or memory.added) and memory.start <= instant]
    return next((memory for memory in begun if not memory.is_superseded(instant)), None)


def front(series, holds):
    """The member that a reader is given, or was given last."""
    left = [memory for memory in series if not memory.hidden]
    return max(left, key=lambda memory: (holds(memory), not memory.added, series.index(memory)), default=None)


def reachable(start, steps_from):
    """Everything one step or more from the start."""
    found, waiting = set(), [start]
    while waiting:
        new = set(steps_from(waiting.pop())) - found
        found |= new
        waiting += new
    return found


class Timeline:
    def __init__(self):
        self.memories, self.rulings, self.pins, self.conflicts = [], [], [], []

    def holds(self, memory, instant):
        """The only definition of what is current."""
        return (
            not memory.hidden
            and memory.start <= instant < memory.expires_at
            and not self.is_followed(memory, instant)
            and not self.ruled_to_replace(memory, instant)
        )

    def is_apart(self, memory, instant):
        return memory.added or any(each.keeps_value and each.other is memory for each in self.rulings_at(instant))

    def is_followed(self, memory, instant):
        return memory.is_superseded(instant) and not self.is_apart(memory, instant)

    def values_held(self, series, instant):
        return self.newest_first(value for value in series if value.text and self.holds(value, instant))

    def periods(self, memory):
        """When it holds, as pairs of a first instant and an end."""
        changes = {memory.expires_at, *(version.start for version in memory.series)}
        changes |= {at for each in self.rulings if memory in each.pair for at in (each.at, each.one.start)}
        bounds = []
        for instant in sorted(changes | {END_OF_TIME}):
            if self.holds(memory, instant) != len(bounds) % 2:
                bounds.append(instant)
        return list(zip(bounds[::2], bounds[1::2], strict=True))

    def valid_to(self, memory):
        """One that never held ends where it begins, so that valid_from and valid_to make an empty range."""
        return max((end for _, end in self.periods(memory)), default=memory.start)

    def holds_or_will(self, memory, instant):
        return any(end > instant for _, end in self.periods(memory))

    def rulings_at(self, instant, relation=None):
        """The last on each pair. It lapses while either side is retired."""
        last = {ruling.pair: ruling for ruling in self.rulings if ruling.at <= instant}
        standing = [ruling for ruling in last.values() if not ruling.lapsed]
        return [ruling for ruling in standing if ruling.relation and relation in (None, ruling.relation)]

    def ruled_to_replace(self, memory, instant):
        """One that is dated ahead replaces nothing before then."""
        rulings = self.rulings_at(instant, "replaces")
        return [ruling.one for ruling in rulings if ruling.other is memory and ruling.one.start <= instant]

    def with_successors(self, memory, instant):
        """Itself and all that has taken its place, step by step."""

        def steps_from(step):
            later = [head(step.series, instant)] if self.is_followed(step, instant) else []
            return later + self.ruled_to_replace(step, instant)

        return {memory} | reachable(memory, steps_from)

    def corrections(self, memory, instant):
        """What holds in its place, or amends it. A fact's own later values are not corrections of it."""
        first = [memory] if memory.kind == "entry" else self.ruled_to_replace(memory, instant)
        first += [ruling.one for ruling in self.rulings_at(instant, "corrects") if ruling.other is memory]
        found = {each for step in first for each in self.with_successors(step, instant)} - {memory}
        return self.newest_first(each for each in found if self.holds(each, instant))

    def has_circle(self):
        def steps_from(step):
            return step.later_versions()[:1] + self.ruled_to_replace(step, END_OF_TIME)

        outdated = [ruling.other for ruling in self.rulings_at(END_OF_TIME, "replaces")]
        return any(memory in reachable(memory, steps_from) for memory in outdated)

    def repeats(self, memory, instant):
        """Itself and all that say the same, by their words or by rulings, whether or not they hold."""
        pairs = [ruling.pair for ruling in self.rulings_at(instant, "repeats")]
        entries = [entry for entry in self.memories if entry.kind == "entry" and not entry.erased]

        def steps_from(step):
            same_words = [entry for entry in entries if entry.text == step.text and step in entries]
            return same_words + [side for pair in pairs if step in pair for side in pair]

        return {memory} | reachable(memory, steps_from)

    def sharing_a_seat(self, memory, instant):
        """Newest first. What no longer holds has a seat of its own."""
        if not self.holds(memory, instant):
            return [memory]
        return self.newest_first(
            same for same in self.repeats(memory, instant) if same.text and self.holds(same, instant)
        )

    def visible(self, instant, include_history):
        begun = [memory for memory in self.memories if memory.text and not memory.hidden and memory.start <= instant]
        return [memory for memory in begun if include_history or self.holds(memory, instant)]

    def last_pin(self, memory, instant):
        return next((pin for pin in self.pins[::-1] if pin.series is memory.series and pin.at <= instant), None)

    def is_pinned(self, memory, instant):
        return bool((pin := self.last_pin(memory, instant)) and pin.pinned)

    def last_ruling(self, one, other):
        return next((ruling for ruling in self.rulings[::-1] if ruling.pair == {one, other}), None)

    def not_undone(self, *relations):
        """Unlike rulings_at, it has those that have lapsed."""
        return [each for each in {each.pair: each for each in self.rulings}.values() if each.relation in relations]

    def pinned_against(self, writer, memories, instant, with_repeats=True):
        """The memories that others have pinned, among these, their repeats and what they correct."""

        def corrected_by(step):
            versions = [step] if step.kind == "turn" else step.series
            return [
                each.other
                for each in self.not_undone("corrects")
                if each.one in versions and self.holds(each.other, instant)
            ]

        reached = set(memories)
        for memory in memories if with_repeats else []:
            reached |= {same for same in self.repeats(memory, instant) if self.holds_or_will(same, instant)}
        reached |= {each for memory in reached for each in reachable(memory, corrected_by)}
        pinned = [memory for memory in self.memories if memory in reached and self.is_pinned(memory, instant)]
        return [memory for memory in pinned if self.last_pin(memory, instant).owner != writer]

    def stands_against(self, memory, instant):
        """A proposal against a memory is listed against whatever has followed it."""
        return memory if self.holds(memory, instant) else front(memory.series, lambda each: self.holds(each, instant))

    def open_proposals(self, instant):
        """Each with the pin's owner."""
        for link in {(each.one, each.other): each for each in self.rulings if each.relation == "proposes"}.values():
            pins = [pin for pin in self.pins if pin.series is link.other.series]
            since = [pin for pin in pins if pin.saved_at <= link.saved_at][-1:]
            still_pinned = since and all(pin.pinned for pin in pins[pins.index(since[0]) :])
            is_there = not link.one.erased and (link.one.unsaved or not link.one.retired)
            undecided = self.last_ruling(*link.pair).relation in ("proposes", None)
            if still_pinned and is_there and undecided and self.stands_against(link.other, instant):
                yield link, since[0].owner

    def overruling(self, fact, instant):
        """The conflicts that a fact's writerConflict names: those that it or an earlier value opened. Newest first."""
        standing = {conflict.new: conflict for conflict in self.conflicts if conflict.stands(instant)}
        values = fact.versions()
        return [standing[value] for value in values[values.index(fact) :: -1] if value in standing]

    def supersessions(self):
        """Each as the newer memory, what it does, and the older."""
        rows = []
        for new in self.memories:
            versions = new.versions()
            before = versions[: versions.index(new)][-1:]
            rows += [
                (new, "end" if new.is_ending else "supersede", old)
                for old in before
                if old.text and not self.is_apart(old, END_OF_TIME)
            ]
        for ruling in self.rulings_at(END_OF_TIME, "replaces"):
            is_own = ruling.one.series is ruling.other.series
            if ruling.other.text or not is_own:
                rows.append((ruling.one, "end" if is_own and ruling.one.is_ending else "supersede", ruling.other))
        for ruling in self.rulings_at(END_OF_TIME, "corrects"):
            rows += [
                (new, "correct", ruling.other)
                for new in (ruling.one.series if ruling.came_with_entry else [ruling.one])
            ]
        return [(new, action, old) for new, action, old in rows if not (new.hidden or old.hidden)]

    def newest_first(self, memories):
        return sorted(memories, key=lambda memory: (memory.at, self.memories.index(memory)), reverse=True)
