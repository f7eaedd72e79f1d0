"""`memory sync`: commit what was edited by hand, then exchange commits with the remote."""

import os
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from vault_tools.core.blocks import Block, Line, bullet_lines
from vault_tools.core.caller import Scope
from vault_tools.core.requests import REPEATABLE, Arg, Request, Texts, texts
from vault_tools.core.results import Result
from vault_tools.core.session import Session, open_session
from vault_tools.erasure.lock import history_locked
from vault_tools.errors import ECHOED_CHARS, UsageError, VaultError
from vault_tools.exchange.sync import sealed_entries
from vault_tools.exchange.sync.report import Report
from vault_tools.exchange.sync.rounds import Consent, Sync
from vault_tools.local import workspaces
from vault_tools.services import usage_records
from vault_tools.services.hand_edits import commit_hand_edits
from vault_tools.text.display import counted, name_some
from vault_tools.text.phrases import phrase
from vault_tools.vault import layout, pending_erasure
from vault_tools.vault.git import stray_references
from vault_tools.vault.git.remote import Remote
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.vault import Vault

_MOST_NAMED = 20
_URL_CHARS = 4096


@dataclass(frozen=True)
class Synced(Result):
    """A report for each workspace that was synced."""

    workspaces: list[Report]

    @property
    def exit_code(self) -> int:
        """Return 1 if any workspace is not in sync."""
        return int(any(report.is_waiting or report.problem for report in self.workspaces))

    def blocks(self) -> Iterator[Block]:
        """Show each workspace's changes, any erasure, and how its sync ended."""
        for report in self.workspaces:
            if len(self.workspaces) > 1:
                yield Line(f"Workspace {report.workspace}", "bold")
            yield from _change_lines(report)
            yield from _erasure_lines(report)
            yield from _outcome_lines(report)


@dataclass(frozen=True, kw_only=True)
class Synchronise(Request[Synced]):
    """The request of `sync`."""

    remote: Annotated[
        str | None, Arg("use this private Git repository from now on", "URL", limit=_URL_CHARS)
    ] = None
    all: Annotated[bool, Arg("every workspace that has a remote")] = False
    rewrite_remote: Annotated[bool, Arg("erase on the remote what was erased here")] = False
    yes: Annotated[bool, Arg("erase here what was erased in another clone")] = False
    plan: Annotated[str | None, Arg("with --yes: the digest of the erasure that was shown", "DIGEST")] = None
    spare: Annotated[
        Texts, Arg("new work that an erasure must leave alone", "PATH", cli_note=REPEATABLE)
    ] = ()


def sync(session: Session, request: Synchronise) -> Synced:
    """Sync the session's workspace, or every one that has a remote."""
    if not request.all:
        report = Report(session.vault.workspace)
        _sync_vault(session, request, report)
        return Synced([report])
    if request.remote or request.plan or request.spare:
        message = phrase("{--remote}, {--plan} and {--spare} belong to one workspace.")
        raise UsageError(message, phrase("Pass {--workspace}, not {--all}."))
    vaults = {workspace.root: workspace.vault for workspace in workspaces.load_all().values()}
    vaults[session.vault.root] = session.vault
    reports = []
    for vault in vaults.values():
        if _has_remote(vault):
            reports.append(_sync_one_of_many(session, request, vault))
        else:
            session.warn(f"The workspace {vault.workspace} has no remote.")
    return Synced(reports)


def _sync_one_of_many(session: Session, request: Synchronise, vault: Vault) -> Report:
    """Sync a vault in a session of its own. A failure goes into its report, so that the others go on."""
    report = Report(vault.workspace)
    own_session = open_session(session.command, Scope(vault=str(vault.root)), session.caller)
    try:
        vault.require_known_format()
        own_session.require_a_yes()
        _sync_vault(own_session, request, report)
    except VaultError as error:
        report.problem = str(error)
    return report


