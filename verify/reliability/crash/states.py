"""What a machine holds, in a form that is the same for two runs of one command."""

import re
from pathlib import Path
from typing import NamedTuple

from verify.reliability.machines import Machine
from verify.reliability.soak import audit
from verify.reliability.soak.model import words_in

# Ids, digests and times differ from run to run.
_VARYING = re.compile(r"\d+\.\d+|\d{4}-\d\d-\d\d[\dT:.Z]*|\b(?:\w{10}|(?=\w*\d)\w{7,})\b")
# Files that any command may make or change in passing.
_TRANSIENT = re.compile(r"/resident/|/unsaved/|lock$|/(uses|lookups)\.jsonl$|/machine\.json$|/records/used/")
_MOST_DIFFERENCE_CHARS = 1500

# The path and the text of each file.
Files = list[tuple[str, str]]


class State(NamedTuple):
    """What a machine and its remote hold."""

    vault: Files
    # The files in our folders outside the vault.
    private: Files
    status: list[str]
    # The made-up words in Git's objects.
    history: list[str]
    remote: list[str]

    def difference(self, other: "State") -> str:
        """Return a description of what this state has in place of the other's."""
        parts = []
        for name in self._fields:
            ours = set(getattr(self, name))
            theirs = set(getattr(other, name))
            if ours != theirs:
                parts.append(f"{name} has {ours - theirs}, not {theirs - ours}")
        return "; ".join(parts)[:_MOST_DIFFERENCE_CHARS] or "something is there twice"


def read(machine: Machine) -> State:
    """Return what a machine holds now."""
    home = machine.home
    status = ""
    objects = b""
    if (machine.vault / ".git/HEAD").exists():
        status = machine.git("--no-optional-locks", "status", "--short").decode()
        objects = audit.read_objects(machine, machine.vault)
    listing = machine.git("ls-tree", "-r", "--name-only", "main", folder=home.with_name("remote.git"))
    pushed = _VARYING.sub("#", listing.decode()).splitlines()
    return State(
        vault=normalize(read_files(machine.vault)),
        private=normalize(read_files(home / ".config") | read_files(home / ".local")),
        status=sorted(_VARYING.sub("#", status).splitlines()),
        history=sorted(words_in(objects)),
        remote=sorted(path for path in pushed if not _TRANSIENT.search(f"/{path}")),
    )


def read_files(folder: Path) -> dict[Path, bytes]:
    """Return the files below a folder, without Git's own and any that was about to replace another."""
    found = (file for file in folder.rglob("*") if ".git" not in file.parts and file.is_file())
    return {file: file.read_bytes() for file in found if not file.name.endswith(".memory-pending")}


def normalize(files: dict[Path, bytes]) -> Files:
    """Return the files that last, with whatever varies from run to run masked."""
    kept = {str(file): data.decode() for file, data in files.items() if not _TRANSIENT.search(str(file))}
    return sorted((_VARYING.sub("#", path), _mask(path, text)) for path, text in kept.items())


def _mask(path: str, text: str) -> str:
    if "/records/receipts/" in path:
        # Its end shows that it is whole.
        return text[-3:]
    if "\nsealed: aes" in text:
        return f"{len(text)} sealed bytes"
    return _VARYING.sub("#", text)
