"""The OpenAPI document, made from the operations' declarations, and a page that shows it."""

import json
import shlex
from base64 import b64encode
from functools import cache, partial
from hashlib import sha256
from importlib.metadata import metadata
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from litestar import MediaType, get
from markdown_it import MarkdownIt
from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, JsonSchemaValue, models_json_schema
from pydantic_core.core_schema import ModelFieldsSchema

from pgrecall import __version__, errors
from pgrecall.http import export
from pgrecall.operations.catalogue import IMPORTS, OVER_HTTP
from pgrecall.operations.contract.operation import Operation
from pgrecall.operations.contract.replies import ErrorReply

_REFERENCE = "#/components/schemas/{model}"
_NULL = {"type": "null"}
_STYLE = Path(__file__).with_name("docs.css").read_text("utf-8")
_CONTENT_SECURITY_POLICY = (
    f"default-src 'none'; style-src 'sha256-{b64encode(sha256(_STYLE.encode()).digest()).decode()}'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_LIMITS = ("minimum", "exclusiveMinimum", "maximum", "minLength", "maxLength", "minItems", "maxItems")
_FAILURES = (
    errors.InvalidArgument,
    errors.Unauthenticated,
    errors.Forbidden,
    errors.NotFound,
    errors.Conflict,
    errors.TooLarge,
    errors.RateLimited,
    errors.DatabaseUnavailable,
)


@get("/openapi.json")
async def specification() -> dict[str, Any]:
    return document()


@get(
    ["/", "/docs"],
    media_type=MediaType.HTML,
    response_headers={
        "Content-Security-Policy": _CONTENT_SECURITY_POLICY,
        "X-Content-Type-Options": "nosniff",
    },
)
async def page() -> str:
    return _rendered_page()


@cache
def _rendered_page() -> str:
    markdown = MarkdownIt("zero").enable("backticks")
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "inline_markdown": markdown.renderInline,
        "json": partial(json.dumps, ensure_ascii=False),
        "limits": _limits,
        "markdown": markdown.render,
        "referenced": lambda schema: schema["$ref"].rpartition("/")[2],
        "shell_quoted": shlex.quote,
    }
    requests = {export.ExportArguments.__name__, *(operation.arguments.__name__ for operation in OVER_HTTP)}
    return templates.get_template("docs.html").render(document(), style=_STYLE, failures=_FAILURES, requests=requests)


def _limits(field: dict[str, Any]) -> str:
    parts = (field, *field.get("anyOf", ()))
    return ", ".join(f"{key} {json.dumps(part[key])}" for part in parts for key in _LIMITS if part.get(key) is not None)


class _ForGenerators(GenerateJsonSchema):
    """Says what is really sent, in a way that code generators read correctly."""

    def model_fields_schema(self, schema: ModelFieldsSchema) -> JsonSchemaValue:
        described = super().model_fields_schema(schema)
        if self.mode == "validation":
            for field in described["properties"].values():
                _describe_default(field)
        else:
            _describe_presence(described)
        return described


def _describe_default(argument: JsonSchemaValue) -> None:
    """Some generators, such as openapi-typescript, make the caller give any argument that has a `default`."""
    if (default := argument.pop("default", None)) is not None:
        argument["description"] = f"{argument.get('description', '')} Default: {json.dumps(default)}.".strip()


def _describe_presence(reply: JsonSchemaValue) -> None:
    """A reply leaves out a key that would be null, and has all the others. Its `ok` tells it from a refusal."""
    reply["required"] = []
    for name, field in reply["properties"].items():
        if name == "ok":
            field["const"] = field["default"]
        if _NULL not in field.get("anyOf", ()):
            reply["required"].append(name)
            continue
        field.pop("default", None)
        field["anyOf"].remove(_NULL)
        if len(field["anyOf"]) == 1:
            field |= field.pop("anyOf")[0] | field


@cache
def document() -> dict[str, Any]:
    models: list[tuple[type[BaseModel], JsonSchemaMode]] = [
        (ErrorReply, "serialization"),
        (export.ExportArguments, "validation"),
    ]
    for operation in OVER_HTTP:
        models.append((operation.arguments, "validation"))
        models.extend((reply, "serialization") for reply in operation.replies)
    return {
        "openapi": "3.1.0",
        "info": {"title": "pgrecall", "version": __version__, "description": metadata("pgrecall")["Summary"]},
        "security": [{"key": []}],
        "paths": {
            f"/v1/{each['operationId']}": {"post": each} for each in (*map(_describe, OVER_HTTP), _describe_export())
        },
        "components": {
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
            "schemas": models_json_schema(models, ref_template=_REFERENCE, schema_generator=_ForGenerators)[1]["$defs"],
        },
    }


def _describe(operation: Operation[Any, Any]) -> dict[str, Any]:
    # Only `pgrecall import` is expected to write an import's request.
    tag, extras = ("import", {}) if operation in IMPORTS else (operation.right, {"example": operation.example})
    return {
        "operationId": operation.name,
        "tags": [tag],
        "description": operation.description,
        "requestBody": _body(operation.arguments, **extras),
        "responses": {"200": {"description": "The answer", **_body(*operation.replies)}, **_failures()},
    }


def _describe_export() -> dict[str, Any]:
    lines = {"description": "JSON Lines", "content": {export.MEDIA_TYPE: {"schema": {"type": "string"}}}}
    return {
        "operationId": "export",
        "tags": ["read"],
        "description": export.DESCRIPTION,
        "requestBody": _body(export.ExportArguments, example={"scope": "project:demo"}),
        "responses": {"200": lines, **_failures()},
    }


def _failures() -> dict[str, Any]:
    failures = {str(failure.status): {"description": failure.code, **_body(ErrorReply)} for failure in _FAILURES}
    failures["429"]["headers"] = {"Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}}
    return failures


def _body(*models: type[BaseModel], **extras: object) -> dict[str, Any]:
    references = [{"$ref": _REFERENCE.format(model=model.__name__)} for model in models]
    schema = references[0] if len(references) == 1 else {"anyOf": references}
    return {"content": {"application/json": {"schema": schema, **extras}}}
