import pytest

from pgrecall_client import Client


@pytest.fixture
def memory(service, ada):
    with Client(service.address, key=ada.key) as client:
        yield client
