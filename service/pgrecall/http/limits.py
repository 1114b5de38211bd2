"""How much one caller may send, and how often."""

import math
import time
from collections import OrderedDict
from dataclasses import dataclass

from pgrecall.errors import RateLimited, TooLarge
from pgrecall.operations.contract.arguments import MIB

LARGEST_REQUEST = 8 * MIB


class RequestTooLarge(TooLarge):
    def __init__(self) -> None:
        super().__init__(f"The request is larger than the limit of {LARGEST_REQUEST // MIB} MiB. Send it in parts.")


@dataclass
class _Minute:
    ends: float
    calls: int = 0


class RateLimit:
    """Counts each agent's calls in a minute that its first call opens. Only open minutes are kept."""

    def __init__(self, calls_a_minute: int) -> None:
        self._allowed = calls_a_minute
        self._minutes: OrderedDict[str, _Minute] = OrderedDict()

    def count(self, agent: str) -> None:
        if not self._allowed:
            return
        now = time.monotonic()
        while self._minutes and next(iter(self._minutes.values())).ends <= now:
            self._minutes.popitem(last=False)
        minute = self._minutes.setdefault(agent, _Minute(ends=now + 60))
        minute.calls += 1
        if minute.calls > self._allowed:
            wait = math.ceil(minute.ends - now)
            raise RateLimited(
                f"This key has made its {self._allowed} calls a minute (PGRECALL_RATE_LIMIT). Try again in {wait} s.",
                retry_after=wait,
            )
