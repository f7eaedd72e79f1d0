from vault_tools import Memory

PINNED = "file:package.json#pnpm@"


def test_retirement_is_offered_only_for_the_default_branch(memory, shop, git, lesson):
    path = memory.capture(**lesson, check=PINNED).path
    git(shop, "switch", "-qc", "try-yarn")
    (shop / "package.json").write_text("{}")
    git(shop, "commit", "-qam", "Drop pnpm")
    assert memory.review().candidates == []
    git(shop, "branch", "-f", "main")
    [offer] = Memory().review().candidates
    assert offer.action == "retire"
    assert offer.target == path
    assert len(memory.index().files) == 1
    git(shop, "branch", "-f", "main", "HEAD~")
    assert memory.review().candidates == []
    git(shop, "branch", "-f", "main")
    assert memory.review_accept(memory.review().candidates[0].id).status == "retired"
    assert memory.index().files == []


def test_a_declined_retirement_is_not_offered_again(memory, lesson):
    memory.capture(**lesson, check="file:missing.txt")
    memory.review_reject(memory.review().candidates[0].id)
    assert memory.review().candidates == []


def test_a_file_that_git_ignores_is_judged_on_disk(memory, shop, lesson):
    (shop / ".gitignore").write_text(".env\n")
    (shop / ".env").touch()
    memory.capture(**lesson, check="file:.env")
    assert memory.review().candidates == []


def test_a_body_that_looks_like_front_matter_can_be_offered(memory):
    memory.remember("---\nname: app", title="Manifest", check="file:missing.txt")
    assert memory.review().candidates[0].text.endswith("---\n---\nname: app\n")
