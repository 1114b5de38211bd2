import os
import signal
import stat
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import psycopg
import pytest
import sqlalchemy

from pgrecall.database.local import LocalServer, account, programs
from pgrecall.errors import DatabaseUnavailable

START = """
import pathlib, sys
from pgrecall.database.local import LocalServer
print(LocalServer(pathlib.Path(sys.argv[1])).start())
"""
FOREIGN_ENVIRONMENT = {
    "LC_ALL": "C",
    "PGDATA": "/nonexistent",
    "PGPORT": "1",
    "PGSERVICE": "missing",
    "PGOPTIONS": "-c no_such_setting=1",
}

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="concerns root only")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")


@pytest.fixture(autouse=True)
def restored_environment():
    with mock.patch.dict(os.environ):
        yield


@pytest.fixture(scope="module")
def closed_parent(tmp_path_factory):
    folder = tmp_path_factory.mktemp("closed")
    folder.chmod(0o700)
    return folder


@pytest.fixture(scope="module")
def server(closed_parent):
    server = LocalServer(closed_parent / ("long " * 25) / """it's "$odd", 100% é""")
    yield server
    server.stop()


@pytest.fixture(scope="module")
def first_run(server):
    """The URLs from three commands that race to create the cluster after an interrupted initdb."""
    account.make_home(server.data_dir / "postgres")
    (server.data_dir / "postgres/cluster.unfinished/base").mkdir(parents=True)
    commands = [
        subprocess.Popen(
            [sys.executable, "-c", START, server.data_dir.name],
            cwd=server.data_dir.parent,
            env=os.environ | FOREIGN_ENVIRONMENT,
            stdout=subprocess.PIPE,
            text=True,
        )
        for _ in range(3)
    ]
    # Reading to the end would hang if the server kept a command's pipe.
    return [command.communicate(timeout=300)[0].strip() for command in commands]


@pytest.fixture
def url(server, first_run):
    return server.start()


def value(url, query):
    with psycopg.connect(url) as connection:
        return connection.execute(query).fetchone()[0]


def execute(url, *statements):
    with psycopg.connect(url, autocommit=True) as connection:
        for statement in statements:
            connection.execute(statement)


def postmaster(server):
    return int((server.data_dir / "postgres/cluster/postmaster.pid").read_bytes().splitlines()[0])


def wait_until(condition):
    for _ in range(15_000):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("the condition never came true")


@contextmanager
def bystander(server):
    """An unrelated process of the server's own account."""
    owner = (server.data_dir / "postgres").stat().st_uid
    with subprocess.Popen(["sleep", "300"], user=owner) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_missing_installer_package_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(programs, "cache_dir", lambda: tmp_path)
    monkeypatch.setitem(sys.modules, "rattler", None)
    with pytest.raises(DatabaseUnavailable, match=r"py-rattler.*PGRECALL_DATABASE_URL"):
        LocalServer(tmp_path).program("psql")


def test_racing_first_runs_share_one_server_that_outlives_them(server, first_run):
    assert server.running()
    assert first_run == [server.start()] * 3
    assert (server.data_dir / "postgres.log").read_text().count("ready to accept connections") == 1
    assert os.getsid(postmaster(server)) != os.getsid(0)


def test_url_serves_psql_and_sqlalchemy_whatever_the_environment(server, url):
    os.environ.update(FOREIGN_ENVIRONMENT, PGRECALL_KEPT="yes")
    assert server.start() == url
    query = "SELECT current_database()"
    assert subprocess.check_output([server.program("psql"), "-XAtc", query, url]) == b"pgrecall\n"
    with sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).connect() as connection:
        assert connection.scalar(sqlalchemy.text(query)) == "pgrecall"
    assert os.environ["PGRECALL_KEPT"] == "yes"


def test_role_creates_databases_and_pgvector(url):
    execute(url, "CREATE DATABASE another", "CREATE EXTENSION vector")
    assert value(url, "SELECT '[3,4]'::halfvec <-> '[0,0]'") == 5


def test_text_is_unicode_aware(url):
    assert value(url, "SELECT to_tsvector('simple', '“Kayak” ÉTÉ')::text") == "'kayak':1 'été':2"


