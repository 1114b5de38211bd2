from typing import Annotated, Any

from pydantic import AfterValidator, Field, model_validator
from sqlalchemy import TextClause

from pgrecall.access.agents import KEY_PREFIX, new_key
from pgrecall.access.identity import hash_key
from pgrecall.database.calls import private_call
from pgrecall.operations.contract.arguments import AgentName, Arguments, Label, Scope
from pgrecall.operations.contract.operation import operation
from pgrecall.operations.contract.replies import Instant, Part, Reply
from pgrecall.operations.contract.times import Moment, Zone, instant
from pgrecall.service import Caller

_ISSUE = private_call("SELECT memory_private.issue_key(:by, :agent, :key_hash, :scope, :expires_at, :label)")
_LIST = private_call("SELECT * FROM memory_private.list_keys(:by, :agent, :scope, :cursor, :at_most)")
_CONSENTS = private_call("SELECT * FROM memory_private.list_consents(:by, :cursor, :at_most)")
_ENDING = private_call("SELECT * FROM memory_private.keys_ending_with(:by, :id)")
_REVOKE = private_call("SELECT memory_private.revoke_key(:by, :id)")


def _not_a_key(written: str) -> str:
    """The database's log may record what it is sent."""
    if written.startswith(KEY_PREFIX):
        raise ValueError("that is a key. Give its id, which list_keys shows")
    return written


def _label(written: str) -> str:
    if KEY_PREFIX in written:
        raise ValueError("it seems to hold a key, and would be stored as it is. Say where the key is used instead")
    return written.strip()


class IssueKeyArguments(Arguments):
    agent: AgentName
    scope: Scope | None = None
    """Narrows the key to this one scope, where it has the agent's rights and no more. The agent must have some."""
    label: Annotated[str, Field(max_length=100), AfterValidator(_label)] | None = None
    """Whose it is, or where it is used, for those who list keys."""
    expires_at: Moment | None = None
    """When it stops working. A bare date means that day's start. Default: never."""
    timezone: Zone = "UTC"

    @model_validator(mode="before")
    @classmethod
    def _refuse_blank_scope(cls, sent: Any) -> Any:
        """It is likely an unset variable, and would give one user a key to everyone's memory."""
        if isinstance(sent, dict) and isinstance(scope := sent.get("scope"), str) and not scope.strip():
            raise ValueError("scope is blank. Name one, or leave it out for a key with all the agent's rights")
        return sent


class _Page(Arguments):
    cursor: Label | None = None
    """The last reply's nextCursor."""
    limit: Annotated[int, Field(ge=1, le=1000)] = 100


class ListKeysArguments(_Page):
    agent: AgentName | None = None
    """Only this agent's."""
    scope: Scope | None = None
    """Only those narrowed to this scope, and connectors that name it."""


class RevokeKeyArguments(Arguments):
    id: Annotated[Label, AfterValidator(_not_a_key)]
    """From issue_key or list_keys."""


class _KeyTerms(Part):
    id: str
    agent: str
    scope: str | None = None
    """Present if it is narrowed."""
    label: str | None = None
    expires_at: Instant | None = None


class IssuedKey(_KeyTerms, Reply):
    key: str = Field(repr=False)
    """It cannot be shown again."""


class ListedKey(_KeyTerms):
    created_at: Instant
    expired: bool
    last_used_at: Instant | None = None
    """To within five minutes. Absent if no use was noted."""
    read: list[str]
    """Where it may now only read: its agent's rights, within its own limits."""
    write: list[str]
    """Where it may read and write."""
    erase: bool
    admin: bool
    client: str | None = None
    """Present for a connector, with the next: the name that its OAuth client gave itself."""
    approved_by: str | None = None


class KeysReply(Reply):
    items: list[ListedKey]
    next_cursor: str | None = None
    """Present while there is more."""


class RevokedKey(Reply):
    id: str
    revoked: bool


@operation("admin", agent="support", scope="project:acme-web", expires_at="2100-01-01")
async def issue_key(caller: Caller, arguments: IssueKeyArguments) -> IssuedKey:
    """Give an agent another key. Its other keys go on working. One that is narrowed to a `scope` reaches nothing
    outside it, even if the agent is an admin."""
    key, expires_at = new_key(), instant(arguments.expires_at, arguments.timezone)
    terms = {"agent": arguments.agent, "scope": arguments.scope, "expires_at": expires_at, "label": arguments.label}
    key_id = await caller.database.value(_ISSUE, **terms, key_hash=hash_key(key), by=caller.name)
    return IssuedKey(**terms, id=key_id, key=key)


@operation("admin", agent="support")
async def list_keys(caller: Caller, arguments: ListKeysArguments) -> KeysReply:
    """Each key's id, agent, label, rights, expiry and last use, in the order of their ids. Revoked keys are not listed,
    and expired ones are for at least 30 days. The keys themselves are not stored."""
    return await _page(caller, _LIST, arguments)


@operation("admin")
async def list_connectors(caller: Caller, arguments: _Page) -> KeysReply:
    """For the console: the OAuth grants that the caller approved, or for an admin all of them."""
    return await _page(caller, _CONSENTS, arguments)


@operation("admin", id="7c1e0b5a94d2f3386a10")
async def keys_ending_with(caller: Caller, arguments: RevokeKeyArguments) -> KeysReply:
    """For the console: the key, and then the connectors that revoking it would also stop."""
    rows = await caller.database.rows(_ENDING, id=arguments.id, by=caller.name)
    return KeysReply(items=[row._asdict() for row in rows])


@operation("admin", id="7c1e0b5a94d2f3386a10")
async def revoke_key(caller: Caller, arguments: RevokeKeyArguments) -> RevokedKey:
    """Stop one key, at once. The agent and its other keys go on working. Whoever approved a connector may revoke
    that, without being an admin."""
    await caller.database.rows(_REVOKE, id=arguments.id, by=caller.name)
    return RevokedKey(id=arguments.id, revoked=True)


async def _page(caller: Caller, statement: TextClause, asked: _Page) -> KeysReply:
    await caller.service.key_uses.flush()
    rows = await caller.database.rows(statement, **asked.model_dump(), at_most=asked.limit + 1, by=caller.name)
    items = [ListedKey(**row._asdict()) for row in rows[: asked.limit]]
    return KeysReply(items=items, next_cursor=items[-1].id if len(rows) > len(items) else None)
