import os

import pytest

from pgrecall.database import schema
from pgrecall.database.local import LocalServer
from tests.support.deployment import Deployment, new_database, unique
from tests.support.recount import miscounted


@pytest.fixture(scope="session")
def cluster_url(tmp_path_factory):
    """A server on which tests make their own databases: PGRECALL_TEST_DATABASE_URL, or a new local one."""
    if url := os.environ.get("PGRECALL_TEST_DATABASE_URL"):
        yield url
        return
    server = LocalServer(tmp_path_factory.mktemp("postgres"))
    url = server.start()
    # No test crashes this server, so none need wait for its disk.
    Deployment(url).sql("ALTER SYSTEM SET synchronous_commit = off")
    Deployment(url).sql("SELECT pg_reload_conf()")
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


@pytest.fixture
def scope():
    return unique("project:")


@pytest.fixture
def ada(service, scope):
    return service.agent(scope, writes=[f"{scope}*"], erase=True)


@pytest.fixture
def bob(service, scope):
    return service.agent(scope)
