"""What a machine holds, in a form that is the same for two runs of one command."""

import re
from pathlib import Path
from typing import NamedTuple

from verify.reliability.soak import audit
from verify.reliability.soak.machines import Machine
from verify.reliability.soak.model import words_in

# Ids, digests and times differ from run to run.
_VARYING = re.compile(r"\d+\.\d+|\d{4}-\d\d-\d\d[\dT:.Z]*|\b(?:\w{10}|(?=\w*\d)\w{7,})\b")
_PASSING = re.compile(r"/resident/|/unsaved/|lock$|/(uses|lookups)\.jsonl$|/machine\.json$|/records/used/")

Files = list[tuple[str, str]]


class State(NamedTuple):
    """`private` are the files in our folders outside the vault, and `history` the words that Git has."""

    vault: Files
    private: Files
    status: list[str]
    history: list[str]
    remote: list[str]

    def difference(self, other: "State") -> str:
        pairs = ((name, {*getattr(self, name)}, {*getattr(other, name)}) for name in self._fields)
        said = (f"{name} has {mine - its}, not {its - mine}" for name, mine, its in pairs if mine != its)
        return "; ".join(said)[:1500] or "something is there twice"


def of(machine: Machine) -> State:
    home, remote = machine.home, machine.home.with_name("remote.git")
    has_git = (machine.vault / ".git/HEAD").exists()
    status = machine.git("--no-optional-locks", "status", "--short").decode() if has_git else ""
    sent = machine.git("ls-tree", "-r", "--name-only", "main", folder=remote).decode()
    return State(
        steady(files_in(machine.vault)),
        steady(files_in(home / ".config") | files_in(home / ".local")),
        sorted(_VARYING.sub("#", status).splitlines()),
        sorted(words_in(audit.objects(machine, machine.vault))) if has_git else [],
        sorted(path for path in _VARYING.sub("#", sent).splitlines() if not _PASSING.search(f"/{path}")),
    )


def files_in(folder: Path) -> dict[Path, bytes]:
    """Without Git's own, and the one that was about to replace another."""
    found = (file for file in folder.rglob("*") if ".git" not in file.parts and file.is_file())
    return {file: file.read_bytes() for file in found if not file.name.endswith(".memory-pending")}


def steady(files: dict[Path, bytes]) -> Files:
    kept = ((str(file), data.decode()) for file, data in files.items() if not _PASSING.search(str(file)))
    return sorted((_VARYING.sub("#", path), _text(path, text)) for path, text in kept)


def _text(path: str, text: str) -> str:
    if "/records/receipts/" in path:
        return text[-3:]
    if "\nsealed: aes" in text:
        return f"{len(text)} sealed bytes"
    return _VARYING.sub("#", text)
