import json

import pytest


@pytest.fixture
def task(cli, memory):
    memory.remember("Brief.", key="style")
    return lambda name, given: cli("task", "--task-json", json.dumps({"type": name, "input": given})).json


@pytest.mark.parametrize(
    ("name", "given", "said"),
    [
        ("memory.set", {"path": "style", "text": "x"}, "`memory.set` needs `base`."),
        ("memory.set", {"path": "style", "text": "x", "base": "12345678"}, "then pass `base: "),
        ("memory.move", {"path": "style"}, "Pass `to` SLUG or `global`."),
        ("loop.reflect", {"task": "x"}, "`root_cause` and `next_change`"),
        ("memory.propose", {"steps": ["x"]}, "a `steps` for each"),
        ("memory.create", {"content": "AKIAIOSFODNN7QWERTYU"}, "`confidentiality: restricted`."),
        ("memory.search", {"query": "x", "pwd": "shop"}, "`pwd` must be"),
        ("memory.create", {"content": "x", "scope": "global", "check": "file:/x"}, "`check` could never"),
    ],
)
def test_a_task_is_told_of_keys_and_not_of_flags(task, name, given, said):
    error = task(name, given)["error"]
    assert (said in f"{error['message']} {error['hint']}", "--" in str(error)) == (True, False), error


def test_a_command_in_a_hint_stays_one_and_a_warning_names_keys(task, memory):
    assert "`memory index --retired`" in task("memory.read", {"path": "gone"})["error"]["hint"]
    memory.handoff_write(content="Later.", name="other")
    assert task("handoff.read", {})["output"]["warnings"][0].endswith("Read one with `name`.")
