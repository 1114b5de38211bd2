from typing import Annotated, Any

from pydantic import AfterValidator, Field, model_validator

from pgrecall.access.agents import KEY_PREFIX, new_key
from pgrecall.access.identity import hash_key
from pgrecall.operations.contract.arguments import AgentName, Arguments, Cursor, Label, Scope
from pgrecall.operations.contract.operation import operation
from pgrecall.operations.contract.replies import Instant, Part, Reply
from pgrecall.operations.contract.times import Moment, Zone, instant
from pgrecall.service import Caller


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
    cursor: Cursor = None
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
    agent, scope, label = arguments.agent, arguments.scope, arguments.label
    key_id = await caller.call("issue_key", agent, hash_key(key), scope, expires_at, label)
    return IssuedKey(id=key_id, key=key, agent=agent, scope=scope, label=label, expires_at=expires_at)


@operation("admin", agent="support")
async def list_keys(caller: Caller, arguments: ListKeysArguments) -> KeysReply:
    """Each key's id, agent, label, rights, expiry and last use, in the order of their ids. Revoked keys are not listed,
    and expired ones are for at least 30 days. The keys themselves are not stored."""
    return await _page(caller, arguments, "list_keys", arguments.agent, arguments.scope)


@operation("admin")
async def list_connectors(caller: Caller, arguments: _Page) -> KeysReply:
    """For the console: the OAuth grants that the caller approved, or for an admin all of them."""
    return await _page(caller, arguments, "list_consents")


@operation("admin", id="7c1e0b5a94d2f3386a10")
async def keys_ending_with(caller: Caller, arguments: RevokeKeyArguments) -> KeysReply:
    """For the console: the key, and then the connectors that revoking it would also stop."""
    return KeysReply(items=[row._asdict() for row in await caller.call_for_rows("keys_ending_with", arguments.id)])


@operation("admin", id="7c1e0b5a94d2f3386a10")
async def revoke_key(caller: Caller, arguments: RevokeKeyArguments) -> RevokedKey:
    """Stop one key, at once. The agent and its other keys go on working. Whoever approved a connector may revoke
    that, without being an admin."""
    await caller.call("revoke_key", arguments.id)
    return RevokedKey(id=arguments.id, revoked=True)


async def _page(caller: Caller, asked: _Page, function: str, *filters: object) -> KeysReply:
    await caller.service.key_uses.flush()
    rows = await caller.call_for_rows(function, *filters, asked.cursor, asked.limit + 1)
    items = [ListedKey(**row._asdict()) for row in rows[: asked.limit]]
    return KeysReply(items=items, next_cursor=items[-1].id if len(rows) > len(items) else None)
