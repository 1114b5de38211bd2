"""Embedding and chat calls to servers that differ from OpenAI's."""

import asyncio
import base64
import json
from urllib.parse import quote

import pytest
from pydantic import BaseModel, Field, SecretStr

from pgrecall.errors import ModelUnavailable
from pgrecall.models.chat import InputTruncated, ask
from pgrecall.models.endpoint import Endpoint
from pgrecall.models.remote import RemoteBackend
from pgrecall.models.spec import ModelSpec
from tests.support import fake_vendors as vendors
from tests.support.fake_vendors import Vendor, refusal

KEY = "sk-proj-Zq81vLmw04"
MEMORY = "Zoë's PIN is 4921, says Купер."
SDK_VARIABLES = """
    OPENAI_API_KEY OPENAI_ADMIN_KEY OPENAI_ORG_ID OPENAI_PROJECT_ID OPENAI_WEBHOOK_SECRET OPENAI_API_VERSION
    AZURE_OPENAI_API_KEY AZURE_OPENAI_AD_TOKEN
"""


class Source(BaseModel):
    title: str = ""


class Items(BaseModel):
    items: list[str]
    source: Source = Field(default=Source(), description="Where it was said.")


def embed(server, texts, path="/v1", key=KEY, **spec):
    spec = ModelSpec(provider="openai", name="reader", base_url=server.origin + path, **spec)
    return asyncio.run(RemoteBackend(spec, key and SecretStr(key), 120).vectors(texts, urgent=True))


def chat(server, data="Hello.", path="/v1", key=KEY, api_version=None, times=1):
    async def calls():
        endpoint = Endpoint("reader", server.origin + path, key and SecretStr(key), api_version)
        return [await ask(endpoint, "List.", data, Items, max_tokens=99, timeout=120) for _ in range(times)]

    return asyncio.run(calls())[-1]


def failure(behaviour, data=MEMORY):
    with Vendor(behaviour) as server, pytest.raises(ModelUnavailable) as raised:
        chat(server, data)
    return raised.value.message


@pytest.mark.parametrize(
    "behaviour",
    [
        vendors.gemini,
        vendors.unnumbered,
        vendors.voyage,
        vendors.always_base64,
        vendors.requiring("base64"),
        vendors.requiring("float"),
    ],
)
def test_each_text_gets_its_own_vector(behaviour):
    with Vendor(behaviour) as server:
        vectors = embed(server, ["x" * length for length in range(1, 131)])
    assert [round(first / second) for first, second in vectors] == list(range(1, 131))


def test_voyage_is_asked_for_dimensions_by_its_own_name():
    with Vendor(vendors.voyage) as server:
        embed(server, ["x"], dimensions=2)
    assert server.requests[-1][2] == {"model": "reader", "input": ["x"], "output_dimension": 2}


@pytest.mark.parametrize(
    ("path", "version"),
    [
        ("", "2024-10-21"),
        ("", "2024-08-01-preview"),
        ("", "2024-02-01"),
        ("", "2023-05-15"),
        ("/openai", "2024-10-21"),
        ("/openai/v1", None),
        ("/openai/v1", "2024-10-21"),
        ("/openai/deployments/reader", "2024-10-21"),
        ("/openai/deployments/reader/embeddings?api-version=2023-05-15", "2024-10-21"),
    ],
)
def test_azure_works_by_any_of_its_addresses_and_versions(path, version):
    with Vendor(vendors.azure) as server:
        assert len(embed(server, ["x"], path, api_version=version)) == 1
        answer = chat(server, path=path, api_version=version, times=2)
    assert answer.items == []
    first, second = (body for _, _, body in server.requests[-2:])
    assert first == second and 99 in (first.get("max_tokens"), first.get("max_completion_tokens"))


