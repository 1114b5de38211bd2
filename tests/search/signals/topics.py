"""What forget_topic lists besides the memories that hold all of a topic's words."""

from tests.support.signals import fails_with


def is_listed(ada, statement, topic):
    ada.entry("The ferry leaves at nine.")
    saved = ada.entry(statement)["id"]
    return lambda: saved in ada.send("forget_topic", topic=topic).text


@fails_with(topic_bar=9)
def a_memory_that_is_near_in_meaning_is_listed(ada):
    return is_listed(ada, "I take insulin before meals.", "diabetes")


@fails_with(topic_share_weight=0)
def a_memory_with_some_of_the_words_need_be_less_near(ada):
    return is_listed(ada, "My lawyer sent the invoice for the house purchase.", "divorce lawyer")
