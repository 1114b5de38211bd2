"""The default model reads only English, and does not pretend otherwise."""

import pytest

NOTES = {
    "ru": [
        "Ключи от лодки лежат в гараже на верхней полке.",
        "Совещание по бюджету перенесли на следующий четверг.",
        "Бабушка печёт пироги с капустой по воскресеньям.",
        "Сервер базы данных перезагружается каждую ночь.",
    ],
    "de": [
        "Die Schlüssel für das Boot liegen auf dem obersten Regal.",
        "Die Besprechung zum Haushalt wurde auf Donnerstag verschoben.",
        "Großmutter bäckt sonntags immer Kuchen mit Pflaumen.",
        "Der Datenbankserver wird jede Nacht neu gestartet.",
    ],
    "th": [
        "กุญแจเรืออยู่ในโรงรถบนชั้นบนสุด",
        "การประชุมงบประมาณเลื่อนไปวันพฤหัสบดีหน้า",
        "คุณยายทำขนมทุกวันอาทิตย์",
        "เซิร์ฟเวอร์ฐานข้อมูลเริ่มใหม่ทุกคืน",
    ],
}
ANSWERABLE = {"ru": "Где лежат ключи от лодки?", "de": "Wo liegen die Schlüssel für das Boot?", "th": "กุญแจเรืออยู่ไหน"}
OFF_TOPIC = {
    "ru": "Сколько спутников у Юпитера?",
    "de": "Wie viele Monde besitzt Jupiter?",
    "th": "ภูเขาไฟระเบิดเพราะอะไร",
}


@pytest.mark.parametrize("language", NOTES)
def test_words_decide_and_the_status_says_what_would_help(ada, language):
    keys, *_ = (ada.entry(note) for note in NOTES[language])
    found = ada.search(ANSWERABLE[language], ranked_by="score")
    assert found["relevance"]["relevant"] and found["hits"][0]["id"] == keys["id"]
    assert not ada.search(OFF_TOPIC[language])["relevance"]["relevant"]
    status = ada.call("memory_status")
    assert status["unreadable"] == [ada.scope]
    assert any("pgrecall reindex --model multilingual" in warning for warning in status["warnings"])


def test_terse_english_is_still_read_by_meaning(ada):
    ada.fact("puppy", "chewed", "sofa, armchair")
    ada.fact("billing service", "database", "PostgreSQL 16")
    ada.fact("release day", "weekly", "Friday")
    assert "unreadable" not in ada.call("memory_status")
    assert ada.search("dog destroyed furniture")["relevance"]["relevant"]


def test_a_few_facts_of_names_and_rare_words_are_not_taken_for_another_language(ada):
    for allergen in ("peanuts", "penicillin", "amoxicillin"):
        ada.fact("Mira", "allergy", allergen, add=True)
        assert "unreadable" not in ada.call("memory_status")
    assert ada.call("forget_topic", topic="my nut allergy")["items"]


def test_another_agents_scope_is_not_named(ada, service):
    ada.entry(NOTES["ru"][0])
    assert "unreadable" not in service.agent(f"{ada.scope}-other").call("memory_status", scope="*")


def test_an_import_names_the_command(ada, service, tmp_path):
    (tmp_path / "заметки.md").write_text("\n\n".join(NOTES["ru"]))
    imported = service.deployment.run("import", tmp_path, "--scope", ada.scope, "--url", service.address, key=ada.key)
    assert "pgrecall reindex --model multilingual" in imported.stdout
