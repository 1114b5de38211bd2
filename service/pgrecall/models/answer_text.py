"""Finds the answer in what a chat model wrote, which may wrap it in a code fence, in prose or in thinking."""

import json
import re
from contextlib import suppress
from typing import TypeVar

from pydantic import BaseModel, ValidationError

Answer = TypeVar("Answer", bound=BaseModel)

_THINKING = r"(?:think|thinking|thought|reasoning)"
_MARKS = re.compile(
    rf"(?P<opens><{_THINKING}>|\[{_THINKING}\]|<\|channel\|>analysis)"
    rf"|(?P<closes></{_THINKING}>|\[/{_THINKING}\]|<\|channel\|>final)"
    r"""|(?:\[\s*)?\{\s*["}]""",
    re.IGNORECASE,
)


def answer_in(text: str, answer_type: type[Answer]) -> Answer | None:
    """None unless there is exactly one. Of two that differ, either may be a quotation of someone's memory."""
    answers: list[Answer] = []
    for value in _json_outside_thinking(text):
        if value is None:
            return None
        with suppress(ValidationError):
            answers.append(answer_type.model_validate_json(value))
    return answers[0] if answers and all(answer == answers[0] for answer in answers) else None


def _json_outside_thinking(text: str) -> list[str | None]:
    """Each outermost object, or None for one that is broken. A tag or a fence inside a JSON string is just text."""
    found: list[str | None] = []
    decoder, position, is_thinking = json.JSONDecoder(), 0, False
    while mark := _MARKS.search(text, position):
        position = mark.end()
        if mark["opens"]:
            is_thinking = True
        elif mark["closes"]:
            # Some chat templates put the opening tag in the prompt, so all that came before was thinking.
            found, is_thinking = [], False
        elif not is_thinking:
            try:
                position = decoder.raw_decode(text, mark.start())[1]
                found.append(text[mark.start() : position])
            except (ValueError, RecursionError):
                found.append(None)
    return found
