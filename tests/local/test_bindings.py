from vault_tools import Memory


def test_the_first_write_binds_the_repository_and_its_worktrees(memory, cli, shop, git, home, monkeypatch):
    (shop / "src").mkdir()
    Memory(pwd=shop / "src", slug="shop").remember("A walrus.")
    git(shop, "worktree", "add", "-q", home / "parallel")
    monkeypatch.chdir(home / "parallel")
    assert len(cli("search", "walrus", "--here", "--json", scoped=False).json["hits"]) == 1
    forgot = cli("search", "walrus", scoped=False)
    assert forgot.code == 2
    assert f"--pwd {home / 'parallel'} --slug shop" in forgot.err
    assert "bound to the project shop" in Memory(pwd=shop, slug="typo").search("x").warnings[0]


def test_a_folder_outside_git_binds_only_itself(home, git):
    # A repository at HOME, as for dotfiles, is no project's repository.
    git(home, "init", "-q")
    (home / "notes/deep").mkdir(parents=True)
    Memory(pwd=home / "notes", slug="notes").remember("A fact.")
    assert Memory().project_list().projects[0].folders == [str(home / "notes")]
    assert not any("bound" in note for note in Memory(pwd=home / "notes/deep", slug="x").index().warnings)
