"""A Markdown or text file is a document, unless it is a transcript."""

from dataclasses import replace

from pgrecall.errors import InvalidArgument
from pgrecall.text.front_matter import split_front_matter
from pgrecall.text.rules_block import without_block
from pgrecall.text.transcripts import Transcript, parse_transcript
from pgrecall.transfer.formats.source import Source
from pgrecall.transfer.items import Conversation, Found, Refs


def read(source: Source) -> Found:
    if not (markdown := without_block(source.file.read())).strip():
        raise InvalidArgument("The file is empty.")
    front_matter, times = split_front_matter(markdown)[0], source.times
    source.warnings.extend(front_matter.warnings(times.date_order))
    day = front_matter.day(times.date_order, times.zone)
    if spoken := parse_transcript(source.stem, markdown):
        yield from _conversation(source, replace(spoken, day=day, created=None) if day else spoken)
    elif day and times.date_order:
        yield source.note(markdown, session_date=day.isoformat())
    else:
        yield source.note(markdown)


def _conversation(source: Source, transcript: Transcript) -> Found:
    times = source.times.settled_by([transcript.created, transcript.exported])
    unread: list[str] = []

    def iso(written: object) -> str | None:
        try:
            return times.iso(written)
        except InvalidArgument as error:
            unread.append(error.message)
            return None

    # The time of export is the last resort, because the chat may be older.
    at = iso(transcript.created) or iso(transcript.day) or iso(transcript.exported)
    turns, refs = [], Refs()
    for said in transcript.turns:
        if said.time and said.time[1:3].count(":"):  # A time of day, on the day of the turn before.
            at = (iso(f"{at[:10]} {said.time}") or at) if at else None
        else:
            at = iso(said.time) or at
        turns.append({"speaker": said.speaker, "text": said.text, "at": at, "ref": refs.of(said.speaker, said.text)})
    # What comes before the first time, such as an introduction, is no later than it.
    first = next((turn["at"] for turn in turns if turn["at"]), None)
    if unread:
        source.warnings.append(f"A date was not used. {unread[0]}")
    options = {"origin": source.origin, "refs": [turn["ref"] for turn in turns]}
    conversation = Conversation(source.file.path, transcript.title, options=options)
    yield from conversation.whole(turn | {"at": turn["at"] or first} for turn in turns)
