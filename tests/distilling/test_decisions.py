"""What one call is shown, and what its answer may do."""

from datetime import UTC, datetime, timedelta

import pytest

from pgrecall.text.tokens import count_tokens
from tests.distilling.scripts import item, meanwhile, queue, results, saying, sent, turn_ids
from tests.support.client import ids, texts

MARCH, APRIL, MAY = (f"2026-0{month}-01T10:00:00Z" for month in (3, 4, 5))


def fact(predicate, value, subject="user"):
    return {"subject": subject, "predicate": predicate, "object": value}


def days_on(days):
    return str(datetime.now(UTC).date() + timedelta(days=days))


def current(agent, **filters):
    listed = agent.call("list_memories", kind=["fact", "entry"], **filters)["items"]
    return sorted(memory.get("object") or memory["text"] for memory in listed)


@pytest.fixture
def user(service, ada):
    user = service.agent(f"user:{ada.name}%2C1", writes=["user:*"], erase=True)
    user.call("configure_scope", distil=True)
    return user


@pytest.fixture
def hear(user, chat, distil):
    """The user says something, and the model answers with these items."""

    def hear(at, *items, lines=("user: Here is my news.",), path="chat"):
        chat.answer = saying(*items)
        saved = user.chat(path, *lines, at=at)
        distil()
        return saved

    return hear


def test_a_call_has_the_user_the_instructions_what_is_known_the_dates_and_the_earlier_turns(ada, user, chat, hear):
    user.call("configure_scope", instructions="Keep plans.")
    user.fact("Priya Nair", "plan", "basic", at="2026-01-05")
    hear(MARCH, lines=["user: Which plans are there?", "assistant: Plus, or Pro?"])
    saved = hear(APRIL, item(-1, 1, statement="Priya chose Pro."), lines=["user: The second one."])
    assert chat.requests[-1].data == {
        "user": {"id": f"{ada.name},1"},
        "instructions": "Keep plans.",
        "known": [{"n": 1, "date": "2026-01-05", "subject": "Priya Nair", "predicate": "plan", "object": "basic"}],
        "earlier": [
            {"turn": -2, "date": "2026-03-01 Sun", "speaker": "user", "text": "Which plans are there?"},
            {"turn": -1, "date": "2026-03-01 Sun", "speaker": "assistant", "text": "Plus, or Pro?"},
        ],
        "turns": [{"turn": 1, "date": "2026-04-01 Wed", "speaker": "user", "text": "The second one."}],
    }
    assert user.call("read_memory", id=results(user)[0]["id"])["distilledFrom"] == turn_ids(user, saved)[1:]


def test_a_large_scope_shows_what_is_related(user, chat, hear):
    user.entry("Her son is allergic to sesame.", at="2026-01-01")
    user.call("remember_many", items=[{"statement": f"Parcel {n} was delivered.", "at": MARCH} for n in range(40)])
    hear(APRIL, lines=["user: The doctor says that my boy has outgrown his allergy."])
    known = texts(chat.requests[0].data["known"])
    assert len(known) == 30 and "Her son is allergic to sesame." in known


def test_one_person_is_one_subject(user, hear):
    hear(MARCH, item(1, fact=fact("lives_in", "Leeds", "the customer")))
    hear(APRIL, item(1, fact=fact("name", "Priya Nair")), item(1, fact=fact("lives_in", "York", "Priya Nair")))
    hear(MAY, item(1, fact=fact("lives_in", "Bath", "Priya")), item(1, fact=fact("lives_in", "Hull", "Sam")))
    assert current(user) == ["Bath", "Hull", "Priya Nair"]


def test_it_replaces_repeats_dates_and_calls_lasting_with_no_judge(service, user, hear):
    user.call("configure_scope", judge=True)
    hear(MARCH, item(1, statement="Cooks for 3."), item(1, fact=fact("lives_in", "Leeds")), item(1, statement="Tea."))
    hear(
        MAY,
        item(1, action="replace", known=[1], statement="Cooks for 5.", lasting=True),
        item(1, action="replace", known=[2], fact=fact("lives_in", "York"), since="2026-04-10"),
        item(1, action="repeat", known=[3], statement="Likes tea."),
    )
    assert current(user) == ["Cooks for 5.", "Tea.", "York"]
    assert current(user, as_of="2026-04-09") == ["Cooks for 3.", "Leeds", "Tea."]
    assert "York" in current(user, as_of="2026-04-11")
    assert user.word_hits("cooks")[0]["lasting"]
    assert user.call("memory_status").get("judge", {"pending": 0})["pending"] == 0


