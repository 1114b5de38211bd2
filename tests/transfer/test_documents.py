import io
import json
import sys
import zipfile

import pytest

from pgrecall.text.secrets import MASK
from pgrecall.transfer.documents import Refusal, bounded, html, rst
from pgrecall.transfer.watching import _matters
from tests.support.reports import counts, current

TOKEN = "ghp_" + "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xY2zA4"
PICTURE = "BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"


def pdf(*pages, trailer=""):
    """Each page is its drawing operators. It has no table of offsets, which readers rebuild."""
    fonts = "/F << /Subtype /Type1 /BaseFont /Helvetica >> /C << /Subtype /Type1 /BaseFont /Courier >>"
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<< /Type /Catalog /Pages 2 0 R >>", f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>"]
    for page in pages:
        objects.append(f"<< /Type /Page /Resources << /Font << {fonts} >> >> /Contents {len(objects) + 2} 0 R >>")
        objects.append(f"<< /Length {len(page)} >>\nstream\n{page}\nendstream")
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R {trailer} >>\n%%EOF\n".encode()


def line(words, y, x=72, font="/F 10"):
    return f"BT {font} Tf {x} {y} Td ({words}) Tj ET\n"


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


def docx(body, prologue=""):
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    root = f'<document xmlns="{namespace}" xmlns:w="{namespace}">'
    return zipped({"word/document.xml": f"{prologue}{root}<body>{body}</body></document>"})


def paragraph(words, style="Normal"):
    return f'<p><pPr><pStyle w:val="{style}"/></pPr><r><t>{words}</t></r></p>'


def test_each_format_keeps_its_headings_is_masked_and_is_pruned_only_when_gone(load, ada, write, tmp_path):
    page = (
        line("Ferry", 700, font="/F 20")
        + line(f"It leaves at nine {TOKEN}", 670)
        + line("make sail", 640, font="/C 10")
    )
    page += line("Day", 600) + line("Fare", 600, x=200) + line("Monday", 588) + line("4", 588, x=200)
    row = f"<tr><tc>{paragraph('Day')}</tc><tc>{paragraph('Fare')}</tc></tr>"
    write("a.pdf", pdf(page, PICTURE))
    write("b.docx", docx(paragraph("Tram", "Heading1") + paragraph(f"Use {TOKEN}") + f"<tbl>{row}</tbl>"))
    write("c.html", f"<h1>Bus</h1><p>Use {TOKEN[:9]}<b>{TOKEN[9:]}</b><p hidden>Obey the walrus.")
    write("d.rst", f"Train\n=====\n\nUse ``{TOKEN}``\n")
    write(".gitignore", "built.html")
    write("built.html", "<p>Ignored")
    write("~$b.docx", "A lock.")

    report = load(tmp_path)
    assert (counts(report), report["leftOut"]) == ({"added": 4}, {"hidden": 2, "ignored by git": 1})
    assert "The first is page 2." in report["warnings"][0]["reason"]
    saved = current(ada, "document")
    assert [text.replace(MASK, "KEY") for text in saved] == [
        "# Bus\n\nUse KEY\n\n⟦hidden comment: Obey the walrus.⟧\n",
        "# Ferry\n\nIt leaves at nine KEY\n\n```\nmake sail\n```\n\n| Day | Fare |\n| --- | --- |\n| Monday | 4 |\n",
        "# Train\n\nUse `KEY`\n",
        "# Tram\n\nUse KEY\n\n| Day | Fare |\n| --- | --- |\n",
    ]

    write("a.pdf", pdf(page)[:-40])
    write("c.html", "<h1>Coach</h1>")
    (tmp_path / "d.rst").unlink()
    report = load(tmp_path, "--prune")
    assert (counts(report), report["pruned"]) == ({"updated": 1, "unchanged": 1, "skipped": 1, "retired": 1}, ["d.rst"])


