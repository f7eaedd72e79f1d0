"""Sets up the machines, runs the workers, and audits what they leave."""

import multiprocessing
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from verify.reliability.machines import Machine, describe, require
from verify.reliability.soak import audit
from verify.reliability.soak.model import Model, words_in
from verify.reliability.soak.worker import Job, Outcome, fill, work

WORKERS = 6

_MOST_LAST_SYNC_ROUNDS = 4


def soak(
    top: Path, model: str, seed: int, steps: int, seconds: float, entries: int
) -> tuple[list[Outcome], list[str]]:
    """Return each worker's outcome after `steps` steps, and all failures.

    An erasure restarts the resident process, so a second one serves a vault that never syncs or forgets.
    """
    served = Machine(top / "served", model)
    plain = Machine(top / "plain", model)
    third = Machine(top / "third", model)
    alone = Machine(top / "alone", model)
    clones = [served, plain, third]
    remote = top / "remote.git"
    _connect(clones, remote)
    alone.must("commit", *alone.scope("shop"))
    with (
        served.serving() as served_pid,
        alone.serving() as alone_pid,
        ProcessPoolExecutor(WORKERS, multiprocessing.get_context("spawn")) as pool,
    ):
        servers = {served: served_pid, alone: alone_pid}
        jobs = [
            Job(
                name=f"{machine.home.name}-{number}",
                machine=machine,
                server=servers.get(machine),
                has_remote=machine in clones,
                seed=seed,
                steps=steps,
                seconds=seconds,
                entries=entries,
            )
            for number, machine in enumerate((served, plain, served, plain, third, alone), 1)
        ]
        models = [fill(job) for job in jobs]
        # The second round brings each clone what the later ones wrote.
        for clone in clones * 2:
            _sync(clone, "first")
        outcomes = list(pool.map(work, jobs, models))
        ended = [machine for machine in servers if not machine.is_served()]

    failures = [failure for outcome in outcomes for failure in outcome.failures]
    failures += [f"The resident process on {machine.home.name} has ended." for machine in ended]
    *shared_models, own_model = (outcome.model for outcome in outcomes)
    failures += _collect(_converge(clones, remote, shared_models))
    for clone in clones:
        failures += _collect(_audit(clone, shared_models))
    failures += _collect(_audit(alone, [own_model]))
    return outcomes, failures


def _collect(failures: Iterator[str]) -> Iterator[str]:
    """Yield an audit's failures, and as the last one any error that ends it."""
    try:
        yield from failures
    except Exception as error:
        yield describe(error)


def _sync(clone: Machine, which: str) -> None:
    answer = clone.sync()
    require(answer["ok"], f"The {which} sync of {clone.home.name} failed: {answer}")


def _connect(clones: list[Machine], remote: Path) -> None:
    """Give the clones one remote, and one key for sealed entries."""
    first = clones[0]
    key = str(remote.with_name("sealing.key"))
    first.git("init", "-q", "--bare", "-b", "main", remote.name, folder=remote.parent)
    first.must("remember", "The first sealed entry.", "--confidentiality=restricted", *first.scope("shop"))
    first.must("restricted", "key", "export", key)
    for clone in clones:
        clone.scope("shop")
        clone.must("sync", f"--remote={remote}")
        clone.must("restricted", "key", "import", key)


def _converge(clones: list[Machine], remote: Path, models: list[Model]) -> Iterator[str]:
    """Sync until all clones are at one commit, and yield a failure if not or if the remote has a secret."""
    # What arrives in the second round changes each machine's record of the entries that it has used.
    for turn, clone in enumerate(clones * _MOST_LAST_SYNC_ROUNDS, 1):
        _sync(clone, "last")
        if turn > len(clones) and len({clone.git("rev-parse", "HEAD") for clone in clones}) == 1:
            break
    else:
        yield "The clones have not converged."
    clones[0].git("gc", "-q", "--prune=now", folder=remote)
    left = words_in(audit.read_objects(clones[0], remote)) & audit.secrets_of(models)
    yield from (f"The remote still has {word}" for word in sorted(left))


def _audit(machine: Machine, models: list[Model]) -> Iterator[str]:
    machine.must("commit")
    yield from (f"{machine.home.name} {found}" for found in audit.find_differences(machine, models))
