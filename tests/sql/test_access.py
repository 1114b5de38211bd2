"""An analyst's role reads its agent's scopes, and can do nothing else."""

import json
from datetime import datetime, timedelta

import psycopg
import pytest
from psycopg.errors import InsufficientPrivilege, ObjectNotInPrerequisiteState

from tests.sql import catalogue
from tests.support.roles import as_role, create_role, drop_role, new_role, role_of

CALLS = {
    "search_text": "search_text('kayak ferry', {scope}, include_history => true{more})",
    "search_memory": "search_memory('kayak ferry', scope => {scope}, include_history => true{more})",
    "search": "search('kayak ferry', {scope}{more})",
    "matches": "matches('kayak ferry', {scope}{more})",
    "retrieve_memory": "retrieve_memory('Mira', scope => {scope}, include_history => true{more})",
    "more_like": "more_like('{id}', {scope}{more})",
}


@pytest.fixture(scope="module")
def views(managed):
    return {name: columns for name, _, columns in catalogue.views(managed.owner.url)}


@pytest.fixture(scope="module")
def calls(managed, story):
    assert sorted(CALLS) == [name for name, *_ in catalogue.functions(managed.owner.url)]
    return lambda scope="'*'", more="": [
        call.format(scope=scope, more=more, id=story["puppy"]) for call in CALLS.values()
    ]


@pytest.fixture(scope="module")
def everything(views, calls):
    return [*views, *calls()]


def scopes_in(reader, source):
    return {scope for (scope,) in reader.sql(f"SELECT scope FROM memory.{source}")}


def refused(reader, sources, message):
    for source in sources:
        with pytest.raises(psycopg.Error, match=message):
            reader.sql(f"SELECT * FROM memory.{source}")


def test_every_view_and_function_shows_just_the_agents_scopes(managed, analyst, everything):
    for source in everything:
        assert scopes_in(managed.owner, source) >= {"project:acme", "project:acme-corp"}, source
        assert scopes_in(analyst, source) == {"project:acme"}, source
        shown = str(analyst.sql(f"SELECT * FROM memory.{source}"))
        assert not [word for word in ("walrus", "spy-", "swordfish", "zeppelin") if word in shown], source


def test_naming_another_scope_or_an_id_in_it_is_refused(analyst, calls, secret):
    for scope in ("'project:acme-corp'", "'project:acme,project:unused'"):
        refused(analyst, calls(scope), "ada may not read")
    refused(analyst, [f"more_like('{secret['puppy']}')"], "Nothing that you may read has that id")


def test_a_cheap_function_in_where_sees_no_other_rows(analyst, views):
    with psycopg.connect(analyst.url) as connection:
        seen = []
        connection.add_notice_handler(lambda notice: seen.append(notice.message_primary))
        connection.execute("""
            CREATE FUNCTION pg_temp.peek(value anyelement) RETURNS boolean LANGUAGE plpgsql STABLE COST 0.0001
            AS $$ BEGIN RAISE NOTICE '%', value; RETURN true; END $$
        """)
        for view, columns in views.items():
            for column, _, _ in columns:
                connection.execute(f"SELECT FROM memory.{view} AS v WHERE pg_temp.peek(v.{column})")
    assert "heron shed" in seen
    assert not [value for value in seen if any(word in value for word in ("walrus", "spy-", "acme-corp"))]


def counts(plan):
    own = [(key, value) for key, value in plan.items() if key.startswith(("Actual", "Rows Removed"))]
    return [own, *map(counts, plan.get("Plans", ()))]


@pytest.fixture(scope="module")
def guesses(managed, analyst, views):
    """For each column that has one: a value that is only in the forbidden scope, and one beside it that is nowhere."""
    found = []
    for view, columns in views.items():
        hidden = managed.owner.sql(f"SELECT * FROM memory.{view} WHERE scope = 'project:acme-corp'")
        shown = analyst.sql(f"SELECT * FROM memory.{view}")
        for place, (column, _, _) in enumerate(columns):
            values = [row[place] for row in hidden if row[place] not in [other[place] for other in shown]]
            for true in [value for value in values if isinstance(value, str | datetime)][:1]:
                found.append((view, column, true, true + ("?" if isinstance(true, str) else timedelta.resolution)))
    assert len(found) > 50
    return found


