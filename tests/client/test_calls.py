import asyncio
import json
import pickle
from datetime import UTC, date, datetime
from uuid import UUID

import httpx
import pytest

import pgrecall_client as errors
from pgrecall.access import scopes
from pgrecall_client import AsyncClient, Client, _call, user_scope
from tests.support.deployment import unique


class Meddling(httpx.HTTPTransport):
    """Passes each request to the service, and the first replies through `changes`."""

    def __init__(self, *changes):
        super().__init__(verify=False)  # Loading certificates is slow, and this is plain HTTP.
        self.changes, self.sent = list(changes), []

    def handle_request(self, request):
        self.sent.append(json.loads(request.content))
        response = super().handle_request(request)
        response.read()
        return self.changes.pop(0)(response) if self.changes else response


def lost(_):
    raise httpx.ReadTimeout("timed out")


@pytest.fixture
def meddled(service, ada, monkeypatch):
    monkeypatch.setattr(_call, "_FIRST_PAUSE", 0)

    def connect(*changes, **options):
        transport = Meddling(*changes)
        return Client(service.address, key=ada.key, transport=transport, **options), transport.sent

    return connect


def test_arguments_and_replies_are_python_values(memory, scope):
    at = datetime(2026, 3, 14, 10, tzinfo=UTC)
    memory.remember(subject="Mira", predicate="kayak_storage", object="garage", at=at, scope=scope)
    memory.save_conversation("chats/trip", [{"speaker": "Mira", "text": "I bought a kayak.", "at": at}], scope=scope)

    fact, chat = memory.search_memory("kayak", scope=scope, since=date(2026, 3, 1)).hits
    assert (fact.object, chat.note_path, chat.session_date) == ("garage", "chats/trip", date(2026, 3, 14))
    assert memory.retrieve_memory("Mira", scope=scope).facts[0].valid_from == at
    assert "garage" in memory.get_context("kayak", scope=scope, format="text").text


def test_pages_are_iterators(memory, scope):
    saved = [memory.remember(f"Ferry {number} is late.", scope=scope).id for number in range(5)]
    assert [each.id for each in memory.iter_memories(scope=scope, limit=2)] == saved[::-1]
    pages = list(memory.pages(memory.whats_new, scope=scope, limit=2))
    assert [change.id for page in pages for change in page.changes] == saved and len(pages) == 3


def test_the_async_client_does_the_same(service, ada, scope):
    async def use():
        async with AsyncClient(service.address, key=ada.key) as memory:
            saved = await asyncio.gather(*(memory.remember(f"Ferry {number}.", scope=scope) for number in range(3)))
            listed = {each.id async for each in memory.iter_memories(scope=scope, limit=1)}
            assert listed == {each.id for each in saved}
            with pytest.raises(errors.NotFound):
                await memory.read_memory("unknown")

    asyncio.run(use())


def test_errors_are_typed(service, memory, scope):
    current = memory.save_note("plan.md", "Sail.", scope=scope)
    with pytest.raises(errors.Conflict) as refused:
        memory.save_note("plan.md", "Row.", scope=scope, if_current="none")
    conflict = pickle.loads(pickle.dumps(refused.value))
    assert (conflict.current_id, conflict.status, conflict.code) == (current.id, 409, "conflict")

    with pytest.raises(errors.InvalidArgument, match="top_k"):
        memory.search_memory("kayak", scope=scope, top_k=0)
    with pytest.raises(errors.NotFound) as missing:
        memory.retire_memory(ids=[current.id, "0"])
    assert (missing.value.field, missing.value.item, missing.value.hint) == ("ids", 1, None)
    with pytest.raises(errors.InvalidArgument, match="not JSON"):
        memory.remember(object(), scope=scope)
    with pytest.raises(errors.InvalidArgument, match="statement"):
        memory.remember("half an emoji \ud83d", scope=scope)
    with pytest.raises(errors.Forbidden):
        memory.remember("Sail.", scope="project:another")
    with pytest.raises(errors.TooLarge):
        memory.remember("a" * 9000, scope=scope)
    with pytest.raises(errors.Unauthenticated):
        Client(service.address, key="pgr_unknown").memory_status()


