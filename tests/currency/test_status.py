"""A document that calls itself superseded says so in every hit."""

import pytest

from pgrecall.text.markdown import parse_document
from tests.currency.reading import briefed, now

DECISION = "\n\n## Context\n\nWe have jobs.\n\n## Decision\n\nThe job queue runs on RabbitMQ.\n"
STATUS = "Status: Superseded by ADR-7"


@pytest.mark.parametrize(
    ("opening", "status"),
    [
        ("---\nstatus: superseded\n---\n# Queue", "status: superseded"),
        ("---\nStatus: Deprecated\nsuperseded_by:\n  - adr-7\n---", "Status: Deprecated; superseded_by: adr-7"),
        ("---\nstatus: accepted\nsupersededBy: 7\n---", "supersededBy: 7"),
        (f"# Queue\n\nDate: 2024-03-01\n{STATUS}", STATUS),
        (f"Draft notes\n\n# Queue\n\n{STATUS}", STATUS),
        ("# Queue\n\n* **Status:** Superseded by [ADR-7](0007.md)\n* Deciders: Sam", STATUS),
        ("# Queue\n\n| | |\n|---|---|\n| Status | Superseded by ADR-7 |", STATUS),
        ("# Queue\n\n## Status\n\nAccepted\n\nSuperseded by [ADR-7](0007.md)", STATUS),
        ("# Queue\n\nStatus\n------\n\n_Deprecated_", "Status: Deprecated"),
        (f"# Queue\n\n{STATUS} {'x' * 200}", f"{STATUS} {'x' * 92}…"),
        ("---\nstatus: accepted\nsuperseded_by:\nsupersedes: adr-1\n---", None),
        ("---\nsuperseded_by: none\n---", None),
        ("# Queue\n\n## Status\n\nAccepted\n\nSupersedes ADR-1, which is deprecated", None),
        ("# Template\n\nStatus: proposed | accepted | superseded by ADR-0", None),
        (f"# How to retire one\n\n```\n{STATUS}\n```", None),
        (f"# Log\n\n## ADR-1\n\n{STATUS}", None),
        ("# Log\n\n## ADR-1\n\n### Status\n\nDeprecated", None),
    ],
)
def test_only_a_documents_own_status_counts(opening, status):
    assert parse_document("adr.md", opening + DECISION).status == status


def test_every_read_of_any_passage_has_the_line_once(service, ada):
    accepted = ada.note("adr-3.md", "# Queue\n\n## Status\n\nAccepted" + DECISION)["id"]
    before = now(service)
    superseded = ada.note("adr-3.md", "# Queue\n\n## Status\n\nSuperseded by [ADR-7](7.md)" + DECISION)["id"]
    question = "The job queue runs on RabbitMQ?"
    for (hit,) in (ada.hits(question, top_k=1), ada.word_hits("RabbitMQ"), briefed(ada, query=question)):
        assert hit["text"].count("Superseded by") == 1 and "RabbitMQ" in hit["text"]
    assert f"[{STATUS}]" in ada.send("search_text", query="RabbitMQ", format="text").text
    in_sql = "SELECT text FROM memory.search_text('RabbitMQ', %s, as_agent => %s)"
    assert service.deployment.sql(in_sql, [ada.scope, ada.name])[0][0].startswith(f"[{STATUS}]\n")
    assert "Superseded by" in ada.call("recall_unasked", query=question)["text"]
    assert ada.word_hits("superseded")[0]["text"].count("Superseded by") == 1

    (hit,) = ada.word_hits("RabbitMQ", as_of=before)
    assert hit["id"] == accepted and "Superseded" not in hit["text"]
    ada.call("erase_memory", id=superseded)
    assert service.deployment.sql("SELECT 1 FROM memory_private.passages WHERE status = %s", [STATUS]) == []


def test_an_import_and_a_text_rebuild_read_it_again(service, deployment, ada, scope, pgrecall, tmp_path):
    ada.note("adr-3.md", "---\nstatus: deprecated\n---\n# Queue" + DECISION)
    file, statuses = tmp_path / "export.jsonl", "SELECT DISTINCT status FROM memory_private.passages"
    pgrecall("export", file, "--scope", scope, database_url=service.deployment.url)
    pgrecall("import", file, database_url=deployment.url)
    assert deployment.sql(statuses) == [("status: deprecated",)]
    deployment.sql("UPDATE memory_private.passages SET status = NULL")
    pgrecall("reindex", "--text", database_url=deployment.url)
    assert deployment.sql(statuses) == [("status: deprecated",)]
