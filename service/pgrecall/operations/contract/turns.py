"""A turn of a conversation, as a caller sends it."""

from collections import Counter
from collections.abc import Iterable
from hashlib import sha256
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, ModelWrapValidatorHandler, model_validator

from pgrecall.operations.contract.arguments import KIB, Arguments, Label, at_most_bytes
from pgrecall.operations.contract.chat_messages import ChatMessage, Reading, read_message
from pgrecall.operations.contract.times import Moment


class Turn(Arguments):
    speaker: Label
    """Also taken as `role`."""
    text: Annotated[str, at_most_bytes(256 * KIB, "256 KiB for a turn")] = ""
    """Also taken as `content`. A blank turn is skipped."""
    at: Moment | None = None
    """When it was said (ISO 8601). Default: now."""
    ref: Label | None = None
    """Your own id for the turn, unique in its conversation."""

    _reading: Reading

    @model_validator(mode="wrap")
    @classmethod
    def _take_chat_message(cls, sent: object, validate: ModelWrapValidatorHandler[Self]) -> Self:
        if (reading := read_message(sent)) is None:
            return validate(sent)
        turn = validate(reading.fields)
        reading.fields = {}  # They are not masked.
        turn._reading = reading
        return turn

    def stored_ref(self) -> str | None:
        """A chat message may be edited, or grow, under one id. Its new text is then a new turn, and no conflict."""
        if self.ref or not self._reading.message_id:
            return self.ref
        return f"{self._reading.message_id}#{sha256(self.text.encode()).hexdigest()[:8]}"


class ImportedTurn(Turn):
    prompt_id: Label | None = None
    """A coding agent's id for a prompt and its reply."""


def left_out_of(turns: Iterable[Turn]) -> dict[str, int] | None:
    counts: Counter[str] = Counter()
    for turn in turns:
        counts.update(turn._reading.left_out)
    return dict(counts) or None


# The validator changes nothing. It tells the schema what else a Turn is read from.
SentTurn = Annotated[Turn, BeforeValidator(lambda sent: sent, json_schema_input_type=Turn | ChatMessage | list[str])]
LeftOut = Annotated[
    dict[str, int] | None,
    Field(description="What chat messages held besides text, counted by its type, such as image_url or tool_calls."),
]
