"""Reads the operations, commands, settings, errors and metrics from the code. Run it to write docs/reference.md."""

import ast
import inspect
import json
import re
from collections import Counter
from pathlib import Path

import click

from pgrecall.cli.main import main
from pgrecall.errors import PgrecallError
from pgrecall.http.docs import document
from pgrecall.operations.catalogue import OPERATIONS
from pgrecall.settings import CALLER_VARIABLES, Settings

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "docs" / "reference.md"

_INTRODUCTION = """\
# Reference

`make reference` writes this page from the code, and a test fails if the two differ. It has the
[operations](#operations), the [shapes](#shapes) that they share, [errors](#errors), [commands](#commands),
[settings](#settings) and [metrics](#metrics). The schema `memory` has [its own reference](sql-reference.md).

## Operations

Each is `POST /v1/<name>` with a JSON object, as the [API guide](api.md) shows. Every reply also has `ok`.
A key in **bold** is always there: you must give such an argument, and a reply never leaves such a key out.
"""
_BOUNDS = {
    "minimum": "at least {:,}",
    "exclusiveMinimum": "above {:,}",
    "maximum": "at most {:,}",
    "exclusiveMaximum": "below {:,}",
    "maxLength": "up to {:,} characters",
    "maxItems": "up to {:,} items",
}


def reference():
    blocks = [_INTRODUCTION, *_Api(document()).blocks(), *_errors(), *_commands(), *_settings(), *_metrics()]
    return "\n\n".join(block.strip() for block in blocks if block) + "\n"


class _Api:
    """A shape that only one operation takes or gives is shown under that operation. The rest are shown once, after."""

    def __init__(self, described):
        self._operations = [path["post"] for path in described["paths"].values()]
        self._schemas = described["components"]["schemas"]
        uses = Counter(_shape_names(described))
        bodies = [[operation["requestBody"], operation["responses"]["200"]] for operation in self._operations]
        self._shared = sorted(set(self._schemas) - {name for name in _shape_names(bodies) if uses[name] == 1})

    def blocks(self):
        yield ", ".join(f"[`{each['operationId']}`](#{each['operationId']})" for each in self._operations)
        for operation in self._operations:
            yield from self._operation(operation)
        yield "## Shapes"
        for name in self._shared:
            yield from (f"### {name}", _prose(self._schemas[name].get("description", "")), self._keys(name, "Key"))

    def _operation(self, operation):
        name = operation["operationId"]
        is_tool = any(tool.name == name for tool in OPERATIONS)
        yield f"### {name}"
        yield _prose(operation["description"]) + (" It is also an MCP tool." if is_tool else "")
        for part, body in (("Argument", operation["requestBody"]), ("Reply", operation["responses"]["200"])):
            for place, shape in enumerate(_shape_names(body)):
                heading = "Or the reply" if place else part
                yield f"{heading}: {_link(shape)}." if shape in self._shared else self._keys(shape, heading)

    def _keys(self, name, heading):
        schema = self._schemas[name]
        base = self._base(name)
        left_out = {"ok", *(self._schemas[base]["properties"] if base else ())}
        rows = [
            (f"**`{key}`**" if key in schema.get("required", ()) else f"`{key}`", _type(field), _meaning(field))
            for key, field in schema["properties"].items()
            if key not in left_out
        ]
        if base:
            rows.insert(0, ("…", "", f"All the keys of {_link(base)}."))
        return _table((heading, "Type", ""), rows)

    def _base(self, name):
        """The largest shared shape that this one only adds keys to. A small one may match by chance."""
        keys = self._schemas[name]["properties"]
        sizes = {
            other: len(theirs)
            for other in self._shared
            if 8 <= len(theirs := self._schemas[other]["properties"]) < len(keys) and theirs.items() <= keys.items()
        }
        return max(sizes, key=sizes.get, default=None)


def _shape_names(part):
    return re.findall(r'"#/components/schemas/(\w+)"', json.dumps(part))


def _link(shape):
    return f"[{shape}](#{shape.lower()})"