def test_a_date_cannot_leave_the_old_value_current_and_an_old_chat_outdates_nothing(user, hear):
    hear(APRIL, item(1, fact=fact("lives_in", "Leeds")), item(1, statement="Cooks for 5."))
    hear(MAY, item(1, action="replace", known=[1], fact=fact("lives_in", "York"), since="2026-01-01"))
    old = [item(1, action="replace", known=[1], statement="Cooked for 3."), item(1, fact=fact("lives_in", "Hull"))]
    hear(MARCH, *old, path="old")
    assert current(user) == ["Cooked for 3.", "Cooks for 5.", "York"]


def test_what_is_temporary_expires_and_leaves_the_permanent_value(user, hear):
    hear(MARCH, item(1, fact=fact("address", "Leeds")))
    away = item(1, action="replace", known=[1], statement="In Rome.", fact=fact("address", "Rome"), until="2026-04-21")
    hear(APRIL, away)
    assert current(user, as_of="2026-04-21") == ["In Rome.", "Leeds"]
    assert current(user, as_of="2026-04-22") == ["Leeds"]


def test_a_last_day_that_has_ended_only_in_utc_is_not_the_past(user, hear):
    hear(MARCH, item(1, fact=fact("address", "Leeds")))
    away = item(1, action="replace", known=[1], statement="In Reno.", fact=fact("address", "Reno"), until="2026-04-03")
    hear("2026-04-03T17:00:00-08:00", away)
    assert current(user, as_of="2026-04-03T23:00:00-08:00") == ["In Reno.", "Leeds"]
    assert current(user) == ["Leeds"]


def test_a_change_that_is_yet_to_come_is_told_of_meanwhile(user, hear):
    hear(MARCH, item(1, fact=fact("lives_in", "Leeds")))
    move = item(1, statement="Is moving to York.", fact=fact("lives_in", "York"), since=days_on(30))
    hear(datetime.now(UTC).isoformat(), move)
    assert sorted(texts(user.word_hits("York Leeds"))) == ["Is moving to York.", "user — lives_in: Leeds"]
    assert current(user, as_of=days_on(31)) == ["York"]


@pytest.mark.parametrize(("since", "then"), [(None, ["Leeds", "The move has changed."]), (60, ["York"])])
def test_a_change_that_is_called_off_or_put_off_does_not_come_on_its_day(user, hear, since, then):
    now = datetime.now(UTC).isoformat()
    hear(MARCH, item(1, fact=fact("lives_in", "Leeds")))
    hear(now, item(1, action="replace", known=[1], fact=fact("lives_in", "York"), since=days_on(30)))
    later = {"fact": fact("lives_in", "York"), "since": days_on(since)} if since else {"until": "unknown"}
    hear(now, item(1, action="replace", known=[2], statement="The move has changed.", **later), path="later")
    assert current(user, as_of=days_on(1)) == current(user, as_of=days_on(31)) == ["Leeds", "The move has changed."]
    assert current(user, as_of=days_on(61)) == then


def test_a_value_that_is_confirmed_still_replaces_what_else_it_outdates(user, hear):
    hear(MARCH, item(1, fact=fact("lives_in", "Leeds")), item(1, statement="Stays in a hotel."))
    hear(APRIL, item(1, action="replace", known=[1, 2], statement="Is home again.", fact=fact("lives_in", "Leeds")))
    assert current(user) == ["Is home again.", "Leeds"]


@pytest.mark.parametrize("dated", ["since", "until"])
def test_a_date_does_not_get_a_claim_past_a_pin(user, hear, dated):
    user.fact("Priya", "plan", "free", pinned=True, at=MARCH)
    user.entry("Never give refunds.", pinned=True, at=MAY)
    claims = [{"known": [1], "fact": fact("plan", "pro")}, {"known": [2], "statement": "Give refunds."}]
    hear(APRIL, *(item(1, action="replace", **claim, **{dated: days_on(30)}) for claim in claims))
    assert current(user) == current(user, as_of=days_on(31)) == ["Never give refunds.", "free"]
    assert [review["proposed"] for review in user.call("list_reviews")["items"]] == [True, True]


