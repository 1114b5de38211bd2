"""Finds what a person typed in a user's message, where a client also puts context and other senders' messages.

Hooks and imported logs both come here, so they agree. A wrapper counts only in the form and place that its client
gives it. In a sentence or a code fence it is the person's own text.

The patterns are left as strings: a hook compiles only its own client's."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

BARE_COMMAND = r"/[\w:-]+"
_FENCE = r"(?P<fence>^```[^\n`]*\n.*?^```)"
_FLAGS = re.DOTALL | re.MULTILINE

CLAUDE_TAG = r"system-reminder|task-notification|user-prompt-submit-hook|ide_\w+|(?:local-)?command-\w+|bash-\w+"
# One that is in backticks, or opens within a line and never closes, is the person's mention of it.
CLAUDE_CONTEXT = (
    rf"(?sm:^<({CLAUDE_TAG})>.*?(?:</\1>|\Z)|(?<!`)<({CLAUDE_TAG})>(?:(?!<\2>).)*?</\2>"
    r"|^\[Request interrupted by user[^\]\n]{0,40}\]$)"
)
_CLAUDE_MESSAGE = (
    r"^<(?P<sender>(?:teammate|cross-session|agent|non-user)-message|coordinator-(?:task|relay)|channel(?= source=)"
    r"|system-note|webhook-payload|new-diagnostics|[a-z-]+-selected-element)(?>(?: [^\n]*?)?>)"
    r"(?:(?!^<(?P=sender)[ >]).)*?</(?P=sender)>"
)
# The first line of a message that is someone else's to its end.
_CLAUDE_ANNOUNCEMENT = (
    r"(?:\[[A-Z -]+ - NOT USER INPUT\]|Stop hook feedback:"
    r"|(?:(?:Another Claude session|A peer session|The coordinator|The \S+ plugin) sent a message"
    r"|Activity was observed in the bound conversation)(?: while you were working)?:"
    r"|This session is being continued from a previous conversation that ran out of context\.[^\n]*)\n"
)
_CLAUDES_OWN_PROMPTS = ("system", "loop_wakeup", "schedule_wakeup", "poll_event")

_CODEX_CONTEXT = (
    r"\A(?:\s*(?:# AGENTS\.md instructions[^\n]*\s*(?=<INSTRUCTIONS>))?"
    r"<(environment_context|user_instructions|INSTRUCTIONS|recommended_plugins|skill|in-app-browser-context"
    r"|subagent_notification|agent_message_board_notification|(?:codex|realtime)_delegation|heartbeat|hook_prompt"
    r"|codex_internal_context|goal_context|turn_aborted|user_action|user_shell_command)(?: [^\n>]*)?>.*?</\1>)+"
)
_CODEX_ANNOUNCEMENT = r"Automation: [^\n]*\nAutomation ID: |A previous agent produced the plan below to accomplish "
_CODEX_PLAN = "PLEASE IMPLEMENT THIS PLAN:"
# The app and the editor's extension put sections such as these first, and then the request under a heading.
_CODEX_SECTION = (
    r"##? (?:Context from my IDE setup|\w+ (?:mentioned|pasted) by the user|Selected text|In app browser|Chrome tabs"
    r"|(?:Diff|Browser) comments|Response annotations|Review findings|Code review guidelines|Failing PR checks"
    r"|Pull request [a-z ]+|Auto resolve merge|Worktree instructions|MCP app context"
    r"|(?:Prior conversation|Referenced chats) with Codex|Referenced ChatGPT conversation):"
    r"|## My request|#[^\n]*:\n.*^## My request for Codex:|The attached pasted text file\(s\) contain"
)
_CODEX_REQUEST = r"^## My request(?: for Codex)?:"
_CODEX_COMMENT = r"^## (?:User )?Comment \d+\n(?:(?!^## ).)*?^Comment:\n(.*?)(?=^##? |^<in-app-browser-context|\Z)"
_CODEX_CAPTION = r"The next image (?:shows|is untrusted) [^\n]*Comment \d[^\n]*"
_CODEX_ANSWERS = r"<(send_user_message_question_reply)>(.*)</\1>"

# Gemini CLI sends these by itself, and the model goes on with the same reply.
GEMINI_INTERJECTIONS = (
    "<session_context>",
    "<state_snapshot>",
    "System: Please continue.",
    "System: Potential loop detected",
)
# Hooks' answers, with their < and > escaped; each file that is named with @; and the end of a background command.
_GEMINI_CONTEXT = (
    r"<hook_context>[^<]*</hook_context>|\n--- Content from referenced files ---.*"
    r"|^Background execution update:\n<background_output>\n.*?\n</background_output>\n\n[^\n]*"
    r"|\[System: You (?:previously|successfully) [^\]\n]*\]\s*\Z"
)
_GEMINI_ANNOUNCEMENT = (
    r"Here is (?:a summary of changes in )?the user's editor context[^\n]* This is for your information only\.\n"
    r"|- \*\*Workspace Directories:\*\*\n|User has manually exited Plan Mode\. Switching to [^\n]*\Z"
    r"|<scratchpad>.*</state_snapshot>\Z"
)
_GEMINI_SHELL = (
    r"I ran the following shell command:\n```sh\n(.*?)\n```\n\nThis produced the following result:\n```.*```"
)
_GEMINI_HINT = r"^User (?:steering update|hints):\n<user_input>\n(.*?)\n</user_input>\s+Internal instruction: [^\n]*"


def is_from_person(fields: Mapping[str, Any]) -> bool:
    """By the fields of a hook's event or of a log's record. Most do not say, and then `typed` goes by the text."""
    return not (
        any(map(fields.get, ("agent_id", "isSidechain", "isMeta", "wakeupSource")))
        or fields.get("commandMode") == "task-notification"
        or _source(fields) in _CLAUDES_OWN_PROMPTS
        or _origin(fields) not in (None, "human")
    )


def _source(fields: Mapping[str, Any]) -> object:
    return fields.get("source") or fields.get("promptSource")


def _origin(fields: Mapping[str, Any]) -> object:
    return origin.get("kind") if isinstance(origin := fields.get("origin"), dict) else None


def typed(client: str, message: str, fields: Mapping[str, Any] | None = None) -> str:
    """Empty if none of it is the person's."""
    match client:
        case "claude":
            return _typed_in_claude(message, fields or {})
        case "codex":
            return _typed_in_codex(message)
        case "gemini":
            return _typed_in_gemini(message)
    return message


