"""The ways in which a trial is made to go wrong. Each returns a word on how its command ended."""

import os
import random
import resource
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from verify.reliability.crash import victims
from verify.reliability.crash.cases import KEPT
from verify.reliability.crash.trials import Trial
from verify.reliability.soak.machines import Answer, Failure, code_of, require

_BLOCK = 4096
_ATTEMPTS = 10


def kill(trial: Trial, chance: random.Random) -> str:
    return _killed(trial, chance, served=False)


def kill_with_server(trial: Trial, chance: random.Random) -> str:
    return _killed(trial, chance, served=True)


def _killed(trial: Trial, chance: random.Random, served: bool) -> str:
    """A kill that comes after the answer does not count. The first is checked, and the next aims earlier."""
    for attempt in range(_ATTEMPTS):
        delay = chance.random() * trial.seconds
        ended = victims.run(trial.machine, trial.words, served=served, kill_after=delay)
        require(not ended.answer or ended.answer["ok"], f"It failed by itself: {ended.answer}")
        left = "left it visibly unfinished" if trial.is_halfway() else "fell between its steps"
        if not (ended.answer and attempt):
            trial.check(ended.answer)
        if not ended.answer:
            trial.seconds *= 1.05
            return f"of {'the server' if ended.server_was_victim else 'the command'}, and {left}"
        trial.seconds = min(trial.seconds, ended.seconds)
        trial.reset()
    return "came too late each time"


def full_disk(trial: Trial, chance: random.Random) -> str:
    """With a random few blocks free, so that each step gets to be the one that fails."""
    home, blocks = trial.machine.home, int(2 ** chance.uniform(0, 6)) - 1
    with _mounted(home, "-t", "tmpfs", "-o", "size=8m", "tmpfs") as is_mounted:
        if is_mounted:
            trial.reset()
            (filler := home / "filler").write_bytes(bytes(shutil.disk_usage(home).free - blocks * _BLOCK))
            answer = victims.run(trial.machine, trial.words).answer
            filler.unlink()
        else:
            limit = (blocks * 64, resource.RLIM_INFINITY)
            answer = victims.run(
                trial.machine, trial.words, hamper=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)
            ).answer
        return f"{_checked(trial, answer)}, on {'a full tmpfs' if is_mounted else 'RLIMIT_FSIZE'}"


def read_only(trial: Trial, chance: random.Random) -> str:
    machine = trial.machine
    machine.vault.mkdir(parents=True, exist_ok=True)
    with _mounted(machine.vault, "--bind", "-o", "ro", str(machine.vault)) as is_mounted:
        if not is_mounted and os.getuid() == 0:
            return "not tried, since root may write anywhere and may not mount here"
        paths = [] if is_mounted else [machine.vault, *machine.vault.rglob("*")]
        modes = {path: path.stat().st_mode for path in paths}
        try:
            for path, mode in modes.items():
                path.chmod(mode & 0o555)
            answer = victims.run(machine, trial.words).answer
            if (machine.vault / "vault.yaml").exists():
                _require_found(trial)
        finally:
            for path, mode in modes.items():
                path.chmod(mode)
    return f"{_checked(trial, answer)}, by {'a read-only mount' if is_mounted else 'permissions'}"


def short_journal(trial: Trial, chance: random.Random) -> str:
    """The write was never acknowledged, and may be lost. Nothing else may be."""
    machine = trial.machine
    journal = machine.vault / ".git/agent-memory/journal.json"
    for _ in range(200):
        victims.run(machine, trial.words, kill_after=chance.random() * trial.seconds)
        if journal.exists():
            _truncate(journal, chance)
            trial.require_whole_files()
            # Half of a move can leave a decision deleted, which `commit` says to restore.
            for held in trial.must("commit")["held"]:
                machine.git("checkout", "HEAD", "--", held["path"])
            trial.require_health()
            return "recovered"
        trial.reset()
    raise Failure("No kill left a journal.")


def short_search_index(trial: Trial, chance: random.Random) -> str:
    before = _require_found(trial)
    files = sorted(file for file in (trial.machine.home / ".cache").rglob("*") if file.is_file())
    for file in chance.sample(files, chance.randint(1, len(files))):
        _truncate(file, chance)
    require(_require_found(trial) == before, "The answer has changed.")
    trial.check(None)
    return "rebuilt"


def short_git_index(trial: Trial, chance: random.Random) -> str:
    """What was staged is gone with it, so the person is asked to delete the rest."""
    machine = trial.machine
    _truncate(index := machine.vault / ".git/index", chance)
    _require_found(trial)
    answer = victims.run(machine, trial.words).answer
    require(answer and str(index) in answer.get("error", {}).get("hint", ""), f"It names no fix: {answer}")
    index.unlink()
    trial.must(*trial.words, scoped=False)
    trial.require_health()
    return "refused, naming the fix"


def short_model(trial: Trial, chance: random.Random) -> str:
    copy = Path(shutil.copytree(trial.machine.model, trial.machine.home / "model"))
    _truncate(copy / chance.choice(("model.safetensors", "tokenizer.json")), chance)
    machine = trial.machine._replace(model=str(copy))
    found = machine.spawn("search", KEPT, "--all")
    require(found.get("mode") == "keyword" and found["hits"], f"A search fails: {found}")
    require("memory model fetch" in str(found["warnings"]), f"It names no fix: {found['warnings']}")
    require(
        (answer := machine.spawn("remember", "Still here.", "--global"))["ok"], f"A write fails: {answer}"
    )
    return "searched by keywords"


def _checked(trial: Trial, answer: Answer | None) -> str:
    require(answer, "It gave no answer.")
    trial.check(answer)
    return "refused" if answer and code_of(answer) else "done"


def _require_found(trial: Trial) -> Answer:
    found = trial.must("search", KEPT)
    require(found["hits"], f"A search finds nothing: {found}")
    return found


def _truncate(file: Path, chance: random.Random) -> None:
    os.truncate(file, chance.choice((0, *[chance.randrange(file.stat().st_size - 1)] * 3)))


@contextmanager
def _mounted(folder: Path, *arguments: str) -> Iterator[bool]:
    """False where this user may not mount."""
    is_mounted = False
    with suppress(OSError):
        is_mounted = not subprocess.run(["mount", *arguments, folder], capture_output=True).returncode
    try:
        yield is_mounted
    finally:
        if is_mounted:
            subprocess.run(["umount", "--lazy", folder], check=True)
