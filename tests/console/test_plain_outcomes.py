"""A page says what is really so: of a misspelt scope, of what was just saved, and of where a query matches."""

import re

import pytest


@pytest.mark.parametrize(
    ("path", "nothing"),
    [("review", "Nothing awaits review"), ("lasting", "Nothing is lasting"), ("forget", "Nothing says it")],
)
def test_a_misspelt_scope_is_not_taken_for_one_with_nothing_to_do(console, ada, scope, path, nothing):
    ada.entry("Tea was at four.", lasting=False)
    me = console(ada)
    assert nothing in me.get(f"/console/{path}", scope=scope, topic="zeppelin hangars").words
    words = me.get(f"/console/{path}", scope=f"{scope}x", topic="zeppelin hangars").words
    assert f"The scope {scope}x is empty" in words and nothing not in words


def test_a_proposal_is_counted_as_one(console, ada, bob):
    bob.entry("Deploy whenever you like.", replaces=ada.entry("Never deploy on Friday.", pinned=True)["id"])
    assert "1 waiting: 1 conflict, proposal or request" in console(ada).get("/console/review").words


def test_adding_says_when_no_search_will_show_it(console, ada, scope):
    me, passed = console(ada), {"scope": scope, "expires_at": "2020-01-01T00:00"}
    for kind, typed in {
        "entry": {"statement": "Tea is at four."},
        "fact": {"subject": "tea", "predicate": "time", "object": "four", "at": "2019-01-01"},
        "document": {"path": "tea.md", "markdown": "Tea is at four."},
    }.items():
        words = me.post(f"/console/new?kind={kind}", **passed, **typed).words
        assert "so it is already history" in words and "front matter" not in words
    assert "date is in the future" in me.post("/console/new", scope=scope, statement="Soon.", at="2999-01-01").words
    broken = {"path": "broken.md", "markdown": "---\na: [\n---\nTea."}
    assert "front matter" in me.post("/console/new?kind=document", scope=scope, **broken).words


def test_a_document_opens_at_the_words_that_the_search_matched(console, ada):
    note = ada.note("a.md", "# Notes\n\nThe studio has a ramp & a lift.\n\nHer studies of the ramp are done.")
    me, path = console(ada), f"/console/memories/{note['id']}"
    for view in ("rendered", "source"):
        page = me.get(path, q="the study of ramps amp \0", view=view)
        assert re.findall(r"<mark.*?>(.*?)</mark>", page.text) == ["studies", "ramp"]
        assert '<mark id="match" tabindex="-1" autofocus>studies' in page.text
    assert "<mark" not in me.get(path, q="zeppelin").text
