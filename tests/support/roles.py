"""Database roles, and a database arranged as a managed server would have it."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from psycopg import sql
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from pgrecall.database import schema
from pgrecall.database.local.programs import program

from .deployment import Deployment, new_database, unique

_PASSWORD = unique("password")


def as_role(deployment, role):
    return Deployment(make_conninfo(deployment.url, user=role, password=_PASSWORD))


def create_role(deployment, role, options=""):
    deployment.sql(sql.SQL("CREATE ROLE {} LOGIN PASSWORD {} " + options).format(sql.Identifier(role), _PASSWORD))


def drop_role(deployment, role):
    deployment.sql(sql.SQL("DROP OWNED BY {0} CASCADE; DROP ROLE {0}").format(sql.Identifier(role)))


@contextmanager
def new_role(deployment, options="", prefix="role_"):
    role = unique(prefix)
    create_role(deployment, role, options)
    try:
        yield role
    finally:
        drop_role(deployment, role)


def postgres_program(deployment, name):
    """The server's own, if it is on this machine: a newer pg_dump writes settings that an older server lacks."""
    ((folder,),) = deployment.sql("SELECT setting FROM pg_config WHERE name = 'BINDIR'")
    return Path(folder, name) if os.access(Path(folder, name), os.X_OK) else shutil.which(name) or program(name)


def psql(deployment, script, role=None):
    """Runs a script as an operator or analyst would, and stops at its first error."""
    url = as_role(deployment, role).url if role else deployment.url
    command = [postgres_program(deployment, "psql"), "-X", "-q", "-v", "ON_ERROR_STOP=1", "-d", url]
    return subprocess.run(
        command, input=script, capture_output=True, encoding="utf-8", env={**os.environ, "PGTZ": "UTC"}
    )


@dataclass
class Managed:
    """One database, as each of three roles."""

    admin: Deployment
    owner: Deployment
    service: Deployment

    @contextmanager
    def analyst(self, agent):
        """What `pgrecall analyst add` does for a new role, without the second that starting a command takes."""
        with new_role(self.admin) as role:
            self.owner.sql("SELECT memory_private.add_analyst(%s, %s)", [role, agent])
            yield as_role(self.admin, role)


@contextmanager
def managed_database(cluster_url):
    """No superuser migrates it, pgvector was installed beforehand in `extensions`, and the service owns nothing."""
    cluster = Deployment(cluster_url)
    with new_role(cluster) as owner, new_role(cluster) as service, new_database(cluster_url) as admin:
        ((database,),) = admin.sql("SELECT current_database()")
        admin.sql(f"""
            CREATE SCHEMA extensions;
            CREATE EXTENSION vector SCHEMA extensions;
            GRANT USAGE ON SCHEMA extensions TO {owner};
            GRANT CREATE ON DATABASE {database} TO {owner}
        """)
        schema.migrate(as_role(admin, owner).url, service_role=service)
        yield Managed(admin, as_role(admin, owner), as_role(admin, service))


def role_of(deployment):
    return conninfo_to_dict(deployment.url)["user"]
