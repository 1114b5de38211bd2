"""A file that is being imported, and how its records are visited."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from pgrecall.access.scopes import user_scope
from pgrecall.errors import InvalidArgument, TooLarge
from pgrecall.text.dates import Times
from pgrecall.transfer.files import File
from pgrecall.transfer.items import Found, Item, Skip
from pgrecall.transfer.json_values import Value, values_in

Model = TypeVar("Model", bound=BaseModel)
Reader = Callable[[File], Iterator[Value | Skip]]
# Is given a record's place and the record. One that only takes note of it returns None.
Visitor = Callable[[str, dict[str, Any]], Found | None]

_USER_ID = re.compile(r"\s*user[ _-]?id\s*", re.IGNORECASE)
_TEXT_BLOCKS = ("text", "input_text", "output_text")
_OTHER_BLOCKS = {
    **dict.fromkeys(("tool_use", "tool_result"), "tool calls and results"),
    **dict.fromkeys(("thinking", "redacted_thinking"), "reasoning steps"),
    **dict.fromkeys(("image", "document"), "attachments"),
}


@dataclass(frozen=True)
class Source:
    file: File
    scope: str
    origin: str
    times: Times
    per_user: bool = False
    is_scope_named: bool = True
    reader: Reader = values_in
    # Filled in as the file is read.
    left_out: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)

    @property
    def stem(self) -> str:
        return PurePosixPath(self.file.path.removesuffix(".zst")).stem

    def note(self, markdown: str, **arguments: object) -> Item:
        """The file as a document at its own path."""
        arguments |= {"path": self.file.path, "markdown": markdown, "timezone": str(self.times.zone)}
        return Item(None, {"operation": "save_note", "arguments": arguments, "origin": self.origin})

    def each_record(self, visit: Visitor) -> Found:
        return each_record(self.reader(self.file), visit)

    def look_ahead(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """The records that can be read. The rest are reported when the file is imported."""
        for value in _until_broken(self.reader(self.file.without_progress())):
            if not isinstance(value, Skip) and isinstance(value[1], dict):
                yield value

    def require_apart(self, user_of: Callable[[dict[str, Any]], str | None], *, most_unasked: int = 0) -> None:
        """Refuses a file whose users' memory would go where others read it, unless a project's scope was named."""
        if self.per_user or (self.is_scope_named and self.scope.startswith("project:")):
            return
        users = set()
        for user in filter(None, (user_of(record) for _, record in self.look_ahead())):
            users.add(user)
            if len(users) > (1 if self.is_scope_named else most_unasked):
                raise InvalidArgument(
                    f"It holds users' own memory, which all who read {self.scope} would see. "
                    "Give --per-user to keep each user's apart, or name a project's --scope to share it."
                )

    def scope_of(self, user: str | None) -> str | None:
        """None stands for the import's own scope."""
        if self.per_user and not user and self.scope == "global":
            raise InvalidArgument("It has no user_id, and may be private. Name a --scope other than global for it.")
        return user_scope(user) if self.per_user and user else None


def user_id_in(record: dict[str, Any]) -> str | None:
    """As it is written: trimming it could give two users one scope."""
    given = (value for name, value in record.items() if _USER_ID.fullmatch(name) and value is not None)
    return next((str(value) for value in given if str(value).strip()), None)


def each_record(values: Iterable[Value | Skip], visit: Visitor) -> Found:
    """A record that `visit` refuses is skipped, and the next is read."""
    for value in _until_broken(values):
        if isinstance(value, Skip):
            yield value
        elif not isinstance(value[1], dict):
            yield Skip(value[0], "It is not a JSON object.")
        else:
            try:
                yield from visit(*value) or ()
            except InvalidArgument as error:
                yield Skip(value[0], error.message)


def _until_broken(values: Iterable[Value | Skip]) -> Iterator[Value | Skip]:
    """Ends with a skip and not an error, so that the turns gathered before a break are still saved."""
    try:
        yield from values
    except (InvalidArgument, TooLarge) as error:
        yield Skip(None, error.message)


def shaped(model: type[Model], record: object) -> Model:
    try:
        return model.model_validate(record)
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
        raise InvalidArgument(f"{'.'.join(str(step)[:60] for step in problem['loc'])}: {problem['msg']}.") from None


def thread(leaf: str | None, parents: dict[str, str | None]) -> Iterator[str]:
    """The messages that led to the leaf, first to last. Edits and retries left the other branches."""
    path: dict[str, None] = {}
    while leaf in parents and leaf not in path:
        path[leaf] = None
        leaf = parents[leaf]
    return reversed(path)


def blocks(content: object, *types: str) -> list[dict[str, Any]]:
    listed = content if isinstance(content, list) else []
    return [block for block in listed if isinstance(block, dict) and block.get("type") in types]


def blocks_left_out(content: object, *kept: str) -> Iterator[str]:
    for block in content if isinstance(content, list) else ():
        if (kind := str(block.get("type")) if isinstance(block, dict) else "") not in (*_TEXT_BLOCKS, *kept):
            yield _OTHER_BLOCKS.get(kind, "other parts of messages")


def text_blocks(content: object) -> str:
    """Leaves out thinking, tool calls and their results."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    texts = (block.get("text") for block in blocks(content, *_TEXT_BLOCKS))
    return "\n\n".join(text for text in texts if isinstance(text, str) and text.strip())
