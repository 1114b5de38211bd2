"""Which memories an action is on, and calling an operation on them in as few calls as it accepts."""

from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from itertools import chain
from typing import Generic, TypeVar

from pgrecall.errors import (
    Conflict,
    Forbidden,
    InvalidArgument,
    ModelUnavailable,
    NotFound,
    PgrecallError,
    TooLarge,
)
from pgrecall.http.console.finding import explained, listing_of, matching_rows, search_of
from pgrecall.http.console.visit import Fields
from pgrecall.operations.contract.arguments import MOST_COUNTED
from pgrecall.operations.contract.stored import StoredMemory
from pgrecall.operations.list_memories import list_memories
from pgrecall.operations.search_memory import SearchRefusal, SearchReply, search_memory
from pgrecall.service import Caller

R = TypeVar("R")
# Ids, in groups that each lie in one scope. A form has a field for each group, with spaces between its ids.
Groups = list[list[str]]

MOST_HITS = 200
MOST_EXAMPLES = 20
_TOO_MANY = (
    f"That is more than {MOST_COUNTED:,} memories, the most that one action takes, so nothing was changed. "
    "Narrow the filters. To erase a whole scope, call `erase_scope`."
)


@dataclass(frozen=True)
class Selection:
    groups: Groups
    examples: list[StoredMemory] = field(default_factory=list)
    may_be_more: bool = False


def ids_in(groups: Groups) -> list[str]:
    return list(chain.from_iterable(groups))


def ticked(form: Fields) -> Selection:
    groups = [group.split() for group in dict.fromkeys(form.all("id"))]
    if not groups:
        raise InvalidArgument("Nothing was selected, so nothing was changed. Tick at least one memory.")
    if len(ids_in(groups)) > MOST_COUNTED:
        raise TooLarge(_TOO_MANY)
    return Selection(groups)


async def all_listed(caller: Caller, query: Fields) -> Selection:
    sent = listing_of(query)
    page = await list_memories(caller, sent | {"limit": MOST_EXAMPLES, "count_up_to": MOST_COUNTED + 1})
    if (page.total or 0) > MOST_COUNTED:
        raise TooLarge(_TOO_MANY)
    examples, by_scope = page.items, defaultdict(list)
    while True:
        for memory in page.items:
            by_scope[memory.scope].append(str(memory.id))
        if not page.next_cursor:
            return Selection(list(by_scope.values()), examples)
        page = await list_memories(caller, sent | {"limit": 500, "cursor": page.next_cursor})


async def all_found(caller: Caller, query: Fields) -> Selection:
    """The matches that are not weak, with their repeats. Each is an example, since no filter says what they are."""
    operation, sent = search_of(query, by_words=query.get("mode") == "words")
    strictly = {"include_weak": False, "evidence": False} if operation is search_memory else {}
    found = await explained(caller, operation, sent | {"top_k": MOST_HITS} | strictly)
    if isinstance(found, SearchRefusal):
        raise ModelUnavailable(found.message)
    if isinstance(found, SearchReply) and not found.relevance.relevant:
        raise InvalidArgument("Nothing closely matches that search, so nothing was changed. Tick the ones you mean.")
    examples: dict[str, StoredMemory] = {}
    by_scope: dict[str, dict[str, None]] = defaultdict(dict)
    for hit in found.hits:
        for row in matching_rows(hit):
            by_scope[row.scope] |= dict.fromkeys([row.id, *(row.repeats or ())])
            shown = {"id": row.id, "kind": "turn" if row.note_id and row.speaker else row.kind, "text": row.text}
            examples.setdefault(row.id, StoredMemory.listed(dict(hit) | shown).abridged())
    seats = sum(len(hit.rows) for hit in found.hits)
    return Selection([list(ids) for ids in by_scope.values()], list(examples.values()), seats >= MOST_HITS)


@dataclass
class Calls(Generic[R]):
    """An operation refuses a whole call for one id. Halving the call finds that id, and gets the rest done."""

    call: Callable[[list[str]], Awaitable[R]]
    most_ids: int
    replies: list[R] = field(default_factory=list)
    accepted: Groups = field(default_factory=list)
    refusals: list[tuple[PgrecallError, list[str]]] = field(default_factory=list)
    fault: PgrecallError | None = None
    """A failure that no id caused. Nothing is tried after it."""

    async def make(self, groups: Groups) -> None:
        ids = ids_in(groups)
        if self.fault:
            self.refusals.append((self.fault, ids))
        elif ids and (len(ids) > self.most_ids or not await self._settles(groups, ids)):
            if len(groups) == 1:
                groups = [ids[: len(ids) // 2], ids[len(ids) // 2 :]]
            await self.make(groups[: len(groups) // 2])
            await self.make(groups[len(groups) // 2 :])

    async def _settles(self, groups: Groups, ids: list[str]) -> bool:
        try:
            self.replies.append(await self.call(ids))
            self.accepted += groups
        except (Forbidden, NotFound, Conflict, InvalidArgument) as error:
            if len(groups if isinstance(error, Forbidden) else ids) > 1:
                return False
            self.refusals.append((type(error)(error.reason), ids))
        except PgrecallError as error:
            self.fault = error
            self.refusals.append((error, ids))
        return True

    def reasons(self) -> dict[str, list[str]]:
        reasons: dict[str, list[str]] = defaultdict(list)
        for error, ids in self.refusals:
            reasons[error.message] += ids
        return reasons
