"""The table of phrases. Each group is built from word classes and the groups above it; `c` is the PhraseContext."""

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
        ("<year>", lambda c, year: months(year, 1, 12, "year").with_form(Form.BARE_YEAR)),
        ("the <decade>", lambda c, year: months(year, 1, 120, "decade").with_form(Form.BARE_YEAR)),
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
        ("<short_month> . <year>", lambda c, month, year: months(year, month).with_form(Form.WRITTEN)),
        ("<year> -? <quarter>", lambda c, y, q: months(y, 3 * q - 2, 3, "quarter").with_form(Form.WRITTEN)),
        ("<quarter> -|/ <year>", lambda c, q, y: months(y, 3 * q - 2, 3, "quarter").with_form(Form.WRITTEN)),
        ("<half> -|/|of? <year>", lambda c, half, year: mean.half_year(year, half)),
        ("<year> -? <half>", lambda c, year, half: mean.half_year(year, half)),
        ("<year> -|/ <month_figure>", lambda c, year, month: months(year, month).with_form(Form.BARE_YEAR)),
        ("<month_figure> / <year>", lambda c, month, year: months(year, month).with_form(Form.BARE_YEAR)),
    ],
    "month_and_day": [
        ("<month_name> the? <day_number>", lambda c, month, day: (month, day)),
        ("<day_number> of|.? <month>", lambda c, day, month: (month, day)),
        ("the <ordinal> of <month>", lambda c, day, month: (month, day)),
    ],
    "date": [
        ("<month_and_day>", lambda c, day: c.by_tense(c.anniversaries(*day)).with_form(Form.YEARLESS)),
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
        ("last night|evening", lambda c: calendar_period(c.today, "day", -1)),
        ("the? day before yesterday", lambda c: calendar_period(c.today, "day", -2)),
        ("the night before last", lambda c: calendar_period(c.today, "day", -2)),
        ("the? day after tomorrow|tmrw", lambda c: calendar_period(c.today, "day", 2)),
        ("<date>", _same),
        ("<weekday> the <ordinal>", mean.numbered_weekday),
        ("<any_weekday> ,? <date>", lambda c, _, day: day),
        ("<weekday>", lambda c, weekday: mean.bare_weekly(c, c.weekdays(weekday))),
        ("<any_weekday> of|,? <named>", lambda c, day, week: mean.weekdays_in(week, day, day)),
        ("<named> on? <weekday>", lambda c, week, day: mean.weekdays_in(week, day, day)),
        ("the? <ordinal> of <period>", lambda c, day, month: mean.days_in(month, day, day)),
        ("the? <rank> <weekday> of|in <period>", mean.ranked_weekday),
    ],
    "origin": [("<day>", _same), ("<named>", lambda c, period: period if period.unit == "day" else None)],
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
            "in <number> business|working days",
            lambda c, n: one_day(add_working_days(c.today, n)).with_form(Form.DELAY),
        ),
        # Stretches that touch today.
        ("the|these? past|last|previous <length>", mean.past),
        ("the past|last <unit>", lambda c, unit: mean.past(c, (Amount(1, 1, unit),))),
        ("this past <unit>", lambda c, unit: mean.past(c, (Amount(1, 1, unit),))),
        ("the|these? next|coming|upcoming <length>", mean.ahead),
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
        ("earlier in the week", lambda c: mean.until_today(c, "week")),
        ("later this <calendar_unit>", mean.from_today),
        ("later in the <calendar_unit>", mean.rest_of),
        ("the? rest of? this|current <calendar_unit>", mean.from_today),
        ("the? rest of? the|my? <calendar_unit>", mean.rest_of),
        # Parts of a period.
        ("<part_adverb> -|in? <period>", mean.early_or_late),
        ("the? <part> of <period>", lambda c, part, period: edge_of(definite(period), part)),
        ("the end of the <calendar_unit>", mean.end_of_current),
        ("the? <rank> half of <period>", lambda c, n, p: part_of(definite(p), 0 if n == 1 else 2)),
        ("the? <rank> <calendar_unit> of|in <period>", lambda c, n, unit, p: nth_part(definite(p), n, unit)),
        ("the <rank> <calendar_unit> <named>", lambda c, n, unit, p: nth_part(definite(p), n, unit)),
        ("the? first <amount> of <period>", lambda c, amount, p: mean.outer_part(p, amount, 1)),
        ("the? last|final <amount> of <period>", lambda c, amount, p: mean.outer_part(p, amount, -1)),
        ("the? <rank> day of <period>", lambda c, n, period: nth_part(definite(period), n, "day")),
        (
            "the? <calendar_unit> of|starting|beginning|commencing on? <date>",
            lambda c, unit, day: calendar_period(day.first, unit).with_form(day.form),
        ),
    ],
    "end": [("<when>", _same), ("now", lambda c: one_day(c.today))],
    "day_range": [
        (f"from|between? the? <day_number> {_TO} the? <day_number>", lambda c, *days: days),
        ("between the? <day_number> and the? <day_number>", lambda c, *days: days),
    ],
    "weekday_range": [
        (f"from <any_weekday> {_TO} <any_weekday>", lambda c, *days: days),
        ("between <any_weekday> and <any_weekday>", lambda c, *days: days),
    ],
    "phrase": [
        ("<when>", _same),
        ("<day_range> of <period>", lambda c, days, month: mean.days_in(month, *days)),
        ("<day_range> in? <period>", mean.figures_beside_month),
        ("<month_name> <day_range>", lambda c, month, days: mean.days_in(mean.named_month(c, month), *days)),
        ("from <day_number> to <date>", lambda c, first, end: mean.days_up_to(first, end)),
        (
            "<month_name> <day_range> ,? <year>",
            lambda c, month, days, y: mean.days_in(months(y, month).with_form(Form.WRITTEN), *days),
        ),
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
