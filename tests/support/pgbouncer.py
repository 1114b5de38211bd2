"""A real PgBouncer in transaction mode, in front of a throwaway Postgres."""

import os
import shutil
import subprocess
from contextlib import suppress

import psycopg

from .deployment import eventually

PROGRAM = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")

# Two server connections, so that every client's statements share them.
_CONFIG = """
[databases]
* = host={home} port=5432
[pgbouncer]
unix_socket_dir = {home}
listen_port = 6432
auth_type = trust
auth_file = {home}/users.txt
pool_mode = transaction
default_pool_size = 2
server_login_retry = 1
"""


class PgBouncer:
    def __init__(self, server):
        self._home = server.home
        self.url = server.url.replace("port=5432", "port=6432")
        for name, content in {"users.txt": '"postgres" ""\n', "pgbouncer.ini": _CONFIG.format(home=self._home)}.items():
            (self._home / name).write_text(content)
            (self._home / name).chmod(0o644)

    def start(self):
        owner = self._home.stat()  # Like Postgres, it refuses to run as root.
        account = {"user": owner.st_uid, "group": owner.st_gid} if os.geteuid() == 0 else {}
        self._process = subprocess.Popen([PROGRAM, "--quiet", self._home / "pgbouncer.ini"], cwd="/", **account)
        eventually(self._answers)

    def kill(self):
        self._process.kill()
        self._process.wait()

    def _answers(self):
        assert self._process.poll() is None
        with suppress(psycopg.OperationalError), psycopg.connect(self.url):
            return True
