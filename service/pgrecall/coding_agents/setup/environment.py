"""The variables that a connection keeps, since a client may start its servers without the shell's."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from pgrecall.coding_agents.connections import use_settings
from pgrecall.process.folders import with_whole_paths

Variables = dict[str, str]

_FOR_A_SERVICE = ("PGRECALL_HOOK_TIMEOUT", "PGRECALL_LIST_TIMEOUT", "SSL_CERT_FILE", "SSL_CERT_DIR")
_FOR_A_DATABASE = ("PGRECALL_", "HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE", "XDG_CACHE_HOME", *_FOR_A_SERVICE)
CREDENTIALS = ("PGRECALL_AGENT", "PGRECALL_KEY")


def from_shell(*prefixes: str) -> Variables:
    return {name: value for name, value in os.environ.items() if value and name.startswith(prefixes)}


def for_service(url: str, earlier: Variables) -> Variables:
    kept = {name: earlier[name] for name in _FOR_A_SERVICE if name in earlier}
    return kept | from_shell(*_FOR_A_SERVICE) | {"PGRECALL_URL": url}


def for_database(earlier: Variables) -> Variables:
    variables = earlier | from_shell(*_FOR_A_DATABASE)
    if "PGRECALL_DATABASE_URL" in variables:
        variables |= from_shell("PG")  # libpq's, such as PGPASSWORD.
    variables = with_whole_paths(variables)
    return {name: value for name, value in variables.items() if name not in (*CREDENTIALS, "PGRECALL_URL")}


def store_name(variables: Variables) -> str:
    """It leaves out a database's URL, which may hold a password."""
    if url := variables.get("PGRECALL_URL"):
        return f"the service at {url}"
    if "PGRECALL_DATABASE_URL" in variables:
        return "the database of PGRECALL_DATABASE_URL"
    return f"the local database in {variables['PGRECALL_DATA_DIR']}"


@contextmanager
def applied(variables: Variables) -> Iterator[None]:
    shell = os.environ.copy()
    use_settings(variables)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(shell)
