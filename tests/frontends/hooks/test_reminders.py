"""The reminders that hooks give by default: to propose a lesson, and to review candidates."""

import time

import pytest

RULE = "Never deploy the marmalade service on a Friday."
ERROR = "/tmp/build{0}/db.py:{0}: fatal: role marmalade does not exist (pid 4{0})"


@pytest.fixture(autouse=True)
def bound(memory):
    memory.project_bind()


@pytest.fixture
def reminded(hook):
    return lambda **fields: "memory propose" in str(hook("prompt", **{"prompt": RULE, **fields}))


@pytest.fixture
def fail_and_fix(hook, told):
    """Lets a command fail in a conversation and then pass, and returns what the model is told after that."""

    def run(number, error=ERROR, retry="cd api && PGUSER=me make -j2 migrate 2>&1 | tail"):
        failure = {"hook_event_name": "PostToolUseFailure", "error": f"Exit code 2\n{error.format(number)}"}
        answer = hook(
            "after-tool", session_id=f"s{number}", tool_input={"command": "make migrate"}, **failure
        )
        assert "memory propose" not in str(answer)
        return told(retry, "done", session_id=f"s{number}")

    return run


def test_a_rule_gets_one_line_twice_in_a_conversation_and_is_not_kept(hook, reminded, files_with):
    assert not reminded(prompt="add a footer")
    assert "\n" not in hook("prompt", prompt=RULE)["hookSpecificOutput"]["additionalContext"]
    assert reminded()
    hook("session-start", source="compact")
    assert not reminded()
    assert reminded(session_id="two")
    assert not reminded(session_id="")
    assert not files_with("marmalade")


@pytest.mark.parametrize("error", [ERROR, "could not reach the marmalade server on port 543{0}"])
def test_the_fix_of_an_error_in_its_third_conversation_gets_the_reminder(
    fail_and_fix, told, files_with, error
):
    assert [fail_and_fix(number, error) for number in (1, 1, 1, 2)] == [None] * 4
    assert fail_and_fix(3, error, retry="make lint") is None
    assert "--when 'error:TEXT'" in told("make migrate", "done", session_id="s3")
    assert told("make migrate", "done", session_id="s3") is None
    assert fail_and_fix(4, error) is None
    assert not files_with("marmalade")


def test_an_error_counts_where_the_client_gives_no_exit_code(told):
    for conversation in "abc":
        assert told("pytest | tail", "E   KeyError: 'HOME'", session_id=conversation) is None
    assert "memory propose" in told("pytest", "3 passed", session_id="c")


def test_different_errors_do_not_add_up(fail_and_fix):
    assert not any(fail_and_fix(number, f"error: no {word}") for number, word in enumerate(("a", "b", "c")))


def test_an_error_that_a_lesson_covers_gets_no_reminder(aim, fail_and_fix):
    aim("error:does not exist")
    assert not any(map(fail_and_fix, range(3)))


def test_the_person_hears_of_candidates_once_a_day_where_the_client_can_show_it(hook, memory, monkeypatch):
    assert "systemMessage" not in hook("session-start")
    memory.propose(text="The walrus is unreviewed.")
    assert list(hook("session-start", ["--client", "copilot"])) == ["additionalContext"]
    message = hook("session-start")["systemMessage"]
    assert "1 candidate" in message
    assert "walrus" not in message
    assert "systemMessage" not in hook("session-start", session_id="two")
    monkeypatch.setattr(time, "strftime", lambda *_: "2099-01-01")
    assert "systemMessage" in hook("session-start", ["--client", "codex"])


@pytest.mark.parametrize("command", [("project", "pause"), ("config", "set", "reminders", "off")])
def test_no_reminder_is_given_when_paused_or_switched_off(cli, memory, hook, reminded, fail_and_fix, command):
    memory.propose(text="The walrus is unreviewed.")
    assert cli(*command).code == 0
    assert not reminded()
    assert not any(map(fail_and_fix, range(3)))
    assert "systemMessage" not in (hook("session-start") or {})
