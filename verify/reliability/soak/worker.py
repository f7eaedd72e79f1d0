"""One long-lived process that does at random what a person and their agents do, and checks each answer."""

import json
import os
import random
import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from hashlib import sha1
from multiprocessing import get_context
from typing import NamedTuple

from vault_tools.frontends.resident.client import NO_SERVER
from verify.reliability.machines import Answer, Machine, code_of, describe, require
from verify.reliability.soak import audit, memory
from verify.reliability.soak.model import Entry, Model, State, new_word

SLUGS = ("shop", "blog")
MOST_WAITING = 10
# How many of its commands a worker hands to the resident process, where there is one.
SERVED_SHARE = 0.8

_LINES_IN_A_SHARED_FILE = 10
_THINGS = ("deploys", "backups", "invoices", "tests", "releases", "logs", "migrations", "reviews")


class Job(NamedTuple):
    """What one worker is to do. `server` is the id of its machine's resident process, if there is one."""

    name: str
    machine: Machine
    server: int | None
    has_remote: bool
    seed: int
    steps: int
    seconds: float
    # It starts with this many active entries and retires any more, so that growth is not a larger index.
    entries: int


@dataclass
class Outcome:
    """What a worker did and found."""

    model: Model = field(default_factory=Model)
    operations: Counter[str] = field(default_factory=Counter)
    served: int = 0
    failures: list[str] = field(default_factory=list)
    # The megabytes in use after each random step, of this process and of its resident one.
    memory: dict[str, list[float]] = field(default_factory=dict)


class Step(NamedTuple):
    """One action, with the share of its commands that go to the resident process."""

    action: Callable[[], None]
    served_share: float
    is_measured: bool


def fill(job: Job) -> Model:
    """Write the entries that a worker starts with, and return its model of them."""
    worker = Worker(job._replace(name=f"filling {job.name}", server=None), Model())
    for _ in range(job.entries):
        worker.chance.choice((worker.capture, worker.remember))()
    return worker.model


def work(job: Job, model: Model) -> Outcome:
    """Take the job's steps, spread evenly over its time."""
    worker = Worker(job, model)
    outcome = worker.outcome
    started = time.monotonic()
    for number, step in enumerate(worker.plan()):
        due = started + job.seconds * (number + worker.chance.random()) / job.steps
        time.sleep(max(0, due - time.monotonic()))
        worker.served_share = step.served_share
        try:
            step.action()
        except Exception as error:
            outcome.failures.append(f"{job.name}, step {number}, {step.action.__name__}: {describe(error)}")
            print(outcome.failures[-1], file=sys.stderr, flush=True)
        if step.is_measured:
            worker.note_memory()
    return outcome


