from typing import Annotated

from pydantic import Field

from pgrecall.access import agents
from pgrecall.access.identity import OPERATOR
from pgrecall.access.scopes import scope_pattern
from pgrecall.operations.contract.arguments import AgentName, Arguments, OneOrMore, checked_by
from pgrecall.operations.contract.operation import operation
from pgrecall.operations.contract.replies import Part, Reply
from pgrecall.service import Caller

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
    warnings: list[str] | None = None
    """Where the rights are not what they may seem, as when it was granted to read a scope that it also writes."""


class Agent(Part):
    name: str
    read: list[str]
    write: list[str]
    erase: bool
    admin: bool
    revoked: bool


class AgentsReply(Reply):
    agents: list[Agent]


class GrantReply(AgentsReply):
    warnings: list[str] | None = None
    """Where the rights are not what they may seem, as when it was granted to read a scope that it also writes."""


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
    warnings = await caller.database.call("unmet_grants", *_grants(arguments), arguments.erase or None)
    return AddedAgent(name=arguments.name, key=key, warnings=warnings or None)


@operation("admin")
async def list_agents(caller: Caller, arguments: ListAgentsArguments) -> AgentsReply:
    """Every agent and its rights, by name."""
    return AgentsReply(agents=[row._asdict() for row in await caller.call_for_rows("list_agents", arguments.name)])


@operation("admin", name="support", read=["project:billing"])
async def grant_agent(caller: Caller, arguments: GrantArguments) -> GrantReply:
    """Add to an agent's rights, or take some away, and get them as they then are. It applies from its next call, with
    any of its keys."""
    await caller.database.call("grant_rights", *_grants(arguments), arguments.erase, arguments.admin, caller.name)
    # Read as the operator, because the caller may just have given up being an admin.
    rows = await caller.database.call_for_rows("list_agents", OPERATOR, arguments.name)
    warnings = await caller.database.call("unmet_grants", *_grants(arguments), arguments.erase)
    return GrantReply(agents=[row._asdict() for row in rows], warnings=warnings or None)


@operation("admin", name="support")
async def revoke_agent(caller: Caller, arguments: AgentArguments) -> RevokedAgent:
    """Shut an agent out for good, at once, with all its keys. What it saved stays."""
    await caller.database.call("replace_key", arguments.name, None, caller.name)
    return RevokedAgent(name=arguments.name, revoked=True)


def _grants(arguments: _Grants) -> list[object]:
    """The name, and the patterns to read, to write and to drop."""
    return [arguments.name, *(getattr(arguments, right, None) or [] for right in ("read", "write", "drop"))]
