from contextlib import closing
from types import SimpleNamespace

import pytest

from pgrecall.errors import RateLimited
from pgrecall.http import limits
from tests.mcp.clients import INITIALIZE
from tests.support.console import Console

BODIES = {"/v1/memory_status": {}, "/mcp": INITIALIZE}
on_rest_and_mcp = pytest.mark.parametrize("path", BODIES)


@pytest.fixture(scope="module")
def configured(migrated_database):
    sites = {"allowed_hosts": "Memory:8000, *.corp.example", "allowed_origins": "https://app.example/"}
    with migrated_database() as deployment, deployment.serve(embedding="none", rate_limit=3, **sites) as running:
        yield running


def post(agent, path, **headers):
    return agent.http.post(path, json=BODIES[path], headers={"Authorization": f"Bearer {agent.key}", **headers})


def assert_refused(response, setting):
    assert (response.status_code, response.json()["error"]) == (403, "forbidden")
    assert setting in response.json()["message"]


@on_rest_and_mcp
def test_by_default_only_loopback_names_and_addresses_pass(ada, path):
    for host in ("localhost", "LOCALHOST.:8000", "app.localhost:1", "127.0.0.1", "[::1]", "[::1]:80", "192.0.2.7:80"):
        assert post(ada, path, Host=host).status_code == 200, host
    for host in ("memory:8000", "localhost.example", "127.0.0.1.example", "notlocalhost", "[", ":80"):
        assert_refused(post(ada, path, Host=host), "PGRECALL_ALLOWED_HOSTS")


@on_rest_and_mcp
def test_by_default_only_the_services_own_pages_may_call(service, ada, path):
    assert post(ada, path, Origin=service.address).status_code == 200
    for origin in ("https://app.example", "null", "http://127.0.0.1:1", "http://192.0.2.7"):
        assert_refused(post(ada, path, Origin=origin), "PGRECALL_ALLOWED_ORIGINS")


def test_only_probes_pass_whatever_their_host(service):
    statuses = {
        path: service.http.get(path, headers={"Host": "pod.example"}).status_code
        for path in ("/healthz", "/readyz", "/docs", "/openapi.json")
    }
    assert list(statuses.values()) == [200, 200, 403, 403], statuses


@on_rest_and_mcp
def test_settings_add_hosts_and_origins(configured, path):
    agent = configured.agent()
    assert post(agent, path, Host="memory:9000").status_code == 200
    assert post(agent, path, Host="a.corp.example", Origin="https://a.corp.example").status_code == 200
    assert_refused(post(agent, path, Host="corp.example.net"), "PGRECALL_ALLOWED_HOSTS")
    assert_refused(post(agent, path, Origin="http://app.example"), "PGRECALL_ALLOWED_ORIGINS")

    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    preflight = configured.http.options(path, headers={"Origin": "https://app.example", **asking})
    assert "authorization" in preflight.headers["Access-Control-Allow-Headers"].lower()
    response = post(agent, path, Origin="https://app.example")
    assert (response.status_code, response.headers["Access-Control-Allow-Origin"]) == (200, "https://app.example")


def test_a_key_has_one_allowance_for_rest_and_mcp(configured):
    busy, other = configured.agent(), configured.agent()
    assert [post(busy, path).status_code for path in (*BODIES, "/mcp")] == [200] * 3
    for path in BODIES:
        response = post(busy, path)
        assert (response.status_code, response.json()["error"]) == (429, "rate-limited")
        assert 1 <= int(response.headers["Retry-After"]) <= 60
        assert post(other, path).status_code == 200
    described = configured.http.get("/openapi.json").json()["paths"]["/v1/remember"]["post"]["responses"]
    assert "Retry-After" in described["429"]["headers"]


def test_waiting_as_told_restores_the_allowance(monkeypatch):
    now = 0
    monkeypatch.setattr(limits, "time", SimpleNamespace(monotonic=lambda: now))
    limit = limits.RateLimit(1)
    for _ in range(2):
        limit.count("ada")
        now += 45
        with pytest.raises(RateLimited) as refusal:
            limit.count("ada")
        assert refusal.value.retry_after == 15
        now += 15


def test_a_device_does_not_use_up_another_users_allowance(configured):
    admin, app = configured.agent(admin=True), configured.agent(writes=["user:*"])
    busy, quiet = admin.narrowed(app, "user:busy"), admin.narrowed(app, "user:quiet")
    assert [busy.send("list_memories").status_code for _ in range(4)] == [200, 200, 200, 429]
    for client in (quiet, app.within(busy.scope)):
        client.call("list_memories")


def test_the_consoles_pages_count_against_their_key(configured):
    busy = configured.agent()
    with closing((me := Console(configured, busy.key)).http):
        for _ in range(2):
            busy.call("list_memories")
        refusal = me.get("/console", 429)
    assert "Too many requests" in refusal.words and "Retry-After" in refusal.headers
