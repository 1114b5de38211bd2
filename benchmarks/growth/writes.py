"""Saving, editing, retiring and erasing."""

from benchmarks.growth import data
from benchmarks.growth.cases import Action, Bench, case

_EDITS = 40


@case("writes", "save_note of {} KB", 100)
def _note(bench: Bench, size: int) -> Action:
    return bench.later("save_note", path="note.md", markdown=data.note(size))


@case("writes", "save_note of one {} KB line", 100)
def _line(bench: Bench, size: int) -> Action:
    return bench.later("save_note", path="note.md", markdown=data.note(size).replace("\n", " ").replace("#", ""))


@case("writes", "save_conversation of {} turns", 200)
def _conversation(bench: Bench, size: int) -> Action:
    return bench.later("save_conversation", path="chat", turns=data.turns(size))


@case("writes", "one more turn after {}", 199)
def _append(bench: Bench, size: int) -> Action:
    *earlier, last = data.turns(size + 1)
    bench.call("save_conversation", path="chat", turns=earlier)
    return bench.later("save_conversation", path="chat", turns=[last])


@case("writes", "a transcript of {} turns, sent again", 200)
def _resend(bench: Bench, size: int) -> Action:
    save = bench.later("save_conversation", path="chat", turns=data.turns(size))
    save()
    return save


@case("writes", "remember {} characters", 800)
def _statement(bench: Bench, size: int) -> Action:
    return bench.later("remember", statement=data.note(8)[:size])


@case("writes", "remember beside {} entries", 100)
def _entry(bench: Bench, size: int) -> Action:
    bench.entries(size)
    return bench.later("remember", statement="The kayak is red.")


@case("edits", f"{_EDITS} one-line edits of a {{}} KB note", 2)
def _edits(bench: Bench, size: int) -> Action:
    lines = data.note(size).split("\n")
    sentences = [number for number, line in enumerate(lines) if line.endswith(".")]
    bench.call("save_note", path="note.md", markdown="\n".join(lines))
    bench.deployment.embed_pending()

    def edit() -> None:
        for number in range(_EDITS):
            lines[sentences[number * 7 % len(sentences)]] = data.sentence(("edit", number))
            bench.call("save_note", path="note.md", markdown="\n".join(lines))

    return edit


@case("edits", "an entry's correction after {}", 64)
def _correction(bench: Bench, size: int) -> Action:
    latest = bench.call("remember", statement="The kayak is red.")["id"]
    for number in range(size):
        latest = bench.call("remember", statement=data.sentence(number), replaces=latest)["id"]
    return bench.later("remember", statement="The kayak is blue.", replaces=latest)


@case("edits", "a fact's value after {}", 100)
def _value(bench: Bench, size: int) -> Action:
    bench.versions(size)
    return bench.later("remember", subject="kayak", predicate="shed", object="none")


@case("edits", "retire and restore one of {} versions", 200)
def _retire(bench: Bench, size: int) -> Action:
    middle = bench.versions(size)[size // 2]
    return lambda: [bench.call(operation, id=middle) for operation in ("retire_memory", "restore_memory")]


@case("erasing", "erase one of {} versions", 100)
def _erase_one(bench: Bench, size: int) -> Action:
    return bench.later("erase_memory", id=bench.versions(size)[size // 2])


@case("erasing", "erase all {} versions", 100)
def _erase_all(bench: Bench, size: int) -> Action:
    return bench.later("erase_memory", id=bench.versions(size)[0], all_versions=True)


@case("erasing", "erase a conversation of {} turns", 200)
def _erase_conversation(bench: Bench, size: int) -> Action:
    return bench.later("erase_memory", id=bench.call("save_conversation", path="chat", turns=data.turns(size))["id"])


@case("erasing", "erase_scope of {} entries", 100)
def _erase_scope(bench: Bench, size: int) -> Action:
    bench.entries(size)
    return bench.later("erase_scope")
