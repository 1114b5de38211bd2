from pgrecall.operations.memory_status import _pgvector_warning


def test_an_old_pgvector_is_warned_of_with_a_step_but_not_in_a_new_local_database():
    assert _pgvector_warning("0.8.1", is_local=True, has_graph=False) is None
    assert _pgvector_warning("0.8.4", is_local=False, has_graph=True) is None
    assert "docs/setup.md" in _pgvector_warning("0.8.1", is_local=True, has_graph=True)
    assert "ALTER EXTENSION" in _pgvector_warning("0.7.4", is_local=False, has_graph=False)
