"""Lays out activity as a bar for each day, stacked by agent."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import count

from pgrecall.operations.get_overview import DayOfActivity

# The stylesheet has a fill for each of these, and one for the rest.
_NAMED_AGENTS = 4
# No agent's name has a space.
_THE_REST = "other agents"


@dataclass(frozen=True)
class Chart:
    totals: dict[str, int]
    """By agent, the busiest first."""
    days: dict[date, list[int]]
    """Each day's changes, in the order of `totals`."""
    ceiling: int


def chart(activity: list[DayOfActivity], first_day: date, length: int) -> Chart:
    by_agent: Counter[str] = Counter()
    for each in activity:
        by_agent[each.source] += each.changes
    totals = dict(by_agent.most_common(None if len(by_agent) == _NAMED_AGENTS + 1 else _NAMED_AGENTS))
    if rest := by_agent.total() - sum(totals.values()):
        totals[_THE_REST] = rest
    places = {name: place for place, name in enumerate(totals)}
    days = {first_day + timedelta(days=later): [0] * len(totals) for later in range(length)}
    for each in activity:
        days[each.day][places.get(each.source, -1)] += each.changes
    return Chart(totals, days, _round_above(max(map(sum, days.values()))))


def _round_above(highest: int) -> int:
    """Even, so that the line halfway up is a whole number too."""
    levels = (step * int(10**power) for power in count() for step in (2, 4, 6, 8, 10))
    return next(level for level in levels if level >= highest)
