"""The stems are those that stored indexes hold, and the stemmer costs nothing until it is used."""

import pytest

from tests.fresh_python import compile_with_warnings, run_python
from vault_tools.text.stemming import stem


@pytest.mark.parametrize(
    ("word", "expected"),
    [("libraries", "librari"), ("settings", "set"), ("internal", "intern"), ("added", "ad")],
)
def test_english_words_have_the_stems_of_format_1(word, expected):
    assert stem(word) == expected


@pytest.mark.parametrize("word", ["", "k8s", "cafés", "node_modules", "数据"])
def test_other_words_stay_whole(word):
    assert stem(word) == word


def test_the_stemmer_is_loaded_on_first_use_and_without_warnings(tmp_path):
    script = (
        "import sys; from vault_tools.text.stemming import stem; "
        "print('whoosh' in sys.modules, stem('tests'), 'whoosh.compat' in sys.modules)"
    )
    done = run_python(script, options=compile_with_warnings(tmp_path))
    assert done.stdout.split() == ["False", "test", "False"]
    assert done.stderr == ""
