"""The table of phrases. Each group is built from word classes and the groups above it; `m` is the moment."""

from pgrecall.text.time_phrases import meanings as mean
from pgrecall.text.time_phrases.meanings import Amount, definite
from pgrecall.text.time_phrases.parser import Rules
from pgrecall.text.time_phrases.periods import (
    Form,
    add_working_days,
    calendar_period,
    edge_of,
    months,
    nth_part,
    one_day,
    part_of,
    shift,
)


def _same(_: object, value: object) -> object:
    return value


_TO = "to|till|until|through|thru|-|–"

RULES: Rules = {
    "number": [
        ("<number_word>", _same),
        ("<tens> -? <ones>", lambda m, tens, ones: tens + ones),
    ],
    "ordinal": [
        ("<ordinal_word>", _same),
        ("<tens> -? <ordinal_word>", lambda m, tens, ones: tens + ones),
    ],
    "day_number": [("<day_figure>", _same), ("<ordinal>", _same)],
    "count": [
        ("<number>", lambda m, n: (n, n)),
        ("a|an", lambda m: (1, 1)),
        ("a? <vague> of?", _same),
        (
            "<number> or|to|-|– <number>",
            lambda m, low, high: (low, high) if low < high <= 2 * low + 1 else None,
        ),
    ],
    "amount": [
        ("<count> <unit>", lambda m, count, unit: Amount(count[0], count[1], unit)),
        ("a|one <unit> or two", lambda m, unit: Amount(1, 2, unit)),
        ("<count> <unit> or so", lambda m, count, unit: Amount(count[0], count[1], unit, is_rough=True)),
        ("half a year", lambda m: Amount(6, 6, "month")),
        ("a|one year and a half", lambda m: Amount(17, 19, "month")),
        ("<number> and a half years", lambda m, n: Amount(12 * n + 5, 12 * n + 7, "month")),
        ("a|one <unit> and a half", lambda m, unit: None if unit == "year" else Amount(1, 2, unit)),
        (
            "<number> and a? half <unit>",
            lambda m, n, unit: None if unit == "year" else Amount(n, n + 1, unit),
        ),
    ],
    "length": [
        ("<amount>", lambda m, amount: (amount,)),
        (
            "about|around|roughly|almost|nearly|approximately <amount>",
            lambda m, a: (a._replace(is_rough=True),),
        ),
        ("<amount> and|,? <amount>", mean.two_amounts),
        ("<amount> ,? <amount> and|,? <amount>", lambda m, *amounts: amounts),
    ],
    "month_name": [("<month>", _same), ("<short_month> .", _same)],
    "yearly": [
        ("<month>", lambda m, month: (month, 1, "month")),
        ("<season>", lambda m, month: (month, 3, "season")),
        ("<quarter>", lambda m, quarter: (3 * quarter - 2, 3, "quarter")),
    ],
    "cycle": [
        ("<any_weekday>", lambda m, weekday: m.weekdays(weekday)),
        ("weekend", lambda m: m.weekends()),
        ("<yearly>", lambda m, yearly: m.yearly(*yearly)),
    ],
    "definite": [
        ("<step> <calendar_unit>", mean.stepped_unit),
        ("<step> <any_weekday>", mean.stepped_weekday),
        ("<step> <yearly>", lambda m, step, yearly: mean.stepped_yearly(m, step, m.yearly(*yearly))),
        ("this past <cycle>", lambda m, cycle: m.latest(cycle)),
        ("this|the coming|upcoming <cycle>", lambda m, cycle: m.coming(cycle)),
        ("this|the coming|upcoming week", lambda m: calendar_period(m.today, "week", 1)),
        ("the current <calendar_unit>", lambda m, unit: calendar_period(m.today, unit)),
        ("the <calendar_unit> after the? next", lambda m, unit: calendar_period(m.today, unit, 2)),
        ("the <calendar_unit> before last", lambda m, unit: calendar_period(m.today, unit, -2)),
        ("<year>", lambda m, year: months(year, 1, 12, "year").put_as(Form.BARE_YEAR)),
        ("the <decade>", lambda m, year: months(year, 1, 120, "decade").put_as(Form.BARE_YEAR)),
    ],
    "named": [
        ("<definite>", _same),
        ("<yearly>", lambda m, yearly: m.by_tense(m.yearly(*yearly)).put_as(Form.BARE_NAME)),
        ("the <season>", lambda m, month: m.by_tense(m.yearly(month, 3, "season")).put_as(Form.BARE_NAME)),
    ],
    "period": [
        ("<named>", _same),
        ("<yearly> of <definite>", lambda m, yearly, year: mean.in_year(year, *yearly)),
        ("<yearly> in|,? <definite>", mean.name_beside_year),
        ("the <season> of <definite>", lambda m, month, year: mean.in_year(year, month, 3, "season")),
        ("<short_month> . <year>", lambda m, month, year: months(year, month).put_as(Form.WRITTEN)),
        ("<year> -? <quarter>", lambda m, y, q: months(y, 3 * q - 2, 3, "quarter").put_as(Form.WRITTEN)),
        ("<quarter> -|/ <year>", lambda m, q, y: months(y, 3 * q - 2, 3, "quarter").put_as(Form.WRITTEN)),
        ("<half> -|/|of? <year>", lambda m, half, year: mean.half_year(year, half)),
        ("<year> -? <half>", lambda m, year, half: mean.half_year(year, half)),
        ("<year> -|/ <month_figure>", lambda m, year, month: months(year, month).put_as(Form.BARE_YEAR)),
        ("<month_figure> / <year>", lambda m, month, year: months(year, month).put_as(Form.BARE_YEAR)),
    ],
    "month_and_day": [
        ("<month_name> the? <day_number>", lambda m, month, day: (month, day)),
        ("<day_number> of|.? <month>", lambda m, day, month: (month, day)),
        ("the <ordinal> of <month>", lambda m, day, month: (month, day)),
    ],
    "date": [
        ("<month_and_day>", lambda m, day: m.by_tense(m.anniversaries(*day)).put_as(Form.YEARLESS)),
        ("<month_and_day> ,|of? <definite>", lambda m, day, year: mean.day_in_year(year, *day)),
        ("<year> -|/|. <month_figure> -|/|. <day_figure>", lambda m, *ymd: mean.written_day(*ymd)),
        ("<year> -|/ <month> -|/ <day_figure>", lambda m, *ymd: mean.written_day(*ymd)),
        ("<day_figure> .? <short_month> . <year>", lambda m, d, month, y: mean.written_day(y, month, d)),
        ("<day_figure> -|/ <month> -|/ <year>", lambda m, d, month, y: mean.written_day(y, month, d)),
        ("<day_figure> -|/|. <day_figure> -|/|. <year>", mean.figures_day),
    ],
    "day": [
        ("<near_day>", lambda m, step: calendar_period(m.today, "day", step)),
        ("this morning|afternoon|evening", lambda m: one_day(m.today)),
        ("last night|evening", lambda m: calendar_period(m.today, "day", -1)),
        ("the? day before yesterday", lambda m: calendar_period(m.today, "day", -2)),
        ("the night before last", lambda m: calendar_period(m.today, "day", -2)),
        ("the? day after tomorrow|tmrw", lambda m: calendar_period(m.today, "day", 2)),
        ("<date>", _same),
        ("<weekday> the <ordinal>", mean.numbered_weekday),
        ("<any_weekday> ,? <date>", lambda m, _, day: day),
        ("<weekday>", lambda m, weekday: mean.bare_weekly(m, m.weekdays(weekday))),
        ("<any_weekday> of|,? <named>", lambda m, day, week: mean.weekdays_in(week, day, day)),
        ("<named> on? <weekday>", lambda m, week, day: mean.weekdays_in(week, day, day)),
        ("the? <ordinal> of <period>", lambda m, day, month: mean.days_in(month, day, day)),
        ("the? <rank> <weekday> of|in <period>", mean.ranked_weekday),
    ],
    "origin": [("<day>", _same), ("<named>", lambda m, period: period if period.unit == "day" else None)],
    "when": [
        ("<day>", _same),
        ("<period>", _same),
        ("the weekend", lambda m: mean.bare_weekly(m, m.weekends())),
        # Counted from a day.
        ("<length> ago|back", lambda m, length: mean.offset(one_day(m.today), length, -1)),
        ("<length> ago <near_day>", mean.anniversary),
        ("this day <step> year", lambda m, step: one_day(shift(m.today, step, "year"))),
        (
            "this <calendar_unit> <step> year",
            lambda m, unit, step: calendar_period(shift(m.today, step, "year"), unit),
        ),
        ("<length> from now", lambda m, length: mean.offset(one_day(m.today), length, 1)),
        ("<length> hence", lambda m, length: mean.offset(one_day(m.today), length, 1)),
        ("<length> <direction> <origin>", lambda m, length, sign, day: mean.offset(day, length, sign)),
        ("<count> nights ago", lambda m, n: mean.offset(one_day(m.today), (Amount(n[0], n[1], "day"),), -1)),
        ("<count> weekends|weekend ago", lambda m, count: mean.occurrences_ago(m, count, m.weekends())),
        ("<count> <weekdays> ago", lambda m, count, day: mean.occurrences_ago(m, count, m.weekdays(day))),
        ("<number> <weekdays> from now", lambda m, n, day: mean.occurrence_ahead(m, n, m.weekdays(day))),
        ("the <calendar_unit> <direction> <origin>", mean.unit_beside),
        ("the day|night <direction> <origin>", lambda m, sign, day: mean.unit_beside(m, "day", sign, day)),
        ("the <weekday> <direction> <origin>", mean.weekday_beside),
        ("the other day|night", lambda m: mean.offset(one_day(m.today), (Amount(2, 7, "day"),), -1)),
        ("in <length>", mean.delay),
        (
            "in <number> business|working days",
            lambda m, n: one_day(add_working_days(m.today, n)).put_as(Form.DELAY),
        ),
        # Stretches that touch today.
        ("the|these? past|last|previous <length>", mean.past),
        ("the past|last <unit>", lambda m, unit: mean.past(m, (Amount(1, 1, unit),))),
        ("this past <unit>", lambda m, unit: mean.past(m, (Amount(1, 1, unit),))),
        ("the|these? next|coming|upcoming <length>", mean.ahead),
        ("the next <unit>", lambda m, unit: mean.unit_ahead(m, Amount(1, 1, unit))),
        ("the next <unit> or two", lambda m, unit: mean.unit_ahead(m, Amount(1, 2, unit))),
        (
            "within the? next|coming|upcoming? <length>",
            lambda m, n: mean.stretch(one_day(m.today), n, 1, Form.DELAY),
        ),
        (
            "less than <length> ago",
            lambda m, length: mean.stretch(one_day(m.today), length, -1, Form.RELATIVE),
        ),
        (
            "less than <length> <direction> <origin>",
            lambda m, n, sign, day: mean.stretch(day, n, sign, day.form),
        ),
        ("within <length> from|of <origin>", lambda m, length, day: mean.stretch(day, length, 1, day.form)),
        ("earlier this <calendar_unit>", mean.until_today),
        ("earlier in the week", lambda m: mean.until_today(m, "week")),
        ("later this <calendar_unit>", mean.from_today),
        ("later in the <calendar_unit>", mean.rest_of),
        ("the? rest of? this|current <calendar_unit>", mean.from_today),
        ("the? rest of? the|my? <calendar_unit>", mean.rest_of),
        # Parts of a period.
        ("<part_adverb> -|in? <period>", mean.early_or_late),
        ("the? <part> of <period>", lambda m, part, period: edge_of(definite(period), part)),
        ("the end of the <calendar_unit>", mean.end_of_current),
        ("the? <rank> half of <period>", lambda m, n, p: part_of(definite(p), 0 if n == 1 else 2)),
        ("the? <rank> <calendar_unit> of|in <period>", lambda m, n, unit, p: nth_part(definite(p), n, unit)),
        ("the <rank> <calendar_unit> <named>", lambda m, n, unit, p: nth_part(definite(p), n, unit)),
        ("the? first <amount> of <period>", lambda m, amount, p: mean.outer_part(p, amount, 1)),
        ("the? last|final <amount> of <period>", lambda m, amount, p: mean.outer_part(p, amount, -1)),
        ("the? <rank> day of <period>", lambda m, n, period: nth_part(definite(period), n, "day")),
        (
            "the? <calendar_unit> of|starting|beginning|commencing on? <date>",
            lambda m, unit, day: calendar_period(day.first, unit).put_as(day.form),
        ),
    ],
    "end": [("<when>", _same), ("now", lambda m: one_day(m.today))],
    "day_range": [
        (f"from|between? the? <day_number> {_TO} the? <day_number>", lambda m, *days: days),
        ("between the? <day_number> and the? <day_number>", lambda m, *days: days),
    ],
    "weekday_range": [
        (f"from <any_weekday> {_TO} <any_weekday>", lambda m, *days: days),
        ("between <any_weekday> and <any_weekday>", lambda m, *days: days),
    ],
    "phrase": [
        ("<when>", _same),
        ("<day_range> of <period>", lambda m, days, month: mean.days_in(month, *days)),
        ("<day_range> in? <period>", mean.figures_beside_month),
        ("<month_name> <day_range>", lambda m, month, days: mean.days_in(mean.named_month(m, month), *days)),
        ("from <day_number> to <date>", lambda m, first, end: mean.days_up_to(first, end)),
        (
            "<month_name> <day_range> ,? <year>",
            lambda m, month, days, y: mean.days_in(months(y, month).put_as(Form.WRITTEN), *days),
        ),
        ("<named> <weekday_range>", lambda m, week, days: mean.weekdays_in(week, *days)),
        ("<weekday_range> of? <named>", lambda m, days, week: mean.weekdays_in(week, *days)),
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
