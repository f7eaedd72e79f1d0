"""Recognise payment card and national ID numbers by layout and checksum."""

import re
from collections.abc import Iterator

# Not part of a longer word, decimal, path or dashed identifier.
_ALONE = r"(?<![\w/])(?<!\w[.-])(?:{})(?![\w/]|[.-]\w)"
_CARD = r"[2-6]\d{3}(?:\d{10,15}|([ -])\d{6}\1\d{4,5}|([ -])\d{4}\2\d{4}\2\d{4})"
_LONG_CARD = r"62\d\d(?: \d{4}){3} \d{3}"
_ISSUER = r"(?:4\d{3}|5[1-5]\d\d|2[2-7]\d\d|35\d\d|6011|6[245]\d\d)\d{12}|3[47]\d{13}|3[068]\d{12}|62\d{17}"
_LABEL = (
    r"(?i)\b(?:ssn|social security|social insurance|national (?:id|insurance)|nino|aadhaar|passport)"
    r"(?: (?:number|no\.?))?(?: is)?[ :=#\"']{1,4}([A-Z]{0,2}\d(?: ?\d){5,13}[A-Z]?)\b"
)


def _card(number: str, before: str) -> bool:
    digits = re.sub(r"\D", "", number)
    doubled = (sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(digits[::-1]))
    if sum(doubled) % 10 or not re.fullmatch(_ISSUER, digits):
        return False
    # Payment providers publish repetitive numbers for their sandboxes, and lessons quote them.
    if len(set(digits)) <= 4 and re.search(r"(?i)test|sandbox|测试", before):
        return False
    named_otherwise = re.search(r"(?i)(?:id|seed|hash|commit|trace|span|run|job|build|order)\W{1,4}$", before)
    return number != digits or not named_otherwise


def _chinese_id(number: str, before: str) -> bool:
    values = [10 if digit in "xX" else int(digit) for digit in number]
    return sum(value << place for place, value in enumerate(reversed(values))) % 11 == 1


def _cpf(number: str, before: str) -> bool:
    digits = [int(digit) for digit in number if digit.isdigit()]
    return len(set(digits)) > 1 and all(
        sum(digit * (size + 1 - place) for place, digit in enumerate(digits[:size])) * 10 % 11 % 10
        == digits[size]
        for size in (9, 10)
    )


def _dni(number: str, before: str) -> bool:
    return "TRWAGMYFPDXBNJZSQVHLCKE"[int(number[:8]) % 23] == number[-1] and "dni" in before.lower()


def _by_layout(number: str, before: str) -> bool:
    return True


_ID = "national ID number"
_NUMBERS = (
    ("card number", _CARD, _card),
    ("card number", _LONG_CARD, _card),
    (_ID, r"[1-8]\d{5}(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])\d{3}[\dXx]", _chinese_id),
    (_ID, r"(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}", _by_layout),
    (_ID, r"[A-CEGHJ-PR-TW-Z]{2} \d\d \d\d \d\d [A-D]", _by_layout),
    (_ID, r"\d{3}\.\d{3}\.\d{3}-\d\d", _cpf),
    (_ID, r"\d{8}-?[A-Z]", _dni),
)


def find(text: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and kind of each number, in no order."""
    if not re.search(r"\d[\d .-]{4}\d", text):
        return
    for kind, pattern, valid in _NUMBERS:
        for match in re.finditer(_ALONE.format(pattern), text, re.ASCII):
            if valid(match[0], text[max(match.start() - 60, 0) : match.start()]):
                yield match.start(), match.end(), kind
    for match in re.finditer(_LABEL, text, re.ASCII):
        if match[1].strip("0 "):
            yield match.start(1), match.end(1), _ID
