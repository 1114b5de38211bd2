import pytest

from pgrecall.database import schema
from tests.support.deployment import new_database
from tests.transfer.conftest import pgrecall, write  # noqa: F401


@pytest.fixture(scope="package")
def modelless(cluster_url):
    """A second service, on a database of its own, that has no embedding model."""
    with new_database(cluster_url) as deployment:
        schema.migrate(deployment.url)
        with deployment.serve(embedding="none") as running:
            yield running
            assert "Unexpected" not in running.output(), running.output()
