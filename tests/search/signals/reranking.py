"""The optional reranker, whose model here goes by single words: "certainly" answers anything, and "perhaps" may."""

from tests.support.signals import comes_first, fails_with, is_relevant


@fails_with(rerank_weight=0, best_few=1)
def what_the_model_takes_for_the_answer_passes_a_closer_wording(rita):
    rita.entry("The kayak is stored in the shed.")
    rita.entry("We certainly put the kayak up in the loft.")
    return lambda: comes_first("loft", rita, "Where is the kayak stored?")


@fails_with(rerank_closeness_weight=0, unrelated_logit=0)
def chat_that_the_model_thinks_may_answer_is_relevant(rita):
    rita.chat("chat", "Sam: Perhaps we will paddle around the lake.")
    return lambda: is_relevant(rita, "Is the bridge closed?")
