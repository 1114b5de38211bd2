"""What a scope's language does to searches."""

import pytest

from tests.support.client import ids, texts
from tests.support.deployment import eventually


def speaking(client, language):
    client.call("configure_scope", language=language)
    return client


@pytest.mark.parametrize(
    ("language", "text", "found_by", "missed_by"),
    [
        ("german", "Die Häuser sind für Gäste.", ["Haus", "Hauses", "GASTE", '"Häuser sind für"'], ["für Katzen"]),
        ("german", "Den Weg zum MIT kennt getUserName.", ["der Weg", "MIT", "user"], ["mit Katzen"]),
        ("russian", "Мы купили новый дом и её ёлки.", ["новая", "елка", "до\u0301ма", '"новый дом"'], ["её кот"]),
        ("arabic", "ذهبت إلى المدرسة مع الكِتَابَ", ["مدرسة", "كتابها", "المدرسه", '"إلى المدرسة"'], ["قطة"]),
        ("french", "L'école a été fermée.", ["écoles", "fermer", "fermee", '"ecole a été fermee"'], ["l'été dernier"]),
        ("spanish", "Hay información nueva.", ["informaciones", "informacion", '"informacion nueva"'], ["hay gatos"]),
        ("spanish", "Falta informacion.", ["información", '"falta información"'], ['"información falta"']),
        ("turkish", "İstanbul'da kitapları okudum.", ["kitap", "istanbul"], ["kedi"]),
        ("simple", "The running café, 東京タワー.", ["cafe", "running", "the", "東京"], ["run"]),
    ],
)
def test_words_are_found_by_their_stems_with_or_without_marks(ada, language, text, found_by, missed_by):
    speaking(ada, language).entry(text)
    assert [query for query in found_by + missed_by if ada.word_hits(query)] == found_by


def test_the_verdict_and_unseen_words_go_by_stems(ada):
    houses = speaking(ada, "german").entry("Die Häuser am See gehören den Ärzten.")
    ada.entry("Unser Hund frisst nur Fisch.")
    reply = ada.search("Hat ein Arzt das Haus am See?", explain=True)
    assert reply["relevance"]["relevant"] and reply["hits"][0]["id"] == houses["id"]
    assert ada.search("Wann ist das Haus für die Giraffen?")["relevance"]["unseen"] == ["Giraffen"]
    assert "unseen" not in ada.search("Where is the Haus?")["relevance"]


def test_each_scope_of_a_search_is_read_in_its_own_language(service, ada, scope):
    german, both = speaking(ada.within(f"{scope}-de"), "german"), ada.within(f"{scope},{scope}-de")
    houses = german.entry("Die Häuser sind für Gäste mit Hund.")
    german.entry("Das Treffen war in Bern.")
    ponies, war = ada.entry("The ponies are running."), ada.entry("The war memorial is by the Hund inn.")

    assert set(ids(both.word_hits("Hauses pony"))) == {houses["id"], ponies["id"]}
    assert set(ids(both.word_hits('"Häuser sind" "ponies are"'))) == {houses["id"], ponies["id"]}
    assert ids(both.word_hits("Hunden")) == [houses["id"]]  # Its German stem is not looked up in English.
    assert ids(both.word_hits("war")) == [war["id"]]
    assert texts(both.word_hits("Wo war das Treffen?")) == ["Das Treffen war in Bern."]

    closest = "SELECT id, closeness FROM memory.matches(%s, %s) LIMIT 1"
    for query, alone in (("Ist das Haus für die Gäste?", german), ("Where does the pony run?", ada)):
        assert service.deployment.sql(closest, [query, both.scope]) == service.deployment.sql(
            closest, [query, alone.scope]
        )
        verdict = both.search(query)["relevance"]
        assert verdict["relevant"] and "unseen" not in verdict


def dated(client, query):
    """The hits that the query's dates counted for."""
    lines = client.hits(query, asked_at="2026-03-15", explain=True)
    return [hit["id"] for hit in lines if hit.get("scoreParts", {}).get("dates")]


def test_english_time_phrases_are_not_read_into_other_languages(ada, scope):
    german, both = ada.within(f"{scope}-de"), ada.within(f"{scope},{scope}-de")
    song = german.entry("Wir haben yesterday gesungen.", at="2026-03-14")["id"]
    assert "2026-03-13" in str(german.hits("gesungen")) and dated(german, "Haben wir yesterday gesungen?") == [song]

    speaking(german, "german")
    eventually(lambda: "textRebuild" not in german.call("memory_status"))
    later = german.entry("Sie tanzen zu tomorrow.", at="2026-02-01")
    assert "2026-03-13" not in str(german.hits("gesungen")) and "2026-02-02" not in str(german.hits("tanzen"))
    assert dated(german, "Haben wir yesterday gesungen?") == dated(german, "What was sung yesterday?") == []
    assert dated(german, "Was war am 2026-02-01?") == [later["id"]]

    lunch = ada.entry("We had lunch.", at="2026-03-14")["id"]
    assert lunch in dated(both, "What did we do yesterday?") and dated(both, "Haben wir yesterday gesungen?") == []
