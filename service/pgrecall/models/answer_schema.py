"""The JSON schema of a chat model's answer. It is paid for at every call, so it has no titles or defaults."""

from functools import cache
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema


class _Short(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        return {keyword: value for keyword, value in super().model_schema(schema).items() if keyword != "title"}


class _Strict(_Short):
    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        short = super().model_schema(schema)
        # OpenAI allows nothing beside a reference, not even a description.
        fields = {name: {"$ref": it["$ref"]} if "$ref" in it else it for name, it in short["properties"].items()}
        return {**short, "properties": fields, "required": list(fields), "additionalProperties": False}


@cache
def short_schema(answer_type: type[BaseModel]) -> JsonSchemaValue:
    """For the prompt. A field that has a default is not required."""
    return answer_type.model_json_schema(schema_generator=_Short)


@cache
def strict_schema(answer_type: type[BaseModel]) -> JsonSchemaValue:
    """For `response_format`. OpenAI refuses a schema unless it requires every field and forbids others."""
    return answer_type.model_json_schema(schema_generator=_Strict)
