"""Tells `pgrecall import` whether a folder was imported before from another place."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Any

from pydantic import Field

from pgrecall.database.calls import as_jsonb
from pgrecall.errors import InvalidArgument, TooLarge
from pgrecall.operations.contract.operation import operation
from pgrecall.operations.contract.replies import Reply
from pgrecall.operations.import_records import Origin, Record, RecordsArguments, parameters_of
from pgrecall.process import threads
from pgrecall.service import Caller


class MatchArguments(RecordsArguments):
    origin: Origin
    total: Annotated[int, Field(ge=0, lt=2**31)]
    """How many notes the folder has. `records` is a sample of them."""


class MatchReply(Reply):
    copy_of: list[str]
    """Pass it on in each of the folder's records."""


@operation("write")
async def match_folder(caller: Caller, arguments: MatchArguments) -> MatchReply:
    """Find the origins of which a folder is a moved or cloned copy. It changes nothing."""
    sample = await threads.CUTTING.run(lambda: as_jsonb(list(_readable(arguments.records))))
    found = await caller.call_for_rows("match_folder", arguments.scope, arguments.origin, sample, arguments.total)
    return MatchReply(copy_of=[digest for (digest,) in found])


def _readable(records: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for sent in records:
        with suppress(InvalidArgument, TooLarge):  # import_records says what is wrong with it.
            record = Record.parse(sent)
            yield parameters_of(record) | {"refs": record.refs}
