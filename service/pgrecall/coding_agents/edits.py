"""Adds memory to a conversation when its agent changes a file."""

from pgrecall.coding_agents.events import Event
from pgrecall.coding_agents.files import changed_files, with_gone_files
from pgrecall.coding_agents.recall import NOTHING, RULES_NOTICE, Recalled, framed
from pgrecall.coding_agents.shown import Shown
from pgrecall.remote.endpoint import Endpoint


def recall_for_edit(event: Event, scope: str, shown: Shown) -> Recalled:
    if not (files := changed_files(event)):
        return NOTHING
    request = {"scope": scope, "files": files, "shown": shown.passages}
    reply = Endpoint.from_settings(scope=scope).call("recall_for_files", request)
    if not (count := len(reply["ids"])):
        return NOTHING._replace(summary="0 memories")
    text = with_gone_files(f"About what you are changing:\n{reply['text']}", reply["files"], event, scope)
    return Recalled(
        framed(text, RULES_NOTICE), reply["passages"], False, "1 memory" if count == 1 else f"{count} memories"
    )
