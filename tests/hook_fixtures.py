"""Fixtures that write lessons and call hooks, which the tests of triggers and of hooks both use."""

import json

import pytest

from vault_tools.frontends.hooks import running


@pytest.fixture
def aim(memory, by_hand):
    """Writes a lesson with these triggers by hand, in the project `shop`."""
    memory.project_bind()

    def write(*when, name="lesson", folder="projects/shop", fields="", guidance=None):
        head = f"---\nwhen: {json.dumps(list(when))}\n{fields}---\n"
        guidance = guidance or f"Mind {name}."
        body = f"# {name}\n\n## Premise\nAlways.\n\n## Guidance\n{guidance}\n\n## Why\nIt broke.\n"
        return by_hand(f"{folder}/{name}.md", head + body)

    return write


@pytest.fixture
def hook(shop):
    """Gives a hook Claude Code's payload with these fields, and returns its parsed answer or None."""

    def run(event, options=(), environ=None, **fields):
        payload = {"cwd": str(shop), "session_id": "one", **fields}
        printed = running.answer(event, json.dumps(payload).encode(), environ or {}, list(options))
        return json.loads(printed) if printed else None

    return run


@pytest.fixture
def held(hook):
    """Returns the reason for which a call is denied, or None. A text stands for a shell command."""

    def run(call, tool="Bash", **fields):
        given = {"command": call} if isinstance(call, str) else call
        answer = hook("before-tool", tool_name=tool, tool_input=given, **fields) or {}
        return answer.get("hookSpecificOutput", {}).get("permissionDecisionReason")

    return run


@pytest.fixture
def told(hook):
    """Returns the context that follows a call with this output, or None."""

    def run(call, output="", tool="Bash", **fields):
        given = {"command": call} if isinstance(call, str) else call
        response = {"stdout": output, "stderr": ""}
        answer = hook("after-tool", tool_name=tool, tool_input=given, tool_response=response, **fields)
        return answer and answer["hookSpecificOutput"]["additionalContext"]

    return run


@pytest.fixture
def files_with(home):
    """Returns the files anywhere in HOME that contain a word."""

    def find(word):
        return [file for file in home.rglob("*") if file.is_file() and word.encode() in file.read_bytes()]

    return find
