"""What each write does to one scope, as docs/api.md describes it.

A write returns the memory that its reply names, and what else the reply must hold. The caller gives a new memory its
id, once the service has chosen one. A write that is refused may be half done, so the caller tries it on a copy first.
"""

from itertools import product

from tests.trust.reference_timeline import (
    END_OF_TIME,
    START_OF_TIME,
    STATEMENTS,
    Conflict,
    Memory,
    Pin,
    Ruling,
    Timeline,
    front,
    head,
)

DIRECTED = ("replaces", "corrects")


class Refused(Exception):
    def __init__(self, status, current=None):
        self.status, self.current = status, current


def content(memory):
    return memory.text if memory and not memory.erased else None


class ReferenceModel(Timeline):
    def __init__(self, now):
        super().__init__()
        # The caller sets both before each write.
        self.now, self.writer = now, None
        self.series_by_name = {}

    # Saving

    def save_fact(self, writer, predicate, value, at, expires_at, add=False, replaces=()):
        return self._save_value(writer, self._series(predicate), value, at, expires_at, add=add, replaces=replaces)

    def _save_value(self, writer, series, value, at, expires_at, excused=False, add=False, replaces=()):
        instant = at or self.now
        latest, current, values = head(series, instant), head(series, self.now), self.values_held(series, instant)
        excused |= (
            bool(latest)
            and not (current and instant < current.at)
            and any(each.old.writer == writer for each in self.overruling(latest, self.now))
        )
        apart = [each for each in series if self.is_apart(each, instant)]
        named, latest = [each for each in replaces if each in series], None if latest in apart else latest
        if held := next((each for each in values if each.text == value), None):
            add = held in apart
        elif not (add := add or (any(each in apart for each in named) and latest not in named)):
            held = latest if latest and self.holds(latest, instant) else None
        ended = [each for each in values if each in apart and (each is held or not (value or named))]

        on_file = (held.text, held.expires_at, at if add else at and held.at) if held else (None, expires_at, None)
        if on_file == (value, expires_at, at) and (value or not (add or ended)):
            self._answer_conflicts(series, instant)
            return held, {"action": "nochange"}
        followed = self._followed_in(series)
        followed = ended if named or ended else [held] if held else followed
        beside = not (named or ended) and (add or any(self.is_apart(each, self.now) for each in followed))
        if proposal := self._propose("fact", series, value, at, expires_at, [*followed, *replaces], beside):
            return proposal
        self._answer_conflicts(series, instant)
        saved = self._add("fact", series, writer, value, at, expires_at)
        saved.added, closed = add, content(held) or (ended[0].text if ended else None)
        action = "backfill" if current and current.at > saved.at and not add else "supersede" if closed else "store"
        overwrites = action == "supersede" and content(held) and value not in (None, held.text)
        if overwrites and held.writer != writer and not excused:
            self.conflicts.append(Conflict(held, saved))
        elif overwrites and held in named:
            self._add_rulings([Ruling(saved, "replaces", held, saved.at, self.now)])
        again = [each for each in self.values_held(series, self.now) if each.text == value and each.at > instant]
        if again and action != "backfill":
            action = "backfill"
            self._rule(again[0], "replaces", [saved], again[0].at)
        self._rule(saved, "replaces", ended, saved.at)
        if action == "supersede" and content(held) and value != held.text:
            self._rule(saved, "replaces", self._repeats_covered(saved, held), saved.at)
        return saved, {"action": action, "closed": closed}

    def _answer_conflicts(self, series, instant):
        if (current := head(series, self.now)) and instant < current.at:
            return
        for conflict in self.conflicts:
            if conflict.old in series and conflict.old.writer == self.writer:
                conflict.closed_at = min(conflict.closed_at, self.now)

    def save_entry(self, writer, words, at, expires_at, replaces=()):
        for entry in self.memories:
            same = (entry.kind, entry.writer, entry.text, entry.at) == ("entry", writer, words, at)
            if same and entry.expires_at == expires_at and self.holds_or_will(entry, self.now):
                return entry, {"action": "nochange"}
        if proposal := self._propose("entry", [], words, at, expires_at, replaces):
            return proposal
        return self._add("entry", [], writer, words, at, expires_at), {"action": "store"}

    def correct(self, writer, target, words, at, expires_at):
        """An entry that replaces one note."""
        self._require_replaceable(target)
        if target.kind != "entry":
            if proposal := self._propose("entry", [], words, at, expires_at, [target]):
                return proposal
            saved = self._add("entry", [], writer, words, at, expires_at)
            self._rule(saved, "corrects", [target], START_OF_TIME)
            return saved, {"action": "store", "closed": None}
        if target.later_versions():
            newest = target.later_versions()[-1]
            raise Refused(409, None if newest.erased else newest)
        self._require_not_outdated(target)
        if proposal := self._propose("entry", target.series, words, at, expires_at, [target]):
            return proposal
        saved = self._add("entry", target.series, writer, words, at, expires_at)
        self._rule(saved, "replaces", self._repeats_covered(saved, target), saved.at)
        return saved, {"action": "supersede", "closed": target.text}

    def save_replacing(self, targets, save, *given):
        """Any other use of `replaces`."""
        saved, outcome = save(*given)
        if not saved:
            raise Refused(400)
        for target in [] if saved.unsaved else targets:
            self._require_replaceable(target)
            in_line = not (self.is_apart(saved, self.now) or self.is_apart(target, self.now))
            if target is saved or (target.series is saved.series and in_line):
                continue
            if saved in self.corrections(target, max(self.now, saved.at)):
                continue
            if target.kind not in STATEMENTS:
                self._rule(saved, "corrects", [target], START_OF_TIME if saved.kind == "entry" else saved.at)
                continue
            self._require_not_outdated(target)
            if outcome["action"] == "store":
                outcome = {"action": "supersede", "closedId": target.id}
            self._rule(saved, "replaces", [target, *self._repeats_covered(saved, target)], saved.at)
        return saved, outcome

    def _require_replaceable(self, target):
        if target.hidden:
            raise Refused(404)
        if target.kind == "conversation":
            raise Refused(400)

    def _require_not_outdated(self, target):
        """One that has only expired, or is yet to hold, may still be replaced."""
        instant = max(self.now, target.start)
        if self.ruled_to_replace(target, instant) or self.is_followed(target, instant):
            instead = sorted(self.corrections(target, self.now), key=self.memories.index)[::-1]
            instead = [each for each in instead if each.kind in STATEMENTS]
            instead += [head(target.series, self.now)] if target.kind == "fact" else []
            raise Refused(409, next((each for each in instead if each not in (None, target) and not each.erased), None))

    def save_document(self, writer, path, markdown, dated, expires_at):
        series = self._series(path)
        before = head(series, self.now)
        # One that a ruling has replaced counts, or saving it again would undo the ruling.
        held = before if before and not before.erased and before.expires_at > self.now else None
        if held and (held.text, held.expires_at) == (markdown, expires_at):
            return held, {"action": "nochange"}
        if proposal := self._propose("document", series, markdown, None, expires_at, self._followed_in(series)):
            return proposal
        saved = self._add("document", series, writer, markdown, None if series else dated, expires_at)
        return saved, {"action": "supersede" if held else "store"}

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

    def _series(self, name):
        # A name is text too, so it is forgotten with the last thing stored under it.
        if all(memory.erased for memory in self.series_by_name.get(name, [])):
            self.series_by_name[name] = []
        return self.series_by_name[name]

    def _add(self, kind, series, writer, text, at, expires_at=END_OF_TIME):
        memory = Memory(kind, series, writer, text, at or self.now, self.now, expires_at)
        series.append(memory)
        self.memories.append(memory)
        return memory

    # Rulings

    def relate_all(self, one, relation, others):
        actions = [self.relate(one, relation, other)[1]["action"] for other in others]
        pinned = self._pinned_against(others) if relation == "replaces" else []
        waits = any(link.one is one and link.other in pinned for link, _ in self.open_proposals(self.now))
        return one, {"action": "relate" if "relate" in actions else "nochange", "proposed": waits or None}

    def relate(self, one, relation, other):
        if one.hidden or other.hidden:
            raise Refused(404)
        if relation == "repeats" and not {one.kind, other.kind} <= {*STATEMENTS}:
            raise Refused(400)
        if other.kind == "turn":
            relation = relation.replace("replaces", "corrects")
        elif one.series is other.series and (one.kind, relation) == ("fact", "coexists"):
            return one, {"action": "relate" if self._keep_both(one, other) else "nochange"}
        elif one.series is other.series and not (one.added or other.added):
            if relation != "replaces" or one not in other.later_versions():
                raise Refused(409)
            if not self.is_apart(other, self.now):
                return one, {"action": "nochange"}
        if relation == "replaces" and (pinned := self._to_propose_on(one, other)):
            waiting = [link.other for link, _ in self.open_proposals(self.now) if link.one is one]
            fresh = [each for each in pinned if each not in waiting]
            self._link(one, "proposes", fresh)
            return one, {"action": "relate" if fresh else "nochange"}
        covered = [] if relation == "repeats" else self._repeats_covered(one, other)
        if not self._rule(one, relation, [other, *covered], self.now):
            return one, {"action": "nochange"}
        # An earlier ruling may have covered this side's repeats, and is undone for them too.
        for same in [] if relation == "repeats" else self._repeats_covered(other, one):
            if {same, other} in [ruling.pair for ruling in self.rulings_at(END_OF_TIME) if ruling.relation in DIRECTED]:
                self._rule(same, relation, [other], self.now)
        return one, {"action": "relate"}

    def _keep_both(self, *values):
        """It keeps the one that no longer holds, or else one that is apart already."""
        one, other = sorted(
            self.newest_first(values),
            key=lambda each: (not self.holds_or_will(each, self.now), self.is_apart(each, self.now)),
        )
        if one.is_ending or other.is_ending or not self.holds_or_will(one, self.now):
            raise Refused(409)
        return self._rule(one, "coexists", [other], self.now)

    def _add_rulings(self, rulings):
        """A ruling takes the place of whatever closed a conflict between the two. Keeping both closes it."""
        self.rulings += rulings
        for ruling in rulings:
            ruling.writer = self.writer
        for ruling, conflict in product(rulings, self.conflicts):
            if ruling.pair == {conflict.old, conflict.new}:
                conflict.once_closed.append((conflict.closed_at, self.now))
                closes = ruling.keeps_value and ruling.other is conflict.old
                conflict.closed_at, conflict.settled = self.now if closes else END_OF_TIME, False

    def _repeats_covered(self, one, other):
        """The other's repeats, which would take its place. One said after both is spared: the value may be back."""
        same = self.repeats(other, self.now)
        if one in same:
            return []
        earlier = [each for each in self.memories if each in same - {other} and each.at <= max(one.at, other.at)]
        return [each for each in earlier if not each.hidden and not self.is_followed(each, max(self.now, each.at))]

    def _rule(self, one, relation, others, at):
        """Returns the others on which that did not already stand."""
        standing = self.rulings_at(END_OF_TIME, relation)
        already = [ruling.pair for ruling in standing if relation not in DIRECTED or ruling.one is one]
        others = [other for other in others if {one, other} not in already]
        self._require_leave_to_rule(one, relation, others)
        self._add_rulings([Ruling(one, relation, other, at, self.now) for other in others])
        if self.has_circle():
            raise Refused(409)
        if relation == "replaces":
            # A pin is on a series, so an old value of a pinned fact has none to pass on.
            outdated = [each for each in others if not self.is_followed(each, max(each.at, min(at, self.now)))]
            if pins := [self.last_pin(each, self.now) for each in outdated if self.is_pinned(each, self.now)]:
                self._set_pins([one], True, max(at, min(pin.at for pin in pins)), min(pins, key=self.pins.index).owner)
        return others

    def undo_ruling(self, target, other):
        last = self.last_ruling(target, other)
        if not (last and last.relation) or last.relation == "proposes":
            raise Refused(409)
        self._require_unchanged(last.pair, last.saved_at)
        ones, others = (self.repeats(side, last.saved_at) for side in (last.one, last.other))
        for ruling in self.rulings_at(END_OF_TIME):
            if ruling.saved_at == last.saved_at and ruling.one in ones and ruling.other in others:
                self._require_leave_to_rule(ruling.one, None, [ruling.other])
                self._add_rulings([Ruling(ruling.one, None, ruling.other, self.now, self.now)])
        pin = self.last_pin(last.one, self.now)
        if pin and pin.saved_at == last.saved_at > last.one.saved_at:
            self._set_pins([last.one], False, self.now)
        return target, {"action": "reopen"}

    def _require_unchanged(self, sides, since):
        replaced = [ruling.other for ruling in self.rulings_at(END_OF_TIME, "replaces") if ruling.saved_at > since]
        for side in sides:
            followed = any(later.saved_at > since and later.at >= side.at for later in side.later_versions())
            if side.hidden or (followed and side.kind in STATEMENTS) or side in replaced:
                raise Refused(409)

    # Conflicts

    def settle(self, writer, fact, keep):
        if any(link.one is fact for link, _ in self.open_proposals(self.now)):
            if keep != "replaced":
                return self.decide(fact, keep)
            if fact.unsaved:
                raise Refused(409)
        elif keep == "proposed" or (fact.unsaved and not fact.erased):
            raise Refused(409)
        if fact.hidden:
            raise Refused(404)
        if not (conflicts := self.overruling(fact, self.now)):
            raise Refused(409)
        old, new = conflicts[0].old, conflicts[0].new
        if new.writer == writer:
            raise Refused(403)
        for conflict in conflicts:
            if conflict.new.writer != writer:
                conflict.closed_at, conflict.settled = self.now, True
        if keep == "replaced":
            self._require_unpinned([fact])
            at = new.at if new.at > self.now else None
            # A third agent's later value is overruled as by any other write.
            excused = head(fact.series, at or self.now).writer == new.writer
            fact, _ = self._save_value(writer, fact.series, old.text, at, old.expires_at, excused)
        elif (today := head(fact.series, self.now)) and self.holds(today, self.now):
            fact = today
        return fact, {"action": "settle"}

    def undo_settlement(self, writer, fact):
        conflicts = [conflict for conflict in self.conflicts if conflict.new.series is fact.series]
        if not (settled := [conflict for conflict in conflicts if conflict.settled]):
            raise Refused(409)
        last = max(settled[::-1], key=lambda conflict: conflict.closed_at)
        if last.new.writer == writer:
            raise Refused(403)
        since = last.closed_at
        saved_again = [value for value in fact.series if value.saved_at == since and not value.retired]
        self._require_unchanged([last.old, last.new, *saved_again], since)
        for conflict in conflicts:
            if conflict.closed_at == since:
                conflict.closed_at, conflict.settled = END_OF_TIME, False
                # as_of shows neither a retired value nor the settlement that saved it.
                conflict.once_closed += [] if saved_again else [(since, self.now)]
        self._require_unpinned(saved_again, with_repeats=False)
        for value in saved_again:
            value.retired = True
        return fact, {"action": "reopen"}

    # Pins

    def pin(self, target, pinned):
        if target.hidden:
            raise Refused(404)
        covered = self._covered_by_pin(target, pinned)
        heads = [head(memory.series, self.now) for memory in covered]
        apart = [value for memory in covered for value in memory.series if self.is_apart(value, self.now)]
        apart = [value for value in apart if not value.retired and value.at <= self.now]
        heads = [each for each in heads if each or not apart] + apart
        if pinned and all(each and each.expires_at <= self.now for each in heads):
            raise Refused(409)
        changed = self._set_pins(covered, pinned, self.now)
        return target, {"action": "nochange" if not changed else "pin" if pinned else "unpin"}

    def save_pinned(self, save, *given):
        saved, outcome = save(*given)
        if saved and not saved.unsaved:
            self._set_pins(self._covered_by_pin(saved, True), True, saved.at if saved.id is None else self.now)
        return saved, outcome

    def _covered_by_pin(self, target, pinned):
        """An id stands for whatever has replaced it. A hit is pinned if any of its repeats is."""
        covered = self.with_successors(target, self.now)
        return covered if pinned else {same for memory in covered for same in self.repeats(memory, self.now)}

    def _set_pins(self, memories, pinned, at, owner=None):
        memories = [memory for memory in memories if memory.kind != "turn"]
        changed = [memory for memory in memories if not memory.erased and self.is_pinned(memory, self.now) != pinned]
        if not pinned:
            self._require_unpinned(changed, with_repeats=False)
        elif not owner:
            changed = [memory for memory in changed if not self._pinned_against([memory])]
        self.pins += [Pin(each.series, pinned, min(at, self.now), self.now, owner or self.writer) for each in changed]
        return changed

    def _pinned_against(self, memories, with_repeats=True):
        return self.pinned_against(self.writer, memories, self.now, with_repeats)

    def _require_unpinned(self, memories, with_repeats=True):
        if self._pinned_against(memories, with_repeats):
            raise Refused(403)

    def _require_leave_to_rule(self, one, relation, others):
        for other in others:
            last = self.last_ruling(one, other)
            overturns = last and last.relation not in ("coexists", "settles", None) and last.writer != self.writer
            if overturns and (last.relation, relation) == ("proposes", "replaces"):
                overturns = False
            if relation == "repeats" or one.series is other.series or overturns:
                self._require_unpinned([one, other])
            elif relation in DIRECTED:
                self._require_unpinned([other])

    # Proposals

    def _followed_in(self, series):
        """Another agent's write ends a pin that has nothing left to guard."""
        if not self._pinned_against(series[:1]):
            return []
        if followed := front(series, lambda memory: self.holds(memory, self.now)):
            return [followed]
        self.pins.append(Pin(series, False, self.now, self.now, self.writer))
        return []

    def _propose(self, kind, series, text, at, expires_at, targets, added=False):
        """The outcome of the write, if a pin is in its way."""
        if not (pinned := self._pinned_against(targets)):
            return None
        for target in targets:
            self._require_replaceable(target)
            if target.kind in STATEMENTS and target.series is not series:
                self._require_not_outdated(target)
        for link, _ in self.open_proposals(self.now):
            sent = link.one
            terms = (sent.kind, sent.writer, sent.text, sent.at, sent.expires_at, sent.added)
            is_resent = terms == (kind, self.writer, text, at or sent.saved_at, expires_at, added)
            is_same_change = link.other is pinned[0] and {*self._proposed_against(sent)} == {*targets, *pinned}
            if sent.unsaved and sent in series and is_resent and is_same_change:
                return sent, {"action": "nochange", "proposed": True}
        saved = self._add(kind, series, self.writer, text, at, expires_at)
        saved.retired, saved.unsaved, saved.added = True, True, added
        self._link(saved, "proposes", {*targets, *pinned})
        return saved, {"action": "store", "proposed": True}

    def _proposed_against(self, memory):
        return [link.other for link in self.rulings if link.one is memory and link.relation == "proposes"]

    def _link(self, one, relation, others):
        self._add_rulings([Ruling(one, relation, other, self.now, self.now) for other in others])

    def _to_propose_on(self, one, other):
        """A proposal never takes the place of a ruling."""
        pinned = self._pinned_against([other])
        for memory in pinned:
            is_ruled = (last := self.last_ruling(one, memory)) and last.relation in (*DIRECTED, "repeats")
            if is_ruled or memory.series is one.series or (memory is not other and memory.kind == "document"):
                return []
        return pinned

    def decide(self, proposal, keep):
        awaiting = [(link, owner) for link, owner in self.open_proposals(self.now) if link.one is proposal]
        own = sorted((link.other for link, owner in awaiting if owner == self.writer), key=self.memories.index)
        if not own:
            raise Refused(403)
        against = [self.stands_against(memory, self.now) for memory in own]
        kept = against[0] if keep == "current" else self._accept(proposal) if proposal.unsaved else proposal
        for memory in against if kept is proposal else []:
            self.relate(proposal, "replaces", memory)
        self._link(proposal, "settles", [each for each in own if self.last_ruling(proposal, each).saved_at < self.now])
        return kept, {"action": "settle"}

    def _accept(self, proposal):
        """It is saved again as the owner's write, from now unless it is dated ahead or is a fact's history."""
        series, latest = proposal.series, head(proposal.series, self.now)
        is_dated = proposal.kind == "fact" and proposal.at != proposal.saved_at and not proposal.added
        is_history = is_dated and latest and proposal.at < latest.at
        if proposal.expires_at <= self.now and not is_history:
            raise Refused(409)
        said = proposal.text, proposal.at if is_history or proposal.at > self.now else None, proposal.expires_at
        targets = {}
        for linked in self._proposed_against(proposal):
            memory = self.stands_against(linked, self.now)
            ends_value = memory is linked and not proposal.added and self.is_apart(memory, self.now)
            if memory and (memory.series is not series or ends_value):
                targets[memory] = None
        targets = sorted(targets, key=self.memories.index)

        if proposal.kind == "document":
            path = next(name for name, its in self.series_by_name.items() if its is series)
            saved, _ = self.save_document(self.writer, path, *said)
        elif proposal.kind == "fact":
            saving = self._save_value, self.writer, series, *said, True, proposal.added, targets
            saved, _ = self.save_replacing(targets, *saving) if targets else saving[0](*saving[1:])
        elif proposal is not series[0]:
            saved, _ = self.correct(self.writer, [each for each in series if not each.retired][-1], *said)
        elif len(targets) == 1 and targets[0].kind != "fact":
            saved, _ = self.correct(self.writer, targets[0], *said)
        else:
            saved, _ = self.save_replacing(targets, self.save_entry, self.writer, *said, targets)
        if not saved or saved.unsaved:
            raise Refused(403 if saved else 409)
        return saved

    # Taking back

    def set_retired(self, target, all_versions, retired):
        if target.erased:
            raise Refused(404)
        covered = self._covered(target, all_versions and target.kind != "conversation")
        if target.unsaved and not retired:
            raise Refused(409)
        changed = [memory for memory in covered if memory.retired != retired and not memory.unsaved]
        self._require_unpinned(changed, with_repeats=False)
        # What is restored brings its rulings back.
        restored = [] if retired or not changed else target.series if target.kind == "conversation" else changed
        for ruling in self.not_undone("replaces", "repeats"):
            if ruling.relation == "repeats" and ruling.pair & {*restored}:
                self._require_unpinned(list(ruling.pair))
            elif ruling.one in restored:
                self._require_unpinned([ruling.other])
        for memory in changed:
            memory.retired = retired
        if self.has_circle():
            raise Refused(409)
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
