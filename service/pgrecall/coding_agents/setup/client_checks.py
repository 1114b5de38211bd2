"""Checks a connected client, and reads what its hooks last did."""

import asyncio
import json
import os
import shlex
import shutil
import signal
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE

from pgrecall.coding_agents.connections import SavedConnection
from pgrecall.coding_agents.journal import Outcome
from pgrecall.coding_agents.setup import access, entries
from pgrecall.coding_agents.setup.environment import Variables, applied
from pgrecall.coding_agents.setup.findings import Finding, Findings, State
from pgrecall.errors import Forbidden, PgrecallError, Unauthenticated

_INITIALIZE = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "doctor", "version": "1"}},
}
# A hook that has not run for this long may never run again, to clear its failure.
_SECONDS_A_FAILURE_COUNTS = 24 * 3600


def reconnect_command(saved: SavedConnection) -> str:
    place = "" if Path.cwd().is_relative_to(saved.root) else f"cd {shlex.quote(saved.root)} && "
    return f"{place}pgrecall connect {saved.client}"


async def check_client(saved: SavedConnection, *, reachable: bool) -> Findings:
    found, reconnect, root = Findings(), reconnect_command(saved), Path(saved.root)
    command = []
    async with found.checking("Settings", reconnect):
        command = entries.server_command(saved.client, root)
        here = Path.cwd() if Path.cwd().is_relative_to(root) else None
        if entries.names_a_machine(saved.client, command):
            found.problem("Settings", "The entries name paths of one machine.", reconnect, "warning")
        elif stale := [str(change.path) for change in entries.changes(saved.client, root)]:
            found.problem("Settings", f"Entries are missing or out of date in {' and '.join(stale)}.", reconnect)
        elif entries.changes(saved.client, root, subfolder=here):
            found.problem("Settings", "Started in this subfolder, it would have no entries.", reconnect, "warning")
        else:
            found.ok("Settings", "the server and the hooks are in place")
    if reachable:
        await check_agent(saved.settings, saved.scope, reconnect, found)
    async with found.checking("MCP server", reconnect):
        # A pulled commit can change the entry, so only its plainest form is run.
        plain = ["pgrecall", *entries.server_arguments(saved.client)]
        if not shutil.which(program := (command or plain)[0]):
            raise PgrecallError(f"{program} is not on the PATH, so the client has neither tools nor hooks.")
        if command == plain:
            await _initialize(plain, saved.root)
        found.ok("MCP server", "answers" if command == plain else f"{program} exists")
    return found


async def check_agent(variables: Variables, scope: str | None, reconnect: str, found: Findings) -> None:
    """With no scope, only that the agent or key is valid."""
    agent, url = variables.get("PGRECALL_AGENT", ""), variables.get("PGRECALL_URL")
    with applied(variables):
        async with found.checking("Agent", reconnect):
            try:
                if url:
                    await _check_rights(access.with_key(url, variables["PGRECALL_KEY"]), agent, scope, found)
                else:
                    from pgrecall.coding_agents.setup import database

                    async with database.opened() as service:
                        await _check_rights(await database.as_agent(service, agent), agent, scope, found)
            except Unauthenticated:
                if url:
                    found.problem("Agent", "The key is unknown, expired or revoked.", f"{reconnect} --key KEY")
                else:
                    found.problem("Agent", f"{agent} is gone or was revoked.", f"{reconnect} --agent NEW_NAME")


async def _check_rights(call: access.Call, agent: str, scope: str | None, found: Findings) -> None:
    if scope:
        await access.writer(call, scope)
    try:
        await call("list_memories", {"scope": "global", "limit": 1})
    except Forbidden:
        remedy = f"pgrecall agent grant {agent or 'NAME'} --read global"
        found.problem("Agent", f"{agent or 'The key'} may not read global.", remedy, "warning")
    else:
        found.ok("Agent", f"{agent} may write {scope} and read global" if scope else "the key is valid")


async def _initialize(command: list[str], folder: str) -> None:
    server = await asyncio.create_subprocess_exec(
        *command, stdin=PIPE, stdout=PIPE, stderr=PIPE, cwd=folder, start_new_session=True
    )
    assert server.stdin and server.stdout and server.stderr
    try:
        server.stdin.write(json.dumps(_INITIALIZE).encode() + b"\n")
        if b'"serverInfo"' not in await server.stdout.readline():
            server.stdin.close()
            said = (await server.stderr.read()).decode(errors="replace").strip().rpartition("\n")[2]
            raise PgrecallError(f"It did not answer initialize. {said}".strip())
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        await server.wait()


def hook_findings(outcomes: Sequence[Outcome], saved: SavedConnection | None) -> Findings:
    """Of one client in one checkout."""
    found = Findings()
    for step in ("event", "recall", "capture"):
        check, last = f"Last {step}", next((outcome for outcome in outcomes if outcome.step == step), None)
        if last is None:
            if saved and step == "recall":
                found.append(Finding(check, "warning", f"None yet. {entries.LAYOUTS[saved.client].next_step}"))
            elif saved and step == "capture":
                found.ok(check, "none yet" if saved.capture else "capture is off")
            continue
        age = time.time() - last.at
        if not last.ok:
            is_bare = saved and last.remedy == f"pgrecall connect {saved.client}"
            remedy = reconnect_command(saved) if saved and is_bare else last.remedy
            state: State = "failed" if age < _SECONDS_A_FAILURE_COUNTS else "warning"
            found.append(Finding(check, state, f"{_ago(age)}: {last.detail}", remedy))
        elif step != "event":
            found.ok(check, f"{_ago(age)}: {last.detail}")
    return found


def _ago(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds // length:.0f} {unit} ago"
    return f"{max(seconds, 0):.0f} s ago"
