"""Base64 is stored, but is not taken for words."""

import base64
import random


def test_base64_too_short_to_be_left_out_is_not_taken_for_another_language(ada):
    for seed in (7, 12):  # Each has a run of letters between two plus signs, which looks like a word.
        ada.entry(f"Key: {base64.b64encode(random.Random(seed).randbytes(90)).decode()}")
    assert "unreadable" not in ada.call("memory_status")
