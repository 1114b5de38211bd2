import pytest

from tests.currency.conftest import modelless, pgrecall, write  # noqa: F401


@pytest.fixture
def service(classifying_service):
    return classifying_service
