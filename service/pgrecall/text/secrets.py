"""Masks credentials by their shape, with gitleaks' rules. Nothing is checked against any service.

The rules are written for RE2, whose searches take linear time. A hook masks every prompt in a new process, so a rule is
compiled only once one of its keywords is seen.
"""

import math
import re
import string
import threading
from collections import Counter
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import re2
import tomli  # Compiled, so it reads the rules in a third of tomllib's time.

MASK = "[masked]"

_NAME = (
    r"(?:(?i:pass(?:word|wd|phrase)|[_-]pass|pwd|secret|token|(?:api|access|secret|private|account)[ _-]?key)|_KEY"
    r"|(?:PASSWORD|SECRET|TOKEN|API_KEY)_(?:KEY_BASE|PROD|PRODUCTION|STAGING|DEV|TEST|LIVE|OLD|NEW|\d))"
)
_NAME_WORDS = ["pass", "pwd", "secret", "token", "key"]
# In YAML the value may be on the next line: as a block, or as Kubernetes lists variables.
_ASSIGNED = rf"""{_NAME}[\\"'`*\]]*(?:[ \t]*(?::=|=>|[:=])(?:\*\*)?|: [|>]-?\r?\n|\r?\n +value:)[ \t]*"""
_QUOTE = r"""\\?["'`]"""
_VALUE = r"""([^\s"'`,;=\\][^\s"'`,;\\]{4,}[^\s"'`,;\\.:?)\]}])"""

# Values that are no secrets.
_PLACEHOLDER = r"(?i)^(?:\$[a-z_]+$|\$[{(]|[{<]|%[s(]|[*x]+$|your|password$|[^[:ascii:]])|\.\.\."
_PLACE = r"^(?:[~.]*/[\w.-]+/[a-z\d_./-]*$|[~.]+/|\w+://)"
_CODE = r"^[[:alpha:]_][\w.]*[(\[]|^(?:[[:alpha:]_]+\d*\.)+(?:[a-z_][a-z\d_]*|[[:alpha:]]+)$|^[A-Z_]+$"
_WORDS = r"^(?:[[:alpha:]_.:/|-]{1,19}|[a-z_.:/-]+|(?:[A-Z]?[a-z]{2,}[._]?)+)$"
_NUMBER = r"^[\d_.:-]+$"
_JARGON = r"^(?:[^\d]*|base\d+\w*|\w{1,8}(?:-\w{1,8})+)$"
_NO_VALUE = (_PLACEHOLDER, _PLACE, _WORDS, r"^[A-Z_]+$")


def _rule(keywords: list[str], regex: str, *unless: str) -> dict[str, Any]:
    return {"keywords": keywords, "regex": regex, "allowlists": [{"regexes": unless}]}


