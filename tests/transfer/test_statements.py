import json

import pytest

from pgrecall.errors import DatabaseUnavailable
from pgrecall.transfer import importer
from tests.support.reports import counts, current, said

CLEAN = 'subject,predicate,object,at\nMira,city,"Lisboa, São Bento",2026-03-14\n'


def values(client, subject="Mira"):
    return [(fact["object"], fact["validFrom"]) for fact in client.call("retrieve_memory", subject=subject)["facts"]]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "Team facts;;;\n\nSUBJECT; Predicate ;Object;Date\n;;;\nMira;city;Lisboa, São Bento;14.03.2026\n",
        "notes\tat\tobject\tpredicate\tsubject\nx\tMarch 14th, 2026\tLisboa, São Bento\tcity\tMira",
        CLEAN.replace("2026-03-14", "3/14/2026 12:00 AM"),
        CLEAN.replace("2026-03-14", "1773446400000"),
        'subject,predicate,object,at,text\nMira,city,"Lisboa, São Bento",14 03 2026,"Two\n""lines""" \n',
    ],
)
def test_a_table_as_people_save_it_gives_the_same_fact(load, ada, write, saved):
    assert counts(load(write("facts.csv", saved))) == {"added": 1}
    assert values(ada) == [("Lisboa, São Bento", "2026-03-14T00:00:00Z")]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Sam,city,Oslo,01/02/2026", "--date-order"),
        ("Sam,city,Oslo,01 02 2026", "--date-order"),
        ("Sam,city,Oslo,202603141030", "not a usable date"),
        ('Sam,city,"Oslo\nIda,city,"Bergen"\n', "lines up to 4"),
        ("Sam,city,Oslo,March 2026", "not a usable date"),
        ("Sam,city,Oslo,46095", "not a usable date"),
        ("Sam,city,Oslo,2026-03-14 10:00 CST", "CST is ambiguous"),
        ("Sam,city,Oslo, Norway,2026-03-14", "more cells"),
        ('Sam,city,"Oslo\nIda,city,Bergen\n', "never closes"),
        ("Sam,city,,", "lacks its object"),
    ],
)
def test_a_doubtful_row_is_skipped_by_line(load, write, row, cause):
    report = load(write("facts.csv", CLEAN + row))
    [skip] = report["skips"]
    assert (report["added"], skip["where"]) == (1, "line 3") and cause in skip["reason"]


def test_options_settle_dates_and_encodings(load, ada, write):
    file = write("facts.csv", CLEAN.replace("2026-03-14", "01/02/2026").encode("cp1252"))
    assert "--encoding" in load(file, succeeds=False)["skips"][0]["reason"]
    load(file, "--encoding", "cp1252", "--date-order", "dmy")
    assert values(ada) == [("Lisboa, São Bento", "2026-02-01T00:00:00Z")]


def test_importing_again_undoes_nothing_that_agents_did(load, ada, bob, write):
    def lines(*cities):
        facts = [{"subject": "Mira", "predicate": "city", "object": city} for city in cities]
        return write("memory.jsonl", [*facts, {"statement": "Mira likes tea."}])

    assert counts(load(lines("Oslo", "Porto"))) == {"added": 2, "updated": 1}
    bob.fact("Mira", "city", "Lisbon")
    bob.entry("Mira likes coffee.", replaces=ada.word_hits("tea")[0]["id"])
    assert counts(load(lines("Oslo", "Porto"))) == {"unchanged": 3}
    assert (values(ada)[0][0], current(ada, "entry")) == ("Lisbon", ["Mira likes coffee."])
    load(lines("Oslo"))
    assert values(ada)[0][0] == "Oslo"


def test_lines_of_turns_and_a_bad_line_among_them(load, ada, write):
    turns = [{"speaker": "Mira", "text": "Yes."}] * 2 + [{"path": "other", "Role": "Sam", "Content": "Hello."}]
    elsewhere = {"statement": "A secret.", "scope": "project:private"}
    file = write("call.jsonl", "\n".join([*map(json.dumps, turns), "{oops", json.dumps(elsewhere)]))
    assert [skip["where"] for skip in load(file)["skips"]] == ["line 4", "line 5"]
    assert counts(load(file)) == {"unchanged": 2, "skipped": 2}
    assert (said(ada, "call"), said(ada, "other")) == (["Mira: Yes."] * 2, ["Sam: Hello."])


