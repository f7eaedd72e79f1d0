"""Tells a real secret from a placeholder, a variable's name or code that matched the same pattern."""

import re

_PLACEHOLDER = (
    r"(?i)x{5}|\*{3}|0{8}|\.\.\.|…|example|placeholder|redacted|change[-_]?(?:me|this)|replace[-_]?me"
    r"|(?<![a-z0-9])(?:your|dummy|fake|sample|todo|here)(?![a-z0-9])"
)
# A variable, template, path or address, which says where the secret is kept.
_REFERENCE = r"^(?:[<\[{(%~/]|\$[A-Z_{(]|\$[a-z_]+$|\.\.?/|[A-Za-z]:\\|arn:|#\{)|://|\{\{|\$\{"
_STOCK_PASSWORD = (
    r"(?i)(?:my|the|your|some|test|dev|db|app|local|super|top|user|admin|root|guest|default|s[e3]cr[e3]t"
    r"|p[a@]ss(?:w[o0]r?d)?|pwd?|token|key|api|access|oauth|basic|postgres|mysql|redis|foo|bar|x|[-_!])++"
    r"(?:1|123|1234|12345|123456)?!?"
)
_CODE = r"[A-Za-z_][\w.:]*[(\[].*|[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+"
# As in "password: 12chars" or "password: argon2id".
_AMOUNT_OR_ALGORITHM = r"\d+\D{1,12}|(?i:argon2|pbkdf2|sha-?\d|aes-?\d).*"
# Words and short numbers with separators, such as prod-db-2.
_RESOURCE_NAME = r"(?:[A-Za-z]+\d{0,4}|\d{1,4})(?:[-_./:](?:[A-Za-z]+\d{0,4}|\d{1,4}))+"
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_LONG_RUN = r"[A-Za-z0-9+/]{12,}"
_KEY_MATERIAL = r"[A-Za-z0-9+/]{20,}"
# A name may end in a number and hold an acronym or two, as parseHTTPToJSONBody2 does.
_DIGIT_EDGES_IN_A_NAME = 1
_ACRONYMS_IN_A_NAME = 2


def is_filled_in(match: re.Match[str]) -> bool:
    """Return whether the value is more than a placeholder."""
    return not re.search(_PLACEHOLDER, _value_of(match))


def is_random(match: re.Match[str]) -> bool:
    """Return whether the value has a long stretch that no person would type as a word."""
    runs = re.findall(_LONG_RUN, _value_of(match))
    return any(map(_is_unlike_a_name, runs)) and is_filled_in(match)


def is_url_password(match: re.Match[str]) -> bool:
    """Return whether the password in a URL is real, unlike postgres:postgres or a word for localhost."""
    is_local_word = match["host"] in ("localhost", "127.0.0.1") and match["value"].isalpha()
    return _is_own_value(match) and match["value"] != match["user"] and not is_local_word


def is_assigned_password(match: re.Match[str]) -> bool:
    """Return whether what follows "password =" is one, and not code, a name or an ordinary word."""
    value = match["value"]
    if re.fullmatch(_CODE, value) or re.fullmatch(_AMOUNT_OR_ALGORITHM, value) or not _is_own_value(match):
        return False
    has_digit_or_sign = re.search(r"\d|[!@#$%^&*].", value)
    if has_digit_or_sign and not re.fullmatch(_RESOURCE_NAME, value):
        return True
    return is_random(match)


def is_assigned_key(match: re.Match[str]) -> bool:
    """Return whether what follows "token =" or the like is a key, and not a name or a public key."""
    value = match["value"]
    if not _is_own_value(match):
        return False
    if re.fullmatch(_UUID, value):
        return True
    if re.fullmatch(_RESOURCE_NAME, value) or value.startswith(("pk_", "arn:")):
        return False
    return is_random(match)


def has_key_material(match: re.Match[str]) -> bool:
    """Return whether a private key's block holds more than placeholders."""
    return any(not re.search(_PLACEHOLDER, run) for run in re.findall(_KEY_MATERIAL, match[0]))


def is_phone_number(match: re.Match[str]) -> bool:
    """Return whether the match is a phone number, and not a signed decimal such as a latitude."""
    return not re.fullmatch(r"\+\d+\.\d+", match[0])


def _value_of(match: re.Match[str]) -> str:
    return match[match.lastgroup or 0]


def _is_own_value(match: re.Match[str]) -> bool:
    """Return whether someone chose the value: it is no placeholder, reference or stock password."""
    value = _value_of(match)
    return (
        is_filled_in(match) and not re.search(_REFERENCE, value) and not re.fullmatch(_STOCK_PASSWORD, value)
    )


def _is_unlike_a_name(run: str) -> bool:
    digit_edges = re.findall(r"[A-Za-z]\d|\d[A-Za-z]", run)
    acronyms = re.findall("[A-Z]{2}[a-z]", run)
    return len(digit_edges) > _DIGIT_EDGES_IN_A_NAME or len(acronyms) > _ACRONYMS_IN_A_NAME
