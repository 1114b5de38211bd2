"""Reads files into records, and sends them in small batches."""

import asyncio
import heapq
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from pydantic_core import to_json

from pgrecall.errors import InvalidArgument, RateLimited, TooLarge
from pgrecall.operations.contract.operation import Operation
from pgrecall.operations.import_records import MOST_RECORDS, import_records, prune_imported
from pgrecall.operations.import_snapshot import import_snapshot
from pgrecall.operations.match_folder import match_folder
from pgrecall.process.threads import abandonable
from pgrecall.remote.endpoint import Endpoint, Unreachable
from pgrecall.service import Caller
from pgrecall.text.dates import Times
from pgrecall.text.secrets import MASK
from pgrecall.transfer import formats
from pgrecall.transfer.files import NEEDS_EXTRA, File, Unreadable
from pgrecall.transfer.formats.source import Source
from pgrecall.transfer.items import Item, Skip
from pgrecall.transfer.report import Report

T = TypeVar("T")

_BYTES_PER_BATCH = 128 * 1024
_RESUME = "What was imported is kept. Run the same command again to resume."
_LONGEST_WAIT = 60
# The notes by which a moved or cloned folder is recognised: how many, and the size of the largest.
_SAMPLE, _LARGEST_SAMPLED = 40, 32 * 1024


def batches(values: Iterable[T], content: Callable[[T], object]) -> Iterator[list[T]]:
    """A large value gets its own batch, so that others are not refused with it if it exceeds the request limit."""
    batch: list[T] = []
    total = 0
    for value in values:
        size = len(to_json(content(value)))
        if batch and (total + size > _BYTES_PER_BATCH or len(batch) == MOST_RECORDS):
            yield batch
            batch, total = [], 0
        batch.append(value)
        total += size
    if batch:
        yield batch


async def read_in_thread(source: Iterator[list[T]]) -> AsyncIterator[list[T]]:
    """Reading a large file must not hold up the indexer, which shares the event loop."""
    while batch := await asyncio.to_thread(next, source, None):
        yield batch


