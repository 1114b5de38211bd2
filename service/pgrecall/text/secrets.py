"""Masks credentials and card numbers by their shape or their place. Nothing is checked against any service.

The rules are written for RE2, whose searches take linear time. A hook masks every prompt in a new process, so a rule is
compiled only once one of its keywords is seen. After changing one, measure it with benchmarks/secrets.py.
"""

import re
import string
from collections.abc import Iterator
from functools import cache
from typing import Any

from pgrecall.text import card_numbers, secret_labels, vendor_tokens

MASK = "[masked]"
PASSWORD, TOKEN, PRIVATE_KEY, CARD = "password", "key or token", "private key", "card number"

# A bare "pass" is too common to compile the rules for.
_SHORT_LABELS = ["pw", "_pass", "pass:", "pass=", "pass =", 'pass"', "pass'"]
_PASSWORD_WORDS = ["passw", "passp", "passc", *_SHORT_LABELS, *secret_labels.PASSWORD]
_KEY_WORDS = ["secret", "token", "key", "credential", *secret_labels.KEY]

_ENVIRONMENT = r"(?:_(?:PROD|PRODUCTION|STAGING|DEV|TEST|LIVE|OLD|NEW|\d))?"
_SPOKEN_PASSWORD = rf"(?i:pass(?:word|wd|phrase|code)|\bpwd?|{'|'.join(secret_labels.PASSWORD)})"
_PASSWORD_NAME = rf"(?:{_SPOKEN_PASSWORD}|(?i:(?:\b|_)pass|_pw|pwd)){_ENVIRONMENT}"
_SPOKEN_KEY = (
    r"(?i:secret|token|credentials?|(?:api|access|secret|private|account|auth|master|signing"
    rf"|encryption|licen[cs]e)[ _-]?key|{'|'.join(secret_labels.KEY)})"
)
_KEY_NAME = rf"(?:{_SPOKEN_KEY}|_KEY|(?i:secret_key_base)){_ENVIRONMENT}"
# In YAML the value may be on the next line: as a block, or as Kubernetes lists variables.
_ASSIGNED = r"""[\\"'`*\]]*(?:[ \t\x{a0}\x{202f}]*(?::=|=>|[:=：＝])(?:\*\*)?|: [|>]-?\r?\n|\r?\n +value:)[ \t]*"""
_QUOTE = r"""(?:\\?["'`]|[“”„‘’«»「」])"""
# Chinese, Japanese and Korean go on after a value with no space.
_ENDS_VALUE = r"""\s"'`,;\\“”„‘’«»—\x{3000}-\x{9fff}\x{ac00}-\x{d7af}\x{ff00}-\x{ffef}"""
_VALUE = rf"([^{_ENDS_VALUE}=*][^{_ENDS_VALUE}]{{4,}}[^{_ENDS_VALUE}.:?)\]}}*|])"
_WITH_DIGIT = rf"(?:\*\*)?{_QUOTE}?([^{_ENDS_VALUE}\d]*\d(?:[^{_ENDS_VALUE}]*[^{_ENDS_VALUE}.:?)\]}}*|])?)"
_SPOKEN_VALUE = rf"(?:\*\*)?{_QUOTE}?{_VALUE}"
# What may stand between a label and its value in a sentence: "(for the staging database) (is) (now)".
_WHOSE = r"(?: [^\s.,;!?]+(?:\.[^\s.,;!?]+)*){0,7}?"
_IS = (
    r"(?:(?:'s|’s| (?i:is|was|be|to|remains|[-–—→]|->"
    r"|ist|war|lautet|est|c'est|es|era|é|è|är|er|je|adalah|là|это|هي|היא))"
    r"(?: (?:now|still|just|currently|always|actually|jetzt|ahora|maintenant))?:? +| ?[:：=] *)"
)
_IS_UNSPACED = r"[\x{3040}-\x{9fff}\x{ac00}-\x{d7af} ]{0,8}?(?:是|为|為|成|了|は|を|는|은)[:：、]? *"

