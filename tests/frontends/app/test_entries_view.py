import pytest

from vault_tools import Memory

pytestmark = pytest.mark.anyio


@pytest.fixture
def blog(home):
    (home / "blog").mkdir()
    return Memory(pwd=home / "blog", slug="blog")


def titles(memory):
    return [file.title for file in memory.index(all=True).files]


async def test_typing_finds_titles_and_then_texts_of_every_kind(opened, memory, blog, lesson):
    memory.capture(**lesson)
    blog.log_write(title="Keep one manager", what="Only pnpm.", why="A second lock file.", instead_of="Two.")
    memory.remember("Walruses have tusks.")
    async with opened("entries") as person:
        await person.sees("Walruses", "blog · logs")
        await person.press("/", *"lock")
        await person.sees("Found in the text", "Install with pnpm", "Keep one manager")
        assert "Walruses" not in person.screen


async def test_browsing_does_not_count_as_using_an_entry(opened, memory, lesson):
    memory.capture(**lesson)
    async with opened("entries") as person:
        await person.press("/", *"lock")
        await person.sees("Run pnpm install, never")
    assert len(memory.activity().unused) == 1


async def test_stale_and_conflicting_entries_are_marked(opened, memory, lesson):
    memory.capture(**lesson, check="file:yarn.lock")
    memory.remember("Always indent with tabs.")
    memory.remember("Never indent with tabs.")
    async with opened("entries") as person:
        await person.sees(" stale", " conflict", "It contradicts")
        await person.press("/", *"stale")
        await person.sees("Stale: its premise fails")


async def test_entries_of_several_projects_are_retired_and_one_is_brought_back(
    opened, memory, blog, vault, git
):
    memory.remember("Old shop fact.")
    memory.remember("Old till fact.")
    blog.remember("Old blog fact.")
    memory.remember("Walruses have tusks.")
    async with opened("entries") as person:
        await person.sees("Walruses")
        await person.press("/", *"old", "enter", "*", "r")
        await person.sees("Retire 3 entries?")
        await person.press(*"Gone", "enter")
        await person.sees("Retired: 3 entries")
        assert titles(memory) == ["Walruses have tusks"]
        assert git(vault, "log", "-1", "--format=%B").startswith("retire: 2 entries\n\nGone")
        await person.press("escape", "x")
        await person.sees("retired from blog")
        await person.press("v")
        await person.sees("It was removed.")
        await person.press("down", "b", "y")
        await person.sees("Brought back version 1")
    assert titles(memory) == ["Old blog fact", "Walruses have tusks"]


async def test_another_projects_entry_is_pinned_and_moved_without_binding_this_folder(
    opened, memory, blog, shop
):
    blog.remember("Walruses have tusks.")
    async with opened("entries", here=True) as person:
        await person.sees("press w")
        await person.press("w", "p")
        await person.sees("pinned: ")
        await person.press("m")
        await person.sees("to which project?")
        await person.press(*"global", "enter")
        await person.sees("Moved to global")
    [file] = memory.index(all=True).files
    assert file.path == "global/walruses-have-tusks.md"
    assert file.pinned is True
    assert not any(str(shop) in project.folders for project in memory.project_list().projects)


async def test_versions_show_their_diffs_and_roll_back(opened, memory):
    first = memory.remember("Deploy on Monday.", title="Deploys")
    memory.set(first.path, base=first.revision, text="Deploy on Friday.")
    async with opened("entries") as person:
        await person.sees("Deploy on Friday.")
        await person.press("v")
        await person.sees("-Deploy on Monday.", "+Deploy on Friday.")
        await person.press("down", "b", "y")
        await person.sees("Brought back version 1")
        await person.press("escape")
        await person.sees("p pin", "Deploy on Monday.")


async def test_a_file_that_changes_is_reloaded_and_not_overwritten(opened, memory, by_hand):
    path = memory.remember("Deploy on Monday.", title="Deploys").path
    async with opened("entries") as person:
        await person.sees("Deploy on Monday.")
        by_hand(path, "# Deploys\n\nDeploy on Friday.\n")
        await person.sees("Deploy on Friday.")
        await person.press("r")
        await person.sees("Retire Deploys?")
        by_hand(path, "# Deploys\n\nDeploy on Sunday.\n")
        await person.press("enter")
        await person.sees("has changed since", "Deploy on Sunday.")
    assert titles(memory) == ["Deploys"]


async def test_rendered_markdown_hides_nothing_and_runs_nothing(opened, memory, by_hand):
    memory.remember("Walruses have tusks.")
    by_hand("global/odd.md", "# [red]Odd[/]\n\n<!-- hidden -->\n\n&#x202e; \x1b[2J\n\n[a]: secret\n")
    async with opened("entries") as person:
        await person.sees("[red]Odd[/]", "<!-- hidden -->", "&#x202e; \\u001b[2J", "[a]: secret")


async def test_an_entry_is_shared_and_a_later_version_is_accepted(opened, memory, shop, lesson):
    memory.capture(**lesson)
    async with opened("entries", here=True) as person:
        await person.sees("s share")
        await person.press("s", "y")
        await person.sees("the team's", "Moved to .agents/lessons", "Run pnpm install")
        await person.no_longer_sees("r retire")
        with open(shop / ".agents/lessons/install-with-pnpm.md", "a") as file:
            file.write("Walruses agree.\n")
        await person.press("1")
        await person.sees("The team's folder")
        await person.press("home", "down", "a")
        await person.sees("Accepted.")
    assert [hit.path for hit in memory.search("walruses").hits] == [".agents/lessons/install-with-pnpm.md"]


async def test_a_teams_lesson_is_listed_once_trusted_and_is_read_only(opened, memory, team_lesson, shop):
    (shop / "package.json").unlink()
    async with opened("entries", here=True) as person:
        await person.sees("No entries.")
        memory.team_trust()
        await person.press("2")
        await person.sees("the team's", "Ask the narwhal.", "Stale: its premise fails")
        for offer in ("p pin", "m move", "s share", "e edit", "r retire", "v versions"):
            assert offer not in person.screen
