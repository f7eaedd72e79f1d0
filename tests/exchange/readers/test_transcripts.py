import json
import shlex

import pytest

from vault_tools.vault.format.conversations import turns_of

ASKED = "<agent-memory>\nRemembered noise\n</agent-memory>\nWhich port?"


def claude(folder):
    def record(kind, uuid, content, **flags):
        place = {"sessionId": "s1", "cwd": folder, "timestamp": "2025-03-01T10:00:00.5Z"}
        return {"type": kind, "uuid": uuid, "message": {"content": content}, **place, **flags}

    answer = record("assistant", "4", [{"type": "thinking"}, {"type": "text", "text": "It is 5433."}])
    return [
        {"type": "attachment", "sessionId": "s1", "attachment": {"content": ["hook noise"]}},
        record("user", "0", "<command-name>/clear</command-name>"),
        record("user", "1", ASKED),
        record("assistant", "2", [{"type": "tool_use", "input": {"command": "noise"}}]),
        record("user", "3", [{"type": "tool_result", "content": "noise"}]),
        answer,
        answer,
        record("user", "5", "summary noise", isCompactSummary=True),
    ]


def codex(folder):
    item = {"type": "UserMessage", "content": [{"type": "text", "text": ASKED}]}
    again = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Which port?"}]}
    payloads = [
        ("session_meta", {"id": "s2", "cwd": folder}),
        ("response_item", again),
        ("event_msg", {"type": "item_completed", "item": item}),
        ("event_msg", {"type": "item_completed", "item": {"type": "CommandExecution", "command": ["noise"]}}),
        ("event_msg", {"type": "agent_message", "message": "It is 5433."}),
    ]
    return [{"timestamp": "2025-03-01T10:00:00Z", "type": kind, "payload": it} for kind, it in payloads]


def grok(folder):
    chunks = [
        ("user_message_chunk", ASKED),
        ("tool_call_update", "noise"),
        ("agent_message_chunk", "It is 54"),
        ("agent_message_chunk", "33."),
    ]
    updates = [{"sessionUpdate": kind, "content": {"text": text}} for kind, text in chunks]
    return [{"timestamp": 1740823200, "params": {"sessionId": "s3", "update": it}} for it in updates]


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize(("client", "records"), [("claude-code", claude), ("codex", codex), ("grok", grok)])
def test_only_what_was_said_is_kept_and_a_cut_line_is_named(memory, vault, source, client, records):
    whole = records("/code")
    file = source({"log.jsonl": lines(whole) + '{"type": "us'})
    result = memory.import_(file)
    [item], [skipped] = result.items, result.skipped
    assert item.path == f"conversations/shop/{client}/2025-03/2025-03-01-which-port.md"
    assert turns_of((vault / item.path).read_text()) == [
        ("user", "Which port?"),
        ("assistant", "It is 5433."),
    ]
    assert skipped.item == f"~/in/log.jsonl, line {len(whole) + 1}"
    assert memory.import_(file).unchanged == 1


def test_discover_imports_nothing_and_its_commands_take_only_this_project(cli, home, shop, vault):
    name = "".join(c if c.isalnum() else "-" for c in str(shop))
    files = {
        "shop/AGENTS.md": "- Run the linter first.\n- Keep commits small.\n",
        "shop/docs/adr/0001-queue.md": "# Use a queue\n\n## Decision\nWe do.\n",
        "shop/node_modules/x/AGENTS.md": "- Not ours.\n",
        ".claude/CLAUDE.md": "Answer briefly.\n",
        f".claude/projects/{name}/s1.jsonl": lines(claude(str(shop))),
        f".claude/projects/{name}/s1/subagents/a.jsonl": lines(claude(str(shop))),
        f".claude/projects/{name}/memory/MEMORY.md": "- [Tabs](tabs.md) — indentation\n",
        f".claude/projects/{name}/memory/tabs.md": "---\nname: Tabs\ndescription: Indent\n---\nUse tabs.\n",
        ".claude/projects/-other/memory/MEMORY.md": "- Another project's rule.\n",
        ".codex/sessions/2025/03/01/rollout-a.jsonl": lines(codex(str(shop / "src"))),
        ".codex/sessions/2025/03/01/rollout-b.jsonl": lines(codex(f"{shop}-other")).replace("s2", "s9"),
        ".grok/sessions/x/s3/updates.jsonl": lines(grok("")),
        ".grok/sessions/x/s3/summary.json": json.dumps({"info": {"cwd": str(shop)}}),
    }
    for path, text in files.items():
        (home / path).parent.mkdir(parents=True, exist_ok=True)
        (home / path).write_text(text)
    found = cli("import", "--discover", "--json").json["found"]
    assert not vault.exists()
    expected = [
        ("rules", 2),
        ("adr", 1),
        ("rules", 1),
        ("rules", 1),
        ("claude-code", 1),
        ("grok", 1),
        ("codex", 1),
    ]
    assert [(find["format"], find["count"]) for find in found] == expected
    added = [cli(*shlex.split(find["command"])[1:], "--json", scoped=False).json["added"] for find in found]
    assert added == [count for _, count in expected]
    assert "global/answer-briefly.md" in [c["target"] for c in cli("inbox", "--json").json["candidates"]]
