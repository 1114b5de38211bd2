import pytest

from tests.support.word_reranker import save_word_reranker


@pytest.fixture(scope="session")
def word_reranker(tmp_path_factory):
    return save_word_reranker(tmp_path_factory.mktemp("reranker"))


@pytest.fixture(scope="module")
def reranking(service, word_reranker):
    """A second service on the same database."""
    with service.deployment.serve(rerank_model=word_reranker) as running:
        yield running
        assert "Unexpected" not in running.output(), running.output()


@pytest.fixture
def rita(reranking, scope):
    """An agent whose searches are reranked."""
    return reranking.agent(scope, writes=[f"{scope}*"], erase=True)
