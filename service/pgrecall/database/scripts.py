"""The SQL that this release installs, as text."""

import hashlib
import re
from functools import cache
from pathlib import Path

from psycopg import sql

from pgrecall import __version__

_PACKAGE = Path(__file__).parents[1]
# A wheel carries both folders inside the package; a checkout has them at its top.
_ROOT = _PACKAGE if (_PACKAGE / "sql").is_dir() else _PACKAGE.parents[1]
MIGRATIONS = _ROOT / "migrations"

_SEARCH_PATH = """\
DO $$ BEGIN
    PERFORM set_config('search_path', 'memory_private, ' || extnamespace::regnamespace, true)
    FROM pg_extension WHERE extname = 'vector';
END $$;
"""


@cache
def head_revision() -> str:
    """Revisions are numbered, and each file's name begins with its number."""
    return max(file.name[:4] for file in (MIGRATIONS / "versions").glob("[0-9]*.py"))


@cache
def release() -> str:
    """The version's numbers. A release that changes only sql/ has no revision to show that it is newer."""
    return ".".join(re.findall(r"\d+", __version__)[:3])


@cache
def checksum() -> str:
    return hashlib.sha256(views_and_functions().encode()).hexdigest()


def before() -> str:
    installing = {"release": release(), "revision": head_revision(), "checksum": checksum()}
    settings = "".join(f"SET LOCAL pgrecall.{name} = '{value}';\n" for name, value in installing.items())
    return f"{settings}\n{_read(MIGRATIONS / 'before.sql')}"


def teardown() -> str:
    return _read(MIGRATIONS / "teardown.sql")


def views_and_functions() -> str:
    manifest = (_ROOT / "sql" / "manifest.txt").read_text("utf-8").splitlines()
    files = (_ROOT / "sql" / name for name in manifest if name and not name.startswith("#"))
    return "\n".join([_SEARCH_PATH, *map(_read, files), _read(MIGRATIONS / "grants.sql")])


def after(service_role: str | None) -> str:
    script = _read(MIGRATIONS / "after.sql")
    if service_role is None:
        return script
    return script + sql.SQL("\nCALL memory_private.admit_service({});\n").format(service_role).as_string()


def _read(file: Path) -> str:
    return f"-- {file.relative_to(_ROOT).as_posix()}\n\n{file.read_text('utf-8')}"
