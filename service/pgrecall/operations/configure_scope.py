from pgrecall.database.calls import private_call
from pgrecall.operations.contract.arguments import Arguments, Label, RequestId, Scope
from pgrecall.operations.contract.operation import operation
from pgrecall.operations.contract.replies import Reply
from pgrecall.service import Caller

_CONFIGURE = private_call("SELECT memory_private.configure_scope(:agent, :scope, :language, :distil, :request_id)")


class ConfigureArguments(Arguments):
    scope: Scope = "global"
    language: Label | None = None
    """Such as german or de; simple for one that Postgres has no stemmer for. Default: as it is."""
    distil: bool | None = None
    """True: its conversations, earlier ones too, are sent to the operator's chat model. Default: as it is."""
    request_id: RequestId = None


class SettingsReply(Reply):
    scope: str
    language: str
    rebuilding: bool
    """Its text is being indexed again. Searches and writes go on meanwhile."""
    distil: bool


@operation("write", scope="project:berlin", language="german")
async def configure_scope(caller: Caller, arguments: ConfigureArguments) -> SettingsReply:
    """Read or set a scope's settings, for every agent. `language` picks the stemmer and stop words, and is english at
    first; a change indexes the scope's text again, in the background. `distil`, off at first, has a chat model turn
    its conversations into facts and entries, if the operator has configured one. Turn it on only when asked to."""
    return SettingsReply(**await caller.database.value(_CONFIGURE, **arguments.model_dump(), agent=caller.name))