def _sync_vault(session: Session, request: Synchronise, report: Report) -> None:
    vault = session.vault
    url = None if request.remote is None else _parse_address(request.remote)
    if not url and not _has_remote(vault):
        hint = "Create an empty private Git repository, then run `memory sync --remote URL`."
        raise VaultError("unavailable", f"The workspace {vault.workspace} has no remote.", hint)
    if vault.has_history and (strays := stray_references.find(Repository(vault.root))):
        raise strays[0]
    with history_locked(vault, session.writer):
        if erasure := pending_erasure.find(vault.root):
            raise VaultError("unfinished", "Nothing is synced in the middle of an erasure.", erasure.notice)
        if url:
            with session.writer.locked() as repository:
                Remote(repository).set_url(url)
            session.warn("The remote must be private: it gets all history, in plain text unless sealed.")
        edits = commit_hand_edits(session)
        report.committed = edits.paths
        report.held = edits.held
        usage_records.record_use(session)
        consent = Consent(
            rewrite_remote=request.rewrite_remote,
            yes=request.yes,
            plan=request.plan,
            keep=tuple(texts(request.spare)),
        )
        Sync(vault, session.writer, consent, session.caller.progress, report).run()


def _has_remote(vault: Vault) -> bool:
    return vault.has_history and Remote(Repository(vault.root)).url is not None


def _parse_address(typed: str) -> str:
    """Return a remote's address. A folder is made absolute, since Git would look for it from the vault."""
    if not typed.strip() or typed.startswith("-") or "\n" in typed:
        message = f"{typed[:ECHOED_CHARS]!r} is not a Git address."
        raise UsageError(message, "Give a URL, user@host:path or a folder.")
    before_first_slash, _, _ = typed.partition("/")
    if ":" in before_first_slash:
        return typed
    return os.path.abspath(os.path.expanduser(typed))


def _change_lines(report: Report) -> Iterator[Line]:
    dropped = sorted(set(report.refused) - set(report.still_tracked))
    labelled = {
        "Committed hand edits": report.committed,
        "Arrived": report.arrived,
        "Removed": report.removed,
        "Still tracked, but not written here, as links or not notes": report.still_tracked,
        "Left out of the branch, as their paths cannot be used": dropped,
        "Synced with the remote's branches": report.branches,
    }
    for label, paths in labelled.items():
        if paths:
            yield Line(f"{label}: {name_some(paths, _MOST_NAMED)}")
    for held in report.held:
        yield Line(f"Held back: {held.reason}", "red")
    for path, other in report.both_changed.items():
        yield Line(f"Both sides changed {path}. {_describe_other_version(path, other)}", "yellow")


def _describe_other_version(path: str, other: str) -> str:
    if other == path:
        return "One side removed it, and it stays."
    if sealed_entries.is_withheld(other):
        return f"One side sealed it, so the other's text is withheld until `memory review`: {other}"
    if layout.area_of(other) == layout.INBOX and layout.area_of(path) != layout.INBOX:
        return f"Choose with `memory review`: {other}"
    return f"The other one is {other}."


def _erasure_lines(report: Report) -> Iterator[Block]:
    erasure = report.erasure
    if erasure and (erasure.targets or erasure.also):
        yield Line("An erasure was applied:" if erasure.done else "Following an erasure would take:", "bold")
        yield from bullet_lines(erasure.targets, erasure.details, erasure.also)
        if erasure.related:
            yield Line(f"Left alone, though they quote or name it: {name_some(erasure.related, _MOST_NAMED)}")
        if report.needs_yes:
            yield Line("To keep a file of the newer work, run `memory sync --spare PATH`.", "dim")
    if report.needs_rewrite_remote:
        yield Line(
            "The remote holds text that was erased, so its history has to be rewritten. Everyone's other "
            "commits are kept, and each clone is asked at its next sync."
        )
    if report.is_waiting:
        yield Line("Nothing was merged or sent. To go on, with no way back, run", "red")
        yield Line(f"  {_confirming_command(report)}")
    if report.rewrote_remote:
        notice = "The remote was rewritten. Its host keeps the old objects until it collects garbage."
        yield Line(notice, "yellow")
    if report.not_rewritten:
        yield Line(f"These may still hold the text there: {', '.join(report.not_rewritten)}", "red")


def _confirming_command(report: Report) -> str:
    words = ["memory", "sync"]
    if report.workspace != workspaces.PERSONAL:
        words += ["--workspace", report.workspace]
    words += report.waits_for
    if report.needs_yes and report.erasure:
        for path in report.erasure.kept:
            words += ["--spare", path]
        words += ["--plan", report.erasure.plan]
    return shlex.join(words)


def _outcome_lines(report: Report) -> Iterator[Line]:
    if report.problem:
        yield Line(report.problem, "red")
    elif report.is_waiting:
        return
    elif report.sent:
        yield Line(f"In sync. Sent {counted(report.sent, 'commit')}.", "green")
    else:
        yield Line("In sync.", "green")
