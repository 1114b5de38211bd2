from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pgrecall.text.time_phrases import query_periods, resolve_phrases
from pgrecall.text.time_phrases.grammar import RULES
from pgrecall.text.time_phrases.holiday_dates import HOLIDAYS
from pgrecall.text.time_phrases.vocabulary import WORD_CLASSES

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)
any_day = st.dates() | st.sampled_from([date.min, date.max, date(2024, 2, 29)])
modern_day = st.dates(date(1950, 1, 1), date(2090, 1, 1))


def spell(name, random):
    """Random words that fit a group of the grammar."""
    if name in WORD_CLASSES:
        return random.choice(list(WORD_CLASSES[name]))
    words = []
    for element in random.choice(RULES[name])[0].split():
        if element.endswith("?") and random.random() < 0.5:
            continue
        element = element.removesuffix("?")
        is_named = element.startswith("<")
        words.append(spell(element[1:-1], random) if is_named else random.choice(element.split("|")))
    return " ".join(words)


phrases = st.randoms(use_true_random=True).map(lambda random: spell("phrase", random))
glue = st.sampled_from(["I will", "we went", "in", "since", "İ", "`", "\n"]) | st.text(max_size=8)
texts = st.lists(phrases | glue, max_size=8).map(" ".join)


@seeded
@given(texts, any_day)
def test_any_text_gives_ordered_periods_quoted_from_it(text, day):
    for read in (resolve_phrases, query_periods):
        found = read(text, day)
        assert len(set(found)) == len(found)
        assert all(each.phrase in text and each.first <= each.last for each in found)


@seeded
@given(phrases, modern_day)
def test_code_is_never_read(phrase, day):
    assert query_periods(f"see `{phrase}` and\n```\n{phrase}\n```", day) == []


@seeded
@given(st.integers(1, 999), modern_day)
def test_a_count_of_days_is_exact(count, day):
    [found] = resolve_phrases(f"{count} days ago", day)
    assert found.first == found.last == day - timedelta(count)


@seeded
@given(modern_day)
def test_the_15th_of_next_month_is_one_day(day):
    [found] = resolve_phrases("the 15th of next month", day)
    assert found.first == found.last == (day.replace(day=1) + timedelta(31)).replace(day=15)


@pytest.mark.parametrize("pattern", HOLIDAYS)
def test_every_holiday_lies_within_a_year_behind_and_ahead(pattern):
    """Also fails if the library renames a holiday."""
    name = " ".join(element.split("|")[0] for element in pattern.split() if not element.endswith("?"))
    for day in (date(year, year % 12 + 1, 15) for year in range(2010, 2034)):
        last, coming = resolve_phrases(f"last {name}, and next {name}", day)
        assert (last.phrase, coming.phrase) == (f"last {name}", f"next {name}")
        assert day - timedelta(390) < last.last < day < coming.first < day + timedelta(390)


@seeded
@given(modern_day)
def test_last_week_is_the_monday_to_sunday_before(day):
    [found] = resolve_phrases("last week", day)
    assert (found.first.weekday(), (found.last - found.first).days) == (0, 6)
    assert 1 <= (day - found.last).days <= 7


@seeded
@given(modern_day, modern_day, st.sampled_from(["%Y-%m-%d", "%d %B %Y", "%B %d, %Y", "%a %d %b %Y"]))
def test_a_written_date_does_not_depend_on_the_day_asked(written, asked_on, layout):
    [found] = query_periods(f"what happened on {written.strftime(layout)}?", asked_on)
    assert found.first == found.last == written
