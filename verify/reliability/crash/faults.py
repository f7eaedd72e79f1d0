"""The ways in which a trial is made to go wrong. Each returns a word on how its command ended."""

import os
import random
import resource
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from verify.reliability.crash import forks
from verify.reliability.crash.cases import KEPT
from verify.reliability.crash.trials import Trial
from verify.reliability.machines import Answer, Failure, code_of, require

_BLOCK_BYTES = 4096
# A full disk has fewer than 2 to this power of blocks free.
_MOST_FREE_EXPONENT = 6
# Where nothing can be mounted, each file may have so many bytes for each block that would have been free.
_FILE_BYTES_TO_A_BLOCK = 64
_KILL_ATTEMPTS = 10
_JOURNAL_ATTEMPTS = 200
# After a kill that came in time the next may come this much later, so that the last steps are reached too.
_LENGTHENING = 1.05
_EMPTIED_SHARE = 0.25


def kill(trial: Trial, chance: random.Random) -> str:
    """Kill the command at a random moment."""
    return _kill(trial, chance, served=False)


def kill_with_server(trial: Trial, chance: random.Random) -> str:
    """Kill the resident process at a random moment, or the command if that does its own work."""
    return _kill(trial, chance, served=True)


def _kill(trial: Trial, chance: random.Random, served: bool) -> str:
    """Kill ever earlier, until a kill comes before the answer. Of those too late, check only the first."""
    for attempt in range(_KILL_ATTEMPTS):
        delay = chance.random() * trial.seconds
        ended = forks.run(trial.machine, trial.words, served=served, kill_after=delay)
        if not ended.answer:
            killed = "the server" if ended.was_served else "the command"
            left = "left it visibly unfinished" if trial.is_halfway() else "fell between its steps"
            trial.check(None)
            trial.seconds *= _LENGTHENING
            return f"of {killed}, and {left}"
        require(ended.answer["ok"], f"It failed by itself: {ended.answer}")
        if attempt == 0:
            trial.check(ended.answer)
        trial.seconds = min(trial.seconds, ended.seconds)
        trial.reset()
    return "came too late each time"


def full_disk(trial: Trial, chance: random.Random) -> str:
    """Run the command with a random few blocks free, so that each step gets to be the one that fails."""
    home = trial.machine.home
    blocks = int(2 ** chance.uniform(0, _MOST_FREE_EXPONENT)) - 1
    with _mounted(home, "-t", "tmpfs", "-o", "size=8m", "tmpfs") as is_mounted:
        if is_mounted:
            trial.reset()
            filler = home / "filler"
            filler.write_bytes(bytes(shutil.disk_usage(home).free - blocks * _BLOCK_BYTES))
            answer = forks.run(trial.machine, trial.words).answer
            filler.unlink()
            return f"{_check_answer(trial, answer)}, on a full tmpfs"

    def limit_file_size() -> None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (blocks * _FILE_BYTES_TO_A_BLOCK, resource.RLIM_INFINITY))

    answer = forks.run(trial.machine, trial.words, set_limits=limit_file_size).answer
    return f"{_check_answer(trial, answer)}, on RLIMIT_FSIZE"


def read_only(trial: Trial, chance: random.Random) -> str:
    """Run the command, and then a search, on a vault that cannot be written."""
    vault = trial.machine.vault
    vault.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        if stack.enter_context(_mounted(vault, "--bind", "-o", "ro", str(vault))):
            how = "a read-only mount"
        elif os.getuid() == 0:
            return "not tried, since root may write anywhere and may not mount here"
        else:
            how = "permissions"
            for path in [vault, *vault.rglob("*")]:
                mode = path.stat().st_mode
                stack.callback(path.chmod, mode)
                path.chmod(mode & 0o555)
        answer = forks.run(trial.machine, trial.words).answer
        if (vault / "vault.yaml").exists():
            _require_found(trial)
    return f"{_check_answer(trial, answer)}, by {how}"


def short_journal(trial: Trial, chance: random.Random) -> str:
    """Cut short the journal that a kill left. That write may be lost, and nothing else may be."""
    machine = trial.machine
    journal = machine.vault / ".git/agent-memory/journal.json"
    for _ in range(_JOURNAL_ATTEMPTS):
        forks.run(machine, trial.words, kill_after=chance.random() * trial.seconds)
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
    """Cut some of the cache's files short. A search must give the same answer."""
    before = _require_found(trial)
    files = sorted(file for file in (trial.machine.home / ".cache").rglob("*") if file.is_file())
    for file in chance.sample(files, chance.randint(1, len(files))):
        _truncate(file, chance)
    require(_require_found(trial) == before, "The answer has changed.")
    trial.check(None)
    return "rebuilt"


def short_git_index(trial: Trial, chance: random.Random) -> str:
    """Cut Git's index short. What was staged is gone, so a write must ask the person to delete the rest."""
    machine = trial.machine
    index = machine.vault / ".git/index"
    _truncate(index, chance)
    _require_found(trial)
    answer = forks.run(machine, trial.words).answer
    require(answer and str(index) in answer.get("error", {}).get("hint", ""), f"It names no fix: {answer}")
    index.unlink()
    trial.must(*trial.words, scoped=False)
    trial.require_health()
    return "refused, naming the fix"


def short_model(trial: Trial, chance: random.Random) -> str:
    """Cut one of the model's files short. Search must go on with keywords, and name the fix."""
    copy = Path(shutil.copytree(trial.machine.model, trial.machine.home / "model"))
    _truncate(copy / chance.choice(("model.safetensors", "tokenizer.json")), chance)
    machine = trial.machine._replace(model=str(copy))
    found = machine.spawn("search", KEPT, "--all")
    require(found.get("mode") == "keyword" and found["hits"], f"A search fails: {found}")
    require("memory model fetch" in str(found["warnings"]), f"It names no fix: {found['warnings']}")
    answer = machine.spawn("remember", "Still here.", "--global")
    require(answer["ok"], f"A write fails: {answer}")
    return "searched by keywords"


def _check_answer(trial: Trial, answer: Answer | None) -> str:
    require(answer, "It gave no answer.")
    trial.check(answer)
    return "refused" if answer and code_of(answer) else "done"


def _require_found(trial: Trial) -> Answer:
    found = trial.must("search", KEPT)
    require(found["hits"], f"A search finds nothing: {found}")
    return found


def _truncate(file: Path, chance: random.Random) -> None:
    """Empty a file, or cut it at a random length."""
    length = chance.randrange(file.stat().st_size - 1)
    if chance.random() < _EMPTIED_SHARE:
        length = 0
    os.truncate(file, length)


@contextmanager
def _mounted(folder: Path, *arguments: str) -> Iterator[bool]:
    """Mount something on a folder, and yield whether this user was allowed to."""
    is_mounted = False
    with suppress(OSError):
        is_mounted = not subprocess.run(["mount", *arguments, folder], capture_output=True).returncode
    try:
        yield is_mounted
    finally:
        if is_mounted:
            subprocess.run(["umount", "--lazy", folder], check=True)
