"""Has a chat model rule on open pairs in the background. sql/write/judge.sql keeps the queue, budget and pauses."""

import asyncio
import logging
from datetime import timedelta

from pgrecall.database.activity import Activity
from pgrecall.database.calls import private_call
from pgrecall.database.engine import Database
from pgrecall.errors import Forbidden, ModelUnavailable, PgrecallError
from pgrecall.logs import log_unexpected
from pgrecall.models.chat import BadAnswer
from pgrecall.models.endpoint import Endpoint
from pgrecall.models.judge import LONGEST_TEXT, TIMEOUT_SECONDS, relation_of

logger = logging.getLogger(__name__)

# It outlasts any call, so a pair is taken again only if its process has gone.
_LEASE = timedelta(seconds=2 * TIMEOUT_SECONDS)
_POLL_SECONDS = 1

_CLAIM = private_call("SELECT memory_private.claim_pair(:daily_calls, :longest, :lease)")
_FINISH = private_call("SELECT memory_private.finish_pair(:scope_id, :newer_id, :older_id, :answer)")
_RELEASE = private_call("SELECT memory_private.release_pair(:scope_id, :newer_id, :older_id, :bad_answer)")


class Judge:
    def __init__(self, database: Database, endpoint: Endpoint, daily_calls: int) -> None:
        self._database = database
        self.endpoint = endpoint
        self.daily_calls = daily_calls

    async def step(self) -> bool:
        """At most one call to the model. Returns whether there was any work."""
        claim = await self._database.value(_CLAIM, daily_calls=self.daily_calls, longest=LONGEST_TEXT, lease=_LEASE)
        if not claim:
            return claim is not None
        if reason := claim.get("stopped"):
            raise Forbidden(reason)
        try:
            answer = await relation_of(self.endpoint, claim["older"], claim["newer"])
        except ModelUnavailable as error:
            await self._database.rows(_RELEASE, **claim["key"], bad_answer=isinstance(error, BadAnswer))
            raise
        # The pool's connections may have died while the model thought. Finishing twice changes nothing.
        await self._database.rows_after_restart(_FINISH, **claim["key"], answer=answer)
        return True

    async def run(self, activity: Activity) -> None:
        """Works until cancelled, through any outage. Any number of processes may."""
        last_complaint = None
        while True:
            await activity.pause_if_idle()
            try:
                if await self.step():
                    activity.note()
                    last_complaint = None
                    continue
            except PgrecallError as error:
                if error.message != last_complaint:
                    logger.warning("The judge waits: %s", last_complaint := error.message)
            except Exception as error:
                log_unexpected(logger, error)
            await asyncio.sleep(_POLL_SECONDS)
