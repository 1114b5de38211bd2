"""Checks one of our own exports, and loads it."""

import asyncio
from collections.abc import Iterator
from itertools import groupby
from typing import Any, TypeVar

from pydantic import Field

from pgrecall.errors import InvalidArgument, TooLarge
from pgrecall.operations.configure_scope import ExportedSettings
from pgrecall.operations.contract.arguments import Arguments, Label, Scope
from pgrecall.operations.import_snapshot import Exported, Writer, import_snapshot
from pgrecall.transfer.files import File
from pgrecall.transfer.importer import Importer, batches, read_in_thread
from pgrecall.transfer.items import Skip
from pgrecall.transfer.json_values import lines_in

FORMAT = "pgrecall-export"
VERSION = 3

Model = TypeVar("Model", bound=Arguments)
# Its place in the file, the memory, and the agents that wrote it, ruled on it or pinned it.
Line = tuple[str, dict[str, Any], list[dict[str, Any]]]


class _Settings(Arguments):
    languages: dict[Scope, Label] = Field(default_factory=dict)
    settings: dict[Scope, ExportedSettings] = Field(default_factory=dict)


def is_snapshot(file: File) -> bool:
    try:
        with file.without_progress().open(errors="replace") as text:
            return not file.is_note and f'"format":"{FORMAT}"' in "".join(text.readline(4096).split())
    except InvalidArgument:
        return False


async def load_snapshot(importer: Importer, file: File, only_scope: str | None) -> list[str]:
    """Returns the scopes. The whole file is checked first, so a damaged one changes nothing."""
    scopes = await asyncio.to_thread(_checked_scopes, file)
    settings = await asyncio.to_thread(_settings, file)
    if only_scope and only_scope not in (*scopes, *settings):
        raise InvalidArgument(f"{file.path} holds nothing of {only_scope}. An export keeps its own scopes.")
    for scope, its in settings.items():
        if only_scope in (None, scope):
            await _load_settings(importer, file, scope, its)
    wanted = (line for line in _lines(file) if only_scope in (None, line[1]["scope"]))
    runs = (run for _, run in groupby(wanted, lambda line: line[1]["scope"]))
    async for batch in read_in_thread(batch for run in runs for batch in batches(run, lambda line: line[1])):
        arguments = {
            "scope": batch[0][1]["scope"],
            "writers": list({writer["name"]: writer for _, _, writers in batch for writer in writers}.values()),
            "memories": [memory for _, memory, _ in batch],
            "dry_run": importer.dry_run,
        }
        reply = await importer.call(import_snapshot, arguments)
        for (where, memory, _), result in zip(batch, reply["results"], strict=True):
            if result["outcome"] == "skipped":
                importer.report.skip(file.path, where, f"The {memory['kind']} {memory['id']}: {result['reason']}")
            elif memory["kind"] == "turn" and result["outcome"] != "erased":
                importer.report.turns += result["outcome"] == "added" and "erased_at" not in memory
            elif "erased_at" not in memory:
                importer.report.count(result["outcome"])
    return [only_scope] if only_scope else scopes


async def _load_settings(importer: Importer, file: File, scope: str, settings: dict[str, object]) -> None:
    arguments = {"scope": scope, **settings, "writers": [], "memories": [], "dry_run": importer.dry_run}
    for result in (await importer.call(import_snapshot, arguments))["results"]:
        if result["outcome"] == "skipped":
            importer.report.skip(file.path, "line 1", f"The settings of {scope}: {result['reason']}")


def _settings(file: File) -> dict[str, dict[str, object]]:
    """By scope, as import_snapshot takes them."""
    header = next(value[1] for value in lines_in(file.without_progress()) if not isinstance(value, Skip))
    given = _parsed(_Settings, {name: header.get(name) for name in _Settings.model_fields}, file, "line 1").model_dump()
    return {
        scope: {"language": given["languages"].get(scope), "settings": given["settings"].get(scope)}
        for scope in given["languages"] | given["settings"]
    }


def _checked_scopes(file: File) -> list[str]:
    lines = _lines(file.without_progress())
    return list(dict.fromkeys(_parsed(Exported, memory, file, where).scope for where, memory, _ in lines))


def _lines(file: File) -> Iterator[Line]:
    writers: dict[str, dict[str, Any]] = {}
    latest: dict[str, object] = {}
    records = _records(file)
    for where, record in records:
        if record.get("kind") == "agent":
            writers[_parsed(Writer, record, file, where).name] = record
            continue
        acts = [act for key in ("rulings", "pins") if isinstance(record.get(key), list) for act in record[key]]
        sources = {str(each.get("source")) for each in (record, *acts) if isinstance(each, dict)}
        if not sources <= writers.keys():
            raise _damaged(file, where, "Its source is not among the agents above it.")
        if isinstance(series := record.get("series"), str):
            record["follows"], latest[series] = latest.get(series, series), record.get("id")
        yield where, record, [writers[source] for source in sources]


def _records(file: File) -> Iterator[tuple[str, dict[str, Any]]]:
    """The lines between the header and the end."""
    count, end, version = -1, None, VERSION
    documents: set[str] = set()
    for value in lines_in(file):
        if isinstance(value, Skip):
            raise _damaged(file, str(value.where), f"{value.reason} The file may be cut short.")
        where, record = value
        if end or not isinstance(record, dict):
            raise _damaged(file, where, "It is not a line of this export.")
        if count < 0:
            _require_known_version(file, record.get("version"))
            version = record["version"]
        elif record.get("kind") == "end":
            end = record
            continue
        else:
            # Up to version 2, a turn had its conversation's metadata.
            if version > 2 and record.get("kind") == "turn" and not record.get("erased_at"):
                record.setdefault("metadata", {})
            yield where, record if version > 2 else _with_corrections_named(record, documents)
        count += 1
    if not end:
        raise InvalidArgument(f"{file.path} is cut short: its last line is missing. Nothing of it was imported.")
    if end.get("lines") != count:
        raise _damaged(file, "its end", f"It should have {end.get('lines')} lines of content, and has {count}.")


def _with_corrections_named(record: dict[str, Any], documents: set[str]) -> dict[str, Any]:
    """Up to version 2, a `replaces` ruling against a document only corrected it. `documents` gains this one's id."""
    if record.get("kind") == "document":
        documents.add(str(record.get("id")))
    for ruling in record["rulings"] if isinstance(record.get("rulings"), list) else ():
        if isinstance(ruling, dict) and ruling.get("relation") == "replaces" and str(ruling.get("other")) in documents:
            ruling["relation"] = "corrects"
    return record


def _require_known_version(file: File, version: object) -> None:
    if type(version) is not int or version < 1:
        raise _damaged(file, "line 1", "It names no version.")
    if version > VERSION:
        raise InvalidArgument(
            f"{file.path} is in version {version} of the export format, and this pgrecall reads up to version "
            f"{VERSION}. Upgrade pgrecall."
        )


def _parsed(model: type[Model], record: object, file: File, where: str) -> Model:
    try:
        return model.parse(record)
    except (InvalidArgument, TooLarge) as error:
        raise _damaged(file, where, error.message) from None


def _damaged(file: File, where: str, reason: str) -> InvalidArgument:
    return InvalidArgument(f"{file.path} is damaged at {where}. {reason} Nothing of it was imported.")
