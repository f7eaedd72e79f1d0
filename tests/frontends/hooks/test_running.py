import os
import subprocess
import sys

import pytest

from vault_tools.frontends.hooks import running


@pytest.mark.parametrize(
    ("argv", "payload"),
    [
        ([], b"{}"),
        (["stop", "--x"], b"{}"),
        (["prompt"], b"\xff{"),
        (["prompt"], b"[]"),
        (["prompt"], b'{"cwd": "x"}'),
    ],
)
def test_bad_input_exits_0_and_shows_in_status(memory, capsys, argv, payload):
    assert running.main(argv, payload) == 0
    assert capsys.readouterr() == ("", "")
    assert memory.status().last_hook_failure.event == "".join(argv[:1])


def test_a_hook_gives_up_on_a_host_that_never_closes_its_input(memory):
    reader, writer = os.pipe()
    ran = subprocess.run(
        [sys.executable, "-m", "vault_tools", "hook", "x"], stdin=reader, capture_output=True
    )
    os.close(writer)
    os.close(reader)
    assert ran.returncode == 0
    assert ran.stdout == b""
    assert ran.stderr == b""
    assert "gave up" in memory.status().last_hook_failure.message
