from vault_tools.learning import runs
from vault_tools.vault.format import documents

ADVICE = "Run the migrations before the tests."


def learn(memory, number, advice=ADVICE, outcome="fail"):
    cause = "The schema was old."
    return memory.learn(
        task=f"Task {number}", result="It broke", outcome=outcome, root_cause=cause, next_change=advice
    )


def test_any_text_reads_back(memory, vault):
    text = "Output:\n## Next change\n---\n```\nunclosed"
    path = memory.learn(task="## Result", result=text, outcome="fail", next_change="# Why: 先测试").run.path
    assert runs.from_document(documents.load(vault, path))[:5] == (
        "## Result",
        text,
        "",
        "# Why: 先测试",
        "fail",
    )
