"""Checks the clients from the install to the uninstall, by what reaches the model or the vault."""

import shlex

from verify.harness.reports import Checks
from verify.integration.clients import triggers
from verify.integration.clients.machine import Machine
from verify.integration.clients.programs import CLAUDE, CODEX, COPILOT, GROK, PROGRAMS, Program

# Each of these has to arrive exactly, through a shell.
_GUIDANCE = 'Run `make {}` with $HOME unset; don\'t "quote" it.'
_SKILL_LISTINGS = {
    "claude": "{}: ",
    "codex": "{}/SKILL.md",
    "grok": "{}/SKILL.md",
    "copilot": "<name>{}</name>",
}


def checks(machine: Machine) -> Checks:
    """Yield each check's name and outcome, from the installation to the uninstall."""
    yield from _check_install(machine)
    triggers.set_up(machine)
    for program in PROGRAMS:
        yield from _name_after(program, triggers.checks(machine, program))
    for program in PROGRAMS:
        yield from _name_after(program, _check_context(machine, program))
        yield from _name_after(program, _check_commands(machine, program))
    for program, writer in zip(PROGRAMS, (*PROGRAMS[1:], PROGRAMS[0]), strict=True):
        yield from _name_after(program, _check_together(machine, program, writer))
    yield from _check_update(machine)
    for program in PROGRAMS:
        yield from _name_after(program, _check_mcp(machine, program))
    machine.memory("uninstall", "--yes")
    for program in PROGRAMS:
        heard = machine.talk(program)
        is_clean = bool(heard) and "memory-ops" not in heard
        yield f"{program.name}: runs with nothing of ours after uninstall", is_clean


def _name_after(program: Program, checks: Checks) -> Checks:
    for name, holds in checks:
        yield f"{program.name}: {name}", holds


def _list_failing(machine: Machine) -> list[str]:
    return [check["name"] for check in machine.memory("verify")["checks"] if check["problem"]]


def _check_install(machine: Machine) -> Checks:
    machine.memory("install", "--yes")
    machine.memory("remember", "The staging host is called walrus.")
    machine.memory("remember", "Invoices hold money as integer cents.", "--title", "Amounts", "--global")
    yield "`memory verify` fails only on Codex's trust", _list_failing(machine) == ["Codex: trust"]
    machine.trust_codex_hooks()
    yield "`memory verify` passes once Codex trusts the hooks", _list_failing(machine) == []
    yield "claude: its own memory is left on", "MEMORY.md" in machine.talk(CLAUDE)
    outside = machine.home / "outside"
    machine.talk(CODEX, CODEX.shell(f"touch {outside} inside"))
    yield "codex: its sandbox is in force", (machine.project / "inside").exists() and not outside.exists()


def _check_update(machine: Machine) -> Checks:
    to_do = machine.memory("install", "--yes", "--mcp", "--claude-memory", "off", "--observe")["to_do"]
    is_named = any(task.endswith("skips UserPromptSubmit, PostToolUse.") for task in to_do)
    yield "codex: an update names the hooks that need trust again", is_named
    yield "codex: the others are still trusted", "This is the project shop" in machine.talk(CODEX)
    machine.trust_codex_hooks()
    yield "`memory verify` passes after the update", _list_failing(machine) == []
    yield "claude: its own memory can be turned off", "MEMORY.md" not in machine.talk(CLAUDE)


def _check_context(machine: Machine, program: Program) -> Checks:
    heard = machine.talk(program, prompt="round the prices on the invoice to the cent")
    listing = _SKILL_LISTINGS[program.name]
    yield "the skills are listed", all(listing.format(skill) in heard for skill in ("memory-ops", "handoff"))
    yield "the instructions arrive once", heard.count("## Long-term memory") == 1
    if program is GROK:
        yield "each skill is listed once", heard.count("memory-ops/SKILL.md") == 1
    elif program is COPILOT:
        # It runs the hooks of the start and of the first prompt side by side, so both may give the entry.
        yield "a relevant entry arrives", heard.count("integer cents") in (1, 2)
    else:
        yield "the prompt hook gives a relevant entry", heard.count("integer cents") == 1
    if program.read:
        skills = machine.home / (".claude/skills" if program is CLAUDE else ".agents/skills")
        heard = machine.talk(program, program.read(skills / "memory-ops" / "changing.md"))
        yield "a skill's reference file is read with no prompt", "Settle the inbox" in heard


