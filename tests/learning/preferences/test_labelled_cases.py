"""Extraction is right on every labelled sentence but the known misses."""

import pytest

from verify.accuracy.preferences import cases

# Delete one once it is right.
KNOWN_MISSES = {
    "tuning": {
        "Be concise.",
        "I hate Mondays.",
        "Heads up: this is a pnpm shop. Don't ever run npm.",
        "My shell is zsh, so write scripts for that.",
        "ok new rule: bun for everything",
        "提交信息要遵循 Conventional Commits 规范，以后都这样。",
    },
    "test": {
        "I always use pnpm, so please stick with that.",
        "The build always fails when I use npm.",
    },
}


@pytest.mark.parametrize("name", KNOWN_MISSES)
def test_only_the_known_misses_are_misread(name):
    assert {case.text for case in cases.load(name) if not case.is_right} == KNOWN_MISSES[name]
