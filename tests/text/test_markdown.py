import os
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pgrecall.errors import InvalidArgument, TooLarge
from pgrecall.text.markdown import Passage, parse_document
from pgrecall.transfer.finding import find_files

PARAGRAPH = "Mira keeps her kayak in the garage behind the old house. " * 9 + "\n\n"
FRAGMENTS = [PARAGRAPH, "\n", "\n" * 499, "a\n" * 498, "# H\n", "### H\n", "```\n", "- a\n", "  ", "> "]
FRAGMENTS += ["---\n", "===\n", "|a|\n", "|-|\n", "<!--\n", "-->\n", "\u00a0\n", "\u2028", "- " * 30]


def texts(markdown):
    return [passage.text for passage in parse_document("note.md", markdown).passages]


def test_sections_carry_their_trail():
    markdown = "# Trip\n\n## Gear\n\nKayak.\n\nPaddle.\n\n### Spare\nRope.\n\nFood\n----\nRice.\n\n## Later\n"
    assert parse_document("note.md", markdown).passages == [
        Passage("# Trip\n\n## Gear\n\nKayak.\n\nPaddle.\n\n", "Trip > Gear"),
        Passage("### Spare\nRope.\n\n", "Trip > Gear > Spare"),
        Passage("Food\n----\nRice.\n\n## Later\n", "Trip > Food"),
    ]


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(st.lists(st.sampled_from(FRAGMENTS), min_size=5, max_size=20).map("".join))
def test_passages_are_the_whole_body(rest):
    markdown = f"Opening.\n\n{rest}"
    passages = texts(markdown)
    assert "".join(passages) == markdown
    assert all(passage.strip() for passage in passages)


@pytest.mark.parametrize(
    "block",
    ["```sh\n" + "# step\n\nmake\n" * 20 + "```\n", "|a|b|\n|-|-|\n" + "|1|2|\n" * 20, "- an item\n\n" * 30],
    ids=["fence", "table", "list"],
)
@pytest.mark.parametrize("gap", [0, 490])
def test_a_block_that_fits_is_not_cut(block, gap):
    before = PARAGRAPH + "\n" * gap
    assert texts(before + block) == [before, block]


def test_a_table_right_under_a_paragraph_is_not_cut():
    paragraph, table = PARAGRAPH[:-1], "|a|b|\n|-|-|\n" + "|1|2|\n" * 20
    assert texts(paragraph + table) == [paragraph, table]


def test_a_long_list_is_cut_between_items():
    passages = texts("- An item\n  that runs on.\n\n  And on.\n" * 300)
    assert len(passages) > 1
    assert all(passage.startswith("- ") for passage in passages)


@pytest.mark.parametrize("lines", [497, 498, 499, 500, 1600])
def test_a_fence_of_any_length_hides_its_comments(lines):
    document = parse_document("note.md", "```\n" + "# comment\n" * lines + "```\n## After\nText.")
    assert {passage.context for passage in document.passages[:-1]} == {"note"}
    assert document.passages[-1] == Passage("## After\nText.", "note > After")


def test_headings_do_not_stand_alone():
    assert texts("") == texts("# Title\n") == texts("---\ntitle: Title\n---\n") == []
    assert texts("# Title\n\n" + PARAGRAPH.strip() * 3)[0].startswith("# Title\n\nMira")
    assert texts("# Plan\n## Pack\n## Leave\n") == ["# Plan\n## Pack\n## Leave\n"]


def test_context_is_bounded_and_names_every_level():
    markdown = "".join(f"{'#' * level} L{level} {'語' * 90}\n" for level in range(1, 7)) + "Text."
    context = parse_document("note.md", markdown).passages[-1].context
    assert len(context.encode()) <= 160
    assert [name[:2] for name in context.split(" > ")] == ["L1", "L2", "L3", "L4", "L5", "L6"]


def test_title_falls_back_from_front_matter_to_heading_to_name():
    notes = ("---\ntitle: Set\n---\n# First", "## Second\n# First", "Text.")
    assert [parse_document("a/v1.2.MD", note).title for note in notes] == ["Set", "First", "v1.2"]


def test_day_falls_back_from_argument_to_front_matter_to_name():
    path = "daily/2022-01-05.md"
    assert parse_document(path, "---\ndate: 2024-02-30\n---\n", day=date(2020, 1, 1)).day == date(2020, 1, 1)
    assert parse_document(path, "---\ndate: 2021-01-01\n---\n").day == date(2021, 1, 1)
    assert parse_document(path, "Text.").day == date(2022, 1, 5)


def test_few_properties_join_the_first_passage_and_many_stand_alone():
    assert texts("---\ntags: [boat]\n---\nText.") == ["tags: boat\n\nText."]
    assert texts("---\ntags: [boat]\n---\n# Title") == ["tags: boat\n"]
    assert texts(f"---\nsummary: {PARAGRAPH}---\nText.") == [f"summary: {PARAGRAPH.strip()}\n", "Text."]


def test_bom_and_crlf_change_nothing():
    clean = "---\ndate: 2024-03-05\n---\n# Trip\n\nKayak.\n"
    assert parse_document("a.md", "\ufeff" + clean.replace("\n", "\r\n")) == parse_document("a.md", clean)


@pytest.mark.parametrize("unit", [">", "- ", "[", "#", "[a]: b\n", "> a\nb\n", "# a\n"])
def test_pathological_markdown_loses_nothing(unit):
    markdown = unit * 2000 + "end"
    assert "".join(texts(markdown)) == markdown


def test_notes_are_found_in_order_and_decoded(tmp_path):
    for name in ("b.MD", "a/c.markdown", ".obsidian/d.md", "a/.e.md", "f.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(b"\xef\xbb\xbfone\r\ntwo")
    (tmp_path / "a/loop").symlink_to(tmp_path)
    notes = [(note.path, note.read()) for note in find_files(tmp_path)]
    assert notes == [("a/c.markdown", "one\ntwo"), ("b.MD", "one\ntwo")]
    assert [note.path for note in find_files(tmp_path / "a/c.markdown")] == ["c.markdown"]


@pytest.mark.parametrize(
    ("make", "error", "cause"),
    [
        (lambda file: file.write_bytes(b"caf\xe9"), InvalidArgument, "not UTF-8"),
        (lambda file: file.write_bytes(b"a" * (2**21 + 1)), TooLarge, "2 MiB"),
        (os.mkfifo, InvalidArgument, "not a regular file"),
        (lambda file: file.symlink_to("missing.md"), InvalidArgument, "cannot be read"),
        (lambda file: file.symlink_to(file), InvalidArgument, "cannot be read"),
        (lambda file: file.symlink_to("../outside/private.md"), InvalidArgument, "out of the folder"),
        (lambda file: file.symlink_to("../outside"), InvalidArgument, "out of the folder"),
    ],
)
def test_a_bad_file_is_listed_and_refused_by_name(tmp_path, make, error, cause):
    for folder in ("vault", "outside"):
        (tmp_path / folder).mkdir()
    (tmp_path / "outside/private.md").write_text("Private.")
    make(tmp_path / "vault/bad.md")
    [note] = find_files(tmp_path / "vault")
    with pytest.raises(error, match=f"bad.md .*{cause}"):
        note.read()
