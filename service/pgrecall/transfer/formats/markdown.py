"""A Markdown file is a document, unless it is a transcript."""

from pgrecall.errors import InvalidArgument
from pgrecall.text.transcripts import parse_transcript
from pgrecall.transfer.formats import transcript
from pgrecall.transfer.formats.source import Source
from pgrecall.transfer.items import Found, Item


def read(source: Source) -> Found:
    path = source.file.path
    if not (markdown := source.file.read()).strip():
        raise InvalidArgument("The file is empty.")
    if spoken := parse_transcript(source.stem, markdown):
        yield from transcript.read(source, spoken)
        return
    arguments = {"path": path, "markdown": markdown, "timezone": str(source.times.zone)}
    yield Item(None, {"operation": "save_note", "arguments": arguments, "origin": source.origin})
