import random
from datetime import UTC, datetime, timedelta

import psycopg
import pytest

from pgrecall.operations.memory_status import _pgvector_warning
from tests.support.client import ids
from tests.support.deployment import eventually
from tests.support.recount import DIFFERENCES


def test_an_old_pgvector_is_warned_of_with_a_step_but_not_in_a_new_local_database():
    assert _pgvector_warning("0.8.1", is_local=True, has_graph=False) is None
    assert _pgvector_warning("0.8.4", is_local=False, has_graph=True) is None
    assert "docs/operating.md" in _pgvector_warning("0.8.1", is_local=True, has_graph=True)
    assert "ALTER EXTENSION" in _pgvector_warning("0.7.4", is_local=False, has_graph=False)


def soon(seconds):
    return (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat()


@pytest.fixture
def miscounted(service, scope):
    scope_id = "SELECT id FROM memory_private.scopes WHERE name = %s"
    in_scope = f"SELECT * FROM ({DIFFERENCES}) AS wrong WHERE scope_id = ({scope_id})"
    with psycopg.connect(service.deployment.url, autocommit=True, options="-c jit=off") as connection:
        yield lambda: connection.execute(in_scope, [scope]).fetchall()


@pytest.mark.parametrize("seed", range(2))
def test_counts_agree_with_a_recount_after_any_write(ada, miscounted, seed):
    """Some values begin and some memories expire during the game. A move that is refused must change nothing."""
    chance, saved, statements = random.Random(seed), [], []

    def times():
        at = chance.choice([None, None, "2020-03-01", "2021-03-01", "2999-03-01", soon(chance.random() / 4)])
        return {"at": at, "expires_at": chance.choice([None, None, "3000-03-01", soon(chance.random() / 2)])}

    def fact():
        value = chance.choice(["red", "green", "blue", None])
        return "remember", {"subject": "kayak", "predicate": chance.choice("abc"), "object": value, "ended": not value}

    def entry():
        return "remember", {
            "statement": f"Kayak {chance.randrange(9)}.",
            "replaces": chance.choice([None, *saved[-2:]]),
        }

    def document():
        return "save_note", {"path": chance.choice(["a.md", "2020-03-01.md"]), "markdown": f"Draft {chance.random()}"}

    def turns():
        said = [{"speaker": "Sam", "text": f"Number {chance.random()}"} for _ in range(2)]
        return "save_conversation", {"path": chance.choice("xy"), "turns": said}

    def ruling():
        one, other = chance.choices(statements[-6:], k=2)
        return "relate_memories", {
            "id": one,
            "other": other,
            "relation": chance.choice(["replaces"] * 3 + ["coexists"]),
        }

    def taking_back():
        operation = chance.choice(["retire_memory"] * 3 + ["restore_memory"] * 3 + ["erase_memory"])
        return operation, {"id": chance.choice(saved[-8:]), "all_versions": chance.random() < 0.2}

    for _ in range(60):
        moves = [fact, fact, entry, entry, document, turns] + [ruling, ruling, *[taking_back] * 4] * bool(statements)
        operation, arguments = chance.choice(moves)()
        response = ada.send(operation, **arguments, **(times() if operation == "remember" else {}))
        assert response.status_code < 500, response.text
        if (new := response.json().get("id")) and new not in saved:
            saved.append(new)
            if operation == "remember":
                statements.append(new)
            elif operation == "save_conversation":
                saved.append(ids(ada.call("read_memory", id=new)["turns"])[0])
        assert miscounted() == [], (operation, arguments)


def test_counts_follow_the_clock_with_no_write(ada):
    def counts():
        found = ada.call("memory_status")["counts"]
        return found["facts"], found["entries"]

    ada.entry("The ferry is late.", at="2020-03-01", expires_at=soon(0.3))
    ada.fact("ferry", "price", "5 euros", at=soon(0.3))
    ada.fact("ferry", "pier", "north", at="2999-03-01")
    eventually(lambda: counts() == (1, 0))


def test_a_ruling_counts_only_while_its_replacement_is_not_retired(ada):
    old, new = ids([ada.entry("Mira lives in Oslo."), ada.fact("Mira", "city", "Porto")])
    ada.call("relate_memories", id=new, other=old, relation="replaces")
    for operation, entries in (("retire_memory", 1), ("restore_memory", 0), ("erase_memory", 0)):
        ada.call(operation, id=new)
        assert ada.call("memory_status")["counts"]["entries"] == entries