@pytest.mark.parametrize(("url", "key"), [("localhost:8000", "secret"), ("http://localhost", "secret\nkey")])
def test_a_bad_url_or_key_is_refused_without_quoting_the_key(url, key):
    with pytest.raises(ValueError, match=r"^(url|key) ") as refused:
        Client(url, key=key)
    assert "secret" not in str(refused.value)


def test_a_write_whose_replies_are_lost_lands_once(meddled, scope):
    memory, sent = meddled(lost, lambda _: httpx.Response(502, text="Bad gateway"))
    saved = memory.save_conversation("chat", [{"speaker": "Mira", "text": "Hello."}], scope=scope)
    assert len(sent) == 3 and sent[0] == sent[2]
    assert saved.added == len(memory.read_memory(saved.id).turns) == 1


def test_a_write_that_was_given_up_can_be_sent_again(meddled, scope):
    memory, _ = meddled(lost, lost, retries=1)
    turns = [{"speaker": "Mira", "text": "Hello."}]
    with pytest.raises(errors.Unreachable) as failed:
        memory.save_conversation("chat", turns, scope=scope)
    saved = memory.save_conversation("chat", turns, scope=scope, request_id=failed.value.request_id)
    assert len(memory.read_memory(saved.id).turns) == 1


def test_a_read_is_retried_and_a_write_that_takes_no_request_id_is_not(meddled, scope):
    memory, sent = meddled(lost, lost)
    with pytest.raises(errors.Unreachable):
        memory.prune_imported("notes", [], scope=scope)
    assert len(sent) == 1
    assert memory.list_memories(scope=scope).items == []


def test_a_long_retry_after_is_left_to_the_caller(meddled, scope):
    memory, sent = meddled(lambda _: httpx.Response(429, headers={"Retry-After": "3600"}))
    with pytest.raises(errors.RateLimited) as refused:
        memory.list_memories(scope=scope)
    assert (refused.value.retry_after, len(sent)) == (3600, 1)


def test_a_search_that_no_model_can_serve_raises(meddled, scope):
    refusal = {"ok": False, "error": "semantic-rebuilding", "hits": [], "message": "Wait."}
    memory, _ = meddled(lambda _: httpx.Response(200, json=refusal))
    with pytest.raises(errors.SemanticUnavailable, match="Wait"):
        memory.search_memory("kayak", scope=scope, format="text")


def test_a_later_service_may_add_keys_values_and_errors(meddled, scope):
    memory, _ = meddled(
        lambda response: httpx.Response(200, json=response.json() | {"action": "merge", "mood": "fine"}),
        lambda _: httpx.Response(402, json={"ok": False, "error": "unpaid", "message": "Pay."}),
    )
    saved = memory.remember("Sail.", scope=scope)
    assert (saved.action, saved.model_extra) == ("merge", {"mood": "fine"})
    with pytest.raises(errors.PgrecallError) as refused:
        memory.memory_status()
    assert (refused.value.code, refused.value.message) == ("unpaid", "Pay.")


@pytest.mark.parametrize("scope_of", [user_scope, scopes.user_scope])
def test_a_user_id_may_be_a_number_or_a_uuid(scope_of):
    assert (scope_of(42), scope_of(UUID(int=1))) == ("user:42", "user:00000000-0000-0000-0000-000000000001")
    for no_id in (None, True, 4.2, b"42"):
        with pytest.raises(TypeError, match="user's id"):
            scope_of(no_id)


def test_no_user_id_names_another_scope(service):
    mira = unique("auth0|")
    with Client(service.address, key=service.agent(writes=[f"user:{mira}*"]).key) as memory:
        memory.remember("Mira sails.", scope=user_scope(mira))
        for other in (f"{mira},user:{mira}", f"{mira}*", f"{mira}%"):
            assert memory.list_memories(scope=user_scope(other)).items == []
