"""What the scripted model answers, and what came of it."""

import json

from tests.support.client import ids, texts
from tests.support.fake_chat import completion

DISTILLER = "pgrecall-distiller"


def item(*turns, statement="Mira has a kayak.", fact=None, **more):
    return {"turns": turns, "statement": statement, "fact": fact, **more}


def saying(*items):
    return completion(json.dumps({"items": items}))


def noting_each_turn(request):
    return saying(*(item(turn["turn"], statement=f"Noted: {turn['text'][:99]}") for turn in request.data["turns"][:20]))


def results(agent):
    listed = agent.call("list_memories", kind=["fact", "entry"], include_history=True, limit=200)["items"]
    return [memory for memory in reversed(listed) if memory["source"] == DISTILLER]


def turn_ids(agent, conversation):
    return ids(agent.call("read_memory", id=conversation["id"])["turns"])


def sent(chat):
    return [texts(request.data["turns"]) for request in chat.requests]


def queue(agent):
    state = agent.call("memory_status")["distiller"]
    return state["pending"], state["givenUp"]


def let_time_pass(service):
    service.deployment.sql(
        """UPDATE memory_private.jobs SET due_at = due_at - interval '2 days' WHERE kind = 'distil';
        UPDATE memory_private.chat_workers SET paused_until = '-infinity';
        DELETE FROM memory_private.model_calls"""
    )


def meanwhile(chat, action):
    """During the first call."""

    def answer(request):
        chat.answer = noting_each_turn
        action()
        return noting_each_turn(request)

    chat.answer = answer
