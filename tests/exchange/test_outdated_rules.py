import pytest

RULES = "## Git\n- Keep commits under 300 lines.\n- Sign every tag.\n- Write short subjects.\n"
EDITED = "## Git\n- Keep commits under 200 lines.\n- Write short subjects.\n- Ask before a release.\n"

FORMAT_1_SOURCE = (
    "## Do NOT\n\n- Push directly to the main branch.\n\n"
    "## Style\n\nWhen you write Python:\n\n- Keep every function short.\n"
)
# As the first release stored them.
FORMAT_1_RULES = [
    """\
---
kind: fact
title: Push directly to the main branch
id: qh8mdy63yt
created: 2026-12-25T14:23:36Z
source: import
imported_from: "~/shop/AGENTS.md"
import_mark: k0e8448b7d395537d-cc4eb9e597e19ec3-0-e7c964db9ea4ea7a
---
Push directly to the main branch.

Context: Do NOT
""",
    """\
---
kind: fact
title: 'When you write Python: Keep every function short'
id: vfmpytq3m7
created: 2026-12-25T14:23:36Z
source: import
imported_from: "~/shop/AGENTS.md"
import_mark: k41973bd6b576807f-909eac7440dadbd0-0-0f53a17173057237
---
When you write Python:

Keep every function short.

Context: Style
""",
]


@pytest.fixture
def accept(memory, write_in_shop):
    def run(files):
        result = memory.import_(write_in_shop(files))
        memory.review_accept(batch=result.batch)
        return result

    return run


def guidance(memory):
    return sorted(file.title for file in memory.index(kinds=["fact"]).files)


def test_a_changed_file_drifts_until_its_replacement_and_retirement_are_proposed(
    memory, accept, write_in_shop
):
    first = accept({"AGENTS.md": RULES})
    assert memory.status().drifted == []
    file = write_in_shop({"AGENTS.md": EDITED})
    assert memory.status().drifted == ["~/shop/AGENTS.md"]

    second = memory.import_(file)
    assert (second.added, second.updated, second.retired, second.unchanged) == (1, 1, 1, 1)
    targets = {item.status: item.target for item in second.items}
    assert (targets["updated"], targets["retired"]) == (first.items[0].target, first.items[1].target)
    assert (memory.import_(file).items, memory.status().drifted) == ([], [])

    memory.review_accept(batch=second.batch)
    assert guidance(memory) == [
        "Git: Ask before a release",
        "Git: Keep commits under 200 lines",
        "Git: Write short subjects",
    ]
    assert accept({"AGENTS.md": EDITED.replace("200", "100")}).updated == 1


def test_rejected_changes_are_not_proposed_again(memory, accept, write_in_shop):
    accept({"AGENTS.md": RULES})
    file = write_in_shop({"AGENTS.md": EDITED})
    memory.review_reject(batch=memory.import_(file).batch)
    assert (memory.import_(file).items, memory.status().drifted) == ([], [])


def test_a_rule_that_was_edited_in_the_vault_stays(memory, vault, accept, write_in_shop):
    stored = vault / accept({"AGENTS.md": RULES}).items[1].target
    stored.write_text(stored.read_text() + "Use the release key.\n")
    result = memory.import_(write_in_shop({"AGENTS.md": EDITED}))
    assert result.retired == 0
    assert "edited here" in result.skipped[0].reason


def test_waiting_rules_leave_the_inbox_with_their_source(memory, write_in_shop):
    memory.import_(write_in_shop({"AGENTS.md": RULES}))
    result = memory.import_(write_in_shop({"AGENTS.md": EDITED}))
    assert len(result.skipped) == 2
    assert len(memory.inbox().candidates) == 3


def test_rules_retire_with_a_deleted_file_or_a_removed_import(memory, shop, accept, write_in_shop):
    accept({"api/AGENTS.md": RULES})
    accept({"docs/more.md": "- Mind the walrus.\n", "CLAUDE.md": "@docs/more.md\n"})
    (shop / "api/AGENTS.md").unlink()
    write_in_shop({"CLAUDE.md": "- Answer in French.\n"})
    assert memory.status().drifted == ["~/shop/CLAUDE.md", "~/shop/api/AGENTS.md"]
    memory.review_accept(batch=memory.import_(discover=True, yes=True).batch)
    assert guidance(memory) == ["Answer in French"]


def test_rules_of_the_first_release_are_replaced_and_not_doubled(memory, by_hand, accept):
    for number, text in enumerate(FORMAT_1_RULES):
        by_hand(f"projects/shop/{number}.md", text)
    result = accept({"AGENTS.md": FORMAT_1_SOURCE})
    assert (result.added, result.updated, result.retired) == (0, 2, 0)
    assert guidance(memory) == [
        "Do NOT: Push directly to the main branch",
        "Style: When you write Python: Keep every function short",
    ]
