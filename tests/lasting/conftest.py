import psycopg
import pytest

from tests.support.deployment import eventually


@pytest.fixture
def lasting(service):
    """The words that a briefing draws on, most certain first, once the background has read everything."""

    def listed(agent, as_of=None, at=service):
        eventually(lambda: not agent.call("memory_status")["index"]["stale"])
        with psycopg.connect(at.deployment.url, options="-c search_path=memory_private") as connection:
            rows = connection.execute(
                "SELECT coalesce(sentence, (p).text) FROM scopes, lasting_sentences(unfiltered(id, %s), 50) "
                "WHERE name = %s",
                [as_of, agent.scope],
            )
            return [words for (words,) in rows]

    return listed
