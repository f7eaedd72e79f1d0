"""What the property tests share. `MORE_EXAMPLES=50 python3 verify tests/properties` looks further."""

import os

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from vault_tools import VaultError

CHARACTERS = st.characters(exclude_categories=["Cs"], exclude_characters="\0")
TEXT = st.text(CHARACTERS, max_size=12)
WORDS = st.lists(
    st.sampled_from(["deploy", "Cache", "port", "5433", "café", "数据库", "a_b"]), min_size=1, max_size=3
).map(" ".join)
STRUCTURE = st.sampled_from(
    [
        *("---", "...", "+++", "***", "# Title", "## Why", "### Guidance", "## user", "#", "```", "~~~"),
        *("````verbatim", "Why: so", "**Premise:** x", "- guidance: y", "前提：z", "check: file:a", "", " "),
        *("    code", "> quote", "- item", "1. step", "a: b", "tags: [a", "<!--", "-->", "| a |", "|---|"),
    ]
)
NEWLINES = st.sampled_from(["\n", "\r\n"])
MARKDOWN = st.builds(str.join, NEWLINES, st.lists(STRUCTURE | WORDS | TEXT, min_size=1, max_size=7))
PROSE = MARKDOWN.filter(str.strip)
SCALARS = (
    st.sampled_from([None, True, False, 0, -1, 1.5, 10**30, float("nan"), float("inf"), "\ud83d", "\0"])
    | TEXT
)
JSON = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXT, inner, max_size=2),
    max_leaves=3,
)
# As Unix, Notepad, PowerShell and iconv save them.
UNICODE = st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])


def seeded(examples):
    """Return the settings for this many examples, which are the same in every run."""
    return settings(
        max_examples=examples * int(os.environ.get("MORE_EXAMPLES", "1")),
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


@st.composite
def mutated(draw, value):
    """`value` with one member, at any depth, left out or replaced by any JSON."""
    if not isinstance(value, dict | list) or not value or draw(st.integers(0, 5)) == 5:
        return draw(JSON)
    changed = value.copy()
    key = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    if draw(st.integers(0, 5)) == 5:
        del changed[key]
    else:
        changed[key] = draw(mutated(value[key]))
    return changed


def outcome(function, *arguments, **options):
    """Return the function's result, or its error, which must be a refusal with a message and a hint."""
    try:
        return function(*arguments, **options)
    except VaultError as error:
        refusal = error
    assert refusal.code != "internal", refusal.message
    assert refusal.message
    assert refusal.hint
    return refusal
