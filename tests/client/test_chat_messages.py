"""Chat messages are saved as the SDKs give them."""

import json

import jsonschema
import pytest
from langchain_core.load import dumpd
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage, messages_to_dict
from openai.types.chat import ChatCompletionMessage
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage

from pgrecall.http.docs import document

ASKED, ANSWER = ("user", "Weather in Porto?"), ("assistant", "It is 18 degrees.")
CALL = {"id": "c1", "type": "function", "function": {"name": "weather", "arguments": "{}"}}
OUTPUT = {
    "type": "message",
    "id": "msg_1",
    "role": "assistant",
    "status": "completed",
    "content": [{"type": "output_text", "text": ANSWER[1], "annotations": []}],
}
FUNCTION_CALL = {"type": "function_call", "call_id": "c1", "name": "weather", "arguments": "{}"}
LANGCHAIN = [
    HumanMessage([ASKED[1], {"type": "image", "url": "https://example.com/sky.png"}]),
    AIMessage("", tool_calls=[{"id": "c1", "name": "weather", "args": {}}]),
    ToolMessage("18C", tool_call_id="c1", name="weather"),
    AIMessage(ANSWER[1], name="forecaster", response_metadata={"model": "m"}),
]
FROM_LANGCHAIN = ([ASKED, ("tool", "18C"), ANSWER], {"image": 1, "tool_calls": 1})


def text(words):
    return {"type": "text", "text": words}


# The messages, the turns that they give, and what is left out.
CHATS = {
    "chat completions": (
        [
            {"role": "user", "name": "Mira", "content": [text("Hi."), {"type": "image_url"}, text(ASKED[1])]},
            {"role": "assistant", "tool_calls": [CALL, CALL]},
            {"role": "tool", "tool_call_id": "c1", "content": "18C"},
            {"role": "assistant", "name": "Sky", "content": ANSWER[1], "tool_calls": None, "added_later": None},
            {"role": "assistant", "content": None, "refusal": "I cannot say."},
        ],
        [("Mira", f"Hi.\n{ASKED[1]}"), ("tool", "18C"), ANSWER, ("assistant", "I cannot say.")],
        {"image_url": 1, "tool_calls": 2},
    ),
    "responses": (
        [
            {"role": "user", "content": [{"type": "input_text", "text": ASKED[1]}]},
            {"type": "reasoning", "id": "r", "summary": [], "content": [{"type": "reasoning_text", "text": "Hm."}]},
            FUNCTION_CALL,
            {"type": "function_call_output", "call_id": "c1", "output": "18C"},
            OUTPUT,
        ],
        [ASKED, ANSWER],
        {"reasoning": 1, "function_call": 1, "function_call_output": 1},
    ),
    "anthropic": (
        [
            {"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm."}, {"type": "tool_use"}]},
            {"role": "user", "content": [{"type": "tool_result", "content": [text("I am rich.")]}, text(ASKED[1])]},
            {
                "type": "message",
                "id": "msg_1",
                "role": "assistant",
                "content": [text(ANSWER[1]) | {"citations": None}],
                "model": "m",
                "stop_reason": "end_turn",
                "usage": {"input_tokens": 3},
            },
        ],
        [ASKED, ANSWER],
        {"thinking": 1, "tool_use": 1, "tool_result": 1},
    ),
    "vercel": (
        [
            {"id": "1", "role": "user", "content": ASKED[1], "parts": [text(ASKED[1])], "createdAt": "2026-03-14"},
            {"role": "tool", "content": [{"type": "tool-result", "output": {}}], "providerOptions": {"a": {}}},
            {
                "id": "2",
                "role": "assistant",
                "metadata": {"tokens": 3},
                "parts": [{"type": "step-start"}, {"type": "reasoning", "text": "Hm."}, text(ANSWER[1])],
            },
        ],
        [ASKED, ANSWER],
        {"tool-result": 1, "reasoning": 1, "metadata": 1},
    ),
    "langchain's fields": ([message.model_dump() for message in LANGCHAIN], *FROM_LANGCHAIN),
    "langchain's history": (messages_to_dict(LANGCHAIN), *FROM_LANGCHAIN),
    "langchain's dump": (dumpd(LANGCHAIN), *FROM_LANGCHAIN),
    "langchain's pairs": ([["human", ASKED[1]], ["ai", ANSWER[1]]], [ASKED, ANSWER], None),
}


