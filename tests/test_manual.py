"""Runs the examples of the README and docs/, each page in a HOME of its own."""

import json
import os
import re
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from vault_tools import Memory
from vault_tools.commands.table import SPELLINGS
from vault_tools.frontends.cli import arguments, parsers
from verify.__main__ import find_checks

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# These download, serve until stopped, or need an installation. Other tests run them; here they must parse.
ONLY_PARSED = ("memory model fetch", "memory mcp", "memory verify", "memory uninstall")
pages = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, languages):
    return re.findall(rf"(?ms)^```(?:{languages})\n(.*?)^```", page.read_text(encoding="utf-8"))


def commands(page):
    """A command starts at the margin, and goes on over the indented lines below it."""
    return re.findall(r"(?m)^(?:\$ )?((?:memory|python3) .*(?:\n .*)*)", "".join(blocks(page, "sh|console")))


@pytest.fixture
def stage(page, home, shop, git, lesson, model, monkeypatch):
    """What the examples take for granted."""
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("AGENT_MEMORY_MODEL", str(model))
    monkeypatch.setenv("AGENT_MEMORY_LLM", "none")
    if not page.name.startswith(("README", "python")):
        Memory(pwd=shop, slug="shop").capture(**lesson, check="file:package.json#pnpm@")
    turn = {"author": {"role": "user"}, "content": {"content_type": "text", "parts": ["Which test port?"]}}
    chat = {"id": "c", "current_node": "n", "mapping": {"n": {"parent": None, "message": turn}}}
    for folder in ("work", "Downloads"):
        (home / folder).mkdir()
    with zipfile.ZipFile(home / "Downloads" / "chatgpt.zip", "w") as archive:
        archive.writestr("conversations.json", json.dumps([chat]))
    (home / "passphrase.txt").write_text("several unrelated words\n")
    (shop / "CLAUDE.md").write_text("- Run the tests before every commit.\n")
    (shop / "events.jsonl").write_text('{"tool": "fd", "exit_code": 0}\n')
    git(home, "init", "-q", "--bare", "-b", "main", "memory.git")
    git(home, "config", "--global", f"url.{home}/.insteadOf", "git@example.com:me/")


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_the_commands_run(page, stage, shop, home):
    printed = ""
    for command in commands(page):
        words = shlex.split(command.replace("\\\n", ""), comments=True)
        if command.startswith(ONLY_PARSED):
            arguments.parse(*arguments.find_command(words[1:]))
        elif words[:2] == ["python3", "install"]:
            assert "Nothing was changed" in run(command, ROOT)
        elif words[:2] == ["python3", "verify"]:
            if words[2:] and not (ROOT / words[2]).exists():
                usage = run(f"python -m {find_checks()[words[2]]} --help", ROOT)
                assert all(word in usage for word in words if word.startswith("--")), command
        else:
            # ID stands for the one that was just printed, and only a terminal may leave out --base.
            ids = re.findall(r'(?:--batch |\bid |"candidate_id":")(\w{10})\b', printed)
            command = re.sub(r"\bID\b", ids[-1], command) if ids else command
            if words[1] in ("set", "share"):
                revision = Memory(pwd=shop, slug="shop").index().files[0].revision
                command = command.replace(words[1], f"{words[1]} --base {revision}", 1)
            printed = run(command, shop)
            if "# finds it" in command or "# 找到" in command:
                assert "premise holds" in printed


@pytest.mark.parametrize("page", [ROOT / "README.md", ROOT / "docs" / "README.zh.md"], ids=lambda p: p.name)
def test_the_readme_shows_what_is_printed(page, stage, shop):
    def before_tool(command):
        call = {
            "session_id": "one",
            "cwd": str(shop),
            "tool_name": "Bash",
            "tool_input": {"command": command},
        }
        return run("memory hook before-tool", shop, stdin=json.dumps(call))

    text = page.read_text(encoding="utf-8")
    capture = next(command for command in commands(page) if command.startswith("memory capture"))
    saved = run(capture, shop).splitlines()[0]
    assert f"{capture}\n{saved}\n" in text

    reason = json.loads(before_tool("npm install"))["hookSpecificOutput"]["permissionDecisionReason"]
    assert f"````text\n{reason}\n````" in text
    assert before_tool("pnpm install") == ""
    (counts,) = blocks(page, "text")
    assert counts in run("memory triggers --here", shop)


def run(command, folder, stdin=""):
    done = subprocess.run(
        ["sh", "-c", command], cwd=folder, input=stdin, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda p: p.name)
def test_the_python_runs(page, stage, shop, vault):
    exec("".join(blocks(page, "python")).replace('"/srv/shop"', repr(str(shop))), {})
    assert "Two lock files broke CI." in Memory(pwd=shop, slug="shop").read().files[0].text


def test_the_sample_entry_is_read_as_shown(memory, by_hand):
    by_hand("projects/shop/sample.md", blocks(ROOT / "docs" / "formats.md", "markdown")[0])
    (hit,) = memory.search("pnpm").hits
    assert (hit.kind, hit.title, hit.check) == ("lesson", "Install with pnpm", "holds")


@pages
def test_commands_in_running_text_exist_with_their_flags(page):
    for mention in re.findall(r"`memory ([a-z][^`]*)`", page.read_text(encoding="utf-8")):
        operation, rest = arguments.find_command(mention.split())
        if operation:
            flags = set(re.findall(r"(?<![\w-])--[a-z-]+", " ".join(rest)))
            assert flags <= parsers.parser_for(operation).flags, mention
        else:
            assert rest[0] in {"help", "completion", *(name.split()[0] for name in SPELLINGS)}, mention


@pages
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", file.read_text(encoding="utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
