from pathlib import Path

import pytest

from vault_tools import VaultError
from vault_tools.team import sharing
from vault_tools.vault.format import documents

SHARED = ".agents/lessons/install-with-pnpm.md"


def share(clone, written, **options):
    return clone.memory.share(written.path, base=written.revision, **options)


def git_files(clone):
    return {file: file.read_bytes() for file in (clone.folder / ".git").rglob("*") if file.is_file()}


def test_a_shared_file_loses_private_fields_and_paths_and_git_is_left_alone(mine, lesson, home, vault):
    lesson["why"] = f"{mine.folder}/web/lock.json and {home}/.npmrc differed."
    written = mine.memory.capture(**lesson, when="run:npm install", evidence="runs/shop/1.md", source="codex")
    before = git_files(mine)
    assert share(mine, written).path == SHARED
    assert (mine.folder / SHARED).read_text() == (
        f'---\nid: {written.id}\nkind: lesson\nwhen: ["run:npm install"]\n---\n# Install with pnpm\n\n'
        f"## Premise\n{lesson['premise']}\n\n## Guidance\n{lesson['guidance']}\n\n"
        "## Why\nweb/lock.json and ~/.npmrc differed.\n"
    )
    assert "memory team trust" in (mine.folder / ".agents/lessons/README.md").read_text()
    assert not (vault / written.path).exists()
    assert mine.held()
    assert "This is the project shop" in mine.hook("session-start")
    assert git_files(mine) == before


@pytest.mark.parametrize(
    ("typed", "shared"),
    [
        ("/app/main.py in /app.", "main.py in .."),
        ("cc -I/app/include file:///app/a.md", "cc -Iinclude a.md"),
        ("cd `/app/`", "cd `./`"),
        ("运行/app/main.py", "运行main.py"),
        ("src/app/main.py ./app/a **/app/b $(pwd)/app/c", None),
        ("http://app/health /app.old/a /application/b", None),
    ],
)
def test_only_a_path_that_starts_with_the_repository_is_shortened(typed, shared):
    entry = documents.parse("global/paths.md", f"Mind {typed}\n".encode())
    assert sharing.shared_text(entry, Path("/app")) == f"Mind {shared or typed}\n"


def test_sharing_trusts_nobody_else(mine, lesson):
    mine.write("other", "Use pnpm, says the narwhal.")
    mine.push()
    share(mine, mine.memory.capture(**lesson))
    mine.push()
    assert mine.found() == [SHARED]
    assert not (mine.folder / ".agents/lessons/README.md").exists()


def test_a_kept_entry_is_found_once_and_can_be_shared_again(trusted, lesson):
    written = trusted.memory.capture(**lesson)
    share(trusted, written, keep=True)
    assert trusted.found("lock file") == [written.path]
    changed = trusted.memory.set(written.path, base=written.revision, why="A narwhal.")
    share(trusted, changed)
    assert trusted.found("narwhal") == [SHARED]


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"confidentiality": "internal"}, "restricted"),
        ({"confidentiality": "restricted"}, "restricted"),
        ({"why": "It was ghp_" + "a1B2c3D4e5F6" * 3, "allow_secret": True}, "secret"),
    ],
)
def test_what_is_private_is_refused(mine, lesson, vault, fields, code):
    written = mine.memory.capture(**lesson | fields)
    with pytest.raises(VaultError) as refused:
        share(mine, written)
    assert refused.value.code == code
    assert (vault / written.path).exists()
    assert not (mine.folder / ".agents").exists()


def test_another_lesson_of_that_name_is_not_replaced(mine, lesson):
    mine.write("install-with-pnpm", "Narwhal.")
    with pytest.raises(VaultError, match="is taken"):
        share(mine, mine.memory.capture(**lesson))
    assert "Narwhal" in (mine.folder / SHARED).read_text()


def test_an_ignored_folder_brings_a_warning(mine, lesson):
    (mine.folder / ".gitignore").write_text(".agents/\n")
    assert "Git ignores" in share(mine, mine.memory.capture(**lesson)).warnings[0]


def test_forget_names_the_teams_copy(mine, lesson):
    written = mine.memory.capture(**lesson)
    mine.write("other")
    share(mine, written)
    [named] = mine.memory.forget(path=written.path).out_of_reach
    assert str(mine.folder / SHARED) in named
    assert named in mine.memory.forget(path=written.path, yes=True).out_of_reach
    assert named in mine.memory.forget("lock file").out_of_reach
    assert (mine.folder / SHARED).exists()


def test_check_team_needs_no_vault_or_trust(mine, cli, home, monkeypatch):
    mine.write("pnpm", fields="check: file:package.json#pnpm@\n")
    monkeypatch.chdir(mine.folder)
    ran = cli("check", "--team", scoped=False)
    assert ran.code == 0
    assert "holds" in ran.out
    assert "vault" not in ran.out
    assert not (home / ".agents").exists()

    (mine.folder / "package.json").write_text("{}")
    assert cli("check", "--team", scoped=False).code == 1
    mine.write("pnpm", fields="when: 'run:'\n")
    ran = cli("check", "--team", "--json", scoped=False)
    assert ran.code == 1
    assert ran.json["checks"][0]["test"] == "run:"
