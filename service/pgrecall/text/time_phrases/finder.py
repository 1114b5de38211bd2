"""Scans a text from left to right, taking the longest phrase at each place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from pgrecall.text.time_phrases.grammar import RULES
from pgrecall.text.time_phrases.guards import is_plausible
from pgrecall.text.time_phrases.moment import PhraseContext
from pgrecall.text.time_phrases.parser import Parser
from pgrecall.text.time_phrases.periods import Form, Period
from pgrecall.text.time_phrases.tense import Tenses
from pgrecall.text.time_phrases.tokens import Tokens, tokenize
from pgrecall.text.time_phrases.vocabulary import ANCHORS, WORD_CLASSES

_PARSER = Parser(WORD_CLASSES, RULES)
_FIRST_WORDS = _PARSER.first_words("phrase")
_WORDS_BEFORE_ANCHOR = 8
# For this many words after a distant date, a bare weekday or month is taken to refer to that time.
_NARRATIVE_WORDS = 40
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True)
class TimePhrase:
    """Time words exactly as written, and the days they mean. `last` is inclusive."""

    phrase: str
    first: date
    last: date


def resolve_phrases(text: str, said_on: date) -> list[TimePhrase]:
    """The phrases of a stored text that are relative to the day it was said, in order, without repeats."""
    return _without_repeats(_scan(tokenize(text), said_on, is_query=False))


def query_periods(query: str, asked_on: date) -> list[TimePhrase]:
    """The periods that a search query names: relative phrases and written dates."""
    return _without_repeats(_scan(tokenize(query), asked_on, is_query=True))


def iso_days(phrases: list[TimePhrase]) -> list[TimePhrase]:
    """The part of these that means the same in any language: days written as 2026-03-14."""
    days = (day for found in phrases for day in _ISO_DAY.findall(found.phrase))
    return [period for day in days for period in query_periods(day, phrases[0].first)]


def _without_repeats(phrases: Iterator[TimePhrase]) -> list[TimePhrase]:
    unique: dict[tuple[str, date, date], TimePhrase] = {}
    for found in phrases:
        unique.setdefault((found.phrase.lower(), found.first, found.last), found)
    return list(unique.values())


def _starts(words: list[str]) -> Iterator[int]:
    untried = 0
    for anchor, word in enumerate(words):
        if word in ANCHORS:
            nearby = range(max(untried, anchor - _WORDS_BEFORE_ANCHOR), anchor + 1)
            yield from (start for start in nearby if words[start] in _FIRST_WORDS)
            untried = anchor + 1


def _scan(tokens: Tokens, today: date, *, is_query: bool) -> Iterator[TimePhrase]:
    stop = narrative_until = 0
    tenses = Tenses(tokens)
    for start in _starts(tokens.words):
        if start < stop:
            continue
        context = PhraseContext(today, is_query, tokens, tenses, start)
        if (match := _PARSER.longest("phrase", context)) is None:
            continue
        # A rejected match is skipped whole: "the last week of May" must not leave "last week" behind.
        stop, period = match
        if not is_plausible(context, stop, period):
            if period.form in (Form.WRITTEN, Form.BARE_YEAR):
                narrative_until = stop + _NARRATIVE_WORDS
            continue
        # In "We were in Rome last year. On Friday we saw the Forum", Friday is not counted from today.
        if period.form in (Form.BARE_DAY, Form.BARE_NAME) and start < narrative_until and not is_query:
            continue
        if _is_distant(period, today):
            narrative_until = stop + _NARRATIVE_WORDS
        if is_query and tokens.word(start - 1) == "since" and period.first <= today:
            yield TimePhrase(tokens.written(start - 1, stop), period.first, today)
        else:
            yield TimePhrase(tokens.written(start, stop), period.first, period.last)


def _is_distant(period: Period, today: date) -> bool:
    return (today - period.first).days > 7 or (period.last - today).days > 7
