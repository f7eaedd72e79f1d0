"""Works out, without writing, how each file must change to hold the wanted parts and no other of ours."""

import copy
import difflib
import hashlib
import os
import stat
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from vault_tools.clients import file_text, instructions, launcher
from vault_tools.clients.manifest import FileRecord, Manifest
from vault_tools.clients.parts import Part, UnusableError
from vault_tools.clients.settings_entries import SettingsEditor

MEND_HINT = "Mend that, and run the command again."
_FORCE_HINT = "`memory install --force` replaces it, after a backup."


class Problem(NamedTuple):
    """Why a file, or a part of it, is left alone."""

    cause: str
    fix: str

    def __str__(self) -> str:
        return f"{self.cause} {self.fix}"


class Step(NamedTuple):
    """The change to one file."""

    # The real file, behind any link.
    path: Path
    what: str
    # Its text before and after. None means no file.
    old: str | None
    new: str | None
    # What the manifest says of the file afterwards, if anything.
    record: FileRecord | None
    # The file or folder that is in the way, and is backed up first.
    displaces: Path | None = None
    problem: Problem | None = None

    @property
    def action(self) -> str:
        """What happens to the file: replace, skip, keep, create, remove or update."""
        if self.displaces:
            return "replace"
        if self.old == self.new:
            return "skip" if self.problem else "keep"
        if self.old is None:
            return "create"
        if self.new is None:
            return "remove"
        return "update"

    @property
    def diff(self) -> str:
        """The change as a unified diff, fit to print."""
        if "\0" in f"{self.old}{self.new}":
            return f"{self.path} is a binary file."
        old = (self.old or "").splitlines()
        new = (self.new or "").splitlines()
        lines = difflib.unified_diff(old, new, str(self.path), str(self.path), n=1, lineterm="")
        return "\n".join(lines).encode(errors="replace").decode()


def steps_for(
    parts: Sequence[Part], installed: Manifest, vaults: Sequence[Path], force: bool = False
) -> list[Step]:
    """Return one step for each file, however many links lead to it. What is installed and not wanted goes."""
    by_file: dict[Path, Part] = {}
    for part in parts:
        by_file.setdefault(_real_path(part), part)
    for name, record in installed.files.items():
        by_file.setdefault(Path(name), Part(path=Path(name), what=record.what, form=record.form))
    return [step_for(part, installed, vaults, force) for part in by_file.values()]


def step_for(part: Part, installed: Manifest, vaults: Sequence[Path], force: bool = False) -> Step:
    """Return the step that installs one part. A file in one of `vaults`, or in doubt, is left alone."""
    path = _real_path(part)
    earlier = installed.files.get(str(path))
    try:
        _require_outside((part.own_folder or path).resolve(), vaults)
        if part.belongs_to:
            main_step = step_for(part.belongs_to, installed, vaults, force)
            return _plan_file_beside(main_step, path, part, earlier, force)
        if part.form == "file":
            return _plan_own_file(path, part, earlier, force)
        return _plan_shared_file(path, part, earlier, force)
    except UnusableError as error:
        cause = str(error)
    except (OSError, RuntimeError) as error:
        # `resolve` raises RuntimeError for a loop of links.
        cause = f"cannot be read ({error})"
    problem = Problem(f"{part.path} {cause}.", MEND_HINT)
    return Step(path=path, what=part.what, old=None, new=None, record=earlier, problem=problem)


def _real_path(part: Part) -> Path:
    """Return the file to write.

    A link to a person's settings is followed. One where a file of ours belongs is not: it is theirs.
    """
    if part.form != "file":
        return Path(os.path.realpath(part.path))
    main_part = part.belongs_to or part
    outer = (main_part.own_folder or part.path).parent
    return Path(os.path.realpath(outer)) / part.path.relative_to(outer)


def _require_outside(path: Path, vaults: Sequence[Path]) -> None:
    if any(path.is_relative_to(vault) or vault.is_relative_to(path) for vault in vaults):
        raise UnusableError("is part of a vault")


def _plan_own_file(path: Path, part: Part, earlier: FileRecord | None, force: bool) -> Step:
    """Plan a file that is ours as a whole."""
    place = path.parent if part.own_folder else path
    old = file_text.read(path) if path.is_file() else None
    new = part.text or None
    step = Step(path=path, what=part.what, old=old, new=new, record=_own_record(part))

    if place.is_symlink():
        if old == new:
            # The person has linked the right text into place. It stays theirs.
            return step._replace(record=None)
    elif _is_free(place, part) or _is_ours(step, earlier):
        return step
    if new and force:
        return step._replace(displaces=place)
    cause = f"{place} was edited." if earlier else f"{place} is not ours."
    if new:
        return step._replace(new=old, record=earlier, problem=Problem(cause, _FORCE_HINT))
    return step._replace(new=old, problem=Problem(cause, "Delete it yourself if you do not want it."))


