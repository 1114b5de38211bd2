import pytest

from tests.support.deployment import unique


@pytest.fixture
def tenant():
    """The start of its users' scopes."""
    return unique("user:") + "/"


@pytest.fixture
def app(service, tenant):
    return service.agent(f"{tenant}mira", writes=[f"{tenant[:-1]}*"], erase=True)


@pytest.fixture(scope="module")
def admin(service):
    return service.agent(admin=True)
