"""Answers one event of a coding agent. Whatever goes wrong, it ends in time, silently and with status 0."""

import argparse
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
from pgrecall.coding_agents.events import Event, read_event
from pgrecall.errors import InvalidArgument, PgrecallError

USAGE = f"{'|'.join(CLIENTS)} [--scope SCOPE] [--capture] [--connection FILE]"

# A start may have to wait for the private service and its database. A client's own limit must be longer.
_START_SECONDS = 12
_PROMPT_SECONDS = 5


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
        self._arguments = arguments
        self._client = next((name for name in arguments if name in CLIENTS), "unknown")
        self._scope, self._captures = "global", False
        self._event: Event | None = None

    def answer(self) -> None:
        self._take({"event": self._read}, _PROMPT_SECONDS)
        if not (event := self._event):
            return
        steps: dict[journal.Step, Callable[[], str | None]] = {}
        if event.kind != "reply":
            steps["recall"] = lambda: _recall(event, self._scope)
        if event.kind != "start" and self._captures:
            steps["capture"] = lambda: _capture(event, self._scope)
        self._take(steps, _START_SECONDS if event.kind == "start" else _PROMPT_SECONDS)

    def _read(self) -> str:
        parser = _Parser(add_help=False, allow_abbrev=False)
        parser.add_argument("client", choices=CLIENTS)
        parser.add_argument("--scope", default="global")
        parser.add_argument("--capture", action="store_true")
        parser.add_argument("--connection", type=Path)
        flags, unknown = parser.parse_known_args(self._arguments)
        self._scope, self._captures = scope_name(flags.scope), flags.capture
        if unknown:
            parser.error(f"unknown argument {unknown[0]}")
        if flags.connection:
            connections.load(flags.connection).apply()
        os.environ["PGRECALL_AGENT"] = os.environ.get("PGRECALL_AGENT") or flags.client
        with open(0, "rb", closefd=False) as stdin:
            self._event = read_event(CLIENTS[flags.client], stdin.read())
        return self._event.kind

    def _take(self, steps: dict[journal.Step, Callable[[], str | None]], seconds: float) -> None:
        """Each has a thread, so that none holds up another, and even a name lookup can be abandoned."""
        with suppress(KeyError, ValueError):
            seconds = float(os.environ["PGRECALL_HOOK_TIMEOUT"])
        threads = {step: threading.Thread(target=self._try, args=(step, work)) for step, work in steps.items()}
        for thread in threads.values():
            thread.start()
        for step, thread in threads.items():
            thread.join(self._began + seconds - time.monotonic())
            if thread.is_alive():
                late = "The event did not end" if step == "event" else "The service did not answer"
                self._note(step, False, f"{late} within {seconds:g} s.", None if step == "event" else "pgrecall status")

    def _try(self, step: journal.Step, work: Callable[[], str | None]) -> None:
        try:
            if detail := work():
                self._note(step, True, detail)
        except PgrecallError as error:
            self._note(step, False, error.message, error.hint)
        except Exception as error:  # Its message may quote a prompt.
            self._note(step, False, f"{getattr(error, 'strerror', None) or type(error).__name__}.")

    def _note(self, step: journal.Step, ok: bool, detail: str, remedy: str | None = None) -> None:
        if not (ok or remedy):
            remedy = f"pgrecall connect {self._client if self._client in CLIENTS else 'CLIENT'}"
        journal.note(self._client, self._scope, step, ok=ok, detail=detail, remedy=remedy)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InvalidArgument(f"The hook's command is wrong: {message}.")


def _recall(event: Event, scope: str) -> str | None:
    from pgrecall.coding_agents.recall import recall

    return recall(event, scope)


def _capture(event: Event, scope: str) -> str | None:
    from pgrecall.coding_agents.capture import capture

    return capture(event, scope)
