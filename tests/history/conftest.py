from functools import cache, partial

import pytest

from tests.history.chains import LONG, build


@pytest.fixture(scope="package")
def chain_of(service):
    """`chain_of(shape)` builds each chain once, so a test must leave it as it was."""
    built = cache(partial(build, service))
    return lambda shape, length=LONG: built(shape, length)
