import subprocess
import sys
from urllib.parse import quote

import pytest
from psycopg.conninfo import conninfo_to_dict

from pgrecall.database import schema
from pgrecall.database.local import LocalServer
from pgrecall.errors import DatabaseUnavailable
from tests.support.deployment import Deployment, eventually


@pytest.fixture
def socket_folder(tmp_path):
    """A server of the test's own, which asks the role keeper for its password."""
    server = LocalServer(tmp_path)
    admin = Deployment(server.start())
    try:
        admin.sql("CREATE ROLE keeper LOGIN SUPERUSER PASSWORD 'p@ss%40:w/rd'")
        rules = tmp_path / "postgres/cluster/pg_hba.conf"
        rules.write_text("local all keeper scram-sha-256\n" + rules.read_text())
        loaded = admin.sql("SELECT pg_conf_load_time(), pg_reload_conf()")[0][0]
        eventually(lambda: admin.sql("SELECT pg_conf_load_time()") != [(loaded,)])
        yield conninfo_to_dict(admin.url)["host"]
    finally:
        server.stop()


def test_one_url_with_an_encoded_password_and_sslmode_suits_alembic_and_the_service(socket_folder, request):
    url = f"postgres://keeper:p%40ss%2540%3Aw%2Frd@{quote(socket_folder, safe='')}:5432/pgrecall?sslmode=prefer"
    deployment = Deployment(url, embedding="none")
    alembic = [sys.executable, "-m", "alembic", "upgrade", "head"]
    subprocess.run(alembic, cwd=request.config.rootpath, env=deployment.environment(), check=True)
    with deployment.serve() as service:
        ada = service.agent()
        assert ada.entry("The kayak is red.")["id"] == ada.word_hits("kayak")[0]["id"]

    # Both really reach libpq.
    for right, wrong, cause in (("%2540", "%40", "password authentication failed"), ("prefer", "maybe", "sslmode")):
        with pytest.raises(DatabaseUnavailable, match=cause) as refusal:
            schema.migrate(url.replace(right, wrong))
        assert "w/rd" not in refusal.value.message
