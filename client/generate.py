"""Writes both clients' types and methods from the OpenAPI document, and the MCP tool list. `make client` runs it."""

import ast
import copy
import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import datamodel_code_generator as codegen
from pydantic.alias_generators import to_camel

from pgrecall.http.docs import document as service_document
from pgrecall.http.mcp.server import listing_source
from pgrecall.http.mcp.stdio_proxy import listing

Schema = dict[str, Any]

PACKAGE = Path(__file__).parent / "pgrecall_client"
TYPESCRIPT = Path(__file__).parent / "typescript"
_NOTICE = "Written by `make client`. Do not edit."
# The document says only that these are strings.
_MOMENT = re.compile(r"at|\w+_at|as_of|since|until|session_date")
# Where no argument is required, the first of these may still be given by position.
_LEADING = ("statement", "query", "id")


def sources(document: Schema) -> dict[Path, str]:
    schemas = document["components"]["schemas"]
    # An export is streamed, so its method is written by hand.
    posts = [path["post"] for path in document["paths"].values() if path["post"]["operationId"] != "export"]
    requests = _reachable([post["requestBody"] for post in posts], schemas)
    replies = _reachable([{"$ref": name} for post in posts for name in _replies(post, schemas)], schemas)
    arguments = _arguments(requests)
    types = _annotations(arguments)
    operations = [Operation(post, schemas, types[_names(post["requestBody"])[0]]) for post in posts]
    written = {
        "arguments.py": ("What each operation takes.", arguments),
        "models.py": ("What each operation replies.", _models(replies)),
        "_methods.py": ("A method for each operation.", _methods(operations, list(types), list(replies))),
    }
    return {TYPESCRIPT / "src/operations.ts": _typescript_methods(operations)} | {
        PACKAGE / name: _tidied(PACKAGE / name, f'# {_NOTICE}\n"""{about}"""\n\n{source}')
        for name, (about, source) in written.items()
    }


def has_node() -> bool:
    """`make client` and `make test` install the TypeScript client's tools where there is Node 20."""
    return bool(shutil.which("node")) and (TYPESCRIPT / "node_modules/openapi-typescript").exists()


def typescript_types(document: Schema) -> dict[Path, str]:
    """It needs Node. The paths are left out, as operations.ts says the same in a twentieth of the lines."""
    source = subprocess.check_output(
        [TYPESCRIPT / "node_modules/.bin/openapi-typescript"],
        input=json.dumps(document | {"paths": {}}),
        encoding="utf-8",
        env=os.environ | {"REDOCLY_TELEMETRY": "off"},
    )
    return {TYPESCRIPT / "src/schemas.ts": f"// {_NOTICE}\n\n{source[source.index('export interface components') :]}"}


def _names(part: object) -> list[str]:
    """The schemas that it refers to."""
    return re.findall(r'"\$ref": "[^"]*?([^"/]+)"', json.dumps(part))


def _reachable(start: object, schemas: Schema) -> Schema:
    found: Schema = {}
    waiting = _names(start)
    while waiting:
        if (name := waiting.pop()) not in found:
            found[name] = copy.deepcopy(schemas[name])
            waiting += _names(found[name])
    return dict(sorted(found.items()))


def _replies(post: Schema, schemas: Schema) -> list[str]:
    """A reply that has `error` is raised, not returned."""
    return [name for name in _names(post["responses"]["200"]) if "error" not in schemas[name]["properties"]]


def _parts(schema: Schema) -> Iterator[Schema]:
    for part in (*schema.get("properties", {}).values(), *schema.get("anyOf", ()), schema.get("items")):
        if part:
            yield part
            yield from _parts(part)


