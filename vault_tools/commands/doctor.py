"""Looks through the whole vault for what a person should mend. It changes nothing."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from vault_tools.core.blocks import Block, Line
from vault_tools.core.requests import AllProjects, Budget, Request
from vault_tools.core.results import Recalled, capped
from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.models.store import MULTILINGUAL, ModelStore
from vault_tools.text.decoding import well_formed
from vault_tools.vault import app_dirs, commit_policy, hand_edits, layout, limits, pending_erasure, scan
from vault_tools.vault.format import documents
from vault_tools.vault.format.documents import Document
from vault_tools.vault.git import history, locks
from vault_tools.vault.git.remote import Remote
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.secrets import sealing
from vault_tools.vault.secrets.detection import find_secrets

_WELL_COVERED = 0.8


@dataclass(frozen=True)
class Finding:
    path: str | None
    line: int | None
    message: str
    hint: str


@dataclass(frozen=True)
class Diagnosis(Recalled):
    """`problems` need mending; `notes` are advice."""

    problems: list[Finding]
    notes: list[Finding]

    @property
    def exit_code(self) -> int:
        return int(bool(self.problems))

    def blocks(self) -> Iterator[Block]:
        for label, style, findings in (("Problem", "red", self.problems), ("Note", "yellow", self.notes)):
            for found in findings:
                named = found.path and (found.line or found.path not in found.message)
                place = f"{found.path}{f':{found.line}' if found.line else ''}: " if named else ""
                yield Line(f"{label}: {place}{found.message}", style)
                yield Line(f"  {found.hint}", "dim")
        if not self.problems:
            yield Line("No problems found.", "green")


@dataclass(frozen=True, kw_only=True)
class Doctor(Request[Diagnosis]):
    all: AllProjects = True
    budget: Budget = limits.OUTPUT_CHARS


class _Found(NamedTuple):
    finding: Finding
    is_problem: bool = True


def doctor(session: Session, request: Doctor) -> Diagnosis:
    found: list[_Found] = []
    for examine in (_settings, _files, _git, _model):
        try:
            found += examine(session)
        except VaultError as error:
            found.append(_problem(None, error))
    found = sorted(dict.fromkeys(found), key=lambda item: not item.is_problem)
    kept = capped(found, lambda item: 40 + len(item.finding.message + item.finding.hint), request.budget)
    problems, notes = (
        [item.finding for item in kept if item.is_problem is wanted] for wanted in (True, False)
    )
    return Diagnosis(problems, notes, omitted=len(found) - len(kept))


def _problem(path: str | None, error: VaultError) -> _Found:
    return _Found(Finding(path, None, error.message, error.hint))


def _note(message: str, hint: str, path: str | None = None) -> _Found:
    return _Found(Finding(path, None, message, hint), is_problem=False)


def _settings(session: Session) -> Iterator[_Found]:
    session.vault.settings()
    if erasure := pending_erasure.find(session.vault.root):
        hint = f"Run `memory forget --resume {erasure.id}`."
        yield _Found(Finding(None, None, "An erasure is unfinished, so its text is still on disk.", hint))
    if session.vault.journal.exists():
        yield _note("A write is in progress or unfinished.", "The next command that can write finishes it.")


def _files(session: Session) -> Iterator[_Found]:
    root, owners, keys = session.vault.root, dict[str, str](), sealing.Keys(session.vault)
    for path in scan.all_markdown(root):
        try:
            entry = documents.load(root, path)
        except VaultError as error:
            yield _problem(well_formed(path), error)
            continue
        for problem in entry.problems:
            yield _Found(Finding(path, problem.line, problem.message, "Correct that line."))
        if entry.sealed:
            if not keys.can_open(entry):
                yield _problem(None, keys.missing("A key for the sealed entries is not on this machine."))
        elif entry.restricted and not entry.doubt:
            yield _problem(path, commit_policy.unsealed(entry))
        else:
            yield from _secrets(session, entry)
        if layout.area_of(path) == layout.UNFILED:
            yield _note(
                "It is outside the vault's folders, so it is not guidance.", "`memory move` files it.", path
            )
        elif entry.id and layout.is_guidance(path) and owners.setdefault(entry.id, path) != path:
            yield _note(
                f"It has the same id as {owners[entry.id]}.", "Remove the `id` line of the copy.", path
            )


def _secrets(session: Session, entry: Document) -> Iterator[_Found]:
    found = find_secrets(entry.text)
    allowed = ""
    if found and session.vault.has_history:
        repository = Repository(session.vault.root)
        steps = (
            step
            for step in history.versions(repository, entry.path)
            if "with --allow-secret\n" in step.message
        )
        allowed = "".join((repository.blob(step.after) or b"").decode(errors="replace") for step in steps)
    for secret in found:
        if entry.text[secret.start : secret.end] not in allowed:
            hint = f"Take it out and replace it at its issuer, or run `memory restricted seal {entry.path}`."
            yield _Found(Finding(entry.path, secret.line, f"It seems to hold a secret: {secret.kind}.", hint))


def _git(session: Session) -> Iterator[_Found]:
    if not session.vault.has_history:
        return
    repository = Repository(session.vault.root)
    repository.require_writable()
    if lock := locks.foreign_lock(repository):
        yield _problem(None, lock)
    if Remote(repository).must_be_rewritten:
        message = "The remote still holds text that was erased here."
        yield _Found(Finding(None, None, message, "Run `memory sync --rewrite-remote`."))
    for path in repository.staged_as_deleted():
        yield _Found(
            Finding(path, None, "It is staged as deleted, but is on disk.", "`memory commit` restores it.")
        )
    ready, held = hand_edits.find(repository)
    for path, error in held.items():
        if not path.lower().endswith(".md") or error.code == "append_only":
            yield _problem(path, error)
    if ready:
        yield _note(f"Files edited by hand and not committed: {len(ready)}.", "`memory commit` records them.")


def _model(session: Session) -> Iterator[_Found]:
    model = ModelStore(app_dirs.models_folder()).describe(session.model_name)
    if model.problem:
        yield _Found(Finding(None, None, model.problem, "Until then, search runs on keywords."))
    elif model.kind == "none":
        if session.model_name is None:
            yield _note("There is no model, so search runs on keywords only.", "Run `memory model fetch`.")
    elif (
        covered := session.index.coverage(session.lenient_view(True))
    ) is not None and covered < _WELL_COVERED:
        message = f"{1 - covered:.0%} of the vault's text is outside the model's vocabulary."
        yield _note(message, f"For other languages, run `memory model fetch {MULTILINGUAL}`.")
