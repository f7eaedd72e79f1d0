"""Carries out a plan's steps, recording each as it is done."""

import os
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from vault_tools.clients import manifest
from vault_tools.clients.manifest import Manifest
from vault_tools.clients.plan import MEND, Problem, Step, encoded
from vault_tools.vault import disk


def apply(steps: Iterable[Step], record: Manifest) -> list[Step]:
    """Returns the steps as they turned out: a file that cannot be written is skipped, and the rest go on."""
    done = []
    _note_new_folders(manifest.path(), record)
    record.save()
    for step in steps:
        try:
            _write(step, record)
        except OSError as error:
            problem = Problem(f"{step.path} could not be written: {error.strerror}.", MEND)
            done.append(step._replace(new=step.old, displaces=None, problem=problem))
            continue
        done.append(step)
        record.files.pop(str(step.path), None)
        if step.trace:
            record.files[str(step.path)] = step.trace
        record.save()
    return done


def tidy(record: Manifest) -> None:
    """Remove the folders that we made and that are empty now, and put back what `--force` moved away."""
    for folder in sorted(record.folders, reverse=True):
        with suppress(OSError):
            os.rmdir(folder)
    for place, backup in list(record.backups.items()):
        if not os.path.lexists(place) and os.path.lexists(backup):
            shutil.move(backup, place)
            del record.backups[place]
            with suppress(OSError):
                os.rmdir(Path(backup).parent)
                os.rmdir(Path(backup).parents[1])
    record.folders = [folder for folder in record.folders if os.path.isdir(folder)]
    if record.files:
        record.save()
    else:
        manifest.path().unlink(missing_ok=True)
        if str(manifest.path().parent) in record.folders:
            with suppress(OSError):
                manifest.path().parent.rmdir()


def _write(step: Step, record: Manifest) -> None:
    if step.displaces:
        backups = manifest.path().with_name("agent-memory-backups")
        backups.mkdir(mode=0o700, exist_ok=True)
        backup = Path(tempfile.mkdtemp(prefix="", dir=backups), step.displaces.name)
        shutil.move(step.displaces, backup)
        record.backups.setdefault(str(step.displaces), str(backup))
    if step.new is None:
        if step.old is not None:
            step.path.unlink()
        return
    if step.displaces or step.new != step.old:
        _note_new_folders(step.path, record)
        disk.replace(step.path, encoded(step.new), 0o777 if step.what == "launcher" else 0o666)
    if step.what == "launcher" and step.trace and not step.problem and not os.access(step.path, os.X_OK):
        step.path.chmod(0o755)


def _note_new_folders(file: Path, record: Manifest) -> None:
    record.folders += [str(folder) for folder in file.parents if not folder.exists()]
