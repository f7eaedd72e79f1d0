"""An approved command is run within its limits."""

import os
import select

import pytest

from vault_tools.guards.premises.command_check import run_command_check

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the commands are for a POSIX shell")


def test_the_exit_code_decides_and_the_command_runs_in_the_root(tmp_path):
    verdict = run_command_check("echo missing >&2; test -f here", tmp_path, 60)
    assert verdict.state == "fails"
    assert verdict.detail == "exit code 1: missing"
    (tmp_path / "here").touch()
    assert run_command_check("test -f here", tmp_path, 60).state == "holds"


def test_a_command_that_cannot_start_proves_nothing(tmp_path):
    assert run_command_check("./not-there", tmp_path, 60).state == "unchecked"
    assert run_command_check("true", tmp_path / "gone", 60).state == "unchecked"


def test_a_command_that_reads_its_input_does_not_wait(tmp_path):
    assert run_command_check("cat", tmp_path, 60).state == "holds"


def test_only_the_masked_end_of_the_output_is_kept(tmp_path):
    token = "gh" + "p_" + "aB3d" * 9
    detail = run_command_check(f"seq 500000; printf '\\033[31m{token} last'; exit 2", tmp_path, 60).detail
    assert len(detail) < 500
    assert detail.endswith("500000 [masked GitHub token] last")


@pytest.mark.parametrize(("ending", "seconds", "state"), [("wait", 1, "unchecked"), ("true", 60, "holds")])
def test_children_do_not_outlive_the_check(ending, seconds, state, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as pipe:
        assert run_command_check(f"exec 3>pipe; sleep 120 & {ending}", tmp_path, seconds).state == state
        # The pipe reaches its end only once the child that holds it is gone.
        select.select([pipe], [], [], 30)
        assert pipe.read() == b""
