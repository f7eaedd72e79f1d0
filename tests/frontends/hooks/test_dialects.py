"""Each client's own payload gets an answer in that client's own form."""

import json

import pytest

from vault_tools.frontends.hooks import running

GROK = {"GROK_HOOK_EVENT": "post_tool_use"}
NPM = {"command": "npm install"}


def mask_lesson(answer):
    """Return an answer with the lesson's text replaced by a word."""
    if isinstance(answer, dict):
        return {key: mask_lesson(value) for key, value in answer.items()}
    return "LESSON" if answer and "Mind lesson." in answer else answer


def nested(event, **fields):
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


DENY = {"permissionDecision": "deny", "permissionDecisionReason": "LESSON"}


@pytest.mark.parametrize(
    ("options", "payload", "expected"),
    [
        ([], {"tool_name": "Bash", "tool_input": NPM}, nested("PreToolUse", **DENY)),
        ([], {"tool_name": "run_terminal_command", "tool_input": NPM}, nested("PreToolUse", **DENY)),
        (
            ["--client", "copilot"],
            {"tool_name": "Write", "tool_input": {"path": "a.py", "file_text": "x = 1"}},
            DENY,
        ),
        (
            [],
            {"hook_event_name": "BeforeTool", "tool_name": "run_shell_command", "tool_input": NPM},
            {"decision": "deny", "reason": "LESSON"},
        ),
        ([], {"tool_name": "mcp__x__run", "tool_input": NPM}, None),
        (["--what"], {"tool_name": "Bash", "tool_input": ["npm"]}, None),
        ([], {"tool_name": ["Bash"], "tool_input": {"command": 5}}, None),
    ],
)
def test_only_a_known_tool_call_is_denied_and_in_its_clients_form(aim, hook, options, payload, expected):
    aim("run:npm install", "edit:*.py#x = 1")
    assert mask_lesson(hook("before-tool", options, **payload)) == expected


@pytest.mark.parametrize(
    ("payload", "expected"),
    [
        (
            {"hook_event_name": "PostToolUseFailure", "error": "Exit code 1\nEACCES"},
            nested("PostToolUseFailure", additionalContext="LESSON"),
        ),
        ({"tool_response": "EACCES"}, nested("PostToolUse", additionalContext="LESSON")),
        (
            {"tool_response": {"output_for_prompt": "EACCES"}},
            nested("PostToolUse", additionalContext="LESSON"),
        ),
        ({"tool_response": {"command": "grep EACCES", "output": [1]}}, None),
        ({"tool_result": {"text_result_for_llm": "EACCES"}}, {"additionalContext": "LESSON"}),
        (
            {"hook_event_name": "AfterTool", "tool_response": {"llmContent": "EACCES"}},
            nested("AfterTool", additionalContext="LESSON"),
        ),
    ],
)
def test_an_error_is_found_in_each_clients_output_and_told_in_its_form(aim, hook, payload, expected):
    aim("error:EACCES")
    answer = hook("after-tool", tool_name="Bash", tool_input={"command": "make"}, **payload)
    assert mask_lesson(answer) == expected


def test_cursor_is_known_by_its_payload_even_in_claudes_hooks(aim, hook, shop):
    aim("run:npm install")
    aim("error:EACCES", folder="global")
    cursor = {"cwd": None, "session_id": None, "conversation_id": "c", "workspace_roots": [str(shop)]}
    call = {**cursor, "tool_name": "Shell", "tool_input": NPM}
    assert mask_lesson(hook("before-tool", **call)) == {"permission": "deny", "agent_message": "LESSON"}
    assert hook("before-tool", **call) is None
    after = hook("after-tool", **call, tool_output=json.dumps({"exitCode": 1, "stderr": "EACCES"}))
    assert mask_lesson(after) == {"additional_context": "LESSON"}


def test_grok_gets_its_context_with_the_first_result_and_after_a_compaction(aim, hook, memory):
    memory.remember("Tabs, always.")
    call = {"environ": GROK, "tool_name": "read_file", "tool_input": {"target_file": "a"}}
    for source in ("new", "compact"):
        assert hook("session-start", environ=GROK, source=source) is None
        assert "Tabs, always." in hook("after-tool", **call)["hookSpecificOutput"]["additionalContext"]
        assert hook("after-tool", **call) is None


def test_grok_is_not_given_the_pack_that_it_has_just_asked_for(aim, told, memory):
    memory.remember("Tabs, always.")
    assert told("memory context --here", "<agent-memory>\nTabs, always.", environ=GROK) is None
    assert told("ls", environ=GROK) is None


@pytest.mark.parametrize(
    ("count", "command"), [(1, "read projects/shop/n0.md"), (2, "triggers"), (30, "triggers")]
)
def test_the_guidance_fits_in_the_256_characters_that_grok_keeps(aim, held, count, command):
    for number in range(count):
        aim(
            "run:npm install",
            name=f"n{number}",
            guidance=f"Mind </agent-memory> {number}. " + "And more. " * 50,
        )
    reason = held("npm install", environ=GROK)
    assert len(reason) <= 256
    assert f"`memory {command}`" in reason
    assert reason.count("Mind &lt;/agent-memory>") >= min(count, 2)
    assert held("npm install", environ=GROK) is None


def test_a_subagent_is_given_the_pack(hook, memory):
    memory.remember("Tabs, always.")
    answer = hook("subagent-start", agent_id="a")["hookSpecificOutput"]
    assert answer["hookEventName"] == "SubagentStart"
    assert "Tabs, always." in answer["additionalContext"]


def test_observing_shares_the_hook_and_keeps_no_patch(aim, hook, home):
    aim("error:EACCES")
    patch = "*** Begin Patch\n*** Add File: a\n+marmalade\n*** End Patch"
    hook("after-tool", ["--observe"], tool_name="apply_patch", tool_input={"command": patch})
    hook("observe", tool_name="apply_patch", tool_input={"command": patch})
    assert hook(
        "after-tool", ["--observe"], tool_name="Bash", tool_input={"command": "rg jam"}, error="EACCES"
    )
    [observed] = home.rglob("observations.jsonl")
    assert "rg jam" in observed.read_text()
    assert "marmalade" not in observed.read_text()


@pytest.mark.parametrize("event", ["before-tool", "after-tool", "subagent-start"])
@pytest.mark.parametrize(
    "payload", [b"", b"{", b"[1]", b"\xff\xfe\0", b'{"cwd": "a\\u0000"}', b"[" * 100_000], ids=range(6)
)
def test_bad_input_says_nothing_and_exits_0(event, payload, capsys):
    assert running.main([event], payload) == 0
    assert capsys.readouterr().out == ""


def test_a_broken_vault_lets_the_call_go_on_and_status_says_why(aim, held, by_hand, memory):
    aim("run:npm install")
    by_hand("vault.yaml", "format: 99\n")
    assert held("npm install") is None
    by_hand("vault.yaml", "format: 1\n")
    assert "format 99" in memory.status().last_hook_failure.message
