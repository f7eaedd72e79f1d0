import pytest

from vault_tools import Memory
from vault_tools.errors import UsageError
from vault_tools.vault.format import documents
from vault_tools.vault.revisions import revision_of

NPM = "run:npm install|i|ci"


def fields(vault, path):
    return documents.load(vault, path).fields


def test_a_captured_trigger_holds_the_command(memory, lesson, held):
    memory.project_bind()
    saved = memory.capture(**lesson, when=[NPM, "edit:*.{py,pyi}#a, b"])
    assert not saved.warnings
    assert "pnpm install" in held("npm ci")


@pytest.mark.parametrize("typed", ["npm install", "run:", "run:a && b", "path:../x", "edit:*.py#"])
def test_a_malformed_trigger_is_refused_with_an_example(memory, lesson, vault, typed):
    with pytest.raises(UsageError, match="An example is"):
        memory.capture(**lesson, when=typed)
    assert not list(vault.glob("projects/**/*.md"))


@pytest.mark.parametrize("command", ["capture", "propose"])
def test_a_broad_trigger_and_none_at_all_are_warned_of(memory, lesson, command):
    write = getattr(memory, command)
    assert "nearly everything" in write(**lesson, when="run:git").warnings[0]
    unaimed = write(premise="Always.", guidance="Use tabs.", why="Style.")
    assert "no triggers or aliases" in unaimed.warnings[0]


def test_a_value_that_is_no_trigger_stays_and_only_it_is_searched(memory, by_hand, vault):
    path = by_hand("projects/shop/note.md", "---\nwhen: Tuesdays\n---\nWater the plants.\n")
    memory.set(path, base=documents.load(vault, path).revision, when="error:ENOSPC")
    assert fields(vault, path)["when"] == ["Tuesdays", "error:ENOSPC"]
    assert documents.load(vault, path).extra == "Tuesdays"
    memory.set(path, base=documents.load(vault, path).revision, when="")
    assert fields(vault, path)["when"] == ["Tuesdays"]


def test_triggers_survive_a_merge_and_a_move(memory, lesson, vault):
    saved = memory.capture(**lesson, when=NPM)
    proposed = memory.propose(premise="Always.", guidance="Never yarn.", why="Lock.", when="run:yarn")
    merged = memory.review_merge(proposed.path, target=saved.path)
    moved = memory.move(saved.path, base=merged.revision, global_=True)
    assert fields(vault, moved.path)["when"] == [NPM, "run:yarn"]


def test_triggers_survive_a_preferences_new_value(memory, vault):
    memory.remember("Use pnpm.", key="tool:packages", when=NPM)
    assert fields(vault, memory.remember("Use bun.", key="tool:packages").path)["when"] == [NPM]


def test_triggers_survive_export_and_import(memory, lesson, shop, home):
    saved = memory.capture(**lesson, when=NPM)
    memory.export(home / "all.pack", password="several unrelated words")
    other = Memory(vault=home / "other", pwd=shop, slug="shop")
    other.review_accept(batch=other.import_(home / "all.pack", password="several unrelated words").batch)
    assert fields(home / "other", saved.path)["when"] == [NPM]


def test_a_lesson_without_triggers_has_no_such_field(memory, lesson, vault):
    assert "when" not in fields(vault, memory.capture(**lesson).path)


def test_a_change_names_the_triggers_aliases_tags_and_check_that_it_drops(memory, lesson):
    check = "file:package.json"
    saved = memory.capture(**lesson, when=NPM, aliases=["add a package"], tags=["tools"], check=check)

    kept = memory.set(saved.path, base=saved.revision, when=[NPM, "run:yarn"])
    assert kept.warnings == []
    narrowed = memory.set(saved.path, base=kept.revision, when=NPM)
    assert narrowed.warnings[0].startswith("It drops `run:yarn`.")
    replaced = memory.save(saved.path, base=narrowed.revision, content="Use pnpm.\n", reason="Shorter.")
    assert replaced.warnings[0].startswith(f"It drops `{NPM}`, `add a package`, `tools`, `{check}`.")


def test_a_file_that_cannot_be_read_is_replaced_without_a_warning(memory, by_hand):
    damaged = b"\x00\x01\x02\x03 not text"
    path = by_hand("projects/shop/note.md", damaged)
    assert memory.save(path, base=revision_of(damaged), content="Use pnpm.\n", reason="Mend.").warnings == []
