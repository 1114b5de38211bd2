from collections.abc import Collection
from typing import Annotated

from pydantic import Field

from pgrecall.database.calls import private_call
from pgrecall.operations.contract.arguments import Arguments, Label, MaxTokens, Scope
from pgrecall.operations.contract.budget import all_that_fit, replies_in_text, replies_within
from pgrecall.operations.contract.lines import Style
from pgrecall.operations.contract.operation import operation
from pgrecall.operations.contract.paths import File
from pgrecall.operations.recall_unasked import MOST_BYTES, UnaskedReply, unasked_reply
from pgrecall.operations.search.hits import hits_of
from pgrecall.service import Caller

_RECALL = private_call("SELECT * FROM memory_private.recall_for_files(:agent, :scope, :files, :shown, :at_most)")
_MOST_MEMORIES = 5


class FilesArguments(Arguments):
    scope: Scope = "global"
    """global is read too, if the caller may."""
    files: Annotated[list[File], Field(min_length=1, max_length=100)]
    """From the top of the project."""
    shown: Annotated[list[Label], Field(max_length=5000)] = Field(default_factory=list)
    """The `passages` of this conversation's earlier replies."""
    max_tokens: MaxTokens = 600


@operation("read", files=["src/timetable.py"], scope="project:demo")
async def recall_for_files(caller: Caller, arguments: FilesArguments) -> UnaskedReply:
    """What a hook adds when an agent changes these files: the few current memories that are tied to them and were not
    shown before, or nothing."""
    rows = await caller.database.rows(
        _RECALL,
        agent=caller.name,
        scope=",".join(caller.with_global(arguments.scope)),
        files=arguments.files,
        shown=[passage.partition(":")[0] for passage in arguments.shown],
        at_most=_MOST_MEMORIES,
    )

    def reply_keeping(hits: Collection[int]) -> UnaskedReply:
        return unasked_reply(hits_of([row for row in rows if row.hit in hits]))

    with replies_in_text(Style(brief_in=arguments.scope, with_writers=False)), replies_within(MOST_BYTES):
        hits = sorted({row.hit for row in rows})
        return all_that_fit(reply_keeping, hits, lambda hit, _: reply_keeping([hit]).text, arguments.max_tokens)
