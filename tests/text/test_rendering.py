import re

import pytest

from pgrecall.text.rendering import rendered


def test_markdown_is_rendered_below_the_pages_heading():
    html = rendered(
        "\ufeff---\r\nowner: <b>\r\n---\r\n# Deploy\r\n\r\n| a |\r\n|--:|\r\n| ~~b~~ |\r\n\r\n[go](https://a.test)"
    )
    assert html.startswith('<pre class="front-matter">---\nowner: &lt;b&gt;\n---</pre>\n<h2>Deploy</h2>')
    assert "<td><s>b</s></td>" in html
    assert '<a href="https://a.test" rel="noopener noreferrer nofollow">go</a>' in html


@pytest.mark.parametrize(
    "markdown",
    [
        "<script>SECRET</script>",
        "![SECRET](https://a.test/b.png)",
        "![a](https://a.test/SECRET.png)",
        "![a](data:image/png;base64,SECRET)",
        "[a](javascript:SECRET)",
        "[a](jav&#x61;script:SECRET)",
        "[a](//SECRET.test)",
        "[a](/console/SECRET)",
        "<vbscript:SECRET>",
        "<!-- SECRET -->",
        "[unused]: https://a.test 'SECRET'",
        '```x" onclick="SECRET\na\n```',
        "".join(chr(0xE0000 + ord(letter)) for letter in "SECRET"),
    ],
)
def test_nothing_is_active_and_nothing_is_hidden(markdown):
    html = rendered(markdown)
    assert set(re.findall(r"<(\w+)", html)) <= {"p", "span", "pre", "code"}
    assert "SECRET" in re.sub(r"<[^>]*>", "", html)


def test_a_links_title_is_shown():
    assert ">SECRET<" in rendered("[a](https://a.test 'SECRET')")


@pytest.mark.parametrize(
    "markdown", ["| a |\n|---|\n| b | SECRET |", ">" * 30 + " SECRET", "word " * 30_000, "[" * 20_000], ids=len
)
def test_what_would_lose_words_or_take_long_is_left_as_source(markdown):
    assert rendered(markdown) is None
