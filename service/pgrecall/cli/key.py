import click

from pgrecall.access.identity import OPERATOR
from pgrecall.cli.common import asynchronous, call_as_operator, json_option, on_database, report
from pgrecall.operations.contract.lines import minute
from pgrecall.operations.manage_keys import KeysReply, ListedKey, issue_key, list_keys, revoke_key


@click.group("key")
def command() -> None:
    """Manage agents' keys. An agent may have many."""


@command.command()
@click.argument("agent")
@click.option("--scope", metavar="SCOPE", help="Narrow it to this one scope.")
@click.option("--label", metavar="WORDS", help="Whose it is, or where it is used.")
@click.option("--expires-at", metavar="TIME", help="When it stops working, in ISO 8601. UTC unless it has an offset.")
@json_option
def issue(as_json: bool, **sent: str | None) -> None:
    """Print another key for an agent, which cannot be shown again."""
    reply = call_as_operator(issue_key, sent)
    report(as_json, reply, reply.key)


@command.command("list")
@click.argument("agent", required=False)
@click.option("--scope", metavar="SCOPE", help="Only those narrowed to this scope.")
@json_option
@asynchronous
async def list_(as_json: bool, **sent: str | None) -> None:
    """Show every key, or one agent's: its id, label, expiry and last use, and what it may do."""
    async with on_database(OPERATOR) as caller:
        page = await list_keys(caller, sent)
        keys = page.items
        while page.next_cursor:
            page = await list_keys(caller, sent | {"cursor": page.next_cursor})
            keys += page.items
    keys.sort(key=lambda key: (key.agent, key.created_at))
    report(as_json, KeysReply(items=keys), "\n".join(map(_line, keys)) or "No keys.")


@command.command()
@click.argument("key_id", metavar="ID")
@json_option
def revoke(key_id: str, as_json: bool) -> None:
    """Stop one key, at once."""
    reply = call_as_operator(revoke_key, {"id": key_id})
    report(as_json, reply, f"Revoked key {reply.id}.")


def _line(key: ListedKey) -> str:
    parts = [key.id, key.agent, f"made {minute(key.created_at)}"]
    parts.append(f"last used {minute(key.last_used_at)}" if key.last_used_at else "no use noted")
    if key.expires_at:
        parts.append(f"{'expired' if key.expired else 'expires'} {minute(key.expires_at)}")
    if key.scope:
        parts.append(f"only {key.scope}")
    parts += _rights(key)
    if key.label:
        parts.append(repr(key.label))
    if key.client:
        parts.append(f"connector {key.client!r}, approved by {key.approved_by}")
    return "  ".join(parts)


def _rights(key: ListedKey) -> list[str]:
    if key.admin:
        return ["admin"]
    held = [f"{verb} {','.join(scopes)}" for verb, scopes in (("writes", key.write), ("reads", key.read)) if scopes]
    return [*held, "erases"] if key.erase else held or ["may do nothing"]
