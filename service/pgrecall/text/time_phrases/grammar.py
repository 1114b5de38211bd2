"""The table of phrases. Each group is built from word classes and the groups above it; `c` is the PhraseContext."""

from pgrecall.text.time_phrases import holiday_meanings as holiday
from pgrecall.text.time_phrases import meanings as mean
from pgrecall.text.time_phrases.holiday_dates import CHRISTMAS, HOLIDAYS
from pgrecall.text.time_phrases.meanings import Amount, definite
from pgrecall.text.time_phrases.parser import Meaning, Rules
from pgrecall.text.time_phrases.periods import (
    Form,
    Period,
    add_working_days,
    calendar_period,
    edge_of,
    months,
    nth_part,
    one_day,
    part_of,
    shift,
)
from pgrecall.text.time_phrases.tense import Tense
from pgrecall.text.time_phrases.vocabulary import DAY_PARTS, NEAR_DAYS, PREPOSITIONS


def _same(_: object, value: object) -> object:
    return value


def _always(value: object) -> Meaning:
    return lambda _: value


def _unless_a_noun_follows(meaning: Meaning) -> Meaning:
    return lambda context, *values: meaning(context, *values) if context.ends_a_date else None


def _written(year: int, month: int, count: int = 1, unit: str = "month") -> Period:
    return months(year, month, count, unit).with_form(Form.WRITTEN)


_HOLIDAY_AFTER_YEAR = _unless_a_noun_follows(lambda c, year, each: holiday.in_year(c, each, year))
_WORKING = "business|working|work"
_DAY_PART = "|".join(sorted(DAY_PARTS))
_TO = "to|till|until|through|thru|-|–"

