"""How arguments are read: leniently where the meaning is plain, and otherwise refused by name."""

import re
from collections.abc import Callable
from typing import Annotated, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    GetPydanticSchema,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema, ErrorDetails, PydanticCustomError, from_json

from pgrecall.access.identity import agent_name
from pgrecall.access.scopes import scope_list, scope_name, scope_pattern
from pgrecall.errors import InvalidArgument, TooLarge
from pgrecall.text.unicode import well_formed

T = TypeVar("T")
KIB = 1024
MIB = 1024 * KIB
MOST_AT_ONCE = 100
MOST_COUNTED = 5000

_PAST_A_LIMIT = ("string_too_long", "too_long", "too_many_bytes")
_PROBLEMS_NAMED = 5


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, defer_build=True)

    @classmethod
    def parse(cls, sent: object) -> Self:
        try:
            return cls.model_validate(sent)
        except ValidationError as error:
            problems = error.errors(include_url=False, include_input=False)
            refusal = TooLarge if any(problem["type"] in _PAST_A_LIMIT for problem in problems) else InvalidArgument
            message = " ".join(cls._describe(problem) for problem in problems[:_PROBLEMS_NAMED])
            field, item = _at_fault(problems[0])
            raise refusal(message, field=field, item=item) from None

    @classmethod
    def _describe(cls, problem: ErrorDetails) -> str:
        where = "".join(f"[{step}]" if isinstance(step, int) else f".{step[:80]}" for step in problem["loc"])[1:]
        match problem["type"]:
            case "extra_forbidden" if len(problem["loc"]) == 1:
                return f"{where} is not an argument. The arguments are: {', '.join(cls.model_fields)}."
            case "missing":
                return f"{where} is required, and may not be blank."
            case "model_type":
                return f"{where or 'The request'} must be a JSON object."
        message = problem["msg"].removeprefix("Value error, ").rstrip(".")
        return f"{where}: {message}." if where else f"{message}."

    @model_validator(mode="before")
    @classmethod
    def _omit_blanks(cls, sent: object) -> object:
        """Models often fill an optional argument with null or an empty string."""
        if not isinstance(sent, dict):
            return sent
        if any(well_formed(name) != name for name in sent):
            raise ValueError("An argument's name holds a lone surrogate, which is not valid Unicode")
        known = {*cls.model_fields, "rankedBy"}
        return {name: value for name, value in sent.items() if not (name in known and _is_blank(value))}

    @field_validator("*", mode="before")
    @classmethod
    def _check_value(cls, value: object, info: ValidationInfo) -> object:
        require_storable(value)
        if isinstance(value, bool) and cls.model_fields[str(info.field_name)].annotation is int:
            raise ValueError("must be a number, not true or false")
        return value


def _at_fault(problem: ErrorDetails) -> tuple[str | None, int | None]:
    """The field and the item: `turns[1].speaker` is ("speaker", 1), and `turns[1]` is ("turns", 1)."""
    match problem["loc"]:
        case (_, int(item), str(field), *_) | (str(field), int(item), *_):
            return field[:80], item
        case (str(field), *_):
            return field[:80], None
    return None, None


def require_storable(value: object) -> None:
    for text in value if isinstance(value, list) else [value]:
        if isinstance(text, str) and "\0" in text:
            raise ValueError("holds a NUL character, which Postgres cannot store. Remove it")
        if isinstance(text, str) and well_formed(text) != text:
            raise ValueError("holds a lone surrogate, such as half an emoji, which is not valid Unicode")


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def checked_by(parse: Callable[[str], str]) -> AfterValidator:
    def check(written: str) -> str:
        try:
            return parse(written)
        except InvalidArgument as error:
            raise ValueError(error.message) from None

    return AfterValidator(check)


def at_most_bytes(limit: int, spelled: str) -> AfterValidator:
    def check(text: str) -> str:
        if len(text) > limit or len(text.encode()) > limit:
            raise PydanticCustomError("too_many_bytes", f"is larger than the limit of {spelled}. Split it")
        return text

    return AfterValidator(check)


def decoded_if_text(items: object) -> object:
    """Some clients send an array as a string of JSON."""
    return from_json(items) if isinstance(items, str) else items


def _as_list(value: object) -> object:
    if isinstance(value, str):
        value = from_json(value) if value.startswith("[") else [part.strip() for part in value.split(",")]
        require_storable(value)
    return None if value == [] else value


def _list_or_item(schema: CoreSchema, describe: GetJsonSchemaHandler) -> JsonSchemaValue:
    array, null = describe(schema)["anyOf"]
    return {"anyOf": [array, array["items"], null]}


def _note_path(path: str) -> str:
    if re.fullmatch(r"daily/\d{4}-\d\d-\d\d", path):
        raise ValueError("daily/<date> is where entries live. Choose another path")
    return path


Label = Annotated[str, Field(max_length=512), AfterValidator(str.strip)]
NotePath = Annotated[Label, AfterValidator(_note_path)]
Statement = Annotated[str, Field(max_length=8000)]
Query = Annotated[str, Field(max_length=2000)]
Scope = Annotated[str, checked_by(scope_name), Field(description="global, project:<slug> or user:<id>.")]
ScopeOrPrefix = Annotated[
    str, checked_by(scope_pattern), Field(description="global, project:<slug>, user:<id>, or a prefix: user:acme/*.")
]
Scopes = Annotated[
    str,
    Field(
        max_length=64 * KIB,
        description="global, project:<slug>, user:<id>, a prefix (user:*), a comma list, or * for all you may read.",
    ),
    checked_by(scope_list),
]
AgentName = Annotated[str, checked_by(agent_name)]
RequestId = Annotated[
    Label | None, Field(description="Makes a retry safe: sending it again changes nothing and gets the first outcome.")
]
Cursor = Annotated[Label | None, Field(description="The last reply's nextCursor.")]
MaxTokens = Annotated[int, Field(ge=1, description="Bounds the whole reply.")]
Format = Annotated[
    Literal["json", "text"],
    Field(description="text: the same as plain lines, in far fewer tokens. What follows a > is stored text."),
]
IncludeMetadata = Annotated[bool, Field(description="Adds each hit's metadata to a reply in text. JSON always has it.")]
# Tells the JSON Schema of an optional list that one item may be sent in its place.
OR_ONE_ITEM = GetPydanticSchema(get_pydantic_json_schema=_list_or_item)
# One value, a comma list or an array.
OneOrMore = Annotated[list[T] | None, BeforeValidator(_as_list), OR_ONE_ITEM]
Ids = Annotated[Annotated[list[Label], Field(max_length=MOST_AT_ONCE)] | None, BeforeValidator(_as_list), OR_ONE_ITEM]
