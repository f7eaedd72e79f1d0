"""What the sample holds: one of each thing that this version stores."""

import json
import subprocess
from pathlib import Path

from vault_tools import Memory
from vault_tools.frontends.hooks import running

# It is never contacted.
_REMOTE = "git@example.com:team/shop.git"
_RULES = "# Rules\n\n- Run the linter before every commit.\n- Keep prices in integer cents.\n"


def create_repository(shop: Path) -> None:
    """Create a project's repository, with instructions for agents and a remote."""
    shop.mkdir()
    (shop / "package.json").write_text('{"packageManager": "pnpm@9"}\n', encoding="utf-8")
    (shop / "CLAUDE.md").write_text(_RULES, encoding="utf-8")
    _git(shop, "init", "--quiet", "--initial-branch=main")
    _git(shop, "remote", "add", "origin", _REMOTE)
    _publish(shop, "Start")


def write_guidance(memory: Memory) -> None:
    """Write an entry of each kind, and take some through review and retirement."""
    lesson = memory.capture(
        title="Install with pnpm",
        premise="The repository pins pnpm.",
        guidance="Run `pnpm install`.\n---\n## Why\nis part of the guidance.",
        why="npm broke CI.",
        check="file:package.json#pnpm@",
        tags=["js"],
        aliases=["安装依赖"],
        when=["run:npm install|i|ci", "error:ERR_PNPM_OUTDATED_LOCKFILE"],
        pinned=True,
    )
    memory.set(lesson.path, base=lesson.revision, why="npm wrote a second lock file.")
    memory.remember("Answer briefly.", key="output:style", global_=True)
    memory.remember("Builds call Git.", check="cmd:git --version", confidentiality="internal")
    memory.run_checks(approve="git --version")
    memory.remember("The freeze is on.", valid_from="2020-01-01", valid_until="2020-02-01")
    memory.remember("The safe opens with seven turns.", confidentiality="restricted")
    retired = memory.remember("Deploy by hand.")
    memory.retire(retired.path, base=retired.revision, reason="It is automatic now.")
    procedure = memory.propose(title="Release", premise="It is ready.", steps=["Test.", "Tag."])
    memory.review_accept(procedure.path)
    memory.review_reject(memory.propose(text="Indent with nine spaces.").path)
    memory.propose(text="Staging is wiped on Mondays.")


def write_evidence(memory: Memory, home: Path) -> None:
    """Write one of each thing that is not guidance."""
    memory.log_write(title="Use Postgres", what="Postgres 16.", why="It has JSONB.", instead_of="MySQL.")
    memory.handoff_write(content="The cart is half done.")
    memory.checkpoint(conversation="chat", idempotency_key="1", turns=[{"role": "user", "text": "Ship it."}])
    memory.learn(task="Build", result="Out of disk", outcome="fail", next_change="Prune images first")
    memory.scratch("Try the smaller image.")
    memory.observe({"tool": "rg", "exit_code": 0, "user_action": "accept"})
    (home / "notes").mkdir()
    (home / "notes" / "garden.md").write_text("# Garden\nWater the basil.\n", encoding="utf-8")
    memory.import_(str(home / "notes"))


def import_rules(memory: Memory, shop: Path) -> None:
    """Import the project's instructions, and accept one of the two rules."""
    memory.import_(str(shop / "CLAUDE.md"))
    (linter,) = [candidate for candidate in memory.inbox().candidates if "linter" in candidate.text]
    memory.review_accept(linter.path)


def use_triggers(memory: Memory, shop: Path) -> None:
    """Have one hold heeded, one overridden and one error told, and leave an `aim` candidate waiting."""
    for conversation, next_command in (("heeds", "pnpm install"), ("overrides", "npm install")):
        _run_hook("before-tool", shop, conversation, "npm install")
        _run_hook("before-tool", shop, conversation, next_command)
    _run_hook("after-tool", shop, "fails", "pnpm install", output="ERR_PNPM_OUTDATED_LOCKFILE")
    fact = memory.remember("Migrations are generated.")
    memory.propose(target=fact.path, when=["edit:migrations/**"], aliases=["add a column"])


def share_with_the_team(memory: Memory, shop: Path) -> None:
    """Trust the repository, and give it a lesson in force, a muted one and one that is not committed yet."""
    _share(memory, "Never force a push.", "run:git push --force")
    muted = _share(memory, "Format with Biome.", "run:prettier")
    _publish(shop, "Share two lessons")
    memory.team_trust()
    memory.team_mute(muted)
    _share(memory, "Leave the vendored code alone.", "edit:vendor/**")


def _share(memory: Memory, text: str, trigger: str) -> str:
    entry = memory.remember(text, when=[trigger])
    shared_path: str = memory.share(entry.path, base=entry.revision).path
    return shared_path


def _run_hook(event: str, shop: Path, conversation: str, command: str, output: str = "") -> None:
    payload = {
        "cwd": str(shop),
        "session_id": conversation,
        "tool_name": "Bash",
        "tool_input": {"command": command},
        "tool_response": {"stdout": output},
    }
    running.answer(event, json.dumps(payload).encode(), {}, [])


def _publish(shop: Path, subject: str) -> None:
    """Commit everything, and leave the references as a push would."""
    _git(shop, "add", "--all")
    _git(shop, "commit", "--quiet", "--message", subject)
    _git(shop, "update-ref", "refs/remotes/origin/main", "HEAD")
    _git(shop, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main")


def _git(folder: Path, *arguments: str) -> None:
    identity = ("-c", "user.name=Tester", "-c", "user.email=tester@example.com")
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True)
