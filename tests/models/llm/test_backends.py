import os
import sys

import pytest

from vault_tools import VaultError

# Two facts on one subject, which the rules cannot relate.
OLD_FACT = "Deploy the shop on Fridays after lunch."
NEW_FACT = "The shop goes out at the end of the week, so deploy then."


@pytest.fixture
def claude(home, monkeypatch):
    """A stand-in for the client as a model, which answers with what it was sent."""
    script = home / "bin" / "claude"
    script.parent.mkdir()
    script.write_text(
        f"#!{sys.executable}\nimport json, sys\nprint(json.dumps({{'result': sys.stdin.read()}}))"
    )
    script.chmod(0o755)
    monkeypatch.setenv("PATH", f"{script.parent}{os.pathsep}{os.environ['PATH']}")
    return script


def test_the_key_comes_from_the_environment_and_is_never_shown(memory, llm, monkeypatch):
    monkeypatch.setenv("AGENT_MEMORY_LLM_KEY", "hunter2")
    llm.script.append(401)
    with pytest.raises(VaultError, match="401") as refused:
        memory.ask("Why?")
    assert [request["key"] for request in llm.requests] == ["Bearer hunter2"]
    assert "hunter2" not in str(refused.value)


@pytest.mark.parametrize(
    "setting", ["http://me:pw@127.0.0.1/v1", "http://127.0.0.1/v1?key=1", "gpt", "http://[", "file:///x"]
)
def test_a_bad_setting_is_refused(memory, setting):
    with pytest.raises(VaultError, match="AGENT_MEMORY_LLM_KEY"):
        memory.config_set("llm", setting)


def test_retries_and_waiting_are_bounded(memory, llm):
    llm.script += [503, 429, "Third time.", 500, 500, 500, None]
    assert memory.ask("Why?").answer == "Third time."
    with pytest.raises(VaultError, match="500"):
        memory.ask("Why?")
    with pytest.raises(VaultError, match="within 1 seconds"):
        memory.ask("Why?", timeout=1)
    assert len(llm.requests) == 7


@pytest.mark.skipif(os.name == "nt", reason="the stand-in is a script")
def test_restricted_text_goes_nowhere_and_internal_text_stays_here(memory, llm, claude, monkeypatch):
    for level in ("personal", "internal", "restricted"):
        memory.remember(f"The walrus is {level}.", confidentiality=level)
    memory.ask("walrus")
    monkeypatch.delenv("AGENT_MEMORY_LLM")
    memory.config_set("llm", "claude")
    local = str(llm.requests)
    remote = memory.ask("walrus").answer
    assert "is personal" in local
    assert "is internal" in local
    assert "restricted" not in local
    assert "is personal" in remote
    assert "internal" not in remote
    assert "restricted" not in remote
    claude.write_text(f"#!{sys.executable}\nraise SystemExit('Not logged in')")
    with pytest.raises(VaultError, match="Not logged in"):
        memory.ask("walrus")


def test_a_model_judges_the_conflicts_that_rules_leave_open(memory, llm):
    old = memory.remember(OLD_FACT)
    llm.script.append('{"relations": ["refines"]}')
    [conflict] = memory.remember(NEW_FACT).conflicts
    assert conflict.path == old.path
    assert conflict.relation == "refines"


@pytest.mark.parametrize("reply", [400, "no idea", '{"relations": []}'])
def test_a_model_that_fails_does_not_stop_a_write(memory, llm, reply):
    memory.remember(OLD_FACT)
    llm.script.append(reply)
    written = memory.remember(NEW_FACT)
    assert written.status == "active"
    assert written.conflicts == []
    assert len(llm.requests) == 1


def test_no_model_is_called_unasked(memory, cli, llm):
    memory.remember(OLD_FACT)
    memory.propose(text=NEW_FACT)
    memory.conflicts()
    assert cli("remember", NEW_FACT, "--no-llm").code == 0
    assert cli("ask", "When?", "--no-llm").code == 0
    assert llm.requests == []


@pytest.mark.parametrize("content", ["", "\n\n", None])
def test_a_reply_that_reached_the_cap_before_it_answered_is_an_error(memory, llm, content):
    llm.script.append({"message": {"content": content, "reasoning": "Hm"}, "finish_reason": "length"})
    with pytest.raises(VaultError, match=r"cap of 77 tokens.*--max-tokens"):
        memory.ask("Why?", max_tokens=77)


def test_an_answer_that_the_cap_cut_short_is_given(memory, llm):
    llm.script.append({"message": {"content": "Because"}, "finish_reason": "length"})
    assert memory.ask("Why?").answer == "Because"
