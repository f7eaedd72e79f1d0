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


def imported_turns(memory, vault, file):
    [item] = memory.import_(file).items
    return turns_of((vault / item.path).read_text())


def test_words_typed_mid_turn_or_after_a_slash_command_are_the_persons(memory, vault, source):
    def queued(prompt, **fields):
        attachment = {"type": "queued_command", "prompt": prompt, **fields}
        return {"type": "attachment", "sessionId": "s1", "attachment": attachment}

    def user(text):
        return {"type": "user", "sessionId": "s1", "message": {"content": text}}

    records = [
        user("<command-name>/clear</command-name><command-args></command-args>"),
        user("<command-name>/review</command-name>\n<command-args>only the\nmigrations</command-args>"),
        {"type": "assistant", "sessionId": "s1", "message": {"content": "Reading."}},
        queued("Never edit old ones.", commandMode="prompt", origin={"kind": "human"}),
        queued([{"type": "text", "text": "And be brief."}]),
        queued("A job has ended.", commandMode="task-notification"),
        queued("Hello from another agent.", commandMode="prompt", origin={"kind": "peer"}),
    ]
    assert imported_turns(memory, vault, source({"log.jsonl": lines(records)})) == [
        ("user", "/review only the\nmigrations"),
        ("assistant", "Reading."),
        ("user", "Never edit old ones.\n\nAnd be brief."),
    ]


@pytest.mark.parametrize("sign", [{"thread_source": "subagent"}, {"source": {"subagent": "review"}}])
def test_a_codex_subagent_is_left_out_and_named(memory, source, sign):
    records = codex("/code")
    records[0]["payload"] |= sign
    result = memory.import_(source({"log.jsonl": lines(records)}))
    assert result.items == []
    assert "subagent" in result.skipped[0].reason


def codex_without_events(folder, is_bare):
    said = [
        ("user", "input_text", "# AGENTS.md instructions for /code\n\nnoise"),
        ("user", "input_text", f"<environment_context>\n<cwd>{folder}</cwd>\n</environment_context>"),
        ("developer", "input_text", "noise"),
        ("user", "input_text", "<b>Which port?</b>"),
        ("assistant", "output_text", "It is 5433."),
    ]
    messages = [
        {"type": "message", "role": role, "content": [{"type": kind, "text": text}]}
        for role, kind, text in said
    ]
    if is_bare:
        return [{"id": "s2", "timestamp": "2025-09-01T10:00:00Z"}, {"record_type": "state"}, *messages]
    return [codex(folder)[0], *({"type": "response_item", "payload": message} for message in messages)]


@pytest.mark.parametrize("is_bare", [False, True])
def test_a_codex_rollout_without_events_is_a_conversation(memory, vault, shop, source, is_bare):
    file = source({"log.jsonl": lines(codex_without_events(str(shop), is_bare))})
    assert imported_turns(memory, vault, file) == [
        ("user", "<b>Which port?</b>"),
        ("assistant", "It is 5433."),
    ]
    assert memory.import_(file, only_here=True).unchanged == 1


def test_a_rollout_that_was_kept_as_a_plain_file_is_not_doubled(memory, vault, source):
    file = source({"log.jsonl": lines(codex_without_events("/code", is_bare=True))})
    [plain] = memory.import_(file, format="file").items
    again = memory.import_(file)
    assert again.items == []
    assert plain.path in again.skipped[0].reason

    (vault / plain.path).unlink()
    assert memory.import_(file).items[0].path.startswith("conversations/shop/codex/")
