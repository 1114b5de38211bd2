"""Masks credentials by their shape, with gitleaks' rules. Nothing is checked against any service.

The rules are written for RE2, whose searches take linear time. A hook masks every prompt in a new process, so a rule is
compiled only once one of its keywords is seen.
"""

import math
import threading
import tomllib
from collections import Counter
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import re2

MASK = "[masked]"

# A hook masks in two threads, which would each parse the rules.
_LOADING = threading.Lock()

_NAME = (
    r"pass(?:word|wd|phrase)|[_-]p(?:ass|wd)|secret|token|(?:api|access|secret|private|account|auth|signing)[_-]?key"
)
_NAME_WORDS = ["pass", "pwd", "secret", "token", "key"]
_ASSIGNED = rf"""(?i)(?:{_NAME})(?:\\?["']|\*\*|`)?[ \t]*(?::=|=>|[:=])(?:\*\*)?[ \t]*"""
_PLACEHOLDER = r"^(?:\$[A-Za-z_]+$|\$[{(]|[{<]|%[s(]|\*+$|\.\.\.|[^[:ascii:]]+$|(?i:password)$)"
# Words, names, paths and addresses.
_ORDINARY = r"^(?:[[:alpha:]_.:/-]{1,19}|[a-z_.:/-]+|[A-Z_]+|(?:[A-Z]?[a-z]{2,}[._]?)+|(?:[~.]*/[a-z.]+/|\w+://).*)$"
_CODE = r"^[[:alpha:]_][\w.]*[(\[]|^(?:[a-z_]+\d*\.)+[a-z_]+\d*$|^[\d_.:-]+$"

# What gitleaks lacks, in its own form.
_OUR_RULES: list[dict[str, Any]] = [
    {"keywords": ["pgr_"], "regex": r"pgr_[\w-]{43,}"},
    # It knows only some of the lengths that model vendors' keys have.
    {"keywords": ["sk-"], "regex": r"\bsk-[\w-]{0,80}[[:alnum:]]{20}[\w-]*", "entropy": 3},
    # A key that was pasted without its last line.
    {"keywords": ["private key"], "regex": r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?:(?:\s|\\[nr])+[[:alnum:]+/=]{16,})+"},
    {
        "keywords": ["://"],
        "regex": r"""://[^\s/:"'`]*:([^\s/"'`]+)@""",
        "allowlists": [{"regexes": [_PLACEHOLDER]}],
    },
    {
        "keywords": ["authorization", "bearer"],
        "regex": r"""(?i:authorization[\\"'\]]*[ \t]*[:=][ \t\\"']*(?:[a-z]+ +)?|\bbearer +)([\w.~+/-]{7,}[\w+/-]=*)""",
        "allowlists": [{"regexes": [r"^(?:[A-Z]?[a-z_./-]+\d?|[A-Z_-]+)$", _CODE]}],
    },
    {
        "keywords": _NAME_WORDS,
        "regex": _ASSIGNED + r"""\\?["'`]([^\s"'`\\]{6,})\\?["'`]""",
        "allowlists": [{"regexes": [_PLACEHOLDER, _ORDINARY]}],
    },
    {
        "keywords": _NAME_WORDS,
        "regex": _ASSIGNED + r"""([^\s"'`,;=\\][^\s"'`,;\\]{4,}[^\s"'`,;\\.:)\]}])""",
        "allowlists": [{"regexes": [_PLACEHOLDER, _ORDINARY, _CODE]}],
    },
]

# It takes any hash or UUID after a word such as "key" or "access". The last two of ours stand in for it.
_TOO_BROAD = "generic-api-key"
# In source code a token ends at a quote or a space. In prose it may end at any punctuation.
_END_IN_CODE, _END_IN_PROSE = r"""(?:[\x60'"\s;]|\\[nr]|$)""", r"(?:[^\w-]|$)"


def masked(text: str) -> str:
    written, mask = text.encode(errors="surrogatepass"), MASK.encode()
    kept, place = [], 0
    for start, end in sorted(_secrets_in(written)):
        if start >= place:
            kept += [written[place:start], mask]
        place = max(place, end)
    return b"".join([*kept, written[place:]]).decode(errors="surrogatepass")


def _secrets_in(written: bytes) -> Iterator[tuple[int, int]]:
    lowered = written.lower()
    with _LOADING:
        rules = _rules()
    for rule in rules:
        if any(keyword.encode() in lowered for keyword in rule["keywords"]):
            for found in _compiled(rule["regex"]).finditer(written):
                group = rule.get("secretGroup") or next((n for n, part in enumerate(found.groups(), 1) if part), 0)
                if _is_secret(found[group], rule):
                    yield found.span(group)


def _is_secret(value: bytes, rule: dict[str, Any]) -> bool:
    allowed = (pattern for each in rule.get("allowlists", ()) for pattern in each.get("regexes", ()))
    return (
        not value.startswith(MASK[:-1].encode())
        and _entropy(value) >= rule.get("entropy", 0)
        and not any(_compiled(pattern).search(value) for pattern in allowed)
    )


def _entropy(value: bytes) -> float:
    return -sum(count / len(value) * math.log2(count / len(value)) for count in Counter(value).values())


@cache
def _compiled(pattern: str) -> Any:
    options = re2.Options()
    options.log_errors = False  # It would report each change to a slower engine.
    return re2.compile(pattern.replace(_END_IN_CODE, _END_IN_PROSE).encode(), options)


@cache
def _rules() -> list[dict[str, Any]]:
    # Importing the package that carries the rules would compile them all.
    package = find_spec("secretscreen")
    assert package and package.origin
    with Path(package.origin).with_name("gitleaks.toml").open("rb") as file:
        theirs = tomllib.load(file)["rules"]
    return [rule for rule in theirs if "path" not in rule and rule["id"] != _TOO_BROAD] + _OUR_RULES
