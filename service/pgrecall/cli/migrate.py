import click

from pgrecall.cli.common import json_option, report
from pgrecall.cli.terminal import print_json
from pgrecall.database import schema, scripts
from pgrecall.database.engine import database_url
from pgrecall.settings import load_settings


@click.command("migrate")
@click.option("--sql", "as_script", is_flag=True, help="Print a script for psql instead. It connects to nothing.")
@click.option("--service-role", metavar="ROLE", help="Let this database role, which need own nothing, run the service.")
@json_option
def command(as_script: bool, service_role: str | None, as_json: bool) -> None:
    """Bring the database's tables, views and functions up to date.

    It runs in one transaction, and is safe to repeat or to run from several machines at once.
    """
    role = None if service_role is None else schema.role_name(service_role)
    revision = scripts.head_revision()
    if as_script and as_json:
        print_json({"ok": True, "revision": revision, "sql": schema.migration_script(role)})
    elif as_script:
        click.echo(schema.migration_script(role).encode(), nl=False)
    else:
        schema.migrate(database_url(load_settings()), role)
        granted = f" The role {role} may run the service." if role else ""
        report(as_json, {"revision": revision}, f"The database is up to date, at revision {revision}.{granted}")