def _plan_file_beside(
    main_step: Step, path: Path, part: Part, earlier: FileRecord | None, force: bool
) -> Step:
    """Plan a file of ours in the folder of another, whose step is `main_step` and is carried out first."""
    if main_step.displaces:
        # The whole folder will have moved to the backups.
        return Step(path=path, what=part.what, old=None, new=part.text, record=_own_record(part))
    if main_step.record is None or path.parent.is_symlink():
        # The folder is the person's, and `main_step` reports that if it matters.
        return Step(path=path, what=part.what, old=None, new=None, record=None)
    return _plan_own_file(path, part, earlier, force)


def _own_record(part: Part) -> FileRecord | None:
    """Return what the manifest says of a whole file of ours, which is nothing if the file is not wanted."""
    if not part.text:
        return None
    return FileRecord(form="file", what=part.what, digest=_digest(part.text))


def _is_free(place: Path, part: Part) -> bool:
    """Return whether nothing is at `place`, or only an empty folder where the part needs a folder."""
    if not os.path.lexists(place):
        return True
    return part.own_folder is not None and place.is_dir() and not any(place.iterdir())


def _is_ours(step: Step, earlier: FileRecord | None) -> bool:
    """Return whether the file is as we wrote it or would write it, or is one of ours that was deleted."""
    if step.old is None:
        return earlier is not None and not os.path.lexists(step.path)
    is_as_recorded = earlier is not None and earlier.digest == _digest(step.old)
    return is_as_recorded or step.old == step.new or launcher.is_script(step.old)


def _plan_shared_file(path: Path, part: Part, earlier: FileRecord | None, force: bool) -> Step:
    """Plan our block or our entries in a file that is the person's."""
    old = _read_shared_file(path)
    text = old or ""
    record = copy.deepcopy(earlier) or FileRecord(form=part.form, what=part.what, existed=old is not None)
    original = _restore_original(text, record)
    if not (part.text or part.entries):
        was_only_ours = not record.existed and not original.strip()
        remainder = None if old is None or was_only_ours else original
        return Step(path=path, what=part.what, old=old, new=remainder, record=None)

    problem = None
    if part.form == "block":
        new = instructions.with_block(text, part.text)
    else:
        editor = SettingsEditor(text, record)
        editor.set_entries(part.entries, force)
        new = editor.text
        if editor.adopted:
            original = _without_ours(text, record)
        if editor.taken:
            problem = Problem(f"`{editor.taken[0]}` in {part.path} is not ours.", _FORCE_HINT)
    if old is not None and new != old and not path.stat().st_mode & stat.S_IWUSR:
        raise UnusableError("is read-only")

    stripped = _without_ours(new, record)
    record.what = part.what
    record.digest = _digest(stripped)
    record.patch = _make_patch(stripped, original)
    return Step(path=path, what=part.what, old=old, new=new, record=record, problem=problem)


def _read_shared_file(path: Path) -> str | None:
    if not path.exists():
        return None
    if not path.is_file():
        raise UnusableError("is not a file")
    text = file_text.read(path)
    if "\0" in text:
        raise UnusableError("is not UTF-8 text")
    return text


def _without_ours(text: str, record: FileRecord) -> str:
    if record.form == "block":
        return instructions.without_block(text)
    editor = SettingsEditor(text, copy.deepcopy(record))
    editor.set_entries([])
    return editor.text


def _restore_original(text: str, record: FileRecord) -> str:
    """Return the file without our part: to the byte as it was, unless someone has changed it since."""
    stripped = _without_ours(text, record)
    if _digest(stripped) != record.digest:
        return stripped
    lines = stripped.splitlines(keepends=True)
    for start, end, original in reversed(record.patch):
        lines[start:end] = [original]
    return "".join(lines)


def _make_patch(stripped: str, original: str) -> list[tuple[int, int, str]]:
    """Return what taking our part out does not give back by itself, such as a missing final newline."""
    if stripped == original:
        return []
    original_lines = original.splitlines(keepends=True)
    matcher = difflib.SequenceMatcher(None, stripped.splitlines(keepends=True), original_lines)
    return [
        (start, end, "".join(original_lines[original_start:original_end]))
        for kind, start, end, original_start, original_end in matcher.get_opcodes()
        if kind != "equal"
    ]


def _digest(text: str) -> str:
    return hashlib.sha256(file_text.to_bytes(text)).hexdigest()