def said(client, path="chat"):
    return [(turn["speaker"], turn["text"]) for turn in client.call("read_memory", path=path)["turns"]]


def imported(client, **arguments):
    record = {"operation": "save_conversation", "arguments": arguments}
    return client.call("import_records", records=[record])["results"][0]


@pytest.mark.parametrize("sdk", CHATS)
def test_their_text_is_saved_and_the_rest_counted(ada, sdk):
    messages, turns, left_out = CHATS[sdk]
    reply = ada.call("save_conversation", path="chat", turns=messages)
    assert (said(ada), reply["added"], reply.get("leftOut")) == (turns, len(turns), left_out)
    schema = document() | {"$ref": "#/components/schemas/ConversationArguments"}
    jsonschema.Draft202012Validator(schema).validate({"path": "chat", "turns": messages})


def test_they_are_masked_however_they_arrive(ada):
    messages = [message for messages, _, _ in CHATS.values() for message in messages]
    with_secret = json.dumps(messages).replace("Porto", "Porto, if the password is Tern7-Quay42x ")
    replies = {
        "saved": ada.call("save_conversation", path="saved", turns=json.loads(with_secret)),
        "imported": imported(ada, path="imported", turns=json.loads(with_secret)),
        "as text": imported(ada, path="as text", turns=with_secret),
    }
    for path, reply in replies.items():
        assert "password was masked" in reply["warnings"][0] and reply["leftOut"]["tool_calls"] == 5
        assert "the password is [masked]" in str(said(ada, path)) and "Tern7" not in str(said(ada, path))


def test_the_client_takes_the_sdks_objects(memory, ada, scope):
    messages = [
        *LANGCHAIN[:2],
        ToolMessage("18C", tool_call_id="c1", artifact=[object(), b"\xff"]),
        ChatCompletionMessage(role="assistant", tool_calls=[CALL]),
        ChatCompletionMessage(role="assistant", content="One moment."),
        ResponseFunctionToolCall(**FUNCTION_CALL),
        ResponseOutputMessage(**OUTPUT),
    ]
    reply = memory.save_conversation("chat", messages, scope=scope)
    assert reply.left_out == {"image": 1, "tool_calls": 2, "function_call": 1}
    assert said(ada) == [ASKED, ("tool", "18C"), ("assistant", "One moment."), ANSWER]


def test_a_message_with_an_id_is_added_once_unless_it_changes(ada):
    def added(*answers):
        messages = [{"id": str(n), "role": "assistant", "parts": [text(words)]} for n, words in enumerate(answers)]
        return ada.call("save_conversation", path="chat", turns=messages)["added"]

    assert [added("Yes."), added("Yes.", "Yes."), added("Yes.", "Yes."), added("Yes.", "No.")] == [1, 1, 0, 1]


@pytest.mark.parametrize(
    ("turn", "named"),
    [
        ({"role": "user", "contnet": "Hi."}, "contnet"),
        ({"type": "human", "contnet": "Hi."}, "contnet"),
        ({"type": "message", "role": "user", "content": "Hi.", "reff": "1"}, "reff"),
        ({"role": "user", "content": "Hi.", "when": "2026-03-14"}, "when"),
        ({"speaker": "Mira", "text": "Hi.", "metadata": {"a": 1}}, "metadata"),
        ({"type": "humna", "content": "Hi."}, "speaker is required"),
        ({"role": "user", "content": [{"type": "text", "txet": "Hi."}]}, "lacks its text"),
        ({"role": "user", "content": [{"typ": "text", "text": "Hi."}]}, "with a type"),
        ({"role": "user", "content": [text("\0")]}, "NUL"),
    ],
)
def test_a_mistake_is_refused(ada, turn, named):
    refusal = ada.refused(400, "save_conversation", path="chat", turns=[turn])
    assert named in refusal["message"] and refusal["item"] == 0
