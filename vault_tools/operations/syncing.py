"""Sync: commit what was edited by hand, then exchange commits with the remote."""

import os
from dataclasses import dataclass
from typing import Annotated

from vault_tools.erasure.exclusion import exclusively
from vault_tools.errors import UsageError, VaultError
from vault_tools.exchange.sync.rounds import Consent, Report, Sync
from vault_tools.operations import by_hand, curating
from vault_tools.operations.requests import Arg, Request
from vault_tools.operations.results import Result
from vault_tools.operations.session import Scope, Session
from vault_tools.vault import unfinished, workspaces
from vault_tools.vault.git.remote import Remote
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.vault import Vault


@dataclass(frozen=True)
class Synced(Result):
    workspaces: list[Report]

    @property
    def exit_code(self) -> int:
        return int(any(report.waits_for or report.problem for report in self.workspaces))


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
        own = Session(session.operation, Scope(vault=str(vault.root)), session.caller)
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
        if erasure := unfinished.of(vault.root):
            raise VaultError("unfinished", "Nothing is synced in the middle of an erasure.", erasure.notice)
        if url:
            with session.writer.locked() as repository:
                Remote(repository).set_url(url)
            session.warn("The remote must be private: it gets all history, in plain text unless sealed.")
        edits = by_hand.commit(session, by_hand.Commit())
        report.committed, report.held = edits.paths, edits.held
        curating.record_use(session)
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
