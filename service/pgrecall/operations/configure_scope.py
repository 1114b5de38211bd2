from typing import Annotated, Any, Literal, NamedTuple, get_args

from pydantic import Field

from pgrecall.operations.contract.arguments import Arguments, Label, OneOrMore, RequestId, ScopeOrPrefix
from pgrecall.operations.contract.operation import operation
from pgrecall.operations.contract.replies import Reply
from pgrecall.service import Caller

Setting = Literal["language", "distil", "judge", "mask", "instructions", "keep_turns_days", "max_passages"]


class ExportedSettings(Arguments):
    mask: bool | None = None
    """Secrets and card numbers are masked in every write. True at first."""
    instructions: Annotated[str, Field(max_length=4000)] | None = None
    """The application's own words for the distiller."""
    keep_turns_days: Annotated[int, Field(ge=1, le=100_000)] | None = None
    """Older turns are erased for good, and what was distilled from them stays. It needs the right to erase."""
    max_passages: Annotated[int, Field(ge=1, le=10**12)] | None = None
    """A write past this many is refused."""


class ConfigureArguments(ExportedSettings):
    scope: ScopeOrPrefix = "global"
    language: Label | None = None
    """Such as german or de; simple for one that Postgres has no stemmer for."""
    distil: bool | None = None
    """True: its conversations, earlier ones too, are sent to the operator's chat model."""
    judge: bool | None = None
    """True: its open pairs are sent to the operator's chat model, which rules on them."""
    reset: OneOrMore[Setting] = None
    """Settings to take from its prefix or the default again."""
    request_id: RequestId = None


class SettingsReply(Reply):
    scope: str
    language: str
    rebuilding: bool
    """Its text is being indexed again. Searches and writes go on meanwhile."""
    distil: bool
    judge: bool
    mask: bool
    instructions: str | None = None
    keep_turns_days: int | None = None
    max_passages: int | None = None
    warnings: list[str] | None = None
    """A secret was masked in the instructions."""


@operation("write", scope="project:berlin", language="german")
async def configure_scope(caller: Caller, arguments: ConfigureArguments) -> SettingsReply:
    """Read or set a scope's settings, for every agent. What you leave out stays as it is. An admin may give a prefix,
    whose settings are the defaults of the scopes under it. A change of `language` indexes the scope's text again, in
    the background. Change the others only when asked to."""
    given = arguments.model_dump(include=set(get_args(Setting)), exclude_none=True)
    settings = await caller.call("configure_scope", arguments.scope, given, arguments.reset or [], arguments.request_id)
    return SettingsReply(**settings)


class Explained(NamedTuple):
    own: Any = None
    inherited: Any = None
    inherited_from: str | None = None
    """A prefix, or None for the default."""


async def explain_settings(caller: Caller, scope: str) -> dict[str, Explained]:
    rows = await caller.service.limited.call_for_rows("explain_settings", caller.name, scope)
    return dict.fromkeys(get_args(Setting), Explained()) | {name: Explained(*layers) for name, *layers in rows}


async def turns_to_expire(caller: Caller, scope: str, days: int | None) -> dict[str, int]:
    """By scope, how many turns would go at once if keep_turns_days were set to `days`, or with None reset."""
    return dict(await caller.service.limited.call_for_rows("turns_to_expire", caller.name, scope, days))
