"""Compares what is on a machine's disk with the workers' models, by plain reads and the `git` program."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from verify.reliability.machines import Failure, Machine
from verify.reliability.soak.model import Model, words_in

_ERASURE_PLAN = "erasure.jsonl"
_ERASURE_SECONDS = 60


def find_traces(machine: Machine, words: set[str]) -> list[str]:
    """Return each place on a machine where one of the words is: a name, a file or a Git object."""
    places = {"a Git object": words_in(read_objects(machine, machine.vault))}
    for folder, _, names in os.walk(machine.home):
        for file in (Path(folder, name) for name in names):
            # Other processes go on working, and a socket cannot be read.
            with suppress(OSError):
                places[str(file)] = words_in(bytes(file) + b" " + file.read_bytes())
    return [f"{word} in {place}" for place, found in places.items() for word in sorted(found & words)]


def find_lasting_traces(machine: Machine, words: set[str]) -> list[str]:
    """Return the traces, after waiting for another process's erasure whose plan holds the words."""
    deadline = time.monotonic() + _ERASURE_SECONDS
    while True:
        found = find_traces(machine, words)
        if time.monotonic() > deadline or not any(trace.endswith(_ERASURE_PLAN) for trace in found):
            return found
        time.sleep(1)


def read_objects(machine: Machine, repository: Path, attempts: int = 5) -> bytes:
    """Return the content of all of a repository's objects."""
    try:
        return machine.git("cat-file", "--batch-all-objects", "--batch", "--unordered", folder=repository)
    except Failure:
        # A repack in another process can take an object away between the listing and the read.
        if not attempts:
            raise
        return read_objects(machine, repository, attempts - 1)


def secrets_of(models: list[Model]) -> set[str]:
    """Return the words that no disk may hold in the clear."""
    secrets: set[str] = set()
    for model in models:
        secrets |= model.erased
        for entry in model.entries:
            if entry.is_sealed:
                secrets |= entry.words
    return secrets


def find_differences(machine: Machine, models: list[Model]) -> Iterator[str]:
    """Yield how a machine differs from the models. All must be committed and synced, with no worker left."""
    root = machine.vault
    files = {file.relative_to(root).as_posix(): words_in(file.read_bytes()) for file in root.rglob("*.md")}
    history = words_in(machine.git("log", "-p", "--format="))
    anywhere: set[str] = set()
    guidance: set[str] = set()
    for path, words in files.items():
        anywhere |= words
        if path.startswith(("global/", "projects/")):
            guidance |= words

    for model in models:
        yield from (f"lost the shared line {word}" for word in model.lines if word not in anywhere)
        for entry in model.having("active", "evidence", "candidate"):
            if files.get(entry.path) != {entry.name, entry.word}:
                yield f"has {files.get(entry.path)} in place of {entry}"
        for entry in model.having("candidate", "removed"):
            if entry.words & guidance:
                yield f"has as guidance {entry}"
        for entry in model.having("active", "evidence", "candidate", "removed"):
            yield from (f"lost from history {word} of {entry}" for word in entry.words - history)
        for entry in model.having("sealed"):
            if entry.word not in str(machine.call("restricted", "read", entry.path)):
                yield f"cannot unseal {entry}"

    yield from (f"still has {trace}" for trace in find_traces(machine, secrets_of(models)))
    if status := machine.git("status", "--short"):
        yield f"has uncommitted changes: {status[:300]!r}"
    if problems := machine.must("doctor")["problems"]:
        yield f"has problems: {problems}"
    machine.git("fsck", "--strict")
