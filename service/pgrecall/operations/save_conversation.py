from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, model_validator

from pgrecall.database.calls import as_jsonb, private_call
from pgrecall.operations.contract.arguments import KIB, Arguments, Label, NotePath, at_most_bytes, decoded_if_text
from pgrecall.operations.contract.operation import operation
from pgrecall.operations.contract.times import Moment, Zone, instant, local_day
from pgrecall.operations.contract.writes import WriteArguments, WriteReply, index
from pgrecall.process import threads
from pgrecall.service import Caller
from pgrecall.text.cutting import turn_passages

MOST_TURNS = 2000

_SAVE_CONVERSATION = private_call("SELECT memory_private.save_conversation(:agent, :scope, :sent)")


class Turn(Arguments):
    speaker: Label
    """Also taken as `role`."""
    text: Annotated[str, at_most_bytes(256 * KIB, "256 KiB for a turn")] = ""
    """Also taken as `content`. A blank turn is skipped."""
    at: Moment | None = None
    """When it was said (ISO 8601). Default: now."""
    ref: Label | None = None
    """Your own id for the turn, unique in its conversation."""

    @model_validator(mode="before")
    @classmethod
    def _take_chat_names(cls, sent: object) -> object:
        if not isinstance(sent, dict):
            return sent
        turn = dict(sent)
        for theirs, ours in (("role", "speaker"), ("content", "text")):
            if (value := turn.pop(theirs, None)) not in (None, ""):
                if turn.get(ours) not in (None, "", value):
                    raise ValueError(f"{theirs} is another name for {ours}. Give one of them")
                turn[ours] = value
        return turn


class ConversationArguments(WriteArguments):
    path: NotePath
    """The conversation's name in its scope, such as chats/2026-03-trip."""
    turns: Annotated[list[Turn], Field(min_length=1, max_length=MOST_TURNS), BeforeValidator(decoded_if_text)]
    title: Label | None = None
    timezone: Zone = "UTC"


class ConversationReply(WriteReply):
    id: str
    action: Literal["store", "append", "retitle", "nochange"]
    added: int
    """How many turns were new."""
    erased: int | None = None
    """How many were left out, because they were saved before and have been erased."""


@operation(
    "write",
    path="chats/trip",
    turns=[{"speaker": "Mira", "text": "I bought a kayak three weeks ago.", "at": "2026-03-14T10:00:00Z"}],
    scope="project:demo",
)
async def save_conversation(caller: Caller, arguments: ConversationArguments) -> ConversationReply:
    """Append turns to the conversation at a path, word for word. Give each turn its `at`, so that phrases like
    "last Friday" resolve to the right day. A turn with a known `ref`, or with no ref and the same speaker, text
    and `at`, is not added twice, so you may send a growing transcript whole."""
    sent = as_jsonb(await threads.CUTTING.run(conversation_parameters, arguments))
    outcome = await caller.database.value(_SAVE_CONVERSATION, agent=caller.name, scope=arguments.scope, sent=sent)
    return ConversationReply(**outcome, indexed=await index(caller, outcome))


def conversation_parameters(sent: ConversationArguments) -> dict[str, Any]:
    return sent.model_dump(exclude={"turns"}) | {"turns": split_turns(sent)}


def split_turns(sent: ConversationArguments) -> list[dict[str, Any]]:
    turns = []
    for turn in sent.turns:
        if turn.text:
            at, day = instant(turn.at, sent.timezone), local_day(turn.at, sent.timezone)
            when = {"at": at, "session_date": day}
            turns.append({**turn.model_dump(exclude={"at"}), **when, "passages": turn_passages(turn.text, day)})
    return turns
