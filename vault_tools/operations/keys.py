"""Carries the sealing key to a backup or to another machine."""

import os
from dataclasses import dataclass
from typing import Annotated

from vault_tools.errors import VaultError
from vault_tools.operations.requests import Arg, Request
from vault_tools.operations.results import Done
from vault_tools.operations.session import Session
from vault_tools.vault import sealing, workspaces
from vault_tools.vault.text import decode


@dataclass(frozen=True)
class KeyFile(Request[Done]):
    file: Annotated[str, Arg("a file outside the vault", "FILE")]


def export_key(session: Session, request: KeyFile) -> Done:
    keys, file = sealing.Keys(session.vault), workspaces.absolute(request.file)
    if not keys.keys:
        raise keys.missing("This vault has no sealing key on this machine.")
    if any(map(file.is_relative_to, session.vault_roots)):
        raise VaultError(
            "bad_path", "A key inside a vault would be committed with it.", "Name a file elsewhere."
        )
    if file.exists():
        raise VaultError("exists", f"{file} already exists.", "Name a new file.")
    with open(file, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as stream:
        stream.write(keys.export())
    return Done(f"The key is in {file}. Whoever has it can read every sealed entry, so keep it safe.")


def import_key(session: Session, request: KeyFile) -> Done:
    with open(workspaces.absolute(request.file), "rb") as stream:
        arriving = sealing.parse_keys(decode(stream.read(65_536), request.file), request.file)
    with session.writer.locked():
        keys = sealing.Keys(session.vault)
        keys.add(arriving)
    return Done(f"The key was added. Keys for this vault on this machine: {len(keys.keys)}.")
