import json

import pytest

from tests.fresh_python import run_python
from vault_tools.text import quick_json


@pytest.mark.parametrize("text", [' {"a": [1, 2.5, null, true, "\\u6570\\n"]}\n', '"\\ud800"', "-0"])
def test_it_reads_what_json_reads(text):
    assert quick_json.parse(text) == json.loads(text)


def test_text_that_is_not_one_value_is_none_in_a_process_that_has_not_loaded_json():
    bad = ["", "{", '{"a": "b', '{"a" 1}', "[1] 2", '"\\x"', "[" * 10_000]
    script = (
        "import sys; from vault_tools.text.quick_json import parse; "
        "print(*map(parse, sys.argv[1:])); assert 'json' not in sys.modules"
    )
    assert run_python(script, *bad).stdout.split() == ["None"] * len(bad)
