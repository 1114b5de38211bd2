"""One module a format. Each reads a file into items, and knows nothing of where they go."""

from contextlib import suppress
from dataclasses import replace
from itertools import islice

from pgrecall.errors import InvalidArgument, TooLarge
from pgrecall.transfer.files import CONVERTERS
from pgrecall.transfer.formats import (
    chatgpt,
    claude,
    claude_code,
    claude_manifest,
    codex,
    document,
    gemini,
    markdown,
    mcp_memory,
    mem0,
    plain,
    tables,
)
from pgrecall.transfer.formats.source import Source
from pgrecall.transfer.items import Found, Skip
from pgrecall.transfer.json_values import values_in

_JSON_FORMATS = (chatgpt, claude, claude_code, codex, gemini, mcp_memory, mem0, plain, claude_manifest)
# A Claude Code log can open with many records that are not dialogue.
_RECORDS_TRIED = 1000


def read(source: Source) -> Found:
    """Raises InvalidArgument or TooLarge if the file, or the rest of it, cannot be read."""
    file = source.file
    if file.is_note:
        return markdown.read(source)
    if file.suffix in CONVERTERS:
        return document.read(source)
    if file.suffix in (".csv", ".tsv"):
        return plain.read(replace(source, reader=tables.rows_in))
    if file.suffix != ".txt":
        return _read_json(source)
    # Some tools, and browsers, save JSON under this name.
    with file.without_progress().open() as text:
        may_be_json = text.read(1024).lstrip().startswith(("{", "["))
    if may_be_json:
        with suppress(InvalidArgument, TooLarge):
            return _read_json(source)
    return markdown.read(source)


def _read_json(source: Source) -> Found:
    """Raises at once if the format is not known."""
    file, first_skip = source.file, None
    for value in islice(values_in(file.without_progress()), _RECORDS_TRIED):
        if isinstance(value, Skip):
            first_skip = first_skip or value
        elif isinstance(record := value[1], dict):
            if record.get("format") == "pgrecall-export":
                raise InvalidArgument("It is an export of pgrecall. Import it by itself, as it was written.")
            for each in _JSON_FORMATS:
                if each.recognises(record):
                    found: Found = each.read(source)
                    return found
    raise InvalidArgument(
        f"No record in it can be imported. At {first_skip.where}: {first_skip.reason}"
        if first_skip
        else "It holds no conversations, memories, facts or turns in a format that pgrecall imports."
    )
