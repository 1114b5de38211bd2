"""Users' memory never goes where others read it, unasked."""

import pytest

from tests.support.reports import counts


def files(users):
    message = {"sender": "human", "text": "Likes tea"}
    return {
        "mem0.jsonl": [{"id": user, "memory": "Likes tea", "userId": user} for user in users],
        "turns.jsonl": [{"speaker": "User", "text": "Likes tea", "user_id": user} for user in users],
        "entries.csv": "statement,User ID\n" + "".join(f"Likes tea,{user}\n" for user in users),
        "facts.jsonl": [{"subject": "I", "predicate": "likes", "object": "tea", "user_id": user} for user in users],
        "claude.jsonl": [{"uuid": user, "account": {"uuid": user}, "chat_messages": [message]} for user in users],
    }


@pytest.mark.parametrize("name", files([]))
def test_several_users_go_apart_or_are_refused(pgrecall, service, scope, write, monkeypatch, tmp_path, name):
    monkeypatch.chdir(tmp_path)
    users = [f"mira-{scope}", f"sam-{scope}"]
    app = service.agent(scope, writes=["user:*", "global"])
    command = ("import", write(name, files(users)[name]), "--url", service.address, "--key", app.key)
    for flags in ((), ("--scope", "global"), ("--scope", f"user:{users[0]}")):
        assert "--per-user" in pgrecall(*command, *flags, succeeds=False)["skips"][0]["reason"]
    assert counts(pgrecall(*command, "--per-user")) == {"added": 2}
    assert counts(pgrecall(*command, "--per-user")) == {"unchanged": 2}
    assert [len(app.word_hits("tea", scope=f"user:{user}")) for user in users] == [1, 1]


def test_one_user_needs_a_scope_too(pgrecall, service, ada, write, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    file = write("mem0.jsonl", files(["mira"])["mem0.jsonl"])
    report = pgrecall("import", file, "--url", service.address, "--key", ada.key, succeeds=False)
    assert "--per-user" in report["skips"][0]["reason"]