def claude_wrappers(message: str) -> Iterator[re.Match[str]]:
    if "<" in message or "[Request" in message:  # The pattern takes longer to compile than most prompts to mask.
        yield from _outside_fences(f"{CLAUDE_CONTEXT}|{_CLAUDE_MESSAGE}", message)


def _outside_fences(pattern: str, message: str) -> Iterator[re.Match[str]]:
    return (found for found in re.finditer(f"{pattern}|{_FENCE}", message, _FLAGS) if not found["fence"])


def _typed_in_claude(message: str, fields: Mapping[str, Any]) -> str:
    parts, place = [], 0
    for wrapper in claude_wrappers(message):
        parts.append(message[place : wrapper.start()])
        place = wrapper.end()
    words = "".join([*parts, message[place:]]).lstrip()
    is_pasted = _source(fields) in ("user", "typed") or _origin(fields) == "human"
    return "" if not is_pasted and "\n" in words and re.match(_CLAUDE_ANNOUNCEMENT, words) else words.rstrip()


def _typed_in_codex(message: str) -> str:
    words = re.sub(_CODEX_CONTEXT, "", message, flags=_FLAGS).strip() if "</" in message else message.strip()
    if "## My request" in words and re.match(_CODEX_SECTION, words, _FLAGS):
        words = _codex_request(words)
    if re.match(_CODEX_ANNOUNCEMENT, words):
        return ""
    if words.startswith(f"{_CODEX_PLAN}\n"):
        return _CODEX_PLAN
    if reply := re.fullmatch(_CODEX_ANSWERS, words, _FLAGS):
        with suppress(ValueError, TypeError, KeyError, RecursionError):
            return ", ".join(f'"{each["question"]}"="{each["answer"]}"' for each in json.loads(reply[2]))
    return words


def _codex_request(message: str) -> str:
    """With the person's comments on a diff or a page. The last heading counts, since a selection may hold one too."""
    headings = [*_outside_fences(_CODEX_REQUEST, message)] or [*re.finditer(_CODEX_REQUEST, message, _FLAGS)]
    if not headings:
        return message
    comments = re.findall(_CODEX_COMMENT, message[: headings[-1].start()], _FLAGS)
    request = re.sub(_CODEX_CAPTION, "", message[headings[-1].end() :])
    return "\n\n".join(filter(None, map(str.strip, (*comments, request))))


def _typed_in_gemini(message: str) -> str:
    if shell := re.fullmatch(_GEMINI_SHELL, message.strip(), _FLAGS):
        return "! " + re.sub(r"\\([\\`])", r"\1", shell[1])  # As Claude Code's are kept.
    words = re.sub(_GEMINI_CONTEXT, "", message, flags=_FLAGS).strip()
    if words.startswith(GEMINI_INTERJECTIONS) or re.match(_GEMINI_ANNOUNCEMENT, words, _FLAGS):
        return ""
    return re.sub(_GEMINI_HINT, r"\1", words, flags=_FLAGS)
