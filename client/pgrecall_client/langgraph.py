"""A LangGraph store. An item is a document at `langgraph/<namespace>/<key>`, with its value as the metadata."""

import asyncio
import json
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from itertools import chain, islice
from typing import Any
from urllib.parse import quote, unquote

try:
    from langgraph.store.base import (
        BaseStore,
        GetOp,
        Item,
        ListNamespacesOp,
        MatchCondition,
        Op,
        PutOp,
        Result,
        SearchItem,
        SearchOp,
        get_text_at_path,
    )
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("PgrecallStore needs LangGraph: install pgrecall-client[langgraph].") from error

from pgrecall_client import Client, NotFound, SemanticUnavailable, user_scope
from pgrecall_client._store_filters import as_where, matches
from pgrecall_client.models import Hit, ReadReply, StoredMemory

Namespace = tuple[str, ...]

_MOST_MATCHES, _LONGEST_QUERY, _LONGEST_PAGE = 200, 2000, 1000
# Replies go to a program, so no budget of tokens should cut them.
_UNBOUNDED = 10_000_000
# A document may not be blank.
_NO_TEXT = "-"


class PgrecallStore(BaseStore):
    """Keeps each user's items in that user's scope, and others in `scope`. It needs `users`, `scope` or both.

    Args:
        scope: Where items that are no user's are kept. There is no default, because every agent may read `global`.
        users: The labels that come before a user's id. With `("users",)`, the namespace `("users", "mira", "notes")`
            is kept in the scope `user:mira`. With `()`, the first label of every namespace is a user's id.
        fields: The parts of a value that a query searches, as in LangGraph's `index`. Default: all of it.
        erase: Deleting erases an item for good, which needs the right to erase. Otherwise it retires the item.

    Hits and briefings show only an item's key and its indexed text. It differs from `InMemoryStore` in these ways:

    - A value is JSON of up to 16 KiB. A namespace and key have about 500 characters together, once URL-encoded.
    - A query ranks up to 200 passages, with scores from 0 to 1 that are not cosines. Other items follow with no score,
      newest first. An item put with `index=False` can still match by its key.
    - `ttl` counts from the last `put`, and reading does not refresh it. An expired item stays as history.
    - `$gt` and the like compare numbers with numbers and strings with strings, and pass over anything else.
    - An emptied namespace is not listed. `list_namespaces` reads every item under its prefix, and so may a filter
      with only `$ne`, arrays, nulls or nested objects.
    - A batch is several calls, not one transaction.
    """

    supports_ttl = True

    def __init__(
        self,
        client: Client,
        *,
        scope: str | None = None,
        users: Namespace | None = None,
        fields: list[str] | None = None,
        erase: bool = False,
    ) -> None:
        if not isinstance(client, Client):
            raise TypeError("PgrecallStore takes a Client, which serves its async methods too.")
        if isinstance(users, str):
            raise TypeError(f"users is a tuple of labels, such as ({users!r},).")
        if users is None and not scope:
            raise ValueError(
                'Say where items are kept: users=("users",) gives each user in ("users", <id>, ...) a scope, '
                'and scope="project:<name>" shares the items among all who read it.'
            )
        self._client, self._users, self._fields, self._erase = client, users, fields, erase
        # As replies spell it.
        self._scope = scope if not scope or scope.startswith("user:") else scope.lower().replace("scope:", "project:")

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """As in LangGraph's own stores, reads come before the batch's writes, and an item's last write wins."""
        ops = list(ops)
        results = [self._read(op) for op in ops]
        for put in {(op.namespace, op.key): op for op in ops if isinstance(op, PutOp)}.values():
            self._write(put)
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, ops)

    def _read(self, op: Op) -> Result:
        match op:
            case GetOp():
                stored = self._stored(op.namespace, op.key)
                return Item(**_item(stored)) if stored and stored.current else None
            case SearchOp():
                return self._search(op)
            case ListNamespacesOp():
                return self._namespaces(op)
            case PutOp():
                return None
        raise ValueError(f"{type(op).__name__} is not an operation of a store.")

    def _write(self, op: PutOp) -> None:
        if op.value is not None:
            if not (scope := self._scope_of(op.namespace)):
                raise ValueError(f"The namespace {op.namespace} is no user's. Give PgrecallStore a scope for it.")
            self._client.save_note(
                _folder(op.namespace) + quote(op.key, safe=""),
                self._searchable(dict(op.value), op).strip() or _NO_TEXT,
                scope=scope,
                metadata=op.value,
                expires_at=None if op.ttl is None else datetime.now(UTC) + timedelta(minutes=op.ttl),
            )
        elif stored := self._stored(op.namespace, op.key):
            (self._client.erase_memory if self._erase else self._client.retire_memory)(stored.id, all_versions=True)

    def _searchable(self, value: dict[str, Any], op: PutOp) -> str:
        if op.index is False:
            return ""
        if (fields := self._fields if op.index is None else op.index) is not None:
            return "\n\n".join(text for field in fields for text in get_text_at_path(value, field))
        return "\n".join(
            f"{key}: {each if isinstance(each, str) else json.dumps(each, ensure_ascii=False, default=str)}"
            for key, each in value.items()
        )

    def _stored(self, namespace: Namespace, key: str) -> ReadReply | None:
        if not (scope := self._scope_of(namespace)):
            return None
        path = _folder(namespace) + quote(key, safe="")
        try:
            return self._client.read_memory(path=path, scope=scope, max_tokens=_UNBOUNDED)
        except NotFound:
            return None

    def _search(self, op: SearchOp) -> list[SearchItem]:
        """The best matches, and then the other items, newest first."""
        wanted, end = op.filter or {}, op.offset + op.limit
        within: dict[str, Any] = self._within(op.namespace_prefix) | {"where": as_where(wanted)}
        if not within["scope"]:
            return []
        hits = self._hits(op.query, within) if op.query and op.query.strip() else []
        ranked = {_place(hit): _between_0_and_1(hit.score) for hit in hits if self._is_ours(hit)}
        # A hit leaves the value out, to keep what was not indexed out of prompts.
        read = ((self._stored(*place), score) for place, score in ranked.items())
        listed = self._client.iter_memories(**within, limit=_LONGEST_PAGE if wanted else min(end + 1, _LONGEST_PAGE))
        found = chain(
            (SearchItem(**_item(stored), score=score) for stored, score in read if stored and stored.current),
            (
                SearchItem(**_item(stored))
                for stored in listed
                if self._is_ours(stored) and _place(stored) not in ranked
            ),
        )
        return list(islice((item for item in found if matches(item.value, wanted)), op.offset, end))

    def _hits(self, query: str, within: dict[str, Any]) -> list[Hit]:
        query, within = query.strip()[:_LONGEST_QUERY], within | {"top_k": _MOST_MATCHES}
        try:
            reply = self._client.search_memory(query, **within, ranked_by="score", include_weak=True, evidence=False)
        except SemanticUnavailable:
            return list(self._client.search_text(query, **within).hits)
        return list(reply.hits)

    def _namespaces(self, op: ListNamespacesOp) -> list[Namespace]:
        conditions = op.match_conditions or ()
        prefix = next((tuple(each.path) for each in conditions if each.match_type == "prefix"), ())
        within = self._within(prefix[: prefix.index("*")] if "*" in prefix else prefix)
        listed = self._client.iter_memories(**within, limit=_LONGEST_PAGE) if within["scope"] else ()
        found = {_place(stored)[0] for stored in listed if self._is_ours(stored)}
        kept = {namespace[: op.max_depth] for namespace in found if all(_meets(namespace, each) for each in conditions)}
        return sorted(kept)[op.offset : op.offset + op.limit]

    def _scope_of(self, namespace: Namespace) -> str | None:
        users = self._users
        if users is not None and len(namespace) > len(users) and namespace[: len(users)] == users:
            return user_scope(namespace[len(users)])
        return self._scope

    def _within(self, prefix: Namespace) -> dict[str, Any]:
        spans_users = self._users is not None and self._users[: len(prefix)] == prefix
        scope = "*" if spans_users else self._scope_of(prefix)
        return {"scope": scope, "kind": ["document"], "path_prefix": _folder(prefix), "max_tokens": _UNBOUNDED}

    def _is_ours(self, found: Hit | StoredMemory) -> bool:
        """A read of every scope also finds the items of other stores."""
        return found.kind == "document" and found.scope == self._scope_of(_place(found)[0])


def _folder(namespace: Namespace) -> str:
    return "langgraph/" + "".join(f"{quote(label, safe='')}/" for label in namespace)


def _place(found: Hit | StoredMemory | ReadReply) -> tuple[Namespace, str]:
    _, *namespace, key = map(unquote, str(found.note_path).split("/"))
    return tuple(namespace), key


def _item(stored: StoredMemory | ReadReply) -> dict[str, Any]:
    namespace, key = _place(stored)
    times = {"created_at": stored.first_saved_at or stored.saved_at, "updated_at": stored.saved_at}
    return {"namespace": namespace, "key": key, "value": stored.metadata or {}, **times}


def _between_0_and_1(score: float | None) -> float:
    """The service's scores have no upper bound. This keeps their order."""
    positive = max(score or 0.0, 0.0)
    return positive / (1 + positive)


def _meets(namespace: Namespace, condition: MatchCondition) -> bool:
    step = 1 if condition.match_type == "prefix" else -1
    pairs = zip(namespace[::step], condition.path[::step], strict=False)
    return len(namespace) >= len(condition.path) and all(wanted in ("*", label) for label, wanted in pairs)
