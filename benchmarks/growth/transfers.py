"""The import and export commands. Their figures include starting one."""

import json
import re

from benchmarks.growth import data
from benchmarks.growth.cases import Action, Bench, case


def _importing(bench: Bench, files: dict[str, str]) -> Action:
    for name, content in files.items():
        (bench.folder / name).write_text(content)
    source = bench.folder if len(files) > 1 else bench.folder / next(iter(files))
    return lambda: bench.command("import", source, "--scope", bench.scope)


@case("transfers", "import {} notes of 2 KB", 40)
def _notes(bench: Bench, size: int) -> Action:
    return _importing(bench, {f"{number}.md": data.note(2, number) for number in range(size)})


@case("transfers", "import {} unchanged notes", 40)
def _unchanged(bench: Bench, size: int) -> Action:
    load = _importing(bench, {f"{number}.md": data.note(2, number) for number in range(size)})
    load()
    return load


@case("transfers", "import a CSV of {} facts", 200)
def _facts(bench: Bench, size: int) -> Action:
    rows = "".join(f"boat {number},shed,{number}\n" for number in range(size))
    return _importing(bench, {"facts.csv": f"subject,predicate,object\n{rows}"})


@case("transfers", "import a chat of {} turns", 500)
def _chat(bench: Bench, size: int) -> Action:
    messages = [
        {"uuid": f"{number}", "sender": "human", "text": turn["text"], "created_at": turn["at"]}
        for number, turn in enumerate(data.turns(size))
    ]
    chat = {"uuid": "trip", "name": "Trip", "created_at": messages[0]["created_at"], "chat_messages": messages}
    return _importing(bench, {"conversations.json": json.dumps([chat])})


@case("transfers", "export {} versions", 100)
def _export(bench: Bench, size: int) -> Action:
    bench.versions(size)
    return lambda: bench.command("export", bench.folder / "export.jsonl", "--scope", bench.scope)


@case("transfers", "import an export of {} versions", 100)
def _snapshot(bench: Bench, size: int) -> Action:
    bench.versions(size)
    file = bench.folder / "export.jsonl"
    bench.command("export", file, "--scope", bench.scope)
    # With other ids and another scope, all of it is new to this database.
    renamed = re.sub(r"\b[0-9a-f]{20}\b", lambda found: found[0][::-1], file.read_text())
    file.write_text(renamed.replace(bench.scope, f"{bench.scope}-copy"))
    return lambda: bench.command("import", file)