def test_a_turn_is_known_by_its_instant_however_that_is_spelled(load, write):
    load(write("call.jsonl", [{"speaker": "Mira", "text": "Yes.", "at": "2026-03-14T10:00:00Z"}] * 2))
    respelled = write("call.jsonl", [{"speaker": "Mira", "text": "Yes.", "at": "2026-03-14 15:30 +0530"}] * 3)
    assert load(respelled)["turns"] == 1


def test_the_mcp_graph_keeps_values_that_coexist(load, ada, write):
    graph = [
        {"type": "entity", "name": "Mira", "entityType": "person", "observations": ["Likes tea", "Likes jazz"]},
        *({"type": "relation", "from": "Mira", "to": to, "relationType": "works_with"} for to in ("Ida", "Sam")),
    ]
    load(write("memory.json", graph))
    liked = ["Mira (person): Likes jazz", "Mira (person): Likes tea"]
    assert current(ada, "entry") == [*liked, "Mira works with Ida", "Mira works with Sam"]


def test_mem0_memories_go_to_their_users_with_their_metadata(load, service, scope, write):
    app, mira = service.agent(scope, writes=["user:*", scope]), f"auth0|{scope}"
    memories = [
        {"id": "1", "memory": "Likes tea", "user_id": mira, "metadata": {"sure": 0.5}, "categories": ["food"]},
        {"id": "2", "memory": "Likes jazz", "user_id": f"{mira.upper()},*", "metadata": None},
        {"id": "3", "memory": "Likes rowing", "user_id": mira, "run_id": "r1"},
        {"id": "4", "memory": "Likes brevity", "agent_id": "bot"},
        {"id": "5", "memory": "Likes spaces", "user_id": f"{mira} "},
    ]
    file = write("mem0.json", json.dumps({"results": memories}))
    assert counts(load(file, "--per-user", agent=app)) == {"added": 4, "skipped": 1}
    assert counts(load(file, "--per-user", agent=app.within("global"))) == {"unchanged": 3, "skipped": 2}

    def held(by):
        return {hit["text"]: hit.get("metadata") for hit in app.word_hits("likes", scope=by)}

    assert held(f"user:{mira}") == {
        "Likes tea": {"sure": 0.5, "categories": ["food"]},
        "Likes rowing": {"run_id": "r1"},
    }
    assert held(f"user:{mira.upper()}%2C%2A") == {"Likes jazz": None}
    assert held(scope) == {"Likes brevity": {"agent_id": "bot"}}


def test_a_reworded_mem0_memory_replaces_the_old_wording(load, ada, write):
    def saved(words):
        memory = {"id": "m1", "memory": words, "user_id": "mira", "created_at": "2026-03-14T20:00:00-08:00"}
        expired = {"id": "m2", "memory": "Is away", "expiration_date": "2020-01-01"}
        return write("mem0.json", json.dumps({"count": 2, "results": [memory, expired]}, indent=2))

    assert counts(load(saved("Likes tea"))) == {"added": 1, "skipped": 1}
    assert counts(load(saved("Likes green tea"))) == {"updated": 1, "skipped": 1}
    assert [(hit["text"], hit["session_date"]) for hit in ada.word_hits("green")] == [
        ("mira: Likes green tea", "2026-03-14")
    ]
    assert current(ada, "entry") == ["mira: Likes green tea"]


def test_a_mem0_memory_keeps_its_expiry(load, ada, write):
    load(write("mem0.json", json.dumps([{"id": "m1", "memory": "Is away", "expiration_date": "2999-01-01"}])))
    assert [item["expiresAt"][:16] for item in ada.call("list_memories")["items"]] == ["2999-01-01T23:59"]


def test_mem0s_javascript_export_keeps_its_users_dates_and_expiry(load, ada, write):
    memory = {"memory": "Is away", "userId": "mira", "createdAt": "2026-03-14T10:00:00Z", "attributedTo": "user"}
    load(write("mem0.jsonl", [memory | {"expirationDate": "2999-01-01T08:00:00Z", "metadata": {"tripId": 1}}]))
    (item,) = ada.call("list_memories")["items"]
    assert (item["text"], item["at"][:10], item["expiresAt"][:16]) == (
        "mira: Is away",
        "2026-03-14",
        "2999-01-01T08:00",
    )
    assert item["metadata"] == {"attributed_to": "user", "tripId": 1}


