import pytest

from tests.support.client import ids, texts


@pytest.mark.parametrize(
    ("stored", "decoy", "query"),
    [
        ("It failed with ERR_42 again.", "It failed with ERR_43 and 42 others.", "ERR_42"),
        ("We pinned v1.2.3 today.", "We pinned v1.3.2 today.", "v1.2.3"),
        ("The bug is in src/app.py somewhere.", "The app is written in py.", "app.py"),
        ("Look in C:\\work\\src\\app.py first.", "The src of the app is py.", "src/app.py"),
        ("Bring tea/coffee for all.", "Bring milk.", "coffee"),
        ("Wrap it in <widget> tags.", "Wrap it up.", "widget"),
        ("Meet at the café.", "Meet at the bar.", "cafe"),
        ("Die Straße ist gesperrt.", "Der Weg ist frei.", "STRASSE"),
        ("ＦＵＬＬ width letters", "narrow letters", "full"),
        ("She said “kayaks” twice.", "She said nothing.", "kayak"),
        ("The engine is in C++ now.", "The engine is in C# now.", "C++"),
        ("今天的美元汇率上涨了很多", "今天的效率很高", "汇率"),
        ("我家的猫很可爱", "我家的狗很可爱", "猫"),
        ("明日は東京タワーに行きます", "明日は大阪に行きます", "タワー"),
        ("ฉันชอบกินข้าวผัดมาก", "ฉันไปโรงเรียน", "ข้าวผัด"),
        ("मुझे किताब पसंद है", "मुझे चाय पसंद है", "किताब"),
        ("Call reloadTimelines after a sync.", "Call reload after a sync.", "Timelines"),
        ("Call reloadTimelines after a sync.", "Reload all of the timelines.", "reload_timelines"),
        ("Set max_retry_count in there.", "The retry count has a max.", "maxRetryCount"),
        ("Pass --dry-run to it.", "It ran dry, so run.", "dryrun"),
        ("The HTTPServer class is gone.", "The HTTP client is gone.", "http server"),
        ("قرأت الكِتَابَ أمس", "قرأت المجلة أمس", "الكتاب"),
        ("سافرت إلى مصر", "سافرت من مصر", "الي"),
        ("שָׁלוֹם לכולם", "תודה לכולם", "שלום"),
        ("ज़रूर आना", "कल आना", "जरूर"),
        ("She lives in Łódź.", "She lives in Lund.", "lodz"),
        ("Søren is in Đà Nẵng.", "Sara is in Hue.", "soren"),
        ("Cæsar ate an œuf.", "Cato ate a fig.", "caesar"),
        ("Will is our designer.", "We will ship it, and who knows when.", "who is Will"),
        ("Ask An about the invoice.", "Send an invoice.", "what about An"),
        ("The IT desk opens at nine.", "Well, it opens at ten.", "IT"),
        ("To be or not to be, he asked.", "Not to go or to be late.", "to be or not to be"),
        ("Plain <|endoftext|> text; DROP TABLE x; -- 100%", "Plain words.", "<|endoftext|> %"),
    ],
)
def test_hard_words_are_found(ada, stored, decoy, query):
    ada.entry(stored, at="2026-01-01")
    ada.entry(decoy, at="2026-01-01")
    assert ada.word_hits(query)[0]["text"].partition("\nDates")[0] == stored


def test_any_word_matches_and_rare_ones_count_for_more(ada):
    common = [ada.entry(f"Meeting number {number} took place.") for number in range(4)]
    rare = ada.entry("The zeppelin has landed.")
    ada.entry("Unrelated words.")
    hits = ada.word_hits("zeppelin meeting")
    assert hits[0]["id"] == rare["id"]
    assert set(ids(hits[1:])) == set(ids(common))
    assert len(ada.word_hits("zeppelin meeting", top_k=2)) == 2


def test_a_quoted_phrase_matches_only_whole(ada):
    ada.entry("The kayak is red.")
    ada.entry("A bored kayak salesman.")
    ada.entry("She has a Red  kayak.")
    ada.entry("The shed is locked.")
    assert texts(ada.word_hits('"red kayak"')) == ["She has a Red  kayak."]
    assert set(texts(ada.word_hits('"red kayak" shed'))) == {"She has a Red  kayak.", "The shed is locked."}


def test_history_is_left_out_unless_asked_for(ada):
    ada.entry("The standup is at ten.", replaces=ada.entry("The standup is at nine.")["id"])
    assert texts(ada.word_hits("standup")) == ["The standup is at ten."]
    assert texts(ada.word_hits("nine", include_history=True)) == ["[historical] The standup is at nine."]


def test_a_long_entry_leaves_seats_for_the_others(ada):
    ada.entry("The kayak needs another repair. " * 240)
    for number in range(3):
        ada.entry(f"Remark {number} is about many things, and one of them might be some kayak or other.")
    assert len(ada.word_hits("kayak repair", top_k=3)) == 3


def test_many_phrases_of_stop_words_are_each_found(ada):
    wanted = [ada.entry("It was not to be."), ada.entry("There it is again.")]
    ada.entry("To be is not it.")
    query = " ".join(['"not to be"', '"there it is"', *(f'"{"the " * count}"' for count in range(2, 25))])
    assert set(ids(ada.word_hits(query))) == set(ids(wanted))
