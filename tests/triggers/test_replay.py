import json

import pytest

from vault_tools import Memory
from vault_tools.errors import NotFoundError


def claude_records(calls, cwd="/gone/shop", session="c"):
    for number, (tool, given, output) in enumerate(calls):
        common = {"sessionId": session, "cwd": cwd}
        if tool == "compact":
            yield {**common, "type": "system", "subtype": "compact_boundary"}
            continue
        use = {"type": "tool_use", "id": str(number), "name": tool, "input": given}
        result = {"type": "tool_result", "tool_use_id": str(number), "content": output}
        yield {**common, "type": "assistant", "message": {"content": [use]}}
        yield {**common, "type": "user", "message": {"content": [result]}}


def codex_records():
    ran = {"type": "CommandExecution", "id": "1", "command": ["/bin/bash", "-lc", "npm ci"]}
    patch = "*** Begin Patch\n*** Add File: db/a.sql\n+drop table\n*** End Patch"
    yield {"type": "session_meta", "payload": {"id": "x", "cwd": "/gone/shop"}}
    item = {**ran, "aggregated_output": "ENOSPC"}
    yield {"type": "event_msg", "payload": {"type": "item_completed", "item": item}}
    call = {"type": "custom_tool_call", "call_id": "2", "name": "apply_patch", "input": patch}
    yield {"type": "response_item", "payload": call}


def grok_records():
    call = {"sessionUpdate": "tool_call", "title": "run_terminal_command", "rawInput": {"command": "make"}}
    output = [{"type": "content", "content": {"type": "text", "text": "ENOSPC"}}]
    for update in (call, {"sessionUpdate": "tool_call_update", "status": "completed", "content": output}):
        yield {"params": {"sessionId": "g", "update": {**update, "toolCallId": "1"}}}


@pytest.fixture
def transcript(home):
    def write(name, records, ending=""):
        file = home / "past" / name
        file.parent.mkdir(exist_ok=True)
        file.write_text("".join(json.dumps(record) + "\n" for record in records) + ending)
        return str(file)

    return write


def test_each_lesson_fires_once_until_a_compaction_and_nothing_is_recorded(memory, aim, transcript, home):
    npm = aim("run:npm ci", name="npm")
    disk = aim("error:ENOSPC", name="disk")
    drop = aim("edit:/db/**#drop", name="drop")
    install = ("Bash", {"command": "npm ci"}, "")
    read = ("Read", {"file_path": "/gone/shop/a.txt"}, "ENOSPC")
    compaction = ("compact", None, None)
    transcript("a.jsonl", claude_records([install, install, read, compaction, install]), ending='{"cut')
    transcript("b.jsonl", codex_records())
    transcript("updates.jsonl", grok_records())

    replayed = memory.replay(str(home / "past"))
    assert [(one.conversation, one.line, one.path, one.effect) for one in replayed.firings] == [
        ("c", 1, npm, "holds"),
        ("c", 8, npm, "holds"),
        ("x", 2, npm, "holds"),
        ("x", 2, disk, "tells"),
        ("x", 3, drop, "holds"),
        ("g", 2, disk, "tells"),
    ]
    assert replayed.conversations == 3
    assert replayed.calls == 7
    assert replayed.holds_per_conversation == 1.33
    assert "cut off" in replayed.warnings[0]
    assert memory.status().trigger_week.fired == 0


def test_another_projects_transcript_is_left_out(memory, aim, transcript, home):
    aim("run:npm ci")
    (home / "blog").mkdir()
    Memory(pwd=home / "blog", slug="blog").project_bind()
    install = ("Bash", {"command": "npm ci"}, "")
    file = transcript("a.jsonl", claude_records([install], cwd=str(home / "blog")))
    with pytest.raises(NotFoundError, match="no transcript"):
        memory.replay(file)