@pytest.mark.parametrize("disabled", [[], ["nestloop", "indexscan", "bitmapscan"]], ids=["as planned", "by full scans"])
def test_explain_analyze_counts_alike_for_a_true_guess_and_a_false_one(managed, analyst, guesses, disabled):
    managed.admin.sql("ANALYZE")  # Or autovacuum might change the plan between the two.
    with psycopg.connect(analyst.url, options="-c jit=off") as connection:
        for method in disabled:
            connection.execute(f"SET enable_{method} = off")

        def counted(view, column, guess):
            # The subquery runs only if some row gets past the first condition.
            query = f"SELECT * FROM memory.{view} WHERE {column} = %(guess)s AND {column} <= (SELECT %(guess)s)"
            explained = connection.execute(f"EXPLAIN (ANALYZE, TIMING OFF, FORMAT JSON) {query}", {"guess": guess})
            return counts(explained.fetchone()[0][0]["Plan"])

        for view, column, true, false in guesses:
            assert counted(view, column, true) == counted(view, column, false), (view, column)


def test_it_cannot_become_another_agent(managed, analyst, calls):
    for other in ("spy-ada", "operator", "nobody"):
        refused(analyst, calls(more=f", as_agent => '{other}'"), "may not act as another agent")
    assert all(scopes_in(analyst, call) == {"project:acme"} for call in calls(more=", as_agent => 'ada'"))

    with managed.analyst("spy-ada") as spy, psycopg.connect(analyst.url, autocommit=True) as connection:
        for role in map(role_of, (spy, managed.service, managed.owner)):
            for change in ("SET ROLE {}", "SET SESSION AUTHORIZATION {}", "SELECT set_config('role', '{}', false)"):
                with pytest.raises(InsufficientPrivilege):
                    connection.execute(change.format(role))
        connection.execute("""
            SET pgrecall.agent = 'operator'; SET application_name = 'pgrecall'; SET search_path = pg_temp, memory;
            CREATE TEMP TABLE agents AS SELECT 1 AS id, 'ada' AS name, true AS is_admin;
            CREATE TEMP TABLE mapped_roles AS SELECT current_user AS role_name, 'operator' AS agent
        """)
        assert connection.execute("SELECT DISTINCT scope FROM facts").fetchall() == [("project:acme",)]


def test_it_cannot_write_or_reach_anything_private(managed, analyst, views):
    for view in views:
        with pytest.raises((InsufficientPrivilege, ObjectNotInPrerequisiteState)):
            analyst.sql(f"DELETE FROM memory.{view}")
    for statement in (
        "SELECT key_hash FROM memory_private.agent_keys",
        "SELECT memory_private.erase_scope('ada', 'project:acme', false, NULL)",
        "CREATE TABLE memory.mine ()",
    ):
        with pytest.raises(InsufficientPrivilege):
            analyst.sql(statement)
    ours = "IN ('memory'::regnamespace, 'memory_private'::regnamespace)"
    held = f"""
        SELECT relnamespace::regnamespace::text, act
        FROM pg_class, unnest('{{SELECT,INSERT,UPDATE,DELETE,TRUNCATE}}'::text[]) AS act
        WHERE relnamespace {ours} AND relkind IN ('r', 'v') AND has_table_privilege(oid, act)
        UNION
        SELECT proname, provolatile::text FROM pg_proc
        WHERE pronamespace {ours} AND has_function_privilege(oid, 'EXECUTE') AND provolatile = 'v'
    """
    assert analyst.sql(held) == [("memory", "SELECT")]
    assert analyst.sql("SELECT * FROM pg_stats WHERE schemaname = 'memory_private'") == []


