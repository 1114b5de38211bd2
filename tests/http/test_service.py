import pytest

from pgrecall.operations.catalogue import OPERATIONS, OVER_HTTP
from tests.support.client import Client
from tests.support.deployment import Deployment


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer wrong"}, {"Authorization": "Basic abc"}])
def test_every_operation_needs_a_key(service, headers):
    for operation in OVER_HTTP:
        response = service.http.post(f"/v1/{operation.name}", json=operation.example, headers=headers)
        assert (response.status_code, response.json()["error"]) == (401, "unauthenticated")


def test_the_service_listens_on_loopback_and_health_needs_no_key(service):
    assert service.address.startswith("http://127.0.0.1:")
    assert [service.http.get(path).json() for path in ("/healthz", "/readyz")] == [{"ok": True}] * 2


def test_unknown_routes_and_methods_get_the_error_shape(service):
    assert service.http.post("/v1/forget").json()["error"] == "not-found"
    response = service.http.get("/v1/remember")
    assert (response.status_code, response.json()["ok"]) == (405, False)


def test_openapi_describes_every_operation_with_an_example_that_works(service):
    admin = service.agent(admin=True)
    admin.within("project:demo").chat("chats/standup", "Ines: Good morning.")  # read_memory's example reads it.
    paths = service.http.get("/openapi.json").json()["paths"]
    assert list(paths) == [f"/v1/{operation.name}" for operation in OVER_HTTP] + ["/v1/export"]
    for operation in OPERATIONS:
        example = paths[f"/v1/{operation.name}"]["post"]["requestBody"]["content"]["application/json"]["example"]
        # An example's id names nothing here.
        assert admin.post(operation.name, example).status_code == (404 if "id" in example else 200)
    assert "search_memory" in service.http.get("/docs").text


def test_a_database_that_is_down_is_a_503_that_says_so(tmp_path):
    with Deployment(f"postgresql:///nothing?host={tmp_path}").serve(embedding="none") as service:
        refusal = Client(service.http, "ada", "key", "global").refused(503, "search_text", query="kayak")
        assert refusal["error"] == "database-unavailable"
        assert "No such file" in refusal["message"]
        assert (service.http.get("/healthz").status_code, service.http.get("/readyz").status_code) == (200, 503)
        assert "pgrecall_database_up 0.0" in service.http.get("/metrics").text


def test_neither_keys_nor_memory_reach_the_log(service, ada):
    ada.entry("The password is swordfish.")
    ada.refused(400, "remember", statement="swordfish", at="swordfish")
    assert "swordfish" not in service.output() and ada.key not in service.output()