def test_server_is_private_and_durable(server, url, closed_parent):
    settings = [value(url, f"SHOW {name}") for name in ("listen_addresses", "fsync", "jit")]
    assert settings == ["", "on", "off"]
    private = ["postgres", "postgres/.s.PGSQL.5432", "postgres.log", "."]
    assert [(server.data_dir / name).stat().st_mode & 0o077 for name in private] == [0, 0, 0, 0]
    assert stat.S_IMODE(closed_parent.stat().st_mode) == 0o700


@on_linux
def test_server_holds_no_privilege(server, url):
    lines = Path(f"/proc/{postmaster(server)}/status").read_text().splitlines()
    status = {name: text.split() for name, _, text in (line.partition(":") for line in lines)}
    assert "0" not in status["Uid"]
    assert int(status["CapEff"][0], 16) == 0


def test_log_holds_nothing_that_was_sent(server, url):
    execute(url, "CREATE TABLE notes (body text PRIMARY KEY)", "INSERT INTO notes VALUES ('secret')")
    for failing in (
        "INSERT INTO notes VALUES ('secret')",
        "SELECT 'secret'::int",
        "SELECT pg_terminate_backend(pg_backend_pid()), 'secret'",
    ):
        with pytest.raises(psycopg.Error):
            execute(url, failing)
    log = (server.data_dir / "postgres.log").read_text()
    assert "terminating connection" in log
    assert "secret" not in log


@on_linux
def test_recovers_from_a_killed_postmaster_with_a_busy_orphan_and_a_reused_pid(server, url):
    execute(url, "CREATE TABLE survivor AS SELECT 7 AS n")
    killed = postmaster(server)
    with bystander(server) as unrelated, psycopg.connect(url, autocommit=True) as busy:
        busy.execute("SET statement_timeout = '5min'")
        busy.pgconn.send_query(b"DO $$ BEGIN PERFORM pg_advisory_lock(1); LOOP END LOOP; END $$")
        wait_until(lambda: value(url, "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'"))
        os.kill(killed, signal.SIGKILL)
        wait_until(lambda: not server.running())
        for name in ("cluster/postmaster.pid", ".s.PGSQL.5432.lock"):
            stale = server.data_dir / "postgres" / name
            stale.write_bytes(stale.read_bytes().replace(b"%d" % killed, b"%d" % unrelated.pid, 1))

        assert value(server.start(), "SELECT n FROM survivor") == 7
        assert unrelated.poll() is None
        busy.close()


def test_damaged_cluster_is_reported_and_kept(server, url):
    execute(url, "CREATE TABLE kept AS SELECT 8 AS n")
    assert [server.stop(), server.stop(), server.running()] == [True, False, False]
    version = server.data_dir / "postgres/cluster/PG_VERSION"
    aside = version.rename(version.with_name("aside"))
    with pytest.raises(DatabaseUnavailable, match="not a database cluster"):
        server.start()
    aside.rename(version)
    assert value(server.start(), "SELECT n FROM kept") == 8


def test_asking_about_an_unused_folder_creates_nothing(tmp_path):
    unused = LocalServer(tmp_path / "unused")
    assert [unused.running(), unused.stop(), unused.data_dir.exists()] == [False, False, False]


def test_unusable_folder_is_named(tmp_path):
    (tmp_path / "a-file").touch()
    with pytest.raises(DatabaseUnavailable, match=r"a-file.*PGRECALL_DATA_DIR"):
        LocalServer(tmp_path / "a-file").start()


def test_failed_install_gives_its_cause(tmp_path, monkeypatch):
    (tmp_path / "a-file").touch()
    monkeypatch.setattr(programs, "cache_dir", lambda: tmp_path / "a-file")
    with pytest.raises(DatabaseUnavailable, match=r"(?s)Could not install.*File exists") as failure:
        LocalServer(tmp_path).program("psql")
    assert "Traceback" not in failure.value.message


@as_root
def test_root_without_proc_is_told_which_folder_is_closed(closed_parent, monkeypatch):
    monkeypatch.setattr(account, "_DESCRIPTORS", closed_parent / "missing")
    with pytest.raises(DatabaseUnavailable, match=r"cannot enter /.*PGRECALL_DATA_DIR"):
        LocalServer(closed_parent / "data").start()
