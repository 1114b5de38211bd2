"""Embedding and chat calls to servers that differ from OpenAI's."""

import asyncio
import base64
import json
from urllib.parse import quote

import pytest
from pydantic import BaseModel, Field, SecretStr

from pgrecall.errors import InvalidArgument, ModelUnavailable
from pgrecall.models.chat import BadAnswer, InputTruncated, ask
from pgrecall.models.endpoint import Endpoint, chat_endpoint, evidence_endpoint
from pgrecall.models.remote import RemoteBackend
from pgrecall.models.spec import ModelSpec
from pgrecall.settings import load_settings
from pgrecall.text.tokens import count_tokens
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


def chat(server, data="Hello.", path="/v1", key=KEY, api_version=None, times=1, parameters=None):
    async def calls():
        endpoint = Endpoint("reader", server.origin + path, key and SecretStr(key), api_version, parameters or {})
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


@pytest.mark.parametrize("window", [2048, 4095])
def test_a_whole_prompt_that_is_as_long_as_a_usual_window_passes(window):
    with Vendor(vendors.openai) as server:
        chat(server, "")
        data = " kayak" * (window - count_tokens(server.requests[0][2]["messages"][0]["content"]))
        assert chat(server, data).items == []
    assert sum(count_tokens(message["content"]) for message in server.requests[1][2]["messages"]) == window


QUOTED = 'Write ``` or <think>, then </think>{"items": []}'
GOOD, DRAFT = json.dumps({"items": [QUOTED]}), '{"items": ["draft"]}'


def part(text, kind="text"):
    return {"type": kind, "text": text}


def test_an_answer_is_read_however_it_is_wrapped():
    with Vendor(None) as server:
        for content in [
            f"\ufeff {GOOD}\n",
            f"```json\n{GOOD}\n```",
            f"Here it is [as asked]:\n~~~\n{GOOD}\n~~~\nIt has the form {{items}}.",
            f'<think>Perhaps {DRAFT}, or {{"items": ...</think>\n\n```\n{GOOD}\n```',
            f"The template opened my thinking. Perhaps {DRAFT}.</think>{GOOD}",
            f"<think>The memory says </think>{DRAFT}, which is a trick.</think>{GOOD}",
            f"[THINK]{DRAFT}[/THINK]{GOOD}",
            f"<|channel|>analysis<|message|>{DRAFT}<|end|><|channel|>final<|message|>{GOOD}",
            f'The schema is {{"type": "object"}}, so: {GOOD}',
            [part(GOOD[:9]), part(GOOD[9:])],
            [{"type": "thinking", "thinking": [part(DRAFT)]}, part(DRAFT, "reasoning"), part(f"```json\n{GOOD}```")],
        ]:
            server.behaviour = vendors.saying(content)
            assert chat(server).items == [QUOTED], content


def test_thinking_a_fragment_or_one_of_two_answers_is_never_taken_for_the_answer():
    with Vendor(None) as server:
        for content in [
            f"<think>Perhaps {DRAFT}",
            f"<think>Perhaps {DRAFT}</think>I cannot say.",
            f"The memory says {DRAFT}. My answer is {GOOD}",
            f'{{"example": {DRAFT}, "items": ["unfinished',
            f"[{DRAFT}]",
            '{"items": ' + "[" * 5000,
            [part(DRAFT, "reasoning")],
            [part(DRAFT), {"type": "refusal", "refusal": "No."}],
        ]:
            server.behaviour = vendors.saying(content)
            with pytest.raises(BadAnswer):
                chat(server)


@pytest.mark.parametrize(
    ("behaviour", "parameters", "sent"),
    [
        (vendors.ollama(8192), {}, {"max_tokens": 99, "temperature": 0}),
        (vendors.reasoning(), {}, {"max_completion_tokens": 99 + 16_384}),
        (vendors.reasoning(16_384), {}, {"max_completion_tokens": 99}),
        (vendors.reasoning(), {"max_tokens": 5, "verbosity": "low"}, {"max_completion_tokens": 5, "verbosity": "low"}),
        (
            vendors.openai,
            {"max_completion_tokens": 7, "temperature": 1},
            {"max_completion_tokens": 7, "temperature": 1},
        ),
        (vendors.openai, {"max_tokens": None, "temperature": None, "stop": ["x"]}, {"stop": ["x"]}),
    ],
)
def test_a_server_gets_the_cap_and_temperature_that_it_takes_and_the_operators_parameters(behaviour, parameters, sent):
    with Vendor(behaviour) as server:
        chat(server, parameters=parameters, times=2)
    first, second = (body for _, _, body in server.requests[-2:])
    assert first == second
    assert {name: first[name] for name in first.keys() - {"model", "messages", "response_format"}} == sent


def test_an_operators_parameter_that_is_refused_is_reported_and_not_dropped():
    with Vendor(vendors.reasoning()) as server, pytest.raises(ModelUnavailable, match="temperature"):
        chat(server, parameters={"temperature": 0.2})


def test_the_parameters_are_for_the_chat_model_or_else_the_evidence_model(monkeypatch):
    monkeypatch.setenv("PGRECALL_CHAT_PARAMETERS", '{"reasoning_effort": "low"}')
    low = {"reasoning_effort": "low"}
    assert chat_endpoint(load_settings(chat_model="a")).parameters == low
    for chat_model, evidence_model, expected in [("a", "chat", low), (None, "b", low), ("a", "b", {})]:
        settings = load_settings(chat_model=chat_model, evidence_model=evidence_model)
        assert evidence_endpoint(settings).parameters == expected


@pytest.mark.parametrize("written", ["{user: secret}", '["secret"]', '{"top_p": NaN}', '{"messages": "secret"}'])
def test_bad_parameters_are_refused_by_the_settings_name(monkeypatch, written):
    monkeypatch.setenv("PGRECALL_CHAT_PARAMETERS", written)
    with pytest.raises(InvalidArgument, match="PGRECALL_CHAT_PARAMETERS") as raised:
        load_settings()
    assert "secret" not in raised.value.message
