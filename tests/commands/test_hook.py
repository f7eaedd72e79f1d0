import json
import re

import pytest
from filelock import FileLock

from vault_tools.frontends.hooks import dialects, running

NEEDS_IT = "add the lodash package with npm"


@pytest.fixture
def hook(shop):
    def fire(event, environ=None, **sent):
        payload = json.dumps({"cwd": str(shop), "session_id": "one", **sent}).encode()
        printed = running.answer(event, payload, environ or {})
        if not printed:
            return ""
        answer = json.loads(printed)
        assert set(answer) <= {"hookSpecificOutput", "systemMessage"}
        output = answer["hookSpecificOutput"]
        assert output.pop("hookEventName") == dialects.EVENT_NAMES[event]
        assert list(output) == ["additionalContext"]
        return output["additionalContext"]

    return fire


def test_a_session_gets_guidance_its_slug_and_only_counts_of_what_waits(hook, memory, lesson):
    path = memory.capture(**lesson).path
    memory.propose(text="The walrus is unreviewed.")
    memory.handoff_write(content="The walrus is half done.")
    text = hook("session-start")
    assert lesson["guidance"] in text
    assert "--slug shop" in text
    assert "1 handoff (`memory handoff read`), 1 candidate" in text
    assert "walrus" not in text
    assert memory.status().last_injected.paths == [path]


def test_an_unbound_folder_gets_the_slugs_and_no_project_guidance(hook, memory, lesson, home):
    memory.capture(**lesson)
    text = hook("session-start", cwd=str(home))
    assert "(shop)" in text
    assert "pnpm" not in text


def test_a_lesson_is_given_once_until_the_conversation_is_compacted(hook, memory, lesson):
    # With a trigger, a session's start gives only its title.
    memory.capture(**lesson, global_=True, when=["run:npm"])
    assert hook("prompt", prompt="write a haiku about autumn") == ""
    assert lesson["guidance"] in hook("prompt", prompt=NEEDS_IT)
    hook("session-start", source="resume")
    assert hook("prompt", prompt=NEEDS_IT) == ""
    assert hook("prompt", prompt=NEEDS_IT, session_id="../two")
    hook("session-start", source="compact")
    assert hook("prompt", prompt=NEEDS_IT)


def test_what_the_session_began_with_returns_only_once_it_changes(hook, memory, lesson):
    written = memory.capture(**lesson)
    hook("session-start")
    assert hook("prompt", prompt=NEEDS_IT) == ""
    memory.set(written.path, base=written.revision, why="Two lock files.")
    assert "Two lock files." in hook("prompt", prompt=NEEDS_IT)


def test_the_model_finds_a_lesson_in_other_words(hook, memory, model, monkeypatch):
    monkeypatch.setenv("AGENT_MEMORY_MODEL", str(model))
    text = "Money is kept as integer cents, since floats broke the rounding of invoices."
    memory.remember(text, aliases=["work out discounted pricing"])
    assert hook("prompt", prompt="why does the borrow checker reject this") == ""
    assert "integer cents" in hook("prompt", prompt="apply a discount to the price")
    # This one shares no keyword with the entry, so only the model can find it.
    assert "integer cents" in hook("prompt", prompt="store dollars as decimal amounts", session_id="two")


def test_a_chinese_prompt_finds_a_chinese_lesson(hook, memory):
    memory.remember("数据库迁移之前必须先备份。")
    assert "必须先备份" in hook("prompt", prompt="帮我写一个数据库迁移")
    assert hook("prompt", prompt="今天天气怎么样", session_id="two") == ""


def test_the_clients_cap_holds_in_bytes(hook, memory, by_hand):
    memory.project_bind()
    for number in range(150):
        by_hand(f"projects/shop/{number}.md", f"# 规则{number}\n" + "先备份" * 60)
    assert 8_000 < len(hook("session-start").encode()) < 10_000


@pytest.mark.parametrize("event", ["session-start", "prompt"])
def test_a_hook_is_silent_when_disabled_or_in_grok_or_paused(hook, memory, lesson, event):
    memory.capture(**lesson)
    for environ in ({"AGENT_MEMORY_DISABLE": "1"}, {"GROK_HOOK_EVENT": "session_start"}):
        assert hook(event, environ, prompt=NEEDS_IT) == ""
    assert hook(event, prompt=NEEDS_IT)
    memory.project_pause()
    assert hook(event, prompt=NEEDS_IT, session_id="two") == ""


def test_a_held_lock_does_not_stop_a_hook_and_a_broken_vault_is_silent(hook, memory, lesson, vault, by_hand):
    memory.capture(**lesson)
    with FileLock(vault / ".git/agent-memory/write.lock"):
        assert "pnpm" in hook("session-start")
    by_hand("vault.yaml", "format: 99")
    assert hook("session-start") == ""


def test_scratch_notes_return_to_their_conversation_and_others_are_only_counted(hook, memory):
    memory.scratch("The walrus is on port 5433.", conversation="one")
    memory.scratch("The otter is on port 8080.")
    text = hook("session-start", source="compact")
    assert "walrus" in text
    assert "otter" not in text
    assert "1 scratch note" in text
    assert "walrus" not in hook("session-start", session_id="two")
    assert "otter" in memory.context("otter").text


def test_observing_prints_nothing_and_keeps_the_command(hook, memory, home):
    memory.project_bind()
    sent = {"tool_input": {"command": "rg walrus"}, "tool_use_id": "a"}
    assert hook("observe", {"GROK_HOOK_EVENT": "post_tool_use"}, **sent) == ""
    assert memory.observe('{"id": "one:a", "tool": "shell", "command": "rg walrus"}').duplicates == 1


@pytest.mark.parametrize("event", ["session-start", "prompt"])
def test_a_hook_lists_only_the_option_that_it_reads(cli, event):
    page = cli("hook", event, "--help", scoped=False).out
    assert re.findall(r"--[a-z]+", page) == ["--client", "--help"]
    assert "standard input" in " ".join(page.split())