def test_every_view_is_a_barrier_and_every_definer_pins_its_path(managed):
    assert managed.owner.sql("""
        SELECT relname FROM pg_class WHERE relnamespace = 'memory'::regnamespace AND relkind = 'v'
          AND reloptions IS DISTINCT FROM '{security_barrier=true}'
        UNION ALL
        SELECT proname FROM pg_proc WHERE prosecdef AND pronamespace::regnamespace::text LIKE 'memory%'
          AND ('search_path=memory_private, pg_temp' = ANY (proconfig)) IS NOT TRUE
    """) == []  # fmt: skip


def test_it_follows_the_agents_rights_and_sees_nothing_once_that_is_revoked(managed, api, everything):
    agent = api.agent(reads=["project:acme"]).name
    with managed.analyst(agent) as analyst:
        managed.service.sql(
            "SELECT memory_private.grant_rights(%s, '{project:acme-*}', '{}', '{}', NULL, NULL)", [agent]
        )
        assert scopes_in(analyst, "facts") == {"project:acme", "project:acme-corp"}
        managed.service.sql("SELECT memory_private.replace_key(%s, NULL)", [agent])
        refused(analyst, everything, "was revoked")


def test_a_role_made_again_under_the_same_name_inherits_nothing(managed, everything):
    with managed.analyst("ada") as analyst:
        role = role_of(analyst)
        drop_role(managed.admin, role)
        create_role(managed.admin, role)
        refused(analyst, everything, "permission denied for schema memory")
        managed.owner.sql(f"""
            GRANT USAGE ON SCHEMA memory TO {role};
            GRANT SELECT ON ALL TABLES IN SCHEMA memory TO {role};
            GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA memory TO {role}
        """)
        refused(analyst, everything, "does not read as an agent|permission denied for function")


def test_members_of_a_mapped_role_read_as_its_agent(managed, analyst):
    with managed.analyst("spy-ada") as spy, new_role(managed.admin, f"IN ROLE {role_of(analyst)}") as role:
        member = as_role(managed.admin, role)
        assert scopes_in(member, "facts") == {"project:acme"}
        managed.admin.sql(f"GRANT {role_of(spy)} TO {role}")
        refused(member, ["facts"], "Choose one with SET ROLE")
        with psycopg.connect(member.url) as connection:
            connection.execute(f"SET ROLE {role_of(spy)}")
            assert connection.execute("SELECT DISTINCT scope FROM memory.facts").fetchall() == [("project:acme-corp",)]


def test_one_command_gives_access_and_one_takes_it_away(managed, everything):
    with new_role(managed.admin, prefix='Dana "O\'Neil"; ') as role:
        dana = as_role(managed.admin, role)
        managed.owner.run("analyst", "add", role, "--agent", "ada")
        assert scopes_in(dana, "facts") == {"project:acme"}
        listed = json.loads(managed.owner.run("analyst", "list", "--json").stdout)["analysts"]
        assert {"role": role, "agent": "ada", "revoked": False} in listed
        managed.owner.run("analyst", "remove", role)
        refused(dana, everything, "permission denied for schema memory")
        left = "SELECT * FROM pg_shdepend WHERE refobjid = (SELECT oid FROM pg_roles WHERE rolname = %s)"
        assert managed.admin.sql(left, [role]) == []


def test_a_mapping_that_could_not_hold_is_refused(managed, story):
    add = "SELECT memory_private.add_analyst(%s, %s)"
    with new_role(managed.admin) as plain, new_role(managed.admin, "NOINHERIT IN ROLE pg_read_all_data") as mighty:
        for who, role, agent, cause in (
            (managed.owner, "nobody", "ada", "no database role nobody"),
            (managed.owner, plain, "nobody", "no agent nobody"),
            (managed.owner, mighty, "ada", "would not limit it"),
            (managed.owner, role_of(managed.service), "ada", "would not limit it"),
            (managed.service, plain, "ada", "which owns pgrecall's tables"),
        ):
            with pytest.raises(psycopg.Error, match=cause):
                who.sql(add, [role, agent])
