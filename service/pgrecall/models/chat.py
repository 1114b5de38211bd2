"""Asks a chat model about some data, for an answer of a given type."""

import asyncio
import json
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from pydantic import BaseModel, Field, ValidationError

from pgrecall.errors import ModelUnavailable
from pgrecall.models.answer_schema import short_schema, strict_schema
from pgrecall.models.endpoint import Endpoint
from pgrecall.text.tokens import count_tokens

if TYPE_CHECKING:
    from pgrecall.models.client import Client, Variants

Answer = TypeVar("Answer", bound=BaseModel)

BACKGROUND_TIMEOUT_SECONDS = 120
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


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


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
    """`max_tokens` bounds the answer, and `timeout` the whole call. A failure is a ModelUnavailable, safe to log.

    It is never retried: either a search is waiting, or every call counts against a budget.
    A field of `answer_type` may have a default, for a model that leaves it out.
    """
    prompt = system_prompt(instructions, answer_type)
    client = await asyncio.to_thread(_client, endpoint)
    from pgrecall.models.client import RequestFailed

    try:
        # The client's own limit is on each read, which a trickling reply never reaches.
        async with asyncio.timeout(timeout):
            completion = await client.post(
                "/chat/completions",
                {"messages": [{"role": "system", "content": prompt}, {"role": "user", "content": data}]},
                _Completion,
                variants=_variants(answer_type, max_tokens),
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
        cost.output_tokens += usage.completion_tokens or count_tokens(completion.choices[0].message.content or "")
    if _was_truncated(data, usage.prompt_tokens or 0):
        raise InputTruncated(
            f"{client.server} read only {usage.prompt_tokens} tokens of about {count_tokens(prompt + data)}"
        )
    return _validated(completion.choices[0], answer_type)


@cache
def system_prompt(instructions: str, answer_type: type[BaseModel]) -> str:
    """Some servers ignore response_format, so the schema is here too."""
    schema = json.dumps(short_schema(answer_type), separators=(",", ":"), ensure_ascii=False)
    return f"{instructions}\n\nReply with JSON alone, with no code fence, in this schema:\n{schema}"


def _variants(answer_type: type[BaseModel], max_tokens: int) -> "Variants":
    schema = strict_schema(answer_type)
    strict = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema, "strict": True}}
    return {
        # OpenAI's reasoning models take only the first, and Azure's older versions only the second.
        "max_completion_tokens": [{"max_completion_tokens": max_tokens}, {"max_tokens": max_tokens}],
        "response_format|json_schema": [{"response_format": strict}, {"response_format": {"type": "json_object"}}, {}],
    }


def _was_truncated(data: str, tokens_read: int) -> bool:
    """The server's tokenizer is unknown, so its count must be a whole window, or far below what any would give."""
    # Instructions are left out, since some servers do not count a prefix that they have cached.
    fewest = 0.75 * min(count_tokens(data), len(data) / 4)
    return tokens_read in _USUAL_WINDOWS or _SMALLEST_WINDOW <= tokens_read < fewest


def _validated(choice: _Choice, answer_type: type[Answer]) -> Answer:
    if choice.message.refusal or choice.finish_reason == "content_filter":
        raise BadAnswer("the model refused")
    if choice.finish_reason == "length":
        raise BadAnswer("the model's answer was cut off")
    try:
        return answer_type.model_validate_json(choice.message.content or "")
    except ValidationError:
        raise BadAnswer("the model's answer was not bare JSON in the schema asked for") from None


@cache
def _client(endpoint: Endpoint) -> "Client":
    """`openai` is slow to import and large, so it is loaded on first use, and off the event loop."""
    from pgrecall.models.client import Client

    return Client(endpoint)
