"""Guesses from the verbs nearby whether a phrase looks back or ahead."""

from enum import IntEnum

from pgrecall.text.time_phrases.tokens import Tokens
from pgrecall.text.time_phrases.vocabulary import word_set


class Tense(IntEnum):
    PAST = -1
    UNKNOWN = 0
    FUTURE = 1


_WINDOW_WORDS = 16
SENTENCE_ENDS = frozenset(["", ".", "!", "?", ";", ":", "\n", "…"])
_FUTURE = word_set("will ll shall gonna upcoming planning plans hoping due please")
_FUTURE_PAIRS = {("let", "'"), ("t", "wait"), ("forward", "to"), ("see", "you"), ("plan", "to"), ("won", "'")}
_PAST = word_set(
    "was wasn were weren did didn had hadn been went got saw met took made came bought ran won lost gave "
    "found left spent ate drove flew wrote sent began broke felt spoke brought caught heard paid sold "
    "sang swam taught threw fell held built kept slept rode sat"
)
# Past in form, but what they introduce may be still to come: "we agreed to meet on Friday".
_UNDECIDED = word_set(
    "decided wanted planned booked scheduled rescheduled postponed pushed hoped promised agreed invited "
    "asked thought said told supposed expected wondering thinking if would could should might need want "
    "usually always often every"
)
_BE = word_set("am is are m re s be")
_SUBJECTS = word_set("i we you he she they it")
_NOT_VERBS = word_set(
    "hundred indeed speed feed seed weed shed excited tired interested stoked thrilled pumped "
    "something anything nothing everything morning evening amazing interesting exciting"
)


class Tenses:
    """The tenses of one text. Each word is judged once, however many phrases lie near it."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._of_word: dict[int, Tense | None] = {}

    def at(self, start: int) -> Tense:
        """The nearest word of the sentence that shows a tense decides; one before the phrase outranks one after it."""
        tokens, words, known = self._tokens, self._tokens.words, self._of_word
        before, preposition = tokens.word(start - 1), tokens.word(start) in ("in", "on")
        if (preposition and before in _BE) or (before == "on" and tokens.word(start - 2) in _BE):
            return Tense.FUTURE
        behind = range(start - 1, max(start - _WINDOW_WORDS, -1), -1)
        for positions in (behind, range(start + 1, min(start + _WINDOW_WORDS, len(words)))):
            for position in positions:
                if words[position] in SENTENCE_ENDS:
                    break
                if position not in known:
                    known[position] = _tense_of_word(tokens, position)
                if (tense := known[position]) is not None:
                    # "I bought tickets for Friday" does not say when Friday is.
                    is_target = before in ("for", "by", "until", "till", "to")
                    return Tense.UNKNOWN if tense is Tense.PAST and is_target else tense
        return Tense.UNKNOWN


def _tense_of_word(tokens: Tokens, position: int) -> Tense | None:
    word, before = tokens.word(position), tokens.word(position - 1)
    if before in _SUBJECTS or before in ("not", "also", "finally"):
        before = tokens.word(position - 2)
    if word == "due" and tokens.word(position + 1) == "to":  # "due to the flu"
        return None
    if word in _FUTURE or (word, tokens.word(position + 1)) in _FUTURE_PAIRS:
        return Tense.UNKNOWN if before in ("was", "were") else Tense.FUTURE
    if word in _UNDECIDED:
        return Tense.UNKNOWN
    if word in _PAST:
        return Tense.PAST
    if word in _NOT_VERBS or len(word) < 4:
        return None
    if before in _BE:
        return Tense.FUTURE if word.endswith("ing") else None
    return Tense.PAST if word.endswith("ed") else None
