import re
from datetime import date, timedelta


def test_an_empty_memory_says_how_to_begin(service, console, ada, scope):
    assert "pgrecall connect" in console(ada).get("/console").words
    page = console(service.agent(reads=[scope])).get("/console")
    assert "Nothing here yet" in page.words and "/console/new" not in page.text


def test_it_counts_only_what_the_key_may_read(service, console, ada, bob, scope):
    ada.fact("ferry", "port", "Cork")
    bob.fact("ferry", "port", "<b>Dublin</b>")
    ada.within(f"{scope}-b").note("a.md", "# One\n\nTea.\n\n# Two\n\nCoffee.")
    whole = console(ada).get("/console")
    assert "Facts 1 Entries 0 Documents 1" in whole.words and "2 scopes" in whole.words
    assert "Awaiting review 1 ferry — port: <b>Dublin</b> Overwrote: ferry — port: Cork" in whole.words
    assert re.findall(r"<title>.*?: (.*?)</title>", whole.text) == [
        f"2 changes by {ada.name}",
        f"1 change by {bob.name}",
    ]

    narrowed = service.agent(admin=True).narrowed(ada, scope)
    page = console(narrowed).get("/console")
    assert "Documents 0" in page.words and f"{scope}-b" not in page.text and f"1 change by {ada.name}" in page.words


def test_activity_is_by_utc_day_and_scopes_come_in_pages(service, ada, scope):
    for statement in ("Tea.", "The ferry leaves at noon."):
        ada.entry(statement)
    ada.within(f"{scope}-b").entry("Coffee.")
    first_day = date.fromisoformat(ada.call("get_overview", days=7)["firstDay"])
    # Two changes a second apart, on either side of midnight in UTC, by a session in a far zone.
    service.deployment.sql(f"""
        SET search_path = memory_private; SET timezone = 'Pacific/Kiritimati';
        SELECT record_changes((scope_id, writer_id, instant, NULL, NULL, NULL), 'store', ARRAY[min(m.id)])
        FROM memories AS m JOIN scopes AS s ON (s.id, name) = (scope_id, '{scope}'),
             CAST('{first_day + timedelta(days=2)}Z' AS timestamptz) AS midnight,
             unnest(ARRAY[midnight - interval '1 second', midnight]) AS instant
        GROUP BY scope_id, writer_id, instant
    """)
    days = [str(first_day + timedelta(days=later)) for later in (1, 2)]
    activity = ada.call("get_overview", days=7)["activity"]
    assert activity[:2] == [{"day": day, "source": ada.name, "changes": 1} for day in days]
    assert ada.call("get_overview", days=2)["activity"] == activity[2:]
    assert sum(day["changes"] for day in activity[2:]) == 2

    first = ada.call("get_overview", scope="*", limit=1)
    last = ada.call("get_overview", scope="*", limit=1, offset=first["nextOffset"])
    sizes = [(each["scope"], each["passages"]) for each in first["scopes"] + last["scopes"]]
    assert sizes == [(scope, 2), (f"{scope}-b", 1)] and "nextOffset" not in last


def test_the_chart_sums_the_quieter_agents(service, console, ada, scope):
    for number in range(6):
        service.agent(scope).fact(f"pier {number}", "is", "open")
    assert "2 changes by other agents" in console(ada).get("/console").words


def test_it_counts_all_that_awaits_review_and_logs_only_what_it_shows(service, console, ada, bob, scope):
    for number in range(5):
        ada.fact(f"pier {number}", "depth", "3 m"), bob.fact(f"pier {number}", "depth", f"1{number} m")
    reader = service.agent(scope, reads=[scope])
    page = console(reader).get("/console")
    read = service.agent(scope, admin=True).call("list_reads", agent=reader.name)["items"][0]
    assert len(read["ids"]) == page.words.count("depth:") == 6
    assert f"Awaiting review {len(ada.call('list_reviews')['items'])}" in page.words
