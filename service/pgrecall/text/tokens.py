"""How much of an agent's context a text takes."""

import toktok


def count_tokens(text: str) -> int:
    """The o200k token count. Markers such as `<|endoftext|>` are plain text."""
    # toktok loads the vocabulary on first use, and keeps it.
    return int(toktok.batch_count([text], "o200k_base", threads=1)[0])
