"""How each client's hook last went, for `pgrecall doctor`. A hook cannot say so itself. No memory text is kept."""

import hashlib
import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from pgrecall.process.folders import user_folder

Step = Literal["event", "recall", "capture"]


class Outcome(NamedTuple):
    client: str
    scope: str
    step: Step
    at: float
    ok: bool
    detail: str
    """Such as "3 memories", or the cause of a failure."""
    remedy: str | None = None
    """The command that mends a failure."""


def folder() -> Path:
    return user_folder("STATE") / "hooks"


def note(client: str, scope: str, step: Step, *, ok: bool, detail: str, remedy: str | None = None) -> None:
    with suppress(OSError):
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = folder() / f"{os.getpid()}-{step}.tmp"
        draft.write_text(json.dumps(Outcome(client, scope, step, time.time(), ok, detail, remedy)._asdict()))
        draft.replace(_path(client, scope, step))


def outcomes() -> list[Outcome]:
    """The last of each step for each client and scope, newest first."""
    found = []
    for file in folder().glob("*.json"):
        with suppress(OSError, ValueError, TypeError):
            found.append(Outcome(**json.loads(file.read_bytes())))
    return sorted(found, key=lambda outcome: -outcome.at)


def forget(client: str, scope: str, *, only_failures: bool = False) -> None:
    for outcome in outcomes():
        if (outcome.client, outcome.scope) == (client, scope) and not (only_failures and outcome.ok):
            _path(client, scope, outcome.step).unlink(missing_ok=True)


def _path(client: str, scope: str, step: Step) -> Path:
    return folder() / f"{client}-{hashlib.sha256(os.fsencode(scope)).hexdigest()[:12]}-{step}.json"
