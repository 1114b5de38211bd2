"""Finds payment card numbers.

One number in ten passes the Luhn check, so it must also have an issuer's prefix and length. Even so, some ids do: a
number that is not grouped as on a card counts only if no label or neighbouring digits say that it is something else.
"""

import re
from collections.abc import Iterator

# Strings, since a hook would pay for compiling them at every prompt.
_ISSUED = (
    r"4\d{15}(?:\d{3})?"  # Visa
    r"|(?:5[1-5]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720|220[0-4])\d{12}"  # Mastercard and Mir
    r"|3[47]\d{13}"  # American Express
    r"|3(?:0[0-5]|[689]\d)\d{11}"  # Diners Club
    r"|(?:35(?:2[89]|[3-8]\d)|6011|64[4-9]\d|65\d\d|5018|5020|5038|6304|6759|676[1-3])\d{12}"  # JCB, Discover, Maestro
    r"|62\d{14}(?:\d{3})?"  # UnionPay
)
_GAP = r"(?: {1,2}|[.-]|\xc2\xa0|\xe2\x80[\x89\x91\x93\xaf])"
_NUMBER = (
    rf"[2-6](?<![\w+%]\d)(?<!\d[.-]\d)(?<![A-Za-z_]-\d)\d{{3}}"
    rf"(?:\d{{10,15}}|({_GAP})(?:\d{{4}}\1\d{{4}}\1\d{{4}}|\d{{6}}\1\d{{4,5}}))(?!\w|[.-]\w{{3}})"
)
_ABOUT_CARDS = (
    r"(?i)(?<![a-z])(?:cards?|cc|pan|visa|amex|master|discover|diners|jcb|credit|debit|karte|carte|tarjeta|cart[aã])"
    r"|card|karte|карт|卡|カード|카드"
)
_START_OF_IBAN = r"\b[A-Z]{2}\d\d(?: [A-Z\d]{4}){0,3} $"
_OTHER_LABEL = (
    r"(?:(?i:(?<![a-z])(?:ids?|order|invoice|tracking|ticket|serial|imei|iccid|sku|ref|reference|account|phone|tel"
    r"|seed|time|timestamp|ts|trace|span|transaction|nonce|hash|build|run|job))|[a-z]Id)"
    r"(?:[ _](?:number|no|code))?(?:\W| is| was)*$"
    r"|[/*^]$|[-+*/] $|://\S*$"
)


def spans_in(written: bytes) -> Iterator[tuple[int, int]]:
    if len(written) - len(written.translate(None, b"0123456789")) < 14:
        return
    for found in re.finditer(_NUMBER.encode(), written):
        (start, end), digits = found.span(), re.sub(rb"\D", b"", found[0]).decode()
        # A few cards have a fifth group, of three digits. More often those are the security code.
        fifth = found[1] and re.match(rb"%s(\d{3})\b" % re.escape(found[1]), written[end : end + 8])
        if fifth and not _is_issued(digits):
            digits, end = digits + fifth[1].decode(), end + fifth.end()
        if _is_issued(digits):
            before = written[max(start - 60, 0) : start].decode(errors="ignore")
            if _is_card(before, written[end : end + 30].decode(errors="ignore"), digits, is_grouped=bool(found[1])):
                yield start, end


def _is_issued(digits: str) -> bool:
    doubled = (sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(reversed(digits)))
    return bool(re.fullmatch(_ISSUED, digits)) and sum(doubled) % 10 == 0


def _is_card(before: str, after: str, digits: str, *, is_grouped: bool) -> bool:
    label = re.search(_OTHER_LABEL, before)
    if re.search(_ABOUT_CARDS, before[label.start() :] if label else before + after) or "card number" in before.lower():
        return True
    if is_grouped:
        return not (label or re.search(_START_OF_IBAN, before))
    is_among_numbers = re.search(r"\d{9}\W{1,4}$", before) or re.match(r"\W{1,4}\d{9}", after)
    return not (label or is_among_numbers) and len(digits) in (15, 16)
