"""`memory doctor`: look through the whole vault for what a person should mend. It changes nothing."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from vault_tools.core.blocks import Block, Line
from vault_tools.core.requests import AllProjects, Budget, Request
from vault_tools.core.results import Recalled, capped
from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.exchange.sync import health
from vault_tools.local import bindings, workspaces
from vault_tools.models.store import MULTILINGUAL, ModelStore
from vault_tools.services import left_by_memory_core, place_checks
from vault_tools.text.decoding import decode, well_formed
from vault_tools.triggers import explaining
from vault_tools.vault import app_dirs, commit_policy, hand_edits, layout, limits, pending_erasure, scan
from vault_tools.vault.format import documents, when_field
from vault_tools.vault.format.documents import Document
from vault_tools.vault.git import history, locks
from vault_tools.vault.git.remote import Remote
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.secrets import sealing
from vault_tools.vault.secrets.detection import find_secrets
from vault_tools.vault.vault import Vault

# If the model knows a smaller share of the vault's text than this, much of it is in another language.
_WELL_COVERED = 0.8
# About what a finding's label and path take of the budget.
_LABEL_CHARS = 40


@dataclass(frozen=True)
class Finding:
    """Something that was noticed, where it is, and what to do about it."""

    path: str | None
    line: int | None
    message: str
    hint: str


@dataclass(frozen=True)
class Diagnosis(Recalled):
    """What `doctor` found: `problems` that need mending, and `notes` that are advice."""

    problems: list[Finding]
    notes: list[Finding]

    @property
    def exit_code(self) -> int:
        return 1 if self.problems else 0

    def blocks(self) -> Iterator[Block]:
        for problem in self.problems:
            yield from _format_finding(problem, "Problem", "red")
        for note in self.notes:
            yield from _format_finding(note, "Note", "yellow")
        if not self.problems:
            yield Line("No problems found.", "green")


@dataclass(frozen=True, kw_only=True)
class Doctor(Request[Diagnosis]):
    """The options of `memory doctor`."""

    all: AllProjects = True
    budget: Budget = limits.OUTPUT_CHARS


class _Report(NamedTuple):
    """A finding, and whether it is a problem or only a note."""

    finding: Finding
    is_problem: bool


def doctor(session: Session, request: Doctor) -> Diagnosis:
    """Return the vault's problems, and as many notes as the budget then has room for."""
    reports: list[_Report] = []
    for check in (
        _check_state,
        _check_places,
        _check_scope,
        _check_other_tools,
        _check_files,
        _check_git,
        _check_sync,
        _check_model,
    ):
        # An error ends one check, and is itself a finding.
        try:
            reports += check(session)
        except VaultError as error:
            reports.append(_problem_from(error))
    distinct = sorted(dict.fromkeys(reports), key=lambda report: report.is_problem, reverse=True)
    shown = capped(distinct, _measure, request.budget)
    return Diagnosis(
        problems=[report.finding for report in shown if report.is_problem],
        notes=[report.finding for report in shown if not report.is_problem],
        omitted=len(distinct) - len(shown),
    )


def _check_state(session: Session) -> Iterator[_Report]:
    """Check that the settings can be read, and that no erasure or write was left unfinished."""
    session.vault.settings()
    if erasure := pending_erasure.find(session.vault.root):
        hint = f"Run `memory forget --resume {erasure.id}`."
        yield _problem("An erasure is unfinished, so its text is still on disk.", hint)
    if session.vault.journal.exists():
        yield _note("A write is in progress or unfinished.", "The next command that can write finishes it.")


def _check_places(session: Session) -> Iterator[_Report]:
    """Check that bindings and workspaces point somewhere, and that `forget` can reach all that is kept."""
    for found in place_checks.check(session.vault):
        yield _Report(Finding(path=None, line=None, message=found.message, hint=found.hint), found.is_problem)


