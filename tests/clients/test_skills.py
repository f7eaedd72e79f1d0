import re
import shlex
import subprocess
from pathlib import Path

import frontmatter
import pytest

from vault_tools.clients import permission_rules
from vault_tools.commands.table import SPELLINGS
from vault_tools.frontends.cli.arguments import find_command

SKILLS = sorted((Path(__file__).parents[2] / "skills").glob("*/SKILL.md"))
RULES = permission_rules.from_table(SPELLINGS)


def decision(command):
    """The strictest rule that matches, as in all three clients."""
    matching = (
        name
        for name in ("ask", "allow")
        for words in getattr(RULES, name)
        if f"{command} ".startswith(f"{words} ")
    )
    return next(matching, None)


def test_reads_and_additions_are_allowed_and_the_rest_is_asked_for():
    for spelling, row in SPELLINGS.items():
        if "cli" in row.frontends:
            assert decision(spelling) == ("ask" if row.level == "P" else "allow"), spelling
    # Grok matches by characters, not by words.
    assert not [words for words in RULES.allow if words.startswith(tuple(RULES.ask))]


@pytest.mark.parametrize("file", SKILLS, ids=lambda file: file.parent.name)
def test_a_skill_has_the_standard_format(file):
    skill = frontmatter.load(file)
    assert skill.metadata.keys() == {"name", "description"}
    assert skill["name"] == file.parent.name
    assert len(skill["description"]) <= 1024


@pytest.mark.parametrize("file", SKILLS, ids=lambda file: file.parent.name)
def test_every_command_that_a_skill_shows_runs(file, cli, shop, memory):
    blocks = "".join(re.findall(r"(?s)```sh\n(.*?)```", file.read_text()))
    commands = re.split(r"(?m)^memory ", blocks.replace("/abs/shop", shlex.quote(str(shop))))[1:]
    assert commands
    for number, command in enumerate(commands):
        if "CANDIDATE" in command:
            memory.propose(text=f"Shelf {number} holds the spare keys.")
            current = memory.inbox().candidates[0]
        elif "REVISION" in command or "ENTRY" in command:
            current = (memory.handoff_list().files or [f for f in memory.index().files if "pnpm" in f.path])[
                0
            ]
        command = re.sub("CANDIDATE|ENTRY|REVISION", lambda m: getattr(current, FIELDS[m[0]]), command)  # noqa: B023
        words = subprocess.check_output(["sh", "-c", f"printf '%s\\0' {command}"], text=True).split("\0")[:-1]
        assert words == shlex.split(command), "the shell changed the text, or ran more than one command"
        assert decision(find_command(words)[0].name)
        ran = cli(*words, scoped=False)
        assert ran.code == 0, ran.err


FIELDS = {"CANDIDATE": "path", "ENTRY": "path", "REVISION": "revision"}
