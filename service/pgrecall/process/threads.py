"""Each kind of heavy work has threads of its own, so that a search never queues behind writes."""

import asyncio
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

_ABANDONABLE = "abandonable"
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Threads:
    """They keep the normal priority: a thread that is starved while it holds the GIL stops the whole process."""

    def __init__(self, name: str, count: int) -> None:
        self._name = name
        self.resize(count)

    def resize(self, count: int) -> None:
        self.count = count
        self._executor = ThreadPoolExecutor(count, self._name)

    def run(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> asyncio.Future[T]:
        return asyncio.wrap_future(self._executor.submit(function, *args, **kwargs))


QUERIES = Threads("queries", CORES)
PASSAGES = Threads("passages", max(CORES - 1, 1))
# At most half the cores, so that queries are still embedded at once.
RERANKING = Threads("reranking", max(CORES // 2, 1))
# The background takes one of these at most, and a write's own pairs are read side by side.
PAIRS = Threads("pairs", max(CORES, 2))
# Cutting text holds the GIL, so more threads add no speed. With two, a short text can pass a long one.
CUTTING = Threads("cutting", 2)


def abandonable(work: Callable[[], T]) -> asyncio.Future[T]:
    """Like asyncio.to_thread, but Ctrl-C does not wait for the work to end."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, name=_ABANDONABLE, daemon=True).start()
    return asyncio.wrap_future(outcome)


def exit_past_abandoned(status: int) -> None:
    """Exits at once if such work still runs. An orderly exit would abort the process if that were in ONNX Runtime."""
    if any(thread.name == _ABANDONABLE for thread in threading.enumerate()):
        os._exit(status)


def favour_event_loop() -> None:
    """After each system call, the loop waits this long for a thread to give up the GIL. Python's default is 5 ms."""
    sys.setswitchinterval(0.0005)
