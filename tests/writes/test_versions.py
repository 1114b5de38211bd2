"""A document's versions share their unchanged passages, and no read can tell."""

import random
import unicodedata

import pytest

from tests.support.client import ids
from tests.support.deployment import eventually

WORDS = ["anchor", "bison", "cactus", "dahlia", "ember", "fjord", "gecko", "harp"]
COUNTS = """
    SELECT count(*) FILTER (WHERE original_group IS NULL),
           (SELECT count(*) FROM memory_private.embeddings WHERE scope_id = s.id),
           s.passage_count + s.history_count,
           (SELECT count(DISTINCT (group_id, position))
            FROM memory_private.posting_blocks, unnest(group_ids, positions) AS p (group_id, position)
            WHERE scope_id = s.id)
    FROM memory_private.scopes AS s LEFT JOIN memory_private.passages ON scope_id = s.id WHERE name = %s GROUP BY s.id
"""


def markdown(words):
    return "".join(f"## Part {word[0]}\n\nThis part is about the {word}.\n\n" for word in words)


def test_an_edit_indexes_only_what_changed(service, ada):
    ada.note("parts.md", markdown(WORDS))
    edited = ada.note("parts.md", markdown([*WORDS[:2], "zebra", *WORDS[2:]]))
    assert service.deployment.sql(COUNTS, [ada.scope]) == [(9, 9, 9, 9)]
    (hit,) = ada.hits("small lizard", top_k=1)
    assert (hit["id"], hit["reason"]) == (edited["id"], "semantic") and "gecko" in hit["text"]


@pytest.mark.parametrize("seed", range(3))
def test_every_version_is_found_by_just_its_own_words(service, ada, bob, seed):
    chance, words, versions = random.Random(seed), WORDS[:4], []

    def check():
        standing = [version for version in versions if version["state"] != "retired"]
        for word in chance.sample(WORDS, 3):
            holding = [version for version in standing if word in version["words"] and version["state"] == "live"]
            assert set(ids(ada.word_hits(word, include_history=True))) == set(ids(holding))
            assert ids(ada.word_hits(word)) == ids(version for version in standing[-1:] if version in holding)
            mine = [version for version in holding if version["by"] is bob]
            assert set(ids(ada.word_hits(word, include_history=True, writer=bob.name))) == set(ids(mine))
            for version in chance.sample(holding, min(1, len(holding))):
                (hit,) = ada.hits(word, as_of=version["at"], top_k=1)
                assert hit["id"] == version["id"] and word in hit["text"]

    for step in range(24):
        act, alive = chance.random(), [version for version in versions if version["state"] != "erased"]
        if act < 0.55 or not alive:
            words = [word for word in WORDS if (word in words) != (chance.random() < 0.2)] or WORDS[:1]
            writer = chance.choice([ada, bob])
            if (saved := writer.note("parts.md", markdown(words)))["action"] != "nochange":
                at = ada.call("read_memory", id=saved["id"])["at"]
                versions.append({"id": saved["id"], "words": words, "by": writer, "at": at, "state": "live"})
        elif act < 0.8:
            version = chance.choice(alive)
            ada.call("retire_memory" if version["state"] == "live" else "restore_memory", id=version["id"])
            version["state"] = "retired" if version["state"] == "live" else "live"
        elif len(live := [version for version in alive if version["state"] == "live"]) > 1:
            version = chance.choice(live)
            ada.call("erase_memory", id=version["id"])
            version["state"] = "erased"
        if step == 18:
            service.deployment.run("reindex", "--text", "--scope", ada.scope)
        check()
    eventually(lambda: len(set(service.deployment.sql(COUNTS, [ada.scope])[0])) == 1)


def test_a_version_never_ends_before_it_begins(service, ada):
    ada.entry("Final.", replaces=ada.entry("Draft.", at="2099-03-01")["id"])
    first = ada.entry("Tea at four.", at="2026-03-10")
    ada.entry("Tea at five.", replaces=first["id"], at="2026-03-01")
    ranges = "SELECT text, isempty(tstzrange(valid_from, valid_to)) FROM memory.notes WHERE scope = %s"
    assert dict(service.deployment.sql(ranges, [ada.scope])) == {
        "Draft.": True,
        "Final.": False,
        "Tea at four.": True,
        "Tea at five.": False,
    }


def test_a_path_is_one_note_in_either_unicode_form(ada):
    composed, decomposed = (unicodedata.normalize(form, "Café.md") for form in ("NFC", "NFD"))
    ada.note(decomposed, "Opens at eight.")
    later = ada.note(composed, "Opens at nine.")
    assert later["action"] == "supersede"
    assert ids(ada.call("read_memory", path=path) for path in (composed, decomposed)) == ids([later, later])
