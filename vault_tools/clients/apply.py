"""Carries out a plan's steps, recording each in the manifest as it is done."""

import os
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from vault_tools.clients import file_text, manifest
from vault_tools.clients.manifest import Manifest
from vault_tools.clients.plan import MEND_HINT, Problem, Step
from vault_tools.vault import disk

# The umask narrows both.
_PROGRAM_MODE = 0o777
_FILE_MODE = 0o666
# For a launcher that has lost its execute bit.
_REPAIRED_PROGRAM_MODE = 0o755


def apply_steps(steps: Iterable[Step], installed: Manifest) -> list[Step]:
    """Write each step, and return the steps as they turned out.

    A file that cannot be written is skipped, and the rest go on.
    """
    _record_new_folders(manifest.path(), installed)
    installed.save()
    done = []
    for step in steps:
        try:
            _write(step, installed)
        except OSError as error:
            problem = Problem(f"{step.path} could not be written: {error.strerror}.", MEND_HINT)
            done.append(step._replace(new=step.old, displaces=None, problem=problem))
            continue
        done.append(step)
        installed.files.pop(str(step.path), None)
        if step.record:
            installed.files[str(step.path)] = step.record
        installed.save()
    return done


def clean_up(installed: Manifest) -> None:
    """Remove the folders that we made and that are empty now, and put back what `--force` moved away."""
    # In this order, a folder comes after those inside it.
    for folder in sorted(installed.folders, reverse=True):
        with suppress(OSError):
            os.rmdir(folder)
    _restore_backups(installed)
    installed.folders = [folder for folder in installed.folders if os.path.isdir(folder)]
    if installed.files:
        installed.save()
    else:
        _remove_manifest(installed)


def _write(step: Step, installed: Manifest) -> None:
    if step.displaces:
        _back_up(step.displaces, installed)
    if step.new is None:
        if step.old is not None:
            step.path.unlink()
        return
    is_program = step.what == "launcher"
    if step.displaces or step.new != step.old:
        _record_new_folders(step.path, installed)
        disk.replace(step.path, file_text.to_bytes(step.new), _PROGRAM_MODE if is_program else _FILE_MODE)
    is_ours = step.record is not None and step.problem is None
    if is_program and is_ours and not os.access(step.path, os.X_OK):
        step.path.chmod(_REPAIRED_PROGRAM_MODE)


def _record_new_folders(file: Path, installed: Manifest) -> None:
    """Record the folders that writing `file` will create."""
    installed.folders += [str(folder) for folder in file.parents if not folder.exists()]


def _back_up(path: Path, installed: Manifest) -> None:
    """Move a file or folder that is in our way into a new folder among the backups."""
    backups = manifest.path().with_name("agent-memory-backups")
    backups.mkdir(mode=0o700, exist_ok=True)
    backup = Path(tempfile.mkdtemp(prefix="", dir=backups), path.name)
    shutil.move(path, backup)
    installed.backups.setdefault(str(path), str(backup))


def _restore_backups(installed: Manifest) -> None:
    """Move back each backup whose place is free again."""
    for place, backup in list(installed.backups.items()):
        if os.path.lexists(place) or not os.path.lexists(backup):
            continue
        shutil.move(backup, place)
        del installed.backups[place]
        folder = Path(backup).parent
        with suppress(OSError):
            folder.rmdir()
            folder.parent.rmdir()


def _remove_manifest(installed: Manifest) -> None:
    file = manifest.path()
    file.unlink(missing_ok=True)
    if str(file.parent) in installed.folders:
        with suppress(OSError):
            file.parent.rmdir()
