"""A conversation saved as Markdown."""

from pgrecall.text.transcripts import Transcript
from pgrecall.transfer.formats.source import Source
from pgrecall.transfer.items import Conversation, Found, Refs


def read(source: Source, transcript: Transcript) -> Found:
    turns, refs, at = [], Refs(), source.times.iso(transcript.day)
    for said in transcript.turns:
        if said.time and said.time[1:3].count(":"):  # A time of day, on the day of the turn before.
            at = source.times.iso(f"{at[:10]} {said.time}") if at else None
        else:
            at = source.times.iso(said.time) or at
        turns.append({"speaker": said.speaker, "text": said.text, "at": at, "ref": refs.of(said.speaker, said.text)})
    options = {"origin": source.origin, "refs": [turn["ref"] for turn in turns]}
    yield from Conversation(source.file.path, transcript.title, options=options).whole(turns)
