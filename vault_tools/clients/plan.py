"""Works out, without writing, how each file must change to hold the wanted parts and no other of ours."""

import copy
import difflib
import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from vault_tools.clients import instructions, launcher
from vault_tools.clients.manifest import Manifest, Trace
from vault_tools.clients.parts import Part, UnusableError
from vault_tools.clients.settings_entries import Settings

_FORCE = "`memory install --force` replaces it, after a backup."
MEND = "Mend that, and run the command again."


class Problem(NamedTuple):
    cause: str
    fix: str

    def __str__(self) -> str:
        return f"{self.cause} {self.fix}"


class Step(NamedTuple):
    """`path` is the real file, behind any link. None for `old` or `new` means no file.

    `trace` is what to record afterwards. `displaces` is backed up first. `problem` says what was skipped.
    """

    path: Path
    what: str
    old: str | None
    new: str | None
    trace: Trace | None
    displaces: Path | None = None
    problem: Problem | None = None

    @property
    def action(self) -> str:
        if self.displaces:
            return "replace"
        if self.old == self.new:
            return "skip" if self.problem else "keep"
        return "create" if self.old is None else "remove" if self.new is None else "update"

    @property
    def diff(self) -> str:
        old, new = ((text or "").splitlines() for text in (self.old, self.new))
        lines = difflib.unified_diff(old, new, str(self.path), str(self.path), n=1, lineterm="")
        return "\n".join(lines).encode(errors="replace").decode()


def steps(parts: Sequence[Part], record: Manifest, vaults: Sequence[Path], force: bool = False) -> list[Step]:
    """One for each file, however many links lead to it. What was recorded and is not wanted goes."""
    by_file: dict[Path, Part] = {}
    for part in parts:
        by_file.setdefault(_place(part), part)
    for name, trace in record.files.items():
        by_file.setdefault(Path(name), Part(Path(name), trace.what, trace.form))
    return [step_for(part, record, vaults, force) for part in by_file.values()]


def step_for(part: Part, record: Manifest, vaults: Sequence[Path], force: bool = False) -> Step:
    path = _place(part)
    earlier = record.files.get(str(path))
    try:
        if any(_overlap((part.claim or path).resolve(), vault) for vault in vaults):
            raise UnusableError("is part of a vault")
        return (_ours if part.form == "file" else _theirs)(path, part, earlier, force)
    except (UnusableError, OSError, RuntimeError) as error:
        cause = error if isinstance(error, UnusableError) else f"cannot be read ({error})"
        return Step(path, part.what, None, None, earlier, problem=Problem(f"{part.path} {cause}.", MEND))


def _place(part: Part) -> Path:
    """A link in the place of a file of ours is someone else's. One to their settings is followed."""
    if part.form != "file":
        return Path(os.path.realpath(part.path))
    claim = part.claim or part.path
    return Path(os.path.realpath(claim.parent)) / part.path.relative_to(claim.parent)


def _ours(path: Path, part: Part, earlier: Trace | None, force: bool) -> Step:
    claim = path.parent if part.claim else path
    old, new = _read(path) if path.is_file() else None, part.text or None
    trace = Trace("file", part.what, digest=_digest(new)) if new else None
    if claim.is_symlink() and old == new:
        return Step(path, part.what, old, old, None)
    is_free = not os.path.lexists(claim) or (bool(part.claim) and claim.is_dir() and not any(claim.iterdir()))
    is_known = old is not None and (
        old == new or (earlier and earlier.digest == _digest(old)) or launcher.is_script(encoded(old))
    )
    if (is_free or is_known or (earlier and not os.path.lexists(path))) and not claim.is_symlink():
        return Step(path, part.what, old, new, trace)
    if new and force:
        return Step(path, part.what, old, new, trace, displaces=claim)
    cause = f"{claim} {'was edited' if earlier else 'is not ours'}."
    problem = Problem(cause, _FORCE if new else "Delete it yourself if you do not want it.")
    return Step(path, part.what, old, old, earlier if new else None, problem=problem)


def _theirs(path: Path, part: Part, earlier: Trace | None, force: bool) -> Step:
    if path.exists() and not path.is_file():
        raise UnusableError("is not a file")
    old = _read(path) if path.exists() else None
    if "\0" in (old or ""):
        raise UnusableError("is not UTF-8 text")
    trace = copy.deepcopy(earlier) or Trace(part.form, part.what, existed=old is not None)
    original = _restored(old or "", trace)
    if not (part.text or part.entries):
        is_spent = not trace.existed and not original.strip()
        return Step(path, part.what, old, None if old is None or is_spent else original, None)
    trace.what, taken = part.what, list[str]()
    if part.form == "block":
        new = instructions.with_block(old or "", part.text)
    else:
        settings = Settings(old or "", trace)
        settings.hold(part.entries, force)
        new, taken = settings.text, settings.taken
        original = _without_ours(old or "", trace) if settings.adopted else original
    if new != old and old is not None and not path.stat().st_mode & 0o200:
        raise UnusableError("is read-only")
    bare = _without_ours(new, trace)
    trace.digest, trace.patch = _digest(bare), _patch(bare, original)
    problem = Problem(f"`{taken[0]}` in {part.path} is not ours.", _FORCE) if taken else None
    return Step(path, part.what, old, new, trace, problem=problem)


def _without_ours(text: str, trace: Trace) -> str:
    if trace.form == "block":
        return instructions.with_block(text, "")
    settings = Settings(text, copy.deepcopy(trace))
    settings.hold([])
    return settings.text


def _restored(text: str, trace: Trace) -> str:
    bare = _without_ours(text, trace)
    if _digest(bare) != trace.digest:
        return bare
    lines = bare.splitlines(keepends=True)
    for start, end, original in reversed(trace.patch):
        lines[start:end] = [original]
    return "".join(lines)


def _patch(bare: str, original: str) -> list[tuple[int, int, str]]:
    """What taking our share out does not give back by itself, such as a missing final newline."""
    if bare == original:
        return []
    ours, theirs = bare.splitlines(keepends=True), original.splitlines(keepends=True)
    changes = difflib.SequenceMatcher(None, ours, theirs).get_opcodes()
    return [(start, end, "".join(theirs[i:j])) for kind, start, end, i, j in changes if kind != "equal"]


def encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _read(path: Path) -> str:
    return path.read_bytes().decode(errors="surrogateescape")


def _digest(text: str) -> str:
    return hashlib.sha256(encoded(text)).hexdigest()


def _overlap(one: Path, other: Path) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)
