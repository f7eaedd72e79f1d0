"""The writes that are interrupted, and the machine on which each of them starts."""

import json
import shlex
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from vault_tools.vault.git import purging
from vault_tools.vault.secrets import sealing
from verify.reliability.machines import Answer, Machine

# Made-up words, which `verify.reliability.soak.model.words_in` finds wherever they end up.
KEPT = "zqbbbbbbbbbk"
FRESH = "zqccccccccck"
ERASED = "zqdddddddddk"
SEALED = "zqeeeeeeeeek"

EDITOR = "sed -i.old s/pnpm/yarn/"

_KEY = bytes(range(32))
_LESSON = "projects/shop/install.md"
_TURNS = json.dumps([{"role": "user", "text": "The tests hang when the old server holds the port."}])
_ANSWER = {"candidates": [{"kind": "fact", "text": f"Stop {FRESH} first.", "quote": "server holds the port"}]}
_RUN = {"task": "Ship", "result": "It broke", "outcome": "fail", "next_change": "Run the tests first."}


class Case(NamedTuple):
    """A command to interrupt."""

    # It may hold `$erasure`, and the names that `set_up` returns.
    line: str
    prepare: Callable[[Machine], None] = lambda machine: None
    # Whether it is several writes, so that a crash may leave some of them done.
    has_steps: bool = False


def set_up(machine: Machine) -> dict[str, str]:
    """Give the machine a vault in use, and return the values that a case's line may name."""
    top = machine.home.parent
    machine.git("init", "-q", "--bare", "--template=", "-b", "main", "remote.git", folder=top)
    sealed = _write_entries(machine)
    _diverge_from_a_clone(machine)
    never = _run(machine, "propose --text=Never.")
    rejected = _run(machine, f"review reject {never['path']}")
    waiting = _run(machine, "propose --text='Lint before each push.'")
    _leave_unfinished_work(machine)
    _write_files_to_import(top)
    base = machine.git("hash-object", _LESSON).decode().strip()
    return {
        "top": str(top),
        "lesson": f"{_LESSON} --base={base}",
        "sealed": f"{sealed['path']} --base={sealed['revision']}",
        "waiting": waiting["path"],
        "decision": rejected["commit"],
    }


def _write_entries(machine: Machine) -> Answer:
    """Write one of each kind of entry, and return the answer for the sealed one."""
    _run(machine, "capture --title=Install --premise='We pin pnpm.' --guidance='Use pnpm.' --why=Locks.")
    _run(machine, f"remember 'Backups go to {KEPT}.' --title=Backups")
    _run(machine, f"remember 'The {ERASED} contract ends in May.' --title=Contract")
    _run(machine, "remember 'Tea is at four.' --title=Tea")
    sealed = _run(machine, f"remember 'The safe is behind {SEALED}.' --confidentiality=restricted")
    _run(machine, "log write --title=Postgres --what=Postgres --why=Joins --instead-of=MongoDB")
    _run(machine, "handoff write --content='Half of the tests pass.'")
    _run(machine, f"checkpoint --conversation=chat --idempotency-key=1 --turns='{_TURNS}'")
    _run(machine, f"scratch 'Call {ERASED} back'")
    for task in ("Build", "Deploy"):
        _run(machine, _task("loop.reflect", _RUN | {"task": task}))
    return sealed


def _diverge_from_a_clone(machine: Machine) -> None:
    """Sync with another machine, and then let each change the same file. Only the other one pushes."""
    top = machine.home.parent
    other = _other(machine)
    _run(machine, f"restricted key export {top / 'own.key'}")
    for clone in (machine, other):
        _run(clone, f"sync --remote={top / 'remote.git'}")
    _run(other, f"restricted key import {top / 'own.key'}")
    for clone, hour in ((other, "five"), (machine, "six")):
        _write(clone.vault / "projects/shop/tea.md", f"# Tea\n\nTea is at {hour}.\n")
        _run(clone, "commit")
    _run(other, "remember 'The printer is upstairs.'")
    _run(other, "sync")
    for folder in (machine.vault, other.vault, top / "remote.git"):
        machine.git("gc", "-q", folder=folder)


def _leave_unfinished_work(machine: Machine) -> None:
    _write(machine.vault / "global/staged.md", "Staged work.\n")
    machine.git("add", "global/staged.md")
    for path in ("global/staged.md", _LESSON):
        _write(machine.vault / path, f"{(machine.vault / path).read_text()}\nTyped by hand.\n")


def _write_files_to_import(top: Path) -> None:
    for number in range(20):
        _write(top / f"notes/{number}.md", f"# Note {number}\n\nOn {FRESH}, part {number}.\n")
    _write(top / "CLAUDE.md", f"- Always run {FRESH}.\n- Never push on Fridays.\n")
    _write(top / "other.key", f"agent-memory-key-1:{_KEY.hex()}:{sealing.fingerprint(_KEY)}\n")


def _run(machine: Machine, line: str) -> Answer:
    return machine.must(*shlex.split(line), *machine.scope("shop"))


def _write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def _task(name: str, given: Mapping[str, object]) -> str:
    """Return the command line of a task."""
    return shlex.join(["task", "--task-json", json.dumps({"type": name, "input": given})])


def _other(machine: Machine) -> Machine:
    return machine._replace(home=machine.home.with_name("other"))


def _after(*lines: str) -> Callable[[Machine], None]:
    """Return a preparation that runs these command lines."""

    def prepare(machine: Machine) -> None:
        for line in lines:
            _run(machine, line)

    return prepare


def _start_afresh(machine: Machine) -> None:
    """Empty the HOME, and bind the project."""
    shutil.rmtree(machine.home)
    # Otherwise a write binds it after its commit, and a kill leaves that to the next write.
    _run(machine, "project bind")


