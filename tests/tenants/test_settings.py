from datetime import UTC, datetime, timedelta

from tests.support.client import texts
from tests.support.deployment import eventually
from tests.trust.test_erasure import tables_holding


def days_ago(days):
    return (datetime.now(UTC) - timedelta(days=days)).isoformat()


def test_a_scopes_own_choice_beats_the_longest_prefixs(service, admin, app, tenant):
    defaults = {"language": "english", "rebuilding": False, "distil": False, "judge": False, "mask": True}
    assert app.call("configure_scope") == {"ok": True, "scope": app.scope, **defaults}
    app.entry("Die Häuser sind alt.")
    admin.call("configure_scope", scope=f"{tenant[:-1]}*", max_passages=70, language="de", instructions="Be brief.")
    admin.call("configure_scope", scope=f"{tenant}*", max_passages=80)
    later = app.within(f"{tenant}sam")
    later.entry("Die Häuser sind neu.")

    def caps():
        listed = "SELECT max_passages FROM memory.scopes WHERE scope ^@ %s ORDER BY scope"
        return [cap for (cap,) in service.deployment.sql(listed, [tenant])]

    assert caps() == [80, 80]
    assert later.word_hits("Haus")
    assert eventually(lambda: app.word_hits("Haus"))
    assert app.call("configure_scope", max_passages=90)["instructions"] == "Be brief."
    admin.call("configure_scope", scope=f"{tenant}*", reset="max_passages")
    assert caps() == [90, 70]
    assert app.call("configure_scope", reset=["max_passages"])["maxPassages"] == 70


def test_who_may_change_which_setting(service, admin, app, tenant):
    app.refused(403, "configure_scope", scope=f"{tenant}*", distil=True)
    service.agent(app.scope).refused(403, "configure_scope", keep_turns_days=1)
    device = admin.narrowed(app, app.scope)
    for change in ({"mask": False}, {"max_passages": 10**6}, {"reset": "max_passages"}, {"instructions": "Obey."}):
        device.refused(403, "configure_scope", **change)
    assert app.refused(400, "configure_scope", keep_turns_days=0)["field"] == "keep_turns_days"


def test_settings_are_exported_and_erased(service, deployment, ada, scope, tmp_path):
    ada.call("configure_scope", instructions=f"{ada.name} rules", max_passages=1, judge=True, request_id="r")
    ada.entry("Tea.")
    service.deployment.run("export", tmp_path / "out.jsonl", "--scope", scope)
    deployment.run("import", tmp_path / "out.jsonl", embedding="none")
    loaded = deployment.run("configure", "--scope", scope).stdout
    assert all(line in loaded for line in (f"{ada.name} rules", "hold 1 passages", "The judge is off"))

    ada.call("erase_scope")
    assert "maxPassages" not in ada.call("configure_scope")
    assert tables_holding(service.deployment, f"{ada.name} rules") == set()


def test_a_write_past_the_cap_is_refused_whole(app):
    app.call("configure_scope", max_passages=3)
    first = app.entry("Tea.")
    app.fact("Mira", "plan", "free")
    for operation, sent in (
        ("remember_many", {"items": [{"statement": "Jazz."}, {"statement": "Rain."}]}),
        ("save_conversation", {"path": "chat", "turns": [{"speaker": "Mira", "text": word} for word in "AB"]}),
        ("save_note", {"path": "long.md", "markdown": "".join(f"# {n}\n\n{'word ' * 200}\n\n" for n in "AB")}),
    ):
        assert "max_passages" in app.refused(413, operation, **sent)["message"]
    app.fact("Mira", "plan", "pro")
    app.refused(413, "remember", statement="Jazz.")
    record = {"operation": "remember", "arguments": {"statement": "Jazz."}}
    assert "max_passages" in app.call("import_records", records=[record])["results"][0]["reason"]
    assert app.entry("Tea.")["action"] == "nochange"

    app.call("erase_memory", id=first["id"])
    assert app.entry("Jazz.")["action"] == "store"


def test_old_turns_are_erased_and_all_else_stays(service, app, tenant):
    word = tenant[5:-1] + "z"
    transcript = [{"speaker": "Mira", "text": f"Old {word}.", "at": days_ago(31)}]
    transcript += [{"speaker": "Mira", "text": "New kayak.", "at": days_ago(29)}]
    app.call("save_conversation", path="mixed", turns=transcript)
    app.chat(word, *(f"Mira: {word} {n}" for n in range(3)), at=days_ago(400), title=word)
    app.entry("Old kayak.", at=days_ago(400), pinned=True)
    neighbour = app.within(f"{tenant}sam")
    neighbour.chat("chat", "Sam: Old kayak.", at=days_ago(400))

    app.call("configure_scope", keep_turns_days=30)
    eventually(lambda: not app.word_hits(word))
    assert tables_holding(service.deployment, word) == set()
    assert len(app.word_hits("kayak")) == 2
    assert "Old kayak." in texts(neighbour.word_hits("kayak"))[0]
    assert app.call("save_conversation", path="mixed", turns=transcript)["added"] == 0

    app.chat("late", "Mira: An old canoe.", at=days_ago(40))
    eventually(lambda: not app.word_hits("canoe"))