# Values that are no secrets.
_PLACEHOLDER = (
    r"(?i)^(?:\$[a-z_]+\d?$|\$[{(]|#\{|[{<\[(]|%[s(]|%\w+%$|[*x•]+$|your|password$|[^[:ascii:]](?:\D*$|\p{Han}))"
    r"|^[$£€¥][\d.,]+(?:/\w+)?$|^\$[a-z_]+(?:\[|->)|\(\)$|\.\.\.|…|\*\*\*|xxxx|[_-]here$"
)
# A path, a URL or an address.
_PLACE = (
    r"^[a-z]+\.[a-z.]+/[[:alpha:]/-]+$|\.(?:json|ya?ml|toml|pem|txt|env)$|"
    r"^(?:[~.]*/[\w.-]+/[a-z\d_./-]*$|[~.]+/|\w+://|arn:|[\w.+-]+@[a-z\d-]+(?:\.[a-z]+)+$"
    r"|[a-z\d_.-]+(?:/[a-z\d_.-]+)+/?$)"
)
_CONSTANT = r"^[A-Z_]+$|^[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$|\$\{|\{\{"
# A call, an attribute, a type, a link or a formula.
_CODE = (
    r"^[[:alpha:]_][\w.]*(?:[(\[]|<[A-Z]|::|->|\?\.)|^(?:[[:alpha:]_]+\d*\.)+(?:[a-z_][a-z\d_]*"
    r"|[[:alpha:]]+|[A-Z\d_]+_[A-Z\d]+)$"
    rf"|{_CONSTANT}|^[a-z_]+[<>!]?=|^(?:Ctrl|Alt|Cmd|Shift)\+|\]\(|</"
    r"|^[a-z_.]+\)[.\[)]|^\$\w[_^]|^[a-z_]+(?:\.\w+)*\.[A-Z]\w*[A-Z][a-z]{2,}$"
    r"|[A-Z][a-z]{3,}(?:Key|(?:Key)?Types?)$|^[a-z_]+_(?:password|passwd|pwd)\d?$"
)
_WORDS = r"^(?:[[:alpha:]_.:/|-]{1,19}|[a-z_.:/-]+|(?:[A-Z]?[a-z]{2,}[._]?)+|\p{Lu}?[\p{Ll}\pM-]+)$"
_NUMBER = r"^[\d_.:/+-]+(?:T[\d:.+-]+Z?)?$"
_QUANTITY = r"^[\d.,+–-]+-?[a-z]{1,12}(?:-[a-z]+)*$"
_TERM = (
    r"(?i)^(?:base\d+|sha-?\d|md5|argon2|pbkdf2|[bs]crypt|scram-|aes-?\d|rsa-?\d|[hre]s\d{3}$"
    r"|ed25519|x\.?509|utf-?\d|oauth|fido2|pkcs|rfc-?\d|iso-?\d|erc-?\d|auth0|1password|ntlm|u?int\d|v\d+\.\d)"
)
_JARGON = (
    r"^(?:[^\d!@#$%&*]*[!*]*|[@#$%&*!][^\d]*|[A-Z]+-\d+|[a-z]+-\d|(?:(?:[a-z]+|[A-Z]+)\d*-)+(?:[a-z]+|[A-Z]+)\d?)$"
)
# Words and small numbers, as in created_at_v2, tenant#42 or nextPage2.
_IDENTIFIER = (
    r"^(?:(?:(?:[A-Z]?[a-z]{1,15}(?:[A-Z][a-z]{2,15})*|[A-Z]{1,15})?\d{0,4}|[a-z]\d[a-z]{1,2}"
    r"|\{\w+\})(?:[_.:/#-]+|$))+$"
)
_VARIABLE = r"^_*[a-z]+\d?(?:_[a-z]+\d?|_\d)+$|^[a-z]*(?i:password|passwd|pwd)\d$"
# Far from its label, db-2, Python3 or a commit's hash is more likely a name.
_OTHER_NAME = (
    r"^.{0,6}$|^[a-z\d]+(?:[_.:/-][a-z\d]+)+$|^(?:[[:alpha:]]+\d|[A-Z]+\d+|[\da-f]{7,12}|[\da-f]{40}"
    r"|\W*\d+\W*|\d+x\d+|[A-Z\d_.-]+|\D*|[a-z]{3,}(?:[A-Z][a-z]{2,})+\d[A-Z]{0,2})$"
)
_SHORT = r"^.{0,11}$"
# What follows a vendor's prefix in hf_hub_download_with_retries, or in ghp_xxxxxxxxxxxxxxxxxxxx.
_NOT_RANDOM = r"(?:(?:(?:[A-Z]?[a-z]{0,15}|[A-Z]{1,15})\d{0,4}|[xX]+)(?:[_./-]|$))+$"
_NO_VALUE = (_PLACEHOLDER, _PLACE, _WORDS, _TERM, _CONSTANT)
_NO_SPOKEN_VALUE = (_PLACEHOLDER, _PLACE, _CODE, _NUMBER, _QUANTITY, _TERM, _JARGON)
_NO_DISTANT_VALUE = (*_NO_SPOKEN_VALUE, _VARIABLE, _OTHER_NAME)
# What is said of a password, as opposed to one.
_STATE = (
    r"(?i)^(?:[a-z]+(?:ed|ing|ly|[ai]ble)|none|null|true|false|yes|unset|blank|empty|unknown|optional"
    r"|mandatory|default|hidden|secret|string|strong|secure|wrong|(?:in)?correct|(?:in)?valid|forgotten"
    r"|today|yesterday|never|present|absent|private|temporary|vault|keychain|bitwarden|lastpass|keepass\w*)$"
)
# Keys and tokens that open nothing.
_HARMLESS_NAME = (
    r"(?i)(?:(?:sort|partition|primary|foreign|cache|hash|range|row|routing|shard|object|s3|storage"
    r"|idempotency|dedup\w*|lock|public|publishable|site|project|issue)[ _-]?key"
    r"|(?:next|page|pagination|continuation|cursor|sync|resume|idempotency|cancel\w*|[be]os|pad|unk"
    r"|stop)[ _-]?token)\W*(?:is\W*)?$"
)
_OTHER_PASS = (
    r"(?i)(?:\b|_)(?:ski|lift|rail|train|bus|transit|travel|boarding|gym|museum|park|parking|festival|event|day|season"
    r"|annual|monthly|hall|first|second|last|single|compiler|render|forward|backward|tests|checks)[_-]pass$"
)


