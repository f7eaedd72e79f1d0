import pytest

from vault_tools.vault.format import documents


@pytest.mark.parametrize(
    ("command", "most_loads"),
    [
        # One for the pack's text, and one to compare its claims.
        (lambda memory: memory.context("deploy"), 2),
        (lambda memory: memory.remember("Never deploy the blog on Friday."), 1),
    ],
    ids=["context", "a write"],
)
def test_a_file_of_many_lessons_is_not_parsed_again_for_each(
    memory, by_hand, monkeypatch, command, most_loads
):
    lessons = [f"## Deploy {n}\nguidance: Deploy service {n} by day.\nwhy: It failed.\n" for n in range(12)]
    path = by_hand("projects/shop/lessons.md", "\n".join(lessons))
    memory.search("deploy")
    loaded = []
    load = documents.load

    def record_load(root, path):
        loaded.append(path)
        return load(root, path)

    monkeypatch.setattr(documents, "load", record_load)
    command(memory)

    assert 1 <= loaded.count(path) <= most_loads
