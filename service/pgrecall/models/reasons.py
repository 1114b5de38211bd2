"""A server's own reason for an error, cut short where it may begin to quote a key or somebody's memory."""

import json
import re
from collections.abc import Sequence
from itertools import takewhile

_LONGEST = 240
# Where OpenAI, Gemini, Ollama, Voyage, vLLM and FastAPI servers put the message.
_MESSAGE_KEYS = ("error", "message", "detail", "msg")
# Escapes, masks, markup and nested data do not match: text could not be recognised inside them.
_PLAIN = re.compile(r"""[("'`]*[A-Za-z0-9][A-Za-z0-9_.,:/'=-]{0,59}[)"'`.,:;!?]*""")
_WORD = re.compile(r"[a-z0-9]+")
_MAYBE_ENCODED = re.compile(r".{20,}|(?=.*\d)(?=.*[a-z]).{9,}")
# Words of error messages, which any long text has too.
_COMMON_WORDS = """
    a an and api are argument as at be been but by can cannot completion context dimensions do does encoding error
    exceeded exceeds exist for format found from has have however in input invalid is it key large later length limit
    long many max maximum message messages model must no not of on only or our parameter please request requested
    response schema size supported than that the this to token tokens too try type unknown use valid value values
    version was we with you your
"""


def safe_reason(content: bytes, *, key: str, private: Sequence[str], model: str) -> str:
    sent = "\n".join([key, *private]).lower()
    harmless = set(_WORD.findall(f"{_COMMON_WORDS} {model.lower()}"))

    def is_safe(piece: str) -> bool:
        words = set(_WORD.findall(piece.lower())) - harmless
        # A part of a word counts, as servers shorten what they quote.
        quotes = key in piece or any(word in sent or _MAYBE_ENCODED.fullmatch(word) for word in words)
        return bool(_PLAIN.fullmatch(piece)) and not quotes

    message = _message(content)
    kept = " ".join(takewhile(is_safe, message[:_LONGEST].split()))
    return kept if not kept or kept == " ".join(message.split()) else f"{kept} …"


def _message(content: bytes) -> str:
    try:
        value = json.loads(content)
    except (ValueError, RecursionError):
        return ""
    while value and isinstance(value, list | dict):
        value = value[0] if isinstance(value, list) else next(filter(None, map(value.get, _MESSAGE_KEYS)), None)
    return value if isinstance(value, str) else ""
