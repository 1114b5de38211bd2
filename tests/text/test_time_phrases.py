from datetime import date

import pytest

from pgrecall.text.time_phrases import TimePhrase, query_periods, resolve_phrases

SATURDAY = date(2026, 3, 14)


def rows(table):
    return [line.strip() for line in table.strip().splitlines()]


def expected_in(row):
    """Reads "text with the [phrase] = first last" into the text and its one phrase."""
    marked, days = row.split(" = ")
    first, last = days.split()[0], days.split()[-1]
    phrase = marked[marked.index("[") + 1 : marked.index("]")]
    text = marked.replace("[", "").replace("]", "")
    return text, [TimePhrase(phrase, date.fromisoformat(first), date.fromisoformat(last))]


RELATIVE = rows("""
    I bought a kayak [three weeks ago]. = 2026-02-21
    [Yesterday]'s run hurt = 2026-03-13
    I saw her [last night] = 2026-03-13
    It rained [this morning] = 2026-03-14
    [the day before yesterday] = 2026-03-12
    [three weeks from tomorrow] = 2026-04-05
    [twenty-one days ago] = 2026-02-21
    [3wks ago] = 2026-02-21
    He came over [two days ago] = 2026-03-12
    [a month and two days ago] = 2026-02-12
    [two years ago today] = 2024-03-14
    [a year ago yesterday] = 2025-03-13
    [this month last year] = 2025-03-01 2025-03-31
    [a couple of weeks ago] = 2026-02-21 2026-02-28
    [2-3 days ago] = 2026-03-11 2026-03-12
    [about two weeks ago] = 2026-02-25 2026-03-03
    [a few years back] = 2021-01-01 2024-12-31
    [two months ago] = 2025-12-30 2026-01-29
    I repainted the shed back in [January] = 2026-01-01 2026-01-31
    We're moving to Leeds in [June] = 2026-06-01 2026-06-30
    I'll be back in [June] = 2026-06-01 2026-06-30
    We ate at Luigi's [last night] = 2026-03-13
    I'm planning meals for [the next week] = 2026-03-15 2026-03-21
    We will decide in [the next day or two] = 2026-03-15 2026-03-16
    I'm away [from tomorrow until three days later] = 2026-03-15 2026-03-18
    [the first few days of next month] = 2026-04-01 2026-04-05
    [the end of last year] = 2025-09-01 2025-12-31
    [the other day] = 2026-03-07 2026-03-12
    [last Saturday] = 2026-03-07
    [last Tues] = 2026-03-10
    [next Friday] = 2026-03-20
    I passed [this Tuesday] = 2026-03-10
    I'll go [this Tuesday] = 2026-03-17
    On [Monday] I fixed it = 2026-03-09
    I'm leaving on [Monday] = 2026-03-16
    [Tuesday next week] = 2026-03-17
    [Friday the 20th] = 2026-03-20
    [two Sundays ago] = 2026-03-01
    [last weekend] = 2026-03-07 2026-03-08
    [this weekend] = 2026-03-14 2026-03-15
    [the week after next] = 2026-03-23 2026-03-29
    It’s [next week] = 2026-03-16 2026-03-22
    [last summer] = 2025-06-01 2025-08-31
    [last winter] = 2025-12-01 2026-02-28
    [next May] = 2026-05-01 2026-05-31
    [late last month] = 2026-02-16 2026-02-28
    [earlier this year] = 2026-01-01 2026-03-14
    [the rest of the month] = 2026-03-14 2026-03-31
    [the first Friday of next month] = 2026-04-03
    in [April last year] = 2025-04-01 2025-04-30
    over [the last two weeks] = 2026-02-28 2026-03-14
    I'll be back [in ten days] = 2026-03-24
    It will ship [in three business days] = 2026-03-18
    I'm away [from 5 to 10 next month] = 2026-04-05 2026-04-10
    I will rest [between now and 2 April] = 2026-03-14 2026-04-02
    [the 15th of next month] = 2026-04-15
    It is due on [the 15th of the next month] = 2026-04-15
    I paid on [the 3rd of this past month] = 2026-02-03
    I paid on [the 2nd last month] = 2026-02-02
    [next month on the 3rd] = 2026-04-03
    [the last day of last month] = 2026-02-28
    [next year on March 3] = 2027-03-03
    [last May 5] = 2025-05-05
    I'll pay on [the 27th] = 2026-03-27
    I paid on [the 27th] = 2026-02-27
    I'll go on [Monday 23rd] = 2026-03-23
    [next Friday, March 20] = 2026-03-20
    I'll go on [Fri] = 2026-03-20
    I left [Tuesday] night = 2026-03-10
    [Friday morning next week] = 2026-03-20
    [the Friday before last] = 2026-03-06
    I'll go [a week on Friday] = 2026-03-27
    [this time next week] = 2026-03-21
    [later next week] = 2026-03-19 2026-03-22
    I'm away [next Monday to Friday] = 2026-03-16 2026-03-20
    [next working week] = 2026-03-16 2026-03-20
    [the week beginning next Monday] = 2026-03-16 2026-03-22
    [next wk] = 2026-03-16 2026-03-22
    [20 minutes ago] = 2026-03-14
    [ten hours ago] = 2026-03-13 2026-03-14
    [48 hours ago] = 2026-03-12
    [one business day ago] = 2026-03-13
    [the next three working days] = 2026-03-16 2026-03-18
    [two summers ago] = 2024-06-01 2024-08-31
    [H1 next year] = 2027-01-01 2027-06-30
    [year to date] = 2026-01-01 2026-03-14
    I'm out [from 3pm today to 5pm tomorrow] = 2026-03-14 2026-03-15
""")

