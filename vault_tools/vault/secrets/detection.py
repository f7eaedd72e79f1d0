"""Find and mask credentials and identity numbers in text."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from vault_tools.vault.secrets import identity_numbers


class Secret(NamedTuple):
    kind: str
    line: int
    start: int
    end: int


class _Shape(NamedTuple):
    """A pattern is compiled and run only if the text holds one of its lower-case cues.

    To stay linear, each repeat is bounded, ends the pattern, or cannot start again inside itself.
    The group `value`, where there is one, is the secret part.
    """

    kind: str
    cues: tuple[str, ...]
    pattern: str
    real: Callable[[re.Match[str]], bool]


_PLACEHOLDER = (
    r"(?i)x{5}|\*{3}|0{8}|\.\.\.|…|example|placeholder|redacted|change[-_]?(?:me|this)|replace[-_]?me"
    r"|(?<![a-z0-9])(?:your|dummy|fake|sample|todo|here)(?![a-z0-9])"
)
_REFERENCE = r"^(?:[<\[{(%~/]|\$[A-Z_{(]|\$[a-z_]+$|\.\.?/|[A-Za-z]:\\|arn:|#\{)|://|\{\{|\$\{"
_STOCK_PASSWORD = (
    r"(?i)(?:my|the|your|some|test|dev|db|app|local|super|top|user|admin|root|guest|default|s[e3]cr[e3]t"
    r"|p[a@]ss(?:w[o0]r?d)?|pwd?|token|key|api|access|oauth|basic|postgres|mysql|redis|foo|bar|x|[-_!])++"
    r"(?:1|123|1234|12345|123456)?!?"
)
_CODE = r"[A-Za-z_][\w.:]*[(\[].*|[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+"
_NAME = r"(?:[A-Za-z]+\d{0,4}|\d{1,4})(?:[-_./:](?:[A-Za-z]+\d{0,4}|\d{1,4}))+"


def _value(match: re.Match[str]) -> str:
    return match[match.lastgroup or 0]


def _filled_in(match: re.Match[str]) -> bool:
    return not re.search(_PLACEHOLDER, _value(match))


def _random(match: re.Match[str]) -> bool:
    """Whether the value has a long stretch that no person would type as a word."""
    runs = re.findall(r"[A-Za-z0-9+/]{12,}", _value(match))
    mixed = any(
        len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]", run)) > 1 or len(re.findall("[A-Z]{2}[a-z]", run)) > 2
        for run in runs
    )
    return mixed and _filled_in(match)


def _chosen(match: re.Match[str]) -> bool:
    value = _value(match)
    return _filled_in(match) and not re.search(_REFERENCE, value) and not re.fullmatch(_STOCK_PASSWORD, value)


def _url_password(match: re.Match[str]) -> bool:
    local = match["host"] in ("localhost", "127.0.0.1") and match["value"].isalpha()
    return _chosen(match) and match["value"] != match["user"] and not local


def _assigned_password(match: re.Match[str]) -> bool:
    value = match["value"]
    if re.fullmatch(_CODE, value) or re.fullmatch(r"\d+\D{1,12}|(?i:argon2|pbkdf2|sha-?\d|aes-?\d).*", value):
        return False
    unwordlike = re.search(r"\d|[!@#$%^&*].", value) and not re.fullmatch(_NAME, value)
    return _chosen(match) and bool(unwordlike or _random(match))


def _assigned_key(match: re.Match[str]) -> bool:
    uuid = re.fullmatch(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", match["value"])
    code = re.fullmatch(_NAME, match["value"]) or match["value"].startswith(("pk_", "arn:"))
    return _chosen(match) and bool(uuid or (_random(match) and not code))


def _key_block(match: re.Match[str]) -> bool:
    return any(not re.search(_PLACEHOLDER, run) for run in re.findall(r"[A-Za-z0-9+/]{20,}", match[0]))


def _token(kind: str, cues: str, pattern: str, real: Callable[[re.Match[str]], bool] = _filled_in) -> _Shape:
    # The second branch admits a token after an escaped line break, as in JSON transcripts.
    return _Shape(kind, tuple(cues.split()), rf"(?:(?<![\w-])|(?<=\\[nt]))(?:{pattern})", real)


_ASSIGN = r"""["'`*]{0,2}[ \t]{0,20}(?::=|=>|[:=：]|is |是|为)[ \t*]{0,20}\\?["'`]?"""

_SECRETS = (
    _Shape(
        "private key",
        ("private key",),
        r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:(?!-----)[\s\S]){0,20000}+-----END [A-Z0-9 ]{0,40}-----"
        r"|(?:(?:[\s>]|\\[nr]){1,40}+(?:[A-Za-z0-9+/=]{16,}+|[A-Za-z-]{4,12}: [^\n\\]{1,80}))++)",
        _key_block,
    ),
    _token("private key", "age-secret-key-", r"AGE-SECRET-KEY-1[A-Z0-9]{50,}"),
    _token("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", r"gh[pousr]_[A-Za-z0-9]{30,}"),
    _token("GitHub token", "github_pat_", r"github_pat_\w{40,}"),
    _token("GitLab token", "glpat- glrt- gldt- glptt-", r"gl(?:pat|rt|dt|ptt)-[\w-]{20,}"),
    _token("AWS access key", "akia asia", r"A[KS]IA[A-Z0-9]{16}\b"),
    _token("Alibaba Cloud key", "ltai", r"LTAI[A-Za-z0-9]{12,20}\b"),
    _token("Tencent Cloud key", "akid", r"AKID[A-Za-z0-9]{32}\b"),
    _token("Google API key", "aiza", r"AIza[\w-]{35,}"),
    _token("Google OAuth secret", "gocspx- ya29.", r"(?:GOCSPX-|ya29\.)[\w-]{24,}"),
    _token("Anthropic API key", "sk-ant-", r"sk-ant-[\w-]{20,}", _random),
    _token("API key", "sk- xai- gsk_ pplx- r8_", r"(?:sk-|xai-|gsk_|pplx-|r8_)[\w-]{20,}", _random),
    _token("Stripe key", "k_live_ k_test_ whsec_", r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{20,}"),
    _token("Slack token", "xox xapp-", r"(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{18,}"),
    _token("webhook secret", "hooks.slack.com", r"hooks\.slack\.com/services/(?P<value>[\w/]{30,})"),
    _token("webhook secret", "/api/webhooks/", r"api/webhooks/\d{15,22}/(?P<value>[\w-]{50,})"),
    _token("npm token", "npm_", r"npm_[A-Za-z0-9]{36,}"),
    _token("PyPI token", "pypi-age", r"pypi-AgE[\w-]{40,}"),
    _token("Hugging Face token", "hf_", r"hf_[A-Za-z0-9]{34,}"),
    _token("SendGrid key", "sg.", r"SG\.[\w-]{20,24}\.[\w-]{40,}"),
    _token("Telegram bot token", ":aa", r"(?:bot)?\d{8,10}:AA[\w-]{32,}"),
    _token(
        "access token",
        "dop_v1_ shpat_ dckr_pat_ lin_api_ hvs. sbp_ ntn_ glsa_ dapi",
        r"(?:dop_v1_|shpat_|dckr_pat_|lin_api_|hvs\.|sbp_|ntn_|glsa_|dapi)[\w-]{24,}",
        _random,
    ),
    _token("JSON Web Token", "eyj", r"eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{16,}"),
    _token("access token", "bearer", r"(?i:bearer) (?P<value>[\w.~+/=-]{20,})", _random),
    _token("password", "basic ", r"(?i:authorization)\W{1,4}(?i:basic) (?P<value>[\w+/=]{16,})", _random),
    _Shape(
        "password in a URL",
        ("://",),
        r"://(?P<user>[^\s:/?#]{0,100}+):(?!\d+[?#])"
        r"(?=[^\s/]{1,200}@(?P<host>[\w.-]{1,100}))(?P<value>[^\s/]{1,200})@",
        _url_password,
    ),
    _Shape(
        "password",
        ("pass", "pwd", "密码", "口令"),
        rf"(?i)(?:pass(?:word|wd|phrase)|_pass|_pwd|密码|口令){_ASSIGN}"
        r"(?P<value>[!#-&(-+\--:<-\[\]-_a-~]{5,200}[\w!#$%&*+=@^])",
        _assigned_password,
    ),
    _Shape(
        "secret key",
        ("secret", "token", "key", "密钥", "令牌"),
        r"(?i)(?:secret|token|(?:api|access|secret|private|account|auth|signing|encryption|master)[-_ ]?key"
        rf"|密钥|令牌){_ASSIGN}(?P<value>[\w+/=~!@#$%^*.-]{{15,}}[\w+/=])",
        _assigned_key,
    ),
)

_PERSONAL = {
    "email": _Shape(
        "e-mail address",
        ("@",),
        r"(?<![\w.%+-])(?!git@)[\w.%+-]{1,64}+@(?:[A-Za-z0-9-]{1,63}+\.){1,8}"
        r"(?!(?:png|jpe?g|svg|webp|gif|service)\b)[A-Za-z]{2,24}\b(?!:[\w/~])",
        lambda match: True,
    ),
    "phone": _Shape(
        "phone number",
        ("",),
        r"(?<![\w.+/-])(?:\+[1-9](?:[ .()-]{0,2}\d){7,14}"
        r"|(?:1-)?(?:\([2-9]\d\d\) ?|[2-9]\d\d[.-])\d{3}[.-]\d{4}"
        r"|1[3-9]\d[ -]?\d{4}[ -]?\d{4}|0[1-9]\d{1,3}[ -]\d{3,4}[ -]?\d{4})(?![\w-]|\.\d)",
        lambda match: not re.fullmatch(r"\+\d+\.\d+", match[0]),
    ),
}

_Span = tuple[int, int, str]


def find_secrets(text: str) -> list[Secret]:
    """Every secret in the text, in order and without overlaps. Lines count from 1."""
    findings = []
    line, counted = 1, 0
    for start, end, kind in _spans(text, _SECRETS):
        line += text.count("\n", counted, start)
        counted = start
        findings.append(Secret(kind, line, start, end))
    return findings


def mask_secrets(text: str, personal: Collection[str] = ()) -> str:
    """Replace each secret with its kind, and also what `personal` names: "email", "phone"."""
    shapes = (*_SECRETS, *(shape for name, shape in _PERSONAL.items() if name in personal))
    parts = []
    done = 0
    for start, end, kind in _spans(text, shapes):
        parts += [text[done:start], f"[masked {kind}]"]
        done = end
    return "".join(parts) + text[done:]


def _spans(text: str, shapes: Iterable[_Shape]) -> list[_Span]:
    """Overlapping matches become one, named by the first and most specific shape."""
    merged: list[_Span] = []
    found = [*_matches(text, shapes), *identity_numbers.find(text)]
    for start, end, kind in sorted(found, key=lambda span: span[0]):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]), merged[-1][2])
        else:
            merged.append((start, end, kind))
    return merged


def _matches(text: str, shapes: Iterable[_Shape]) -> Iterator[_Span]:
    lowered = text.lower()
    for shape in shapes:
        if any(cue in lowered for cue in shape.cues):
            # ASCII word boundaries, because Chinese puts no space before a token.
            for match in re.finditer(shape.pattern, text, re.ASCII):
                if shape.real(match):
                    yield (*match.span(match.lastgroup or 0), shape.kind)