class _Rule:
    """The secret is the regex's first group that matches, or else its whole match, unless it looks like `unless`."""

    def __init__(self, kind: str, keywords: list[str], regex: str, *unless: str) -> None:
        self.kind, self.keywords, self.regex, self.unless = kind, keywords, regex, unless


def _after_prefix(prefixes: str, rest: str) -> _Rule:
    """In JSON or a URL, a token may follow an escape such as \\n or %20."""
    either = "|".join(map(re.escape, prefixes.split()))
    return _Rule(TOKEN, prefixes.split(), rf"(?:\b|\\[nrt]|%\w\w)((?:{either}){rest})", f"^(?:{either}){_NOT_RANDOM}")


def _password(regex: str, *unless: str) -> _Rule:
    return _Rule(PASSWORD, _PASSWORD_WORDS, regex, *unless)


_RULES = [
    *(_after_prefix(each, r"[\w-]{20,}") for each in vendor_tokens.PREFIXES.values()),
    *(_after_prefix(each, r"[\w.+/=-]{19,}[\w+/=-]") for each in vendor_tokens.PREFIXES_OF_COMPOUND_TOKENS.values()),
    *(_Rule(TOKEN, keywords.split(), shape) for keywords, shape in vendor_tokens.SHAPES.values()),
    *(
        _Rule(
            TOKEN,
            [vendor],
            rf"""(?i){vendor}(?:[ _.-]?(?:api|app|admin|auth|key))*["' ]*[:=]["' ]*([\w-]{{24,}})""",
            _WORDS,
        )
        for vendor in vendor_tokens.UNPREFIXED.split()
    ),
    # The secret half of an AWS key, soon after the id.
    _Rule(
        TOKEN,
        ["akia", "asia"],
        r"A[KS]IA[A-Z\d]{16}(?s:.{0,40}?)[\s,:=\"']([[:alnum:]+/]{40})(?:[^\w+/]|$)",
        r"^[\da-z/]+$",
    ),
    _Rule(
        PRIVATE_KEY,
        ["private key"],
        r"-----BEGIN [A-Z\d ]*PRIVATE KEY[A-Z ]*-----(?s:.{64,}?)-----END [A-Z\d ]*-----",
        r"^(?:[[:alnum:]+/]{0,31}[^[:alnum:]+/])*$",
    ),
    # A key that was pasted without its last line.
    _Rule(PRIVATE_KEY, ["private key"], r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?:(?:\s|\\[nr])+[[:alnum:]+/=]{16,})+"),
    _Rule(
        PASSWORD,
        ["://"],
        r"""://[^\s/:"'`]*:([^\s/"'`]+)@|://\w+:([[:alpha:]][^\s/:"'`@]*/[^\s/"'`@]+)@""",
        _PLACEHOLDER,
        r"^\d+\?\w+=|^(?i:pass|passwd|pwd|secret|token)$",
    ),
    _Rule(TOKEN, ["key=", "sig=", "signature="], r"(?i)[?&](?:key|sig|(?:x-\w+-)?signature)=([\w%+/-]{24,}=*)", _WORDS),
    _Rule(
        TOKEN,
        ["cookie"],
        r"""(?i:\bcookie)["']?: ["']?([\w.-]+=[^\s"'`;]{8,}(?:; ?[\w.-]+=[^\s"'`;]*)*)""",
        _PLACEHOLDER,
    ),
    # SQL, XML, Docker's config.json, and the commands that take a password after -p.
    _Rule(
        PASSWORD,
        ["password", "identified"],
        r"(?i:\bpassword|\bidentified (?:with \w+ )?by) '([^\s']{6,})'",
        *_NO_VALUE,
    ),
    _password(rf"{_PASSWORD_NAME}>([^\s<]{{6,}})</", *_NO_VALUE),
    _password(rf'{_PASSWORD_NAME}" value="([^\s"]{{6,}})"', *_NO_VALUE),
    _Rule(TOKEN, _KEY_WORDS, rf"{_KEY_NAME}>([^\s<]{{6,}})</", *_NO_VALUE, _IDENTIFIER),
    _Rule(PASSWORD, ['"auth"'], r'"auth": ?"([[:alnum:]+/]{16,}=*)"', _WORDS),
    _Rule(
        PASSWORD,
        ["mysql", "mariadb", "docker login", "sshpass", "redis-cli", "zip "],
        rf"(?:\b(?:mysql|mariadb)\w*(?: \S+){{0,8}}? -p|(?:docker login|sshpass)(?: \S+){{0,8}}? -p "
        r"|redis-cli(?: \S+){0,8}? -a |zip(?: -\w+)* -P )"
        rf"{_QUOTE}?{_VALUE}",
        _PLACEHOLDER,
        _NUMBER,
    ),
    _Rule(PASSWORD, ["curl"], rf"\bcurl(?:\s+\S+){{0,12}}?\s+(?:-u|--user)[ =]{_QUOTE}?[^\s:]*:{_VALUE}", _PLACEHOLDER),
    _Rule(
        TOKEN,
        ["authorization", "bearer"],
        r"""(?i:authorization[\\"'\]]*[ \t]*[:=][ \t\\"']*(?:[a-z]+ +)?|\bbearer +)([\w.~+/-]{7,}[\w+/-]=*)""",
        _IDENTIFIER,
        _PLACEHOLDER,
        _CODE,
    ),
    # A value that is given a secret's name. The less the context says, the more it must look like one.
    _Rule(PASSWORD, ["password="], rf"PASSWORD={_QUOTE}?{_VALUE}", _PLACEHOLDER, _PLACE, _CODE),
    _Rule(TOKEN, ["secret="], rf"SECRET={_QUOTE}?{_VALUE}", _PLACEHOLDER, _PLACE, _CODE),
    _Rule(
        PASSWORD,
        ["password="],
        r"""PASSWORD=(?:"([^\n"]{6,}[^\s"])"|'([^\n']{6,}[^\s'])')(?:\s|$)""",
        _PLACEHOLDER,
        _PLACE,
    ),
    # A line of a .env file, and a string that holds another kind of quote.
    _Rule(PASSWORD, ["password="], r"""(?m)PASSWORD=([^\s"'`=$]+[,;][^\s"'`=]+)\r?$""", _PLACEHOLDER, _PLACE),
    _password(rf"""{_PASSWORD_NAME}{_ASSIGNED}"([^\s"'\\][^\s"\\]{{5,}})\"""", *_NO_VALUE),
    _password(rf"""{_PASSWORD_NAME}{_ASSIGNED}{_QUOTE}([^\s"'`\\]{{6,}}){_QUOTE}""", *_NO_VALUE),
    _password(_PASSWORD_NAME + _ASSIGNED + _VALUE, *_NO_VALUE, _CODE, _NUMBER, _QUANTITY, _VARIABLE),
    _Rule(TOKEN, _KEY_WORDS, rf"""{_KEY_NAME}{_ASSIGNED}{_QUOTE}([^\s"'`\\]{{8,}}){_QUOTE}""", *_NO_VALUE, _IDENTIFIER),
    _Rule(TOKEN, _KEY_WORDS, _KEY_NAME + _ASSIGNED + _VALUE, *_NO_VALUE, _CODE, _NUMBER, _QUANTITY, _IDENTIFIER),
    # In a sentence, a table or a command.
    _password(_SPOKEN_PASSWORD + _IS + _SPOKEN_VALUE, *_NO_SPOKEN_VALUE),
    _password(_SPOKEN_PASSWORD + _IS_UNSPACED + _SPOKEN_VALUE, *_NO_SPOKEN_VALUE),
    _password(_SPOKEN_PASSWORD + _WHOSE + _IS + _WITH_DIGIT, *_NO_DISTANT_VALUE),
    _password(rf"{_SPOKEN_PASSWORD}{_WHOSE}[,.;?!] (?i:it|that|the new one){_IS}{_WITH_DIGIT}", *_NO_DISTANT_VALUE),
    _password(rf"{_SPOKEN_PASSWORD}(?:\*\*| (?:для|für|para) \S+)?(?: +\|)? +\(?{_SPOKEN_VALUE}", *_NO_DISTANT_VALUE),
    _password(
        rf"(?:^|\s){_SPOKEN_VALUE}{_QUOTE}? (?:is|as|for) (?:the|my|our|your|a|its|his|her|their) (?:\w+ ){{0,2}}"
        r"pass(?:word|phrase)(?:[.,;!\n]| for| now| and| to|$)",
        *_NO_DISTANT_VALUE,
    ),
    _Rule(
        PASSWORD,
        ["login", "cred", "/pass", "/ pass"],
        rf"(?i:login|credentials|creds|user(?:name)? ?/ ?pass(?:word)?)(?: (?:for|to){_WHOSE})?"
        rf"(?: are:? |{_IS})[\w.@-]+(?: / |[/:]){_VALUE}",
        "/",
        *_NO_DISTANT_VALUE,
    ),
    # All digits, random letters, or words in quotes.
    _password(rf"{_SPOKEN_PASSWORD}(?:{_IS}|{_IS_UNSPACED})(\d{{6,20}})(?:[.,;]?(?:\s|$)|[^[:ascii:]])"),
    _password(
        rf"{_SPOKEN_PASSWORD}{_IS}([[:alpha:]]{{10,}})(?:[.,;]?(?:\s|$))",
        r"^[a-z]?(?:[A-Z]?[a-z]{2,}|[A-Z]{2,}|Is|Of|To|In|Id|Or|By)+[A-Z]?s?$",
    ),
    _password(
        r"""(?i:pass(?:word|phrase))(?: (?:for|to|on)(?: \w+){1,3})? (?:is|was):? ["“]([^\n"”]{6,64})["”]""",
        *(_PLACEHOLDER, _PLACE, _CODE, _TERM, _STATE),
    ),
    _Rule(
        TOKEN,
        _KEY_WORDS,
        rf"(?:{_SPOKEN_KEY}(?:(?: (?:for|of|to|on){_WHOSE})?{_IS}|{_IS_UNSPACED})"
        rf"|--[a-z-]*{_SPOKEN_KEY} |(?i:(?:api|access|secret)[ _]key|(?:api|access|auth) token) ){_SPOKEN_VALUE}",
        *(*_NO_SPOKEN_VALUE, _IDENTIFIER, _SHORT),
    ),
    _Rule(
        TOKEN,
        _KEY_WORDS,
        rf"\b{_SPOKEN_KEY}(?: |{_WHOSE} (?:is|was):? ){_QUOTE}?([[:alnum:]]{{16,}})(?:[^\w(-]|$)",
        r"^\D*$|^\d*$|^0x|^[\da-f]{40}$|[A-Z][a-z]{4,}|^[a-z]{6}",
    ),
]

