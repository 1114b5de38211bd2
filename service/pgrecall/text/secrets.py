"""Masks credentials by their shape or their place. Nothing is checked against any service.

The rules are written for RE2, whose searches take linear time. A hook masks every prompt in a new process, so a rule is
compiled only once one of its keywords is seen.
"""

import re
import string
from collections.abc import Iterator
from functools import cache
from typing import Any

from pgrecall.text import vendor_tokens

MASK = "[masked]"

_PASSWORD_ELSEWHERE = [
    "passwort",
    "contraseña",
    "senha",
    "mot de passe",
    "пароль",
    "密码",
    "密碼",
    "パスワード",
    "비밀번호",
]
_NAME = (
    r"(?:(?i:pass(?:word|wd|phrase)|[_-]pass|pwd|secret|token|(?:api|access|secret|private|account)[ _-]?key)|_KEY"
    r"|(?:PASSWORD|SECRET|TOKEN|API_KEY)_(?:KEY_BASE|PROD|PRODUCTION|STAGING|DEV|TEST|LIVE|OLD|NEW|\d)"
    rf"|(?i:{'|'.join(_PASSWORD_ELSEWHERE)}))"
)
_NAME_WORDS = ["pass", "pwd", "secret", "token", "key", *_PASSWORD_ELSEWHERE]
# In YAML the value may be on the next line: as a block, or as Kubernetes lists variables.
_ASSIGNED = rf"""{_NAME}[\\"'`*\]]*(?:[ \t]*(?::=|=>|[:=：])(?:\*\*)?|: [|>]-?\r?\n|\r?\n +value:)[ \t]*"""
_QUOTE = r"""\\?["'`]"""
_VALUE = r"""([^\s"'`,;=\\][^\s"'`,;\\]{4,}[^\s"'`,;\\.:?)\]}])"""

# Values that are no secrets.
_PLACEHOLDER = r"(?i)^(?:\$[a-z_]+$|\$[{(]|[{<]|%[s(]|[*x]+$|your|password$|[^[:ascii:]](?:\D*$|\p{Han}))|\.\.\."
_PLACE = r"^(?:[~.]*/[\w.-]+/[a-z\d_./-]*$|[~.]+/|\w+://)"
_CODE = r"^[[:alpha:]_][\w.]*[(\[]|^(?:[[:alpha:]_]+\d*\.)+(?:[a-z_][a-z\d_]*|[[:alpha:]]+)$|^[A-Z_]+$"
_WORDS = r"^(?:[[:alpha:]_.:/|-]{1,19}|[a-z_.:/-]+|(?:[A-Z]?[a-z]{2,}[._]?)+)$"
_NUMBER = r"^[\d_.:-]+$"
_JARGON = r"^(?:[^\d]*|base\d+\w*|(?:(?:[A-Z]?[a-z]*|[A-Z]*)\d*-)+(?:[A-Z]?[a-z]*|[A-Z]*)\d*)$"
# What follows a vendor's prefix in hf_hub_download_with_retries, or in ghp_xxxxxxxxxxxxxxxxxxxx.
_NOT_RANDOM = r"(?:(?:(?:[A-Z]?[a-z]{0,15}|[A-Z]{1,15})\d{0,4}|[xX]+)(?:[_./-]|$))+$"
_NO_VALUE = (_PLACEHOLDER, _PLACE, _WORDS, r"^[A-Z_]+$")


class _Rule:
    """The secret is the regex's first group that matches, or else its whole match, unless it looks like `unless`."""

    def __init__(self, keywords: list[str], regex: str, *unless: str) -> None:
        self.keywords, self.regex, self.unless = keywords, regex, unless


def _after_prefix(prefixes: str, rest: str) -> _Rule:
    """In JSON or a URL, a token may follow an escape such as \\n or %20."""
    either = "|".join(map(re.escape, prefixes.split()))
    return _Rule(prefixes.split(), rf"(?:\b|\\[nrt]|%\w\w)((?:{either}){rest})", f"^(?:{either}){_NOT_RANDOM}")