def _type(field):
    if "$ref" in field:
        return _link(*_shape_names(field["$ref"]))
    if "anyOf" in field:
        options = [_type(option) for option in field["anyOf"] if option.get("type") != "null"]
        if len(options) == 2 and options[0] == f"list of {options[1]}":
            return f"{options[1]}, or a list of them"
        return " or ".join(options)
    if values := field.get("enum") or ("const" in field and [field["const"]]):
        return ", ".join(f"`{value if isinstance(value, str) else json.dumps(value)}`" for value in values)
    name = f"list of {_type(field['items'])}" if "items" in field else field.get("format") or field.get("type", "any")
    bounds = ", ".join(words.format(field[key]) for key, words in _BOUNDS.items() if key in field)
    return f"{name} ({bounds})" if bounds else name


def _meaning(field):
    return _prose(field.get("description", ""))


def _errors():
    yield "## Errors"
    yield f"A failure's reply is an {_link('ErrorReply')}. Its `error` is one of these codes."
    yield "`search_memory` sends the two `semantic-` codes with status 200."
    rows = {(PgrecallError.code, str(PgrecallError.status), "A fault of pgrecall's own. Its log says where.")}
    unread = [PgrecallError]
    while unread:
        parent = unread.pop()
        unread += parent.__subclasses__()
        rows |= {
            (error.code, str(error.status), _prose(error.__doc__ or ""))
            for error in parent.__subclasses__()
            if error.code != parent.code
        }
    ordered = sorted(rows, key=lambda row: (row[1], row[0]))
    yield _table(("Code", "HTTP status", ""), [(f"`{code}`", *rest) for code, *rest in ordered])


def _commands():
    yield "## Commands"
    yield "Each also takes `-h` or `--help`."
    yield from _command(click.Context(main, info_name="pgrecall"))


def _command(context):
    command = context.command
    yield f"### {context.command_path}"
    yield f"```text\n{' '.join([context.command_path, *command.collect_usage_pieces(context)])}\n```"
    for paragraph in inspect.cleandoc(command.help).split("\n\n"):
        # Click keeps the lines of a paragraph that begins with \b.
        yield f"```text{paragraph[1:]}\n```" if paragraph.startswith("\b") else _prose(paragraph)
    options = [each.get_help_record(context) for each in command.params if isinstance(each, click.Option)]
    yield _table(("Option", ""), [(f"`{flags}`", _prose(meaning)) for flags, meaning in filter(None, options)])
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            yield from _command(click.Context(command.get_command(context, name), context, name))


def _settings():
    yield "## Settings"
    yield "Settings are environment variables. An empty one counts as unset."
    rows = []
    for name, field in Settings.model_json_schema()["properties"].items():
        default = "" if field.get("default") in (None, "", [], {}) else f"`{field['default']}`"
        choices = f" One of {_type(field)}." if "enum" in field else ""
        rows.append((f"`PGRECALL_{name.upper()}`", default, _prose(field["description"]) + choices))
    rows += [(f"`{name}`", "", _prose(meaning)) for name, meaning in CALLER_VARIABLES.items()]
    yield _table(("Variable", "Default", ""), rows)


def _metrics():
    """Gauges exist only during a scrape, so all metrics are read from the calls that declare them."""
    yield "## Metrics"
    yield "`GET /metrics` gives these in Prometheus's text format."
    kinds = {"Counter": "counter", "Histogram": "histogram", "GaugeMetricFamily": "gauge"}
    sources = (path.read_text("utf-8") for path in (ROOT / "service").rglob("*.py"))
    rows = []
    for call in (node for source in sources if "prometheus_client" in source for node in ast.walk(ast.parse(source))):
        if isinstance(call, ast.Call) and (kind := kinds.get(ast.unparse(call.func))):
            name, meaning = map(ast.literal_eval, call.args[:2])
            lists = [node for node in (*call.args, *(each.value for each in call.keywords)) if type(node) is ast.List]
            labels = ", ".join(f"`{label}`" for node in lists for label in ast.literal_eval(node))
            rows.append((f"`{name}_total`" if kind == "counter" else f"`{name}`", kind, labels, _prose(meaning)))
    yield _table(("Metric", "Type", "Labels", ""), sorted(rows))


def _prose(text):
    """One line, in which nothing outside a code span is taken for Markdown or HTML."""
    parts = " ".join(text.split()).split("`")
    return "`".join(part if place % 2 else re.sub(r"[<*]", r"\\\g<0>", part) for place, part in enumerate(parts))


def _table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows] if rows else []
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


if __name__ == "__main__":
    REFERENCE.write_text(reference(), "utf-8")
