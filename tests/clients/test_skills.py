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
PAGES = [page for skill in SKILLS for page in sorted(skill.parent.glob("*.md"))]
RULES = permission_rules.from_table(SPELLINGS)


def decision(command):
    """The strictest rule that matches, as in Claude Code, Codex and Grok."""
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
def test_a_skill_links_to_each_of_its_reference_files_and_to_no_other(file):
    linked = set(re.findall(r"\]\(([^)]+)\)", file.read_text()))
    assert linked == {page.name for page in file.parent.iterdir()} - {"SKILL.md"}


@pytest.mark.parametrize("file", PAGES, ids=lambda file: f"{file.parent.name}/{file.name}")
def test_every_command_that_a_skill_shows_runs(file, cli, shop, memory):
    blocks = "".join(re.findall(r"(?s)```sh\n(.*?)```", file.read_text()))
    commands = re.split(r"(?m)^memory ", blocks.replace("/abs/shop", shlex.quote(str(shop))))[1:]
    assert commands
    for number, template in enumerate(commands):
        command = fill_in(template, memory, number)
        words = subprocess.check_output(["sh", "-c", f"printf '%s\\0' {command}"], text=True).split("\0")[:-1]
        assert words == shlex.split(command), "the shell changed the text, or ran more than one command"
        assert decision(find_command(words)[0].name)
        ran = cli(*words, scoped=False)
        assert ran.code == 0, ran.err


def fill_in(command, memory, number):
    """Put a real file and its revision in the place of the words in capitals."""
    if "CANDIDATE" in command:
        file = memory.propose(text=f"Shelf {number} holds the spare keys.")
    elif "ENTRY" in command:
        file = memory.capture(
            premise=f"Package {number} is built.", guidance=f"Use tool{number}.", why="Speed."
        )
    elif "REVISION" in command:
        (file,) = memory.handoff_list().files
    else:
        return command
    return re.sub("CANDIDATE|ENTRY", file.path, command).replace("REVISION", file.revision)
