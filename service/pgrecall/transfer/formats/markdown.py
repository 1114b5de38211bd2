"""A Markdown or text file is a document, unless it is a transcript."""

from dataclasses import replace

from pgrecall.errors import InvalidArgument
from pgrecall.text.front_matter import split_front_matter
from pgrecall.text.rules_block import without_block
from pgrecall.text.transcripts import parse_transcript
from pgrecall.transfer.formats import transcript
from pgrecall.transfer.formats.source import Source
from pgrecall.transfer.items import Found, Item


def read(source: Source) -> Found:
    path = source.file.path
    if not (markdown := without_block(source.file.read())).strip():
        raise InvalidArgument("The file is empty.")
    front_matter, times = split_front_matter(markdown)[0], source.times
    source.warnings.extend(front_matter.warnings(times.date_order))
    day = front_matter.day(times.date_order, times.zone)
    if spoken := parse_transcript(source.stem, markdown):
        yield from transcript.read(source, replace(spoken, day=day, created=None) if day else spoken)
        return
    arguments = {"path": path, "markdown": markdown, "timezone": str(times.zone)}
    if day and times.date_order:
        arguments["session_date"] = day.isoformat()
    yield Item(None, {"operation": "save_note", "arguments": arguments, "origin": source.origin})
