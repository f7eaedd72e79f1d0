"""One case, set up again and again, and what must hold however its command has ended."""

import shlex
import shutil
from pathlib import Path
from string import Template

from vault_tools.vault import pending_erasure
from verify.reliability.crash import forks, states
from verify.reliability.crash.cases import ERASED, KEPT, SEALED, Case
from verify.reliability.machines import Answer, Machine, code_of, require
from verify.reliability.soak import audit
from verify.reliability.soak.model import words_in

# Files that exist only in the middle of a write.
_SIGNS_OF_A_WRITE = ("journal.json", "erasure.jsonl", "index.lock", "*.memory-pending", "*.tmp", "incoming")


class Trial:
    """A case, with the states before and after its command when nothing goes wrong."""

    def __init__(
        self, machine: Machine, case: Case, names: dict[str, str], template: Path, start: Path
    ) -> None:
        """Prepare the case on a copy of `template`, keep the result in `start`, and run it undisturbed."""
        self.machine = machine
        self._case = case
        # A model that has run in this process would not survive a fork.
        self._run = machine.call if machine.model == "none" else machine.spawn

        self._start = template
        self.reset()
        case.prepare(machine._replace(model="none"))
        shutil.rmtree(machine.home.with_name("other"))
        line = Template(case.line).substitute(names, erasure=self._find_erasure())
        self.words = [*shlex.split(line), *machine.scope("shop")]
        self._start = shutil.copytree(machine.home.parent, start, symlinks=True)

        self._before = states.read(machine)
        answer = self._run(*self.words)
        require(answer["ok"], f"Undisturbed, it fails: {answer}")
        self._after = states.read(machine)
        self._problems = self.must("doctor")["problems"]
        self._secrets = {SEALED}
        if not audit.find_traces(machine, {ERASED}):
            self._secrets.add(ERASED)

        self.reset()
        self.seconds = forks.run(machine, self.words).seconds

    def clear(self) -> None:
        """Delete the HOME and all that is beside it. A HOME with a disk mounted on it is only emptied."""
        for path in self.machine.home.parent.iterdir():
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink()

    def reset(self) -> None:
        """Bring back the state in which the command starts."""
        self.clear()
        shutil.copytree(self._start, self.machine.home.parent, symlinks=True, dirs_exist_ok=True)

    def is_halfway(self) -> bool:
        """Return whether the disk shows a write that has begun and not ended."""
        return any(any(self.machine.home.rglob(sign)) for sign in _SIGNS_OF_A_WRITE)

    def check(self, answer: Answer | None) -> None:
        """Require that nothing acknowledged is lost, and that running the command again completes it."""
        is_acknowledged = bool(answer and answer["ok"])
        require(not answer or code_of(answer) != "internal", f"It failed without naming a fix: {answer}")
        # A real remote is on another machine, and is not killed along with this one.
        for lock in self.machine.home.with_name("remote.git").rglob("*.lock"):
            lock.unlink()
        self.require_whole_files()
        self.must("status")
        state = states.read(self.machine)
        if is_acknowledged:
            require(state == self._after, f"An acknowledged write is lost: {state.difference(self._after)}")
        elif not self._case.has_steps:
            ends = (self._before, self._after)
            is_whole = any(state.vault == end.vault for end in ends)
            require(is_whole, f"It is neither done nor undone: {state.difference(self._after)}")
        if erasure := self._find_erasure():
            self.must("forget", f"--resume={erasure}")
            state = states.read(self.machine)
        if self.words[0] == "sync" or state != self._after:
            self.must(*self.words, scoped=False)
            state = states.read(self.machine)
        require(state == self._after, f"Run again, it ends otherwise: {state.difference(self._after)}")
        self.require_health()

    def require_whole_files(self) -> None:
        """Require that each file is as it was, as it was to be, or a version that Git has."""
        machine = self.machine
        known = {*self._before.vault, *self._after.vault}
        for file, data in states.read_files(machine.vault).items():
            if not known.issuperset(states.normalize({file: data})):
                revision = machine.git("hash-object", str(file)).strip()
                require(revision in audit.read_objects(machine, machine.vault), f"{file} is half written.")

    def require_health(self) -> None:
        """Require that writes and searches work, that no secret is in the clear, and that Git is whole."""
        machine = self.machine
        self.must("remember", "Life goes on afterwards.", "--global")
        asked = ["afterwards"]
        if KEPT in self._before.history:
            asked.append(KEPT)
        hits = self.must("search", *asked, "--all")["hits"]
        require(all(word in str(hits) for word in asked), f"A search for {asked} finds {hits}")

        problems = self.must("doctor")["problems"]
        require(problems == self._problems, f"`doctor` says {problems}")
        left = audit.find_traces(machine, self._secrets)
        require(not left, f"It left {left}")
        kept = set(self._before.history) & set(self._after.history)
        lost = kept - words_in(machine.git("log", "-p"))
        require(not lost, f"History has lost {lost}")
        machine.git("fsck", "--strict")

    def must(self, *words: str, scoped: bool = True) -> Answer:
        """Run a command that must succeed. With `scoped`, add the options that select the project."""
        if scoped:
            words = (*words, *self.machine.scope("shop"))
        answer = self._run(*words)
        require(answer["ok"], f"The next `{words[0]}` fails: {answer}")
        return answer

    def _find_erasure(self) -> str:
        """Return the id of an unfinished erasure, or nothing."""
        found = pending_erasure.find(self.machine.vault)
        return found.id if found else ""
