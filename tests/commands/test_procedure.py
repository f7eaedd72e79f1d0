import frontmatter
import pytest

from vault_tools import VaultError


def test_a_procedure_is_reviewed_and_then_exported_as_a_skill(memory, home, accept_all):
    given = {
        "title": "Cut a release: C++",
        "premise": "A version is ready.",
        "steps": ["Run the tests.", "Tag it."],
    }
    proposed = memory.propose(**given)
    with pytest.raises(VaultError, match="no entry"):
        memory.procedure_export(proposed.path, home / "skills")
    path = accept_all().path
    assert [hit.kind for hit in memory.search("release").hits] == ["procedure"]
    memory.procedure_export(path, home / "skills")
    [file] = (home / "skills").glob("*/SKILL.md")
    skill = frontmatter.load(file)
    assert skill["name"] == file.parent.name
    assert skill["description"] == "Cut a release: C++. Use when: A version is ready."
    assert "1. Run the tests.\n2. Tag it." in skill.content
    file.write_text("Changed by hand.")
    with pytest.raises(VaultError, match="--force"):
        memory.procedure_export(path, home / "skills")
