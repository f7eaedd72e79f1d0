"""One case, set up again and again, and what must hold however its command has ended."""

import shlex
import shutil
from pathlib import Path
from string import Template

from vault_tools.vault import pending_erasure
from verify.reliability.crash import states, victims
from verify.reliability.crash.cases import ERASED, KEPT, SEALED, Case
from verify.reliability.soak import audit
from verify.reliability.soak.machines import Answer, Machine, code_of, require
from verify.reliability.soak.model import words_in


class Trial:
    """The machine's folder and those beside it are copied from `furnished`, and kept in `start`."""

    def __init__(
        self, machine: Machine, case: Case, names: dict[str, str], furnished: Path, start: Path
    ) -> None:
        self.machine, self._case, self._start = machine, case, furnished
        # A model that has run in this process would not survive a fork.
        self._ask = machine.call if machine.model == "none" else machine.spawn
        self.reset()
        case.prepare(machine._replace(model="none"))
        shutil.rmtree(machine.home.with_name("other"))
        line = Template(case.line).substitute(names, erasure=self._erasure())
        self.words = [*shlex.split(line), *machine.scope("shop")]
        self._start = shutil.copytree(machine.home.parent, start, symlinks=True)
        self._before = states.of(machine)
        answer = self._ask(*self.words)
        require(answer["ok"], f"Undisturbed, it fails: {answer}")
        self._after = states.of(machine)
        self._problems = self.must("doctor")["problems"]
        self._gone = {SEALED} if audit.traces(machine, {ERASED}) else {SEALED, ERASED}
        self.reset()
        self.seconds = victims.run(machine, self.words).seconds

    def clear(self) -> None:
        """Empty the folder. It stays itself, since a small disk may be mounted on it."""
        for folder in self.machine.home.parent.iterdir():
            shutil.rmtree(folder, ignore_errors=True) if folder.is_dir() else folder.unlink()

    def reset(self) -> None:
        """Bring back the state in which the command starts."""
        self.clear()
        shutil.copytree(self._start, self.machine.home.parent, symlinks=True, dirs_exist_ok=True)

    def is_halfway(self) -> bool:
        """Whether the disk shows a write that has begun and not ended."""
        home = self.machine.home
        signs = ("journal.json", "erasure.jsonl", "index.lock", "*.memory-pending", "*.tmp", "incoming")
        return any(any(home.rglob(sign)) for sign in signs)

    def check(self, answer: Answer | None) -> None:
        is_acknowledged = bool(answer and answer["ok"])
        require(not answer or code_of(answer) != "internal", f"It failed without naming a fix: {answer}")
        # A real remote is on another machine, and is not killed along with this one.
        for lock in self.machine.home.with_name("remote.git").rglob("*.lock"):
            lock.unlink()
        self.require_whole_files()
        self.must("status")
        state = states.of(self.machine)
        if is_acknowledged:
            require(state == self._after, f"An acknowledged write is lost: {state.difference(self._after)}")
        elif not self._case.has_steps:
            ends = (self._before, self._after)
            is_whole = any(state.vault == end.vault for end in ends)
            require(is_whole, f"It is neither done nor undone: {state.difference(self._after)}")
        if erasure := self._erasure():
            self.must("forget", f"--resume={erasure}")
            state = states.of(self.machine)
        if self.words[0] == "sync" or state != self._after:
            self.must(*self.words, scoped=False)
            state = states.of(self.machine)
        require(state == self._after, f"Run again, it ends otherwise: {state.difference(self._after)}")
        self.require_health()

    def require_whole_files(self) -> None:
        """Before any recovery, each is as it was, as it was to be, or a version that Git has."""
        machine = self.machine
        files, known = states.files_in(machine.vault), {*self._before.vault, *self._after.vault}
        for file, data in files.items():
            if not known.issuperset(states.steady({file: data})):
                revision = machine.git("hash-object", str(file)).decode().strip()
                require(
                    revision.encode() in audit.objects(machine, machine.vault), f"{file} is half written."
                )

    def require_health(self) -> None:
        machine, word = self.machine, "afterwards"
        self.must("remember", f"Life goes on {word}.", "--global")
        asked = [word, *[KEPT] * (KEPT in self._before.history)]
        hits = self.must("search", *asked, "--all")["hits"]
        require(all(word in str(hits) for word in asked), f"A search for {asked} finds {hits}")
        require((problems := self.must("doctor")["problems"]) == self._problems, f"`doctor` says {problems}")
        require(not (left := audit.traces(machine, self._gone)), f"It left {left}")
        kept = {*self._before.history} & {*self._after.history}
        require(not (lost := kept - words_in(machine.git("log", "-p"))), f"History has lost {lost}")
        machine.git("fsck", "--strict")

    def must(self, *words: str, scoped: bool = True) -> Answer:
        answer = self._ask(*words, *(self.machine.scope("shop") if scoped else []))
        require(answer["ok"], f"The next `{words[0]}` fails: {answer}")
        return answer

    def _erasure(self) -> str:
        return found.id if (found := pending_erasure.find(self.machine.vault)) else ""
