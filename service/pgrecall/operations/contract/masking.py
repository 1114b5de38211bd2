"""Masks the arguments of every write before its operation sees them, and says so in the reply."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import md5
from typing import Any, TypeVar

from pydantic_core import from_json

from pgrecall.database.masking import masks
from pgrecall.operations.contract.arguments import KIB, Arguments, decoded_if_text
from pgrecall.operations.contract.replies import Part
from pgrecall.operations.contract.times import instant
from pgrecall.operations.contract.turns import ImportedTurn, Turn
from pgrecall.process import threads
from pgrecall.service import Caller
from pgrecall.text.secret_fields import mask_fields
from pgrecall.text.unicode import storable

A = TypeVar("A", bound=Arguments)
Fields = dict[str, Any]
# For each kind of secret, the arguments that held one.
Places = dict[str, list[str]]

WAS_MASKED = "was masked in"

# Up to here, masking takes less time than handing it to a thread.
_SMALL = 4 * KIB
_MOST_PLACES_NAMED = 3


@dataclass
class Findings:
    """Where the secrets were, for each write that had one, by its place in the call."""

    places: dict[int, Places] = field(default_factory=dict)

    def report(self, reply: Part) -> None:
        results = getattr(reply, "results", None) if self.places else None
        whole: Places = defaultdict(list)
        for number, places in self.places.items():
            if results and getattr(results[number], "outcome", None) != "skipped":
                _warn(results[number], places)
            for kind, names in places.items():
                whole[kind] += [f"items[{number}].{name}" for name in names] if results else names
        if whole and "warnings" in type(reply).model_fields:
            _warn(reply, whole)


async def mask_write(caller: Caller, arguments: A) -> tuple[A, Findings]:
    """A call is one write, or has a list of them: `items` or an import's `records`. An export's `memories` are left."""
    writes = _writes_in(arguments)

    def mask_all() -> list[tuple[Any, Places]]:
        writes[:] = map(_with_turns_read, writes)
        return [_masked(write) for write in writes]

    results = mask_all() if len(repr(arguments)) <= _SMALL else await threads.CUTTING.run(mask_all)
    scope, findings = getattr(arguments, "scope", ""), Findings()
    if not (any(places for _, places in results) and await masks(caller.database, scope)):
        return arguments, findings
    # It is slow to load, and every command imports this module.
    from pgrecall.operations.contract.stored_secrets import save_masked, with_secrets

    for number, (masked, places) in enumerate(results):
        if places:
            findings.places[number] = places
            # A copy that was stored unmasked is masked too, so that the write is still known as its repeat.
            copies = await threads.CUTTING.run(with_secrets, await _stored_copies(caller, scope, dict(writes[number])))
            await _keep_erased(caller, scope, dict(writes[number]), dict(masked), is_import=isinstance(masked, dict))
            is_dry_run = getattr(arguments, "dry_run", False)
            for copy in () if is_dry_run else copies:
                await save_masked(caller, copy)
            if not (copies and is_dry_run):  # A dry run may not change the copy, so it compares the two as they are.
                writes[number] = masked
    return _with_writes(arguments, writes), findings


def _writes_in(arguments: Arguments) -> list[Any]:
    """An import's records are yet to be checked."""
    if records := getattr(arguments, "records", None):
        return [sent if isinstance(sent := record.get("arguments"), dict) else {} for record in records]
    return list(getattr(arguments, "items", [arguments]))


def _with_turns_read(write: Arguments | Fields) -> Arguments | Fields:
    """A record's turns may be any kind of chat message. If one cannot be read, the record will be skipped."""
    if isinstance(write, dict) and "turns" in write:
        with suppress(ValueError):
            if isinstance(turns := decoded_if_text(write["turns"]), list):
                return write | {"turns": [ImportedTurn.model_validate(turn) for turn in turns]}
    return write


def _with_writes(arguments: A, writes: list[Any]) -> A:
    if records := getattr(arguments, "records", None):
        pairs = zip(records, writes, strict=True)
        return arguments.model_copy(
            update={"records": [old | {"arguments": new} if new else old for old, new in pairs]}
        )
    return arguments.model_copy(update={"items": writes}) if hasattr(arguments, "items") else writes[0]


def _masked(write: Arguments | Fields, prefix: str = "") -> tuple[Any, Places]:
    fields = dict(write)
    if isinstance(fields.get("metadata"), str):  # Some clients send it as a string of JSON.
        with suppress(ValueError, TypeError):
            fields["metadata"] = from_json(fields["metadata"])
    changed, kinds = mask_fields(fields)
    places: Places = defaultdict(list)
    for name, found in kinds.items():
        for kind in sorted(found):
            places[kind].append(prefix + name)
    for number, turn in [] if prefix else _turns_in(fields):
        masked, in_turn = _masked(turn, f"turns[{number}].")
        for kind, names in in_turn.items():
            places[kind] += names
        if in_turn:
            changed["turns"] = changed.get("turns") or list(fields["turns"])
            changed["turns"][number] = masked
    if not changed:
        return write, places
    return write | changed if isinstance(write, dict) else write.model_copy(update=changed), places


def _turns_in(fields: Fields) -> list[tuple[int, Turn]]:
    turns = fields["turns"] if isinstance(fields.get("turns"), list) else []
    return [(number, turn) for number, turn in enumerate(turns) if isinstance(turn, Turn)]


async def _stored_copies(caller: Caller, scope: str, write: Fields) -> list[Fields]:
    """Such as an earlier release stored. The texts are looked up by their digests."""
    texts: list[object] = [turn.text for _, turn in _turns_in(write)]
    texts += [write.get("markdown"), (write.get("object") or "") if write.get("subject") else write.get("statement")]
    sent: Fields = {
        name: storable(str(write[name])).strip() for name in ("path", "subject", "predicate") if write.get(name)
    }
    sent["digests"] = [
        md5(storable(text).encode(), usedforsecurity=False).hexdigest() for text in texts if isinstance(text, str)
    ]
    return [stored for (stored,) in await caller.call_for_rows("texts_sent_before", scope, sent)]


async def _keep_erased(caller: Caller, scope: str, write: Fields, masked: Fields, *, is_import: bool) -> None:
    """In case it was stored unmasked, and then erased."""
    with suppress(ValueError, LookupError, TypeError):  # An import's record that is malformed will be skipped.
        await caller.call("mark_as_masked", scope, _words_in(write), _words_in(masked), is_import)


def _words_in(write: Fields) -> Fields:
    names, zone = ("subject", "predicate", "object", "statement", "markdown"), write.get("timezone") or "UTC"
    own = {name: storable(write[name]) for name in names if isinstance(write.get(name), str)}
    turns = [
        turn.model_dump(include={"speaker", "text", "ref"}) | {"at": instant(turn.at, zone)}
        for _, turn in _turns_in(write)
    ]
    return own | {"path": storable(str(write.get("path", ""))).strip(), "turns": turns}


def _warn(reply: Any, places: Places) -> None:
    warnings = []
    for kind, names in places.items():
        more = f" and {len(names) - _MOST_PLACES_NAMED} more" if len(names) > _MOST_PLACES_NAMED else ""
        warnings.append(f"A {kind} {WAS_MASKED} {', '.join(names[:_MOST_PLACES_NAMED])}{more}.")
    reply.warnings = [*warnings, *(reply.warnings or ())]
