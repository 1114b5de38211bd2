"""JSON Schemas in the subset that clients and model vendors agree on: no references, and no unions with null."""

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaMode

Schema = dict[str, Any]

_NULL = {"type": "null"}


def plain_schema(model: type[BaseModel], mode: JsonSchemaMode) -> Schema:
    whole = model.model_json_schema(mode=mode)
    definitions = whole.pop("$defs", {})

    def plain(node: Schema) -> Schema:
        node = {key: value for key, value in node.items() if key != "title" and value is not None}
        if reference := node.pop("$ref", None):
            return plain(definitions[reference.rpartition("/")[2]] | node)
        if choices := [plain(choice) for choice in node.pop("anyOf", ()) if choice != _NULL]:
            # An argument that has several forms is listed in its first.
            return (choices[0] if len(choices) == 1 or mode == "validation" else {"anyOf": choices}) | node
        if fields := node.get("properties"):
            node["properties"] = {name: plain(field) for name, field in fields.items()}
            # What may be null is left out instead.
            if required := [name for name in node.pop("required", ()) if _NULL not in fields[name].get("anyOf", ())]:
                node["required"] = required
        for key in ("items", "additionalProperties"):
            if isinstance(node.get(key), dict):
                node[key] = plain(node[key])
        return node

    return plain(whole)
