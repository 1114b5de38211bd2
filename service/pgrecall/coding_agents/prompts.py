"""Finds what a person typed among what a client adds to a prompt. Its hook and its log get the same additions."""

import re

_ADDED = {
    # The editor's open files and selection.
    "codex": r"\A# (?:Context from my IDE setup|Files mentioned by the user):.*?\n## My request for Codex:",
    # Hooks' answers, with their < and > escaped, and the whole of each file that is named with @.
    "gemini": r"<hook_context>[^<]*</hook_context>|\n--- Content from referenced files ---.*",
}


def typed(client: str, prompt: str) -> str:
    return re.sub(_ADDED[client], "", prompt, flags=re.DOTALL).strip() if client in _ADDED else prompt
