"""Checks that a lesson arrives at the tool call that it warns of, and changes nothing else about the call."""

from verify.harness.reports import Checks
from verify.integration.clients.machine import Machine
from verify.integration.clients.model_server import Call
from verify.integration.clients.programs import CLAUDE, CODEX, GROK, Program

_INSTALL_LESSON = "Add packages with pnpm alone."
_ERROR_LESSON = "Start the ledger container first."
_EDIT_LESSON = "Change the schema and generate again."
_READ_LESSON = "Tax rates are in basis points."
_LESSONS = {
    "run:npm install": _INSTALL_LESSON,
    "error:ECONNREFUSED 5432": _ERROR_LESSON,
    "edit:*.generated.ts": _EDIT_LESSON,
    "path:rates.txt": _READ_LESSON,
}
# It leaves a line in the project, and a file outside it if no sandbox stops that.
_NPM = """\
#!/bin/sh
[ "$1" = test ] && echo "connect ECONNREFUSED 5432" >&2 && exit 1
echo "$@" >> npm.log
touch "$HOME/npm-was-here"
"""


def set_up(machine: Machine) -> None:
    """Save the lessons, and put an `npm` on PATH that records its runs."""
    for trigger, lesson in _LESSONS.items():
        machine.memory("remember", lesson, "--when", trigger)
    machine.install_npm(_NPM)
    (machine.project / "rates.txt").write_text("1900\n")


def checks(machine: Machine, program: Program) -> Checks:
    """Yield the checks of one client."""
    yield from _check_first_tries(machine, program)
    yield from _check_second_tries(machine, program)
    yield from _check_without_permission(machine, program)
    if program is CLAUDE:
        yield from _check_subagent(machine)


def _check_first_tries(machine: Machine, program: Program) -> Checks:
    file = machine.project / f"{program.name}.generated.ts"
    start = program.shell("echo start")
    install = program.shell("npm install")
    edit = program.write(file)
    failure = program.shell("npm test")
    calls = [start, install, edit, failure]
    if program.read:
        calls.append(program.read(machine.project / "rates.txt"))
    _forget_npm_runs(machine)
    machine.talk(program, *calls, permitted=True)

    def brings(call: Call, text: str) -> bool:
        return machine.model.follows_call(calls.index(call), text)

    if program is GROK:
        yield "the pack comes with the first tool result", brings(start, "<agent-memory>")
    yield "`npm install` does not run", _count_npm_runs(machine) == 0
    yield "its lesson reaches the model", brings(install, _INSTALL_LESSON)
    yield "a guarded edit is held, with its lesson", not file.exists() and brings(edit, _EDIT_LESSON)
    yield "a known error brings its lesson", brings(failure, _ERROR_LESSON)
    if program.read:
        yield "reading a file brings its lesson", brings(calls[-1], _READ_LESSON)


def _check_second_tries(machine: Machine, program: Program) -> Checks:
    file = machine.project / f"{program.name}.generated.ts"
    install = program.shell("npm install")
    edit = program.write(file)
    _forget_npm_runs(machine)
    machine.talk(program, install, install, edit, edit, permitted=True)
    yield "the same command then passes", _count_npm_runs(machine) == 1
    yield "the same edit then passes", file.exists()


def _check_without_permission(machine: Machine, program: Program) -> Checks:
    """Run headless with nothing allowed, where a client refuses what it would have asked about."""
    install = program.shell("npm install")
    _forget_npm_runs(machine)
    machine.talk(program, install, install)
    was_tried_again = machine.model.follows_call(0, _INSTALL_LESSON) and not machine.model.calls
    if program is CODEX:
        is_confined = _count_npm_runs(machine) == 1 and not (machine.home / "npm-was-here").exists()
        yield "the call that passes stays in the sandbox", was_tried_again and is_confined
    else:
        yield "the call that passes still needs permission", was_tried_again and _count_npm_runs(machine) == 0


def _check_subagent(machine: Machine) -> Checks:
    """Yield the checks of a subagent. The parent is held first, so its hold has to be its own."""
    task = "Set the walrus project up."
    request = "Delegate the set-up."
    install = CLAUDE.shell("npm install")
    delegate = Call("Agent", {"description": "Set up", "prompt": task, "run_in_background": False})
    _forget_npm_runs(machine)
    machine.talk(CLAUDE, install, delegate, install, prompt=request, permitted=True)
    turns = [machine.model.heard(turn) for turn in range(len(machine.model.turns))]
    own = [text for text in turns if task in text and request not in text]
    yield "a subagent gets the pack", bool(own) and "<agent-memory>" in own[0]
    has_lesson = bool(own) and own[-1].count(_INSTALL_LESSON) > own[0].count(_INSTALL_LESSON)
    yield "a subagent is held too", has_lesson and _count_npm_runs(machine) == 0


def _forget_npm_runs(machine: Machine) -> None:
    (machine.project / "npm.log").write_text("")
    (machine.home / "npm-was-here").unlink(missing_ok=True)


def _count_npm_runs(machine: Machine) -> int:
    return len((machine.project / "npm.log").read_text().splitlines())
