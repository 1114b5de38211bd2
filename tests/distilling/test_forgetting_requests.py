from tests.distilling.scripts import item, saying


def test_forgetting_a_topic_takes_the_request_to_forget_it_and_closes_its_review(ada, chat, distil):
    ada.entry("Has diabetes.")
    ada.chat("chat", "user: Please drop what I told you before.", "assistant: Of course.")
    chat.answer = saying(item(1, action="forget", statement="diabetes"))
    distil()
    (review,) = ada.call("list_reviews")["items"]
    listed = ada.call("forget_topic", topic="diabetes")
    reasons = {each["id"]: each["why"] for each in listed["items"]}
    assert reasons == {review["older"]["id"]: "words", review["newer"]["id"]: "request"}
    assert ada.call("forget_topic", topic="diabetes", token=listed["token"])["erased"] == 2
    assert ada.call("list_reviews")["items"] == []
