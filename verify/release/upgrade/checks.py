"""What must hold after the update."""

import json
from collections.abc import Callable
from typing import Any

from vault_tools.clients import hook_entries, instructions
from verify.release.upgrade import first_use
from verify.release.upgrade.first_use import GUIDANCE, LESSON
from verify.release.upgrade.machine import Machine


def _has_text(items: list[dict[str, Any]], text: str) -> bool:
    return any(text in item["text"] for item in items)


def _has_each_hook_once(machine: Machine) -> bool:
    wanted_hooks = {
        "claude": hook_entries.claude_hooks(observe=True),
        "codex": hook_entries.codex_hooks(observe=True),
        "gemini": hook_entries.gemini_hooks(observe=True),
    }
    for client, hooks in wanted_hooks.items():
        wanted = [("PostToolUse", first_use.OWN_HOOK)]
        wanted += [(hook.event, f"{hook.arguments} || true") for hook in hooks]
        found = []
        for event, commands in machine.hook_commands(client).items():
            found += [(event, command.rpartition(" hook ")[-1]) for command in commands]
        if sorted(found) != sorted(wanted):
            return False
    # Grok and Cursor run Claude Code's hooks, so any of their own would run twice.
    return not [*machine.home.glob(".grok/hooks/*"), *machine.home.glob(".cursor/hooks.json")]


def _has_the_instructions_once(machine: Machine) -> bool:
    text = (machine.home / ".claude" / "CLAUDE.md").read_text(encoding="utf-8")
    is_only_the_persons = instructions.without_block(text).strip() == first_use.OWN_INSTRUCTIONS.strip()
    return is_only_the_persons and text.count(instructions.BEGIN) == 1


def _has_one_runtime(machine: Machine) -> bool:
    return len(list(machine.home.glob(".agents/agent-memory/runtime-*"))) == 1


def _passes_its_own_checks(machine: Machine) -> bool:
    # It exits with 1, since only a person can tell Codex to trust the hooks.
    checks = json.loads(machine.run("sh", "-c", "memory verify --json || true"))["checks"]
    failed = [check["name"] for check in checks if check["problem"]]
    return failed == ["Codex: trust"] and not machine.memory("doctor")["problems"]


def _finds_the_lesson(machine: Machine) -> bool:
    hits = machine.memory("search", "安装依赖")["hits"]
    return [(hit["path"], hit["check"]) for hit in hits] == [(LESSON, "holds")]


def _reads_an_old_version(machine: Machine) -> bool:
    return _has_text(machine.memory("read", LESSON, "--at", "1")["files"], "npm broke CI.")


def _opens_the_sealed_entry(machine: Machine) -> bool:
    is_withheld = not machine.memory("search", "safe", "turns")["hits"]
    return is_withheld and _has_text(machine.memory("restricted", "search", "safe")["hits"], "seven turns")


def _accepts_the_candidate(machine: Machine) -> bool:
    candidates = machine.memory("inbox")["candidates"]
    paths = [candidate["path"] for candidate in candidates if "Mondays" in candidate["text"]]
    machine.memory("review", "accept", *paths)
    return _has_text(machine.memory("search", "staging")["hits"], "Mondays")


def _remembers_the_rejection(machine: Machine) -> bool:
    status: str = machine.memory("propose", "--text", first_use.REJECTED_TEXT)["status"]
    return status == "duplicate"


def _finds_the_decision(machine: Machine) -> bool:
    return _has_text(machine.memory("log", "search", "postgres")["hits"], "JSONB")


def _reads_the_handoff(machine: Machine) -> bool:
    return _has_text(machine.memory("handoff", "read")["files"], "half done")


def _knows_the_import(machine: Machine) -> bool:
    result = machine.memory("import", str(machine.home / "notes"))
    return (result["added"], result["updated"], result["unchanged"]) == (0, 0, 1)


def _keeps_the_workspace_apart(machine: Machine) -> bool:
    at_work = machine.memory("search", "invoices", project=machine.billing)["hits"]
    return _has_text(at_work, "fifth") and not machine.memory("search", "invoices", "--all")["hits"]


def _runs_the_approved_check(machine: Machine) -> bool:
    states = {check["test"]: check["check"] for check in machine.memory("run-checks")["checks"]}
    return states == {"cmd:git --version": "holds", "file:package.json#pnpm@": "holds"}


def _reads_the_scratch_note(machine: Machine) -> bool:
    return _has_text(machine.memory("scratch")["notes"], "smaller image")


def _gives_the_pack(machine: Machine) -> bool:
    pack = machine.send_event("SessionStart", "after", source="startup")
    return GUIDANCE in pack and "Answer briefly." in pack


def _goes_on_observing(machine: Machine) -> bool:
    before = machine.observations()
    machine.send_event("UserPromptSubmit", "after", prompt="From now on, always write the tests first.")
    after = machine.observations()
    return "British" in before and "British" in after and len(after) > len(before)


def _holds_a_command_once_aimed(machine: Machine) -> bool:
    machine.memory("propose", "--target", LESSON, "--when", "run:npm install")
    machine.memory("review", "accept", "--batch", "aim")
    answer = machine.send_event(
        "PreToolUse", "after", tool_name="Bash", tool_input={"command": "npm install"}
    )
    return '"deny"' in answer and GUIDANCE in answer


def _syncs_to_the_same_remote(machine: Machine) -> bool:
    machine.memory("remember", "Releases go out on Tuesdays.")
    machine.memory("sync")
    machine.run("git", "-C", machine.vault, "fsck", "--strict")
    heads = {
        machine.run("git", "-C", folder, "rev-parse", "main") for folder in (machine.vault, machine.remote)
    }
    return len(heads) == 1


def _uninstalls_both_versions(machine: Machine) -> bool:
    machine.run("memory", "uninstall", "--yes")
    only_the_persons = {"PostToolUse": [first_use.OWN_HOOK]}
    clients = ("claude", "codex", "gemini")
    are_hooks_gone = all(machine.hook_commands(client) == only_the_persons for client in clients)
    left = [*machine.home.glob(".*/skills/*"), *machine.home.glob(".agents/agent-memory/*")]
    return are_hooks_gone and not left and (machine.vault / LESSON).is_file()


# They run in this order, and the later ones write.
CHECKS: dict[str, Callable[[Machine], bool]] = {
    "each hook is there once, beside the person's own": _has_each_hook_once,
    "the instructions are there once, beside the person's own": _has_the_instructions_once,
    "the old runtime is gone": _has_one_runtime,
    "`memory verify` and `memory doctor` find no fault": _passes_its_own_checks,
    "the lesson is found by its alias, and its premise holds": _finds_the_lesson,
    "its old version is read": _reads_an_old_version,
    "the sealed entry opens, and only on request": _opens_the_sealed_entry,
    "the decision is found": _finds_the_decision,
    "the handoff is read": _reads_the_handoff,
    "the scratch note is read": _reads_the_scratch_note,
    "the workspace is kept apart": _keeps_the_workspace_apart,
    "the approved check still runs": _runs_the_approved_check,
    "the session's hook finds the project and gives its guidance": _gives_the_pack,
    "the observations are kept, and more are added": _goes_on_observing,
    "the candidate is accepted": _accepts_the_candidate,
    "the rejected text is not proposed again": _remembers_the_rejection,
    "the import is recognised": _knows_the_import,
    "the old lesson is aimed, and holds a command": _holds_a_command_once_aimed,
    "sync reaches the same remote": _syncs_to_the_same_remote,
    "uninstall leaves the person's settings and the vault": _uninstalls_both_versions,
}
