"""Requests generated from /openapi.json: none may crash the service, and every reply must fit its schema."""

from collections import Counter
from random import Random

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from pgrecall.operations.catalogue import OVER_HTTP
from tests.support.client import ids

EXAMPLES = 15
CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
MOMENTS = ["2026-03-14", "2026-03-15T00:30:00+09:00", "2021-11-07T01:30:00", "0002-01-01", "9998-12-31T23:59:59-12:00"]
# Where arguments exclude each other: what each form of the request needs, and what it may not have.
FORMS = {
    "recall_for_files": [({"files": ["src/app.py"]}, ())],
    "remember": [
        ({}, ("replaces", "ended")),
        ({"ended": True}, ("replaces", "object", "add")),
        ({"statement": ""}, ("subject", "predicate", "object", "ended", "add")),
    ],
    "read_memory": [({"id": ""}, ("path", "scope")), ({"path": "", "scope": ""}, ("id",))],
    **{name: [({}, ("ids",)), ({"ids": []}, ("id",))] for name in ("retire_memory", "restore_memory", "erase_memory")},
    "import_snapshot": [({"scope": ""}, ())],
}


@pytest.fixture(scope="module")
def running(migrated_database):
    with migrated_database() as deployment, deployment.serve() as service:
        yield service
        assert "Unexpected" not in service.output(), service.output()


@pytest.fixture(scope="module")
def specification(running):
    return schemathesis.openapi.from_dict(running.http.get("/openapi.json").json())


@pytest.fixture
def admin(running, scope):
    return running.agent(scope, admin=True)


@pytest.fixture
def session(admin):
    with requests.Session() as session:
        session.trust_env = False
        yield session


@pytest.fixture
def meaningful(admin, running, scope):
    """Values for the strings whose rules a schema cannot state, in a scope with some of everything."""
    other = running.agent(scope)
    entry = admin.entry("Mira bought a kayak yesterday.")
    saved = [
        entry,
        other.entry("Mira bought a canoe.", replaces=entry["id"]),
        admin.fact("Mira", "boat", "kayak", at="2020-01-01"),
        other.fact("Mira", "boat", "canoe"),
        admin.note("boats.md", "# Boats\n\nA kayak."),
        other.note("boats.md", "# Boats\n\nA kayak and a canoe."),
        admin.chat("trip", *(f"Mira: I paddled my kayak {n} days ago." for n in range(2, 14))),
    ]
    known = ids(saved + admin.call("read_memory", path="trip")["turns"])
    admin.call("relate_memories", id=known[1], other=known[3], relation="coexists")
    when = {"at": MOMENTS[1], "saved_at": MOMENTS[1], "session_date": MOMENTS[0]}
    exported = {"kind": "entry", "id": "0" * 20, "scope": scope, "source": other.name, "text": "A canoe.", **when}
    return {
        "scope": [scope, scope.upper()],
        "path": ["boats.md", "trip", "new.md"],
        "timezone": ["UTC", "America/New_York", "Pacific/Kiritimati"],
        "writer": [admin.name, [admin.name, other.name]],
        "since": ["0002-01-01", "2026-03-14"],
        "until": ["2026-03-14", "9998-12-31"],
        "cursor": [None],
        "paths": [None, ["src/**"]],
        "writers": [[{"name": other.name}]],
        "memories": [[exported]],
        "if_current": [None, None, "none", known[3]],
        **dict.fromkeys(["id", "replaces"], known),
        "ids": [known[:3], known[5:9]],
        "items": [[{"statement": "Mira rows."}, {"subject": "Mira", "predicate": "boat", "object": "punt"}]],
        ("relate_memories", "id"): known[:2],
        ("relate_memories", "other"): known[2:5],
        ("pin_memory", "id"): known[:5],
        ("undo_review", "id"): [known[1]],
        ("undo_review", "other"): [known[3]],
        ("undo_review", "relation"): [None, "coexists"],
        ("settle_conflict", "id"): known[2:5],
        ("prune_imported", "keep"): [[], ["boats.md"]],
        **dict.fromkeys([("change_memories", "ids"), ("change_memories", "token")], (None,)),
        "words": ["kayak", '"the boathouse"', None],
        ("forget_topic", "topic"): ["kayak", "canoe"],
        **dict.fromkeys([("forget_topic", "token"), ("forget_topic", "keep")], (None,)),
        ("add_agent", "name"): [f"new{n}" for n in range(100)],
        ("revoke_key", "id"): [admin.post("issue_key", {"agent": other.name}).json()["id"]],
        ("issue_key", "expires_at"): [None, "9998-12-31"],
        **dict.fromkeys([("grant_agent", "name"), ("revoke_agent", "name"), ("list_agents", "name")], (other.name,)),
        **dict.fromkeys(["read", "write"], (scope, [f"{scope}*", "global"], None)),
        "drop": [None],
        "agent": [other.name],
        "origin": ["/notes"],
        "language": ["german", "RU", "simple", None],
        **dict.fromkeys(["at", "as_of", "asked_at", "session_date"], MOMENTS),
    }


def made_meaningful(body, operation, meaningful, choose):
    def improve(name, value):
        if name == "turns":
            turns = (turn if isinstance(turn, dict) else {"speaker": ""} for turn in value)
            return [{key: improve(key, part) for key, part in turn.items()} for turn in turns]
        if values := meaningful.get((operation.name, name), meaningful.get(name)):
            return choose(values)
        if name in ("query", "subject", "predicate", "object", "statement", "markdown", "speaker", "text"):
            return choose(["Mira", f"kayak {value or ''}"[:500]])
        return value

    form, dropped = choose(FORMS.get(operation.name, [({}, ())]))
    merged = {**operation.example, **body, **form}
    return {name: improve(name, value) for name, value in merged.items() if name not in dropped}


@pytest.mark.parametrize("operation", OVER_HTTP, ids=lambda operation: operation.name)
def test_generated_requests_get_documented_replies(running, specification, admin, session, meaningful, operation):
    endpoint = specification[f"/v1/{operation.name}"]["POST"]
    statuses, choose = Counter(), Random(1).choice

    def check(case):
        headers = {"Authorization": f"Bearer {admin.key}"}
        response = case.call(base_url=running.address, session=session, headers=headers)
        case.validate_response(response, checks=CHECKS)
        return response.status_code

    @seed(1)
    @settings(
        max_examples=EXAMPLES,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(endpoint.as_strategy(), endpoint.as_strategy(schemathesis.GenerationMode.NEGATIVE))
    def fuzz(fitting, unfitting):
        check(unfitting)
        check(fitting)
        body = made_meaningful(fitting.body if isinstance(fitting.body, dict) else {}, operation, meaningful, choose)
        statuses[check(endpoint.Case(body=body, media_type="application/json"))] += 1

    fuzz()
    assert statuses[200] and statuses[400] + statuses[413] < statuses.total() / 2, statuses
