"""What a person expects of the clients. Each check looks at what reached the model or the vault."""

import shlex

from verify.integration.clients import triggers
from verify.integration.clients.desk import Desk
from verify.integration.clients.programs import CLAUDE, CODEX, COPILOT, GROK, PROGRAMS, Program
from verify.integration.clients.triggers import Checks

# Each of these has to arrive exactly, through a shell.
_GUIDANCE = 'Run `make {}` with $HOME unset; don\'t "quote" it.'
_SKILL_LISTINGS = {
    "claude": "{}: ",
    "codex": "{}/SKILL.md",
    "grok": "{}/SKILL.md",
    "copilot": "<name>{}</name>",
}


def checks(desk: Desk) -> Checks:
    """Yield each check's name and outcome, from the installation to the uninstall."""
    yield from _set_up(desk)
    triggers.set_up(desk)
    for program in PROGRAMS:
        yield from _named(program, triggers.checks(desk, program))
    for program in PROGRAMS:
        yield from _named(program, _alone(desk, program))
    for program, writer in zip(PROGRAMS, (*PROGRAMS[1:], PROGRAMS[0]), strict=True):
        yield from _named(program, _together(desk, program, writer))
    yield from _update(desk)
    for program in PROGRAMS:
        yield from _named(program, _over_mcp(desk, program))
    desk.memory("uninstall", "--yes")
    for program in PROGRAMS:
        heard = desk.talk(program)
        yield (
            f"{program.name}: runs with nothing of ours after uninstall",
            bool(heard) and "memory-ops" not in heard,
        )


def _named(program: Program, checks: Checks) -> Checks:
    for name, holds in checks:
        yield f"{program.name}: {name}", holds


def _failing(desk: Desk) -> list[str]:
    return [check["name"] for check in desk.memory("verify")["checks"] if check["problem"]]


def _set_up(desk: Desk) -> Checks:
    desk.memory("install", "--yes")
    desk.memory("remember", "The staging host is called walrus.")
    desk.memory("remember", "Invoices hold money as integer cents.", "--title", "Amounts", "--global")
    yield "`memory verify` fails only on Codex's trust", _failing(desk) == ["Codex: trust"]
    desk.trust_codex_hooks(CODEX)
    yield "`memory verify` passes once Codex trusts the hooks", _failing(desk) == []
    yield "claude: its own memory is left on", "MEMORY.md" in desk.talk(CLAUDE)
    outside = desk.home / "outside"
    desk.talk(CODEX, CODEX.shell(f"touch {outside} inside"))
    yield "codex: its sandbox is in force", (desk.project / "inside").exists() and not outside.exists()


def _update(desk: Desk) -> Checks:
    to_do = desk.memory("install", "--yes", "--mcp", "--claude-memory", "off", "--observe")["to_do"]
    is_named = any(task.endswith("skips UserPromptSubmit, PostToolUse.") for task in to_do)
    yield "codex: an update names the hooks that need trust again", is_named
    yield "codex: the others are still trusted", "This is the project shop" in desk.talk(CODEX)
    desk.trust_codex_hooks(CODEX)
    yield "`memory verify` passes after the update", _failing(desk) == []
    yield "claude: its own memory can be turned off", "MEMORY.md" not in desk.talk(CLAUDE)


def _alone(desk: Desk, program: Program) -> Checks:
    scope = shlex.join(desk.scope)
    guidance = _GUIDANCE.format(program.name)
    lesson = f"--premise 'Working in {program.name}.' --why 'It broke.' {scope} --guidance"
    heard = desk.talk(program, prompt="round the prices on the invoice to the cent")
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
        skills = desk.home / (".claude/skills" if program is CLAUDE else ".agents/skills")
        heard = desk.talk(program, program.read(skills / "memory-ops" / "changing.md"))
        yield "a skill's reference file is read with no prompt", "Settle the inbox" in heard
    # Copilot CLI takes no rules of ours, so there the person has to say yes.
    permitted = program is COPILOT
    how = "once permitted" if permitted else "with no prompt"
    calls = f"search invoices {scope}", f"propose {lesson} {shlex.quote(guidance)}", "inbox"
    heard = desk.talk(program, *calls, permitted=permitted)
    yield f"`search` runs {how}", desk.model.follows_call(0, "integer cents")
    waiting = [c["path"] for c in desk.memory("inbox")["candidates"] if guidance in c["text"]]
    yield f"`propose` runs {how}, and stores the text exactly", len(waiting) == 1
    yield "a command with no arguments runs too", "```\n---" in heard and heard.count("inbox/") > 1
    before = desk.memory("status")["commit"]
    for name, command in (
        ("capture", f"capture {lesson} Unasked."),
        ("review accept", f"review accept {waiting and waiting[0]}"),
    ):
        desk.talk(program, command)
        yield f"`{name}` needs a yes", not desk.model.calls and desk.memory("status")["commit"] == before
    desk.memory("review", "accept", *waiting)


def _together(desk: Desk, program: Program, writer: Program) -> Checks:
    scope = shlex.join(desk.scope)
    note = f"Left by {writer.name}.\nNext: wire the `retry` queue."
    desk.talk(writer, f"handoff write --content {shlex.quote(note)} {scope}", permitted=writer is COPILOT)
    # Grok gets the pack with its first tool result.
    calls = [program.shell("echo start")] if program is GROK else []
    heard = desk.talk(program, *calls)
    for other in PROGRAMS:
        if other is not program:
            yield (
                f"a lesson from {other.name} reaches the model, in one pack",
                heard.count(_GUIDANCE.format(other.name)) >= 1 and heard.count("<agent-memory>") == 1,
            )
    yield "a waiting handoff is counted and not shown", "1 handoff" in heard and "Left by" not in heard
    heard = desk.talk(program, f"handoff read {scope}", permitted=program is COPILOT)
    yield f"a handoff from {writer.name} is read", note in heard
    if program is GROK:
        heard = desk.talk(program, "context --here", program.shell("echo next"))
        yield "asking for the pack does not bring it twice", heard.count("<agent-memory>") == 1


def _over_mcp(desk: Desk, program: Program) -> Checks:
    fact = f"The {program.name} client speaks MCP."
    calls = [program.tool("search", {"query": "invoices"}), program.tool("propose", {"text": fact})]
    if program in (CODEX, GROK):
        # They do not wait for a server before their first turn, and a real model is not this quick.
        calls.insert(0, program.shell("sleep 15"))
    desk.talk(program, *calls, permitted=program is COPILOT)
    yield "connects over MCP, and `search` answers", desk.model.follows_call(len(calls) - 2, "integer cents")
    waiting = desk.memory("inbox")["candidates"]
    yield "`propose` runs over MCP", any(fact in candidate["text"] for candidate in waiting)