HOLIDAYS = rows("""
    [last Christmas] = 2025-12-25
    [last Christmas Eve] = 2025-12-24
    [two Christmases ago] = 2024-12-25
    [the Easter before last] = 2024-03-31
    [next New Year’s Eve] = 2026-12-31
    I'll be home for [Christmas] = 2026-12-25
    He proposed on [Valentine's Day] = 2026-02-14
    I'll be out on [St. Patrick's Day] = 2026-03-17
    I'm off [this Good Friday] = 2026-04-03
    [Easter of next year] = 2027-03-28
    [last year at Halloween] = 2025-10-31
    [next Mother's Day] = 2026-05-10
    [last Martin Luther King Jr. Day] = 2026-01-19
    [next Black Friday] = 2026-11-27
    [the day after last Thanksgiving] = 2025-11-28
    I'll fly [two days before Christmas] = 2026-12-23
    I'll be away [the week of Thanksgiving] = 2026-11-23 2026-11-29
    [next Thanksgiving weekend] = 2026-11-26 2026-11-29
    [next Labor Day weekend] = 2026-09-05 2026-09-07
    [next Easter weekend] = 2026-04-03 2026-04-06
    [last Chinese New Year] = 2026-02-17
    [last Diwali] = 2025-10-20
    [Eid al-Fitr last year] = 2025-03-30
    [last Hanukkah] = 2025-12-15 2025-12-22
""")

LOOK_LONGER_THAN_THEY_ARE = rows("""
    I met April [last year] = 2025-01-01 2025-12-31
    I had a bad fall [last year] = 2025-01-01 2025-12-31
    I built this [last year] = 2025-01-01 2025-12-31
    We grew from 5 to 10 [this month] = 2026-03-01 2026-03-31
    between Thursday and [Sunday this past weekend] = 2026-03-08
    I came 2nd [last month] = 2026-02-01 2026-02-28
    [Last month] the 3rd floor flooded = 2026-02-01 2026-02-28
    We watched Independence Day [last year] = 2025-01-01 2025-12-31
    I met Eid [last year] = 2025-01-01 2025-12-31
    I worked late [last week] = 2026-03-02 2026-03-08
    Classes end [next month] = 2026-04-01 2026-04-30
    I stayed a week [two years ago] = 2024-01-01 2024-12-31
    We were in Rome [last year]. On Friday we saw the Forum. = 2025-01-01 2025-12-31
""")

