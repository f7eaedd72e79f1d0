"""The command that docs/contributing.md shows how to add really works."""

import re
import sys
from pathlib import Path

from vault_tools import commands
from vault_tools.commands import table

PAGE = Path(__file__).parents[1] / "docs" / "contributing.md"


def test_one_file_and_one_row_make_a_command(cli, memory, tmp_path, monkeypatch):
    file, row = re.findall(r"(?ms)^```py\n(.*?)^```", PAGE.read_text(encoding="utf-8"))
    (tmp_path / "count.py").write_text(file)
    monkeypatch.setattr(commands, "__path__", [*commands.__path__, str(tmp_path)])
    monkeypatch.setitem(table.SPELLINGS, "count", eval(row, vars(table)))
    memory.remember("A fact.")
    assert cli("count").out == "Entries: 1\n"
    assert cli("count", "--json").json["total"] == 1
    del sys.modules["vault_tools.commands.count"]