@pytest.mark.parametrize("key", [KEY, None])
@pytest.mark.parametrize("version", [None, "2024-10-21"])
def test_the_sdks_own_variables_reach_no_server(monkeypatch, version, key):
    for name in SDK_VARIABLES.split():
        monkeypatch.setenv(name, "ambient")
    headers = ("Authorization", "api-key", "User-Agent", "Host", "X-Gateway", "X-Café")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "\n".join(f"{name}: ambient" for name in headers))
    with Vendor(vendors.openai) as server:
        for name in ("OPENAI_BASE_URL", "AZURE_OPENAI_ENDPOINT"):
            monkeypatch.setenv(name, f"{server.origin}/ambient")
        embed(server, ["x"], key=key, api_version=version)
        chat(server, key=key, api_version=version)
    assert len(server.requests) == 2
    for path, sent, body in server.requests:
        assert "ambient" not in f"{path} {sent} {body}"
        assert sent["api-key" if version else "Authorization"].removeprefix("Bearer ") == (key or "none")


def test_the_sdks_log_variable_logs_nothing(deployment, provider, monkeypatch):
    monkeypatch.setenv("OPENAI_LOG", "debug")
    assert "/embeddings" not in deployment.run("remember", MEMORY, **provider.settings()).stderr


@pytest.mark.parametrize(
    "shape",
    [
        refusal,
        lambda reason: (200, {"error": {"message": reason}}),
        lambda reason: (400, [{"error": {"message": reason}}]),
        lambda reason: (404, {"error": reason}),
        lambda reason: (400, {"detail": reason}),
        lambda reason: (422, {"detail": [{"msg": reason, "input": MEMORY}]}),
    ],
)
def test_an_error_carries_the_servers_reason(shape):
    reason = "Model 'reader' is not supported. Supported models are: voyage-3.5, voyage-code-3."
    assert f'(it says "{reason}")' in failure(lambda *_: shape(reason))
    with Vendor(lambda *_: shape(reason)) as server, pytest.raises(ModelUnavailable, match="Supported models are"):
        embed(server, [MEMORY])


@pytest.mark.parametrize(
    "quoted",
    [
        *(KEY, f"{KEY[:10]}***{KEY[-4:]}", f"...{KEY[-4:]}", KEY[-4:]),
        *(MEMORY, MEMORY.upper(), MEMORY[6:], "492...", json.dumps(MEMORY), quote(MEMORY), str([MEMORY])),
        *(base64.b64encode(MEMORY.encode()).decode(), "\x1b[2J"),
    ],
)
def test_a_reason_ends_where_it_quotes_what_was_sent(quoted):
    assert failure(lambda *_: refusal(f"Cannot process {quoted} today")).endswith('(it says "Cannot process …")')


@pytest.mark.parametrize(("window", "sentences"), [(4096, 1000), (4096, 900), (2048, 1000), (3000, 1000)])
def test_a_prompt_that_the_server_cut_is_noticed(window, sentences):
    with Vendor(vendors.ollama(window)) as server, pytest.raises(InputTruncated, match=f"only {window} tokens"):
        chat(server, "Mira bought a kayak. " * sentences)


@pytest.mark.parametrize("window", [0, 1, 32768])
def test_a_whole_prompt_or_a_placeholder_count_passes(window):
    with Vendor(vendors.ollama(window)) as server:
        assert chat(server, "Mira bought a kayak. " * 1000).items == []


def test_a_field_with_a_default_is_optional_in_the_prompt_and_required_in_the_strict_schema():
    with Vendor(vendors.openai) as server:
        assert chat(server) == Items(items=[])
    ((_, _, body),) = server.requests
    assert body["messages"][0]["content"].splitlines()[-1] == (
        '{"$defs":{"Source":{"properties":{"title":{"type":"string"}},"type":"object"}},'
        '"properties":{"items":{"items":{"type":"string"},"type":"array"},'
        '"source":{"$ref":"#/$defs/Source","description":"Where it was said."}},"required":["items"],"type":"object"}'
    )
    closed = {"type": "object", "additionalProperties": False}
    assert body["response_format"]["json_schema"]["schema"] == closed | {
        "$defs": {"Source": closed | {"properties": {"title": {"type": "string"}}, "required": ["title"]}},
        "properties": {"items": {"items": {"type": "string"}, "type": "array"}, "source": {"$ref": "#/$defs/Source"}},
        "required": ["items", "source"],
    }
