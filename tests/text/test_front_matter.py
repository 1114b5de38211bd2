from datetime import date

import pytest

from pgrecall.text.front_matter import day_in_name, split_front_matter


def read(source):
    front_matter, body = split_front_matter(f"---\n{source}\n---\nBody")
    assert body == "Body"
    return front_matter


@pytest.mark.parametrize(
    "source",
    [
        "date: 2024-03-25",
        "Created: '2024-03-25'",
        "date: 2024-03-25T00:30:00+09:00",
        "date: 2024-03-25 23:30:00 -8",
        "date: 2024/03/25",
        "date: 20240325",
        "created: 202403251030",
        "date: 2024年3月25日",
        "date: 2024-03-25 23:00 CST",
        "date: Mon 25.03.2024 10.30",
        "created: 1711368000",
        "created: 1711368000000",
        "title: a: b\ndate: 2024-03-25",
        "date: someday\ncreated: 2024-03-25",
        "date: March 25, 2024",
        "date: Monday, March 25th 2024, 3:04:05 pm",
        "date: Mon, 25 Mar 2024 23:00:00 GMT",
        "date: 25.03.2024",
        "date: 03/25/2024",
        "date: '[[2024-03-25]]'",
        "created: 2020-01-01\ndate: 2021-01-01\nsession_date: 2024-03-25",
        "date: {{date}}\ncreated: 2024-03-25",
        "seen: &day 2024-03-25\ndate: *day",
    ],
)
def test_day_is_read_as_written(source):
    assert read(source).day() == date(2024, 3, 25)


@pytest.mark.parametrize(
    "value",
    ["", "''", "null", "[]", "{{date}}", "{{date:YYYY-MM-DD}}T{{time}}", '"<% tp.date.now("Y: M") %>"'],
)
def test_placeholders_and_empty_values_are_no_day(value):
    assert read(f"date: {value}").day() is None


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("date: 2024-02-30", "2024-02-30"),
        ("date: 01/02/2024", "ambiguous"),
        ("date: someday", "expected a year"),
        ("date: 1.2.3", "expected a year"),
        ("a: b: c", "not valid YAML"),
        ("a: 'open\nb: c", "quoted scalar"),
        ("a: \x01", "special characters"),
        ('a: "\\UFFFFFFFF"', "not valid YAML"),
        pytest.param("a: " + "[" * 50_000, "nest", id="deep"),
    ],
)
def test_loose_front_matter_gets_a_warning_that_names_the_property(source, cause):
    front_matter = read(f"title: Trip\n{source}\ntags: [x, y]")
    [warning] = front_matter.warnings()
    assert f"line 3: {source.partition(':')[0]} " in warning and cause in warning
    assert (front_matter.title(), front_matter.day()) == ("Trip", None)
    assert front_matter.searchable_text().endswith("tags: x, y\n")


def test_values_that_are_not_yaml_are_kept_as_written():
    front_matter = read('# Mine\ntitle: Rules: harbour\nsee: [[A]], [[B]]\nsaid: "a "b" c"\nby: @mira\nat:home')
    assert front_matter.title() == "Rules: harbour"
    assert front_matter.searchable_text() == '# Mine\nsee: [[A]], [[B]]\nsaid: a "b" c\nby: @mira\nat: home\n'
    assert len(front_matter.warnings()) == 5
    assert len(read("a: b: c\n" * 1000).warnings()) == 11


@pytest.mark.parametrize(
    ("written", "order", "day"),
    [
        ("03/04/2025", "dmy", (4, 3)),
        ("03/04/2025", "mdy", (3, 4)),
        ("3.4.25", "dmy", (4, 3)),
        ("25/03/2025", "mdy", (3, 25)),
    ],
)
def test_the_date_order_settles_what_is_ambiguous(written, order, day):
    front_matter = read(f"date: {written}")
    assert (front_matter.day(order), front_matter.warnings(order)) == (date(2025, *day), [])


@pytest.mark.parametrize(
    "markdown",
    [
        "---\nNever closed.\n",
        "---\nJust prose.\n---\nMore.",
        "---\n# Heading\n---\nMore.",
        "---\n- a list\n---\nMore.",
        "---\n\n# Heading\n\nNote: prose\n\n---\nMore.",
        "---\nShe said: this: is prose\n---\nMore.",
    ],
)
def test_an_opening_rule_is_body(markdown):
    front_matter, body = split_front_matter(markdown)
    assert (front_matter.properties, body) == ([], markdown)


def test_properties_keep_their_spelling():
    front_matter = read(
        "title: On {{mustache}} tags\ndate: 2024-03-25\ntags: [a, b]\nzip: 01234\ncountry: no\n"
        "empty:\nlast: {{date}}\nauthor:\n  name: '[[Mira]]'"
    )
    assert front_matter.title() == "On {{mustache}} tags"
    assert front_matter.searchable_text() == "tags: a, b\nzip: 01234\ncountry: no\nauthor: name, [[Mira]]\n"


def test_aliases_do_not_multiply():
    levels = [f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 9)}]" for n in range(1, 30)]
    assert read("\n".join(["k0: &k0 [lol]", *levels])).searchable_text() == "k0: lol\n"


def test_escapes_yield_only_storable_text():
    assert read(r'title: "a\0b \ud800 \ud83d\ude00"').title() == "a b \ufffd 😀"


def test_a_long_property_costs_the_others_nothing():
    for length in (30_000, 300_000):
        front_matter = read(f'title: "Tea \\ud83d\\ude00"\nsummary: {"x" * length}\ndate: 2024-03-25')
        assert (front_matter.title(), front_matter.day(), front_matter.warnings()) == ("Tea 😀", date(2024, 3, 25), [])


def test_day_in_name():
    for name in ("2024-03-25", "Standup 2024_03_25 notes", "202403251130 Idea"):
        assert day_in_name(name) == date(2024, 3, 25)
    for name in ("Trip", "2024-02-30", "order 920240325"):
        assert day_in_name(name) is None