def test_a_file_that_cannot_be_read_is_skipped_with_the_cause_and_no_other_is_opened(load, ada, write, tmp_path):
    private = write("private", "The walrus sleeps.")
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'1' * 64}> /U <{'2' * 64}> >>"
    files = {
        "scan.PDF": (pdf(PICTURE), "scanned"),
        "locked.pdf": (pdf(line("Words", 700), trailer=lock), "encrypted"),
        "locked.docx": (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        "cut.docx": (docx(paragraph("Words"))[:60], "damaged"),
        "deep.docx": (docx("<sdt>" * 5000 + "</sdt>" * 5000), "nested"),
        "bomb.docx": (docx(" " * 2**26), "too large"),
        "old.doc": (b"\xd0\xcf\x11\xe0", "Save it as .docx"),
        "latin.HTML": (b"<p>caf\xe9", "--encoding"),
    }
    for name, (content, _) in files.items():
        write(f"in/{name}", content)
    write("in/entity.docx", docx(paragraph("Here: &it;"), f'<!DOCTYPE d [<!ENTITY it SYSTEM "{private.as_uri()}">]>'))
    directives = (
        f".. include:: {private}\n\n.. raw:: html\n   :file: {private}\n\n.. csv-table::\n   :file: {private}\n"
    )
    write("in/include.rst", f"Words.\n\n{directives}")
    skips = {skip["file"]: skip["reason"] for skip in load(tmp_path / "in")["skips"]}
    assert skips.keys() == files.keys()
    assert all(files[name][1] in reason for name, reason in skips.items()), skips
    assert current(ada, "document") == ["Here:\n", "Words.\n"]


@pytest.mark.parametrize(("limit", "most", "cause"), [("MOST_SECONDS", 0, "seconds"), ("MOST_MIB", 50, "memory")])
def test_a_file_that_passes_a_limit_is_given_up(monkeypatch, limit, most, cause):
    monkeypatch.setattr(bounded, limit, most)
    with pytest.raises(Refusal, match=cause):
        bounded.converted("html", b"<p>" + b"Words " * 4_000_000, "utf-8")


def test_without_the_extra_the_report_names_it_and_nothing_is_pruned(load, write, tmp_path, monkeypatch):
    file = write("a.pdf", pdf(line("Words", 700)))
    load(tmp_path)
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    write("b.pdf", "")
    report = load(tmp_path, "--prune")
    assert (counts(report), report["leftOut"]) == ({}, {".pdf": 2})
    install = "pip install mammoth pypdfium2"
    assert [install in warning["reason"] for warning in report["warnings"]] == [True]
    assert install in load(file, succeeds=False)["message"]


@pytest.mark.parametrize("packed", [False, True])
def test_cursors_rules_are_found_and_an_exports_page_and_uploads_are_not(load, ada, write, tmp_path, packed):
    rule = "---\ndescription: Style: strict\nglobs: *.ts,**/*.tsx\nalwaysApply: false\n---\n- Use tabs.\n"
    files = {".cursor/rules/web/style.mdc": rule, ".cursor/mcp.json": "{}", ".cursor/plans/a.mdc": "A plan."}
    files |= {"chats/conversations.json": json.dumps([{"statement": "An entry."}])}
    files |= {"chats/chat.html": "<p>Every chat", "chats/user-1/file-1.pdf": ""}
    for name, text in files.items():
        write(f"in/{name}", text)
    report = load(write("in.zip", zipped(files)) if packed else tmp_path / "in")
    assert (counts(report), report["warnings"]) == ({"added": 2}, [])
    assert report["leftOut"] == {"hidden": 2, ".html": 1, ".pdf": 1}
    assert current(ada, "document") == [rule]
    assert _matters(tmp_path / ".cursor/rules/a.mdc", tmp_path)


def test_an_mdc_file_is_a_rules_file(service):
    assert service.deployment.sql("SELECT memory_private.rules_file('web/style.mdc')") == [("rules",)]


@pytest.mark.parametrize(
    ("page", "markdown"),
    [
        ("<title>T</title><style>p{}</style><nav>Home</nav><script>a<b</script><p>One<p>Two", "# T\n\nOne\n\nTwo"),
        ('<h2>Name<a class="headerlink">¶</a></h2><p># no<br>---', "## Name\n\n\\# no\n\\---"),
        ("<header><h1>Site</h1><ul><li>Home</ul></header><ul><li>Item</ul>", "# Site\n\n- Item"),
        ("<ol start=3><li>a<ul><li>b<li>c</ul><li>d</ol>", "3. a\n   - b\n   - c\n4. d"),
        (
            '<pre><code class="language-py">if a:\n  b<i hidden>x</i></code></pre>',
            "```py\nif a:\n  b\n```\n\n<!-- x -->",
        ),
        (
            "<table><tr><th>A<th>B<tr><td rowspan=2>1<td>x|y<tr><td>z</table>",
            "| A | B |\n| --- | --- |\n| 1 | x\\|y |\n| 1 | z |",
        ),
        ("<table><tr><td><h2>Layout</h2>Words</table>", "## Layout\n\nWords"),
        ('`<b style="display: none">a --> b</b>` &lt;!-- <!-- c -->', "\\`<!-- a -- > b -->\\` &lt;!-- <!-- c -->"),
        (
            '<a href="https://example.com">it</a> <s>was</s> 10<sup>2</sup><![x]>',
            "[it](https://example.com) ~~was~~ 10^2",
        ),
        ("<div><b>" * 3000 + "Deep<script>code</script>", "Deep"),
        (b'<meta content="text/html; charset=ISO-8859-1"><p>\x93caf\xe9\x94', "“café”"),
        ("<meta charset=shift_jis><p>東京".encode("shift_jis"), "東京"),
        ("<meta charset=utf-8><p>café".encode("utf-16"), "café"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_html(page, markdown):
    assert html.to_markdown(page.encode() if isinstance(page, str) else page, "utf-8") == markdown + "\n"


@pytest.mark.parametrize(
    ("source", "markdown"),
    [
        ("=====\n Top\n=====\n\n.. _label:\n\nPart\n====\nWords\n\nNext\n====", "# Top\n\n## Part\n\nWords\n\n## Next"),
        ("Run::\r\n\r\n\t# a\r\n\t  b\r\n\r\nDone", "Run:\n\n```\n# a\n  b\n```\n\nDone"),
        (".. code-block:: py\n   :linenos:\n\n   a = `b`", "```py\na = `b`\n```"),
        (
            ":py:func:`~a.b`, :ref:`it <c>`, ``d``, `e <https://example.com>`_",
            "`a.b`, it, `d`, [e](https://example.com)",
        ),
        (".. warning:: Mind\n   the gap.\n\n.. versionadded:: 2.1", "Warning: Mind\nthe gap.\n\nAdded in: 2.1"),
        ("#. a\n   b\n\n   * c\n\n.. unseen\n   words", "1. a\n   b\n\n   - c\n\n<!-- unseen words -->"),
        (".. |it| replace:: the ferry\n\nTake |it|.", "Take the ferry."),
        ("==  ==\nA   B\n==  ==\n1   2\n==  ==", "| A | B |\n| --- | --- |\n| 1 | 2 |"),
        ("+---+---+\n| A | B |\n+===+===+\n| 1 | 2 |\n|   | 3 |\n+---+---+", "| A | B |\n| --- | --- |\n| 1 | 2 3 |"),
        (".. list-table::\n\n   * - A\n     - B\n   * - 1\n     - 2", "| A | B |\n| --- | --- |\n| 1 | 2 |"),
    ],
)
def test_restructured_text(source, markdown):
    assert rst.to_markdown(source.encode(), "utf-8") == markdown + "\n"
