"""What a check found."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from typing import Literal, NamedTuple

from pgrecall.errors import presentable

State = Literal["ok", "warning", "failed"]
SECONDS_A_CHECK: ContextVar[float] = ContextVar("seconds_a_check")


class Finding(NamedTuple):
    check: str
    state: State
    detail: str
    remedy: str | None = None
    """The command that mends it."""


class Findings(list[Finding]):
    @property
    def failed(self) -> bool:
        return any(finding.state == "failed" for finding in self)

    def ok(self, check: str, detail: str) -> None:
        self.append(Finding(check, "ok", detail))

    def problem(self, check: str, detail: str, remedy: str, state: State = "failed") -> None:
        self.append(Finding(check, state, detail, remedy))

    def leave_to_the_operator(self) -> None:
        """For a team's service. Run here, a command such as `pgrecall serve` would make an empty local database."""
        for index, finding in enumerate(self):
            if (remedy := finding.remedy) and "pgrecall connect" not in remedy:
                advice = "" if remedy in finding.detail else f" Where the service runs, `{remedy}` may mend it."
                self[index] = finding._replace(detail=finding.detail + advice, remedy=None)

    @asynccontextmanager
    async def checking(self, check: str, remedy: str) -> AsyncIterator[None]:
        """Whatever goes wrong within becomes a finding, so that the other checks still run."""
        seconds = SECONDS_A_CHECK.get()
        try:
            async with asyncio.timeout(seconds):
                yield
        except TimeoutError:
            self.problem(check, f"No answer within {seconds:g} s.", remedy)
        except OSError as error:
            self.problem(check, f"{error}.", remedy)
        except Exception as error:
            failure = presentable(error)
            self.problem(check, failure.message, failure.hint or remedy)
