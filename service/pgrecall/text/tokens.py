"""How much of an agent's context a text takes."""

import sys

import toktok


def count_tokens(text: str) -> int:
    """The o200k token count. Markers such as `<|endoftext|>` are plain text."""
    # toktok loads the vocabulary on first use, and keeps it. Its batch_count takes 50 µs to start, and this takes 1.
    return int(toktok.truncate(text, sys.maxsize, "o200k_base")[1])