def test_a_pin_gets_a_proposal_and_another_writers_word_a_conflict_or_a_pair(user, hear):
    user.fact("Priya", "refund", "none", pinned=True, at=MARCH)
    user.fact("Priya", "plan", "basic", at=MARCH)
    user.entry("Pays by invoice.", at=MARCH)
    hear(
        APRIL,
        item(1, action="replace", known=[1], fact=fact("refund", "full")),
        item(1, action="replace", known=[2], fact=fact("plan", "pro")),
        item(1, action="replace", known=[3], statement="Pays by card."),
    )
    assert current(user) == ["Pays by card.", "Pays by invoice.", "none", "pro"]
    reviews = [
        (each["type"], each.get("proposed"), each["older"]["text"]) for each in user.call("list_reviews")["items"]
    ]
    assert reviews[:3] == [
        ("conflict", True, "Priya — refund: none"),
        ("conflict", None, "Priya — plan: basic"),
        ("similar", None, "Pays by invoice."),
    ]


def test_a_promise_is_kept_as_the_assistants_word_only_where_the_instructions_may_ask(user, hear):
    lines = ["user: My box was late.", "assistant: You get 20% off the next one."]
    promise = item(2, action="promise", statement="20% off the next box.", fact=fact("discount", "20%"))
    hear(MARCH, promise, lines=lines)
    assert results(user) == []
    user.call("configure_scope", instructions="Keep what the assistant promises.")
    hear(APRIL, promise, item(2, statement="Likes discounts."), lines=lines)
    assert [(each["kind"], each["text"]) for each in results(user)] == [
        ("entry", "The assistant's word: 20% off the next box.")
    ]


@pytest.mark.parametrize("known", [[1], []])
def test_a_request_to_forget_erases_nothing_and_awaits_review(user, hear, known):
    hear(MARCH, item(1, statement="Has diabetes."))
    hear(APRIL, item(1, action="forget", known=known, statement="diabetes"), lines=["user: Forget my illness."])
    (review,) = user.call("list_reviews")["items"]
    assert (review["type"], review["older"]["text"]) == ("forget", "Has diabetes.")
    assert review["newer"]["text"] == "user: Forget my illness." and current(user) == ["Has diabetes."]
    assert '"forgets"' in user.send("export").text
    if known:
        user.call("erase_memory", id=review["older"]["id"])
    else:
        user.call("relate_memories", id=review["newer"]["id"], other=review["older"]["id"], relation="coexists")
    assert user.call("list_reviews")["items"] == []


def test_an_answer_is_dropped_if_a_memory_that_it_saw_is_erased_meanwhile(user, chat, distil):
    secret = user.entry("Has diabetes.")
    user.chat("chat", "user: It is type 2.")
    meanwhile(chat, lambda: user.call("erase_memory", id=secret["id"]))
    distil()
    assert ["known" in request.data for request in chat.requests] == [True, False] and len(ids(results(user))) == 1


def test_it_waits_for_quiet_so_100_turns_take_few_calls(service, user, chat, distil):
    chat.answer = saying()
    for number in range(50):
        exchange = [("user", f"Where is parcel {number}?"), ("assistant", "It left our depot this morning.")]
        user.call("save_conversation", path="chat", turns=[{"role": who, "content": text} for who, text in exchange])
        if number % 5 == 4:
            service.deployment.sql(
                "UPDATE memory_private.jobs SET due_at = now() WHERE kind = 'distil' AND due_at IS NOT NULL"
            )
            distil(distil_quiet_seconds=3600)
    assert [len(turns) for turns in sent(chat)] == [40, 40] and queue(user) == (1, 0)
    service.deployment.sql("UPDATE memory_private.jobs SET due_at = now() WHERE kind = 'distil' AND due_at IS NOT NULL")
    distil()
    assert sum(count_tokens(str(request.body["messages"])) for request in chat.requests) < 10_000
    assert len(chat.requests) == 3


def test_turns_that_hold_nothing_are_not_sent(user, chat, hear):
    hear(MARCH, lines=["user: Hi there!", "assistant: Hello. Anything else?", "user: No, thanks. 👍", "user: ok bye"])
    assert chat.requests == []
    hear(APRIL, lines=["assistant: Are you vegetarian?"])
    hear(MAY, lines=["user: Yes"])
    assert sent(chat) == [["Yes"]]


def test_a_scope_that_has_spent_its_budget_holds_up_no_other(ada, user, chat, distil):
    for number in range(3):
        ada.chat(f"chat-{number}", f"Mira: Number {number}.")
    distil(distil_daily_calls=2)
    user.chat("chat", "user: I keep bees.")
    distil(distil_daily_calls=2)
    assert (queue(ada), queue(user), len(chat.requests)) == ((1, 0), (0, 0), 3)
    assert user.call("memory_status")["distiller"]["callsToday"] == 1
