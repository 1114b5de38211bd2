"""Writes changes to tables such as [mcp_servers.name] back into TOML text, keeping its comments."""

import re
from typing import Any

import tomlkit
from tomlkit.items import InlineTable


def rewritten(text: str, new: dict[str, Any]) -> str:
    document = tomlkit.parse(text)
    old, added, removed = document.unwrap(), "", []
    for key in (key for key in old | new if old.get(key) != new.get(key)):
        parent, before, after = document.get(key, {}), old.get(key, {}), new.get(key, {})
        for name, table in after.items():
            if name in before:
                for field in before[name].keys() - table.keys():
                    del parent[name][field]
                parent[name].update(
                    {field: value for field, value in table.items() if before[name].get(field) != value}
                )
            elif isinstance(parent, InlineTable):
                parent[name] = tomlkit.inline_table()
                parent[name].update(table)
            else:  # At the end, because in the midst of dotted keys it would take in those that follow.
                added += "\n" + tomlkit.dumps({key: {name: table}})
        for name in before.keys() - after.keys():
            header = re.compile(rf"(?:^\n)?^\[{re.escape(key)}\.{re.escape(name)}\]\n", re.MULTILINE)
            if header.search(text):  # To tomlkit, a comment above the next table is part of this one.
                parent[name].clear()
                removed.append(header)
            else:
                del parent[name]
    text = tomlkit.dumps(document)
    for header in removed:
        text = header.sub("", text, count=1)
    return text + added if text else added.lstrip()
