from pgrecall.contract.arguments import Arguments, Label, RequestId, Scope
from pgrecall.contract.operation import operation
from pgrecall.contract.replies import Reply
from pgrecall.database.calls import private_call
from pgrecall.service import Caller

_CONFIGURE = private_call("SELECT memory_private.configure_scope(:agent, :scope, :language, :request_id)")


class ConfigureArguments(Arguments):
    scope: Scope = "global"
    language: Label | None = None
    """Such as german or de; simple for one that Postgres has no stemmer for. Leave it out to only read."""
    request_id: RequestId = None


class SettingsReply(Reply):
    scope: str
    language: str
    rebuilding: bool
    """Its text is being indexed again. Searches and writes go on meanwhile."""


@operation("write", scope="project:berlin", language="german")
async def configure_scope(caller: Caller, arguments: ConfigureArguments) -> SettingsReply:
    """Read or set the language that a scope's memory is written in, for every agent. It picks the stemmer and stop
    words, and is english at first. A change indexes the scope's text again, in the background."""
    return SettingsReply(**await caller.database.value(_CONFIGURE, **arguments.model_dump(), agent=caller.name))
