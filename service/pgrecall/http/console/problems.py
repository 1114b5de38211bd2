"""An operation's error, in the words of the form that caused it."""

import re
from typing import NamedTuple

from pgrecall.errors import DatabaseUnavailable, ModelUnavailable, PgrecallError, TimedOut
from pgrecall.http.export import TooManyDownloads

# The API begins each complaint with its argument, as in `write[0]: ...` and `name is required`.
_ARGUMENT = re.compile(r"(?:^|(?<=\. ))([a-z][a-z_]*)(?:\[\d+\]|\.\w+)*(?=: | is required)")
_REWORDED = {
    r"Input should be a valid integer[^.]*": "enter a whole number",
    r"Input should be a valid number[^.]*": "enter a number",
    r"Input should be a valid boolean[^.]*": "choose yes or no",
    r"Input should be a valid date[^.]*": "enter a date, such as 2026-03-14",
    r"Input should be greater than or equal to (\d+)": r"enter \1 or more",
    r"Input should be less than or equal to (\d+)": r"enter \1 or less",
    r"Input should be ": "choose ",
    r"String should have at most (\d+) characters": r"shorten it to \1 characters",
    r"^since is later than until": "until: this is before the first date",
    r"^where: .* at line \d+ column \d+": 'where: enter JSON, such as {"team": "web"}',
    r"^This fact lacks its (\w+)[^.]*": r"\1 is required",
    r"^Give a statement, or all of[^.]*": "There is nothing to save",
    r"^cursor: that is not a nextCursor[^.]*": "This link's cursor is not from this list. Go to its first page",
    r" See `pgrecall [^`]*`\.": "",
}


class Problem(NamedTuple):
    field: str | None
    words: str
    follows_label: bool

    def told(self, label: str | None = None) -> str:
        if not (self.field and self.follows_label):
            return self.words
        return (label or self.field.replace("_", " ").capitalize()).removesuffix(" (optional)") + self.words


def problems_in(error: PgrecallError | None) -> list[Problem]:
    """One for each field that it names."""
    if error is None:
        return []
    message = _outage(error) or error.message
    for pattern, words in _REWORDED.items():
        message = re.sub(pattern, words, message)
    if not _ARGUMENT.match(message):
        return [Problem(error.field, message, False)]
    _, *parts = _ARGUMENT.split(message)
    by_field: dict[str, str] = {}
    for name, words in zip(parts[::2], parts[1::2], strict=True):
        by_field[name] = by_field[name] + words.removeprefix(":") if name in by_field else words
    return [Problem(name, words.rstrip(), True) for name, words in by_field.items()]


def _outage(error: PgrecallError) -> str | None:
    """Their own messages quote a driver, which may name hosts and roles. The sign-in page would show that to anyone."""
    match error:
        case TooManyDownloads():
            return None
        case TimedOut():
            return "The database took too long to answer. Try again shortly."
        case DatabaseUnavailable(hint=str(command)):
            return f"The database is not ready for this pgrecall. Whoever runs the service should run `{command}`."
        case DatabaseUnavailable():
            return "The database is not available just now. Try again shortly. `pgrecall status` says why."
        case ModelUnavailable():
            return "The model is not available just now. Try again shortly. `pgrecall status` says why."
    return None
