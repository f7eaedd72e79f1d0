"""Recognises payment card and national ID numbers by their layout and checksum.

python-stdnum is slow to load, so each check imports it only once a layout has matched.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from vault_tools.vault.secrets.spans import Span

_CARD_KIND = "card number"
_ID_KIND = "national ID number"

# Every layout has this many digits close together, and most texts do not.
_SOME_DIGITS = r"\d[\d .-]{4}\d"
# Not part of a longer word, decimal, path or dashed identifier.
_STANDS_ALONE = r"(?<![\w/])(?<!\w[.-])(?:{})(?![\w/]|[.-]\w)"
_CARD_ISSUER = (
    r"(?:4\d{3}|5[1-5]\d\d|2[2-7]\d\d|35\d\d|6011|6[245]\d\d)\d{12}|3[47]\d{13}|3[068]\d{12}|62\d{17}"
)
_LABELLED_ID = (
    r"(?i)\b(?:ssn|social security|social insurance|national (?:id|insurance)|nino|aadhaar|passport)"
    r"(?: (?:number|no\.?))?(?: is)?[ :=#\"']{1,4}(?P<number>[A-Z]{0,2}\d(?: ?\d){5,13}[A-Z]?)\b"
)
_SANDBOX_WORD = r"(?i)test|sandbox|测试"
_OTHER_LABEL = r"(?i)(?:id|seed|hash|commit|trace|span|run|job|build|order)\W{1,4}$"
# A sandbox's numbers, such as 4242 4242 4242 4242, have no more different digits than this.
_SANDBOX_DIGITS = 4
# The words that say what a number is stand this close before it.
_CONTEXT_CHARS = 60


class _Layout(NamedTuple):
    """How one kind of number is written. `is_real` is given a match and the text before it."""

    kind: str
    pattern: str
    is_real: Callable[[str, str], bool] = lambda number, before: True


def find(text: str) -> Iterator[Span]:
    """Yield each card or ID number in `text`, in no order."""
    if not re.search(_SOME_DIGITS, text):
        return
    for layout in _LAYOUTS:
        for match in re.finditer(_STANDS_ALONE.format(layout.pattern), text, re.ASCII):
            before = text[max(match.start() - _CONTEXT_CHARS, 0) : match.start()]
            if layout.is_real(match[0], before):
                yield Span(start=match.start(), end=match.end(), kind=layout.kind)
    for match in re.finditer(_LABELLED_ID, text, re.ASCII):
        if match["number"].strip("0 "):
            yield Span(start=match.start("number"), end=match.end("number"), kind=_ID_KIND)


def _is_payment_card(number: str, before: str) -> bool:
    digits = re.sub(r"\D", "", number)
    if not re.fullmatch(_CARD_ISSUER, digits):
        return False
    # Payment providers publish repetitive numbers for their sandboxes, and lessons quote them.
    if len(set(digits)) <= _SANDBOX_DIGITS and re.search(_SANDBOX_WORD, before):
        return False
    if number == digits and re.search(_OTHER_LABEL, before):
        return False

    from stdnum import luhn

    return luhn.is_valid(digits)


def _is_chinese_id(number: str, before: str) -> bool:
    from stdnum.cn import ric

    # `ric.is_valid` would also let through any number whose county is missing from its list.
    return ric.calc_check_digit(number) == number[-1].upper()


def _is_brazilian_cpf(number: str, before: str) -> bool:
    # One digit repeated passes the checksum, and is what forms show as an example.
    if len(set(re.findall(r"\d", number))) == 1:
        return False

    from stdnum.br import cpf

    return cpf.is_valid(number)


def _is_spanish_dni(number: str, before: str) -> bool:
    # One in 23 texts such as 20260301T passes the checksum, so the label is needed too.
    if "dni" not in before.lower():
        return False

    from stdnum.es import dni

    return dni.is_valid(number)


_LAYOUTS = (
    _Layout(
        _CARD_KIND,
        r"[2-6]\d{3}(?:\d{10,15}|([ -])\d{6}\1\d{4,5}|([ -])\d{4}\2\d{4}\2\d{4})",
        _is_payment_card,
    ),
    # UnionPay's 19 digits, in groups.
    _Layout(_CARD_KIND, r"62\d\d(?: \d{4}){3} \d{3}", _is_payment_card),
    _Layout(
        _ID_KIND,
        r"[1-8]\d{5}(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])\d{3}[\dXx]",
        _is_chinese_id,
    ),
    # The US Social Security number and the UK National Insurance number have no checksum.
    _Layout(_ID_KIND, r"(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}"),
    _Layout(_ID_KIND, r"[A-CEGHJ-PR-TW-Z]{2} \d\d \d\d \d\d [A-D]"),
    _Layout(_ID_KIND, r"\d{3}\.\d{3}\.\d{3}-\d\d", _is_brazilian_cpf),
    _Layout(_ID_KIND, r"\d{8}-?[A-Z]", _is_spanish_dni),
)
