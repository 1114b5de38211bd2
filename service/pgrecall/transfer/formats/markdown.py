"""A Markdown file is a document, unless it is a transcript."""

from pgrecall.errors import InvalidArgument
from pgrecall.text.transcripts import parse_transcript
from pgrecall.transfer.formats.source import Source
from pgrecall.transfer.items import Conversation, Found, Item, Refs


def read(source: Source) -> Found:
    path = source.file.path
    if not (markdown := source.file.read()).strip():
        raise InvalidArgument("The file is empty.")
    if not (transcript := parse_transcript(source.stem, markdown)):
        arguments = {"path": path, "markdown": markdown, "timezone": str(source.times.zone)}
        yield Item(None, {"operation": "save_note", "arguments": arguments, "origin": source.origin})
        return

    turns, refs, at = [], Refs(), source.times.iso(transcript.day)
    for said in transcript.turns:
        if said.time and said.time[1:3].count(":"):  # A time of day, on the day of the turn before.
            at = source.times.iso(f"{at[:10]} {said.time}") if at else None
        else:
            at = source.times.iso(said.time) or at
        turns.append({"speaker": said.speaker, "text": said.text, "at": at, "ref": refs.of(said.speaker, said.text)})
    options = {"origin": source.origin, "refs": [turn["ref"] for turn in turns]}
    yield from Conversation(path, transcript.title, options=options).whole(turns)
