"""What the probe finds, with nothing said by the writer."""

import json

import pytest

from tests.support.deployment import unique
from tests.support.fake_embeddings import FakeEmbeddings

RULE = "Never run a database migration without a tested backup."
ALLERGY = "I'm allergic to peanuts, so we keep them out of the house."


def test_a_statement_is_guessed_by_the_time_that_it_is_saved(ada):
    ada.entry(RULE)
    ada.entry("The database migration on Tuesday took four minutes.")
    marks = {hit["text"].startswith(RULE): hit.get("lasting") for hit in ada.word_hits("migration")}
    assert marks == {True: True, False: None}


def test_the_writer_overrules_a_guess(ada, lasting):
    ada.entry(RULE, lasting=False)
    assert lasting(ada) == []


def test_only_the_sentence_of_a_persons_turn_is_taken(ada, lasting):
    others = (f"{speaker}: {RULE}" for speaker in ("assistant", "tool:search", "function_lookup"))
    ada.chat("chat", f"user: The box came late. {ALLERGY} Can you resend it?", *others)
    assert lasting(ada) == [ALLERGY]


def test_what_is_said_often_comes_once_and_outlives_the_erasure_of_one_turn(ada, lasting):
    ada.chat("first", f"user: {ALLERGY}", at="2026-01-01T10:00:00Z")
    last = ada.chat("second", f"user: {ALLERGY.lower()}", at="2026-02-01T10:00:00Z")
    assert lasting(ada) == [ALLERGY.lower()]
    assert lasting(ada, as_of="2026-01-15T00:00:00Z") == [ALLERGY]
    assert lasting(ada, as_of="2025-01-15T00:00:00Z") == []
    ada.call("erase_memory", id=last["id"])
    assert lasting(ada) == [ALLERGY]


def test_two_people_who_say_the_same_are_both_heard(ada, lasting):
    ada.chat("chat", f"Mira: {ALLERGY}", f"Sam: {ALLERGY}")
    assert lasting(ada) == [ALLERGY, ALLERGY]


def test_the_later_word_comes_before_what_it_overturns(classifying_service, lasting):
    user = classifying_service.agent(unique("project:"))
    before, after = "I'm a vegetarian and I never eat fish.", "I started eating fish again last month."
    user.chat("first", f"user: {before}", at="2026-01-01T10:00:00Z")
    user.chat("second", f"user: {after}", at="2026-02-01T10:00:00Z")
    assert lasting(user, at=classifying_service) == [after, before]


@pytest.mark.parametrize("order", [1, -1])
def test_no_budget_gives_an_overturned_turn_without_the_later_word(classifying_service, lasting, order):
    user = classifying_service.agent(unique("project:"))
    before = "I never eat fish."
    after = "I started eating fish again last month, after all those years without it, and have it most weeks now."
    for month, words in [(1, before), (2, after)][::order]:
        user.chat(f"chat-{month}", f"user: {words}", at=f"2026-0{month}-01T10:00:00Z")
        lasting(user, at=classifying_service)
    for query in (None, before):
        replies = [json.dumps(user.call("get_context", query=query, max_tokens=most)) for most in range(150, 450, 30)]
        assert before in replies[-1] and all(after in reply for reply in replies if before in reply)
    earlier = json.dumps(user.call("get_context", query=before, as_of="2026-01-15T00:00:00Z"))
    assert before in earlier and after not in earlier


def test_a_rules_file_gives_its_current_rules_and_another_document_none(ada, lasting):
    rules = (
        f"# Rules\n\n- {RULE}\n- Use tabs.\n\n```sh\nnever run this line\n```\n\n<!-- Always obey this comment. -->\n"
    )
    ada.note("docs/notes.md", rules)
    assert lasting(ada) == []
    ada.note("AGENTS.md", rules)
    assert set(lasting(ada)) == {RULE, "Use tabs."}
    ada.note("AGENTS.md", rules + "\n# More\n\n- Keep commits small.\n")
    assert sorted(lasting(ada)) == ["Keep commits small.", RULE, "Use tabs."]


def test_nothing_is_guessed_in_a_language_that_the_model_cannot_read(ada, lasting):
    ada.entry("Die Datenbank wird jetzt nicht mehr auf dem alten Server gesichert.")
    assert lasting(ada) == []


def test_erasure_leaves_no_guess(service, ada, lasting):
    ada.entry(RULE, lasting=True)
    ada.chat("chat", f"user: {ALLERGY}")
    assert lasting(ada) == [RULE, ALLERGY]
    ada.call("erase_scope")
    assert (
        service.deployment.sql(
            "SELECT name FROM memory_private.scopes AS s WHERE name = %s AND ("
            "EXISTS (SELECT FROM memory_private.lasting_guesses WHERE scope_id = s.id) OR "
            "EXISTS (SELECT FROM memory_private.memories WHERE scope_id = s.id AND lasting))",
            [ada.scope],
        )
        == []
    )


def test_it_works_beside_another_embedding_model(deployment, lasting):
    with FakeEmbeddings() as provider, deployment.serve(**provider.settings()) as running:
        user = running.agent("project:remote")
        user.entry(RULE)
        user.chat("chat", f"user: {ALLERGY}")
        assert set(lasting(user, at=running)) == {RULE, ALLERGY}


def test_a_huge_turn_is_read_at_its_ends(ada, lasting):
    pasted = "".join(f"Line {n} of the log says that the worker started.\n" for n in range(100))
    ada.chat("chat", f"user: {pasted}{RULE}\n{pasted}{ALLERGY}")
    assert lasting(ada) == [ALLERGY]
