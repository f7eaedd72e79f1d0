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
    assert list(rule_splitting.split_rules(body, instruction_files.NAMES)) == [
        (["Testing"], "", "Run pytest before each commit.\n- Use `-x` locally."),
        (["Testing"], "", "Mock nothing but the clock."),
        (["Testing", "Releases"], "", "Release in this order:\n\n1. Tag the commit.\n2. Push the tag."),
        (["Git"], "Never do the following:", "force-push to the main branch"),
        (["Git"], "Never do the following:", "rewrite a published tag"),
        (["Git"], "", "Build with make.\n\n```sh\n# not a heading\n- not a rule\n```"),
    ]


def test_rules_wait_until_their_batch_is_accepted(memory, vault, git, source):
    other = memory.propose(text="An agent's own idea.")
    file = source({"CLAUDE.md": INSTRUCTIONS})
    result = memory.import_(file)
    assert result.added == 6
    assert result.items[3].title == "Never do the following: force-push to the main branch"
    assert not memory.search("clock").hits
    memory.review_reject(result.items[0].path)
    memory.review_accept(batch=result.batch)
    assert git(vault, "log", "-1", "--format=%s") == "accept: 5 candidates"
    assert "Context: Testing" in memory.search("clock").hits[0].text
    assert [candidate.path for candidate in memory.inbox().candidates] == [other.path]

    memory.retire(
        result.items[1].target, base=memory.read(result.items[1].target).files[0].revision, reason="x"
    )
    again = memory.import_(source({"CLAUDE.md": INSTRUCTIONS + "\nWrite short subjects.\n"}))
    assert ([item.title for item in again.items], again.unchanged) == (["Write short subjects"], 4)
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
    assert sorted("(applies to src/ui/)" in c.text for c in memory.inbox().candidates) == [False, True]
