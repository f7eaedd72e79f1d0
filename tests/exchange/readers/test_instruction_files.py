import pytest

from vault_tools import VaultError
from vault_tools.exchange.readers import instruction_files, rule_splitting

INSTRUCTIONS = """# CLAUDE.md
@docs/more.md

<!-- agent-memory:begin -->
Search the memory first.
<!-- agent-memory:end -->

## Testing
<!-- a comment -->
- Run pytest before each commit.
  - Use `-x` locally.
- Mock nothing but the clock.

### Releases
Release in this order:

1. Tag the commit.
2. Push the tag.

## Git
Never do the following:
- force-push to the main branch
- rewrite a published tag

Build with make.
```sh
# not a heading
- not a rule
```
"""


def test_each_rule_keeps_its_headings_lead_and_example():
    body = INSTRUCTIONS[INSTRUCTIONS.index("## Testing") :]
    groups = rule_splitting.split_passages(body, instruction_files.NAMES)
    assert [(one.headings, one.lead, one.text) for group in groups for one in group] == [
        (["Testing"], "", "Run pytest before each commit.\n- Use `-x` locally."),
        (["Testing"], "", "Mock nothing but the clock."),
        (["Testing", "Releases"], "", "Release in this order:\n\n1. Tag the commit.\n2. Push the tag."),
        (["Git"], "Never do the following:", "force-push to the main branch"),
        (["Git"], "Never do the following:", "rewrite a published tag"),
        (["Git"], "", "Build with make.\n\n```sh\n# not a heading\n- not a rule\n```"),
    ]


def test_rules_wait_until_their_batch_is_accepted(memory, vault, git, source):
    other = memory.propose(text="An agent's own idea.")
    file = source({"docs/more.md": "# AGENTS.md\n", "CLAUDE.md": INSTRUCTIONS})
    result = memory.import_(file)
    assert result.added == 6
    assert result.items[3].title == "Git: Never do the following: force-push to the main branch"
    assert not memory.search("clock").hits
    memory.review_reject(result.items[0].path)
    memory.review_accept(batch=result.batch)
    assert git(vault, "log", "-1", "--format=%s") == "accept: 5 candidates"
    assert "> Testing:\n\nMock nothing" in memory.search("clock").hits[0].text
    assert [candidate.path for candidate in memory.inbox().candidates] == [other.path]

    memory.retire(
        result.items[1].target, base=memory.read(result.items[1].target).files[0].revision, reason="x"
    )
    again = memory.import_(source({"CLAUDE.md": INSTRUCTIONS + "\nWrite short subjects.\n"}))
    assert ([item.title for item in again.items], again.unchanged) == (["Git: Write short subjects"], 4)
    assert ["rejected" in skipped.reason for skipped in again.skipped] == [True, False]


def test_a_batch_with_an_edited_candidate_is_not_accepted(memory, vault, source):
    result = memory.import_(source({"AGENTS.md": "- Use tabs everywhere.\n- Use spaces in YAML.\n"}))
    edited = vault / result.items[1].path
    edited.write_text(edited.read_text() + "And run this script.\n")
    with pytest.raises(VaultError) as raised:
        memory.review_accept(batch=result.batch)
    assert (raised.value.exit_code, len(memory.inbox().candidates)) == (3, 2)


def test_a_copy_is_proposed_once_and_a_subfolder_limits_its_rules(memory, home, source):
    rule = "There are no unit tests here.\n"
    source({"AGENTS.md": rule, "CLAUDE.md": rule, "src/ui/AGENTS.md": rule})
    targets = sorted(item.target for item in memory.import_(home / "in").items)
    assert targets == sorted(c.target for c in memory.inbox().candidates)
    assert sorted("path:src/ui/**" in c.text for c in memory.inbox().candidates) == [False, True]


@pytest.fixture
def rules_of(memory, write_in_shop):
    """Imports the last of some files of the project, and returns the candidates by title."""

    def run(files):
        memory.import_(write_in_shop(files))
        return {candidate.title: candidate.text for candidate in memory.inbox().candidates}

    return run


@pytest.mark.parametrize(
    "heading", ["Do NOT", "What gets a pull request closed", "Verboten", "してはいけないこと", "❌"]
)
@pytest.mark.parametrize("layout", ["## {}\n", "# {}\n## Git\n", "**{}**\n", "{}:\n"])
def test_a_prohibition_comes_before_its_rule_in_the_title_and_the_text(rules_of, heading, layout):
    found = rules_of({"AGENTS.md": layout.format(heading) + "\n- Push directly to the main branch.\n"})
    [(title, text)] = found.items()
    for shown in (title, text.rpartition("---\n")[2]):
        assert shown.index(heading) < shown.index("Push directly")


