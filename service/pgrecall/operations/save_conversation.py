from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from pgrecall.operations.contract.arguments import Label, NotePath, decoded_if_text
from pgrecall.operations.contract.operation import operation
from pgrecall.operations.contract.times import Zone, instant, local_day
from pgrecall.operations.contract.turns import LeftOut, SentTurn, left_out_of
from pgrecall.operations.contract.writes import WriteArguments, WriteReply, index
from pgrecall.process import threads
from pgrecall.service import Caller
from pgrecall.text.cutting import turn_passages

MOST_TURNS = 2000


class ConversationArguments(WriteArguments):
    path: NotePath
    """The conversation's name in its scope, such as chats/2026-03-trip."""
    turns: Annotated[list[SentTurn], Field(min_length=1, max_length=MOST_TURNS), BeforeValidator(decoded_if_text)]
    title: Label | None = None
    timezone: Zone = "UTC"


class ConversationReply(WriteReply):
    id: str
    action: Literal["store", "append", "retitle", "nochange"]
    added: int
    """How many turns were new."""
    erased: int | None = None
    """How many were left out, because they were saved before and have been erased."""
    left_out: LeftOut = None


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
    sent = await threads.CUTTING.run(conversation_parameters, arguments)
    outcome = await caller.call("save_conversation", arguments.scope, sent)
    return ConversationReply(**outcome, left_out=left_out_of(arguments.turns), indexed=await index(caller, outcome))


def conversation_parameters(sent: ConversationArguments) -> dict[str, Any]:
    turns = []
    for turn in sent.turns:
        if turn.text:
            at, day = instant(turn.at, sent.timezone), local_day(turn.at, sent.timezone)
            derived = {"at": at, "session_date": day, "ref": turn.stored_ref()}
            turns.append({**turn.model_dump(exclude={"at"}), **derived, "passages": turn_passages(turn.text, day)})
    return sent.model_dump(exclude={"turns"}) | {"turns": turns}
