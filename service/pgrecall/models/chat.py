"""Asks a chat model about some data, for an answer of a given type."""

import asyncio
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, Field

from pgrecall.errors import ModelUnavailable
from pgrecall.models.answer_schema import short_schema, strict_schema
from pgrecall.models.answer_text import Answer, answer_in
from pgrecall.models.endpoint import Endpoint
from pgrecall.text.tokens import count_tokens

if TYPE_CHECKING:
    from pgrecall.models.client import Client, Variants

BACKGROUND_TIMEOUT_SECONDS = 120
# A model that refuses `max_tokens` is one that reasons, and its thinking counts against the cap.
_THINKING_TOKENS = 16_384
_CAPS = ("max_tokens", "max_completion_tokens")
# A smaller count is a placeholder: no model's context window is that short.
_SMALLEST_WINDOW = 500
_USUAL_WINDOWS = {2**power - spare for power in range(11, 18) for spare in (0, 1)}


class BadAnswer(ModelUnavailable):
    """The model was reached, and what it said cannot be used."""


class InputTruncated(BadAnswer):
    """The server dropped part of the prompt to fit its context window."""


@dataclass
class Cost:
    """What calls have used, as the server reports it, or else as counted here."""

    input_tokens: int = 0
    output_tokens: int = 0


class _Part(BaseModel):
    type: str = "text"
    text: str | None = None


class _Message(BaseModel):
    content: str | list[_Part | str] | None = None
    refusal: str | None = None

    @property
    def parts(self) -> list[_Part]:
        given = [self.content] if isinstance(self.content, str) else self.content or []
        return [_Part(text=part) if isinstance(part, str) else part for part in given]

    @property
    def text(self) -> str:
        """Without the parts that hold thinking."""
        return "".join(part.text or "" for part in self.parts if part.type in ("text", "output_text"))


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


async def ask(
    endpoint: Endpoint,
    instructions: str,
    data: str,
    answer_type: type[Answer],
    *,
    max_tokens: int,
    timeout: float,
    cost: Cost | None = None,
) -> Answer:
    """`max_tokens` bounds the answer, unless the operator set a cap, and `timeout` bounds the whole call.

    A field of `answer_type` may have a default, for a model that leaves it out. A failure is a ModelUnavailable,
    safe to log. It is never retried: either a search is waiting, or every call counts against a budget.
    """
    prompt = system_prompt(instructions, answer_type)
    messages = [{"role": "system", "content": prompt}, {"role": "user", "content": data}]
    added = {name: value for name, value in endpoint.parameters.items() if value is not None and name not in _CAPS}
    client = await asyncio.to_thread(_client, endpoint)
    from pgrecall.models.client import RequestFailed

    try:
        # The client's own limit is on each read, which a trickling reply never reaches.
        async with asyncio.timeout(timeout):
            completion = await client.post(
                "/chat/completions",
                {"messages": messages, **added},
                _Completion,
                variants=_variants(answer_type, max_tokens, endpoint.parameters),
                private=[data],
                retries=0,
                timeout=timeout,
            )
    except TimeoutError:
        raise ModelUnavailable(str(client.too_slow())) from None
    except RequestFailed as error:
        raise ModelUnavailable(str(error)) from None

    usage = completion.usage or _Usage()
    if cost:  # An answer that cannot be used is paid for too.
        cost.input_tokens += usage.prompt_tokens or count_tokens(prompt + data)
        cost.output_tokens += usage.completion_tokens or count_tokens(completion.choices[0].message.text)
    if _was_truncated(prompt, data, usage.prompt_tokens or 0):
        raise InputTruncated(
            f"{client.server} read only {usage.prompt_tokens} tokens of about {count_tokens(prompt + data)}"
        )
    return _validated(completion.choices[0], answer_type)


@cache
def system_prompt(instructions: str, answer_type: type[BaseModel]) -> str:
    """Some servers ignore response_format, so the schema is here too."""
    schema = json.dumps(short_schema(answer_type), separators=(",", ":"), ensure_ascii=False)
    return f"{instructions}\n\nReply with JSON alone, with no code fence, in this schema:\n{schema}"


def _variants(answer_type: type[BaseModel], max_tokens: int, parameters: Mapping[str, Any]) -> "Variants":
    """The operator's parameters take the place of ours, and one that is null is left out."""
    schema = strict_schema(answer_type)
    strict = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema, "strict": True}}
    variants: dict[str, list[dict[str, Any]]] = {"|".join(_CAPS): _caps(max_tokens, parameters)}
    if "response_format" not in parameters:
        json_mode = {"type": "json_object"}
        variants["response_format|json_schema"] = [{"response_format": strict}, {"response_format": json_mode}, {}]
    if "temperature" not in parameters:
        variants["[Tt]emperature"] = [{"temperature": 0}, {}]
    return variants


def _caps(max_tokens: int, parameters: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The older name comes first: Ollama silently ignores the newer, and a server that needs the newer says so."""
    older, newer = _CAPS
    for name, other in ((older, newer), (newer, older)):
        if name in parameters:
            return [{}] if (cap := parameters[name]) is None else [{name: cap}, {other: cap}]
    return [{older: max_tokens}, {newer: max_tokens + _THINKING_TOKENS}, {newer: max_tokens}]


def _was_truncated(prompt: str, data: str, tokens_read: int) -> bool:
    """The server's tokenizer is unknown, so its count must be a whole window and below ours, or far below any."""
    if tokens_read in _USUAL_WINDOWS and tokens_read < 0.95 * count_tokens(prompt + data):
        return True
    # Instructions are left out, since some servers do not count a prefix that they have cached.
    return _SMALLEST_WINDOW <= tokens_read < 0.75 * min(count_tokens(data), len(data) / 4)


def _validated(choice: _Choice, answer_type: type[Answer]) -> Answer:
    message = choice.message
    if message.refusal or choice.finish_reason == "content_filter" or "refusal" in (p.type for p in message.parts):
        raise BadAnswer("the model refused")
    if choice.finish_reason == "length":
        raise BadAnswer("the model's answer was cut off: raise max_tokens in PGRECALL_CHAT_PARAMETERS")
    if (answer := answer_in(message.text, answer_type)) is None:
        raise BadAnswer("the model's answer was not one JSON object in the schema asked for")
    return answer


@cache
def _client(endpoint: Endpoint) -> "Client":
    """`openai` is slow to import and large, so it is loaded on first use, and off the event loop."""
    from pgrecall.models.client import Client

    return Client(endpoint)
