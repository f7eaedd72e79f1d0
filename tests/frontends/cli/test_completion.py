import subprocess

import pytest


@pytest.mark.parametrize(
    ("line", "offered"),
    [("hand", "handoff"), ("handoff cl", "clear"), ("capture --prem", "--premise"), ("review acc", "accept")],
)
def test_bash_completes_commands_and_options(cli, line, offered):
    script = cli("completion", "bash", scoped=False).out
    words = f"COMP_WORDS=(memory {line}); COMP_CWORD={len(line.split())}"
    asked = f'{script}\n{words}; _shtab_memory; echo "${{COMPREPLY[@]}}"'
    assert subprocess.run(["bash"], input=asked, capture_output=True, text=True).stdout.split() == [offered]


def test_an_unknown_shell_is_a_usage_error(cli):
    assert cli("completion", "cmd.exe", scoped=False).code == 2
