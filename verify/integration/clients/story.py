"""What a person expects of the clients. Each check looks at what reached the model or the vault."""

import shlex
from collections.abc import Iterator

from verify.integration.clients.desk import Desk
from verify.integration.clients.programs import PROGRAMS, Program

Checks = Iterator[tuple[str, bool]]

_CLAUDE, _CODEX, _GROK = PROGRAMS
# Each of these has to arrive exactly, through a shell.
_GUIDANCE = 'Run `make {}` with $HOME unset; don\'t "quote" it.'


def checks(desk: Desk) -> Checks:
    yield from _set_up(desk)
    for program in PROGRAMS:
        yield from ((f"{program.name}: {name}", holds) for name, holds in _alone(desk, program))
    for program, writer in zip(PROGRAMS, (*PROGRAMS[1:], PROGRAMS[0]), strict=True):
        yield from ((f"{program.name}: {name}", holds) for name, holds in _together(desk, program, writer))
    desk.memory("install", "--yes", "--mcp", "--claude-memory", "off", "--observe")
    for program in PROGRAMS:
        yield from ((f"{program.name}: {name}", holds) for name, holds in _over_mcp(desk, program))
    yield "claude: its own memory can be turned off", "MEMORY.md" not in desk.talk(_CLAUDE)
    yield (
        "codex: the hooks are still trusted after an update",
        "This is the project shop" in desk.talk(_CODEX),
    )
    desk.memory("uninstall", "--yes")
    for program in PROGRAMS:
        heard = desk.talk(program)
        yield (
            f"{program.name}: runs with nothing of ours after uninstall",
            bool(heard) and "memory-ops" not in heard,
        )


def _set_up(desk: Desk) -> Checks:
    def failing() -> list[str]:
        return [check["name"] for check in desk.memory("verify")["checks"] if check["problem"]]

    desk.memory("install", "--yes")
    desk.memory("remember", "The staging host is called walrus.")
    desk.memory("remember", "Invoices hold money as integer cents.", "--title", "Amounts", "--global")
    yield "`memory verify` fails only on Codex's trust", failing() == ["Codex: trust"]
    desk.trust_codex_hooks(_CODEX)
    yield "`memory verify` passes once Codex trusts the hooks", failing() == []
    yield "claude: its own memory is left on", "MEMORY.md" in desk.talk(_CLAUDE)
    outside = desk.home / "outside"
    desk.talk(_CODEX, _CODEX.shell(f"touch {outside} inside"))
    yield "codex: its sandbox is in force", (desk.project / "inside").exists() and not outside.exists()


def _alone(desk: Desk, program: Program) -> Checks:
    scope, guidance = shlex.join(desk.scope), _GUIDANCE.format(program.name)
    lesson = f"--premise 'Working in {program.name}.' --why 'It broke.' {scope} --guidance"
    heard = desk.talk(program, prompt="round the prices on the invoice to the cent")
    yield "the skills are listed", all(f"{skill}{end}" in heard for skill, end in _listings(program))
    yield "the instructions arrive once", heard.count("## Long-term memory") == 1
    if program is _GROK:
        yield "each skill is listed once", heard.count("memory-ops/SKILL.md") == 1
    else:
        yield "the prompt hook gives a relevant entry", heard.count("integer cents") == 1
    heard = desk.talk(
        program, f"search invoices {scope}", f"propose {lesson} {shlex.quote(guidance)}", "inbox"
    )
    yield "`search` runs with no prompt", "integer cents" in heard
    waiting = [c["path"] for c in desk.memory("inbox")["candidates"] if guidance in c["text"]]
    yield "`propose` runs with no prompt, and stores the text exactly", len(waiting) == 1
    yield "a command with no arguments runs too", "```\n---" in heard and heard.count("inbox/") > 1
    before = desk.memory("status")["commit"]
    for name, command in (
        ("capture", f"capture {lesson} Unasked."),
        ("review accept", f"review accept {waiting and waiting[0]}"),
    ):
        desk.talk(program, command)
        yield f"`{name}` does not", not desk.model.calls and desk.memory("status")["commit"] == before
    desk.memory("review", "accept", *waiting)


def _listings(program: Program) -> list[tuple[str, str]]:
    end = ": " if program is _CLAUDE else "/SKILL.md"
    return [("memory-ops", end), ("handoff", end)]


def _together(desk: Desk, program: Program, writer: Program) -> Checks:
    scope, note = shlex.join(desk.scope), f"Left by {writer.name}.\nNext: wire the `retry` queue."
    desk.talk(writer, f"handoff write --content {shlex.quote(note)} {scope}")
    # Grok discards what hooks print, and its instructions say to run this instead.
    heard = desk.talk(program, *["context --here"] * (program is _GROK))
    for other in PROGRAMS:
        if other is not program:
            yield (
                f"a lesson from {other.name} reaches the model, in one pack",
                heard.count(_GUIDANCE.format(other.name)) >= 1 and heard.count("<agent-memory>") == 1,
            )
    if program is not _GROK:
        yield "a waiting handoff is counted and not shown", "1 handoff" in heard and "Left by" not in heard
    yield f"a handoff from {writer.name} is read", note in desk.talk(program, f"handoff read {scope}")


def _over_mcp(desk: Desk, program: Program) -> Checks:
    fact = f"The {program.name} client speaks MCP."
    # Codex and Grok do not wait for a server before their first turn, and a real model is not this quick.
    pause = [program.shell("sleep 15")] * (program is not _CLAUDE)
    calls = *pause, program.tool("search", {"query": "invoices"}), program.tool("propose", {"text": fact})
    yield "connects over MCP, and `search` answers", "integer cents" in desk.talk(program, *calls)
    waiting = desk.memory("inbox")["candidates"]
    yield "`propose` runs over MCP with no prompt", any(fact in candidate["text"] for candidate in waiting)