_RULES = [
    *(_after_prefix(each, r"[\w-]{20,}") for each in vendor_tokens.PREFIXES.values()),
    *(_after_prefix(each, r"[\w.+/=-]{19,}[\w+/=-]") for each in vendor_tokens.PREFIXES_OF_COMPOUND_TOKENS.values()),
    *(_Rule(keywords.split(), shape) for keywords, shape in vendor_tokens.SHAPES.values()),
    *(
        _Rule(
            [vendor], rf"""(?i){vendor}(?:[ _.-]?(?:api|app|admin|auth|key))*["' ]*[:=]["' ]*([\w-]{{24,}})""", _WORDS
        )
        for vendor in vendor_tokens.UNPREFIXED.split()
    ),
    # The secret half of an AWS key, soon after the id.
    _Rule(
        ["akia", "asia"], r"A[KS]IA[A-Z\d]{16}(?s:.{0,40}?)[\s,:=\"']([[:alnum:]+/]{40})(?:[^\w+/]|$)", r"^[\da-z/]+$"
    ),
    _Rule(["private key"], r"-----BEGIN [A-Z\d ]*PRIVATE KEY[A-Z ]*-----(?s:.{64,}?)-----END [A-Z\d ]*-----"),
    # A key that was pasted without its last line.
    _Rule(["private key"], r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?:(?:\s|\\[nr])+[[:alnum:]+/=]{16,})+"),
    _Rule(["://"], r"""://[^\s/:"'`]*:([^\s/"'`]+)@""", _PLACEHOLDER, r"^\d+\?\w+="),
    _Rule(["key=", "sig=", "signature="], r"(?i)[?&](?:key|sig|(?:x-\w+-)?signature)=([\w%+/-]{24,}=*)", _WORDS),
    _Rule(["cookie"], r"""(?i:\bcookie)["']?: ["']?([\w.-]+=[^\s"'`;]{8,}(?:; ?[\w.-]+=[^\s"'`;]*)*)""", _PLACEHOLDER),
    # SQL, XML, Docker's config.json, and the commands that take a password after -p.
    _Rule(["password", "identified"], r"(?i:\bpassword|\bidentified (?:with \w+ )?by) '([^\s']{6,})'", *_NO_VALUE),
    _Rule(_NAME_WORDS, rf"{_NAME}>([^\s<]{{6,}})</", *_NO_VALUE),
    _Rule(['"auth"'], r'"auth": ?"([[:alnum:]+/]{16,}=*)"', _WORDS),
    _Rule(
        ["mysql", "mariadb", "docker login", "sshpass"],
        rf"(?:\b(?:mysql|mariadb)\w*(?: \S+){{0,8}}? -p|(?:docker login|sshpass)(?: \S+){{0,8}}? -p )"
        rf"(?:{_QUOTE})?{_VALUE}",
        _PLACEHOLDER,
        _NUMBER,
    ),
    _Rule(["curl"], rf"\bcurl(?:\s+\S+){{0,12}}?\s+(?:-u|--user)[ =](?:{_QUOTE})?[^\s:]*:{_VALUE}", _PLACEHOLDER),
    _Rule(
        ["authorization", "bearer"],
        r"""(?i:authorization[\\"'\]]*[ \t]*[:=][ \t\\"']*(?:[a-z]+ +)?|\bbearer +)([\w.~+/-]{7,}[\w+/-]=*)""",
        r"^[A-Z]?[a-z_./-]+$",
        _PLACEHOLDER,
        _CODE,
    ),
    # A value that is given a secret's name. The less the context says, the more it must look like one.
    _Rule(["password=", "secret="], rf"(?:PASSWORD|SECRET)=(?:{_QUOTE})?{_VALUE}", _PLACEHOLDER, _PLACE, _CODE),
    _Rule(["password="], r"""PASSWORD=(?:"([^\n"]{6,}[^\s"])"|'([^\n']{6,}[^\s'])')(?:\s|$)""", _PLACEHOLDER, _PLACE),
    _Rule(_NAME_WORDS, rf"""{_ASSIGNED}{_QUOTE}([^\s"'`\\]{{6,}}){_QUOTE}""", *_NO_VALUE),
    _Rule(_NAME_WORDS, _ASSIGNED + _VALUE, _PLACEHOLDER, _PLACE, _WORDS, _CODE, _NUMBER),
    _Rule(
        _NAME_WORDS,
        rf"(?:{_NAME}(?: for \S+)? (?:is|was):?|--[a-z-]*{_NAME}|aws_secret_access_key|login \S+\s+password) "
        rf"(?:{_QUOTE})?{_VALUE}",
        *(_PLACEHOLDER, _PLACE, _CODE, _NUMBER, _JARGON),
    ),
]

_TOKEN_CHARACTERS = f"{string.ascii_letters}{string.digits}_-".encode()
_REST_OF_TOKEN = re.compile(rb"[\w-]*")


def masked(text: str) -> str:
    written, mask = text.encode(errors="surrogatepass"), MASK.encode()
    kept, place = [], 0
    for start, end in sorted(_secrets_in(text, written)):
        # A rule may match only part of a token, if its vendor has made them longer.
        if start >= place:
            kept += [written[place:start].rstrip(_TOKEN_CHARACTERS), mask]
        if end > place and (rest := _REST_OF_TOKEN.match(written, end)):
            place = rest.end()
    return b"".join([*kept, written[place:]]).decode(errors="surrogatepass")


def _secrets_in(text: str, written: bytes) -> Iterator[tuple[int, int]]:
    either_case = text + text.lower()
    for rule in _RULES:
        if any(keyword in either_case for keyword in rule.keywords):
            for found in _compiled(rule.regex).finditer(written):
                group = next((number for number, part in enumerate(found.groups(), 1) if part), 0)
                is_masked = MASK[:-1].encode() in found[group]
                if not (is_masked or any(_compiled(pattern).search(found[group]) for pattern in rule.unless)):
                    yield found.span(group)


@cache
def _compiled(pattern: str) -> Any:
    import re2  # Many prompts have no keyword, and it takes 8 ms to load.

    options = re2.Options()
    options.log_errors = False  # It would report each change to a slower engine.
    return re2.compile(pattern.encode(), options)