def _check_scope(session: Session) -> Iterator[_Report]:
    """Check that no link or variable sends a write elsewhere, and that each project's slug is a person's."""
    vault = session.vault
    for path in scan.linked_folders(vault.root):
        message = "It is a link, so nothing is read from it, and writes to it are refused."
        yield _problem(message, "Remove the link, or put a real folder in its place.", path)
    if os.environ.get("AGENT_MEMORY_VAULT") and len(workspaces.load_all()) > 1:
        message = f"AGENT_MEMORY_VAULT is set, so every folder uses {vault.root}, whatever its workspace."
        yield _note(message, "Unset it to use the workspaces.")
    approved = bindings.approved_slugs(vault)
    for folder, slug in bindings.load(vault).folders.items():
        if slug not in (*approved, os.path.basename(folder).lower()):
            message = f"Nobody has confirmed the slug {slug} of {folder}, so hooks do not name it."
            yield _note(
                message, f"Run `memory project bind --here --slug {slug}` there, or with a better one."
            )


def _check_other_tools(session: Session) -> Iterator[_Report]:
    """Check that memory-core has left no decisions or handoffs beside the vault."""
    for advice in left_by_memory_core.find_unimported(session.vault):
        yield _note(advice.message, advice.hint)


def _check_files(session: Session) -> Iterator[_Report]:
    """Check that every Markdown file can be read, gives nothing away, is filed, and has an id of its own."""
    vault = session.vault
    keys = sealing.Keys(vault)
    slugs = left_by_memory_core.known_slugs(vault)
    paths_by_id: dict[str, str] = {}
    for path in scan.all_markdown(vault.root):
        try:
            entry = documents.load(vault.root, path)
        except VaultError as error:
            yield _problem_from(error, well_formed(path))
            continue
        for problem in entry.problems:
            yield _problem(problem.message, "Correct that line.", path, problem.line)
        yield from _check_confidentiality(vault, keys, entry)
        yield from _check_triggers(entry)
        if layout.area_of(path) == layout.UNFILED:
            message = "It is outside the vault's folders, so it is not guidance."
            command = left_by_memory_core.offer_place(path, entry.revision, slugs)
            yield _note(message, f"`{command}` files it.", path)
        elif entry.id and layout.is_guidance(path):
            first = paths_by_id.setdefault(entry.id, path)
            if first != path:
                yield _note(f"It has the same id as {first}.", "Remove the `id` line of the copy.", path)


def _check_triggers(entry: Document) -> Iterator[_Report]:
    """Check that each trigger of guidance or of a candidate can match, and is not too broad."""
    if entry.restricted or layout.area_of(entry.path) not in (*layout.GUIDANCE, layout.INBOX):
        return
    for trigger in entry.when:
        line = when_field.line_of(entry.text[: entry.body_start], trigger)
        if problem := explaining.problem(trigger):
            yield _problem(problem, "Correct that line. Until then it never fires.", entry.path, line)
        elif warning := explaining.breadth_warning(trigger):
            yield _note(warning, "`memory triggers` shows how often it has fired.", entry.path, line)


def _check_confidentiality(vault: Vault, keys: sealing.Keys, entry: Document) -> Iterator[_Report]:
    """Check that a sealed entry opens, that a restricted one is sealed, and that any other has no secret."""
    if entry.sealed:
        if not keys.can_open(entry):
            yield _problem_from(keys.missing("A key for the sealed entries is not on this machine."))
    elif entry.restricted and not entry.doubt:
        yield _problem_from(commit_policy.unsealed_error(entry), entry.path)
    elif secrets := find_secrets(entry.text):
        allowed = _read_allowed_versions(vault, entry.path)
        hint = f"Take it out and replace it at its issuer, or run `memory restricted seal {entry.path}`."
        for secret in secrets:
            if entry.text[secret.start : secret.end] not in allowed:
                yield _problem(f"It seems to hold a secret: {secret.kind}.", hint, entry.path, secret.line)


