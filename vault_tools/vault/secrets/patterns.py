"""The table of what secrets and personal data look like."""

import re
from collections.abc import Callable
from typing import NamedTuple

from vault_tools.vault.secrets.false_alarms import (
    has_key_material,
    is_assigned_key,
    is_assigned_password,
    is_filled_in,
    is_phone_number,
    is_random,
    is_url_password,
)

MatchTest = Callable[[re.Match[str]], bool]


class Pattern(NamedTuple):
    """One kind of secret. Its `regex` is compiled and run only if the text holds one of its lower-case cues.

    To stay linear, each repeat is bounded, ends the regex, or cannot start again inside itself.
    The group `value`, where there is one, is the secret part.
    """

    kind: str
    cues: tuple[str, ...]
    regex: str
    is_real: MatchTest


def _token(kind: str, cues: str, regex: str, is_real: MatchTest = is_filled_in) -> Pattern:
    """Return the pattern of a token that starts a word. Its cues are separated by spaces."""
    # The second branch admits a token after an escaped line break, as in JSON transcripts.
    return Pattern(kind, tuple(cues.split()), rf"(?:(?<![\w-])|(?<=\\[nt]))(?:{regex})", is_real)


# What stands between a name and its value, in code, settings, Markdown or a sentence.
_ASSIGN = r"""["'`*]{0,2}[ \t]{0,20}(?::=|=>|[:=：]|is |是|为)[ \t*]{0,20}\\?["'`]?"""

# Of two patterns that match at one place, the first names the secret, so the specific ones come first.
SECRETS = (
    Pattern(
        "private key",
        ("private key",),
        r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:(?!-----)[\s\S]){0,20000}+-----END [A-Z0-9 ]{0,40}-----"
        r"|(?:(?:[\s>]|\\[nr]){1,40}+(?:[A-Za-z0-9+/=]{16,}+|[A-Za-z-]{4,12}: [^\n\\]{1,80}))++)",
        has_key_material,
    ),
    Pattern("sealing key", ("agent-memory-key-",), r"agent-memory-key-\d:[0-9a-f]{64}", lambda match: True),
    _token("private key", "age-secret-key-", r"AGE-SECRET-KEY-1[A-Z0-9]{50,}"),
    _token("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", r"gh[pousr]_[A-Za-z0-9]{30,}"),
    _token("GitHub token", "github_pat_", r"github_pat_\w{40,}"),
    _token("GitLab token", "glpat- glrt- gldt- glptt-", r"gl(?:pat|rt|dt|ptt)-[\w-]{20,}"),
    _token("AWS access key", "akia asia", r"A[KS]IA[A-Z0-9]{16}\b"),
    _token("Alibaba Cloud key", "ltai", r"LTAI[A-Za-z0-9]{12,20}\b"),
    _token("Tencent Cloud key", "akid", r"AKID[A-Za-z0-9]{32}\b"),
    _token("Google API key", "aiza", r"AIza[\w-]{35,}"),
    _token("Google OAuth secret", "gocspx- ya29.", r"(?:GOCSPX-|ya29\.)[\w-]{24,}"),
    _token("Anthropic API key", "sk-ant-", r"sk-ant-[\w-]{20,}", is_random),
    _token("API key", "sk- xai- gsk_ pplx- r8_", r"(?:sk-|xai-|gsk_|pplx-|r8_)[\w-]{20,}", is_random),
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
        is_random,
    ),
    _token("JSON Web Token", "eyj", r"eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{16,}"),
    _token("access token", "bearer", r"(?i:bearer) (?P<value>[\w.~+/=-]{20,})", is_random),
    _token("password", "basic ", r"(?i:authorization)\W{1,4}(?i:basic) (?P<value>[\w+/=]{16,})", is_random),
    Pattern(
        "password in a URL",
        ("://",),
        r"://(?P<user>[^\s:/?#]{0,100}+):(?!\d+[?#])"
        r"(?=[^\s/]{1,200}@(?P<host>[\w.-]{1,100}))(?P<value>[^\s/]{1,200})@",
        is_url_password,
    ),
    Pattern(
        "password",
        ("pass", "pwd", "密码", "口令"),
        rf"(?i)(?:pass(?:word|wd|phrase)|_pass|_pwd|密码|口令){_ASSIGN}"
        r"(?P<value>[!#-&(-+\--:<-\[\]-_a-~]{5,200}[\w!#$%&*+=@^])",
        is_assigned_password,
    ),
    Pattern(
        "secret key",
        ("secret", "token", "key", "密钥", "令牌"),
        r"(?i)(?:secret|token|(?:api|access|secret|private|account|auth|signing|encryption|master)[-_ ]?key"
        rf"|密钥|令牌){_ASSIGN}(?P<value>[\w+/=~!@#$%^*.-]{{15,}}[\w+/=])",
        is_assigned_key,
    ),
)

# Masked only where vault.yaml asks for it, by these keys.
PERSONAL = {
    "email": Pattern(
        "e-mail address",
        ("@",),
        r"(?<![\w.%+-])(?!git@)[\w.%+-]{1,64}+@(?:[A-Za-z0-9-]{1,63}+\.){1,8}"
        r"(?!(?:png|jpe?g|svg|webp|gif|service)\b)[A-Za-z]{2,24}\b(?!:[\w/~])",
        lambda match: True,
    ),
    "phone": Pattern(
        "phone number",
        ("",),
        r"(?<![\w.+/-])(?:\+[1-9](?:[ .()-]{0,2}\d){7,14}"
        r"|(?:1-)?(?:\([2-9]\d\d\) ?|[2-9]\d\d[.-])\d{3}[.-]\d{4}"
        r"|1[3-9]\d[ -]?\d{4}[ -]?\d{4}|0[1-9]\d{1,3}[ -]\d{3,4}[ -]?\d{4})(?![\w-]|\.\d)",
        is_phone_number,
    ),
}
