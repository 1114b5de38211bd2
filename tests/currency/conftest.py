import pytest

from tests.transfer.conftest import pgrecall, write  # noqa: F401


@pytest.fixture(scope="package")
def modelless(migrated_database):
    """A second service, on a database of its own, that has no embedding model."""
    with migrated_database() as deployment, deployment.serve(embedding="none") as running:
        yield running
        assert "Unexpected" not in running.output(), running.output()
