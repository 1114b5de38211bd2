import pytest

from tests.support.fake_embeddings import FakeEmbeddings


@pytest.fixture
def provider():
    with FakeEmbeddings() as server:
        yield server
        server.resume.set()
