import re

import pytest

from tests.sql import catalogue
from tests.support.roles import psql, role_of

_COOKBOOK = catalogue.REFERENCE.with_name("sql.md").read_text("utf-8").partition("\n## Cookbook")[2]
# A heading, a query, and what psql prints for it if that is the same every time.
RECIPES = re.findall(r"### (.+)\n(?s:.*?)```sql\n((?s:.*?))```\n(?:\n```\n((?s:.*?))```)?", _COOKBOOK)


def test_the_reference_is_the_catalogue(managed):
    written = catalogue.REFERENCE.read_text("utf-8")
    assert written == catalogue.reference(managed.owner.url), "Run python -m tests.sql.catalogue"


def test_everything_published_has_a_comment_and_plain_types(managed):
    url = managed.owner.url
    for name, comment, columns in catalogue.views(url) + catalogue.types(url):
        assert comment, name
        assert [column for column, type_, meaning in columns if not meaning or "memory_private" in type_] == [], name
    assert all(comment for _, comment, _, _ in catalogue.functions(url))


@pytest.fixture(scope="module")
def demo_analyst(managed, api):
    with managed.analyst("demo") as analyst:
        yield analyst


def test_every_recipe_is_run():
    assert len(RECIPES) == _COOKBOOK.count("```sql") >= 10


@pytest.mark.parametrize(("query", "shown"), [pytest.param(*recipe, id=title) for title, *recipe in RECIPES])
def test_a_recipe_answers_as_the_cookbook_shows(managed, demo_analyst, query, shown):
    finished = psql(managed.admin, query, role_of(demo_analyst))
    printed = finished.stdout
    assert finished.returncode == 0 and "(0 rows)" not in printed, finished.stderr
    if shown:
        assert [line.rstrip() for line in printed.splitlines()[:-2]] == shown.splitlines()
