"""What differs between the coding agents' hooks."""

from typing import NamedTuple


class Client(NamedTuple):
    name: str
    title: str
    start_event: str
    prompt_event: str
    reply_event: str
    edit_event: str
    """The earliest event of a tool whose answer reaches the model without blocking the tool."""
    edit_tools: tuple[str, ...]
    reply_key: str
    conversation_key: str
    folder: str
    """Its conversations are saved at `folder/<id>`, whether captured or imported from its logs."""


CLIENTS = {
    client.name: client
    for client in (
        Client(
            "claude",
            "Claude Code",
            "SessionStart",
            "UserPromptSubmit",
            "Stop",
            "PreToolUse",
            ("Edit", "Write", "MultiEdit", "NotebookEdit"),
            "last_assistant_message",
            "session_id",
            "claude-code",
        ),
        Client(
            "codex",
            "Codex",
            "SessionStart",
            "UserPromptSubmit",
            "Stop",
            "PreToolUse",
            ("apply_patch",),
            "last_assistant_message",
            "session_id",
            "codex",
        ),
        Client(
            "gemini",
            "Gemini CLI",
            "SessionStart",
            "BeforeAgent",
            "AfterAgent",
            "AfterTool",
            ("write_file", "replace"),
            "prompt_response",
            "session_id",
            "gemini",
        ),
        Client(
            "cursor",
            "Cursor",
            "sessionStart",
            "beforeSubmitPrompt",
            "afterAgentResponse",
            "postToolUse",
            ("Write", "Delete"),
            "text",
            "conversation_id",
            "cursor",
        ),
    )
}

# What a hook adds to a model's context lies between these lines, so that it is never saved again.
RECALLED_BEGIN, RECALLED_END = "<pgrecall-memory>", "</pgrecall-memory>"
