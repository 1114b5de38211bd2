"""The record of erasures as a file, which outlives the database. sql/write/erasures.sql says what a mark is."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Annotated

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from pgrecall.database.calls import private_call
from pgrecall.database.engine import Database
from pgrecall.errors import InvalidArgument

_PAGE = private_call("SELECT * FROM memory_private.marks_to_save(:after, :at_most)")
_ADD = private_call("SELECT memory_private.add_saved_marks(:marks, :times)")
_APPLY = private_call("SELECT memory_private.apply_erasures(NULL, :after_scope)")
_AT_ONCE = 10_000


class _Mark(BaseModel):
    mark: Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
    until: AwareDatetime


async def save(database: Database, output: IO[str]) -> int:
    """Returns how many marks it wrote."""
    count, after = 0, ""
    while page := await database.rows(_PAGE, after=after, at_most=_AT_ONCE):
        output.writelines(f"{_Mark(**row._asdict()).model_dump_json()}\n" for row in page)
        count, after = count + len(page), page[-1].mark
    return count


async def apply(database: Database, path: Path) -> int:
    """Adds the file's marks to the record, and returns how many memories that erased. It can be run again."""
    marks = _marks_in(path)
    while batch := list(islice(marks, _AT_ONCE)):
        await database.rows(_ADD, marks=[each.mark for each in batch], times=[each.until for each in batch])
    erased, after_scope = 0, 0
    while done := await database.value(_APPLY, after_scope=after_scope):
        erased, after_scope = erased + done["erased"], done["scope_id"]
    return erased


def _marks_in(path: Path) -> Iterator[_Mark]:
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, start=1):
            try:
                if line.strip():
                    yield _Mark.model_validate_json(line)
            except ValidationError:
                raise InvalidArgument(f"Line {number} of {path} is not from `pgrecall db save-erasures`.") from None
