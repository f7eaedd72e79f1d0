"""Secrets are found and masked, and ordinary engineering text is left alone."""

import random
import string
import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.properties.drawing import seeded
from vault_tools.vault.secrets.detection import find_secrets, mask_secrets


def random_text(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


def key_block(body, end=True):
    label = "RSA PRIVATE" + " KEY-----"
    return f"-----BEGIN {label}\n{body}" + (f"\n-----END {label}" if end else "")


SECRETS = [
    ("GitHub token", "{}", "gh" + "p_" + random_text(36)),
    ("GitHub token", "令牌是{}。", "github" + "_pat_" + random_text(82)),
    ("GitHub token", '"one\\n{}"', "gh" + "s_" + random_text(36)),
    ("GitLab token", "{}", "gl" + "pat-" + random_text(20)),
    ("AWS access key", "id {}.", "AK" + "IA" + random_text(16, string.ascii_uppercase)),
    ("Google API key", "?key={}&q=1", "AI" + "za" + random_text(35)),
    ("Anthropic API key", "API_KEY={}", "sk-" + "ant-api03-" + random_text(90)),
    ("API key", "`{}`", "sk-" + "proj-" + random_text(48)),
    ("Stripe key", "{}", "sk_" + "live_" + random_text(24)),
    ("Slack token", "{}", "xo" + "xb-1234567890-" + random_text(24)),
    ("npm token", "{}", "np" + "m_" + random_text(36)),
    ("JSON Web Token", "{}", f"ey{'J' + random_text(20)}.ey{'J' + random_text(40)}.{random_text(43)}"),
    ("access token", "Authorization: Bearer {}", random_text(40)),
    ("private key", "{} and so on", key_block(random_text(64) + "\n" + random_text(30))),
    ("private key", "{}\nThe rest was cut.", key_block(random_text(64) + "\n" + random_text(63), end=False)),
    ("password in a URL", "postgres://app:{}@db.internal/shop", random_text(12)),
    ("password in a URL", "redis://:{}@cache:6379", "with@" + "sign9"),
    ("password", 'DB_PASSWORD="{}"', "Tr0ub4" + "dor&3"),
    ("password", "The password is {}.", "hunter" + "22"),
    ("password", "数据库密码：{}，不要外传", random_text(11) + "7"),
    ("secret key", "aws_secret_access_key = {}", random_text(20) + "/" + random_text(19)),
    ("secret key", '"apiKey": "{}"', random_text(32, "0123456789abcdef")),
    ("card number", "Pay with {} 12/30", "4539 1488" + " 0343 6467"),
    ("card number", "卡号{}。", "55555555" + "55554444"),
    ("card number", "{}", "3782-822463" + "-10005"),
    ("national ID number", "身份证{}号", "11010519" + "491231002X"),
    ("national ID number", "{}", "536-90" + "-4399"),
    ("national ID number", "SSN: {}", "5369" + "04399"),
    ("national ID number", "{}", "529.982" + ".247-25"),
    ("national ID number", "DNI {}", "1234" + "5678Z"),
    ("national ID number", "{}", "AB 12 34" + " 56 C"),
]


@pytest.mark.parametrize(("kind", "template", "secret"), SECRETS, ids=[kind for kind, _, _ in SECRETS])
def test_a_secret_is_located_and_masked(kind, template, secret):
    text = "# Title\n\n" + template.format(secret)
    [finding] = find_secrets(text)
    assert finding.kind == kind
    assert finding.line == 3
    assert text[finding.start : finding.end] == secret
    assert mask_secrets(text) == text.replace(secret, f"[masked {kind}]")
    assert find_secrets(mask_secrets(text)) == []


@pytest.mark.parametrize(
    "text",
    [
        "git@github.com:acme/shop.git and ssh://git@github.com:22/acme",
        "postgres://postgres:postgres@localhost amqp://guest:guest@rabbit",
        "https://user:password@host https://u:${PASS}@host https://u:<pw>@host https://u:$TOKEN@host",
        "http://localhost:3000/@acme/ui http://localhost:3000?to=a@b.org",
        "sk-xxxx, sk-your-api-key-goes-here-1234, sk-learn-compatible-estimators-v2",
        "gh" + "p_" + "x" * 36,
        "AK" + "IAIOSFODNN7" + "EXAMPLE",
        key_block("..."),
        "password = os.environ['DB_PASSWORD']; password: str; password = get_password2()",
        "password: changeme, PASSWORD=$DB_PASS, password: <yours>, password: ********",
        "The password is stored in 1Password. The password is base64-encoded. Password: argon2id",
        "password: required. The password is 12-character. secret: prod/db/password-v2",
        "token = settings.oauth2_refresh_token_v2; max_tokens: 4096; api_key: OPENAI_API_KEY",
        "1722260917348 1722260917348418 2026-03-02T09:30:00Z 20260302093000 0.4539148803436467",
        "The Stripe test card is 4242 4242 4242 4242.",
        "4539 1488 0343 6468 has a wrong checksum, like 110105194912310021 and 529.982.247-26",
        "trace_id: 45391488" + "03436467",
    ],
)
def test_ordinary_text_passes(text):
    assert find_secrets(text) == []


def test_random_identifiers_pass():
    generator = random.Random(1)
    for _ in range(3000):
        entry = "".join(generator.choices(string.ascii_lowercase + string.digits, k=10))
        commit = generator.randbytes(20).hex()
        other = uuid.UUID(bytes=generator.randbytes(16))
        assert find_secrets(f"id: {entry}\nFixed in {commit} ({commit[:12]}), request {other}") == []


def test_lines_are_counted_across_findings():
    token = "gh" + "p_" + random_text(36)
    findings = find_secrets(f"{token}\n\n{token} {token}\r\n{token}")
    assert [finding.line for finding in findings] == [1, 3, 3, 4]


def test_personal_data_is_masked_only_on_request():
    text = "Ask ops@example.org, +44 20 7946 0958, (212) 555-0142 或13800138000。"
    assert mask_secrets(text) == text
    assert mask_secrets(text, ["email"]) == text.replace("ops@example.org", "[masked e-mail address]")
    assert mask_secrets(text, ["phone"]).count("[masked phone number]") == 3


def test_addresses_of_machines_and_packages_are_not_personal():
    text = "git@github.com:a/b pnpm@9.1.0 logo@2x.png 192.168.100.200 2026-03-02 09:30 +0100 1722260917"
    assert mask_secrets(text, ["email", "phone"]) == text


TOKENS = [secret for kind, _, secret in SECRETS if kind in ("GitHub token", "GitLab token", "AWS access key")]


@seeded(100)
@given(st.text(), st.sampled_from(TOKENS), st.text())
def test_a_token_is_masked_whatever_surrounds_it(before, token, after):
    assert token not in mask_secrets(f"{before} {token} {after}", ["email", "phone"])