@dataclass
class Importer:
    destination: Caller | Endpoint
    scope: str
    origin: str
    times: Times
    dry_run: bool
    report: Report = field(default_factory=Report)
    per_user: bool = False
    is_scope_named: bool = True
    restore_erased: bool = False
    # The origins that this folder was imported from before it was moved or cloned.
    copy_of: list[str] = field(default_factory=list)
    # The scopes that records were sent to.
    scopes: set[str] = field(default_factory=set)
    # The files whose notes pruning must leave: those that were imported, could not be read or ran out of time.
    kept: set[str] = field(default_factory=set)
    _has_named_extra: bool = False

    async def recognise(self, files: list[File]) -> None:
        """Finds out whether the folder was imported before from another place."""
        notes = [file for file in files if file.is_document and not file.needs_extra]
        if sample := await asyncio.to_thread(self._sample, notes):
            asked = {"origin": self.origin, "records": sample, "total": len(notes)}
            with suppress(TooLarge):  # The sample is one note, which will be skipped by name.
                self.copy_of = (await self.call(match_folder, self._common() | asked))["copyOf"]

    async def load(self, files: Iterable[File]) -> None:
        found = (each for file in files for each in self._read(file))
        async for batch in read_in_thread(batches(found, lambda each: getattr(each[1], "record", None))):
            records = defaultdict(list)
            for _, item in batch:
                if isinstance(item, Item):
                    records[item.scope].append(item.record | {"copy_of": self.copy_of or None})
            results = {scope: iter(await self._send(scope or self.scope, its)) for scope, its in records.items()}
            for path, item in batch:
                if isinstance(item, Skip):
                    self.report.skip(path, item.where, item.reason)
                else:
                    self._count(path, item, next(results[item.scope]))

    async def prune(self, files: list[File]) -> None:
        """A file that is now empty or refused counts as gone: its old text is not what it says."""
        if unreadable := [file.path for file in files if file.is_unreadable_folder]:
            self.report.skip(unreadable[0], None, "Nothing was pruned, because the notes in it may still be there.")
            return
        asked = {"origin": self.origin, "keep": sorted(path.strip() for path in self.kept)}
        reply = await self.call(prune_imported, self._common() | asked)
        self.report.pruned = reply["paths"]
        for path in sorted(set(reply.get("pinned", ())) - {file.path for file in files}):
            self.report.warn(path, "It is gone, but its note stays, because another agent pinned it.")

    async def call(self, operation: Operation[Any, Any], arguments: dict[str, Any]) -> dict[str, Any]:
        """It waits out a service's rate limit."""
        if self.restore_erased and operation in (import_records, import_snapshot):
            arguments = arguments | {"restore_erased": True}
        while isinstance(self.destination, Endpoint):
            try:
                return await abandonable(partial(self.destination.call, operation.name, arguments))
            except RateLimited as limit:
                await asyncio.sleep(min(limit.retry_after, _LONGEST_WAIT))
            except Unreachable as failure:
                raise Unreachable(f"{failure.message} {_RESUME}", reason=failure.message) from None
        reply: dict[str, Any] = (await operation(self.destination, arguments)).as_dict()
        return reply

    def _sample(self, notes: list[File]) -> list[dict[str, Any]]:
        small = [note for note in notes if note.size <= _LARGEST_SAMPLED]
        small = small or heapq.nsmallest(1, notes, key=lambda note: note.size)
        records = []
        for note in small[:: len(small) // _SAMPLE + 1]:
            with suppress(InvalidArgument, TooLarge):  # Reported when the file is imported.
                first = next(formats.read(self._source(note)), None)
                if isinstance(first, Item) and first.record.get("origin") == self.origin:
                    records.append(first.record)
        return records

    def _source(self, file: File) -> Source:
        return Source(file, self.scope, self.origin, self.times, self.per_user, self.is_scope_named)

    def _read(self, file: File) -> Iterator[tuple[str, Item | Skip]]:
        if file.needs_extra:
            self.kept.add(file.path)  # An installation with the extra may have imported it.
            self.report.left_out[file.suffix] += 1
            if not self._has_named_extra:
                self.report.warn(file.path, NEEDS_EXTRA)
            self._has_named_extra = True
            return
        source = self._source(file)
        try:
            for found in formats.read(source):
                yield file.path, found
        except (InvalidArgument, TooLarge) as error:
            if isinstance(error, Unreadable):
                self.kept.add(file.path)
            yield file.path, Skip(None, error.message)
        self.report.left_out += source.left_out
        for warning in source.warnings:
            self.report.warn(file.path, warning)

    async def _send(self, scope: str, records: list[dict[str, Any]]) -> list[dict[str, Any]]:
        self.scopes.add(scope)
        asked = self._common() | {"scope": scope, "records": records}
        try:
            return list((await self.call(import_records, asked))["results"])
        except TooLarge as error:
            return [{"outcome": "skipped", "reason": error.message}] * len(records)

    def _count(self, path: str, item: Item, result: dict[str, Any]) -> None:
        if result["outcome"] != "skipped" or result.get("timedOut"):
            self.kept.add(path)
        if result["outcome"] == "skipped":
            self.report.skip(path, item.where, result["reason"])
            return
        arguments = item.record["arguments"]
        self.report.count(result["outcome"], (item.scope, arguments["path"]) if "turns" in arguments else None)
        self.report.erased_turns += result.get("erasedTurns", 0)
        if result["outcome"] == "added" and (placed := result.get("path")):
            self.report.warn(path, f"Its path holds a note from elsewhere, so it is saved at {placed}.")
        self.report.turns += result.get("turns", 0)
        for warning in result.get("warnings", ()):
            self.report.warn(path, warning)
        if item.record.get("witness") and any(MASK in turn["text"] for turn in arguments["turns"]):
            self.report.warn(path, "A secret was masked in turns.")  # A coding agent's log is masked as it is read.
        for ref in result.get("clashes", ()):
            self.report.skip(path, item.where, f"The turn {ref} is stored with other text, and turns never change.")

    def _common(self) -> dict[str, Any]:
        return {"scope": self.scope, "dry_run": self.dry_run}
