"""The OpenAPI document as a page for people. It has no scripts, and loads nothing."""

import json
from base64 import b64encode
from hashlib import sha256
from html import escape
from shlex import quote
from typing import Any

from markdown_it import MarkdownIt

Schema = dict[str, Any]

_STYLE = """
:root { color-scheme: light dark }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 64rem; margin: 0 auto; padding: 1rem }
section { border-top: 1px solid #8886; margin-top: 2rem }
nav a { display: inline-block; margin-right: 1rem }
table { border-collapse: collapse; width: 100%; font-size: 0.9rem }
th, td { border-bottom: 1px solid #8884; padding: 0.3rem 0.6rem; text-align: left; vertical-align: top }
pre { background: #8882; padding: 0.8rem; white-space: pre-wrap; overflow-wrap: anywhere }
small { display: block; opacity: 0.75; overflow-wrap: anywhere }
"""
CONTENT_SECURITY_POLICY = (
    f"default-src 'none'; style-src 'sha256-{b64encode(sha256(_STYLE.encode()).digest()).decode()}'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_LIMITS = ("default", "minimum", "exclusiveMinimum", "maximum", "minLength", "maxLength", "minItems", "maxItems")
_MARKDOWN = MarkdownIt("zero").enable("backticks")


def render(document: Schema) -> str:
    info, schemas = document["info"], document["components"]["schemas"]
    operations = {path: methods["post"] for path, methods in document["paths"].items()}
    links = " ".join(_link(operation["operationId"]) for operation in operations.values())
    arguments = {_name(_content(operation["requestBody"])["schema"]) for operation in operations.values()}
    failures = next(iter(operations.values()))["responses"].items()
    statuses = ", ".join(f"{status} {reply['description']}" for status, reply in failures if status != "200")
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>pgrecall API</title><style>{_STYLE}</style>
<h1>pgrecall {escape(info["version"])}</h1>
<p>{escape(info["description"])} Each operation takes a JSON object and an agent's key. In the examples,
<code>PGRECALL_URL</code> is this service's address. <a href="/openapi.json">openapi.json</a> is this page for programs.
<p>A failure is an {_link("ErrorReply")}: {escape(statuses)}.
<nav>{links}</nav>
{"".join(_operation(path, operation, schemas) for path, operation in operations.items())}
<h1>Replies and their parts</h1>
{"".join(_section(name, name, schema, _fields(schema)) for name, schema in schemas.items() if name not in arguments)}
</html>"""


def _operation(path: str, operation: Schema, schemas: Schema) -> str:
    request = _content(operation["requestBody"])
    details = _fields(schemas[_name(request["schema"])])
    details += f"<p>Reply: {_type(_content(operation['responses']['200'])['schema'])}"
    if "example" in request:
        command = (
            f'curl "$PGRECALL_URL{path}" -H "Authorization: Bearer $PGRECALL_KEY" \\\n'
            f"  --json {quote(json.dumps(request['example'], ensure_ascii=False))}"
        )
        details += f"<pre>{escape(command)}</pre>"
    return _section(operation["operationId"], f"POST {path}", operation, details)


def _section(anchor: str, heading: str, described: Schema, details: str) -> str:
    description = _MARKDOWN.render(described.get("description", ""))
    return f'<section id="{escape(anchor)}"><h2>{escape(heading)}</h2>{description}{details}</section>\n'


def _fields(schema: Schema) -> str:
    if "properties" not in schema:
        return f"<p>{_type(schema)}"
    rows = (
        f"<tr><td><code>{escape(name)}</code>{'<small>required</small>' if name in schema.get('required', ()) else ''}"
        f"<td>{_type(field)}<small>{escape(_limits(field))}</small>"
        f"<td>{_MARKDOWN.renderInline(field.get('description', ''))}"
        for name, field in schema["properties"].items()
    )
    return f"<table><tr><th>Name<th>Type<th>Meaning{''.join(rows)}</table>"


def _type(schema: Schema) -> str:
    match schema:
        case {"$ref": _}:
            return _link(_name(schema))
        case {"anyOf": choices} | {"oneOf": choices}:
            return " or ".join(_type(choice) for choice in choices if choice.get("type") != "null")
        case {"enum": values}:
            return ", ".join(f"<code>{escape(json.dumps(value))}</code>" for value in values)
        case {"const": value}:
            return _type({"enum": [value]})
        case {"items": item}:
            return f"list of {_type(item)}"
        case {"additionalProperties": dict(value)}:
            return f"object of {_type(value)}"
    return escape(str(schema.get("format") or schema.get("type", "any")))


def _limits(field: Schema) -> str:
    parts = (field, *field.get("anyOf", ()))
    return ", ".join(f"{key} {json.dumps(part[key])}" for part in parts for key in _LIMITS if part.get(key) is not None)


def _content(body: Schema) -> Any:
    return body["content"]["application/json"]


def _name(reference: Schema) -> str:
    return str(reference["$ref"]).rpartition("/")[2]


def _link(anchor: str) -> str:
    return f'<a href="#{escape(anchor)}">{escape(anchor)}</a>'
