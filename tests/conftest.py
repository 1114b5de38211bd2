import gc
import os
from contextlib import nullcontext
from pathlib import Path
from unittest import mock

import pytest
from filelock import FileLock
from xdist.scheduler import LoadFileScheduling

from pgrecall.database import schema
from pgrecall.database.local import LocalServer, settings
from tests.support import forking
from tests.support.deployment import new_database, unique
from tests.support.recount import miscounted

# The files in each of these share fixtures that are slow to build, so one worker runs them all.
KEPT_TOGETHER = ("tests/history/", "tests/sql/")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config, log):
    class Scheduling(LoadFileScheduling):
        def _split_scope(self, nodeid):
            return next(filter(nodeid.startswith, KEPT_TOGETHER), super()._split_scope(nodeid))

    return Scheduling(config, log)


@pytest.hookimpl(wrapper=True)
def pytest_collection(session):
    """Workers take turns, or in a new checkout each would compile every module."""
    is_worker = hasattr(session.config, "workerinput")
    gc.disable()  # What is imported lives to the end, so it need never be searched for garbage.
    try:
        with (
            FileLock(Path(session.config.option.basetemp).with_name("collection.lock")) if is_worker else nullcontext()
        ):
            return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.fixture(scope="session")
def cluster_url(tmp_path_factory):
    """A server on which tests make their own databases: PGRECALL_TEST_DATABASE_URL, or a new local one."""
    if url := os.environ.get("PGRECALL_TEST_DATABASE_URL"):
        yield url
        return
    server = LocalServer(tmp_path_factory.mktemp("postgres"))
    # No test crashes this server, so none need wait for its disk.
    with mock.patch.dict(settings.ENFORCED, fsync="off", synchronous_commit="off", full_page_writes="off"):
        url = server.start()
    yield url
    server.stop()


@pytest.fixture(scope="session")
def migrated_database(cluster_url):
    """`with migrated_database() as deployment` copies a template, which is quicker than migrating."""
    with new_database(cluster_url) as template:
        schema.migrate(template.url)
        ((name,),) = template.sql("SELECT current_database()")
        yield lambda: new_database(cluster_url, f"TEMPLATE {name}")


@pytest.fixture
def empty_database(cluster_url):
    with new_database(cluster_url) as deployment:
        yield deployment


@pytest.fixture
def deployment(migrated_database):
    """A migrated database of the test's own."""
    with migrated_database() as deployment:
        yield deployment


@pytest.fixture(scope="session")
def service(cluster_url):
    """The service that most tests share, each in a scope of its own."""
    with new_database(cluster_url) as shared:
        shared.sql(f"ALTER DATABASE {shared.sql('SELECT current_database()')[0][0]} SET timezone = 'Pacific/Niue'")
        schema.migrate(shared.url)
        with shared.serve() as running:
            yield running
            assert "Unexpected" not in running.output(), running.output()
        assert miscounted(shared) == []


@pytest.fixture(scope="session")
def classifying_service(migrated_database):
    """A second one, with the classifier. Its guesses would reorder what the other tests save."""
    with migrated_database() as deployment, deployment.serve_classifying() as running:
        yield running
        assert "Unexpected" not in running.output(), running.output()
        assert miscounted(deployment) == []


@pytest.fixture(scope="session")
def stand_in():
    with forking.standing_in() as folder:
        yield folder


@pytest.fixture
def forked_starts(stand_in, monkeypatch):
    """The commands and services that a shell or pgrecall itself starts are forks too."""
    monkeypatch.setenv("PYTHONPATH", stand_in, prepend=os.pathsep)


@pytest.fixture
def scope():
    return unique("project:")


@pytest.fixture
def ada(service, scope):
    return service.agent(scope, writes=[f"{scope}*"], erase=True)


@pytest.fixture
def bob(service, scope):
    return service.agent(scope)
