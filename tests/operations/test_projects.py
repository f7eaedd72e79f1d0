import pytest

from vault_tools import Memory, NotFoundError, UsageError, VaultError


def test_the_first_write_binds_the_repository_and_its_worktrees(memory, cli, shop, git, home, monkeypatch):
    (shop / "src").mkdir()
    Memory(pwd=shop / "src", slug="shop").remember("A walrus.")
    git(shop, "worktree", "add", "-q", home / "parallel")
    monkeypatch.chdir(home / "parallel")
    assert len(cli("search", "walrus", "--here", "--json", scoped=False).json["hits"]) == 1
    forgot = cli("search", "walrus", scoped=False)
    assert (forgot.code, f"--pwd {home / 'parallel'} --slug shop" in forgot.err) == (2, True)
    assert "bound to the project shop" in Memory(pwd=shop, slug="typo").search("x").warnings[0]


def test_a_folder_outside_git_binds_only_itself(home, git):
    git(home, "init", "-q")
    (home / "notes/deep").mkdir(parents=True)
    Memory(pwd=home / "notes", slug="notes").remember("A fact.")
    assert Memory().project_list().projects[0].folders == [str(home / "notes")]
    assert not any("bound" in note for note in Memory(pwd=home / "notes/deep", slug="x").index().warnings)


@pytest.mark.parametrize("scope", [{"slug": "../x"}, {"slug": "-x"}, {"slug": "x" * 65}, {"pwd": "relative"}])
def test_a_bad_scope_is_wrong_usage(home, scope):
    with pytest.raises(UsageError):
        Memory(**{"pwd": home, "slug": "shop", **scope}).search("x")


def test_bind_unbind_and_pause(memory, shop):
    memory.project_bind()
    memory.project_pause()
    with pytest.raises(VaultError, match="paused"):
        memory.propose(text="An idea.")
    memory.project_pause(off=True)
    assert memory.propose(text="An idea.").status == "candidate"
    memory.project_unbind()
    assert memory.project_list().projects == []


def test_a_rename_onto_an_existing_slug_merges_and_loses_nothing(memory, shop, home, vault, git):
    Memory(pwd=home, slug="store").remember("Theirs.", title="Same")
    memory.remember("Ours.", title="Same")
    memory.log_write(title="T", what="a", why="b", instead_of="c")
    waiting = memory.propose(text="An idea.")
    memory.review_reject(memory.propose(text="A bad idea.").id)
    memory.project_rename("shop", "store")
    merged = Memory(pwd=shop, slug="store")
    assert sorted(file.text.split()[-1] for file in merged.read().files) == ["Ours.", "Theirs."]
    assert len(merged.log_search("T").hits) == 1
    assert merged.review_accept(waiting.id).path == "projects/store/an-idea.md"
    assert merged.propose(text="A bad idea.").status == "duplicate"
    assert [(project.slug, len(project.folders)) for project in merged.project_list().projects] == [
        ("store", 2)
    ]
    assert git(vault, "status", "-s") == ""


@pytest.fixture
def job(home, git):
    folder = home / "work" / "api"
    folder.mkdir(parents=True)
    git(folder, "init", "-q")
    git(folder, "commit", "--allow-empty", "-qm", "Start")
    Memory().workspace_add("work", under=home / "work")
    return folder


def test_a_workspace_follows_its_repositories_into_their_worktrees(job, home, git, memory):
    git(job, "worktree", "add", "-q", home / "elsewhere")
    written = Memory(pwd=home / "elsewhere", slug="api").remember("A walrus at work.", global_=True)
    memory.remember("A walrus at home.", global_=True)
    assert written.workspace == "work"
    for reader, where in (
        (Memory(pwd=job, slug="api"), "work"),
        (memory, "home"),
        (Memory(workspace="work"), "work"),
    ):
        assert [hit.text.strip() for hit in reader.search("walrus", all=True).hits] == [
            f"A walrus at {where}."
        ]


def test_a_request_against_the_workspace_is_refused(job, home):
    waiting = Memory(pwd=job, slug="api").propose(text="An idea.")
    with pytest.raises(VaultError, match="belongs to the workspace work"):
        Memory(pwd=job, slug="api", workspace="personal").search("x")
    with pytest.raises(VaultError, match="is in the workspace work"):
        Memory(pwd=home, slug="api").remember("Leaked.")
    with pytest.raises(VaultError, match="no workspace"):
        Memory(workspace="wrok").search("x")
    with pytest.raises(NotFoundError):
        Memory().review_accept(waiting.id)


def test_an_explicit_vault_outranks_the_environment_and_the_binding(job, home, monkeypatch):
    monkeypatch.setenv("AGENT_MEMORY_VAULT", str(home / "second"))
    assert (home / "second" / Memory(pwd=job, slug="api").remember("One.").path).exists()
    assert (home / "first" / Memory(home / "first", job, "api").remember("Two.").path).exists()


def test_config_keeps_comments_and_refuses_nonsense(memory, vault):
    assert memory.config_set("mask", "Email, phone").settings == {"mask": ["email", "phone"]}
    assert "# ask: the client's permission prompt" in (vault / "vault.yaml").read_text()
    with pytest.raises(UsageError):
        memory.config_set("review", "sometimes")
    assert memory.config_unset("mask").settings == {"mask": []}
