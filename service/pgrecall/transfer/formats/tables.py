"""CSV as spreadsheets save it."""

import csv
from collections.abc import Iterator
from itertools import chain, islice, takewhile, tee

from pgrecall.errors import InvalidArgument
from pgrecall.transfer.files import File
from pgrecall.transfer.formats.plain import column_name, recognises
from pgrecall.transfer.items import Skip
from pgrecall.transfer.json_values import Value

_DELIMITERS = ",;\t|"
_LINES_ABOVE_HEADER = 50
_LONGEST_LINE = 1024 * 1024


def rows_in(file: File) -> Iterator[Value | Skip]:
    csv.field_size_limit(_LONGEST_LINE)
    with file.open() as text:
        lines = iter(lambda: text.readline(4 * _LONGEST_LINE), "")
        above, delimiter, header = _find_header(lines, file)
        if file.may_grow:
            lines = takewhile(lambda line: line.endswith("\n"), lines)
        names = [column_name(cell) for cell in header]
        if twice := [name for name in names if name and names.count(name) > 1]:
            raise InvalidArgument(f"Two columns are both the {twice[0]}. Rename one.")
        # The last line tells a row that ends with the file from one whose quotation mark never closes.
        parsed, as_typed = tee(chain(lines, ["\0"]))
        rows = csv.reader(parsed, delimiter=delimiter, skipinitialspace=True)
        line = 1
        for row in rows:
            typed = list(islice(as_typed, rows.line_num + 1 - line))
            where, line = f"line {above + line}", rows.line_num + 1
            cells = [cell.strip() for cell in row]
            if cells == ["\0"] or not any(cells) or [column_name(cell) for cell in cells] == names:
                continue
            if cells[-1].endswith("\0"):
                yield Skip(where, "A quotation mark opens here and never closes, so the rest cannot be read.")
            elif len(typed) > 1 and not _is_well_quoted(typed, delimiter):
                yield Skip(where, f"A stray quotation mark joins it to the lines up to {above + rows.line_num}.")
            elif any(cells[len(names) :]):
                yield Skip(where, f"It has more cells than the header. Put quotation marks round a {delimiter!r}.")
            else:
                yield where, {name: cell for name, cell in zip(names, cells, strict=False) if name}


def _is_well_quoted(lines: list[str], delimiter: str) -> bool:
    try:
        next(csv.reader(map(str.rstrip, lines), delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True


def _find_header(lines: Iterator[str], file: File) -> tuple[int, str, list[str]]:
    """The first line that names our columns, under any title. It also settles the delimiter."""
    for number, line in enumerate(islice(lines, _LINES_ABOVE_HEADER), 1):
        if "\0" in line:
            raise InvalidArgument(f"{file.path} {file.undecodable}")
        for delimiter in _DELIMITERS:
            header = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]
            if recognises(dict.fromkeys(header)):
                # Under a header of one column, nothing divides a line.
                return number, delimiter if len(header) > 1 else "\x1f", header
    raise InvalidArgument(
        "It has no header with the columns subject, predicate and object, or statement, or speaker and text."
    )
