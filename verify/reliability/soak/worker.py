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
from verify.reliability.soak import audit, memory
from verify.reliability.soak.machines import Answer, Machine, code_of, described, require
from verify.reliability.soak.model import Entry, Model, State, new_word

SLUGS = ("shop", "blog")
MOST_WAITING = 10
# How many of its commands a worker hands to the resident process, where there is one.
SERVED_SHARE = 0.8

_THINGS = ("deploys", "backups", "invoices", "tests", "releases", "logs", "migrations", "reviews")


class Job(NamedTuple):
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
    """`memory` has, for this process and its resident one, the megabytes in use after each random step."""

    model: Model = field(default_factory=Model)
    operations: Counter[str] = field(default_factory=Counter)
    served: int = 0
    failures: list[str] = field(default_factory=list)
    memory: dict[str, list[float]] = field(default_factory=dict)


class Step(NamedTuple):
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
            outcome.failures.append(f"{job.name}, step {number}, {step.action.__name__}: {described(error)}")
            print(outcome.failures[-1], file=sys.stderr, flush=True)
        if step.is_measured:
            worker.note_memory()
    return outcome


class Worker:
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
        samples = self.outcome.memory
        samples.setdefault(self.job.name, []).append(memory.megabytes(os.getpid()))
        if self.job.server:
            resident = f"resident on {self.machine.home.name}"
            samples.setdefault(resident, []).append(memory.megabytes(self.job.server))

    def actions(self) -> dict[Callable[[], None], float]:
        """With how often each is done, in about a hundred steps."""
        writes = {self.capture: 7, self.remember: 4, self.propose: 5, self.seal: 0.5, self.decide: 1}
        changes = {self.review: 4, self.change: 5, self.edit_by_hand: 5, self.move: 1, self.share: 2}
        reads = {self.search: 36, self.browse: 12, self.hand_off: 2, self.commit: 1, self.retire: 2}
        far = {self.sync: 1.2, self.forget: 0.1} if self.job.has_remote else {}
        return {**writes, **changes, **reads, **far}

    def capture(self) -> None:
        entry = self._new("active")
        parts = f"--premise=The {self._thing()} use {entry.name}.", f"--why=We lost a day to {entry.name}."
        self._add(
            entry, "capture", f"--title=On {entry.name}", f"--guidance={self._advice(entry.word)}", *parts
        )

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
            self._changing(entry, "save", f"--content={text}")
            entry.earlier.append(entry.word)
            entry.word, entry.is_typed = word, False

    def edit_by_hand(self) -> None:
        """Saved as editors do. What was typed and never committed is owed to nobody once it is typed over."""
        if entry := self._pick("active"):
            word, swap = new_word(self.chance), self.machine.home / f"{self.job.name}.swap"
            swap.write_text(self._text(entry).replace(entry.word, word))
            swap.replace(self.machine.vault / entry.path)
            entry.earlier += [entry.word] * (not entry.is_typed)
            entry.word, entry.is_typed = word, True
            self.outcome.operations["hand edit"] += 1
            self._look_for(entry, entry.word, entry.slug or SLUGS[0])

    def move(self) -> None:
        if (entry := self._pick("active")) and entry.slug:
            [other] = set(SLUGS) - {entry.slug}
            entry.path, entry.slug = self._changing(entry, "move", f"--to={other}")["path"], other

    def retire(self) -> None:
        if entry := self._pick("active"):
            self._changing(entry, "retire")
            entry.state = "removed"

    def share(self) -> None:
        """All workers add lines to one file, so some lose a race here and some at the next sync."""
        path, word = f"global/shared-{len(self.model.lines) // 10}.md", new_word(self.chance)
        read = self._run("read", path)
        require(code_of(read) in (None, "not_found"), str(read))
        [file] = read["files"] if read["ok"] else [{"revision": "new", "text": "# Shared\n"}]
        text = f"{file['text'].rstrip()}\n- {word}\n"
        saved = self._run("save", path, f"--base={file['revision']}", f"--content={text}", "--reason=Add")
        require(code_of(saved) in (None, "stale"), str(saved))
        self.model.lines += [word] * saved["ok"]

    def hand_off(self) -> None:
        word, slot = new_word(self.chance), f"--name={self.job.name}"
        self._must("handoff write", f"--content=Go on with {word}.", slot)
        require(word in str(self._must("handoff read", slot)), f"The handoff with {word} was lost.")

    def commit(self) -> None:
        require(not self._must("commit")["held"], "A hand edit was held back.")

    def search(self) -> None:
        """The state is drawn first, so that the few sealed and erased entries are asked for often."""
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
        if not (entry := self._pick("active", "candidate", "sealed", "removed")):
            return
        how = self.chance.choice(("topic", "path", "text") if entry.state == "active" else ("topic",))
        asked = {"topic": entry.name, "path": f"--path={entry.path}", "text": f"--text={entry.word}"}[how]
        self.outcome.operations["forget"] += 1
        while True:
            shown = self.machine.spawn("forget", asked)
            if code_of(answer := shown) is None:
                answer = self.machine.spawn("forget", asked, "--yes", f"--plan={shown['plan']}")
            # Another worker's sync may have changed the targets, or be in the middle of its own erasure.
            if code_of(answer) != "stale" and "Another erasure" not in str(answer.get("error")):
                break
        if code_of(answer) in (None, "not_erased", "unfinished"):
            gone = {entry.word} if how == "text" else entry.words
            self.model.erased |= gone
            entry.state, entry.word = ("evidence", entry.name) if how == "text" else ("erased", entry.word)
        require(answer["ok"] and answer["receipt"], f"`forget {asked}` failed: {answer}")
        # In another process, since reading all of history would count as this one's memory.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            left = pool.submit(audit.lasting_traces, self.machine, gone).result()
        require(not left, f"`forget {asked}` left {left}")

    def _new(self, state: State) -> Entry:
        while len(self.model.having("active")) >= self.job.entries:
            self.retire()
        return Entry(new_word(self.chance), new_word(self.chance), self.chance.choice((*SLUGS, None)), state)

    def _add(self, entry: Entry, command: str, *words: str) -> None:
        entry.path = self._must(command, *words, *["--global"] * (not entry.slug), slug=entry.slug)["path"]
        self.model.entries.append(entry)

    def _changing(self, entry: Entry, command: str, *words: str) -> Answer:
        data = self._text(entry).encode()
        base = sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()
        return self._must(command, entry.path, f"--base={base}", "--reason=Upkeep", *words, slug=entry.slug)

    def _text(self, entry: Entry) -> str:
        text = (self.machine.vault / entry.path).read_text()
        require(entry.word in text, f"The file has lost the word of {entry}.")
        return text

    def _look_for(self, entry: Entry, word: str, slug: str) -> None:
        hits = self._recall(slug, "log search" if entry.path.startswith("logs/") else "search", word)["hits"]
        if entry.is_shown_in(slug) and word in (entry.name, entry.word):
            is_found = any(hit["path"] == entry.path and entry.word in str(hit) for hit in hits)
            require(is_found, f"A search for {word} in {slug} did not find {entry}.")

    def _recall(self, slug: str, command: str, *words: str) -> Answer:
        answer = self._must(command, *words, slug=slug)
        leaks = list(self.model.leaks(json.dumps(answer).encode(), slug))
        require(not leaks, f"`{command}` in {slug} showed {leaks}")
        return answer

    def _must(self, command: str, *words: str, slug: str | None = None) -> Answer:
        answer = self._run(command, *words, slug=slug)
        require(answer["ok"], f"`{command} {' '.join(words)[:200]}` failed: {answer}")
        return answer

    def _run(self, command: str, *words: str, slug: str | None = None) -> Answer:
        """The resident process does not offer every command, and is away while an erasure restarts it."""
        line = (*command.split(), *words, *self.machine.scope(slug or SLUGS[0]))
        self.outcome.operations[command] += 1
        is_served = self.job.server and self.chance.random() < self.served_share
        if is_served and code_of(answer := self.machine.call(*line, served=True)) != NO_SERVER:
            self.outcome.served += 1
            return answer
        return self.machine.call(*line)

    def _pick(self, *states: State) -> Entry | None:
        return self.chance.choice(self.model.having(*states) or [None])

    def _thing(self) -> str:
        return self.chance.choice(_THINGS)

    def _advice(self, word: str) -> str:
        return f"Check {word} before the {self._thing()}."
