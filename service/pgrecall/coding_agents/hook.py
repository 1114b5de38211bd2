"""Answers one event of a coding agent. Whatever goes wrong, it ends in time and with status 0."""

import getopt
import json
import os
import signal
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from pgrecall.access.scopes import scope_name
from pgrecall.coding_agents import connections, journal
from pgrecall.coding_agents.clients import CLIENTS
from pgrecall.coding_agents.dialogue import cleaned
from pgrecall.coding_agents.events import Event, answer_to, read_event
from pgrecall.coding_agents.recall import Recalled, recall
from pgrecall.coding_agents.shown import Shown
from pgrecall.errors import Conflict, DatabaseUnavailable, Forbidden, InvalidArgument, PgrecallError, TooLarge

USAGE = f"{'|'.join(CLIENTS)} [--project | [--scope SCOPE] [--capture] [--connection FILE]]"

# A start may have to wait for the local service and its database. A client's own limit must be longer.
_START_SECONDS = 12
_PROMPT_SECONDS = 5

# Each returns what the journal is to say, or None if it had nothing to do.
_Steps = dict[journal.Step, Callable[[], str | None]]


def run(arguments: Sequence[str]) -> NoReturn:
    try:
        for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(ending, lambda *_: os._exit(0))
        _silence()
        _Hook(arguments).answer()
    finally:
        os._exit(0)  # An orderly exit would wait for a step that is past its deadline.


