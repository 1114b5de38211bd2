"""The dates that a query names."""

from tests.support.signals import comes_first, crowd, fails_with


@fails_with(dates_weight=0)
def what_was_said_in_the_querys_dates_comes_first(ada):
    ada.entry("We discussed the budget and the new office.", at="2026-03-10")
    ada.entry("We discussed the budget.", at="2026-05-12")
    return lambda: comes_first("office", ada, "budget discussion in March 2026")


@fails_with(days_to_report=0)
def what_was_said_a_few_days_later_counts_too(ada):
    ada.entry("We discussed the budget and the new office.", at="2026-03-13")
    ada.entry("We discussed the budget.", at="2026-05-12")
    return lambda: comes_first("office", ada, "budget discussion on 10 March 2026")


@fails_with(dates_weight=0)
def what_refers_to_the_querys_dates_comes_first(ada):
    ada.entry("We discussed the budget and the new office two months ago.", at="2026-05-12")
    ada.entry("We discussed the budget.", at="2026-05-12")
    return lambda: comes_first("office", ada, "budget discussion in March 2026")


@fails_with(dates_weight=0)
def a_day_is_found_though_a_pool_of_other_passages_is_nearer_in_meaning(ada):
    ada.entry("The boiler was serviced.", at="2026-03-10")
    crowd(ada, (f"Sam: Day {n} was a day like any other." for n in range(150)))
    return lambda: comes_first("boiler", ada, "yesterday", asked_at="2026-03-11")


@fails_with(longest_reference=0)
def a_month_refers_to_each_of_its_days(ada):
    ada.entry("We discussed the budget and the new office last month.", at="2026-04-20")
    ada.entry("We discussed the budget.", at="2026-04-20")
    return lambda: comes_first("office", ada, "budget discussion on 10 March 2026")


@fails_with(longest_reference=10_000)
def a_year_is_too_vague_to_refer_to_one_day(ada):
    ada.entry("We discussed the budget and the new office last year.", at="2026-04-20")
    ada.entry("We discussed the budget.", at="2026-04-20")
    return lambda: not comes_first("office", ada, "budget discussion on 10 March 2025")


@fails_with(dates_weight=0)
def the_day_itself_beats_the_days_after(ada):
    ada.entry("We deployed the billing service to the new cluster.", at="2026-07-25")
    ada.entry("We deployed billing.", at="2026-07-26")
    return lambda: comes_first("cluster", ada, "billing deployment on 25 July 2026")
