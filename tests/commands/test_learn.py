import pytest

from vault_tools import Memory, VaultError
from vault_tools.learning import runs
from vault_tools.vault.format import documents

ADVICE = "Run the migrations before the tests."


def learn(memory, number, advice=ADVICE, outcome="fail"):
    cause = "The schema was old."
    return memory.learn(
        task=f"Task {number}", result="It broke", outcome=outcome, root_cause=cause, next_change=advice
    )


def statuses(memory):
    return [policy.status for policy in memory.learn(report=True).policies]


def test_three_runs_that_agree_in_other_words_make_one_candidate(memory):
    assert learn(memory, 1).candidates == []
    assert learn(memory, 2, "Before running tests, run migrations first").candidates == []
    assert len(learn(memory, 3, "Always run migrations before tests").candidates) == 1
    assert learn(memory, 4).candidates == memory.learn().candidates == []
    [candidate] = memory.inbox().candidates
    assert candidate.kind == "lesson"
    assert len(candidate.evidence) == 3
    assert statuses(memory) == ["waiting"]
    assert memory.search("migrations").hits == []


def test_the_same_task_and_result_count_once(memory):
    learn(memory, 1)
    commit = memory.status().commit
    assert learn(memory, 1).run.status == "duplicate"
    assert memory.status().commit == commit
    learn(memory, 1, "Always run migrations before tests")
    assert [policy.support for policy in learn(memory, 2).policies] == [2]


def test_other_advice_and_other_projects_do_not_add_up(memory, home):
    learn(memory, 1)
    learn(memory, 2)
    learn(memory, 3, "Run the linter before the tests.")
    learn(Memory(pwd=home, slug="blog"), 4)
    assert statuses(memory) == ["gathering", "gathering"]


@pytest.mark.parametrize("position", [0, 3])
def test_opposite_advice_holds_a_candidate_back_or_withdraws_it(memory, position):
    advice = [ADVICE] * 3
    advice.insert(position, "Never run the migrations before the tests.")
    for number, words in enumerate(advice):
        learn(memory, number, words)
    assert memory.inbox().candidates == []
    assert statuses(memory) == ["opposed", "opposed"]


@pytest.mark.parametrize(("rule", "status"), [(ADVICE, "known"), (f"Never {ADVICE.lower()}", "opposed")])
def test_guidance_in_force_is_neither_repeated_nor_contradicted(memory, rule, status):
    memory.remember(rule)
    assert [learn(memory, number).candidates for number in range(3)] == [[], [], []]
    assert statuses(memory) == [status]


@pytest.mark.parametrize("status", ["rejected", "retired"])
def test_what_the_person_turned_down_does_not_come_back(memory, status):
    [candidate] = [learn(memory, number) for number in range(3)][-1].candidates
    if status == "rejected":
        memory.review_reject(candidate.id)
    else:
        accepted = memory.review_accept(candidate.id)
        memory.retire(accepted.path, base=accepted.revision, reason="No longer so.")
    assert learn(memory, 4).candidates == []
    assert statuses(memory) == [status]


def test_the_report_splits_outcomes_at_the_acceptance(memory, accept_all, cli):
    for number in range(3):
        learn(memory, number)
    accept_all()
    memory.learn(task="Task 4", result="It worked", outcome="pass")
    [policy] = memory.learn(report=True).policies
    assert vars(policy.before) == {"passed": 0, "failed": 3}
    assert vars(policy.after) == {"passed": 1, "failed": 0}
    assert "since: 1 passed" in cli("learn", "--report").out


def test_any_text_reads_back(memory, vault):
    text = "Output:\n## Next change\n---\n```\nunclosed"
    path = memory.learn(task="## Result", result=text, outcome="fail", next_change="# Why: 先测试").run.path
    run = runs.from_document(documents.load(vault, path))
    assert run.task == "## Result"
    assert run.result == text
    assert run.outcome == "fail"
    assert run.root_cause == ""
    assert run.next_change == "# Why: 先测试"


def test_a_run_without_its_result_and_outcome_is_refused(memory):
    with pytest.raises(VaultError, match="needs --result, --outcome"):
        memory.learn(task="Task")
