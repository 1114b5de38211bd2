from typing import Annotated

from pydantic import Field

from pgrecall.access import agents
from pgrecall.access.identity import OPERATOR
from pgrecall.access.scopes import scope_pattern
from pgrecall.database.calls import private_call
from pgrecall.operations.contract.arguments import AgentName, Arguments, OneOrMore, checked_by
from pgrecall.operations.contract.operation import operation
from pgrecall.operations.contract.replies import Part, Reply
from pgrecall.service import Caller

_GRANT = private_call("SELECT memory_private.grant_rights(:name, :read, :write, :drop, :erase, :admin, :by)")
_LIST = private_call("SELECT * FROM memory_private.list_agents(:by, :name)")

Pattern = Annotated[str, checked_by(scope_pattern)]


class AgentArguments(Arguments):
    name: AgentName


class _Grants(AgentArguments):
    read: OneOrMore[Pattern] = None
    """Scopes that it may read, prefixes such as project:acme-*, or * for all."""
    write: OneOrMore[Pattern] = None
    """Those that it may read and write."""


class AddAgentArguments(_Grants):
    erase: bool = False
    """It may erase where it may write."""
    admin: bool = False
    """It may do anything, anywhere."""


class GrantArguments(_Grants):
    drop: OneOrMore[Pattern] = None
    """Grants to take away first, spelled as they were given."""
    erase: bool | None = None
    """Whether it may erase where it may write. Default: as it is."""
    admin: bool | None = None
    """Whether it may do anything, anywhere. Default: as it is."""


class ListAgentsArguments(Arguments):
    name: AgentName | None = None
    """Only this one."""


class AddedAgent(Reply):
    name: str
    key: str = Field(repr=False)
    """It cannot be shown again."""


class Agent(Part):
    name: str
    read: list[str]
    write: list[str]
    erase: bool
    admin: bool
    revoked: bool


class AgentsReply(Reply):
    agents: list[Agent]


class RevokedAgent(Reply):
    name: str
    revoked: bool


@operation("admin", name="support", write=["project:acme-*"], read=["global"])
async def add_agent(caller: Caller, arguments: AddAgentArguments) -> AddedAgent:
    """Add an agent, and get its first key. With no scopes given, it may read and write global."""
    key = await agents.add_agent(
        caller.database,
        arguments.name,
        reads=arguments.read or (),
        writes=arguments.write or (),
        erase=arguments.erase,
        admin=arguments.admin,
        by=caller.name,
    )
    return AddedAgent(name=arguments.name, key=key)


@operation("admin")
async def list_agents(caller: Caller, arguments: ListAgentsArguments) -> AgentsReply:
    """Every agent and its rights, by name."""
    return await _listed(caller, arguments.name, by=caller.name)


@operation("admin", name="support", read=["project:billing"])
async def grant_agent(caller: Caller, arguments: GrantArguments) -> AgentsReply:
    """Add to an agent's rights, or take some away, and get them as they then are. It applies from its next call, with
    any of its keys."""
    scopes = {right: getattr(arguments, right) or [] for right in ("read", "write", "drop")}
    await caller.database.rows(_GRANT, **arguments.model_dump() | scopes, by=caller.name)
    # Read as the operator, because the caller may just have given up being an admin.
    return await _listed(caller, arguments.name, by=OPERATOR)


@operation("admin", name="support")
async def revoke_agent(caller: Caller, arguments: AgentArguments) -> RevokedAgent:
    """Shut an agent out for good, at once, with all its keys. What it saved stays."""
    await agents.revoke_agent(caller.database, arguments.name, by=caller.name)
    return RevokedAgent(name=arguments.name, revoked=True)


async def _listed(caller: Caller, name: str | None, *, by: str) -> AgentsReply:
    return AgentsReply(agents=[row._asdict() for row in await caller.database.rows(_LIST, name=name, by=by)])
