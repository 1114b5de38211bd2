import json
from base64 import urlsafe_b64decode, urlsafe_b64encode

from tests.support.client import Client, ids
from tests.support.deployment import new_database


def test_the_feed_tells_who_did_what_without_content(ada, bob, scope):
    first = ada.fact("Mira", "city", "Graz")
    second = bob.fact("Mira", "city", "Porto")
    bob.fact("Mira", "city", "Porto")
    ada.call("retire_memory", id=second["id"])
    ada.call("erase_memory", id=first["id"])
    changes = ada.call("whats_new")["changes"]
    assert [(change["id"], change["action"], change["source"]) for change in changes] == [
        (first["id"], "store", ada.name),
        (second["id"], "supersede", bob.name),
        (second["id"], "retire", ada.name),
        (first["id"], "erase", ada.name),
    ]
    assert set(changes[0]) == {"id", "kind", "scope", "action", "source", "at"}


def test_a_cursor_resumes_over_several_scopes_and_new_ones(ada, scope):
    ada.entry("Before.")
    end = ada.call("whats_new", scope="*", cursor="now")
    assert (end["changes"], end["hasMore"]) == ([], False)
    saved = [
        ada.within(scope + suffix).entry(f"After {n}.")["id"] for n, suffix in enumerate(["", "-2", "", "-3", "-2"])
    ]

    seen, cursor, more = [], end["nextCursor"], True
    while more:
        page = ada.call("whats_new", scope="*", cursor=cursor, limit=2)
        seen, cursor, more = seen + [change["id"] for change in page["changes"]], page["nextCursor"], page["hasMore"]
    assert seen == saved
    assert ada.call("whats_new", scope="*", cursor=cursor)["nextCursor"] == cursor
    assert "cursor" in ada.refused(400, "whats_new", cursor="é")["message"]


def test_a_cursor_from_after_a_restored_backup_is_refused(cluster_url, deployment):
    def cursor(client):
        return client.call("whats_new", scope="*", cursor="now")["nextCursor"]

    with deployment.serve(embedding="none") as service:
        ada = service.agent("project:a", admin=True)
        ada.entry("Kept.")
        before = cursor(ada)
    ((name,),) = deployment.sql("SELECT current_database()")
    with new_database(cluster_url, f"TEMPLATE {name}") as restored:
        with deployment.serve(embedding="none") as service:
            ada = Client(service.http, ada.name, ada.key, ada.scope)
            ada.within("project:new").entry("Lost, with its scope.")
            lost = [cursor(ada)]
            ada.entry("Lost.")
            lost.append(ada.call("whats_new")["nextCursor"])
        with restored.serve(embedding="none") as service:
            ada = Client(service.http, ada.name, ada.key, ada.scope)
            bare_number = urlsafe_b64encode(b'{"project:a": 2}').decode()
            assert "restored" in ada.refused(400, "whats_new", cursor=bare_number)["message"]
            saved = []
            for _ in range(3):
                for each in lost:
                    refusal = ada.refused(400, "whats_new", scope="*", cursor=each)
                    assert refusal["field"] == "cursor" and "restored" in refusal["message"]
                saved += [
                    ada.within(scope).entry(f"Since: {len(saved)}.")["id"] for scope in ("project:a", "project:new")
                ]
            assert ids(ada.call("whats_new", scope="*", cursor=before)["changes"]) == saved


def write_to_many(client, scope, count):
    return [client.within(f"{scope}-{number:02}").entry("Tea.")["id"] for number in range(count)]


def test_over_many_scopes_the_cursor_and_status_are_small_and_leave_nothing_out(ada, scope):
    saved = write_to_many(ada, scope, 55)
    seen, page = [], {"hasMore": True, "nextCursor": None}
    while page["hasMore"]:
        page = ada.call("whats_new", scope="*", cursor=page["nextCursor"], limit=4)
        seen += ids(page["changes"])
        assert len(page["nextCursor"]) < 300
        if len(seen) == 20:
            saved += [ada.within(f"{scope}-{number}").entry("Late.")["id"] for number in ("00", "new")]
    assert seen == saved

    released = urlsafe_b64encode(json.dumps({f"{scope}-{number:02}": 1 for number in range(55)}).encode()).decode()
    page = ada.call("whats_new", scope="*", cursor=released)
    assert ids(page["changes"]) == saved[-2:] and len(page["nextCursor"]) < 300
    assert ada.call("whats_new", scope="*", cursor=page["nextCursor"]) == page | {"changes": []}

    first = ada.call("memory_status", scope="*")
    rest = ada.call("memory_status", scope="*", cursor=first["nextCursor"])
    assert (len(first["scopes"]), first["scopeCount"], len({*first["scopes"], *rest["scopes"]})) == (50, 56, 56)
    assert "nextCursor" not in rest


def test_a_stored_position_tells_others_nothing_and_is_refused_once_expired(service, ada, bob, scope):
    write_to_many(ada, scope, 10)
    cursor = ada.call("whats_new", scope="*", cursor="now")["nextCursor"]
    own = bob.entry("Mine.")
    page = bob.call("whats_new", scope="*", cursor=cursor)
    assert ids(page["changes"]) == [own["id"]]
    assert json.loads(urlsafe_b64decode(page["nextCursor"].partition(".")[2])).keys() == {scope}

    aged = "UPDATE memory_private.feed_positions SET used_at = now() - interval '100 days' WHERE id = %s"
    service.deployment.sql(aged, [cursor.partition(".")[0]])
    ada.call("whats_new", scope="*", cursor="now")
    assert "expired" in ada.refused(400, "whats_new", scope="*", cursor=cursor)["message"]