def _arguments(schemas: Schema) -> str:
    for schema in schemas.values():
        schema.pop("additionalProperties", None)
        for name, field in schema.get("properties", {}).items():
            if name == "turns":  # An SDK's messages have types of their own, and some are pydantic models.
                sdk_model = {"type": "object", "customTypePath": "pydantic.BaseModel"}
                field["items"]["anyOf"] += [{"type": "object"}, sdk_model]
            for form in field.get("anyOf", [field]):
                form.pop("maxLength", None)  # It would become a class with the field's name, which another may need.
                if _MOMENT.fullmatch(name) and form.get("type") == "string":
                    form.pop("format", None)
                    form |= {"type": "object", "customTypePath": "pgrecall_client._types.Moment"}
    return _generated(schemas, codegen.DataModelType.TypingTypedDict, use_generic_container_types=True)


def _models(schemas: Schema) -> str:
    for schema in schemas.values():
        for part in list(_parts(schema)):
            part.pop("title", None)
            if "enum" in part:  # A later service may add a value.
                part["anyOf"] = [{"enum": part.pop("enum")}, {"type": part.pop("type")}]
    return _generated(
        schemas,
        codegen.DataModelType.PydanticV2BaseModel,
        base_class="pgrecall_client._types.Model",
        snake_case_field=True,
        apply_default_values_for_required_fields=True,
    )


def _generated(schemas: Schema, kind: codegen.DataModelType, **options: Any) -> str:
    source = codegen.generate(
        json.dumps({"openapi": "3.1.0", "components": {"schemas": schemas}}),
        input_file_type=codegen.InputFileType.OpenAPI,
        output_model_type=kind,
        target_python_version=codegen.PythonVersion.PY_311,
        enum_field_as_literal=codegen.LiteralType.All,
        field_constraints=True,
        strict_nullable=True,
        collapse_root_models=True,
        use_default_kwarg=True,
        use_schema_description=True,
        use_field_description=True,
        use_inline_field_description=True,
        use_single_line_docstring=True,
        formatters=[],
        **options,
    )
    return str(source)[str(source).index("from __future__") :]


def _annotations(source: str) -> dict[str, dict[str, str]]:
    """The type of each key of each TypedDict."""
    return {
        declared.name: {
            ast.unparse(field.target): re.sub(r"^NotRequired\[(.*)\]$", r"\1", ast.unparse(field.annotation))
            for field in declared.body
            if isinstance(field, ast.AnnAssign)
        }
        for declared in ast.parse(source).body
        if isinstance(declared, ast.ClassDef)
    }


