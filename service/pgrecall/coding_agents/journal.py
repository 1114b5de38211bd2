"""How each checkout's hooks last went, for `pgrecall doctor`. No memory text is kept."""

import hashlib
import json
import os
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from pgrecall.process.folders import user_folder

Step = Literal["event", "recall", "capture"]


class Outcome(NamedTuple):
    client: str
    scope: str
    checkout: str
    """Its folder. Empty for a hook that was set up by hand."""
    step: Step
    at: float
    ok: bool
    detail: str
    """Such as "3 memories", or the cause of a failure."""
    remedy: str | None = None
    """The command that mends a failure."""


def note(
    client: str, scope: str, checkout: str, step: Step, *, ok: bool, detail: str, remedy: str | None = None
) -> None:
    outcome = Outcome(client, scope, checkout, step, time.time(), ok, detail, remedy)
    with suppress(OSError):
        write_privately(_path(outcome), outcome._asdict())


def outcomes() -> list[Outcome]:
    """The last of each step for each client, scope and checkout, newest first."""
    found = []
    for file in folder().glob("*.json"):
        with suppress(OSError, ValueError, TypeError):
            found.append(Outcome(**json.loads(file.read_bytes())))
    return sorted(found, key=lambda outcome: -outcome.at)


def forget(client: str, checkout: str, *, only_failures: bool = False) -> None:
    for outcome in outcomes():
        if (outcome.client, outcome.checkout) == (client, checkout) and not (only_failures and outcome.ok):
            _path(outcome).unlink(missing_ok=True)


def _path(outcome: Outcome) -> Path:
    return folder() / f"{outcome.client}-{name_for(outcome.scope, outcome.checkout)}-{outcome.step}.json"


def folder() -> Path:
    """Where hooks keep all their files."""
    return user_folder("STATE") / "hooks"


def name_for(*parts: str) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def write_privately(file: Path, value: object) -> None:
    """As JSON, whole or not at all, and where only this user can read it."""
    for each in (folder(), file.parent):
        each.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = file.with_name(f"{os.getpid()}-{threading.get_ident()}.tmp")
    try:
        draft.touch(mode=0o600)
        draft.write_text(json.dumps(value))
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