class Worker:
    """Acts on its own entries, and keeps its model of them up to date."""

    def __init__(self, job: Job, model: Model) -> None:
        self.job = job
        self.machine = job.machine
        self.chance = random.Random(f"{job.seed} {job.name}")
        self.model = model
        self.outcome = Outcome(model)
        self.served_share = SERVED_SHARE

    def plan(self) -> list[Step]:
        """Return each action for the resident process, each for this one, and then actions at random.

        A process loads a library when a command first needs it, which must be before memory is measured.
        """
        actions = self.actions()
        steps = [Step(action, served_share=1, is_measured=False) for action in actions]
        if self.job.server:
            in_process = [action for action in actions if action not in (self.sync, self.forget)]
            steps += [Step(action, served_share=0, is_measured=False) for action in in_process]
        chosen = self.chance.choices(list(actions), list(actions.values()), k=self.job.steps)
        steps += [Step(action, SERVED_SHARE, is_measured=True) for action in chosen]
        return steps[: self.job.steps]

    def note_memory(self) -> None:
        """Add a sample of the memory of this process, and of its resident one."""
        samples = self.outcome.memory
        samples.setdefault(self.job.name, []).append(memory.megabytes(os.getpid()))
        if self.job.server:
            resident = f"resident on {self.machine.home.name}"
            samples.setdefault(resident, []).append(memory.megabytes(self.job.server))

    def actions(self) -> dict[Callable[[], None], float]:
        """Return each action, with how often it is done in about a hundred steps."""
        weights = {
            self.capture: 7,
            self.remember: 4,
            self.propose: 5,
            self.seal: 0.5,
            self.decide: 1,
            self.review: 4,
            self.change: 5,
            self.edit_by_hand: 5,
            self.move: 1,
            self.share: 2,
            self.search: 36,
            self.browse: 12,
            self.hand_off: 2,
            self.commit: 1,
            self.retire: 2,
        }
        if self.job.has_remote:
            weights |= {self.sync: 1.2, self.forget: 0.1}
        return weights

    def capture(self) -> None:
        entry = self._new("active")
        premise = f"--premise=The {self._thing()} use {entry.name}."
        guidance = f"--guidance={self._advice(entry.word)}"
        why = f"--why=We lost a day to {entry.name}."
        self._add(entry, "capture", f"--title=On {entry.name}", guidance, premise, why)

    def remember(self) -> None:
        entry = self._new("active")
        self._add(entry, "remember", self._advice(entry.word), f"--title=On {entry.name}")

    def propose(self) -> None:
        if len(self.model.having("candidate")) >= MOST_WAITING:
            self.review()
        entry = self._new("candidate")
        self._add(entry, "propose", f"--text={self._advice(entry.word)}", f"--title=On {entry.name}")

    def seal(self) -> None:
        entry = self._new("sealed")
        entry.is_sealed = True
        self._add(entry, "remember", f"{entry.name} knows {entry.word}.", "--confidentiality=restricted")

    def decide(self) -> None:
        entry = self._new("evidence")
        entry.slug = self.chance.choice(SLUGS)
        parts = f"--what={self._advice(entry.word)}", "--why=Cost.", "--instead-of=Waiting."
        self._add(entry, "log write", f"--title=On {entry.name}", *parts)

    def review(self) -> None:
        if entry := self._pick("candidate"):
            verb = self.chance.choice(("accept", "accept", "reject"))
            entry.path = self._must(f"review {verb}", entry.path, slug=entry.slug)["path"]
            entry.state = "active" if verb == "accept" else "removed"

    def change(self) -> None:
        if entry := self._pick("active"):
            word = new_word(self.chance)
            text = self._text(entry).replace(entry.word, word)
            self._alter(entry, "save", f"--content={text}")
            entry.earlier.append(entry.word)
            entry.word = word
            entry.is_typed = False

    def edit_by_hand(self) -> None:
        """Change an entry's file as an editor does, and require that a search finds the new word."""
        if entry := self._pick("active"):
            word = new_word(self.chance)
            swap = self.machine.home / f"{self.job.name}.swap"
            swap.write_text(self._text(entry).replace(entry.word, word))
            swap.replace(self.machine.vault / entry.path)
            # What was typed and never committed need not be in history once it is typed over.
            if not entry.is_typed:
                entry.earlier.append(entry.word)
            entry.word = word
            entry.is_typed = True
            self.outcome.operations["hand edit"] += 1
            self._look_for(entry, entry.word, entry.slug or SLUGS[0])

    def move(self) -> None:
        entry = self._pick("active")
        if entry and entry.slug:
            [other] = set(SLUGS) - {entry.slug}
            entry.path = self._alter(entry, "move", f"--to={other}")["path"]
            entry.slug = other

    def retire(self) -> None:
        if entry := self._pick("active"):
            self._alter(entry, "retire")
            entry.state = "removed"

    def share(self) -> None:
        """Add a line to a file that all workers write. Some lose a race here, and some at the next sync."""
        path = f"global/shared-{len(self.model.lines) // _LINES_IN_A_SHARED_FILE}.md"
        word = new_word(self.chance)
        read = self._run("read", path)
        require(code_of(read) in (None, "not_found"), str(read))
        [file] = read["files"] if read["ok"] else [{"revision": "new", "text": "# Shared\n"}]
        text = f"{file['text'].rstrip()}\n- {word}\n"
        saved = self._run("save", path, f"--base={file['revision']}", f"--content={text}", "--reason=Add")
        require(code_of(saved) in (None, "stale"), str(saved))
        if saved["ok"]:
            self.model.lines.append(word)

    def hand_off(self) -> None:
        word = new_word(self.chance)
        slot = f"--name={self.job.name}"
        self._must("handoff write", f"--content=Go on with {word}.", slot)
        require(word in str(self._must("handoff read", slot)), f"The handoff with {word} was lost.")

    def commit(self) -> None:
        require(not self._must("commit")["held"], "A hand edit was held back.")

    def search(self) -> None:
        """Search for an entry's word. The state is drawn first, so that rare states come up often."""
        states = sorted({entry.state for entry in self.model.entries})
        if entry := self._pick(self.chance.choice([*states, "active", "active", "active"])):
            self._look_for(entry, self.chance.choice(sorted(entry.words)), self.chance.choice(SLUGS))

    def browse(self) -> None:
        question = f"what do we check before the {self._thing()}?"
        reads = (("context", question), ("search", question), ("index",), ("read",))
        self._recall(self.chance.choice(SLUGS), *self.chance.choice(reads))

    def sync(self) -> None:
        self.outcome.operations["sync"] += 1
        answer = self.machine.sync()
        require(answer["ok"], f"`sync` failed: {answer}")

    def forget(self) -> None:
        """Erase an entry by its topic or its path, or one word of it, and require that no trace is left."""
        entry = self._pick("active", "candidate", "sealed", "removed")
        if not entry:
            return
        targets = {"topic": entry.name}
        if entry.state == "active":
            targets |= {"path": f"--path={entry.path}", "text": f"--text={entry.word}"}
        how = self.chance.choice(list(targets))
        gone = {entry.word} if how == "text" else entry.words
        self.outcome.operations["forget"] += 1
        answer = self._erase(targets[how])

        if code_of(answer) in (None, "not_erased", "unfinished"):
            self.model.erased |= gone
            if how == "text":
                entry.state = "evidence"
                entry.word = entry.name
            else:
                entry.state = "erased"
        require(answer["ok"] and answer["receipt"], f"`forget {targets[how]}` failed: {answer}")
        # In another process, since reading all of history would count as this one's memory.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            left = pool.submit(audit.find_lasting_traces, self.machine, gone).result()
        require(not left, f"`forget {targets[how]}` left {left}")

    def _erase(self, target: str) -> Answer:
        """Preview an erasure and confirm it, again for as long as other workers get in its way."""
        while True:
            answer = self.machine.spawn("forget", target)
            if answer["ok"]:
                answer = self.machine.spawn("forget", target, "--yes", f"--plan={answer['plan']}")
            # Another worker's sync may have changed the targets, or be in the middle of its own erasure.
            if code_of(answer) != "stale" and "Another erasure" not in str(answer.get("error")):
                return answer

    def _new(self, state: State) -> Entry:
        """Return an entry that is not written yet, after retiring enough to make room for it."""
        while len(self.model.having("active")) >= self.job.entries:
            self.retire()
        return Entry(new_word(self.chance), new_word(self.chance), self.chance.choice((*SLUGS, None)), state)

    def _add(self, entry: Entry, command: str, *words: str) -> None:
        if not entry.slug:
            words = (*words, "--global")
        entry.path = self._must(command, *words, slug=entry.slug)["path"]
        self.model.entries.append(entry)

    def _alter(self, entry: Entry, command: str, *words: str) -> Answer:
        """Run a command on an entry, with the revision of its file as the base."""
        data = self._text(entry).encode()
        base = sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()
        return self._must(command, entry.path, f"--base={base}", "--reason=Upkeep", *words, slug=entry.slug)

    def _text(self, entry: Entry) -> str:
        text = (self.machine.vault / entry.path).read_text()
        require(entry.word in text, f"The file has lost the word of {entry}.")
        return text

    def _look_for(self, entry: Entry, word: str, slug: str) -> None:
        command = "log search" if entry.path.startswith("logs/") else "search"
        hits = self._recall(slug, command, word)["hits"]
        if entry.is_shown_in(slug) and word in (entry.name, entry.word):
            is_found = any(hit["path"] == entry.path and entry.word in str(hit) for hit in hits)
            require(is_found, f"A search for {word} in {slug} did not find {entry}.")

    def _recall(self, slug: str, command: str, *words: str) -> Answer:
        """Run a read in a project, and require that it shows nothing that it must not."""
        answer = self._must(command, *words, slug=slug)
        leaks = list(self.model.leaks(json.dumps(answer).encode(), slug))
        require(not leaks, f"`{command}` in {slug} showed {leaks}")
        return answer

    def _must(self, command: str, *words: str, slug: str | None = None) -> Answer:
        answer = self._run(command, *words, slug=slug)
        require(answer["ok"], f"`{command} {' '.join(words)[:200]}` failed: {answer}")
        return answer

    def _run(self, command: str, *words: str, slug: str | None = None) -> Answer:
        """Run a command, through the resident process for a share of the calls."""
        line = (*command.split(), *words, *self.machine.scope(slug or SLUGS[0]))
        self.outcome.operations[command] += 1
        if self.job.server and self.chance.random() < self.served_share:
            answer = self.machine.call(*line, served=True)
            # The resident process does not offer every command, and is away while an erasure restarts it.
            if code_of(answer) != NO_SERVER:
                self.outcome.served += 1
                return answer
        return self.machine.call(*line)

    def _pick(self, *states: State) -> Entry | None:
        return self.chance.choice(self.model.having(*states) or [None])

    def _thing(self) -> str:
        return self.chance.choice(_THINGS)

    def _advice(self, word: str) -> str:
        return f"Check {word} before the {self._thing()}."
