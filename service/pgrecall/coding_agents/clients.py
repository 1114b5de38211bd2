"""What differs between the coding agents' hooks."""

from typing import NamedTuple


class Client(NamedTuple):
    name: str
    title: str
    folder: str
    """Its conversations are saved at `folder/<id>`, whether captured or imported from its logs."""
    edit_tools: tuple[str, ...]
    start_event: str = "SessionStart"
    prompt_event: str = "UserPromptSubmit"
    reply_event: str = "Stop"
    edit_event: str = "PreToolUse"
    """The earliest event of a tool whose answer reaches the model without blocking the tool."""
    reply_key: str = "last_assistant_message"
    conversation_key: str = "session_id"

    @property
    def events(self) -> tuple[str, ...]:
        return self.start_event, self.prompt_event, self.reply_event, self.edit_event


CLIENTS = {
    "claude": Client("claude", "Claude Code", "claude-code", ("Edit", "Write", "MultiEdit", "NotebookEdit")),
    "codex": Client("codex", "Codex", "codex", ("apply_patch",)),
    "gemini": Client(
        "gemini",
        "Gemini CLI",
        "gemini",
        ("write_file", "replace"),
        prompt_event="BeforeAgent",
        reply_event="AfterAgent",
        edit_event="AfterTool",
        reply_key="prompt_response",
    ),
    "cursor": Client(
        "cursor",
        "Cursor",
        "cursor",
        ("Write", "Delete"),
        start_event="sessionStart",
        prompt_event="beforeSubmitPrompt",
        reply_event="afterAgentResponse",
        edit_event="postToolUse",
        reply_key="text",
        conversation_key="conversation_id",
    ),
}

# What a hook adds to a model's context lies between these lines, so that it is never saved again.
RECALLED_BEGIN, RECALLED_END = "<pgrecall-memory>", "</pgrecall-memory>"
