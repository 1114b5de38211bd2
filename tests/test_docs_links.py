"""Every relative link in the project's Markdown pages leads to a file, and every anchor to a heading."""

import re
import subprocess
from collections import Counter
from functools import cache
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[1]
README = ROOT / "README.md"
DOCS = sorted((ROOT / "docs").glob("*.md"))


def pages():
    """All that git tracks or would add, apart from the tests' data. A copy with no repository has only the manual."""
    listed = subprocess.run(
        ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", "*.md", ":!tests"],
        cwd=ROOT,
        capture_output=True,
        encoding="utf-8",
    ).stdout.split("\0")
    return sorted({README, *DOCS, *filter(Path.is_file, (ROOT / name for name in listed))})


@cache
def parse(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def relative_links(page):
    """The file and the anchor of each link and image."""
    for block in parse(page):
        for token in block.children or []:
            if token.type in ("link_open", "image"):
                url = urlsplit(token.attrs.get("href") or token.attrs["src"])
                if not url.scheme:
                    yield (page.parent / unquote(url.path or page.name)).resolve(), unquote(url.fragment)


def anchors(page):
    """The headings' anchors as GitHub spells them, which numbers repeats."""
    seen = Counter()
    for opening, heading in pairwise(parse(page)):
        if opening.type == "heading_open":
            text = "".join(token.content for token in heading.children)
            anchor = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
            seen[anchor] += 1


@pytest.mark.parametrize("page", pages(), ids=lambda page: str(page.relative_to(ROOT)))
def test_links_resolve(page):
    broken = [
        (file.name, anchor)
        for file, anchor in relative_links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_readme_links_to_every_page():
    assert set(DOCS) <= {file for file, _ in relative_links(README)}
