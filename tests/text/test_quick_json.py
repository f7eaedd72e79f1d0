import json
import subprocess
import sys

import pytest

from vault_tools.text import quick_json


@pytest.mark.parametrize("text", [' {"a": [1, 2.5, null, true, "\\u6570\\n"]}\n', '"\\ud800"', "-0"])
def test_it_reads_what_json_reads(text):
    assert quick_json.parse(text) == json.loads(text)


def test_anything_else_is_none_in_a_process_that_has_not_loaded_json():
    bad = ["", "{", '{"a": "b', '{"a" 1}', "[1] 2", '"\\x"', "[" * 10_000]
    program = "import sys; from vault_tools.text.quick_json import parse; print(*map(parse, sys.argv[1:]))"
    done = subprocess.run([sys.executable, "-c", program, *bad], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["None"] * len(bad)
