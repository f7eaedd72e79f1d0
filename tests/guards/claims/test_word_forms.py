"""Forms of one word get one key, and listed words that only share a stem stay apart."""

import pytest

from vault_tools.guards.claims.word_forms import base_form


@pytest.mark.parametrize(
    "forms",
    [
        "library libraries",
        "add added adding",
        "log logs logged logging",
        "exception exceptions",
        "pr prs",
        "jwt jwts",
        "sanitize sanitise sanitised",
        "minify minified minifies",
    ],
)
def test_forms_of_one_word_are_equal(forms):
    assert len({base_form(word) for word in forms.split()}) == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("imports", "important"),
        ("except", "exceptions"),
        ("options", "optional"),
        ("products", "production"),
        ("set", "settings"),
        ("active", "activate"),
    ],
)
def test_words_that_only_share_a_stem_differ(one, other):
    assert base_form(one) != base_form(other)
