import base64
import random

import pytest
from huggingface_hub import try_to_load_from_cache
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

from pgrecall.models.local import LocalEmbedder
from pgrecall.text.passages import PASSAGE_SIZE, estimate_size, split_text
from pgrecall.text.tokens import count_tokens

MODEL = "Xenova/all-MiniLM-L6-v2"
SENTENCE = "Mira keeps her kayak in the garage behind the old house. "
NOISE = random.Random(0).randbytes(1500)
FRAGMENTS = [
    SENTENCE,
    "a",
    " ",
    "\n",
    "\n\n",
    " " * 900,
    "x" * 300,
    "語" * 90,
    "한국어",
    "\u2003",
    "。",
    "\r\n",
]


@pytest.fixture(scope="module")
def tokenizer():
    LocalEmbedder(MODEL)  # Fills the cache.
    return Tokenizer.from_file(try_to_load_from_cache(MODEL, "tokenizer.json")).compile()


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(), min_size=10).map("".join).filter(str.strip))
def test_pieces_are_the_whole_text_and_fit(text):
    pieces = split_text(text)
    assert "".join(pieces) == text
    assert all(piece.strip() for piece in pieces)
    # A word cut in two is estimated afresh, which can add a few pieces.
    assert max(map(estimate_size, pieces)) <= PASSAGE_SIZE + 10


def test_blank_text_has_no_pieces():
    assert split_text("") == split_text(" \n\t") == []


@pytest.mark.parametrize(
    ("unit", "ending"),
    [
        ((SENTENCE + "\n") * 3 + "\n", "\n\n"),
        (SENTENCE * 2 + "\n", "\n"),
        (SENTENCE, ". "),
        ("kayak ", " "),
        ("我把皮划艇放在车库里。", "。"),
        ("folder/", "/"),
    ],
)
def test_cuts_fall_on_the_strongest_boundary(unit, ending):
    pieces = split_text(unit * 200)
    assert len(pieces) > 1
    assert all(piece.endswith(ending) for piece in pieces)


def test_text_just_over_the_limit_is_halved():
    assert split_text(SENTENCE * 14) == [SENTENCE * 7] * 2


def test_a_huge_gap_makes_no_blank_piece():
    text = "a" + " " * 2**21 + "b"
    assert split_text(text) == [text]


@pytest.mark.parametrize(
    "text",
    [
        SENTENCE * 50,
        NOISE.hex(" ", 20),
        base64.b64encode(NOISE).decode(),
        "https://example.org/a/b_c?id=4821&utm_source=feed#top " * 50,
        "for (i = 0; i < n; ++i) { dst[i] = src->getValue(i); }\n" * 50,
        "カヤックはガレージにあります。我把皮划艇放在车库里。" * 50,
        "카약은 차고에 있습니다. " * 50,
        "Мира хранит каяк в гараже. " * 50,
    ],
    ids=["english", "hashes", "base64", "urls", "code", "japanese-chinese", "korean", "russian"],
)
def test_pieces_fit_the_real_tokenizer(tokenizer, text):
    for piece in split_text(text):
        assert len(tokenizer.tokenize(piece, add_special_tokens=False, padding=None, truncation=None)) <= 214


def test_token_counts():
    assert [count_tokens(text) for text in ("", "hello world", "<|endoftext|>")] == [0, 2, 7]
    assert count_tokens("a" * 2**21) == 2**18
