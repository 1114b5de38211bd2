"""Finds what a person typed among what a client adds to a prompt. Its hook and its log get the same additions."""

import re

INJECTED_TAG = r"system-reminder|task-notification|user-prompt-submit-hook|ide_\w+|(?:local-)?command-\w+|bash-\w+"
# Claude Code adds these to what the person typed, or logs them as if typed. One that is in backticks, or opens
# within a line and never closes, is the person's mention of it.
INJECTED = re.compile(
    rf"^<({INJECTED_TAG})>.*?(?:</\1>|\Z)|(?<!`)<({INJECTED_TAG})>(?:(?!<\2>).)*?</\2>"
    r"|^\[Request interrupted by user[^\]\n]{0,40}\]$",
    re.DOTALL | re.MULTILINE,
)
BARE_COMMAND = re.compile(r"/[\w:-]+")

_ADDED = {
    # The editor's open files and selection.
    "codex": r"\A# (?:Context from my IDE setup|Files mentioned by the user):.*?\n## My request for Codex:",
    # Hooks' answers, with their < and > escaped, and the whole of each file that is named with @.
    "gemini": r"<hook_context>[^<]*</hook_context>|\n--- Content from referenced files ---.*",
}


def typed(client: str, prompt: str) -> str:
    if client == "claude":
        return INJECTED.sub("", prompt).strip()
    return re.sub(_ADDED[client], "", prompt, flags=re.DOTALL).strip() if client in _ADDED else prompt


def storable(text: str) -> str:
    """Postgres cannot store NUL, or half of a character that JavaScript has cut in two."""
    return re.sub("[\0\ud800-\udfff]", "\ufffd", text)