WRITTEN = rows("""
    [7 May 2023] = 2023-05-07
    on [May 7th, 2023]? = 2023-05-07
    [2023-05-07] = 2023-05-07
    [25/12/2023] = 2023-12-25
    [Sunday, 7 May 2023] = 2023-05-07
    what did we discuss in [May] = 2025-05-01 2025-05-31
    what did we discuss in [may]? = 2025-05-01 2025-05-31
    what will we ship in [May] = 2026-05-01 2026-05-31
    notes in [March] = 2026-03-01 2026-03-31
    what happened on [29 February] = 2024-02-29
    [Tuesday] standup = 2026-03-10
    what is due on [Tuesday] = 2026-03-17
    30 [February 2023] = 2023-02-01 2023-02-28
    [May 2023] = 2023-05-01 2023-05-31
    trips in [2022] = 2022-01-01 2022-12-31
    [summer 2023] = 2023-06-01 2023-08-31
    [winter 2024] = 2023-12-01 2024-02-29
    [Q3 2024] = 2024-07-01 2024-09-30
    [the first week of June 2023] = 2023-06-01 2023-06-07
    [the last week of May] = 2025-05-25 2025-05-31
    [early August] = 2025-08-01 2025-08-15
    [mid-August] = 2025-08-10 2025-08-20
    [late August 2023] = 2023-08-16 2023-08-31
    [between May and July 2023] = 2023-05-01 2023-07-31
    [between 20 December and 5 January 2024] = 2023-12-20 2024-01-05
    [between February and April] = 2025-02-01 2025-04-30
    [from 2019 to 2021] = 2019-01-01 2021-12-31
    [May 7-9, 2023] = 2023-05-07 2023-05-09
    [the week before 7 May 2023] = 2023-04-30 2023-05-06
    [the Friday before 7 May 2023] = 2023-05-05
    on [7 May, 2023] = 2023-05-07
    [May 7] = 2025-05-07
    [7th of May 2023] = 2023-05-07
    [5/5/2023] = 2023-05-05
    the alert at [2023-05-07]T10:15:00Z = 2023-05-07
    [2025-Q3] = 2025-07-01 2025-09-30
    [Q3/2025] = 2025-07-01 2025-09-30
    [H2 2025] = 2025-07-01 2025-12-31
    [last week of October 2023] = 2023-10-25 2023-10-31
    [the last two weeks of March 2021] = 2021-03-18 2021-03-31
    [the beginning of 2023] = 2023-01-01 2023-04-30
    invoices in [June and July 2023] = 2023-06-01 2023-07-31
    [Thanksgiving 2018] = 2018-11-22
    what did I get for [Christmas]? = 2025-12-25
    what happened on [4/22] = 2025-04-22
    [22/04/23] = 2023-04-22
    [12-Mar-23] = 2023-03-12
    [Oct-2] = 2025-10-02
    [Dec '22] = 2022-12-01 2022-12-31
    [2016 June] = 2016-06-01 2016-06-30
    [June of nineteen ninety] = 1990-06-01 1990-06-30
    [2023H2] = 2023-07-01 2023-12-31
    music in [the 90s] = 1990-01-01 1999-12-31
    [week 5 of 2023] = 2023-01-30 2023-02-05
    [2023-W10] = 2023-03-06 2023-03-12
    [the last Friday of the month] = 2026-03-27
    what changed [since January] = 2026-01-01 2026-03-14
""")

NO_DATE = rows("""
    may I come in
    we bought a Christmas tree
    I found this Easter egg
    Valentine said so
    we spoke on Black Friday deals in general
    I flew from Christmas Island
    I love Halloween
    we always skied at Easter
    what does he watch during Thanksgiving?
    we sang Last Christmas
    my last Christmas with her
    I had a good Friday
    Diwali 2050
    it fell on the 3rd floor
    I scored 4/22
    it will be on 24/7
    what is DEC-12
    week 3 of the course
    our best week to date
    it cooks in 5 minutes
    we left on the 1st of the next month
    May I ask
    this may help
    step 2 may fail
    signing in may fail
    port 2019
    it ran in 2000 ms
    April said so
    a letter from April
    we met in April's office
    we sat in the sun
    when we last sat down
    the last week of the project
    her last night in Paris
    Tom's last year at school
    the next day we left
    I spent the next two days in bed
    two weeks later it broke
    the batteries last two weeks
    I built it in three weeks
    it will be my first run in two years
    every Friday
    I've been swimming on Tuesday evenings
    I'll leave the next week
    I spoke at Tom's last day as manager
    we drank to Tom's last night in town
    in today's world
    like there's no tomorrow
    it feels like yesterday
    we watched The Day After Tomorrow
    over a year ago
    1,200 days ago
    2.5 weeks ago
    99999999999999999999 days ago
    4 July 1776
    2023-02-30
    5/7/2023
    run `git log --since yesterday`
    https://example.com/?q=today&d=2023-05-07
    date.today() and today() and last_week and --yesterday and $today
    backup-2023-05-07.sql and notes/today
""")