def _check_commands(machine: Machine, program: Program) -> Checks:
    scope = shlex.join(machine.scope)
    guidance = _GUIDANCE.format(program.name)
    lesson = f"--premise 'Working in {program.name}.' --why 'It broke.' {scope} --guidance"
    # Copilot CLI takes no rules of ours, so there the person has to say yes.
    permitted = program is COPILOT
    how = "once permitted" if permitted else "with no prompt"
    calls = f"search invoices {scope}", f"propose {lesson} {shlex.quote(guidance)}", "inbox"
    heard = machine.talk(program, *calls, permitted=permitted)
    yield f"`search` runs {how}", machine.model.follows_call(0, "integer cents")
    candidates = machine.memory("inbox")["candidates"]
    waiting = [candidate["path"] for candidate in candidates if guidance in candidate["text"]]
    yield f"`propose` runs {how}, and stores the text exactly", len(waiting) == 1
    yield "a command with no arguments runs too", "```\n---" in heard and heard.count("inbox/") > 1
    before = machine.memory("status")["commit"]
    guarded = {
        "capture": f"capture {lesson} Unasked.",
        "review accept": shlex.join(["review", "accept", *waiting]),
    }
    for name, command in guarded.items():
        machine.talk(program, command)
        was_tried = not machine.model.calls
        yield f"`{name}` needs a yes", was_tried and machine.memory("status")["commit"] == before
    machine.memory("review", "accept", *waiting)


def _check_together(machine: Machine, program: Program, writer: Program) -> Checks:
    """Yield the checks of what reaches a client from the others. `writer` leaves it a handoff."""
    scope = shlex.join(machine.scope)
    note = f"Left by {writer.name}.\nNext: wire the `retry` queue."
    machine.talk(writer, f"handoff write --content {shlex.quote(note)} {scope}", permitted=writer is COPILOT)
    # Grok gets the pack with its first tool result.
    calls = [program.shell("echo start")] if program is GROK else []
    heard = machine.talk(program, *calls)
    for other in PROGRAMS:
        if other is not program:
            has_arrived = _GUIDANCE.format(other.name) in heard and heard.count("<agent-memory>") == 1
            yield f"a lesson from {other.name} reaches the model, in one pack", has_arrived
    yield "a waiting handoff is counted and not shown", "1 handoff" in heard and "Left by" not in heard
    heard = machine.talk(program, f"handoff read {scope}", permitted=program is COPILOT)
    yield f"a handoff from {writer.name} is read", note in heard
    if program is GROK:
        heard = machine.talk(program, "context --here", program.shell("echo next"))
        yield "asking for the pack does not bring it twice", heard.count("<agent-memory>") == 1


def _check_mcp(machine: Machine, program: Program) -> Checks:
    fact = f"The {program.name} client speaks MCP."
    calls = [program.tool("search", {"query": "invoices"}), program.tool("propose", {"text": fact})]
    if program in (CODEX, GROK):
        # They do not wait for a server before their first turn, and a real model is not this quick.
        calls.insert(0, program.shell("sleep 15"))
    machine.talk(program, *calls, permitted=program is COPILOT)
    yield (
        "connects over MCP, and `search` answers",
        machine.model.follows_call(len(calls) - 2, "integer cents"),
    )
    waiting = machine.memory("inbox")["candidates"]
    yield "`propose` runs over MCP", any(fact in candidate["text"] for candidate in waiting)