def _read_allowed_versions(vault: Vault, path: str) -> str:
    """Return, joined, the versions of a file that were written with `--allow-secret`."""
    if not vault.has_history:
        return ""
    repository = Repository(vault.root)
    text = ""
    for step in history.versions(repository, path):
        if step.message.allows_secret:
            # A version that is not text allows nothing.
            with suppress(VaultError):
                text += decode(repository.blob(step.after) or b"", path)
    return text


def _check_git(session: Session) -> Iterator[_Report]:
    """Check that the repository can be written, and agrees with the files and with its remote."""
    if not session.vault.has_history:
        return
    repository = Repository(session.vault.root)
    repository.require_writable()
    if repository.stops_git_for_windows:
        message = "The vault's Git config has `core.excludesFile = nul`, on which Git for Windows fails."
        yield _problem(message, "The next write mends it, and so does `memory commit`.")
    if lock := locks.foreign_lock(repository):
        yield _problem_from(lock)
    if Remote(repository).must_be_rewritten:
        message = "The remote still holds text that was erased here."
        yield _problem(message, "Run `memory sync --rewrite-remote`.")
    for path in repository.staged_as_deleted():
        yield _problem("It is staged as deleted, but is on disk.", "`memory commit` restores it.", path)
    committable, objections = hand_edits.find(repository)
    for path, error in objections.items():
        # `_check_files` has reported whatever else holds a Markdown file back.
        if not path.lower().endswith(".md") or error.code in ("append_only", "held_back"):
            yield _problem_from(error, path)
    if committable:
        message = f"Files edited by hand and not committed: {len(committable)}."
        yield _note(message, "`memory commit` records them.")


def _check_sync(session: Session) -> Iterator[_Report]:
    """Check for what stops a sync, and for what an earlier one has left behind."""
    if session.vault.has_history:
        for symptom in health.examine(Repository(session.vault.root)):
            report = _problem if symptom.is_problem else _note
            yield report(symptom.message, symptom.hint, symptom.path)


def _check_model(session: Session) -> Iterator[_Report]:
    """Check that the embedding model loads, and knows the language of the vault."""
    model = ModelStore(app_dirs.models_folder()).describe(session.model_name)
    if model.problem:
        yield _problem(model.problem, "Until then, search runs on keywords.")
    elif model.kind == "none":
        # Someone who chose to have no model needs no advice.
        if session.model_name is None:
            yield _note("There is no model, so search runs on keywords only.", "Run `memory model fetch`.")
    else:
        covered = session.index.coverage(session.lenient_view(everywhere=True))
        if covered is not None and covered < _WELL_COVERED:
            message = f"{1 - covered:.0%} of the vault's text is outside the model's vocabulary."
            yield _note(message, f"For other languages, run `memory model fetch {MULTILINGUAL}`.")


def _problem(message: str, hint: str, path: str | None = None, line: int | None = None) -> _Report:
    return _Report(Finding(path=path, line=line, message=message, hint=hint), is_problem=True)


def _problem_from(error: VaultError, path: str | None = None) -> _Report:
    return _problem(error.message, error.hint, path)


def _note(message: str, hint: str, path: str | None = None, line: int | None = None) -> _Report:
    return _Report(Finding(path=path, line=line, message=message, hint=hint), is_problem=False)


def _measure(report: _Report) -> int:
    return _LABEL_CHARS + len(report.finding.message) + len(report.finding.hint)


def _format_finding(finding: Finding, label: str, style: str) -> Iterator[Block]:
    """Yield a finding and its hint. Its path is not repeated if the message has it."""
    place = ""
    if finding.path and finding.line:
        place = f"{finding.path}:{finding.line}: "
    elif finding.path and finding.path not in finding.message:
        place = f"{finding.path}: "
    yield Line(f"{label}: {place}{finding.message}", style)
    yield Line(f"  {finding.hint}", "dim")
