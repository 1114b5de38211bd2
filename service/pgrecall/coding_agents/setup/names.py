"""The names that `connect` gives a project's scope and a person's agent."""

import getpass
import hashlib
import os
import re
import socket
import subprocess
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pgrecall.coding_agents import connections, project
from pgrecall.coding_agents.clients import CLIENTS

_LONGEST_SLUG = 64
_REMOTE = re.compile(r"(?:\w[\w+]*://)?(?:.*@)?(?:ssh\.)?(?P<host>[^:/]*)(?::\d+(?=/))?:?(?P<path>[^?#]*)", re.DOTALL)
# Azure DevOps and Bitbucket Server put these in only one spelling of a repository's address.
_NOT_OF_THE_NAME = ("", "v3", "_git", "scm")


def default_scope(root: Path, agents: Sequence[Mapping[str, Any]] = ()) -> str:
    """From the repository's remote or, with none, from its folder. `agents` are those of the team's service."""
    if remotes := git(root, "remote").split():
        address = _address(git(root, "remote", "get-url", "origin" if "origin" in remotes else remotes[0]))
        return _scope(address.rpartition("/")[2], address)
    main = project.main_checkout(root)
    scope = _scope(name := main.name.removesuffix(".git"))
    if any(other.scope == scope and Path(other.root).exists() for other in connections.saved()):
        scope = _scope(name, str(main))
    # A name that somebody chose says nothing of whose the scope is: an operator may have granted it for this project.
    writers = {agent["name"] for agent in agents if scope in agent["write"] and not was_chosen(agent["name"])}
    if writers - CLIENTS.keys() and writers.isdisjoint(default_agent(root, client, scope) for client in CLIENTS):
        return _scope(name, f"{_person(root)} {main}")
    return scope


def default_agent(root: Path, client: str, scope: str) -> str:
    """Such as ada.claude.3f9a2c. The digest tells apart her projects, and two people called Ada."""
    person = _person(root)
    name = _slug(person.partition("@")[0])[:32].strip("._-") or "user"
    return f"{name}.{client}.{_digest(f'{person} {scope}')[:6]}"


def was_chosen(agent: str) -> bool:
    """Whether someone gave the name. Release 0.2.0 called everyone's agent after the client."""
    client = "|".join(CLIENTS)  # Any, because one client may have shared another's key.
    return not re.fullmatch(rf"{client}|.+\.({client})\.[0-9a-f]{{6}}", agent)


def git(root: Path, *arguments: str) -> str:
    """What it prints, or nothing if there is no git or no repository."""
    with suppress(OSError):
        return os.fsdecode(subprocess.run(["git", "-C", root, *arguments], capture_output=True).stdout).strip()
    return ""


def _person(root: Path) -> str:
    return git(root, "config", "user.email").lower() or f"{getpass.getuser()}@{socket.gethostname()}"


def _address(remote: str) -> str:
    """The host and path, which are the same over SSH and HTTPS, with no user, password or port."""
    found = _REMOTE.match(remote.lower())
    assert found
    parts = [part for part in found["path"].split("/") if part not in _NOT_OF_THE_NAME]
    return "/".join([found["host"], *parts]).removesuffix(".git").rstrip("/")


def _scope(name: str, identity: str | None = None) -> str:
    name = unicodedata.normalize("NFKD", name).casefold()
    plain = "".join(letter for letter in name if not unicodedata.combining(letter))
    slug = _slug(plain)
    if identity or slug in ("", "global") or len(slug) > _LONGEST_SLUG or not plain.isascii():
        # What the slug leaves out must still tell two projects apart.
        digest = _digest(identity or name)
        slug = f"{slug[: _LONGEST_SLUG - len(digest) - 1]}-{digest}".lstrip("-")
    return f"project:{slug}"


def _slug(name: str) -> str:
    return re.sub(r"[^a-z0-9._-]+", "-", name).strip("-")


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:8]
