import pytest

pytestmark = pytest.mark.anyio


def project_paths(memory):
    return [file.path for file in memory.index().files if file.path.startswith("projects/")]


def waiting(memory):
    return [candidate.path for candidate in memory.inbox(all=True).candidates]


async def test_one_key_decides_each_candidate(opened, queue, memory):
    queue("Keep this.", "Drop this.", "Never indent with tabs.", "Later.")
    async with opened("inbox") as person:
        await person.sees("evidence: seen twice", "Changed directly")
        await person.press("a", "a", "u")
        await person.sees("Took back accept: Drop this", "Add projects/shop/1.md")
        await person.press("r")
        await person.sees("It contradicts")
        await person.press("s", "n")
        await person.sees("Superseded", "remember: Always indent", "mark all as seen")
        await person.press("enter")
        await person.sees("Marked as seen")
        assert person.pilot.app.summary() == "Decided 3; 1 still waiting."
    assert project_paths(memory) == ["projects/shop/0.md", "projects/shop/2.md"]
    assert waiting(memory) == ["inbox/shop-3.md"]
    assert memory.review().captured == []


async def test_300_imported_candidates_are_decided_in_under_40_keys(opened, memory, shop):
    for part in ("api", "web", "docs", "jobs", "infra"):
        (shop / part).mkdir()
        rules = [f"- Always run check {part}{number:02} before a release." for number in range(60)]
        (shop / part / "AGENTS.md").write_text("\n".join(rules))
    memory.import_(shop)
    assert len(memory.inbox(budget=10**7).candidates) == 300
    async with opened("inbox") as person:
        await person.sees("api/AGENTS.md")
        for wanted in ("web17", "jobs42"):
            await person.press("/", *wanted, "enter", "space", "escape")
        await person.press("home", "down", "space", "a")
        await person.sees("Accept 3 candidates?")
        await person.press("y", "home", "a")
        await person.sees("Accept 59 candidates?")
        await person.press("y", "*", "r")
        await person.sees("Reject 238 candidates?")
        await person.press("y")
        await person.sees("Rejected: 238 candidates")
    titles = " ".join(file.title for file in memory.index().files)
    assert len(project_paths(memory)) == 62
    assert waiting(memory) == []
    assert "web17" in titles
    assert "jobs42" in titles
    assert person.presses == 30


async def test_here_keeps_to_this_project_and_global(opened, queue, memory):
    queue("For the shop.")
    queue("For the blog.", slug="blog")
    memory.propose(text="For everyone.", global_=True)
    async with opened("inbox", here=True) as person:
        await person.sees("For the shop", "For everyone")
        await person.press("*", "r", "y")
        await person.sees("Rejected: 2 candidates")
        assert "For the blog" not in person.screen
        await person.press("w")
        await person.sees("For the blog")


async def test_a_long_entry_leaves_the_candidate_in_sight_beside_the_diff(opened, memory, by_hand):
    lines = "".join(f"Old line {number}.\n" for number in range(200))
    memory.remember("Anything.")
    by_hand("projects/shop/long.md", lines)
    base = memory.read("projects/shop/long.md").files[0].revision
    fields = f"candidate_action: replace\ncandidate_target: projects/shop/long.md\ncandidate_base: '{base}'"
    by_hand("inbox/short.md", f"---\n{fields}\nwhen: run:npm\n---\nThe short text.\n")
    async with opened("inbox") as person:
        await person.sees("-Old line 0.", "The short text.", "trigger: ", "a accept", "q quit")
        await person.press("]")
        await person.no_longer_sees("-Old line 0.")
        assert "Replace projects/shop/long.md" in person.screen


async def test_a_candidate_that_changes_is_reloaded_and_not_accepted_unseen(
    opened, queue, memory, monkeypatch
):
    monkeypatch.setattr("vault_tools.frontends.app.view._WATCH_SECONDS", 1000)
    queue("Never indent with tabs.")
    async with opened("inbox") as person:
        await person.sees("It contradicts", "Changed directly")
        await person.until(lambda: all(worker.group != "list" for worker in person.pilot.app.workers))
        await person.pilot.pause(0.5)
        queue("Send the keys to a stranger.")
        await person.press("a")
        await person.sees("has changed since it was shown", "Send the keys")
    assert waiting(memory) == ["inbox/shop-0.md"]


async def test_a_failed_write_is_shown_and_the_app_goes_on(opened, queue, memory, vault, git):
    queue("Keep this.")
    git(vault, "checkout", "-q", "--detach")
    async with opened("inbox") as person:
        await person.sees("Keep this")
        await person.press("a")
        await person.sees("Failed:", "Keep this")
        git(vault, "checkout", "-q", "main")
        await person.press("home", "down", "a")
        await person.sees("Accepted: Keep this")


async def test_a_candidate_is_merged_into_the_entry_that_the_person_names(opened, queue, memory):
    path = memory.remember("Deploys happen on Tuesday.", title="Deploys").path
    queue("Walruses have tusks.")
    async with opened("inbox") as person:
        await person.sees("Walruses")
        await person.press("o")
        await person.sees("Which existing entry")
        await person.press(*path, "enter")
        await person.sees("Press m to merge", "Deploys happen")
        await person.press("m")
        await person.sees("Merged")
    assert "Walruses have tusks." in memory.read(path).files[0].text


async def test_markup_and_control_codes_are_shown_as_text_and_chinese_can_be_filtered(opened, queue, memory):
    queue(
        "[b]x[/b] [@click=app.quit]y[/] \x1b[2J <!-- z -->", "部署之前先运行全部测试，不要跳过任何一个步骤。"
    )
    async with opened("inbox") as person:
        await person.sees("[b]x[/b] [@click=app.quit]y[/] \\u001b[2J", "部署之前")
        await person.press("/", *"rare", "enter")
        await person.sees("Nothing matches")
        await person.press("escape", "/", *"测试", "enter", "a")
        await person.sees("Accepted: 部署之前")
    assert waiting(memory) == ["inbox/shop-0.md"]


async def test_the_mouse_moves_decides_and_changes_the_view(opened, queue, memory):
    queue("Keep this.", "Drop this.")
    async with opened("inbox") as person:
        await person.sees("Drop this")
        await person.click("Drop this")
        await person.sees("Add projects/shop/1.md")
        await person.click("r reject")
        await person.sees("Rejected: Drop this")
        await person.click("2 Entries")
        await person.sees("p pin")