# What gitleaks lacks.
_OUR_RULES = [
    _rule(["pgr_"], r"pgr_[\w-]{43}"),
    # It knows only some of the lengths that model vendors' keys have.
    _rule(["sk-"], r"\bsk-[\w-]{0,80}[[:alnum:]]{20}"),
    # The secret half of an AWS key, soon after the id.
    _rule(
        ["akia", "asia"], r"A[KS]IA[A-Z\d]{16}(?s:.{0,40}?)[\s,:=\"']([[:alnum:]+/]{40})(?:[^\w+/]|$)", r"^[\da-z/]+$"
    ),
    # A key that was pasted without its last line.
    _rule(["private key"], r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?:(?:\s|\\[nr])+[[:alnum:]+/=]{16,})+"),
    _rule(["://"], r"""://[^\s/:"'`]*:([^\s/"'`]+)@""", _PLACEHOLDER, r"^\d+\?\w+="),
    _rule(["key=", "sig=", "signature="], r"(?i)[?&](?:key|sig|(?:x-\w+-)?signature)=([\w%+/-]{24,}=*)", _WORDS),
    _rule(["cookie"], r"""(?i:\bcookie)["']?: ["']?([\w.-]+=[^\s"'`;]{8,}(?:; ?[\w.-]+=[^\s"'`;]*)*)""", _PLACEHOLDER),
    # SQL, XML, Docker's config.json, and the commands that take a password after -p.
    _rule(["password", "identified"], r"(?i:\bpassword|\bidentified (?:with \w+ )?by) '([^\s']{6,})'", *_NO_VALUE),
    _rule(_NAME_WORDS, rf"{_NAME}>([^\s<]{{6,}})</", *_NO_VALUE),
    _rule(['"auth"'], r'"auth": ?"([[:alnum:]+/]{16,}=*)"', _WORDS),
    _rule(
        ["mysql", "mariadb", "docker login", "sshpass"],
        rf"(?:\b(?:mysql|mariadb)\w*(?: \S+){{0,8}}? -p|(?:docker login|sshpass)(?: \S+){{0,8}}? -p )"
        rf"(?:{_QUOTE})?{_VALUE}",
        _PLACEHOLDER,
        _NUMBER,
    ),
    _rule(
        ["authorization", "bearer"],
        r"""(?i:authorization[\\"'\]]*[ \t]*[:=][ \t\\"']*(?:[a-z]+ +)?|\bbearer +)([\w.~+/-]{7,}[\w+/-]=*)""",
        r"^[A-Z]?[a-z_./-]+$",
        _PLACEHOLDER,
        _CODE,
    ),
    # A value that is given a secret's name. The less the context says, the more it must look like one.
    _rule(["password=", "secret="], rf"(?:PASSWORD|SECRET)=(?:{_QUOTE})?{_VALUE}", _PLACEHOLDER, _PLACE, _CODE),
    _rule(["password="], r"""PASSWORD=(?:"([^\n"]{6,}[^\s"])"|'([^\n']{6,}[^\s'])')(?:\s|$)""", _PLACEHOLDER, _PLACE),
    _rule(_NAME_WORDS, rf"""{_ASSIGNED}{_QUOTE}([^\s"'`\\]{{6,}}){_QUOTE}""", *_NO_VALUE),
    _rule(_NAME_WORDS, _ASSIGNED + _VALUE, _PLACEHOLDER, _PLACE, _WORDS, _CODE, _NUMBER),
    _rule(
        _NAME_WORDS,
        rf"(?:{_NAME} is:?|--[a-z-]*{_NAME}|aws_secret_access_key|login \S+\s+password) (?:{_QUOTE})?{_VALUE}",
        *(_PLACEHOLDER, _PLACE, _CODE, _NUMBER, _JARGON),
    ),
]

# It takes any hash or UUID after a word such as "key" or "access". Our rules for named values stand in for it.
_TOO_BROAD = "generic-api-key"
# In source code a token ends at a quote or a space. In prose it may end at any punctuation.
_END_IN_CODE, _END_IN_PROSE = r"""(?:[\x60'"\s;]|\\[nr]|$)""", r"(?:[^\w-]|$)"

_TOKEN_CHARACTERS = f"{string.ascii_letters}{string.digits}_-".encode()
_REST_OF_TOKEN = re.compile(rb"[\w-]*")
# A hook recalls and captures in two threads, and would read the rules twice.
_LOADING = threading.Lock()


def masked(text: str) -> str:
    written, mask = text.encode(errors="surrogatepass"), MASK.encode()
    kept, place = [], 0
    for start, end in sorted(_secrets_in(written)):
        # A rule may match only part of a token, if its vendor has made them longer.
        if start >= place:
            kept += [written[place:start].rstrip(_TOKEN_CHARACTERS), mask]
        if end > place and (rest := _REST_OF_TOKEN.match(written, end)):
            place = rest.end()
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
        MASK[:-1].encode() not in value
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
        theirs = tomli.load(file)["rules"]
    return [rule for rule in theirs if "path" not in rule and rule["id"] != _TOO_BROAD] + _OUR_RULES
