"""Short views of an import's report, and of what it saved."""


def counts(report):
    return {name: report[name] for name in ("added", "updated", "unchanged", "skipped", "retired") if report[name]}


def said(client, path):
    return [f"{turn['speaker']}: {turn['text']}" for turn in client.call("read_memory", path=path, limit=500)["turns"]]


def current(client, kind):
    return sorted(item["text"] for item in client.call("list_memories", kind=kind)["items"])