def _silence() -> None:
    """Also fills a closed descriptor, whose number a socket would otherwise take."""
    while (null := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass
    os.dup2(null, 2)


class _Hook:
    def __init__(self, arguments: Sequence[str]) -> None:
        self._began = time.monotonic()
        self._client = next((name for name in arguments if name in CLIENTS), "unknown")
        self._flags = [each for each in arguments if each != self._client]
        self._scope, self._checkout, self._captures = "global", "", False
        self._event: Event | None = None
        self._words, self._recalled = "", Recalled()
        self._failures: dict[journal.Step, PgrecallError | None] = {}

    def answer(self) -> None:
        self._take({"event": self._read}, _PROMPT_SECONDS)
        if not (event := self._event) or (event.kind == "reply" and not self._captures):
            return
        shown = Shown(event, self._scope)
        steps: _Steps = {}
        if event.kind != "reply":
            steps["recall"] = lambda: self._recall(event, shown)
        if self._captures and event.kind != "edit":
            steps["capture"] = lambda: self._capture(event)
        if not self._failures["event"]:
            self._take(steps, _START_SECONDS if event.kind == "start" else _PROMPT_SECONDS)

        recalled = self._recalled  # A step that is past its deadline may still set it.
        failure = shown.new_failure(dict(sorted(self._failures.items()))) if event.reaches_user else None
        if recalled.text or failure:
            with open(1, "w", closefd=False) as stdout:
                stdout.write(json.dumps(answer_to(event, recalled.text, self._warning(failure) if failure else None)))
        shown.save(recalled.passages, briefed=recalled.has_briefing)

    def _read(self) -> str | None:
        flags = self._parsed_flags()
        self._scope, self._captures = scope_name(flags.get("--scope", "global")), "--capture" in flags
        with open(0, "rb", closefd=False) as stdin:
            self._event = read_event(CLIENTS[self._client], stdin.read())
        if not self._event:
            return None
        if "--project" in flags:
            connection = connections.find(self._client)
            self._scope, self._captures = connection.scope, connection.capture
            self._use(connection)
        elif "--connection" in flags:
            self._use(connections.load(Path(flags["--connection"])))
        started = self._checkout if "--project" in flags else os.environ.get(f"{self._client.upper()}_PROJECT_DIR")
        self._event = self._event._replace(project_folder=Path(started) if started else None)
        os.environ["PGRECALL_AGENT"] = os.environ.get("PGRECALL_AGENT") or self._client
        if self._event.kind == "prompt" or self._captures:
            self._words = cleaned(self._event.text)
        return self._event.kind

    def _parsed_flags(self) -> dict[str, str]:
        """With getopt, since argparse would take a tenth of the hook's time."""
        try:
            flags, others = getopt.getopt(self._flags, "", ["project", "scope=", "capture", "connection="])
            if others or self._client not in CLIENTS:
                raise getopt.GetoptError(f"it takes {USAGE}")
        except getopt.GetoptError as error:
            raise InvalidArgument(f"The hook's command is wrong: {error}.") from None
        return dict(flags)

    def _use(self, connection: connections.SavedConnection) -> None:
        self._checkout = connection.root
        connection.apply()

    def _recall(self, event: Event, shown: Shown) -> str | None:
        self._recalled = recall(event, self._words, self._scope, shown)
        count = self._recalled.memories
        return None if count is None else "1 memory" if count == 1 else f"{count} memories"

    def _capture(self, event: Event) -> str | None:
        from pgrecall.coding_agents.capture import capture  # It loads while recall waits for the service.

        return capture(event, self._words, self._scope, until=self._began + _limit(_PROMPT_SECONDS) / 2)

    def _take(self, steps: _Steps, usual_seconds: float) -> None:
        """Each has a thread, so that none holds up another, and even a name lookup can be abandoned."""
        seconds = _limit(usual_seconds)
        threads = {step: threading.Thread(target=self._try, args=(step, work)) for step, work in steps.items()}
        for thread in threads.values():
            thread.start()
        for step, thread in threads.items():
            thread.join(self._began + seconds - time.monotonic())
            if thread.is_alive() and step == "event":
                self._fail(step, InvalidArgument(f"The event did not end within {seconds:g} s."))
            elif thread.is_alive():
                late = f"The service did not answer within {seconds:g} s."
                self._fail(step, DatabaseUnavailable(late, hint="pgrecall status"))

    def _try(self, step: journal.Step, work: Callable[[], str | None]) -> None:
        try:
            if detail := work():
                self._failures[step] = None
                journal.note(self._client, self._scope, self._checkout, step, ok=True, detail=detail)
        except connections.NotConnected as error:  # Doctor sees that for itself.
            self._failures[step] = error
        except PgrecallError as error:
            self._fail(step, error)
        except Exception as error:  # Its message may quote a prompt.
            self._fail(step, PgrecallError(f"{getattr(error, 'strerror', None) or type(error).__name__}."))

    def _fail(self, step: journal.Step, error: PgrecallError) -> None:
        self._failures[step] = error
        detail, remedy = _one_line(error.message), self._remedy(error)
        journal.note(self._client, self._scope, self._checkout, step, ok=False, detail=detail, remedy=remedy)

    def _remedy(self, error: PgrecallError) -> str:
        if isinstance(error, Forbidden):
            agent = "NAME" if os.environ.get("PGRECALL_URL") else os.environ["PGRECALL_AGENT"]
            return f"pgrecall agent grant {agent} --write {self._scope}"
        if error.hint and error.hint.startswith("pgrecall "):
            return _one_line(error.hint)
        if isinstance(error, DatabaseUnavailable):
            return "pgrecall status" if type(error) is DatabaseUnavailable else "pgrecall serve"
        return f"pgrecall connect {self._client if self._client in CLIENTS else 'CLIENT'}"

    def _warning(self, error: PgrecallError) -> str:
        if isinstance(error, connections.NotConnected):
            return error.message
        waits = self._captures and not (self._failures["event"] or isinstance(error, TooLarge | Conflict))
        meanwhile = " Captured turns wait on disk, and will be sent later." if waits else ""
        return f"pgrecall: {_one_line(error.reason)}{meanwhile} See `pgrecall doctor`."


def _limit(usual_seconds: float) -> float:
    with suppress(KeyError, ValueError):
        return float(os.environ["PGRECALL_HOOK_TIMEOUT"])
    return usual_seconds


def _one_line(message: str) -> str:
    """A service's words go to a terminal."""
    return "".join(character if character.isprintable() else " " for character in message[:500])