@pytest.mark.parametrize("row", RELATIVE + HOLIDAYS + LOOK_LONGER_THAN_THEY_ARE)
def test_stored_text_resolves_relative_phrases(row):
    text, expected = expected_in(row)
    assert resolve_phrases(text, SATURDAY) == expected


@pytest.mark.parametrize("row", RELATIVE + HOLIDAYS + WRITTEN)
def test_queries_resolve_relative_phrases_and_written_dates(row):
    text, expected = expected_in(row)
    assert query_periods(text, SATURDAY) == expected


@pytest.mark.parametrize("row", WRITTEN[:7] + WRITTEN[8:10])
def test_stored_text_leaves_written_dates_alone(row):
    assert resolve_phrases(expected_in(row)[0], SATURDAY) == []


@pytest.mark.parametrize("text", [*NO_DATE, "", "```\nyesterday\n```", "```\nyesterday"])
def test_no_date(text):
    assert resolve_phrases(text, SATURDAY) == []
    assert query_periods(text, SATURDAY) == []


def test_phrases_keep_their_order_and_do_not_repeat():
    found = resolve_phrases("Tomorrow, not last week. Yes, tomorrow.", SATURDAY)
    assert [each.phrase for each in found] == ["Tomorrow", "last week"]


def test_a_stored_month_after_since_is_the_latest_one():
    found = resolve_phrases("I've been off coffee since October.", SATURDAY)
    assert found == [TimePhrase("October", date(2025, 10, 1), date(2025, 10, 31))]


@pytest.mark.parametrize(
    "text",
    [
        "We married in June",
        "We started planning it back in January",
        "I missed my exam due to a cold in January",
        "I'm describing my trip back in January",
        "The treaty was signed back in June",
        "We moved here in 2015. I found work back in June.",
        "I'm going to Crete in June every year",
    ],
)
def test_a_stored_month_that_could_be_in_any_year_is_left_alone(text):
    assert resolve_phrases(text, SATURDAY) == []


@pytest.mark.parametrize("text", ["We married on Halloween", "As a kid I skated on Valentine's Day"])
def test_a_stored_holiday_that_could_be_in_any_year_is_left_alone(text):
    assert resolve_phrases(text, SATURDAY) == []


def test_a_stored_day_of_another_month_is_left_alone():
    assert resolve_phrases("We left on 5 May and came back on the 9th", SATURDAY) == []


def test_a_holiday_can_fall_twice_in_a_year():
    last, coming = resolve_phrases("last Eid, and next Eid", date(2033, 6, 1))
    assert [(each.first.year, each.first.month) for each in (last, coming)] == [(2033, 1), (2033, 12)]


def test_a_holiday_can_run_into_the_next_year():
    [found] = resolve_phrases("last Hanukkah", date(2025, 6, 1))
    assert (found.first, found.last) == (date(2024, 12, 26), date(2025, 1, 2))


def test_a_stored_weekday_needs_a_tense():
    assert resolve_phrases("I bought tickets for the show, maybe. Party on Friday", SATURDAY) == []


@pytest.mark.parametrize(
    ("text", "first"),
    [("I hiked this weekend", date(2026, 3, 14)), ("I'll hike this weekend", date(2026, 3, 21))],
)
def test_this_weekend_follows_the_tense_on_a_monday(text, first):
    assert resolve_phrases(text, date(2026, 3, 16))[0].first == first


def test_days_beyond_the_calendar_are_left_out():
    assert resolve_phrases("yesterday or today", date.min) == [TimePhrase("today", date.min, date.min)]
    assert resolve_phrases("today or tomorrow", date.max) == [TimePhrase("today", date.max, date.max)]
