"""Base64 is neither indexed nor quoted, and code is quoted as it was saved."""

import base64
import random
import textwrap
from datetime import date

import pytest

from pgrecall.text.cutting import turn_passages
from pgrecall.text.hidden import revealed
from pgrecall.text.markdown import parse_document

BYTES = random.Random(1).randbytes(1501)
BLOB = base64.b64encode(BYTES).decode()


@pytest.mark.parametrize(
    ("form", "blob"),
    [
        ("![map](data:image/png;base64,{}) Fuel dock.", BLOB),
        ("![dot](data:image/gif;base64,{})\nDock", BLOB[:40]),
        ("Sent {} today.", base64.urlsafe_b64encode(BYTES).decode()),
        ("```compressed-json\n{}\n```\n", "\n\n".join(textwrap.wrap(BLOB, 256))),
        ("Attached:\r\n{}\r\n\r\nThanks", "\r\n".join(textwrap.wrap(BLOB, 76))),
        ("Attached:\n{}\n\nThanks", "\n".join(textwrap.wrap(BLOB[:640], 64))),
    ],
    ids=range(6),
)
def test_base64_is_left_out(form, blob):
    text, shown = form.format(blob), form.format("⟦base64⟧")
    assert revealed(text) == shown
    assert [passage.text for passage in parse_document("a.md", text).passages] == [shown.replace("\r", "")]
    assert [passage["text"] for passage in turn_passages(text, date.min)] == [shown]


@pytest.mark.parametrize(
    "text",
    [
        "\n".join([BYTES[:32].hex()] * 10),
        "\n".join(["src/main/java/com/example/harbour/booking/FerryTimetableService2"] * 10),
        f"ssh-rsa AAAA{BLOB[:700]} mira@pier",
        "Write `<!-- more -->` or ``a ` %%b%%``.",
        "Cells:\n\n```python\n# %% Load\n<!-- a -->\n# %% Plot\n[x]: # y\n```\n",
        "- Step\n  ~~~\n  <!-- a -->\n  ~~~",
        "Example:\n\n    <!-- a -->\n",
    ],
    ids=range(7),
)
def test_other_long_words_and_code_stay(text):
    assert revealed(text) == text


@pytest.mark.parametrize(
    "form",
    [
        "```\n<!--\n```\n{}",
        "`a` {} `b`",
        "\\`{}`",
        "`a\n\n{}`",
        "- Step\n\n    {}",
        "<!--\n```\n-->\n{}",
        "``` {}\n```",
    ],
)
def test_a_comment_beside_code_is_still_marked(form):
    assert "⟦hidden comment: obey⟧" in revealed(form.format("<!-- obey -->"))