@dataclass
class Operation:
    post: Schema
    schemas: Schema
    types: dict[str, str]

    def methods(self, *, is_async: bool) -> Iterator[str]:
        name, (reply, *in_text) = self.post["operationId"], _replies(self.post, self.schemas)
        define, wait, loop = ("async def", "await", "async for") if is_async else ("def", "", "for")
        returned = model = reply
        if in_text:
            as_json, as_text = "format: Literal['json'] | None = None", "format: Literal['text']"
            yield f"@overload\n{define} {name}({self._parameters(format=as_json)}) -> {reply}: ..."
            yield f"@overload\n{define} {name}({self._parameters(format=as_text)}) -> {in_text[0]}: ..."
            returned, model = f"{reply} | {in_text[0]}", f"{in_text[0]} if format == 'text' else {reply}"
        sent = ", ".join(f"{argument!r}: {argument}" for argument in self.types)
        reads = ", reads=True" if self._reads else ""
        chosen = f"    reply: type[{returned}] = {model}\n" if in_text else ""
        yield (
            f"{define} {name}({self._parameters()}) -> {returned}:\n{self._docstring()}\n{chosen}"
            f"    return {wait} self._send({name!r}, {{{sent}}}, {'reply' if in_text else reply}{reads})"
        )
        if "cursor" in self.types and (items := self.schemas[reply]["properties"].get("items")):
            passed = ", ".join(f"{argument}={argument}" for argument in self.types)
            each = "for item in page.items: yield item" if is_async else "yield from page.items"
            yield (
                f"{define} iter_{name.removeprefix('list_')}({self._parameters()})"
                f" -> {'Async' * is_async}Iterator[{_names(items)[0]}]:\n"
                f'    """Every item of `{name}`, fetched a page at a time."""\n'
                f"    {loop} page in self.pages(self.{name}, {passed}):\n        {each}"
            )

    def typescript(self) -> tuple[str, str]:
        """Its method's declaration, and its row in the table from which the client makes the method."""
        name, (reply, *in_text) = self.post["operationId"], _replies(self.post, self.schemas)
        method, kind = to_camel(name), "MethodWithFormat" if in_text else "Method"
        about = "".join(f"   * {line}\n" for line in textwrap.wrap(self.post["description"].replace("*/", "*\\/"), 115))
        retry = "always" if self._reads else "with request_id" if "request_id" in self.types else "never"
        return (
            f'  /**\n{about}   */\n  {method}: {kind}<"{_names(self.post["requestBody"])[0]}", "{reply}">;\n',
            f'  {method}: {{ name: "{name}", retry: "{retry}" }},\n',
        )

    @property
    def _reads(self) -> bool:
        return "read" in self.post["tags"] or self.post["operationId"].startswith("list_")

    @property
    def _request(self) -> Schema:
        request: Schema = self.schemas[_names(self.post["requestBody"])[0]]
        return request

    def _parameters(self, **overridden: str) -> str:
        """An argument left as None is not sent, so the service's default holds."""
        required = self._request.get("required", [])
        written = {
            name: f"{name}: {kind}" if name in required else f"{name}: {kind.removesuffix(' | None')} | None = None"
            for name, kind in self.types.items()
        } | overridden
        leading = [written.pop(name) for name in required or [name for name in _LEADING if name in written][:1]]
        return ", ".join(["self", *leading, *(["*"] if written else []), *written.values()])

    def _docstring(self) -> str:
        lines = []
        for name, field in self._request["properties"].items():
            if about := " ".join(field.get("description", "").split()):
                lines += textwrap.wrap(f"{name}: {about}", 110, initial_indent=" " * 4, subsequent_indent=" " * 8)
        text = "\n".join([*textwrap.wrap(self.post["description"], 108), *(["", "Args:", *lines] if lines else [])])
        return textwrap.indent(f'"""{text}\n"""', " " * 4)


def _methods(operations: list[Operation], arguments: list[str], models: list[str]) -> str:
    source = f"""
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from typing import Any, Literal, overload

from pydantic import BaseModel

from pgrecall_client._connection import AsyncConnection, Connection
from pgrecall_client._types import Moment
from pgrecall_client.arguments import {", ".join(name for name in arguments if name not in models)}
from pgrecall_client.models import {", ".join(models)}
"""
    for prefix, about in (("", "Threads may share one."), ("Async", "The tasks of one event loop may share one.")):
        methods = "\n\n".join(method for each in operations for method in each.methods(is_async=bool(prefix)))
        source += f'\nclass {prefix}Client({prefix}Connection):\n    """Calls a pgrecall service. {about}"""\n\n'
        source += textwrap.indent(methods, " " * 4) + "\n"
    return source


def _typescript_methods(operations: list[Operation]) -> str:
    declarations, rows = zip(*(each.typescript() for each in operations), strict=True)
    return f"""// {_NOTICE}

import type {{ Method, MethodWithFormat, Operation }} from "./types.js";

export interface Methods {{
{"".join(declarations)}}}

export const operations: Record<keyof Methods, Operation> = {{
{"".join(rows)}}};
"""


def _tidied(path: Path, source: str) -> str:
    for command in (["check", "--fix-only"], ["format"]):
        ruff = [sys.executable, "-m", "ruff", *command, "--quiet", "--stdin-filename", str(path)]
        source = subprocess.check_output(ruff, input=source, encoding="utf-8")
    return source


if __name__ == "__main__":
    generated = sources(service_document())
    if has_node():
        generated |= typescript_types(service_document())
    else:
        print("Without Node 20 and npm, client/typescript/src/schemas.ts was left as it is.", file=sys.stderr)
    for file, text in generated.items():
        file.write_text(text, "utf-8")
    listing.FILE.write_text(listing_source(), "utf-8")
