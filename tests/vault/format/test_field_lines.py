import subprocess
import sys

import pytest

from vault_tools.vault.format import field_lines, full_yaml


@pytest.mark.parametrize(
    ("items", "typed"),
    [
        (["add a dependency", "装依赖"], "[add a dependency, 装依赖]"),
        (["run:npm install|i", "error:a, b"], '["run:npm install|i", "error:a, b"]'),
        (["plain", 'error:"quoted" \\'], r'[plain, "error:\"quoted\" \\"]'),
        (["true", "2026-03-01"], "['true', '2026-03-01']"),
    ],
)
def test_a_list_is_written_on_one_line_and_reads_back(items, typed):
    line = field_lines.dump("aliases", items)
    assert line == f"aliases: {typed}\n"
    assert full_yaml.parse(line) == {"aliases": items}


def test_an_entry_with_triggers_and_aliases_needs_no_yaml_library():
    program = """
import sys
from vault_tools.vault.format import documents, editing
text = editing.compose("fact", "pnpm", {"text": "Always."}, {"when": ["run:npm i"], "aliases": ["add it"]})
print(documents.parse("global/a.md", text.encode()).when, {"yaml", "ruamel"} & sys.modules.keys())
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert done.stdout == "('run:npm i',) set()\n"