_TOKEN_CHARACTERS = f"{string.ascii_letters}{string.digits}_-".encode()
_REST_OF_TOKEN = re.compile(rb"[\w-]*")
# Masking shortens a text, which can bring a value within reach of its label.
_MOST_PASSES = 4


def masked(text: str) -> str:
    return mask(text)[0]


def mask(text: str) -> tuple[str, set[str]]:
    """The text without its secrets, and their kinds."""
    kinds: set[str] = set()
    for _ in range(_MOST_PASSES):
        written = text.encode(errors="surrogatepass")
        if not (found := sorted(_secrets_in(text, written), key=lambda secret: secret[0])):
            break
        kept, place = [], 0
        for start, end, kind in found:
            # A rule may match only part of a token, if its vendor has made them longer.
            if start >= place:
                kept += [written[place:start].rstrip(_TOKEN_CHARACTERS), MASK.encode()]
                kinds.add(kind)
            if end > place and (rest := _REST_OF_TOKEN.match(written, end)):
                place = rest.end()
        text = b"".join([*kept, written[place:]]).decode(errors="surrogatepass")
    return text, kinds


def kind_named(name: str, value: str) -> str | None:
    """The kind of secret that a whole value is, given its name: a fact's predicate, or a key of metadata."""
    name, value = name[-60:], value.strip()
    if name.lower().endswith("authorization") and value.lower().startswith(("basic ", "token ")):
        return min(mask(f"Authorization: {value}")[1] - mask(value)[1], default=None)
    if (
        not any(word in name.lower() for word in ("pass", *_PASSWORD_WORDS, *_KEY_WORDS))
        or len(value.split()) != 1
        or MASK in value
    ):
        return None
    written, label = value.encode(errors="surrogatepass"), name.encode(errors="surrogatepass")
    whose = r"(?i:[ _](?:is|was|value|(?:for|of)[ _].*))?$"
    password = rf"(?:{_SPOKEN_PASSWORD}|(?i:[_-](?:pass|pwd?)))"
    if _looks_like(label, _HARMLESS_NAME, _OTHER_PASS):
        return None
    if _looks_like(label, rf"{password}(?i:{_ENVIRONMENT}){whose}"):
        # As in reset_password_test, a name with an ending says less.
        words = () if _looks_like(label, password + whose) else (_WORDS,)
        others = (r"^.{0,3}$|^\d{4}-\d\d-\d\d", _PLACEHOLDER, _PLACE, _CODE, _TERM, _STATE, *words)
        return None if _looks_like(written, *others) else PASSWORD
    if _looks_like(label, rf"{_KEY_NAME}(?i:{_ENVIRONMENT}){whose}"):
        others = (r"^.{0,7}$|^[A-Z]+-\d+$", *_NO_VALUE, _CODE, _NUMBER, _IDENTIFIER)
        return None if _looks_like(written, *others) else TOKEN
    return None


def _secrets_in(text: str, written: bytes) -> Iterator[tuple[int, int, str]]:
    yield from ((start, end, CARD) for start, end in card_numbers.spans_in(written))
    either_case = text + text.lower()
    for rule in _RULES:
        if any(map(either_case.__contains__, rule.keywords)):
            for found in _compiled(rule.regex).finditer(written):
                group = next((number for number, part in enumerate(found.groups(), 1) if part), 0)
                (start, end), value = found.span(group), found[group]
                is_harmless = rule.keywords is _KEY_WORDS and _looks_like(
                    written[max(start - 40, 0) : start], _HARMLESS_NAME
                )
                if not (is_harmless or MASK[:-1].encode() in value or _looks_like(value, *rule.unless)):
                    yield start, end, rule.kind


def _looks_like(value: bytes, *patterns: str) -> bool:
    return bool(patterns and _compiled("|".join(f"(?:{pattern})" for pattern in patterns)).search(value))


@cache
def _compiled(pattern: str) -> Any:
    import re2  # Many prompts have no keyword, and it takes 8 ms to load.

    options = re2.Options()
    options.log_errors = False  # It would report each change to a slower engine.
    return re2.compile(pattern.encode(), options)
