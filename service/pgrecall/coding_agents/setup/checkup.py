"""Decides what `pgrecall doctor` checks, and in what order."""

import shlex
from collections import defaultdict
from collections.abc import AsyncIterator
from pathlib import Path

from pgrecall.coding_agents import connections, journal, project
from pgrecall.coding_agents.clients import CLIENTS
from pgrecall.coding_agents.connections import SavedConnection
from pgrecall.coding_agents.setup import entries, environment
from pgrecall.coding_agents.setup.client_checks import check_agent, check_client, hook_findings, reconnect_command
from pgrecall.coding_agents.setup.environment import CREDENTIALS, Variables
from pgrecall.coding_agents.setup.findings import Finding, Findings
from pgrecall.coding_agents.setup.store_checks import check_database, check_disk, check_service, is_unmade
from pgrecall.errors import InvalidArgument

Section = tuple[str, Findings]


async def checkup(root: Path) -> AsyncIterator[Section]:
    """It covers the connections of this checkout or, outside a project, all of them."""
    chosen, broken = [], []
    for client in CLIENTS:
        try:
            if connections.saved_for(client, root) or entries.server_command(client, root):
                chosen.append(connections.find(client, root))
        except InvalidArgument as error:
            broken.append((f"{CLIENTS[client].title} in {root}", error.message, f"pgrecall connect {client}"))
    if not (chosen or broken) and (root / project.FILE).exists():
        broken.append((str(root), "No client is connected.", "pgrecall connect CLIENT"))
    for section, cause, remedy in broken:
        yield section, Findings([Finding("Settings", "failed", cause, remedy)])
    if not (chosen or broken):
        chosen = connections.saved()
    if full := check_disk(journal.folder()):
        yield "The hooks' files", full
    outcomes = defaultdict(list)
    for outcome in journal.outcomes():
        outcomes[outcome.client, outcome.checkout].append(outcome)

    present = [saved for saved in chosen if Path(saved.root).is_dir()]
    for variables, users in _stores(present) if present or not broken else []:
        store = await _check_store(variables, users)
        yield f"Memory: {environment.store_name(variables)}", store
        reachable = not (store[0].state == "failed" or is_unmade(variables))
        for saved in users:
            found = await check_client(saved, reachable=reachable)
            found += hook_findings(outcomes[saved.client, saved.root], saved)
            if saved.url:
                found.leave_to_the_operator()
            yield f"{CLIENTS[saved.client].title} in {saved.root}", found

    for saved in chosen:
        if saved not in present:
            remedy = f"rm {shlex.quote(str(connections.path_of(saved.client, Path(saved.root))))}"
            gone = Finding("Settings", "warning", "The folder is gone, but its connection is still saved.", remedy)
            yield f"{CLIENTS[saved.client].title} in {saved.root}", Findings([gone])
    for (client, checkout), last in sorted(outcomes.items()):
        if not checkout and (found := hook_findings(last, None)):
            yield f"Hooks of {client} in {last[0].scope}, with no saved connection", found


def _stores(present: list[SavedConnection]) -> list[tuple[Variables, list[SavedConnection]]]:
    """Each connection's, and the shell's if it names one or there is no other."""

    def identity(variables: Variables) -> frozenset[tuple[str, str]]:
        ours = {name: value for name, value in variables.items() if name.startswith("PGRECALL_")}
        return frozenset(item for item in ours.items() if item[0] not in CREDENTIALS)

    stores: dict[object, tuple[Variables, list[SavedConnection]]] = {}
    for saved in present:
        stores.setdefault(identity(saved.settings), (saved.settings, []))[1].append(saved)
    named = environment.from_shell("PGRECALL_")
    if url := named.get("PGRECALL_URL"):
        shell = environment.for_service(url, {}) | environment.from_shell("PGRECALL_KEY")
    else:
        shell = environment.for_database({})
    if not stores or (identity(named) and not is_unmade(shell)):
        stores.setdefault(identity(shell), (shell, []))
    return list(stores.values())


async def _check_store(variables: Variables, users: list[SavedConnection]) -> Findings:
    reconnect = reconnect_command(users[0]) if users else "pgrecall doctor"
    if is_unmade(variables):
        if users:
            return Findings([Finding("Database", "failed", "It does not exist any more.", reconnect)])
        return Findings([Finding("Database", "warning", "It has not been made yet.", "pgrecall migrate")])
    if "PGRECALL_DATABASE_URL" in variables:
        return await check_database(variables, reconnect)
    if "PGRECALL_URL" not in variables:
        return check_disk(Path(variables["PGRECALL_DATA_DIR"])) or await check_database(variables, reconnect)
    keys = [saved.settings["PGRECALL_KEY"] for saved in users] or [variables.get("PGRECALL_KEY", "none").strip()]
    found = await check_service(variables, keys)
    if not users and found[0].state == "ok":
        await check_agent(variables | {"PGRECALL_KEY": keys[0]}, None, "pgrecall connect CLIENT", found)
        found.leave_to_the_operator()
    return found
