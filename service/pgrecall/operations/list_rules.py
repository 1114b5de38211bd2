from collections.abc import Iterator, Sequence, Set
from datetime import date
from itertools import groupby
from operator import attrgetter
from typing import Annotated, Literal

from pydantic import Field

from pgrecall.database.calls import as_jsonb, private_call
from pgrecall.operations.contract.arguments import Arguments, Scopes
from pgrecall.operations.contract.filters import Kind
from pgrecall.operations.contract.operation import operation
from pgrecall.operations.contract.replies import Part, Reply
from pgrecall.operations.search.hits import stored_text
from pgrecall.operations.search.rows import HitRow
from pgrecall.service import Caller
from pgrecall.text.hidden import Revealed

_PINNED = private_call("SELECT * FROM memory_private.pinned_hits(:agent, :scope, :filters, 200, 200)")
_LASTING = private_call("SELECT (shown).* FROM memory_private.lasting_hits(:agent, :scope, :filters, NULL, NULL, 200)")
_ALL_LASTING = private_call("""
    SELECT (shown).*, (SELECT lasting FROM memory_private.memories WHERE public_id = (shown).id) AS is_said
    FROM memory_private.lasting_hits(:agent, :scope, '{}', NULL, NULL, :at_most)
""")
_LASTING_A_PAGE = 100
_NO_CONVERSATIONS = {"kinds": ["fact", "entry", "document"]}


class RulesArguments(Arguments):
    scope: Scopes = "global"


class Rule(Part):
    id: str
    text: Revealed
    note_path: str | None = None
    """The document that it came from."""


class RulesReply(Reply):
    rules: list[Rule]

    def shown(self) -> Iterator[str | None]:
        yield from (rule.id for rule in self.rules)


class LastingArguments(RulesArguments):
    cursor: Annotated[int, Field(ge=0, le=100_000)] = 0
    """How many to pass over."""


class Lasting(Rule):
    kind: Kind
    scope: str
    source: str
    day: date | None
    pinned: bool
    why: Literal["said", "guessed", "correction"]
    """Its writer said so, it was guessed, or it comes with a lasting memory that it corrects."""


class LastingReply(Reply):
    items: list[Lasting]
    next_cursor: int | None = None

    def shown(self) -> Iterator[str | None]:
        yield from (item.id for item in self.items)


@operation("read", scope="project:demo")
async def list_lasting(caller: Caller, arguments: LastingArguments) -> LastingReply:
    """For the console: all that a briefing may draw on after the pins, the most certain first."""
    end = arguments.cursor + _LASTING_A_PAGE
    rows = await caller.database.rows(_ALL_LASTING, agent=caller.name, scope=arguments.scope, at_most=end + 1)
    items = [
        Lasting(
            id=row.id,
            text=stored_text([row]) if row.kind == "fact" else row.text or "",
            note_path=row.note_path if row.kind in ("document", "conversation") else None,
            kind=row.kind,
            scope=row.scope,
            source=row.source,
            day=row.session_date,
            pinned=bool(row.pinned),
            why="said" if row.is_said else "guessed" if row.reason == "lasting" else "correction",
        )
        for row in rows[arguments.cursor : end]
    ]
    return LastingReply(items=items, next_cursor=end if rows[end:] else None)


@operation("read", scope="project:demo")
async def list_rules(caller: Caller, arguments: RulesArguments) -> RulesReply:
    """What `pgrecall rules` prints: up to 200 pinned memories, and then up to 200 lasting facts, entries and rules of
    rules files, oldest first. Conversations are left out."""
    asked = {"agent": caller.name, "scope": arguments.scope, "filters": as_jsonb(_NO_CONVERSATIONS)}
    pins: Sequence[HitRow] = await caller.database.rows(_PINNED, **asked)
    lasting: Sequence[HitRow] = await caller.database.rows(_LASTING, **asked)
    pinned = {row.id for row in pins}
    # In an order that a new rule does not disturb, so that it adds one line to a diff.
    others = sorted(
        (row for row in lasting if row.id not in pinned),
        key=lambda row: (str(row.session_date), row.note_path or "", row.position, row.text or "", row.id),
    )
    rules = [list(rows) for _, rows in groupby(pins, attrgetter("id"))] + [[row] for row in others]
    corrections = {row.replaced_by for row in (*pins, *lasting)}
    corrections.update(row.id for row in (*pins, *lasting) if row.reason == "correction")
    return RulesReply(rules=[_rule(rows, corrections) for rows in rules if rows[0].kind != "conversation"])


def _rule(rows: list[HitRow], corrections: Set[str | None]) -> Rule:
    first = rows[0]
    why = f" ({first.text})" if first.kind == "fact" and first.text else ""
    if first.id in corrections:
        why += " (This is a correction. It overrides any rule that disagrees.)"
    if first.has_hidden_correction:
        why += f" (A conversation has corrected part of this. Read {first.id} in memory.)"
    path = first.note_path if first.kind == "document" else None
    return Rule(id=first.id, text=stored_text(rows) + why, note_path=path)
