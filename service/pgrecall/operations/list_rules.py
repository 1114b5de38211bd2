from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from pgrecall.database.calls import as_jsonb, private_call
from pgrecall.operations.contract.arguments import Arguments, Scopes
from pgrecall.operations.contract.operation import operation
from pgrecall.operations.contract.replies import Part, Reply
from pgrecall.operations.search.hits import stored_text
from pgrecall.operations.search.rows import HitRow
from pgrecall.service import Caller
from pgrecall.text.hidden import Revealed

_PINNED = private_call("SELECT * FROM memory_private.pinned_hits(:agent, :scope, :filters, 200, 200)")
_LASTING = private_call("SELECT (shown).* FROM memory_private.lasting_hits(:agent, :scope, :filters, NULL, NULL, 200)")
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
    return RulesReply(rules=[_rule(rows) for rows in rules if rows[0].kind != "conversation"])


def _rule(rows: list[HitRow]) -> Rule:
    first = rows[0]
    why = f" ({first.text})" if first.kind == "fact" and first.text else ""
    path = first.note_path if first.kind == "document" else None
    return Rule(id=first.id, text=stored_text(rows) + why, note_path=path)