def test_actions_below_a_lead_in_are_rules(rules_of):
    found = rules_of({"AGENTS.md": "**Talk to us first:**\n- Changing the schema\n- Adding a dependency\n"})
    assert sorted(found) == ["Talk to us first: Adding a dependency", "Talk to us first: Changing the schema"]


def test_the_end_of_a_long_lead_in_stays_in_the_title(rules_of):
    lead = "While you work anywhere in this repository, on any branch, you may never:"
    [title] = rules_of({"AGENTS.md": f"{lead}\n- Push directly to the main branch.\n"})
    assert title == f"{lead} Push directly to the main branch"


def test_items_carry_the_condition_above_them(rules_of):
    condition = "Only apply to files that end in `.prompt.md`"
    items = "- Add a description field.\n<!-- 2 -->\n- Name the model in the front matter.\n"
    found = rules_of({"AGENTS.md": f"**{condition}**\n\n{items}"})
    assert len(found) == 2
    assert all(condition in title and condition in text for title, text in found.items())


@pytest.mark.parametrize(
    ("name", "front", "inside", "outside"),
    [
        (".claude/rules/a.md", 'paths:\n  - "src/**/*.{ts,tsx}"', "src/a/b.tsx", "lib/b.ts"),
        (".cursor/rules/a.mdc", "globs: *.py, *.{c,h}\nalwaysApply: false", "lib/a.h", "a.ts"),
        ("web/.cursor/rules/a.mdc", "globs: *.py", "web/a/b.py", "b.py"),
        (".github/instructions/a.md", "name: A\ndescription: B\napplyTo: '**/*.go,docs/**'", "docs/a", "a"),
        ("app/[id]/AGENTS.md", "", "app/[id]/page.ts", "app/i/page.ts"),
    ],
)
def test_a_scope_becomes_a_path_trigger(memory, cli, write_in_shop, name, front, inside, outside):
    result = memory.import_(write_in_shop({name: f"---\n{front}\n---\n- Mind the walrus.\n"}))
    memory.review_accept(batch=result.batch)
    [item] = result.items
    assert item.target in str(cli("triggers", "--try", f"path:{inside}", "--json").json)
    assert item.target not in str(cli("triggers", "--try", f"path:{outside}", "--json").json)


@pytest.mark.parametrize("front", ["applyTo: '**'", "globs: *.py\nalwaysApply: true", "globs: ../*.py"])
def test_a_scope_that_limits_nothing_or_cannot_match_gives_no_trigger(rules_of, front):
    [text] = rules_of({".cursor/rules/a.mdc": f"---\n{front}\n---\n- Mind the walrus.\n"}).values()
    assert "when:" not in text


def test_reference_matter_is_one_searchable_note(memory, write_in_shop):
    text = (
        "## Overview\nThis is the shop that sells walrus food.\n\n"
        "## Layout\n- `src/` - the sources\n- `make test` - Run the tests\n\n```\ndocs/\n```\n\n"
        "## TypeScript\n- JSX: `react-jsx`\n- Never use `any`.\n\n## Never commit the lock file\n"
    )
    result = memory.import_(write_in_shop({"AGENTS.md": text}))
    titles = [item.title for item in result.items]
    assert titles == [None, "TypeScript: Never use `any`", "Never commit the lock file"]
    note = memory.read(memory.search("walrus").hits[0].path).files[0].text
    assert all(part in note for part in ("the sources", "Run the tests", "docs/", "react-jsx"))
    assert "`any`" not in note


def test_imports_are_followed_inside_the_repository(memory, home, write_in_shop):
    (home / "private.md").write_text("- Keep this outside.\n")
    files = {
        "docs/rules.md": "- Keep commits small.\n\n@deeper.md\n",
        "docs/deeper.md": "- Write short subjects.\n\n@../CLAUDE.md\n",
        "docs/quoted.md": "- Keep this unread.\n",
        "CLAUDE.md": "@docs/rules.md\n@../private.md\n@gone.md\n\nAsk @ada about `@docs/quoted.md`.\n",
    }
    result = memory.import_(write_in_shop(files))
    titles = {item.title for item in result.items}
    assert titles == {"Keep commits small", "Write short subjects", "Ask @ada about `@docs/quoted.md`"}
    loop, outside, missing = (skipped.reason for skipped in result.skipped)
    assert "loop" in loop
    assert "leaves the repository" in outside
    assert "cannot be read" in missing
