import pytest

from vault_tools.learning.corrections import may_hold_a_rule


@pytest.mark.parametrize(
    "prompt",
    [
        "never force-push a shared branch",
        "that works, but don't edit generated files",
        "No, use pnpm",
        "could you put that in AGENTS.md?",
        "why did you skip the linter?",
        "<ide_opened_file>a.py</ide_opened_file> we use tabs",
        "以后提交信息写中文",
    ],
)
def test_a_correction_or_rule_is_noticed(prompt):
    assert may_hold_a_rule(prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        "add a footer",
        "never mind",
        "does it always take this long?",
        "don't push yet",
        'the ticket says "users must never be charged twice"',
        "fix this:\n```\nerror: never use a mutable default\n```",
        "<task-notification>Always check the log.</task-notification>",
        "这次先不要提交",
    ],
)
def test_a_task_a_question_and_the_words_of_others_are_not(prompt):
    assert not may_hold_a_rule(prompt)
