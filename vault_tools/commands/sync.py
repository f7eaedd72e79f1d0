"""Sync: commit what was edited by hand, then exchange commits with the remote."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from vault_tools.core.blocks import Block, Line, bullet_lines
from vault_tools.core.caller import Scope
from vault_tools.core.requests import Arg, Request
from vault_tools.core.results import Result
from vault_tools.core.session import Session, open_session
from vault_tools.erasure.lock import exclusively
from vault_tools.errors import UsageError, VaultError
from vault_tools.exchange.sync.rounds import Consent, Report, Sync
from vault_tools.local import workspaces
from vault_tools.services import usage_records
from vault_tools.services.hand_edits import commit_hand_edits
from vault_tools.vault import pending_erasure
from vault_tools.vault.git.remote import Remote
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.vault import Vault

_MOST_NAMED = 20


@dataclass(frozen=True)
class Synced(Result):
    workspaces: list[Report]

    @property
    def exit_code(self) -> int:
        return int(any(report.waits_for or report.problem for report in self.workspaces))

    def blocks(self) -> Iterator[Block]:
        for report in self.workspaces:
            if len(self.workspaces) > 1:
                yield Line(f"Workspace {report.workspace}", "bold")
            yield from _changes(report)
            yield from _erasure(report)
            if report.problem:
                yield Line(report.problem, "red")
            elif not report.waits_for:
                sent = f" Sent {report.sent} commit{'s' * (report.sent > 1)}." if report.sent else ""
                yield Line(f"In sync.{sent}", "green")


@dataclass(frozen=True, kw_only=True)
class Synchronise(Request[Synced]):
    remote: Annotated[str | None, Arg("use this private Git repository from now on", "URL", limit=4096)] = (
        None
    )
    all: Annotated[bool, Arg("every workspace that has a remote")] = False
    rewrite_remote: Annotated[bool, Arg("erase on the remote what was erased here")] = False
    yes: Annotated[bool, Arg("erase here what was erased in another clone")] = False
    plan: Annotated[str | None, Arg("with --yes: the digest of the erasure that was shown", "DIGEST")] = None


def sync(session: Session, request: Synchronise) -> Synced:
    if request.all and (request.remote or request.plan):
        raise UsageError("--remote and --plan belong to one workspace.", "Pass --workspace, not --all.")
    if not request.all:
        return Synced([_sync(session, request, Report(session.vault.workspace))])
    vaults = {space.root: space.vault for space in workspaces.known().values()} | {
        session.vault.root: session.vault
    }
    reports = []
    for vault in vaults.values():
        if not _has_remote(vault):
            session.warn(f"The workspace {vault.workspace} has no remote.")
            continue
        reports.append(Report(vault.workspace))
        own = open_session(session.command, Scope(vault=str(vault.root)), session.caller)
        try:
            vault.require_known_format()
            own.require_a_yes()
            _sync(own, request, reports[-1])
        except VaultError as error:
            reports[-1].problem = str(error)
    return Synced(reports)


def _sync(session: Session, request: Synchronise, report: Report) -> Report:
    vault, url = session.vault, None if request.remote is None else _address(request.remote)
    if not url and not _has_remote(vault):
        hint = "Create an empty private Git repository, then run `memory sync --remote URL`."
        raise VaultError("unavailable", f"The workspace {vault.workspace} has no remote.", hint)
    with exclusively(vault, session.writer):
        if erasure := pending_erasure.find(vault.root):
            raise VaultError("unfinished", "Nothing is synced in the middle of an erasure.", erasure.notice)
        if url:
            with session.writer.locked() as repository:
                Remote(repository).set_url(url)
            session.warn("The remote must be private: it gets all history, in plain text unless sealed.")
        edits = commit_hand_edits(session)
        report.committed, report.held = edits.paths, edits.held
        usage_records.record_use(session)
        consent = Consent(request.rewrite_remote, request.yes, request.plan)
        Sync(vault, session.writer, consent, session.caller.progress).run(report)
    return report


def _has_remote(vault: Vault) -> bool:
    return vault.has_history and Remote(Repository(vault.root)).url is not None


def _address(typed: str) -> str:
    """Git would read a relative path from the vault, and not from where it was typed."""
    if not typed.strip() or typed.startswith("-") or "\n" in typed:
        raise UsageError(f"{typed[:100]!r} is not a Git address.", "Give a URL, user@host:path or a folder.")
    return os.path.abspath(os.path.expanduser(typed)) if ":" not in typed.partition("/")[0] else typed


def _changes(report: Report) -> Iterator[Block]:
    for label, paths in (
        ("Committed hand edits", report.committed),
        ("Arrived", report.arrived),
        ("Removed", report.removed),
        ("Left out, as links or not notes", report.refused),
    ):
        more = len(paths) - _MOST_NAMED
        if paths:
            yield Line(f"{label}: {', '.join(paths[:_MOST_NAMED])}" + f" and {more} more" * (more > 0))
    yield from (Line(f"Held back: {held.reason}", "red") for held in report.held)
    for path, other in report.both_changed.items():
        if other.startswith("inbox/") and not path.startswith("inbox/"):
            outcome = f"Choose with `memory review`: {other}"
        else:
            outcome = "One side removed it, and it stays." if other == path else f"The other one is {other}."
        yield Line(f"Both sides changed {path}. {outcome}", "yellow")


def _erasure(report: Report) -> Iterator[Block]:
    erasure = report.erasure
    if erasure and (erasure.targets or erasure.also):
        yield Line("An erasure was applied:" if erasure.done else "Following an erasure would take:", "bold")
        yield from bullet_lines(erasure.targets, erasure.details, erasure.also)
    if "--rewrite-remote" in report.waits_for:
        yield Line(
            "The remote holds text that was erased, so its history has to be rewritten. Everyone's other "
            "commits are kept, and each clone is asked at its next sync."
        )
    if report.waits_for:
        flags = [*["--workspace", report.workspace] * (report.workspace != "personal"), *report.waits_for]
        flags += ["--plan", erasure.plan] if erasure and "--yes" in flags else []
        yield Line("Nothing was merged or sent. To go on, with no way back, run", "red")
        yield Line(f"  memory sync {' '.join(flags)}")
    if report.rewrote_remote:
        yield Line(
            "The remote was rewritten. Its host keeps the old objects until it collects garbage.", "yellow"
        )
    if report.not_rewritten:
        yield Line(f"These may still hold the text there: {', '.join(report.not_rewritten)}", "red")