@pytest.mark.parametrize("as_list", [True, False])
def test_json_numbers_keep_their_digits_and_a_nan_costs_at_most_its_record(load, ada, write, as_list):
    words = 'A "NaN" \\ is not -Infinity.'
    lines = [
        '{"subject": "Mira", "predicate": "height", "object": NaN}',
        # The padding puts the rest of its string in another chunk.
        json.dumps({"padding": "x" * 70_000 + words, "score": float("-inf"), "statement": words, "results": []}),
        '{"subject": "Mira", "predicate": "version", "object": 1.10, "role": "admin"}',
    ]
    report = load(write("memory.json", f"[{','.join(lines)}]" if as_list else "\n".join(lines)))
    assert counts(report) == {"added": 2, "skipped": 1} and "lacks its object" in report["skips"][0]["reason"]
    assert (values(ada)[0][0], current(ada, "entry")) == ("1.10", [words])


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ({"type": "entity", "name": "Mira"}, {"type": "Entity", "name": "Sam", "observations": ["Likes tea"]}),
        ({"memory": "Likes tea"}, {"id": "m2", "memory": None}),
        ({"speaker": "Mira", "text": "Yes."}, {"speaker": "Sam", "text": " "}),
        ({"type": "user", "message": {"content": "Yes."}}, {"type": "User", "message": {"role": "user"}}),
    ],
)
def test_no_record_is_dropped_in_silence(load, write, good, bad):
    report = load(write("memory.jsonl", [good, bad]))
    assert (report["added"], [skip["where"] for skip in report["skips"]]) == (1, ["line 2"])


def test_an_interrupted_import_resumes(load, ada, write, monkeypatch):
    async def cut_after_one_call(self, operation, arguments):
        monkeypatch.setattr(importer.Importer, "call", call)
        await call(self, operation, arguments)
        raise DatabaseUnavailable("The reply was lost.")

    call = importer.Importer.call
    monkeypatch.setattr(importer.Importer, "call", cut_after_one_call)
    monkeypatch.setattr(importer, "MOST_RECORDS", 1)
    file = write("call.jsonl", [{"speaker": "Mira", "text": f"Turn {n % 7}"} for n in range(60)])
    load(file, succeeds=False)
    assert len(said(ada, "call")) == 50
    assert load(file)["turns"] == 10
    assert said(ada, "call") == [f"Mira: Turn {n % 7}" for n in range(60)]


@pytest.mark.parametrize(
    ("others", "day"),
    [
        (["14/03/2026"], "2026-04-02"),
        (["3/14/2026 10:00"], "2026-02-04"),
        (["14/03/2026", "03/14/2026"], None),
        (["14/03/26"], None),
    ],
)
def test_a_column_settles_the_order_of_day_and_month_unless_it_disagrees(load, ada, write, others, day):
    rows = ["Mira,city,Oslo,02/04/2026", *(f"Sam,city,Porto,{at}" for at in others), "Ida,city,Rome,2026-01-01"]
    load(write("facts.csv", "\n".join(["subject,predicate,object,at", *rows])))
    found = [hit["session_date"] for hit in ada.word_hits("Oslo")]
    assert found == ([day] if day else [])


@pytest.mark.parametrize("indent", [None, 1])
def test_what_read_graph_returns_is_read_as_the_servers_file_is(load, ada, write, indent):
    entities = [{"name": "Tomas", "entityType": "person", "observations": ["Likes tea"]}, {"name": ""}]
    graph = {"entities": entities, "relations": [{"from": "Tomas", "to": "Mira", "relationType": "knows"}]}
    report = load(write("graph.json", json.dumps(graph, indent=indent)))
    assert current(ada, "entry") == ["Tomas (person): Likes tea", "Tomas knows Mira"]
    assert [skip["where"] for skip in report["skips"]] == ["record 1, entity 2"]


@pytest.mark.parametrize(
    ("length", "page", "advice"), [(20, {}, "top_k"), (2, {"next": "?page=2"}, "each page"), (2, {}, None)]
)
def test_a_mem0_file_that_may_be_only_a_part_says_so(load, write, length, page, advice):
    report = load(write("mem0.json", json.dumps({"results": [{"memory": f"Fact {n}"} for n in range(length)], **page})))
    assert counts(report) == {"added": length}
    assert [advice in warning["reason"] for warning in report["warnings"]] == [True] * bool(advice)
