"""A time phrase is never counted from the day of an import."""

import json

DATES = "SELECT text, dates IS NOT NULL FROM memory.search_text('yesterday')"


def test_undated_text_has_no_dates_even_after_a_rebuild_and_an_export(deployment, migrated_database, tmp_path):
    (folder := tmp_path / "files").mkdir()
    (folder / "chat.md").write_text("## User\n\nIt broke yesterday.\n\n## Assistant\n\nSorry.\n")
    records = [{"statement": "It rained yesterday."}, {"statement": "It snowed yesterday.", "at": "2026-01-05"}]
    (folder / "notes.jsonl").write_text("\n".join(map(json.dumps, records)))
    expected = {"It broke yesterday.": False, "It rained yesterday.": False, "It snowed yesterday.": True}
    for command in (["import", folder], ["reindex", "--text"], ["export", tmp_path / "all.jsonl"]):
        deployment.run(*command, embedding="none")
        assert dict(deployment.sql(DATES)) == expected
    with migrated_database() as copy:
        copy.run("import", tmp_path / "all.jsonl", embedding="none")
        assert dict(copy.sql(DATES)) == expected
