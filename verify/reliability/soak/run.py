"""Sets up the machines, lets the workers loose, and audits what they leave."""

import multiprocessing
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from verify.reliability.soak import audit
from verify.reliability.soak.machines import Machine, described, require
from verify.reliability.soak.model import Model, words_in
from verify.reliability.soak.worker import Job, Outcome, fill, work

WORKERS = 6


def soak(
    top: Path, model: str, seed: int, steps: int, seconds: float, entries: int
) -> tuple[list[Outcome], list[str]]:
    """Each worker's outcome after `steps` steps, and all failures.

    An erasure restarts the resident process, so a second one serves a vault that never syncs or forgets.
    """
    served, plain, third, alone = (
        Machine(top / name, model) for name in ("served", "plain", "third", "alone")
    )
    clones, remote = [served, plain, third], top / "remote.git"
    _connect(clones, remote)
    alone.must("commit", *alone.scope("shop"))
    with (
        served.serving() as restarted,
        alone.serving() as lasting,
        ProcessPoolExecutor(WORKERS, multiprocessing.get_context("spawn")) as pool,
    ):
        places = [*[(served, restarted), (plain, None)] * 2, (third, None), (alone, lasting)]
        jobs = [
            Job(
                f"{machine.home.name}-{number}",
                machine,
                server,
                machine in clones,
                seed,
                steps,
                seconds,
                entries,
            )
            for number, (machine, server) in enumerate(places, 1)
        ]
        models = [fill(job) for job in jobs]
        # The second round brings each clone what the later ones wrote.
        for clone in clones * 2:
            require((answer := clone.sync())["ok"], f"The first sync of {clone.home.name} failed: {answer}")
        outcomes = list(pool.map(work, jobs, models))
        ended = [one for one in (served, alone) if not one.is_served()]
    *shared, own = (outcome.model for outcome in outcomes)
    failures = [failure for outcome in outcomes for failure in outcome.failures]
    failures += [f"The resident process on {machine.home.name} has ended." for machine in ended]
    audits = [_converged(clones, remote, shared), *(_audited(clone, shared) for clone in clones)]
    for found in (*audits, _audited(alone, [own])):
        try:
            failures += found
        except Exception as error:
            failures.append(described(error))
    return outcomes, failures


def _connect(clones: list[Machine], remote: Path) -> None:
    first, key = clones[0], str(remote.with_name("sealing.key"))
    first.git("init", "-q", "--bare", "-b", "main", remote.name, folder=remote.parent)
    first.must("remember", "The first sealed entry.", "--confidentiality=restricted", *first.scope("shop"))
    first.must("restricted", "key", "export", key)
    for clone in clones:
        clone.scope("shop")
        clone.must("sync", f"--remote={remote}")
        clone.must("restricted", "key", "import", key)


def _converged(clones: list[Machine], remote: Path, models: list[Model]) -> Iterator[str]:
    # What arrives in the second round changes each machine's record of the entries that it has used.
    for turn, clone in enumerate(clones * 4, 1):
        require((answer := clone.sync())["ok"], f"The last sync of {clone.home.name} failed: {answer}")
        if turn > len(clones) and len({clone.git("rev-parse", "HEAD") for clone in clones}) == 1:
            break
    else:
        yield "The clones have not converged."
    clones[0].git("gc", "-q", "--prune=now", folder=remote)
    left = words_in(audit.objects(clones[0], remote)) & audit.secrets_of(models)
    yield from (f"The remote still has {word}" for word in sorted(left))


def _audited(machine: Machine, models: list[Model]) -> Iterator[str]:
    machine.must("commit")
    yield from (f"{machine.home.name} {found}" for found in audit.differences(machine, models))
