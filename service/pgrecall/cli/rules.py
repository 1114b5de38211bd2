import re
from collections.abc import Iterable
from pathlib import Path

import click

from pgrecall.cli.common import agent_option, call
from pgrecall.cli.repository import scope_option
from pgrecall.cli.terminal import printable, say
from pgrecall.coding_agents.setup import files
from pgrecall.errors import InvalidArgument
from pgrecall.operations.list_rules import Rule, list_rules
from pgrecall.text.rules_block import with_block, without_block

_HEADING = "## Rules from memory"
# Claude Code and Gemini CLI read in the file that @path names, unless it is written as code.
_CODE_OR_IMPORT = re.compile(r"`[^`\n]*`|(?<![\w`])(@[^\s`]+)")


@click.command("rules")
@click.option(
    "--write",
    "file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Keep them in a marked block of this file, such as AGENTS.md.",
)
@scope_option("global", "A scope, or a comma list.")
@agent_option
def command(file: Path | None, scope: str, agent: str) -> None:
    """Print what is pinned or lasting, as Markdown.

    Conversations are left out, since the file may be published.
    """
    rules = call(list_rules, agent, {"scope": scope}).rules
    if file is None:
        if markdown := _markdown(rules, ""):
            return say(markdown)
        return say(f"Nothing in {scope} is pinned or lasting.", err=True)
    try:
        before = files.content_of(file)
        saved = (before or b"").decode()
        others = [rule for rule in rules if not _is_from(rule, file)]
        change = files.Change(file, before, with_block(saved, _markdown(others, without_block(saved))).encode())
    except UnicodeDecodeError:
        raise InvalidArgument(f"{file} is left alone, because it is not saved as UTF-8.") from None
    except ValueError as error:
        raise InvalidArgument(f"{file} is left alone: {error}") from None
    if change.after == before:
        return say(f"{file} is up to date.")
    files.require_writable([change])
    files.apply([change])
    return say(f"Wrote {file}.")


def _is_from(rule: Rule, file: Path) -> bool:
    """A note's path is relative to the folder that was imported."""
    return rule.note_path is not None and file.absolute().as_posix().endswith(f"/{rule.note_path}")


def _markdown(rules: Iterable[Rule], already_said: str) -> str:
    said = {_letters(line) for line in already_said.splitlines()}
    distinct = {_letters(rule.text): rule.text for rule in rules}
    items = [_item(rule) for letters, rule in distinct.items() if letters not in said]
    return "\n".join([_HEADING, "", *items]) if items else ""


def _item(rule: str) -> str:
    """No line of stored text starts at the margin, so none can pass for the block's end."""
    quoted = _CODE_OR_IMPORT.sub(lambda found: f"`{found[1]}`" if found[1] else found[0], rule)
    first, *rest = printable(quoted).strip().splitlines() or [""]
    return "\n".join([f"- {first}", *(f"  {line}".rstrip() for line in rest)])


def _letters(words: str) -> str:
    return " ".join(words.lstrip("-* ").rstrip(". ").casefold().split())
