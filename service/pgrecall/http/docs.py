"""The OpenAPI document, made from the operations' declarations, and a page that shows it."""

from functools import cache
from importlib.metadata import metadata
from typing import Any

from litestar import MediaType, get
from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaMode, models_json_schema

from pgrecall import __version__, errors
from pgrecall.http import docs_page
from pgrecall.operations.catalogue import IMPORTS, OVER_HTTP
from pgrecall.operations.contract.operation import Operation
from pgrecall.operations.contract.replies import ErrorReply

_REFERENCE = "#/components/schemas/{model}"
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
        "Content-Security-Policy": docs_page.CONTENT_SECURITY_POLICY,
        "X-Content-Type-Options": "nosniff",
    },
)
async def page() -> str:
    return docs_page.render(document())


@cache
def document() -> dict[str, Any]:
    models: list[tuple[type[BaseModel], JsonSchemaMode]] = [(ErrorReply, "serialization")]
    for operation in OVER_HTTP:
        models.append((operation.arguments, "validation"))
        models.extend((reply, "serialization") for reply in operation.replies)
    return {
        "openapi": "3.1.0",
        "info": {"title": "pgrecall", "version": __version__, "description": metadata("pgrecall")["Summary"]},
        "security": [{"key": []}],
        "paths": {f"/v1/{operation.name}": {"post": _describe(operation)} for operation in OVER_HTTP},
        "components": {
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
            "schemas": models_json_schema(models, ref_template=_REFERENCE)[1]["$defs"],
        },
    }


def _describe(operation: Operation[Any, Any]) -> dict[str, Any]:
    failures = {str(failure.status): {"description": failure.code, **_body(ErrorReply)} for failure in _FAILURES}
    failures["429"]["headers"] = {"Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}}
    # Only `pgrecall import` is expected to write an import's request.
    tag, extras = ("import", {}) if operation in IMPORTS else (operation.right, {"example": operation.example})
    return {
        "operationId": operation.name,
        "tags": [tag],
        "description": operation.description,
        "requestBody": _body(operation.arguments, **extras),
        "responses": {"200": {"description": "The answer", **_body(*operation.replies)}, **failures},
    }


def _body(*models: type[BaseModel], **extras: object) -> dict[str, Any]:
    references = [{"$ref": _REFERENCE.format(model=model.__name__)} for model in models]
    schema = references[0] if len(references) == 1 else {"anyOf": references}
    return {"content": {"application/json": {"schema": schema, **extras}}}
