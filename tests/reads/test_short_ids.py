"""The first eight characters of an id stand for it."""

from tests.support.deployment import unique


def test_every_operation_takes_the_beginning_of_an_id(ada):
    old, other = ada.entry("The kayak is in the shed.")["id"], ada.entry("Lunch is at noon.")["id"]
    assert ada.call("read_memory", id=old[:8])["id"] == old
    item = {"statement": "The kayak is in the garage.", "replaces": [old[:8]], "if_current": old[:12]}
    (new,) = ada.call("remember_many", items=[item])["results"]
    assert new["closedId"] == old
    assert ada.call("relate_memories", id=new["id"][:8], others=[other[:8]], relation="coexists")["others"] == [other]
    ada.call("retire_memory", ids=[other[:8]])
    assert not ada.word_hits("lunch")


def test_a_beginning_is_looked_for_only_where_the_caller_may_read(ada, service):
    stranger = service.agent(unique("project:"))
    ours, twin = ada.entry("The kayak is red.")["id"], ada.entry("Lunch is at noon.")["id"]
    theirs = stranger.entry("The raft is grey.")["id"]
    assert stranger.refused(404, "read_memory", id=ours[:8]) == stranger.refused(404, "read_memory", id="0" * 20)

    rename = "UPDATE memory_private.memories SET public_id = %s WHERE public_id = %s"
    service.deployment.sql(rename, [ours[:8] + "0" * 12, theirs])
    assert ada.call("read_memory", id=ours[:8])["id"] == ours

    service.deployment.sql(rename, [ours[:8] + "1" * 12, twin])
    message = ada.refused(400, "retire_memory", id=ours[:8])["message"]
    assert (ours in message, "1" * 12 in message, "0" * 12 in message) == (True, True, False)