RULES: Rules = {
    "number": [
        ("<number_word>", _same),
        ("<tens> -? <ones>", lambda c, tens, ones: tens + ones),
    ],
    "ordinal": [
        ("<ordinal_word>", _same),
        ("<tens> -? <ordinal_word>", lambda c, tens, ones: tens + ones),
    ],
    "day_number": [("<day_figure>", _same), ("<ordinal>", _same)],
    "count": [
        ("<number>", lambda c, n: (n, n)),
        ("a|an", lambda c: (1, 1)),
        ("a? <vague> of?", _same),
        (
            "<number> or|to|-|– <number>",
            lambda c, low, high: (low, high) if low < high <= 2 * low + 1 else None,
        ),
    ],
    "amount": [
        ("<count> <unit>", lambda c, count, unit: Amount(count[0], count[1], unit)),
        ("a|one <unit> or two", lambda c, unit: Amount(1, 2, unit)),
        ("<count> <unit> or so", lambda c, count, unit: Amount(count[0], count[1], unit, is_rough=True)),
        ("half a year", lambda c: Amount(6, 6, "month")),
        ("a|one year and a half", lambda c: Amount(17, 19, "month")),
        ("<number> and a half years", lambda c, n: Amount(12 * n + 5, 12 * n + 7, "month")),
        ("a|one <unit> and a half", lambda c, unit: None if unit == "year" else Amount(1, 2, unit)),
        (
            "<number> and a? half <unit>",
            lambda c, n, unit: None if unit == "year" else Amount(n, n + 1, unit),
        ),
    ],
    "length": [
        ("<amount>", lambda c, amount: (amount,)),
        (
            "about|around|roughly|almost|nearly|approximately <amount>",
            lambda c, a: (a._replace(is_rough=True),),
        ),
        ("<amount> and|,? <amount>", mean.two_amounts),
        ("<amount> ,? <amount> and|,? <amount>", lambda c, *amounts: amounts),
    ],
    "minutes": [
        ("<count> <clock_unit>", lambda c, count, minutes: count[1] * minutes),
        ("half an hour", _always(30)),
    ],
    "clock": [
        ("<clock_word> am|pm|a.m|p.m?", _same),
        ("<number> am|pm|a.m|p.m", _same),
        ("<number> o ' clock", _same),
    ],
    "spelled_year": [
        ("nineteen <number>", lambda c, n: 1900 + n if 10 <= n < 100 else None),
        ("nineteen oh|zero <ones>", lambda c, n: 1900 + n),
        ("twenty <number>", lambda c, n: 2000 + n if 10 <= n < 100 else None),
        ("two thousand", _always(2000)),
        ("two thousand and? <number>", lambda c, n: 2000 + n if n < 100 else None),
    ],
    "any_year": [
        ("<year>", _same),
        ("' <short_year>", _unless_a_noun_follows(_same)),
        ("<spelled_year>", _unless_a_noun_follows(_same)),
    ],
    "month_name": [("<month>", _same), ("<short_month> .", _same)],
    "yearly": [
        ("<month>", lambda c, month: (month, 1, "month")),
        ("<season>", lambda c, month: (month, 3, "season")),
        ("<quarter>", lambda c, quarter: (3 * quarter - 2, 3, "quarter")),
    ],
    "cycle": [
        ("<any_weekday>", lambda c, weekday: c.weekdays(weekday)),
        ("weekend", lambda c: c.weekends()),
        ("<yearly>", lambda c, yearly: c.yearly(*yearly)),
    ],
    "definite": [
        ("<step> <calendar_unit>", mean.stepped_unit),
        ("<step> <any_weekday>", mean.stepped_weekday),
        ("<step> <yearly>", lambda c, step, yearly: mean.stepped_yearly(c, step, c.yearly(*yearly))),
        ("this past <cycle>", lambda c, cycle: c.latest(cycle)),
        ("this|the coming|upcoming <cycle>", lambda c, cycle: c.coming(cycle)),
        ("this|the coming|upcoming week", lambda c: calendar_period(c.today, "week", 1)),
        ("the current <calendar_unit>", lambda c, unit: calendar_period(c.today, unit)),
        ("the <calendar_unit> after the? next", lambda c, unit: calendar_period(c.today, unit, 2)),
        ("the <calendar_unit> before last", lambda c, unit: calendar_period(c.today, unit, -2)),
        ("<step> calendar <calendar_unit>", mean.stepped_unit),
        ("<any_year>", lambda c, year: months(year, 1, 12, "year").with_form(Form.BARE_YEAR)),
        ("the '? <decade>", lambda c, year: months(year, 1, 120, "decade").with_form(Form.BARE_YEAR)),
        ("the <year> ' s", lambda c, y: None if y % 10 else months(y, 1, 120, "decade").with_form(Form.BARE_YEAR)),
    ],
    "named": [
        ("<definite>", _same),
        ("<yearly>", lambda c, yearly: c.by_tense(c.yearly(*yearly)).with_form(Form.BARE_NAME)),
        ("the <season>", lambda c, month: c.by_tense(c.yearly(month, 3, "season")).with_form(Form.BARE_NAME)),
    ],
    "period": [
        ("<named>", _same),
        ("<yearly> of <definite>", lambda c, yearly, year: mean.in_year(year, *yearly)),
        ("<yearly> in|,? <definite>", mean.name_beside_year),
        ("the <season> of <definite>", lambda c, month, year: mean.in_year(year, month, 3, "season")),
        ("<short_month> . <year>", lambda c, month, year: _written(year, month)),
        ("<year> -? <quarter>", lambda c, y, q: _written(y, 3 * q - 2, 3, "quarter")),
        ("<quarter> -|/ <year>", lambda c, q, y: _written(y, 3 * q - 2, 3, "quarter")),
        ("<half> -|/|of? <year>", lambda c, half, year: mean.half_year(year, half)),
        ("<half> of? <definite>", lambda c, half, year: mean.in_year(year, 6 * half - 5, 6, "span")),
        ("<rank> quarter ,? <definite>", lambda c, n, year: nth_part(definite(year), n, "quarter")),
        (
            "<definite> ,? the? <rank> quarter",
            lambda c, year, n: nth_part(definite(year), n, "quarter") if year.unit == "year" else None,
        ),
        ("<year> ,? <month>", _unless_a_noun_follows(lambda c, y, month: _written(y, month))),
        ("<definite> ' s <quarter>", lambda c, year, q: mean.in_year(year, 3 * q - 2, 3, "quarter")),
        ("<definite> ,? in <yearly>", _unless_a_noun_follows(lambda c, year, yearly: mean.in_year(year, *yearly))),
        ("<month> -|/ <year>", lambda c, month, year: _written(year, month)),
        ("calendar? week <number>", mean.plain_week),
        (
            "calendar? week <number> of|in|,? <definite>",
            lambda c, number, year: (
                mean.iso_week(year, number) if year.form is Form.BARE_YEAR or c.word_before in PREPOSITIONS else None
            ),
        ),
        ("<definite> -? <iso_week>", lambda c, year, number: mean.iso_week(year, number)),
        ("<year> -? <half>", lambda c, year, half: mean.half_year(year, half)),
        ("<year> -|/ <month_figure>", lambda c, year, month: months(year, month).with_form(Form.BARE_YEAR)),
        ("<month_figure> / <year>", lambda c, month, year: months(year, month).with_form(Form.BARE_YEAR)),
    ],
    # After "the 15th of" or "Tuesday of", "the next month" is a calendar month and not the next 30 days.
    "whole": [
        ("<period>", _same),
        ("the next|following <calendar_unit>", lambda c, unit: mean.whole_unit(c, 1, unit)),
        ("this|the coming|upcoming month", lambda c: calendar_period(c.today, "month", 1)),
        ("this past month", lambda c: calendar_period(c.today, "month", -1)),
        ("the previous|last <calendar_unit>", lambda c, unit: mean.whole_unit(c, -1, unit)),
    ],
    "month_and_day": [
        ("<month_name> the? <day_number>", lambda c, month, day: (month, day)),
        ("<day_number> of|.? <month>", lambda c, day, month: (month, day)),
        ("the <ordinal> of <month>", lambda c, day, month: (month, day)),
        (
            "<month> <number>",
            lambda c, month, day: (
                (month, day) if day >= 10 and (c.ends_a_date or c.word_after in ("two", "nineteen", "twenty")) else None
            ),
        ),
        ("<month> -|/ <day_number>", mean.joined_month_and_day),
        ("<month> . <nth>", lambda c, month, day: (month, day)),
        (
            "<day_figure> - <month>",
            lambda c, day, month: (month, day) if c.stop - 1 in c.tokens.inside_compound else None,
        ),
    ],
    "figures": [("<day_figure> / <day_figure>", mean.figures_month_and_day)],
    "holiday_name": [(pattern, _always(each)) for pattern, each in HOLIDAYS.items()],
    "holiday_time": [
        ("<holiday_name>", _same),
        ("<holiday_name> eve", holiday.eve),
        ("the eve of <holiday_name>", holiday.eve),
        ("<holiday_name> week", lambda c, each: each._replace(widened_to="week")),
        ("the? week of <holiday_name>", lambda c, each: each._replace(widened_to="week")),
        ("the? <holiday_name> long? weekend", lambda c, each: each._replace(widened_to="weekend")),
        ("the? long? weekend of <holiday_name>", lambda c, each: each._replace(widened_to="weekend")),
    ],
    "holiday": [
        ("<holiday_time>", holiday.bare),
        ("<step> <holiday_time>", holiday.stepped),
        ("this past <holiday_time>", lambda c, each: holiday.stepped(c, -1, each)),
        (
            "this|the coming|upcoming <holiday_time>",
            _unless_a_noun_follows(lambda c, each: holiday.stepped(c, 1, each)),
        ),
        ("the? <holiday_time> before last", _unless_a_noun_follows(lambda c, each: holiday.years_ago(c, 2, each))),
        ("<number> christmases ago", lambda c, count: holiday.years_ago(c, count, CHRISTMAS)),
        ("<holiday_time> of|in|,? <definite>", holiday.in_year),
        ("<definite> <holiday_time>", _HOLIDAY_AFTER_YEAR),
        ("<definite> ' s <holiday_time>", _HOLIDAY_AFTER_YEAR),
        ("<definite> ,? on|at|for <holiday_time>", _HOLIDAY_AFTER_YEAR),
    ],
    "date": [
        ("<month_and_day>", mean.yearless_day),
        ("<figures>", lambda c, day: mean.cued(c, mean.yearless_day(c, day))),
        ("<figures> of|,? <definite>", lambda c, day, year: mean.cued(c, mean.day_in_year(year, *day))),
        ("<figures> / <short_year>", lambda c, day, year: mean.written_day(year, *day)),
        ("<day_figure> -|/ <month> -|/ <short_year>", lambda c, d, month, y: mean.written_day(y, month, d)),
        (
            "<definite> ,? on? <month_and_day>",
            _unless_a_noun_follows(lambda c, year, day: mean.day_in_year(year, *day)),
        ),
        ("<step> <month_and_day>", _unless_a_noun_follows(mean.stepped_day)),
        ("<month_and_day> ,|of? <definite>", lambda c, day, year: mean.day_in_year(year, *day)),
        ("<year> -|/|. <month_figure> -|/|. <day_figure>", lambda c, *ymd: mean.written_day(*ymd)),
        ("<year> -|/ <month> -|/ <day_figure>", lambda c, *ymd: mean.written_day(*ymd)),
        ("<day_figure> .? <short_month> . <year>", lambda c, d, month, y: mean.written_day(y, month, d)),
        ("<day_figure> -|/ <month> -|/ <year>", lambda c, d, month, y: mean.written_day(y, month, d)),
        ("<day_figure> -|/|. <day_figure> -|/|. <year>", mean.figures_day),
    ],
    "day": [
        ("<near_day>", lambda c, step: calendar_period(c.today, "day", step)),
        ("this morning|afternoon|evening", lambda c: one_day(c.today)),
        ("last night|nite|evening", lambda c: calendar_period(c.today, "day", -1)),
        ("the? day before yesterday", lambda c: calendar_period(c.today, "day", -2)),
        ("the night before last", lambda c: calendar_period(c.today, "day", -2)),
        ("the? day after tomorrow|tmrw|tmr", lambda c: calendar_period(c.today, "day", 2)),
        ("<date>", _same),
        ("<holiday>", _same),
        ("<weekday> the <ordinal>", mean.numbered_weekday),
        ("<weekday> ,? the? <nth>", _unless_a_noun_follows(mean.numbered_weekday)),
        ("last|this|next <weekday> ,? the <nth>", _unless_a_noun_follows(mean.numbered_weekday)),
        (
            "<near_day> ,? <month_and_day>",
            lambda c, step, day: mean.day_said_twice(c, calendar_period(c.today, "day", step), day),
        ),
        ("<definite> ,? <month_and_day>", mean.day_said_twice),
        ("<definite> ,? <figures>", mean.day_said_twice),
        ("the? <weekday> after next", _unless_a_noun_follows(lambda c, weekday: c.weekdays(weekday)(2))),
        (
            "the? <weekday> before last",
            _unless_a_noun_follows(lambda c, day: mean.occurrences_ago(c, (2, 2), c.weekdays(day))),
        ),
        ("<any_weekday> ,? <date>", lambda c, _, day: day),
        ("<weekday>", lambda c, weekday: mean.bare_weekly(c, c.weekdays(weekday))),
        ("<any_weekday> of|in|,? <named>", lambda c, day, week: mean.weekdays_in(week, day, day)),
        (f"<weekday> {_DAY_PART} of? <named>", lambda c, day, week: mean.weekdays_in(week, day, day)),
        ("<weekday> at? <clock> <named>", lambda c, day, _, week: mean.weekdays_in(week, day, day)),
        ("<named> ,? on <any_weekday>", _unless_a_noun_follows(lambda c, week, day: mean.weekdays_in(week, day, day))),
        ("<named> ' s <weekday>", _unless_a_noun_follows(lambda c, week, day: mean.weekdays_in(week, day, day))),
        ("<named> on? <weekday>", lambda c, week, day: mean.weekdays_in(week, day, day)),
        ("the? <ordinal> of <whole>", lambda c, day, month: mean.days_in(month, day, day)),
        ("the? <ordinal> day of|in <whole>", lambda c, day, month: mean.days_in(month, day, day)),
        (
            "<any_weekday> of|in? the next|following week",
            lambda c, day: (week := mean.whole_unit(c, 1, "week")) and mean.weekdays_in(week, day, day),
        ),
        (
            "<named> -|– <weekday>",
            lambda c, week, day: None if c.word_after.isalpha() else mean.weekdays_in(week, day, day),
        ),
        (
            "<day_figure> <definite>",
            lambda c, day, month: mean.day_beside_month(c, day, month) if c.word_before == "on" else None,
        ),
        ("the? <nth> in|,? <definite>", mean.day_beside_month),
        ("the? <day_figure> of <definite>", mean.day_beside_month),
        ("<definite> ,? on the? <ordinal>", mean.day_after_month),
        ("<definite> ,? the? <nth>", mean.day_after_month),
        ("the <ordinal> of the month", lambda c, day: mean.days_in(mean.in_this_unit(c, "month"), day, day)),
        ("the? <rank> <weekday> of|in <whole>", mean.ranked_weekday),
        ("the <rank> <weekday> <definite>", mean.ranked_weekday),
        (
            "the <rank> <weekday> of the month",
            lambda c, n, day: mean.ranked_weekday(c, n, day, mean.in_this_unit(c, "month")),
        ),
    ],
    "origin": [
        ("<day>", lambda c, day: day if day.unit == "day" else None),
        ("<named>", lambda c, period: period if period.unit == "day" else None),
    ],
    "when": [
        ("<day>", _same),
        ("<period>", _same),
        ("the weekend", lambda c: mean.bare_weekly(c, c.weekends())),
        # Counted from a day.
        ("<length> ago|back", lambda c, length: mean.offset(one_day(c.today), length, -1)),
        ("<length> ago <near_day>", mean.anniversary),
        ("this day <step> year", lambda c, step: one_day(shift(c.today, step, "year"))),
        (
            "this <calendar_unit> <step> year",
            lambda c, unit, step: calendar_period(shift(c.today, step, "year"), unit),
        ),
        ("<length> from now", lambda c, length: mean.offset(one_day(c.today), length, 1)),
        ("<length> prior to <origin>", lambda c, length, day: mean.offset(day, length, -1)),
        ("<length> earlier than <origin>", lambda c, length, day: mean.offset(day, length, -1)),
        ("<length> later than <origin>", lambda c, length, day: mean.offset(day, length, 1)),
        (
            "a|one week ago on? <weekday>",
            _unless_a_noun_follows(lambda c, day: mean.occurrences_ago(c, (2, 2), c.weekdays(day))),
        ),
        ("this|same time|day <step> week", lambda c, step: one_day(shift(c.today, step, "week"))),
        ("this|same day <step> month", lambda c, step: one_day(shift(c.today, step, "month"))),
        ("in <number> more <unit>", lambda c, n, unit: mean.delay(c, (Amount(n, n, unit),))),
        (
            "a|one week on <weekday>",
            lambda c, day: one_day(shift(c.coming(c.weekdays(day)).first, 1, "week")).with_form(Form.DELAY),
        ),
        ("<minutes> ago", lambda c, minutes: mean.minutes_away(c, minutes, -1, Form.RELATIVE)),
        ("<minutes> from now", lambda c, minutes: mean.minutes_away(c, minutes, 1, Form.RELATIVE)),
        ("in <minutes>", lambda c, minutes: mean.minutes_away(c, minutes, 1, Form.DELAY)),
        (f"<number> {_WORKING} days|day ago", lambda c, n: one_day(add_working_days(c.today, -n))),
        (f"<number> {_WORKING} days|day from now|today", lambda c, n: one_day(add_working_days(c.today, n))),
        ("<number> <seasons> ago", mean.seasons_ago),
        ("<number> quarters ago", lambda c, n: calendar_period(c.today, "quarter", -n)),
        ("<length> hence", lambda c, length: mean.offset(one_day(c.today), length, 1)),
        ("<length> <direction> <origin>", lambda c, length, sign, day: mean.offset(day, length, sign)),
        ("<count> nights ago", lambda c, n: mean.offset(one_day(c.today), (Amount(n[0], n[1], "day"),), -1)),
        ("<count> weekends|weekend ago", lambda c, count: mean.occurrences_ago(c, count, c.weekends())),
        ("<count> <weekdays> ago", lambda c, count, day: mean.occurrences_ago(c, count, c.weekdays(day))),
        ("<number> <weekdays> from now", lambda c, n, day: mean.occurrence_ahead(c, n, c.weekdays(day))),
        ("the <calendar_unit> <direction> <origin>", mean.unit_beside),
        ("the day|night <direction> <origin>", lambda c, sign, day: mean.unit_beside(c, "day", sign, day)),
        ("the <weekday> <direction> <origin>", mean.weekday_beside),
        ("the other day|night", lambda c: mean.offset(one_day(c.today), (Amount(2, 7, "day"),), -1)),
        ("in <length>", mean.delay),
        (
            f"in <number> {_WORKING} days|day",
            lambda c, n: one_day(add_working_days(c.today, n)).with_form(Form.DELAY),
        ),
        # Stretches that touch today.
        ("the|these? past|last|previous <length>", mean.past),
        ("the past|last <unit>", lambda c, unit: mean.past(c, (Amount(1, 1, unit),))),
        ("this past <unit>", lambda c, unit: mean.past(c, (Amount(1, 1, unit),))),
        ("the|these? next|coming|upcoming <length>", mean.ahead),
        ("<number> past <units>", lambda c, n, unit: mean.past(c, (Amount(n, n, unit),))),
        ("<number> next|coming|upcoming <units>", lambda c, n, unit: mean.ahead(c, (Amount(n, n, unit),))),
        (f"the? past|last|previous <number> {_WORKING} days", lambda c, n: mean.working_days(c, -n)),
        (
            f"the? next|coming|upcoming <number> {_WORKING} days",
            lambda c, n: None if c.tense is Tense.PAST else mean.working_days(c, n),
        ),
        (
            "the? past|last <minutes>",
            lambda c, minutes: mean.minutes_from_now(c, minutes, -1) if minutes >= 720 or c.is_query else None,
        ),
        ("the past|last hour", lambda c: mean.minutes_from_now(c, 60, -1) if c.is_query else None),
        ("within the? next? <minutes>", lambda c, minutes: mean.minutes_from_now(c, minutes, 1).with_form(Form.DELAY)),
        (
            "the? next <minutes>",
            lambda c, minutes: mean.minutes_from_now(c, minutes, 1) if c.tense is Tense.FUTURE else None,
        ),
        (f"<step> {_WORKING} week", mean.working_week),
        ("<step> workweek", mean.working_week),
        ("this? <calendar_unit> to date", mean.unit_to_date),
        ("ytd|year-to-date", lambda c: mean.until_today(c, "year")),
        ("the next <unit>", lambda c, unit: mean.unit_ahead(c, Amount(1, 1, unit))),
        ("the next <unit> or two", lambda c, unit: mean.unit_ahead(c, Amount(1, 2, unit))),
        (
            "within the? next|coming|upcoming? <length>",
            lambda c, n: mean.stretch(one_day(c.today), n, 1, Form.DELAY),
        ),
        (
            "less than <length> ago",
            lambda c, length: mean.stretch(one_day(c.today), length, -1, Form.RELATIVE),
        ),
        (
            "less than <length> <direction> <origin>",
            lambda c, n, sign, day: mean.stretch(day, n, sign, day.form),
        ),
        ("within <length> from|of <origin>", lambda c, length, day: mean.stretch(day, length, 1, day.form)),
        ("earlier this <calendar_unit>", mean.until_today),
        ("earlier last|next <calendar_unit>", lambda c, unit: mean.half_of_stepped(c, 0, unit)),
        ("later last|next <calendar_unit>", lambda c, unit: mean.half_of_stepped(c, 2, unit)),
        ("earlier in the week", lambda c: mean.until_today(c, "week")),
        ("later this <calendar_unit>", mean.from_today),
        ("later in the <calendar_unit>", mean.rest_of),
        ("the? rest|remainder of? this|current <calendar_unit>", mean.from_today),
        ("the? rest|remainder of? the|my? <calendar_unit>", mean.rest_of),
        # Parts of a period.
        ("<part_adverb> -|in? <period>", mean.early_or_late),
        ("the? <part> of <period>", lambda c, part, period: edge_of(definite(period), part)),
        ("the? end of the? <calendar_unit>", mean.end_of_current),
        (
            "the? end of the? day",
            lambda c: (
                one_day(c.today).with_form(Form.DELAY)
                if c.word_before in ("by", "before") and c.word_after not in NEAR_DAYS and c.word_after != "on"
                else None
            ),
        ),
        ("the? <rank> half of <period>", lambda c, n, p: part_of(definite(p), 0 if n == 1 else 2)),
        ("the? <rank> <calendar_unit> of|in <period>", lambda c, n, unit, p: nth_part(definite(p), n, unit)),
        ("the <rank> <calendar_unit> <named>", lambda c, n, unit, p: nth_part(definite(p), n, unit)),
        ("the? first <amount> of <period>", lambda c, amount, p: mean.outer_part(p, amount, 1)),
        ("the? last|final <amount> of <period>", lambda c, amount, p: mean.outer_part(p, amount, -1)),
        ("the? <rank> day of <whole>", lambda c, n, period: nth_part(definite(period), n, "day")),
        ("the <rank> day of the <calendar_unit>", lambda c, n, unit: nth_part(mean.in_this_unit(c, unit), n, "day")),
        (
            "the week of|starting|beginning|commencing on? <definite>",
            lambda c, day: calendar_period(day.first, "week") if day.unit == "day" else None,
        ),
        (
            "the week of the <nth>",
            lambda c, n: (
                (day := mean.day_of_month(c, n)) and calendar_period(day.first, "week").with_form(Form.YEARLESS)
            ),
        ),
        (
            "the? <calendar_unit> of|starting|beginning|commencing on? <date>",
            lambda c, unit, day: calendar_period(day.first, unit).with_form(day.form),
        ),
    ],
    "timed_day": [
        ("<clock> on? <day>", lambda c, _, day: day),
        ("<day> ,|at? <clock>", lambda c, day, _: day),
        (f"<day> {_DAY_PART}", _same),
    ],
    "end": [("<when>", _same), ("<timed_day>", _same), ("now", lambda c: one_day(c.today))],
    "day_range": [
        (f"from|between? the? <day_number> {_TO} the? <day_number>", lambda c, *days: days),
        ("between the? <day_number> and the? <day_number>", lambda c, *days: days),
    ],
    "weekday_range": [
        (f"from? <any_weekday> {_TO} <any_weekday>", lambda c, *days: days),
        ("between <any_weekday> and <any_weekday>", lambda c, *days: days),
    ],
    "phrase": [
        ("<when>", _same),
        ("the <nth>", lambda c, day: mean.cued(c, mean.day_of_month(c, day))),
        ("<any_weekday>", lambda c, day: mean.cued(c, mean.bare_weekly(c, c.weekdays(day)))),
        ("<day_range> of <period>", lambda c, days, month: mean.days_in(month, *days)),
        ("<day_range> in? <period>", mean.figures_beside_month),
        ("<month_name> <day_range>", lambda c, month, days: mean.days_in(mean.named_month(c, month), *days)),
        ("from <day_number> to <date>", lambda c, first, end: mean.days_up_to(first, end)),
        (
            "<month_name> <day_range> ,? <any_year>",
            lambda c, month, days, y: mean.days_in(_written(y, month), *days),
        ),
        (f"<step> <any_weekday> {_TO} <weekday>", mean.stepped_weekdays),
        ("<named> <weekday_range>", lambda c, week, days: mean.weekdays_in(week, *days)),
        ("<weekday_range> of? <named>", lambda c, days, week: mean.weekdays_in(week, *days)),
        ("between <end> and|to|through|-|– <end>", mean.between),
        (f"from <end> {_TO} <end>", mean.between),
        ("<when> till|until|through|thru|-|– <end>", mean.between_unmarked),
        ("<date> to <date>", mean.between),
        ("<month> and|or <month> ,|of? <definite>", mean.two_months),
        (f"from <origin> {_TO} <length> later", mean.until_later),
        ("for <length> ,? from <origin>", mean.lasting),
        ("for? <length> ,? starting|beginning from|on? <origin>", mean.lasting),
    ],
}
