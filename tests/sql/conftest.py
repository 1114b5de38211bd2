"""One managed database: the demo, a story in a scope that the analyst may read, and one in a scope that it may not."""

import pytest

from tests.support.deployment import eventually
from tests.support.roles import managed_database
from tests.support.story import as_if_distilled, story_agents, tell_story


def as_if_models_ran(deployment, ids):
    """Gives the story an open pair and a call to a chat model. This service has no model that would."""
    deployment.sql(
        "INSERT INTO memory_private.similar_pairs (scope_id, newer_id, older_id, likeness, relation, confidence)"
        " SELECT newer.scope_id, newer.id, older.id, 0.5, 'replaces', 0.25"
        " FROM memory_private.memories AS newer, memory_private.memories AS older"
        " WHERE newer.public_id = %(puppy)s AND older.public_id = %(friday)s",
        ids,
    )
    deployment.sql(
        "INSERT INTO memory_private.model_calls SELECT scope_id, '2026-03-14', 'pgrecall-distiller', 1, 900, 40"
        " FROM memory_private.memories WHERE public_id = %(puppy)s",
        ids,
    )
    return as_if_distilled(deployment, ids)


@pytest.fixture(scope="package")
def managed(cluster_url):
    with managed_database(cluster_url) as managed:
        yield managed


@pytest.fixture(scope="package")
def api(managed):
    with managed.service.serve("--demo") as service:
        eventually(lambda: "Try it" in service.output())
        yield service
        assert "Unexpected" not in service.output(), service.output()


@pytest.fixture(scope="package")
def writers(api):
    return story_agents(api, "project:acme")


@pytest.fixture(scope="package")
def story(managed, writers):
    return as_if_models_ran(managed.owner, tell_story(*writers))


@pytest.fixture(scope="package")
def secret(managed, api):
    spies = story_agents(api, "project:acme-corp", prefix="spy-")
    return as_if_models_ran(managed.owner, tell_story(*spies, word="walrus"))


@pytest.fixture(scope="package")
def analyst(managed, api, story, secret):
    api.agent("*", admin=True).call("list_reads")  # So that no read is still to be written.
    with managed.analyst("ada") as analyst:
        yield analyst