def _create_repository(machine: Machine) -> None:
    machine.git("init", "-q", "--template=", "-b", "main", folder=machine.home / "shop")


def _erase_elsewhere(machine: Machine) -> None:
    _after(f"forget --text={ERASED} --yes", "sync --rewrite-remote")(_other(machine))


def _interrupt_erasure(machine: Machine) -> None:
    with patch.object(purging, "purge", side_effect=OSError):
        machine.call("forget", f"--text={ERASED}", "--yes")


def _copy_by_hand(machine: Machine) -> None:
    for name in ("one", "two"):
        _write(machine.vault / f"projects/shop/{name}.md", "# Ports\n\nThe server listens on port 8080.\n")


def _delete_index(machine: Machine) -> None:
    """Delete the search index, and add notes so that building it again takes a while."""
    shutil.copytree(machine.home.with_name("notes"), machine.vault / "projects/shop/notes")
    shutil.rmtree(machine.home / ".cache")


_THIRD_RUN = _task("loop.reflect", _RUN)
_PREFERENCE = json.dumps({"id": "1", "source": "config", "key": "tool:packages", "value": FRESH})

# By operation; what follows a comma tells apart several cases of one.
CASES = {
    "capture": Case(f"capture --premise='It is late.' --guidance='Ask {FRESH}.' --why=Sleep."),
    "capture, a new vault": Case(
        "capture --premise=A. --guidance=B. --why=C.", _start_afresh, has_steps=True
    ),
    "remember": Case(f"remember 'Be {FRESH}.' --key=output:style"),
    "remember, sealed": Case(f"remember 'Also {SEALED}.' --confidentiality=restricted"),
    "remember, the first sealed": Case(
        f"remember 'Also {SEALED}.' --confidentiality=restricted", _start_afresh, has_steps=True
    ),
    "propose": Case(f"propose --text='Ask {FRESH}.'"),
    "save": Case(f"save $lesson --content='Only {FRESH}.' --reason=Shorter"),
    "set": Case(f"set $lesson --guidance='Use {FRESH}.'"),
    "move": Case("move $lesson --to=blog"),
    "retire": Case("retire $lesson --reason=Old"),
    "share": Case("share $lesson", _create_repository),
    "rollback": Case("rollback $lesson 1"),
    "edit": Case(f"edit {_LESSON}"),
    "commit": Case("commit"),
    "log write": Case(f"log write --title=Redis --what={FRESH} --why=Speed --instead-of=Files"),
    "handoff write": Case(f"handoff write --content='Go on with {FRESH}.'"),
    "handoff clear": Case("handoff clear"),
    "review accept": Case("review accept $waiting"),
    "review reject": Case("review reject $waiting"),
    "review merge": Case("review merge $waiting --target=projects/shop/tea.md"),
    "review supersede": Case("review supersede $waiting --target=projects/shop/tea.md"),
    "review edit": Case(f"review edit $waiting --content='Lint with {FRESH}.'"),
    "review undo": Case("review undo $decision"),
    "review done": Case("review done"),
    "scratch": Case(f"scratch 'Look at {FRESH}'"),
    "observe": Case(f"observe '{_PREFERENCE}'"),
    "checkpoint": Case(f"checkpoint --conversation=chat --idempotency-key=2 --turns='{_TURNS}'"),
    "reflect apply": Case(f"reflect apply chat --answer='{json.dumps(_ANSWER)}'"),
    "reflection record": Case(_task("reflection.record", {"conversation": "chat"})),
    "learn": Case(
        "learn --task=Ship --result='It broke' --outcome=fail --next-change='Run the tests first.'",
        has_steps=True,
    ),
    "loop reflect": Case(_THIRD_RUN),
    "loop generate-candidate": Case(_task("loop.generate-candidate", {}), _after(_THIRD_RUN)),
    "create": Case(_task("memory.create", {"content": f"Ask {FRESH}."})),
    "decide": Case(_task("memory.review", {"action": "accept", "candidate_id": "$waiting"})),
    "curate": Case("curate", _copy_by_hand, has_steps=True),
    "project rename": Case("project rename shop store"),
    "project bind": Case("project bind", _after("project unbind")),
    "project unbind": Case("project unbind"),
    "project pause": Case("project pause"),
    "workspace add": Case("workspace add work --under=$top/work"),
    "workspace remove": Case("workspace remove work", _after("workspace add work --under=~/work")),
    "config set": Case("config set mask email"),
    "config set, of this machine": Case("config set model none"),
    "config unset": Case("config unset mask", _after("config set mask email")),
    "restricted seal": Case("restricted seal projects/shop/tea.md"),
    "restricted edit": Case(f"restricted edit $sealed --content='Now under {SEALED}.'"),
    "restricted key import": Case("restricted key import $top/other.key"),
    "import": Case("import $top/notes"),
    "import, rules": Case("import $top/CLAUDE.md"),
    "sync": Case("sync", has_steps=True),
    "sync, a new machine": Case("sync --remote=$top/remote.git", _start_afresh, has_steps=True),
    "sync, rewriting the remote": Case(
        "sync --rewrite-remote --yes", _after(f"forget --text={ERASED} --yes"), has_steps=True
    ),
    "sync, following an erasure": Case("sync --yes", _erase_elsewhere, has_steps=True),
    "forget": Case(f"forget --text={ERASED} --yes", has_steps=True),
    "forget, a file": Case("forget --path=projects/shop/contract.md --yes", has_steps=True),
    "forget, resumed": Case("forget --resume=$erasure", _interrupt_erasure, has_steps=True),
    "index": Case("index --rebuild"),
    "search": Case(f"search {KEPT}", _delete_index),
}
